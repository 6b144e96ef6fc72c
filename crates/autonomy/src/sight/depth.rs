//! From a depth image to points.

use std::ops::Range;

use headland_messages::{CameraInfo, Image};
use headland_model::geometry::{DVec2, DVec3, Pose};

/// About this many pixels of each line, and of each column, are used.
const SAMPLES_ACROSS: usize = 96;
/// With a smaller share of its pixels valid, an image shows not even the ground.
const MIN_VALID_SHARE: f64 = 0.02;

/// A piece of surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    /// In the base's frame.
    pub(crate) at_m: DVec3,
    pub(crate) area_m2: f64,
}

/// The surfaces at these heights above the base. `None` if the image is blank,
/// malformed, or not a rectified depth image (REP 118) of the camera that `info` describes.
pub(crate) fn patches(
    image: &Image,
    info: &CameraInfo,
    base_from_camera: Pose,
    heights_m: Range<f64>,
) -> Option<Vec<Patch>> {
    let [width, height, step] = [image.width, image.height, image.step].map(|it| it as usize);
    let (size, depth_m): (usize, fn(&[u8]) -> f64) = match &*image.encoding {
        "16UC1" => (2, |it| f64::from(u16::from_le_bytes([it[0], it[1]])) / 1000.0),
        "32FC1" => (4, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
        _ => return None,
    };
    let focal_px = DVec2::new(info.k[0][0], info.k[1][1]);
    let centre_px = DVec2::new(info.k[0][2], info.k[1][2]);
    let is_whole = width > 0 && step >= width * size && image.data.len() / step >= height;
    let is_described = (info.width, info.height) == (image.width, image.height)
        && focal_px.cmpgt(DVec2::ZERO).all();
    if !is_whole || !is_described || image.is_bigendian != 0 {
        return None;
    }
    let stride = width.div_ceil(SAMPLES_ACROSS);
    let solid_angle = (stride * stride) as f64 / focal_px.element_product();
    let (mut patches, mut sampled, mut valid) = (Vec::new(), 0.0, 0.0);
    for row in (stride / 2..height).step_by(stride) {
        for column in (stride / 2..width).step_by(stride) {
            let z_m = depth_m(&image.data[row * step + column * size..]);
            sampled += 1.0;
            if z_m > 0.0 && z_m.is_finite() {
                valid += 1.0;
                let ray = (DVec2::new(column as f64, row as f64) - centre_px) / focal_px;
                let at_m = base_from_camera * (ray.extend(1.0) * z_m);
                if heights_m.contains(&at_m.z) {
                    patches.push(Patch { at_m, area_m2: solid_angle * z_m * z_m });
                }
            }
        }
    }
    (valid > MIN_VALID_SHARE * sampled).then_some(patches)
}

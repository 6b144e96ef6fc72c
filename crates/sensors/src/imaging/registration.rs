//! Carries measured depth into the colour camera's view, as a depth camera's driver does.

use fearless_simd::{Level, dispatch};
use headland_model::geometry::{DVec2, Vec2, Vec3};
use headland_model::sensor::imaging::{CameraSpec, Optics};

use super::cloud::COLOURED;

/// A depth pixel is spread a little wider than it is, so that distortion opens no gaps.
const OVERLAP: f64 = 1.1;

pub(super) struct Registration {
    colour: Optics,
    /// The x of each depth column's rays and the y of each row's, at z = 1.
    rays: [Vec<f32>; 2],
    /// The depth camera's centre in the colour camera's optical frame.
    offset_m: Vec3,
    /// The lens model holds for rays up to this far from the axis.
    widest_ray: DVec2,
    half_footprint_px: Vec2,
}

/// A depth pixel that the colour camera has in view.
struct Registered {
    in_depth_frame_m: Vec3,
    in_colour_image_px: Vec2,
}

impl Registration {
    pub(super) fn new(CameraSpec { colour, depth, .. }: &CameraSpec) -> Registration {
        let rays = |axis: usize, count: u32| {
            let ray = |pixel| {
                (f64::from(pixel) - depth.centre_px()[axis]) / depth.focal_length_px()[axis]
            };
            (0..count).map(|pixel| ray(pixel) as f32).collect()
        };
        let offset_m =
            (colour.camera_from_optical().inverse() * depth.camera_from_optical()).translation;
        let corner = (colour.centre_px() + 0.5) / colour.focal_length_px();
        let border = (0..9).map(|k| DVec2::new((k % 3 - 1).into(), (k / 3 - 1).into()) * corner);
        let widest_ray =
            border.filter_map(|seen| colour.undistort(seen)).fold(corner, |a, b| a.max(b.abs()));
        Registration {
            colour: colour.clone(),
            rays: [rays(0, depth.width), rays(1, depth.height)],
            offset_m: offset_m.as_vec3(),
            widest_ray: widest_ray + depth.focal_length_px().recip(),
            half_footprint_px: (OVERLAP / 2.0 * colour.focal_length_px() / depth.focal_length_px())
                .as_vec2(),
        }
    }

    fn for_each(&self, depth: &[[u8; 2]], mut visit: impl FnMut(Registered)) {
        let mut places = vec![Vec2::ZERO; self.rays[0].len()];
        for (row, &y) in depth.chunks(places.len()).zip(&self.rays[1]) {
            dispatch!(Level::new(), _ => self.project_row(row, y, &mut places));
            for ((&pixel, &x), &place) in row.iter().zip(&self.rays[0]).zip(&places) {
                if !place.x.is_nan() {
                    visit(Registered {
                        in_depth_frame_m: unproject(pixel, x, y),
                        in_colour_image_px: place,
                    });
                }
            }
        }
    }

    /// Gives NaN for pixels that have no depth or are out of view.
    #[inline(always)]
    fn project_row(&self, row: &[[u8; 2]], y: f32, places: &mut [Vec2]) {
        let (focal_length_px, centre_px) = (self.colour.focal_length_px(), self.colour.centre_px());
        for ((&pixel, &x), place) in row.iter().zip(&self.rays[0]).zip(places) {
            let at_m = unproject(pixel, x, y) + self.offset_m;
            let ray = (at_m.truncate() * at_m.z.recip()).as_dvec2();
            let seen = (self.colour.distort(ray) * focal_length_px + centre_px).as_vec2();
            let is_in_view =
                (ray.x.abs() <= self.widest_ray.x) & (ray.y.abs() <= self.widest_ray.y);
            let is_valid = (u16::from_le_bytes(pixel) != 0) & (at_m.z > 0.0) & is_in_view;
            *place = Vec2::new(if is_valid { seen.x } else { f32::NAN }, seen.y);
        }
    }

    /// The colour pixels whose centres lie within `reach_px` of a place, along one axis.
    fn pixels(&self, place_px: Vec2, reach_px: Vec2, axis: usize) -> std::ops::Range<usize> {
        let count = [self.colour.width, self.colour.height][axis];
        let after = |at_px: f32| ((at_px + 1.0) as u32).min(count) as usize;
        after(place_px[axis] - reach_px[axis])..after(place_px[axis] + reach_px[axis])
    }

    /// A depth image with the colour camera's pixels. Where two points meet, the nearer one wins.
    pub(super) fn aligned(&self, depth: &[[u8; 2]]) -> Vec<[u8; 2]> {
        let width = self.colour.width as usize;
        let mut image = vec![[0; 2]; width * self.colour.height as usize];
        self.for_each(depth, |Registered { in_depth_frame_m, in_colour_image_px: place }| {
            let millimetres = ((in_depth_frame_m.z + self.offset_m.z) * 1000.0 + 0.5) as u16;
            for row in self.pixels(place, self.half_footprint_px, 1) {
                for pixel in
                    &mut image[row * width..][self.pixels(place, self.half_footprint_px, 0)]
                {
                    // Less 1, an empty pixel is the farthest.
                    let nearest =
                        u16::from_le_bytes(*pixel).wrapping_sub(1).min(millimetres.wrapping_sub(1));
                    *pixel = nearest.wrapping_add(1).to_le_bytes();
                }
            }
        });
        image
    }

    /// The points of a [`COLOURED`] cloud, in the depth camera's optical frame.
    pub(super) fn points(&self, depth: &[[u8; 2]], rgb: &[[u8; 3]]) -> Vec<u8> {
        let mut data = Vec::with_capacity(depth.len() * COLOURED.1);
        self.for_each(depth, |Registered { in_depth_frame_m: at_m, in_colour_image_px: place }| {
            let [column, row] =
                [0, 1].map(|axis| self.pixels(place, Vec2::splat(0.5), axis).next());
            if let (Some(column), Some(row)) = (column, row) {
                let [red, green, blue] = rgb[row * self.colour.width as usize + column];
                let [x, y, z] = at_m.to_array().map(f32::to_le_bytes);
                data.extend_from_slice([x, y, z, [0; 4], [blue, green, red, 0]].as_flattened());
            }
        });
        data
    }
}

#[inline(always)]
fn unproject(pixel: [u8; 2], x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 1.0) * (f32::from(u16::from_le_bytes(pixel)) * 0.001)
}

//! GeoTIFF (OGC 19-008r4): the first band of the first image.

use std::io::Cursor;

use headland_model::geometry::DVec2;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{MAX_NODES, Placement, Projection, Raster, check_size};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_UNIT: u16 = 4099;
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn parse(bytes: &[u8]) -> Result<Raster, String> {
    let damaged = |error| format!("cannot be read as TIFF: {error}");
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 8 * MAX_NODES;
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(damaged)?.with_limits(limits);
    let (columns, rows) = tiff.dimensions().map_err(damaged)?;
    let (columns, rows) = (columns as usize, rows as usize);
    check_size(columns, rows)?;
    let keys = Keys(tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default());
    let placement = placement(&mut tiff, &keys, DVec2::new(columns as f64, rows as f64))?;
    let no_data = tiff.get_tag_ascii_string(Tag::GdalNodata).ok();
    let no_data = no_data.and_then(|text| text.trim_matches(['\0', ' ']).parse::<f32>().ok());
    macro_rules! heights {
        ($($kind:ident),*) => {
            match tiff.read_image().map_err(damaged)? {
                $(DecodingResult::$kind(all) => all.into_iter().map(|x| x as f32).collect(),)*
                DecodingResult::F16(all) => all.into_iter().map(f32::from).collect(),
                DecodingResult::F32(all) => all,
            }
        };
    }
    let mut heights_m: Vec<f32> = heights!(U8, U16, U32, U64, I8, I16, I32, I64, F64);
    if heights_m.len() != columns * rows {
        return Err("has several bands, as a picture does: an elevation model has one".into());
    }
    let unit_m = keys.unit_m(VERTICAL_UNIT) as f32;
    for height_m in &mut heights_m {
        *height_m = if Some(*height_m) == no_data { f32::NAN } else { *height_m * unit_m };
    }
    Ok(Raster { columns, rows, heights_m, placement })
}

/// The key directory: a header, then each key's id, location, count and value.
struct Keys(Vec<u16>);

impl Keys {
    fn get(&self, id: u16) -> Option<u16> {
        let mut keys = self.0.as_chunks::<4>().0.iter().skip(1);
        keys.find(|key| key[..2] == [id, 0]).map(|key| key[3])
    }

    fn unit_m(&self, id: u16) -> f64 {
        match self.get(id) {
            Some(9002) => 0.3048,
            Some(9003) => 1200.0 / 3937.0,
            _ => 1.0,
        }
    }
}

fn placement(tiff: &mut Tiff, keys: &Keys, size: DVec2) -> Result<Option<Placement>, String> {
    let mut doubles = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
    let tags = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag];
    let [scale, tie, matrix] = tags.map(&mut doubles);
    let (step, corner) = match (&scale[..], &tie[..], &matrix[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
            (DVec2::new(dx, -dy), DVec2::new(x - column * dx, y + row * dy))
        }
        (&[dx, dy, ..], ..) => (DVec2::new(dx, -dy), DVec2::ZERO),
        (_, _, &[dx, 0.0, _, x, 0.0, dy, _, y, ..]) => (DVec2::new(dx, dy), DVec2::new(x, y)),
        (_, _, []) => return Ok(None),
        _ => (DVec2::ZERO, DVec2::ZERO),
    };
    if step.x <= 0.0 || step.y >= 0.0 {
        return Err("is rotated or mirrored: resample it with north up, as `gdalwarp` does".into());
    }
    let projection = match keys.get(MODEL_TYPE) {
        Some(GEOGRAPHIC) => Some(Projection::Degrees),
        _ => keys.get(PROJECTED_SYSTEM).and_then(Projection::from_epsg),
    };
    let projection = projection.unwrap_or(Projection::Plane { unit_m: keys.unit_m(LINEAR_UNIT) });
    let span = if keys.get(RASTER_TYPE) == Some(PIXEL_IS_POINT) { size - 1.0 } else { size };
    Ok(Some(Placement { cell: step.abs(), centre: corner + step * span / 2.0, projection }))
}

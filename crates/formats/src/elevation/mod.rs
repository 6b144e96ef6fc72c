//! Elevation models: GeoTIFF, ESRI ASCII grids and grey images.

mod ascii;
mod geotiff;
mod projection;

use std::collections::VecDeque;
use std::path::Path;

use headland_model::geometry::DVec2;
use headland_model::relief::HeightGrid;
use headland_model::world::Geodetic;

use crate::error::{Error, Result};
use crate::{text, texture};
use projection::Projection;

const MAX_NODES: usize = 100_000_000;
/// Further from zero than any ground, so a mark for "no data".
const MAX_HEIGHT_M: f32 = 30_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Elevation {
    /// Centred on the origin, with the file's own heights. An image's run from 0 for black to 1
    /// for white.
    pub grid: HeightGrid,
    /// Whether the file gives the size of its cells. If not, they are 1 m.
    pub has_scale: bool,
    /// Where the grid's centre lies, at altitude 0, if the file is in degrees, UTM or web Mercator.
    pub centre: Option<Geodetic>,
}

/// Heights as a file holds them: row by row from the north, with NaN where there is no data.
struct Raster {
    columns: usize,
    rows: usize,
    heights_m: Vec<f32>,
    placement: Option<Placement>,
}

/// In the projection's own unit.
struct Placement {
    cell: DVec2,
    centre: DVec2,
    projection: Projection,
}

pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Elevation> {
    let bytes = text::read_bytes(path)?;
    let mut raster = match text::extension(path).as_str() {
        "tif" | "tiff" => geotiff::parse(&bytes).map_err(|cause| Error::new(path, cause))?,
        "asc" | "txt" | "grd" => ascii::parse(&text::decode(bytes, path)?, path, warnings)?,
        _ if is_image(path) => image(&bytes, path)?,
        _ => {
            return Err(Error::new(path, "is not an elevation model: expected .tif, .asc or .png"));
        }
    };
    match fill_gaps(&mut raster.heights_m, raster.columns) {
        0 => {}
        gaps if gaps == raster.heights_m.len() => return Err(Error::new(path, "holds no heights")),
        gaps => {
            let cause = format!("{gaps} cells have no data, and take the nearest height");
            warnings.push(Error::new(path, cause).to_string());
        }
    }
    let Raster { columns, rows, heights_m, placement } = raster;
    let cell_m = placement.as_ref().map_or(DVec2::ONE, |p| p.cell * p.projection.unit_m(p.centre));
    if !cell_m.to_array().iter().all(|side_m| (1e-4..=1e5).contains(side_m)) {
        return Err(Error::new(path, format!("cells of {cell_m} m are not from 0.1 mm to 100 km")));
    }
    let origin_m = -cell_m * DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0) / 2.0;
    let heights_m = heights_m.rchunks(columns).flatten().copied().collect();
    Ok(Elevation {
        grid: HeightGrid { origin_m, cell_m, columns, rows, heights_m },
        has_scale: placement.is_some(),
        centre: placement.and_then(|p| p.projection.geodetic(p.centre)),
    })
}

fn check_size(columns: usize, rows: usize) -> std::result::Result<(), String> {
    if columns < 2 || rows < 2 || columns.saturating_mul(rows) > MAX_NODES {
        return Err(format!(
            "has {columns} × {rows} cells; it needs 2 × 2, and at most {MAX_NODES}"
        ));
    }
    Ok(())
}

fn image(bytes: &[u8], path: &Path) -> Result<Raster> {
    let [columns, rows] = texture::size(bytes, path)?;
    check_size(columns, rows).map_err(|cause| Error::new(path, cause))?;
    let heights_m = texture::decode_image(bytes, path)?
        .into_luma16()
        .iter()
        .map(|&grey| f32::from(grey) / 65_535.0)
        .collect();
    Ok(Raster { columns, rows, heights_m, placement: None })
}

/// Spreads heights into the cells that have none, and counts those.
pub fn fill_gaps(heights_m: &mut [f32], columns: usize) -> usize {
    let is_gap = |height_m: f32| height_m.is_nan() || height_m.abs() > MAX_HEIGHT_M;
    let count = heights_m.len();
    let neighbours = move |cell: usize| {
        let west = (!cell.is_multiple_of(columns)).then(|| cell - 1);
        let east = (!(cell + 1).is_multiple_of(columns)).then_some(cell + 1);
        [west, east, cell.checked_sub(columns), Some(cell + columns)]
            .into_iter()
            .flatten()
            .filter(move |&n| n < count)
    };
    let gaps = heights_m.iter().filter(|&&height_m| is_gap(height_m)).count();
    let is_shore =
        |&cell: &usize| !is_gap(heights_m[cell]) && neighbours(cell).any(|n| is_gap(heights_m[n]));
    let mut shore: VecDeque<_> = (0..if gaps > 0 { count } else { 0 }).filter(is_shore).collect();
    while let Some(cell) = shore.pop_front() {
        for neighbour in neighbours(cell) {
            if is_gap(heights_m[neighbour]) {
                heights_m[neighbour] = heights_m[cell];
                shore.push_back(neighbour);
            }
        }
    }
    gaps
}

/// Whether the file is a picture, whose heights have no unit.
pub fn is_image(path: &Path) -> bool {
    matches!(text::extension(path).as_str(), "png" | "jpg" | "jpeg")
}

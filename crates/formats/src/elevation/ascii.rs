//! ESRI's ASCII grid: a header of names and values, then the rows from the north.

use std::collections::HashMap;
use std::path::Path;

use headland_model::geometry::DVec2;

use super::{Placement, Projection, Raster, check_size};
use crate::error::{Error, Result};
use crate::text;

/// A smaller cell is in degrees, if the corner could be.
const MIN_CELL_M: f64 = 0.002;

pub(super) fn parse(text: &str, path: &Path, warnings: &mut Vec<String>) -> Result<Raster> {
    let mut header = HashMap::new();
    let mut heights_m = Vec::new();
    for (line, content) in text::numbered_lines(text) {
        let mut words = content.split_whitespace().peekable();
        let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && number(word).is_err();
        let name = words.next_if(|word| heights_m.is_empty() && is_name(word));
        for word in words {
            let value = number(word).map_err(|cause| Error::at(path, line, cause))?;
            match name {
                Some(name) => drop(header.insert(name.to_lowercase(), value)),
                None if header.get("nodata_value") == Some(&value) => heights_m.push(f32::NAN),
                None => heights_m.push(value as f32),
            }
        }
    }
    let field = |names: &[&str]| {
        let value = names.iter().find_map(|&name| header.get(name).copied());
        value.ok_or_else(|| Error::new(path, format!("its header has no `{}`", names[0])))
    };
    let (columns, rows) = (field(&["ncols"])? as usize, field(&["nrows"])? as usize);
    check_size(columns, rows).map_err(|cause| Error::new(path, cause))?;
    if heights_m.len() != columns * rows {
        let cause = format!(
            "its header claims {columns} × {rows} heights, but it holds {}",
            heights_m.len()
        );
        return Err(Error::new(path, cause));
    }
    let cell = DVec2::new(field(&["cellsize", "dx"])?, field(&["cellsize", "dy"])?);
    let edge =
        |corner, centre, cell: f64| field(&[corner]).or(field(&[centre]).map(|x| x - cell / 2.0));
    let corner = DVec2::new(
        edge("xllcorner", "xllcenter", cell.x).unwrap_or(0.0),
        edge("yllcorner", "yllcenter", cell.y).unwrap_or(0.0),
    );
    let centre = corner + cell * DVec2::new(columns as f64, rows as f64) / 2.0;
    let projection = declared_projection(path).unwrap_or_else(|| {
        if cell.x >= MIN_CELL_M || Projection::Degrees.geodetic(centre).is_none() {
            return Projection::Plane { unit_m: 1.0 };
        }
        warnings
            .push(Error::new(path, "has no .prj; its tiny cells are taken as degrees").to_string());
        Projection::Degrees
    });
    Ok(Raster { columns, rows, heights_m, placement: Some(Placement { cell, centre, projection }) })
}

/// Values are parted by spaces, so a comma is a decimal mark.
fn number(word: &str) -> std::result::Result<f64, String> {
    word.parse().or_else(|_| text::number(&word.replace(',', ".")))
}

/// From the well-known text in the `.prj` file beside the grid.
fn declared_projection(path: &Path) -> Option<Projection> {
    let wkt = text::read(&path.with_extension("prj")).ok()?.to_uppercase().replace('_', " ");
    if wkt.trim_start().starts_with("GEOG") {
        return Some(Projection::Degrees);
    }
    let utm = || {
        let (_, rest) = wkt.split_once("UTM ZONE ")?;
        let (zone, hemisphere) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        Some(Projection::Utm { zone: zone.parse().ok()?, is_south: hemisphere.starts_with('S') })
    };
    let unit_m = || wkt.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok();
    utm().or(Some(Projection::Plane { unit_m: unit_m()? }))
}

//! STL, binary and ASCII. Its normals are often wrong, so the winding alone is used.

use std::collections::HashMap;
use std::path::Path;

use headland_model::appearance::{Material, Visual};
use headland_model::geometry::DVec3;

use super::builder::{Builder, Corner, Lists};
use crate::error::{Error, Result, quoted};
use crate::text;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn parse(bytes: Vec<u8>, path: &Path) -> Result<Vec<Visual>> {
    let mut solid = Solid::default();
    let claimed =
        bytes.get(80..).and_then(|rest| rest.first_chunk()).map(|&n| u32::from_le_bytes(n));
    let room = bytes.len().saturating_sub(HEADER_BYTES) / FACET_BYTES;
    // Binary files may start with "solid" too, but text read as a count claims far too much.
    match claimed.map(|count| count as usize) {
        Some(count) if count <= room => {
            let facets = bytes[HEADER_BYTES..].as_chunks().0;
            // Some exporters leave the count at zero.
            let facets = &facets[..if count == 0 { room } else { count }];
            read_binary(facets, &mut solid).map_err(|cause| Error::new(path, cause))?;
        }
        _ => match (text::decode(bytes, path), claimed) {
            (Ok(text), _) => read_ascii(&text, &mut solid, path)?,
            (Err(error), None) => return Err(error),
            (Err(_), Some(count)) => {
                let cause = format!("its header claims {count} triangles, but it holds {room}");
                return Err(Error::new(path, cause));
            }
        },
    }
    Ok(solid.builder.finish(Material::default()).into_iter().collect())
}

/// Joins facets at the vertices that they share.
#[derive(Default)]
struct Solid {
    builder: Builder,
    lists: Lists,
    indices: HashMap<[u64; 3], u32>,
}

impl Solid {
    fn corner(&mut self, position_m: DVec3) -> Corner {
        let positions_m = &mut self.lists.positions_m;
        let key = position_m.to_array().map(|x| (x + 0.0).to_bits());
        let position = *self.indices.entry(key).or_insert_with(|| {
            positions_m.push(position_m);
            positions_m.len() as u32 - 1
        });
        Corner { position, ..Corner::default() }
    }
}

fn read_binary(facets: &[[u8; FACET_BYTES]], solid: &mut Solid) -> std::result::Result<(), String> {
    for (index, facet) in facets.iter().enumerate() {
        let words = facet.as_chunks().0;
        let number = |word: usize| f64::from(f32::from_le_bytes(words[word]));
        let corners = [3, 6, 9].map(|x| solid.corner([x, x + 1, x + 2].map(number).into()));
        let added = solid.builder.polygon(&corners, &solid.lists);
        added.map_err(|cause| format!("triangle {}: {cause}", index + 1))?;
    }
    Ok(())
}

fn read_ascii(text: &str, solid: &mut Solid, path: &Path) -> Result<()> {
    let mut corners = Vec::new();
    let mut last_line = 1;
    for (line, content) in text::numbered_lines(text) {
        let fail = |cause| Error::at(path, line, cause);
        let (keyword, rest) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "vertex" => corners.push(solid.corner(text::numbers(rest).map_err(fail)?.into())),
            "endloop" if corners.len() < 3 => return Err(fail("a facet needs 3 vertices".into())),
            "endloop" => {
                solid.builder.polygon(&corners, &solid.lists).map_err(fail)?;
                corners.clear();
            }
            "solid" | "facet" | "outer" | "endfacet" | "endsolid" | "end" | "color" => {}
            _ => return Err(fail(format!("{} is not part of STL", quoted(keyword)))),
        }
        last_line = line;
    }
    let ending = text.trim_end().lines().next_back().unwrap_or_default().trim_start();
    match ending.to_ascii_lowercase().replace(' ', "").starts_with("endsolid") {
        true => Ok(()),
        false => Err(Error::at(path, last_line, "is cut short: `endsolid` is missing")),
    }
}

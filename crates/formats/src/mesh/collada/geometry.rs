//! `<geometry>`: sources of numbers, and the polygons that index them.

use std::collections::hash_map::{Entry, HashMap};

use headland_model::appearance::{Material, Visual};
use headland_model::geometry::{DVec3, Vec2};

use crate::error::{Result, quoted};
use crate::mesh::builder::{Builder, Corner, Lists};
use crate::mesh::scene::strip_or_fan;
use crate::texture::linear_from_srgb;
use crate::xml::Element;

const POLYGON_TAGS: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];
const SEMANTICS: [&str; 4] = ["POSITION", "NORMAL", "TEXCOORD", "COLOR"];

/// The source's `id` and the place in a corner's indices, for each of the [`SEMANTICS`].
type Inputs<'a> = [Option<(&'a str, usize)>; 4];

/// Each piece with the symbol of its material. Lines are left out.
pub(super) fn read(geometry: &Element) -> Result<Vec<(&str, Visual)>> {
    let Some(mesh) = geometry.child("mesh") else { return Ok(Vec::new()) };
    let mut known_lists = HashMap::new();
    let mut pieces = Vec::new();
    for tag in mesh.elements().filter(|tag| POLYGON_TAGS.contains(&tag.name.as_str())) {
        if tag.attribute("count") == Some("0") {
            continue;
        }
        let (inputs, stride) = inputs(tag, mesh)?;
        let sources = inputs.map(|input| input.map(|(source, _)| source));
        let lists = match known_lists.entry(sources) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(lists(sources, mesh)?),
        };
        let visual = polygons(tag, &inputs, stride, lists)?.finish(Material::default());
        pieces.extend(visual.map(|visual| (tag.attribute("material").unwrap_or_default(), visual)));
    }
    Ok(pieces)
}

/// The inputs, and the number of indices to a corner.
fn inputs<'a>(tag: &'a Element, mesh: &'a Element) -> Result<(Inputs<'a>, usize)> {
    let (mut inputs, mut stride) = (Inputs::default(), 1);
    for input in tag.children("input") {
        let offset = input.number("offset")?.unwrap_or(0.0).min(1e3) as usize;
        stride = stride.max(offset + 1);
        let meant = match input.required("semantic")? {
            "VERTEX" => mesh.required_child("vertices")?.children("input").collect(),
            _ => vec![input],
        };
        for input in meant {
            let semantic = input.required("semantic")?;
            if let Some(slot) = SEMANTICS.iter().position(|&known| known == semantic) {
                inputs[slot]
                    .get_or_insert((input.required("source")?.trim_start_matches('#'), offset));
            }
        }
    }
    Ok((inputs, stride))
}

fn lists(sources: [Option<&str>; 4], mesh: &Element) -> Result<Lists> {
    let find = |id| mesh.children("source").find(|source| source.attribute("id") == Some(id));
    let [positions, normals, uvs, colours] = sources.map(|id| find(id?));
    let positions = positions.ok_or_else(|| mesh.error("the mesh has no source of positions"))?;
    Ok(Lists {
        positions_m: rows(Some(positions), 3, DVec3::from_slice)?,
        normals: rows(normals, 3, |row| DVec3::from_slice(row).as_vec3())?,
        uvs: rows(uvs, 2, |row| Vec2::new(row[0] as f32, 1.0 - row[1] as f32))?,
        colours: rows(colours, 3, |row| linear_from_srgb([row[0], row[1], row[2]]))?,
    })
}

fn rows<T>(source: Option<&Element>, width: usize, make: fn(&[f64]) -> T) -> Result<Vec<T>> {
    let Some(source) = source else { return Ok(Vec::new()) };
    let accessor = source.find("technique_common/accessor").unwrap_or(source);
    let stride = accessor.number("stride")?.map_or(width, |stride| stride as usize);
    if stride < width {
        return Err(accessor.error(format!("a stride of {stride} cannot hold {width} numbers")));
    }
    // Windows writes `-1.#IND` for the normal of a face with no area.
    let number = |word: &str| {
        let forgiven =
            || word.replace(',', ".").parse().ok().or(word.contains('#').then_some(f64::NAN));
        word.parse().ok().or_else(forgiven)
    };
    let numbers = words(source.required_child("float_array")?, number)?;
    let skipped = accessor.number("offset")?.unwrap_or(0.0) as usize;
    Ok(numbers.get(skipped..).unwrap_or_default().chunks_exact(stride).map(make).collect())
}

fn words<T>(tag: &Element, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let invalid = |word| tag.error(format!("{} cannot be in <{}>", quoted(word), tag.name));
    tag.text()
        .split_ascii_whitespace()
        .map(|word| parse(word).ok_or_else(|| invalid(word)))
        .collect()
}

fn polygons(tag: &Element, inputs: &Inputs, stride: usize, lists: &Lists) -> Result<Builder> {
    let mut builder = Builder::default();
    let mut add = |corners: &[Corner]| builder.polygon(corners, lists).map_err(|c| tag.error(c));
    let counts = tag.child("vcount").map(|list| words(list, |word| word.parse::<usize>().ok()));
    let mut counts = counts.transpose()?.map(Vec::into_iter);
    for list in tag.descendants().filter(|list| list.name == "p") {
        let indices = words(list, |word| word.parse::<i64>().ok())?;
        let corners: Vec<_> =
            indices.chunks_exact(stride).map(|at| corner(at, inputs, lists)).collect();
        match (tag.name.as_str(), &mut counts) {
            ("polygons", _) => add(&corners)?,
            (kind @ ("tristrips" | "trifans"), _) => strip_or_fan(corners.len(), kind == "trifans")
                .try_for_each(|triangle| add(&triangle.map(|index| corners[index])))?,
            (_, Some(counts)) => {
                let mut rest = &corners[..];
                for count in counts {
                    let polygon = rest.split_off(..count);
                    add(polygon.ok_or_else(|| list.error("<p> is shorter than <vcount> says"))?)?;
                }
            }
            _ if indices.len() % (3 * stride) != 0 => {
                return Err(list.error("<p> ends in the middle of a triangle"));
            }
            _ => corners.chunks(3).try_for_each(&mut add)?,
        }
    }
    Ok(builder)
}

/// Exporters write -1, or point into an empty list, for what a corner does not have.
fn corner(indices: &[i64], inputs: &Inputs, lists: &Lists) -> Corner {
    let index = |slot: usize, count: usize| {
        let index = u32::try_from(indices[inputs[slot]?.1]).ok();
        index.filter(|&index| (index as usize) < count)
    };
    Corner {
        position: index(0, usize::MAX).unwrap_or(u32::MAX),
        normal: index(1, lists.normals.len()),
        uv: index(2, lists.uvs.len()),
        colour: index(3, lists.colours.len()),
    }
}

//! `<geometry>`.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use headland_model::appearance::{Material, Visual};
use headland_model::geometry::{Bounds, DVec2, DVec3, Mesh, Pose, Shape, Vec2, Vec3};

use super::ground::facing;
use crate::assets::Assets;
use crate::error::Result;
use crate::mesh::triangulate;
use crate::xml::Element;

const MAX_SIZE_M: f64 = 1e6;
const MAX_POLYLINE_POINTS: usize = 10_000;
const SEGMENTS: u32 = 24;
/// The one length whose default is not 1 m.
const USUAL_CAPSULE_RADIUS_M: f64 = 0.5;

/// The shapes of a `<visual>` or `<collision>` that lies at `pose` in its link.
pub(super) fn read(owner: &Element, pose: Pose, assets: &mut Assets) -> Result<Vec<Visual>> {
    let mut visuals = Vec::new();
    let geometry = owner.required_child("geometry")?;
    if let Some(second) = geometry.children("polyline").nth(1) {
        assets.warn(second.error("each <polyline> is solid: none is a hole in another"));
    }
    for tag in geometry.elements() {
        if tag.name == "mesh" {
            visuals.extend(mesh(tag, assets)?);
        } else if let Some(shape) = primitive(tag, assets)? {
            let owner_from_shape = if tag.name == "plane" { facing(tag)? } else { Pose::IDENTITY };
            visuals.push(Visual { shape, owner_from_shape, material: Material::default() });
        }
    }
    for visual in &mut visuals {
        visual.owner_from_shape = pose * visual.owner_from_shape;
    }
    Ok(visuals)
}

fn mesh(tag: &Element, assets: &mut Assets) -> Result<Vec<Visual>> {
    let scale = tag.numbers_at("scale")?.map_or(DVec3::ONE, DVec3::from);
    let part = tag.text_at("submesh/name").filter(|&name| name != "__default__");
    let mut found = assets.mesh(tag, tag.required_child("uri")?.text(), part, scale)?;
    if part.is_some() && tag.flag_at("submesh/center") {
        let bounds = Bounds::of_all(&found.colliders(), Pose::IDENTITY);
        let centre_m = bounds.map_or(DVec3::ZERO, Bounds::centre_m);
        found.visuals.iter_mut().for_each(|visual| visual.owner_from_shape.translation -= centre_m);
    }
    Ok(found.visuals)
}

/// Lengths that default to 1 m, as in the specification.
pub(super) fn sizes<const N: usize>(tag: &Element, name: &str) -> Result<[f64; N]> {
    let sizes_m = tag.numbers_at(name)?.unwrap_or([1.0; N]);
    match sizes_m.iter().find(|size_m| !(0.0..=MAX_SIZE_M).contains(*size_m)) {
        Some(size_m) => {
            Err(tag.error(format!("<{name}> must be from 0 to {MAX_SIZE_M:e} m, not {size_m}")))
        }
        None => Ok(sizes_m),
    }
}

/// `None` for a shape of no size, and for one that is not supported.
fn primitive(tag: &Element, assets: &mut Assets) -> Result<Option<Shape>> {
    let ([mut radius_m], [length_m]) = (sizes(tag, "radius")?, sizes(tag, "length")?);
    if tag.name == "capsule" && tag.text_at("radius").is_none() {
        radius_m = USUAL_CAPSULE_RADIUS_M;
    }
    let shape = match tag.name.as_str() {
        "box" => Shape::Box { size_m: sizes(tag, "size")?.into() },
        "plane" => Shape::Box { size_m: DVec2::from(sizes(tag, "size")?).extend(0.001) },
        "sphere" => Shape::Sphere { radius_m },
        "cylinder" => Shape::Cylinder { radius_m, length_m },
        "capsule" => Shape::Capsule { radius_m, length_m },
        "cone" => {
            let outline = [Vec2::new(0.0, -0.5), Vec2::new(1.0, -0.5), Vec2::new(0.0, 0.5)];
            revolved(&outline, DVec3::new(radius_m, radius_m, length_m))
        }
        "ellipsoid" => {
            let outline = (0..=12).map(|step| Vec2::from_angle(PI * (step as f32 / 12.0 - 0.5)));
            revolved(&outline.collect::<Vec<_>>(), sizes(tag, "radii")?.into())
        }
        "polyline" => extruded(tag)?,
        "empty" => return Ok(None),
        other => {
            assets.warn(tag.error(format!("the geometry <{other}> is ignored here")));
            return Ok(None);
        }
    };
    let is_point = matches!(shape, Shape::Box { size_m: DVec3::ZERO }) || radius_m == 0.0;
    Ok((!is_point).then_some(shape))
}

/// An outline of radii and heights, from the bottom, turned about z and then stretched.
fn revolved(outline: &[Vec2], scale: DVec3) -> Shape {
    let mut mesh = Mesh::default();
    for (ring, point) in (0..).zip(outline) {
        for segment in 0..SEGMENTS {
            let direction = Vec2::from_angle(TAU * segment as f32 / SEGMENTS as f32);
            mesh.positions_m.push((direction * point.x).extend(point.y) * scale.as_vec3());
            if ring > 0 {
                let [here, next] = [segment, (segment + 1) % SEGMENTS].map(|i| ring * SEGMENTS + i);
                mesh.triangles.extend([
                    [here - SEGMENTS, next - SEGMENTS, next],
                    [here - SEGMENTS, next, here],
                ]);
            }
        }
    }
    Shape::Mesh(Arc::new(mesh))
}

fn extruded(tag: &Element) -> Result<Shape> {
    let points = tag.children("point").map(|point| Ok(DVec2::from(point.text_numbers()?)));
    let mut ring = points.collect::<Result<Vec<_>>>()?;
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    if !(3..=MAX_POLYLINE_POINTS).contains(&ring.len())
        || ring.iter().any(|p| p.length() > MAX_SIZE_M)
    {
        return Err(tag.error(format!(
            "<polyline> needs 3 to {MAX_POLYLINE_POINTS} points within {MAX_SIZE_M:e} m"
        )));
    }
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    if edges.map(|(from, to)| from.perp_dot(*to)).sum::<f64>() < 0.0 {
        ring.reverse();
    }
    let ([height_m], count) = (sizes(tag, "height")?, ring.len() as u32);
    let level = |z_m| ring.iter().map(move |point| point.extend(z_m).as_vec3());
    let positions_m: Vec<Vec3> = level(0.0).chain(level(height_m)).collect();
    let cap = triangulate(&positions_m[..ring.len()]).into_iter().map(|at| at.map(|i| i as u32));
    let mut triangles: Vec<_> =
        cap.flat_map(|[a, b, c]| [[a, c, b], [a, b, c].map(|i| i + count)]).collect();
    for (here, next) in (0..count).zip((1..count).chain([0])) {
        triangles.extend([[here, next, next + count], [here, next + count, here + count]]);
    }
    Ok(Shape::Mesh(Arc::new(Mesh { positions_m, triangles, ..Mesh::default() })))
}

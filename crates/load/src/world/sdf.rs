//! A Gazebo world as a world.

use headland_formats::sdf::{self, Ground};
use headland_model::geometry::DVec2;
use headland_model::relief::Relief;
use headland_model::world::World;

use super::{ground, terrain};
use crate::context::Context;
use crate::yaml::Node;
use crate::{Error, Result};

/// Returns the friction that the file states for its ground.
pub(super) fn add(node: &Node, world: &mut World, context: &mut Context) -> Result<Option<f64>> {
    let path = context.path(node)?;
    let found = sdf::read(&path, &context.resolver(), &mut context.warnings)?;
    world.origin = found.origin.unwrap_or(world.origin);
    world.gravity_mps2 = found.gravity_mps2.unwrap_or(world.gravity_mps2);
    world.sun = found.sun.unwrap_or(world.sun);
    world.objects = found.objects;
    let friction = found.ground.as_ref().and_then(|ground| ground.friction);
    let has_ground = found.ground.is_some();
    let is_endless = found.ground.as_ref().is_some_and(|ground| ground.is_plane);
    match found.ground {
        Some(ground) if ground.is_plane => set_plane(&mut world.relief, ground),
        Some(ground) => terrain::set_elevation(&mut world.relief, ground.grid),
        None => {}
    }
    if is_endless {
        super::grow_field(world);
    }
    let floors =
        ground::adopt_floors(world, has_ground).map_err(|cause| Error::new(&path, cause))?;
    if !floors.is_empty() {
        context.assume(format!("these are driven on as ground: {}", floors.join(", ")));
    } else if !has_ground {
        context.assume(format!("{} has no ground, so level ground is added", path.display()));
    }
    Ok(friction)
}

/// A relief's own plane passes through the origin, so any other height is a level grid on top.
fn set_plane(relief: &mut Relief, Ground { mut grid, .. }: Ground) {
    let [first, east, north] = [0, 1, 2].map(|corner| f64::from(grid.heights_m[corner]));
    relief.gradient = DVec2::new(east - first, north - first) / grid.cell_m;
    relief.min_m = relief.min_m.min(grid.origin_m);
    relief.max_m = relief.max_m.max(grid.origin_m + grid.cell_m);
    let height_m = first - relief.gradient.dot(grid.origin_m);
    if height_m.abs() > 1e-4 {
        grid.heights_m.fill(height_m as f32);
        relief.elevation = Some(grid);
    }
}

//! Planes and heightmaps, of which one becomes the terrain.

use std::path::{Path, PathBuf};

use headland_model::geometry::{DQuat, DVec2, DVec3, Pose};
use headland_model::relief::HeightGrid;

use super::geometry::sizes;
use super::model::Part;
use crate::assets::Assets;
use crate::error::Result;
use crate::xml::Element;
use crate::{elevation, text};

/// The cosine of the steepest plane that is ground rather than a wall.
const MIN_UPRIGHTNESS: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    /// In the world's frame. A plane is a grid of 2 by 2.
    pub grid: HeightGrid,
    /// A plane goes on beyond its stated size.
    pub is_plane: bool,
    /// `None` also for the `Inf` that Gazebo allows.
    pub friction: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Surface {
    tag: Element,
    link_from_surface: Pose,
    /// A heightmap's file, which is read only if it becomes the ground. `None` for a plane.
    file: Option<PathBuf>,
    friction: Option<f64>,
}

/// The turn from the z axis to a plane's normal.
pub(super) fn facing(plane: &Element) -> Result<Pose> {
    let normal = plane.numbers_at("normal")?.map_or(DVec3::Z, DVec3::from).try_normalize();
    let normal = normal.ok_or_else(|| plane.error("the plane's normal is zero"))?;
    Ok(Pose::from_rotation(DQuat::from_rotation_arc(DVec3::Z, normal)))
}

impl Surface {
    /// `None` for a collision of another shape, and for a plane that is a wall.
    pub(super) fn read(
        collision: &Element,
        pose: Pose,
        assets: &mut Assets,
    ) -> Result<Option<Surface>> {
        let (tag, link_from_surface, file) = if let Some(tag) = collision.find("geometry/plane") {
            let pose = pose * facing(tag)?;
            if (pose.rotation * DVec3::Z).z < MIN_UPRIGHTNESS {
                return Ok(None);
            }
            (tag, pose, None)
        } else if let Some(tag) = collision.find("geometry/heightmap") {
            let shift_m = DVec3::from(tag.numbers_at("pos")?.unwrap_or_default());
            let file = assets.resolver.resolve(tag.required_child("uri")?.text(), &tag.path);
            (tag, pose.prepend_translation(shift_m), Some(file.map_err(|cause| tag.error(cause))?))
        } else {
            return Ok(None);
        };
        let friction =
            collision.text_at("surface/friction/ode/mu").and_then(|mu| text::number(mu).ok());
        Ok(Some(Surface { tag: tag.clone(), link_from_surface, file, friction }))
    }

    fn is_plane(&self) -> bool {
        self.file.is_none()
    }

    fn in_world(&self, world_from_surface: Pose, assets: &mut Assets) -> Result<Ground> {
        let Pose { rotation, translation: at_m, .. } = world_from_surface;
        let mut grid = match &self.file {
            None => plane(&self.tag, rotation * DVec3::Z)?,
            Some(file) => heightmap(&self.tag, file, assets)?,
        };
        if !self.is_plane() && rotation.angle_between(DQuat::IDENTITY) > 1e-3 {
            assets.warn(self.tag.error("the heightmap's rotation is ignored"));
        }
        grid.origin_m += at_m.truncate();
        grid.heights_m.iter_mut().for_each(|height_m| *height_m += at_m.z as f32);
        Ok(Ground { grid, is_plane: self.is_plane(), friction: self.friction })
    }
}

fn plane(tag: &Element, normal: DVec3) -> Result<HeightGrid> {
    let cell_m = DVec2::from(sizes(tag, "size")?).max(DVec2::ONE);
    let origin_m = -cell_m / 2.0;
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(DVec2::from);
    let rise_m = |corner| -normal.truncate().dot(origin_m + corner * cell_m) / normal.z;
    let heights_m = corners.map(|corner| rise_m(corner) as f32).to_vec();
    Ok(HeightGrid { origin_m, cell_m, columns: 2, rows: 2, heights_m })
}

/// As in Gazebo, an image's brightest pixel lies `size.z` above black, and a survey's highest
/// point that far above its lowest.
fn heightmap(tag: &Element, path: &Path, assets: &mut Assets) -> Result<HeightGrid> {
    let mut grid = elevation::read(path, assets.warnings).map_err(|error| tag.error(error))?.grid;
    let is_image = elevation::is_image(path);
    if tag.text_at("size").is_none() && !is_image {
        return Ok(grid);
    }
    let size_m = DVec3::from(sizes(tag, "size")?);
    if size_m.truncate().min_element() == 0.0 {
        return Err(tag.error("the heightmap has no width"));
    }
    let lowest =
        if is_image { 0.0 } else { grid.heights_m.iter().copied().fold(f32::MAX, f32::min) };
    let span = grid.heights_m.iter().fold(0.0, |span: f32, height| span.max(height - lowest));
    if span > 0.0 {
        grid.heights_m
            .iter_mut()
            .for_each(|h| *h = lowest + (*h - lowest) / span * size_m.z as f32);
    }
    grid.cell_m = size_m.truncate() / DVec2::new(grid.columns as f64 - 1.0, grid.rows as f64 - 1.0);
    grid.origin_m = -size_m.truncate() / 2.0;
    Ok(grid)
}

pub(super) fn choose(parts: &[Part], assets: &mut Assets) -> Result<Option<Ground>> {
    let mut candidates = Vec::new();
    for part in parts {
        for surface in &part.link.surfaces {
            let pose = part.owner_from_link * surface.link_from_surface;
            if surface.is_plane() && (pose.rotation * DVec3::Z).z < MIN_UPRIGHTNESS {
                assets
                    .warn(surface.tag.error(format!("the steep plane `{}` is ignored", part.name)));
            } else {
                candidates.push((surface, pose));
            }
        }
    }
    let rank = |(surface, pose): &(&Surface, Pose)| {
        if surface.is_plane() { pose.translation.z } else { f64::MAX }
    };
    candidates.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    let Some((&(chosen, pose), others)) = candidates.split_first() else { return Ok(None) };
    for (other, _) in others.iter().filter(|(other, _)| !(chosen.is_plane() && other.is_plane())) {
        assets.warn(other.tag.error(format!(
            "a <{}> is ignored: the first heightmap is the ground",
            other.tag.name
        )));
    }
    chosen.in_world(pose, assets).map(Some)
}

//! `<link>`: its visuals and collisions.

use std::sync::Arc;

use headland_model::appearance::{Appearance, Visual};
use headland_model::geometry::{Collider, Pose};

use super::frames::{Frame, Frames};
use super::ground::Surface;
use super::model::Loader;
use super::{geometry, material};
use crate::error::Result;
use crate::mesh;
use crate::xml::Element;

#[derive(Default)]
pub(super) struct Link {
    pub appearance: Arc<Appearance>,
    pub colliders: Vec<Collider>,
    /// Planes and heightmaps, which can be the ground.
    pub surfaces: Vec<Surface>,
}

pub(super) fn read(
    element: &Element,
    frames: &Frames,
    model_from_link: Pose,
    loader: &mut Loader,
) -> Result<Link> {
    let name = element.attribute("name").unwrap_or_default();
    let locate = |tag: &Element| {
        let frame = Frame::read(tag)?;
        match frame.parent.is_empty() {
            true => Ok(frame.parent_from_frame),
            false => Ok(model_from_link.inverse() * frames.locate(&frame, tag)?),
        }
    };
    let mut link = Link::default();
    for collision in element.children("collision") {
        let link_from_shape = locate(collision)?;
        let uri =
            collision.text_at("geometry/mesh/uri").or(collision.text_at("geometry/heightmap/uri"));
        let is_absent =
            uri.is_some_and(|uri| loader.assets.resolver.lacks_model(uri, &collision.path));
        match add_collision(collision, link_from_shape, &mut link, loader) {
            Err(error) if is_absent => {
                loader.assets.warn(error.about(format!("link `{name}`: a collision is left out")));
            }
            other => other?,
        }
    }
    let mut visuals = Vec::new();
    for visual in element.children("visual") {
        // The terrain draws the ground itself.
        let is_ground = ["plane", "heightmap"]
            .iter()
            .any(|kind| visual.find(&format!("geometry/{kind}")).is_some());
        if is_ground && !link.surfaces.is_empty() {
            continue;
        }
        match locate(visual).and_then(|pose| read_visual(visual, pose, loader)) {
            Ok(parts) => visuals.extend(parts),
            Err(error) => {
                loader.assets.warn(error.about(format!("link `{name}`: a visual is left out")))
            }
        }
    }
    Ok(Link { appearance: Arc::new(Appearance { visuals }), ..link })
}

fn add_collision(
    collision: &Element,
    pose: Pose,
    link: &mut Link,
    loader: &mut Loader,
) -> Result<()> {
    match Surface::read(collision, pose, &mut loader.assets)? {
        Some(surface) => link.surfaces.push(surface),
        None => {
            let visuals = geometry::read(collision, pose, &mut loader.assets)?;
            link.colliders.extend(mesh::colliders(&Appearance { visuals }));
        }
    }
    Ok(())
}

fn read_visual(visual: &Element, pose: Pose, loader: &mut Loader) -> Result<Vec<Visual>> {
    if visual.number_at("transparency")?.is_some_and(|share| share >= 1.0) {
        return Ok(Vec::new());
    }
    let mut parts = geometry::read(visual, pose, &mut loader.assets)?;
    if let Some(tag) = visual.child("material") {
        match material::read(tag, &mut loader.scripts, &mut loader.assets) {
            Ok(Some(material)) => {
                parts.iter_mut().for_each(|part| part.material = material.clone())
            }
            Ok(None) => {}
            Err(error) => loader.assets.warn(error.about("a material is left out")),
        }
    }
    Ok(parts)
}

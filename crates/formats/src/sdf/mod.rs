//! SDF worlds and models, versions 1.4 to 1.12, as scenery that stands still.

mod frames;
mod geometry;
mod ground;
mod link;
pub(crate) mod material;
mod model;
mod state;
mod upgrade;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use headland_model::appearance::Appearance;
use headland_model::geometry::{DVec3, Shape};
use headland_model::world::{Geodetic, MAX_GRAVITY_MPS2, Object};

use crate::assets::{Assets, Host};
use crate::error::Result;
use crate::xml::Element;
use crate::{Resolver, tally, text};
pub(crate) use frames::{pose, relative_to};
pub use ground::Ground;
use model::{Loader, Part};

/// What a file does not state is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sdf {
    /// One for each link, named `model::link`.
    pub objects: Vec<Object>,
    /// The first heightmap, or else the highest level plane.
    pub ground: Option<Ground>,
    pub origin: Option<Geodetic>,
    pub gravity_mps2: Option<f64>,
    /// A unit vector that points at the sun.
    pub sun: Option<DVec3>,
}

/// Reads a world, a single model, or a model's folder.
pub fn read(path: &Path, resolver: &Resolver, warnings: &mut Vec<String>) -> Result<Sdf> {
    let path = &model::file_of(path)?;
    parse(&text::read(path)?, path, resolver, warnings)
}

/// `path` names the text in messages, and is where relative names start from.
pub fn parse(
    text: &str,
    path: &Path,
    resolver: &Resolver,
    warnings: &mut Vec<String>,
) -> Result<Sdf> {
    let mut loader = Loader::new(Assets::new(resolver, Host::Sdf, warnings));
    let root = loader.parse(text, path)?;
    if !matches!(root.name.as_str(), "sdf" | "gazebo") {
        return Err(root.error(format!("SDF starts with <sdf>, not <{}>", root.name)));
    }
    let world = root.child("world").unwrap_or(&root);
    if root.child("world").or(root.child("model")).is_none() {
        return Err(root.error("there is no <world> or <model>"));
    }
    if let Some(second) = root.children("world").nth(1) {
        loader.assets.warn(second.error("only the first <world> is read"));
    }
    let mut scenery = loader.scope(world)?;
    if let Some(state) = world.child("state") {
        state::apply(state, &mut scenery, &mut loader)?;
    }
    let assets = &mut loader.assets;
    let gravity = world.numbers_at("gravity")?.or(world.numbers_at("physics/gravity")?);
    let gravity = gravity.map(DVec3::from);
    if gravity.is_some_and(|gravity| gravity.truncate() != Default::default() || gravity.z > 0.0) {
        assets.warn(world.error("gravity is turned to point straight down"));
    }
    if gravity.is_some_and(|gravity| gravity.length() > MAX_GRAVITY_MPS2) {
        return Err(world.error(format!("<gravity> is over the limit of {MAX_GRAVITY_MPS2} m/s²")));
    }
    let ground = ground::choose(&scenery.parts, assets)?;
    let objects = objects(scenery.parts);
    let appearances = objects.iter().map(|object| &object.appearance);
    tally::check_triangles(appearances).map_err(|cause| world.error(cause))?;
    Ok(Sdf {
        ground,
        objects,
        origin: world.child("spherical_coordinates").map(|tag| origin(tag, assets)).transpose()?,
        gravity_mps2: gravity.map(DVec3::length),
        sun: scenery.sun,
    })
}

fn origin(tag: &Element, assets: &mut Assets) -> Result<Geodetic> {
    let number = |name| tag.number_at(name).map(Option::unwrap_or_default);
    let (latitude_deg, longitude_deg) = (number("latitude_deg")?, number("longitude_deg")?);
    if latitude_deg.abs() > 90.0 || longitude_deg.abs() > 360.0 {
        return Err(
            tag.error(format!("{latitude_deg}, {longitude_deg} is not a latitude and longitude"))
        );
    }
    let is_enu = tag.text_at("world_frame_orientation").is_none_or(|axes| axes == "ENU");
    if number("heading_deg")? != 0.0 || !is_enu {
        assets.warn(tag.error("the world's heading is ignored: x is east and y is north"));
    }
    if tag.text_at("surface_model").is_some_and(|model| model != "EARTH_WGS84") {
        assets.warn(tag.error("<surface_model> is ignored: positions are on WGS 84"));
    }
    Ok(Geodetic { latitude_deg, longitude_deg, altitude_m: number("elevation")? })
}

/// The direction towards a directional light, if it is above the horizon.
fn sun(light: &Element) -> Result<Option<DVec3>> {
    let rotation = pose(light)?.rotation;
    let rays = rotation * light.numbers_at("direction")?.map_or(DVec3::NEG_Z, DVec3::from);
    let is_sun = light.attribute("type") == Some("directional") && rays.z < 0.0;
    Ok((-rays).try_normalize().filter(|_| is_sun))
}

/// A saved world spells each copy of a model out, so like links are found again to be instances.
fn objects(parts: Vec<Part>) -> Vec<Object> {
    let mut known: HashMap<String, Arc<Appearance>> = HashMap::new();
    let object = |Part { name, link, owner_from_link }: Part| {
        let appearance = known.entry(likeness(&link.appearance)).or_insert(link.appearance.clone());
        let (appearance, colliders) = (appearance.clone(), link.colliders.clone());
        Object { name, world_from_object: owner_from_link, appearance, colliders }
    };
    let is_something =
        |part: &Part| !(part.link.appearance.visuals.is_empty() && part.link.colliders.is_empty());
    parts.into_iter().filter(is_something).map(object).collect()
}

/// Equal for two appearances that draw the same meshes and textures in the same way.
fn likeness(appearance: &Appearance) -> String {
    let described = appearance.visuals.iter().map(|visual| {
        let shape = match &visual.shape {
            Shape::Mesh(mesh) => format!("{mesh:p}"),
            primitive => format!("{primitive:?}"),
        };
        let (material, pose) = (&visual.material, visual.owner_from_shape);
        let texture = material.texture.as_ref().map(Arc::as_ptr);
        format!("{:?}", (shape, pose, material.colour, texture, material.alpha_cutoff))
    });
    described.collect()
}

//! SDF worlds and models, versions 1.4 to 1.12, as ground and as fixed and loose objects.

mod actor;
mod frames;
mod geometry;
mod globe;
mod ground;
mod include;
mod inertial;
mod lacks;
mod link;
pub(crate) mod material;
mod model;
mod objects;
mod paint;
mod part;
mod population;
mod state;
mod surface;
mod upgrade;

use std::collections::BTreeSet;
use std::path::Path;

use headland_model::appearance::Paint;
use headland_model::geometry::DVec3;
use headland_model::world::{Geodetic, LooseObject, MAX_GRAVITY_MPS2, Object};

use crate::assets::{Assets, Host};
use crate::error::Result;
use crate::xml::{self, Element};
use crate::{Resolver, tally, text};
pub use actor::Actor;
pub(crate) use frames::{pose, relative_to};
pub use ground::Ground;
pub use lacks::MISSING;
pub use model::Choices;
use model::{Model, SdfReader};
pub use objects::welded;

/// What a file does not state is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sdf {
    /// One for each link that is fixed, named `model::link`.
    pub objects: Vec<Object>,
    /// One for each model that is not, in that model's frame and with its name.
    pub loose: Vec<LooseObject>,
    /// Those that have a skin.
    pub actors: Vec<Actor>,
    /// The highest of the heightmaps and level planes.
    pub ground: Option<Ground>,
    /// The colours and textures of the ground, with later ones on top.
    pub paint: Vec<Paint>,
    /// Where the world lies, by its spherical coordinates or a heightmap.
    pub origin: Option<Geodetic>,
    /// From east to the x axis, anticlockwise.
    pub heading_rad: f64,
    /// Straight down.
    pub gravity_mps2: Option<f64>,
    /// In the world's axes.
    pub magnetic_field_t: Option<DVec3>,
    /// A unit vector that points at the sun.
    pub sun: Option<DVec3>,
    /// Of its models, skipped or not.
    pub names: BTreeSet<String>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

/// Reads a world, a single model, a model's folder or a URDF.
pub fn read(
    path: &Path,
    resolver: &Resolver,
    choices: Choices,
    warnings: &mut Vec<String>,
) -> Result<Sdf> {
    let path = &include::file_of(path)?;
    parse(&text::read(path)?, path, resolver, choices, warnings)
}

/// `path` names the text in messages, and is where relative names start from.
pub fn parse(
    text: &str,
    path: &Path,
    resolver: &Resolver,
    choices: Choices,
    warnings: &mut Vec<String>,
) -> Result<Sdf> {
    let mut reader = SdfReader::new(Assets::new(resolver, Host::Sdf, warnings), choices);
    let root = reader.parse(text, path)?;
    let world = root.child("world").unwrap_or(&root);
    let mut scenery = match root.name.as_str() {
        "sdf" | "gazebo" => scenery(&root, world, &mut reader)?,
        "robot" => {
            // A URDF that is the whole world has nothing else to lie on.
            let mut scenery = reader.robot(root.clone())?;
            scenery.parts.iter_mut().for_each(|part| part.body = None);
            scenery
        }
        other => {
            return Err(root.error(format!("a world starts with <sdf> or <robot>, not <{other}>")));
        }
    };
    let mut notes = scenery.lacks.settle(path, choices.skip)?;
    let (ground, mut paint) = ground::take(&mut scenery.parts, &mut reader.assets)?;
    for road in world.children("road") {
        if !reader.skips(road.attribute("name").unwrap_or_default()) {
            paint.extend(paint::road(road, &mut reader.scripts, &mut reader.assets)?);
        }
    }
    let (objects, loose) = objects::sort(&scenery.parts, &mut reader.assets, &mut notes)?;
    let appearances =
        objects.iter().chain(loose.iter().map(|it| &it.object)).map(|it| &it.appearance);
    tally::check_triangles(appearances).map_err(|cause| world.error(cause))?;
    let place = world.child("spherical_coordinates");
    let origin = place.map(|tag| globe::origin(tag, &mut reader.assets)).transpose()?;
    let origin = origin.or(ground.as_ref().and_then(|ground| ground.origin));
    if globe::is_for_gazebo_11(&root) {
        scenery.actors.iter_mut().for_each(Actor::unframe);
    }
    Ok(Sdf {
        objects,
        loose,
        actors: scenery.actors,
        ground,
        paint,
        origin,
        heading_rad: place.map_or(Ok(0.0), |tag| globe::heading_rad(tag, &root, &mut notes))?,
        gravity_mps2: gravity_mps2(world)?,
        magnetic_field_t: magnetic_field_t(world)?,
        sun: scenery.sun,
        names: reader.names,
        notes,
    })
}

/// Whether a file is a URDF that tells Gazebo to hold it still.
pub fn is_static_urdf(path: &Path) -> bool {
    let root = text::read(path).and_then(|text| xml::parse(&text, path));
    root.is_ok_and(|root| include::is_static(&root))
}

fn scenery(root: &Element, world: &Element, reader: &mut SdfReader) -> Result<Model> {
    if ["world", "model", "actor"].iter().all(|kind| root.child(kind).is_none()) {
        return Err(root.error("there is no <world> or <model>"));
    }
    if let Some(second) = root.children("world").nth(1) {
        reader.assets.warn(second.error("as in Gazebo, only the first <world> is read"));
    }
    if let Some(fog) = world.find("scene/fog").filter(|it| it.text_at("type") != Some("none")) {
        reader.assets.warn(fog.error("cameras see no <fog>"));
    }
    let mut scenery = reader.scope(world)?;
    if let Some(state) = world.child("state") {
        state::apply(state, &mut scenery, reader)?;
    }
    Ok(scenery)
}

fn magnetic_field_t(world: &Element) -> Result<Option<DVec3>> {
    let field_t = world.numbers_at("magnetic_field")?;
    Ok(field_t.or(world.numbers_at("physics/magnetic_field")?).map(DVec3::from))
}

fn gravity_mps2(world: &Element) -> Result<Option<f64>> {
    let gravity = world.numbers_at("gravity")?.or(world.numbers_at("physics/gravity")?);
    let Some(gravity) = gravity.map(DVec3::from) else { return Ok(None) };
    if gravity.length() > MAX_GRAVITY_MPS2 {
        return Err(world.error(format!("<gravity> is over the limit of {MAX_GRAVITY_MPS2} m/s²")));
    }
    if gravity.truncate().length() > -1e-4 * gravity.z {
        return Err(world.error(
            "<gravity> must point straight down: for a slope, tilt the ground or set \
             `terrain.slope_deg`",
        ));
    }
    Ok(Some(gravity.length()))
}

//! Loading one scenario many times, without building the same world again.

use std::path::PathBuf;
use std::sync::Arc;

use headland_model::random::Stream;
use headland_model::world::World;

use crate::context::Context;
use crate::source::Kind;
use crate::yaml::Node;
use crate::{Loaded, Override, Resolved, Result, resolved, scenario, world};

/// A scenario, and the world that it last gave. Meshes and maps must not change meanwhile.
#[derive(Clone)]
pub struct Loader {
    source: String,
    built: Option<Built>,
}

#[derive(Clone)]
pub(crate) struct Built {
    /// The seed, and every key but `soil`.
    shape: String,
    soil: Option<String>,
    world: Arc<World>,
    warnings: Vec<String>,
    assumptions: Vec<String>,
    package_paths: Vec<PathBuf>,
}

impl Loader {
    /// `source` is a path or a built-in name.
    pub fn new(source: &str) -> Loader {
        Loader { source: source.into(), built: None }
    }

    pub fn load(&mut self, overrides: &[Override]) -> Result<Loaded> {
        scenario::load(scenario::document(&self.source)?, overrides, &mut self.built)
    }

    /// What the files say, without building anything.
    pub fn resolve(&self, overrides: &[Override]) -> Result<Resolved> {
        resolved::of(&scenario::overridden(scenario::document(&self.source)?, overrides)?)
    }
}

pub(crate) fn world(
    node: &Node,
    seed: u64,
    built: &mut Option<Built>,
    context: &mut Context,
) -> Result<Arc<World>> {
    let document = Kind::World.resolve(node, context)?;
    let is_uniform = document.get("terrain.patches").or(document.get("sdf")).is_none();
    let (mut rest, mut soil) = (document.clone(), None);
    let mut terrain = rest.take("terrain");
    if let Some(terrain) = terrain.as_mut().filter(|_| is_uniform) {
        soil = terrain.take("soil").as_ref().map(Node::flow);
    }
    let terrain = terrain.as_ref().map(Node::flow);
    let shape = format!("{seed} {:?} {} {terrain:?}", context.package_paths, rest.flow());

    let Some(known) = built.as_mut().filter(|known| known.shape == shape) else {
        let world = Arc::new(world::load(&document, Stream::new(seed).named("world"), context)?);
        *built = Some(Built {
            shape,
            soil,
            world: Arc::clone(&world),
            warnings: context.warnings.clone(),
            assumptions: context.assumptions.clone(),
            package_paths: context.package_paths.clone(),
        });
        return Ok(world);
    };
    context.warnings.clone_from(&known.warnings);
    context.assumptions.clone_from(&known.assumptions);
    context.package_paths.clone_from(&known.package_paths);
    if known.soil != soil {
        known.world = Arc::new(world::with_soil(World::clone(&known.world), &document, context)?);
        known.soil = soil;
    }
    Ok(Arc::clone(&known.world))
}

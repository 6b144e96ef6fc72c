//! A thing in the world.

use std::sync::Arc;

use crate::appearance::Appearance;
use crate::geometry::{Collider, Pose};

/// A rigid thing in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// No other object or robot has it.
    pub name: String,
    /// Where it starts, if it can move.
    pub world_from_object: Pose,
    /// What cameras and lidars see.
    pub appearance: Arc<Appearance>,
    /// Empty for what is only seen.
    pub colliders: Vec<Collider>,
    /// Its coefficient of friction, if it has its own. A contact takes the lower of two.
    pub friction: Option<f64>,
}

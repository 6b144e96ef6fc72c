//! The field: its ground, what stands on it, and where on Earth it lies.

use std::sync::Arc;

use crate::appearance::Appearance;
use crate::geometry::{Collider, DVec2, DVec3, Pose};
use crate::relief::Relief;
use crate::soil::{Soil, SoilMap};

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub origin: Geodetic,
    pub gravity_mps2: f64,
    pub relief: Relief,
    pub soils: SoilMap,
    /// Things that never move.
    pub objects: Vec<Object>,
    /// Things that follow a path.
    pub movers: Vec<Mover>,
    /// The crop's rows, from the first, for placing and scoring robots. No sensor reads them.
    pub rows: Vec<Row>,
    /// A unit vector that points at the sun.
    pub sun: DVec3,
    /// Without air the sky is black and shadows are deep.
    pub has_atmosphere: bool,
}

/// A point on WGS 84. The altitude is ellipsoidal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geodetic {
    pub latitude_deg: f64,
    pub longitude_deg: f64,
    pub altitude_m: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    pub world_from_object: Pose,
    pub appearance: Arc<Appearance>,
    /// Empty for what is only seen.
    pub colliders: Vec<Collider>,
}

/// An object that goes from its pose through the waypoints and back to its pose, again and again,
/// at its height above the ground. Nothing stops it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mover {
    pub object: Object,
    pub waypoints_m: Vec<DVec2>,
    pub speed_mps: f64,
}

/// A line of trunks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub start_m: DVec2,
    pub end_m: DVec2,
}

impl Default for World {
    /// An empty, level, hard field at the vineyard of Rana et al. (2024), in mid-morning.
    fn default() -> Self {
        World {
            origin: Geodetic {
                latitude_deg: 40.05999619,
                longitude_deg: 18.34581509,
                altitude_m: 0.0,
            },
            gravity_mps2: 9.80665,
            relief: Relief::flat(DVec2::splat(100.0)),
            soils: SoilMap::uniform(Soil::rigid(0.9)),
            objects: Vec::new(),
            movers: Vec::new(),
            rows: Vec::new(),
            sun: DVec3::new(0.45, -0.4, 0.8).normalize(),
            has_atmosphere: true,
        }
    }
}

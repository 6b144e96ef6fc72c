//! The obstacles, whether they were seen or listed.

use headland_model::geometry::DVec2;
use headland_model::time::Nanos;
use serde::{Deserialize, Serialize};

/// Outlines are kept as points about this far apart.
pub(crate) const POINT_SPACING_M: f64 = 0.1;

/// The obstacles at one time, in the local frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Surroundings {
    pub time: Nanos,
    /// Points on the outlines of what does not move.
    pub standing_m: Vec<DVec2>,
    pub movers: Vec<Mover>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mover {
    pub at_m: DVec2,
    pub velocity_mps: DVec2,
    pub radius_m: f64,
}

//! The settings of the pilots that can drive a robot from its sensors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{non_negative, positive};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pilot {
    RowFollowing(RowFollowing),
    ObstacleAvoidance(ObstacleAvoidance),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RowFollowing {
    pub side: Side,
    /// From the base to the line of trunks.
    #[serde(deserialize_with = "positive")]
    pub distance_m: f64,
    #[serde(deserialize_with = "positive")]
    pub speed_mps: f64,
    /// How far the leaves that the camera sees stand out from the line of trunks.
    #[serde(deserialize_with = "non_negative")]
    pub canopy_offset_m: f64,
}

impl Default for RowFollowing {
    fn default() -> Self {
        RowFollowing { side: Side::Left, distance_m: 1.25, speed_mps: 0.5, canopy_offset_m: 0.1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObstacleAvoidance {
    /// East and north of the world's origin.
    pub goal_m: [f64; 2],
    #[serde(deserialize_with = "positive")]
    pub speed_mps: f64,
}

impl Default for ObstacleAvoidance {
    fn default() -> Self {
        ObstacleAvoidance { goal_m: [20.0, 0.0], speed_mps: 0.5 }
    }
}

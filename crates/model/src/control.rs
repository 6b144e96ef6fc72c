//! The settings of a robot's speed and steering controllers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{non_negative, positive};

/// Nested as the node's `controllers.*` parameters are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    /// From the encoders' speed error in m/s to an effort from -1 to 1.
    pub speed: Pid,
    /// From a steered joint's error in rad, or a skid-steered robot's yaw rate error in rad/s.
    pub steering: Pid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pid {
    pub gains: Gains,
    pub setpoint: Setpoint,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gains {
    #[serde(deserialize_with = "non_negative")]
    pub proportional: f64,
    /// Per second.
    #[serde(deserialize_with = "non_negative")]
    pub integral: f64,
    /// In seconds.
    #[serde(deserialize_with = "non_negative")]
    pub derivative: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setpoint {
    /// The largest change of the setpoint in one controller tick.
    pub ramp: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The largest integral term.
    pub integral: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    pub enabled: bool,
    #[serde(deserialize_with = "positive")]
    pub magnitude: f64,
}

impl Bound {
    pub fn apply(&self, value: f64) -> f64 {
        if self.enabled { value.min(self.magnitude).max(-self.magnitude) } else { value }
    }
}

impl Pid {
    /// A PI controller with the default ramp, whose integral term can reach full effort.
    pub fn pi(proportional: f64, integral: f64) -> Pid {
        Pid {
            gains: Gains { proportional, integral, derivative: 0.0 },
            setpoint: Setpoint { ramp: Bound { enabled: true, magnitude: 0.05 } },
            limit: Limit { integral: Bound { enabled: true, magnitude: 1.0 } },
        }
    }
}

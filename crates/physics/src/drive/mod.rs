//! From a command to torque: geometry, PID controllers, motors, brakes and the battery.

mod battery;
mod controller;
mod layout;
mod motor;
mod pid;

use headland_model::geometry::DVec2;
use serde::{Deserialize, Serialize};

pub use battery::Charge;
pub use controller::Efforts;
pub(crate) use controller::{Controller, Tick};
pub(crate) use layout::Layout;
pub(crate) use motor::{Actuator, ActuatorState, Applied, Duty};

/// A velocity in the base's plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Forward and to the left.
    pub velocity_mps: DVec2,
    pub yaw_rate_radps: f64,
}

/// What a robot is told to do. The default is to stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Twist(Twist),
    /// The angle is that of a wheel midway between the front ones.
    Ackermann {
        speed_mps: f64,
        steering_angle_rad: f64,
    },
    /// Past the vehicle's controllers. A motor that is not listed holds still.
    Joints(Vec<(usize, JointGoal)>),
}

impl Default for Target {
    fn default() -> Self {
        Target::Twist(Twist::default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointGoal {
    AngleRad(f64),
    SpeedRadps(f64),
    TorqueNm(f64),
}

/// What can be wrong with a joint's motor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Impairment {
    /// It gives no torque and turns freely.
    Dead,
    /// It stays where it is.
    Stuck,
}

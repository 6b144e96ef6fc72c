//! Sensors: each takes the true value, adds its device's errors, and gives its driver's message.

pub mod imaging;
pub mod navigation;

use headland_model::geometry::DVec3;

/// What the faults in force do to one sample before it becomes a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disturbance {
    /// Added to what the sensor measures, in SI units: to ranges and depths, to each gyro and
    /// accelerometer axis, to each coordinate of a fix, and to each encoder's speed.
    pub bias: f64,
    /// Multiplies the device's white noise, and turns it on where the scenario has none.
    pub noise_scale: Option<f64>,
    /// Moves a GNSS fix east, north and up, and leaves its covariance as it was.
    pub jump_m: DVec3,
    /// A GNSS receiver gets no corrections.
    pub rtk_lost: bool,
}

impl Disturbance {
    pub const NONE: Disturbance =
        Disturbance { bias: 0.0, noise_scale: None, jump_m: DVec3::ZERO, rtk_lost: false };
}

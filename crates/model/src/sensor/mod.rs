//! The figures of each kind of sensor, as a preset or a scenario gives them.

pub mod imaging;
pub mod navigation;

use std::collections::BTreeMap;

use imaging::{CameraSpec, LidarSpec};
use navigation::{GnssSpec, ImuSpec, WheelOdometrySpec};

/// A device on a robot.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    pub name: String,
    /// The link whose frame it measures in.
    pub link: usize,
    /// Greater than zero, and at most the step rate.
    pub rate_hz: f64,
    /// In place of the usual name of its main topic.
    pub topic: Option<String>,
    /// In place of the usual name of any topic, by its output: `data`; `fix`, `velocity` and
    /// `heading`; `odometry` and `joints`; `points` and `scan`; `image`, `image_info`, `depth` and
    /// `depth_info`.
    pub topics: BTreeMap<String, String>,
    pub device: Device,
    /// A real device that stands in for it.
    pub source: Option<crate::hardware::Source>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Device {
    Imu(ImuSpec),
    Gnss(GnssSpec),
    WheelOdometry(WheelOdometrySpec),
    Lidar(LidarSpec),
    /// With the links of its two optical frames.
    Camera {
        spec: CameraSpec,
        colour_link: usize,
        depth_link: usize,
    },
}

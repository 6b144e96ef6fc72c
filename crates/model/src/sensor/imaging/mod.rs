//! Lidars and cameras.

mod camera;
mod lidar;

pub use camera::{CameraSpec, Optics};
pub use lidar::{LidarSpec, Stamp};

crate::bound!(range, "from 0.001 to 2000", |x| (0.001..=2000.0).contains(&x));

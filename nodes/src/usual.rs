//! The topics on which the pilots and the twin look for their sensors, unless they are remapped.

use headland_messages as msg;
use headland_model::settings::TopicStyle;

/// A topic's name in the native style and in the drivers', and its type.
pub(crate) struct Usual(&'static str, &'static str, &'static str);

impl Usual {
    pub(crate) fn named(&self, style: TopicStyle) -> (String, &'static str) {
        (style.pick(self.0, self.1).into(), self.2)
    }
}

pub(crate) const ODOMETRY: Usual =
    Usual("sensors/wheels/odometry", "odom", msg::Odometry::TYPE_NAME);
pub(crate) const JOINTS: Usual =
    Usual("sensors/joints", "robot_joint_states", msg::JointState::TYPE_NAME);
pub(crate) const IMU: Usual = Usual("sensors/imu/data", "imu/data", msg::Imu::TYPE_NAME);
pub(crate) const FIX: Usual = Usual("sensors/gnss/fix", "gps/fix", msg::NavSatFix::TYPE_NAME);
pub(crate) const VELOCITY: Usual =
    Usual("sensors/gnss/velocity", "gps/vel", msg::TwistStamped::TYPE_NAME);
pub(crate) const BATTERY: Usual =
    Usual("sensors/battery", "battery_state", msg::BatteryState::TYPE_NAME);
pub(crate) const POINTS: Usual =
    Usual("sensors/lidar/points", "velodyne_points", msg::PointCloud2::TYPE_NAME);
pub(crate) const SCAN: Usual = Usual("sensors/lidar/scan", "scan", msg::LaserScan::TYPE_NAME);
pub(crate) const DEPTH: Usual = Usual(
    "sensors/camera/depth/image/raw",
    "camera/camera/depth/image_rect_raw",
    msg::Image::TYPE_NAME,
);
pub(crate) const DEPTH_INFO: Usual = Usual(
    "sensors/camera/depth/image/camera_info",
    "camera/camera/depth/camera_info",
    msg::CameraInfo::TYPE_NAME,
);

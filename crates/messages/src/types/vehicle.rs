//! `nav_msgs` and `ackermann_msgs`.

use crate::{Header, PoseStamped, PoseWithCovariance, TwistWithCovariance};

messages! {
    /// The pose is in the header's frame, and the twist in the child frame.
    Odometry = "nav_msgs/msg/Odometry" {
        header: Header,
        child_frame_id: String,
        pose: PoseWithCovariance,
        twist: TwistWithCovariance,
    }

    Path = "nav_msgs/msg/Path" { header: Header, poses: Vec<PoseStamped>, }

    #[derive(Copy)]
    AckermannDrive = "ackermann_msgs/msg/AckermannDrive" {
        steering_angle: f32,
        steering_angle_velocity: f32,
        speed: f32,
        acceleration: f32,
        jerk: f32,
    }

    AckermannDriveStamped = "ackermann_msgs/msg/AckermannDriveStamped" {
        header: Header,
        drive: AckermannDrive,
    }
}

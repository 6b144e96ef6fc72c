//! What a pilot is doing, for logs and warnings.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a pilot is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// Standing, because this input is missing, silent or unusable.
    Waiting(Input),
    /// Driving straight on until a row comes into view.
    Seeking,
    /// Following a row. Alleys count from 1.
    Following {
        /// The one that the robot is in.
        alley: u32,
    },
    /// Turning on the headland.
    Turning,
    /// Standing, because no row came into view at the start.
    NoRow,
    /// On the way to the goal.
    Driving,
    /// No way leads to the goal: the robot goes as near as it can, and waits for one to open.
    Blocked,
    /// Standing at the goal, or at the end of the last alley.
    Arrived,
    /// Standing until what is in its way has gone.
    Halted,
    /// The robot does not move as it is told to. It rests, and tries again.
    Stuck,
}

/// What a pilot needs to hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// From the wheels.
    Odometry,
    /// With an orientation.
    Imu,
    /// A fix, to place the goal.
    Gnss,
    /// Depth images.
    Camera,
    /// From the lidar or as a list.
    Obstacles,
    /// A cloud or a scan.
    Lidar,
}

impl Status {
    /// Whether the robot is kept from its job.
    pub fn is_trouble(self) -> bool {
        use Status::*;
        matches!(self, Waiting(_) | NoRow | Blocked | Halted | Stuck)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Status::Waiting(input) => write!(out, "waiting for {input}"),
            Status::Seeking => write!(out, "looking for a row"),
            Status::Following { alley } => write!(out, "following the row in alley {alley}"),
            Status::Turning => write!(out, "turning on the headland"),
            Status::NoRow => write!(out, "stopped, having found no row"),
            Status::Driving => write!(out, "driving to the goal"),
            Status::Blocked => write!(out, "finding no way to the goal"),
            Status::Arrived => write!(out, "arrived"),
            Status::Halted => write!(out, "waiting for something in its way"),
            Status::Stuck => write!(out, "stuck: the robot does not move as it is told to"),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Input::Odometry => "wheel odometry",
            Input::Imu => "the IMU and its static transform",
            Input::Gnss => "a GNSS fix and the antenna's static transform",
            Input::Camera => "depth images, their CameraInfo and their static transform",
            Input::Obstacles => "the lidar and its static transform, or a list of obstacles",
            Input::Lidar => "the lidar and its static transform",
        })
    }
}

//! What is published and how commands are taken. Each key is also a parameter of the node.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{non_negative, positive};

/// The keys of a scenario that are also a node's parameters, under the same names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whose names the topics have.
    pub topics: TopicStyle,
    /// Where the time comes from.
    pub clock: Clock,
    /// Whether the simulation waits for the stack's commands.
    pub lockstep: Lockstep,
    /// How often things are published, in Hz.
    pub rates: Rates,
    /// Which transforms are published.
    pub transforms: Transforms,
    /// Which of a robot's own topics are published.
    pub publish: Publish,
    /// The names of the frames above a robot's base.
    pub frames: Frames,
    /// How `cmd_vel` is read.
    pub commands: Commands,
    /// How `joy` drives the robot.
    pub joystick: Joystick,
    /// Whether the true obstacles are published.
    pub obstacles: Obstacles,
}

/// How topics are named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TopicStyle {
    /// Headland's own names.
    #[default]
    Native,
    /// The names and habits of the real devices' drivers.
    Drivers,
}

/// What a node stamps its messages with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// The time since the start, which is also on `/clock`.
    #[default]
    Simulated,
    /// The system's time. There is no `/clock`, and the pace is real time.
    Wall,
}

/// A node can wait at each control period for the stack's command.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lockstep {
    /// Off by default.
    pub enabled: bool,
    /// How many commands the stack sends in a simulated second.
    #[serde(deserialize_with = "positive")]
    pub rate: f64,
    /// Wall seconds after which a silent stack is reported, and no longer waited for.
    #[serde(deserialize_with = "positive")]
    pub timeout: f64,
}

impl Default for Lockstep {
    fn default() -> Self {
        Lockstep { enabled: false, rate: Rates::default().odometry, timeout: 5.0 }
    }
}

/// In Hz of simulated time. 0 turns an output off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rates {
    /// Simulated seconds per wall second in a node; negative is as fast as possible.
    pub simulation: f64,
    /// Of `tf`.
    #[serde(deserialize_with = "non_negative")]
    pub transforms: f64,
    /// Of wheel odometry.
    #[serde(deserialize_with = "non_negative")]
    pub odometry: f64,
    /// Of IMUs.
    #[serde(deserialize_with = "non_negative")]
    pub imu: f64,
    /// Of lidars.
    #[serde(deserialize_with = "non_negative")]
    pub pointcloud: f64,
    /// Of cameras.
    #[serde(deserialize_with = "non_negative")]
    pub image: f64,
    /// Of GNSS receivers.
    #[serde(deserialize_with = "non_negative")]
    pub gnss: f64,
    /// With 0 the efforts are not published, and the controllers tick at their default rate.
    #[serde(deserialize_with = "non_negative")]
    pub controllers: f64,
    /// Of `/clock`.
    #[serde(deserialize_with = "non_negative")]
    pub clock: f64,
}

impl Default for Rates {
    fn default() -> Self {
        Rates {
            simulation: 1.0,
            transforms: 1000.0,
            odometry: 100.0,
            imu: 100.0,
            pointcloud: 10.0,
            image: 15.0,
            gnss: 10.0,
            controllers: 200.0,
            clock: 200.0,
        }
    }
}

/// Turn off what a localiser or robot_state_publisher publishes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Transforms {
    /// A localiser publishes this one.
    pub map_to_odom: bool,
    /// A filter of the odometry publishes this one.
    pub odom_to_base: bool,
    /// From the base to every link, as robot_state_publisher does.
    pub links: bool,
    /// In `map` the base is level and at height 0, as a planar localiser has it.
    pub planar: bool,
}

impl Default for Transforms {
    fn default() -> Self {
        Transforms { map_to_odom: true, odom_to_base: true, links: true, planar: false }
    }
}

/// Turn off what the user's own stack publishes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Publish {
    /// The robot as URDF.
    pub robot_description: bool,
    /// The joints' positions, speeds and efforts.
    pub joint_states: bool,
    /// The wheel odometry.
    pub odom: bool,
}

impl Default for Publish {
    fn default() -> Self {
        Publish { robot_description: true, joint_states: true, odom: true }
    }
}

/// The names of the frames above a robot's base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Frames {
    /// The frame of the ground truth. `world` by default.
    pub world: String,
    /// A localiser's frame, below the world. `map` by default.
    pub map: String,
    /// The odometry's frame, below the map. `odom` by default.
    pub odom: String,
}

impl Default for Frames {
    fn default() -> Self {
        Frames { world: "world".into(), map: "map".into(), odom: "odom".into() }
    }
}

/// How `cmd_vel` is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    /// Simulated seconds of silence after which the robot stops.
    #[serde(deserialize_with = "positive")]
    pub timeout: f64,
    /// Whether commands come with a header.
    pub twist: TwistType,
}

impl Default for Commands {
    fn default() -> Self {
        Commands { timeout: 0.5, twist: TwistType::Auto }
    }
}

/// The type of `cmd_vel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TwistType {
    /// Follow the publisher's type.
    Auto,
    /// geometry_msgs/Twist.
    Plain,
    /// geometry_msgs/TwistStamped.
    Stamped,
}

/// The defaults suit an Xbox-style pad: hold the left bumper and move the left stick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Joystick {
    /// Off by default under `topics: drivers`, where the user's own teleop reads `joy`.
    pub enabled: bool,
    /// The button to hold while driving, as an index into `buttons`.
    pub enable_button: u32,
    /// The stick for the speed, as an index into `axes`.
    pub axis_linear: u32,
    /// The stick for turning, as an index into `axes`.
    pub axis_angular: u32,
    /// The speed at full stick, in m/s.
    pub scale_linear: f64,
    /// The yaw rate at full stick, in rad/s.
    pub scale_angular: f64,
}

impl Default for Joystick {
    fn default() -> Self {
        Joystick {
            enabled: true,
            enable_button: 4,
            axis_linear: 1,
            axis_angular: 0,
            scale_linear: 0.5,
            scale_angular: 0.8,
        }
    }
}

/// The list of true obstacles, on `scenario/obstacles`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Obstacles {
    /// Nothing is published by default.
    pub message: ObstacleMessage,
}

/// What `scenario/obstacles` carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleMessage {
    /// The topic does not exist.
    #[default]
    None,
    /// visualization_msgs/MarkerArray.
    Markers,
    /// headland_msgs/Obstacles.
    Obstacles,
}

impl TopicStyle {
    /// The one of the two that goes with this style.
    pub fn pick<T>(self, native: T, drivers: T) -> T {
        if self == TopicStyle::Native { native } else { drivers }
    }
}

impl Rates {
    /// How often the drives' controllers tick, whether their efforts are published or not.
    pub fn control_hz(&self) -> f64 {
        if self.controllers > 0.0 { self.controllers } else { Rates::default().controllers }
    }
}

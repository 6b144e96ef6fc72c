//! What is asked of a session, and what it says. As JSON, these are the co-simulation protocol.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

pub use headland_load::Resource;
use headland_model::geometry::{DQuat, DVec3, Pose};
use headland_model::time::Nanos;
use serde::{Deserialize, Serialize};

use crate::parameters::Values;
use crate::ruling::Ruling;

/// What a node, or a client of the protocol, asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    /// The state of play and the time.
    Status,
    /// Only these topics are computed and delivered from now on, and the latched ones.
    Listen(Vec<String>),
    /// Plays, pauses or stops.
    SetState(PlayState),
    /// Ends the run as its duration would.
    Quit,
    /// While paused. [`Event::Stepped`] comes at the end, and with `progress` after each step too.
    Step {
        /// How many to take.
        steps: u64,
        /// Whether each is told of.
        #[serde(default)]
        progress: bool,
    },
    /// Ends the steps that are under way.
    CancelSteps,
    /// Puts things back as they were at the start.
    Reset(Scope),
    /// All of them, or none.
    SetParameters(Values),
    /// An entry of a scenario's `faults`, as YAML.
    InjectFault(String),
    /// Hands a sensor to a device or a bag, or back to the simulation.
    SetSource {
        /// It may be empty where there is only one.
        #[serde(default)]
        robot: String,
        /// Its name on that robot.
        sensor: String,
        /// A sensor's `source`, as YAML. Without it, the sensor is simulated.
        source: Option<String>,
    },
    /// Lists every robot and object.
    Entities,
    /// Describes the one of this name.
    Entity(String),
    /// Adds a robot or an object.
    Spawn {
        /// What it is to be called.
        name: String,
        /// A name that is empty or taken is replaced by a free one.
        #[serde(default)]
        may_rename: bool,
        /// Its description.
        resource: Resource,
        /// Where it starts.
        at: Placement,
    },
    /// Removes the robot or object of this name.
    Delete(String),
    /// Puts a robot or an object elsewhere at once.
    Move {
        /// Of the entity.
        name: String,
        /// Only a robot or a loose object takes the velocities.
        to: Placement,
    },
    /// Lists the named poses.
    Places,
    /// Lists what can be spawned or loaded.
    Catalogue,
    /// Stops, and starts the scenario again in another world.
    LoadWorld {
        /// A file or a built-in name.
        uri: String,
        /// Any warning refuses the world.
        #[serde(default)]
        is_strict: bool,
    },
    /// Writes the whole state to a new file.
    SaveSnapshot(PathBuf),
    /// Goes on from such a file.
    LoadSnapshot(PathBuf),
}

/// Whether time runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayState {
    /// Reset in full, and paused.
    Stopped,
    /// Steps follow one another at the run's pace.
    Playing,
    /// Steps are taken only on request.
    Paused,
}

/// What a reset puts back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    /// Every robot, the soil, and objects that were moved.
    pub state: bool,
    /// The clock. It needs `state`.
    pub time: bool,
    /// Deletes what was spawned. With the other two, it also brings back what was deleted.
    pub spawned: bool,
}

impl Scope {
    /// Everything, so that the run repeats exactly.
    pub const ALL: Scope = Scope { state: true, time: true, spawned: true };
}

/// A pose and velocities, all in one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    /// An entity's name. Empty is the world.
    pub frame: String,
    /// From the frame's origin.
    pub position_m: DVec3,
    /// x, y, z and w.
    pub orientation: DQuat,
    /// Of the entity's own origin.
    pub velocity_mps: DVec3,
    /// About the frame's axes.
    pub angular_velocity_radps: DVec3,
}

impl Placement {
    /// The position and the orientation together.
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position_m, self.orientation)
    }
}

/// What comes of a request.
pub type Answer = Result<Reply, Refusal>;

/// The answer to a request that was carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// There is nothing more to say.
    Done,
    /// Where the run stands.
    Status {
        /// Whether time runs.
        state: PlayState,
        /// As messages are stamped with it.
        time_ns: Nanos,
    },
    /// Of what was spawned.
    Name(String),
    /// Those that were asked for.
    Entities {
        /// The moment that they describe.
        time_ns: Nanos,
        /// Robots first.
        entities: Vec<Entity>,
    },
    /// Every named pose.
    Places(Vec<Place>),
    /// The built-in robots and worlds, and the world that is loaded.
    Catalogue {
        /// The names that can be spawned.
        robots: Vec<String>,
        /// The names that can be loaded.
        worlds: Vec<String>,
        /// As it was named.
        world: String,
    },
}

/// A robot or an object, as a tool sees it from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// No other entity has it.
    pub name: String,
    /// How it moves.
    pub kind: EntityKind,
    /// In the world's frame.
    pub at: Placement,
    /// The least and the greatest corner of the box around it, in its own frame.
    pub bounds_m: [DVec3; 2],
}

/// How an entity moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntityKind {
    /// By its own drive.
    Robot,
    /// Only when it is moved from outside.
    Object,
    /// An object that follows a path.
    Mover,
    /// An object that falls, slides and can be pushed.
    Loose,
}

/// A named pose at which something can be spawned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Such as `alley_0_start`.
    pub name: String,
    /// `start`, `alley` or `world`.
    pub tag: String,
    /// In the world's frame.
    pub at: Placement,
}

/// Why a request was not carried out. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// For programs.
    pub code: Code,
    /// For people.
    pub message: String,
}

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// Headland cannot do that at all.
    Unsupported,
    /// Nothing has that name.
    NotFound,
    /// It cannot be done in this state of play, or while recording.
    WrongState,
    /// The simulation is in that state.
    Already,
    /// Another entity has the name.
    NameTaken,
    /// ROS would not take the name.
    BadName,
    /// The pose is unsound, off the terrain or inside something.
    BadPose,
    /// The description cannot be loaded.
    BadResource,
    /// Something in it would be left out.
    Incomplete,
    /// A parameter is unknown, fixed or out of its range.
    BadParameter,
    /// Any other cause.
    Failed,
}

impl Code {
    /// A refusal of this kind, in the words of its cause.
    pub fn because(self, cause: impl fmt::Display) -> Refusal {
        Refusal { code: self, message: format!("{cause:#}") }
    }
}

pub(crate) fn failed(cause: impl fmt::Display) -> Refusal {
    Code::Failed.because(cause)
}

/// What a session says besides its messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Comes before any message, and again whenever something in it changes.
    Layout(Layout),
    /// How far a request for steps has got.
    Stepped {
        /// The steps taken so far.
        done: u64,
        /// Those that were asked for and not taken.
        left: u64,
        /// No more will be taken.
        is_over: bool,
    },
    /// News for the log.
    Info(String),
    /// Something that puts the results in doubt.
    Warning(String),
    /// A command was dropped. The run goes on.
    Error(String),
    /// The run is over, and failed if there is an error.
    End {
        /// The simulated time that it reached.
        time_ns: Nanos,
        /// The failure, in words.
        error: Option<String>,
        /// How it did, if its scenario has requirements. It may fail those with no error.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ruling: Option<Ruling>,
    },
}

/// All that a node needs to put a session on ROS.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// What it publishes. A message names its topic by an index into these.
    pub topics: Vec<TopicInfo>,
    /// What it takes in.
    pub subscriptions: Vec<Subscription>,
    /// Each with the value that is in effect.
    pub parameters: Values,
    /// What a bag stores about the run.
    pub provenance: BTreeMap<String, String>,
}

/// A topic that a session publishes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TopicInfo {
    /// Relative to the node's namespace, unless it starts with a slash.
    pub name: String,
    /// Such as `sensor_msgs/msg/Imu`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Sent once, and kept for those who subscribe later.
    pub latched: bool,
}

/// A topic that a session listens to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    /// Relative to the node's namespace, unless it starts with a slash.
    pub name: String,
    /// Such as `geometry_msgs/msg/Twist`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// A Twist for which a TwistStamped does as well.
    pub may_be_stamped: bool,
    /// The simulation waits for these messages, so none should be lost.
    pub is_awaited: bool,
}

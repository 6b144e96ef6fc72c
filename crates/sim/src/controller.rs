//! The trait for what drives a robot from inside the simulation.

use std::sync::Arc;

use headland_messages::{Message, TfMessage};
use headland_model::component::{Blueprint, Component, Live, Maker, SpecError, Stateful};
use headland_model::mission::Mission;
use headland_model::random::Stream;
use headland_model::scenario::{Model, RobotInstance};
use headland_model::time::Nanos;

use crate::channel::{Channel, ChannelId, ChannelKind};
use crate::command::Command;
use crate::compiled::CompiledRobot;
use crate::error::Cause;

/// A pilot. It reads what a node would: the robot's published messages, with their noise, latency and
/// faults. Its commands pass the same link, and give way to the user's stack and to the joystick.
pub trait Controller: Component {
    /// Makes it for one robot, and says what it reads.
    fn new(spec: &Self::Spec, setup: &mut ControllerSetup) -> Result<Self, SpecError>;

    /// Takes a message that has just been delivered on one of the topics that it reads.
    fn observe(&self, state: &mut Self::State, now: Nanos, topic: &str, message: &Message);

    /// What the robot should do now. With `None` the last command holds, until it times out.
    fn tick(&self, state: &mut Self::State, now: Nanos) -> Option<Command>;

    /// How it is getting on. It is asked after each tick, and after each step that brought it a message.
    fn progress(&self, _state: &Self::State) -> Progress {
        Progress::Working
    }
}

/// How a controller is getting on.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// There is nothing to tell.
    Working,
    /// The user is warned, once, that "the pilot is" this.
    Stalled(String),
    /// It has done its job. The figures take its word, unless the robot has a goal.
    Arrived,
    /// The run ends, for this reason.
    Failed(Cause),
}

/// What a controller is made for.
pub struct ControllerSetup<'a> {
    /// The scenario. A controller should take from it only what an operator would know.
    pub model: &'a Model,
    /// The robot that it drives.
    pub instance: &'a RobotInstance,
    /// How often it ticks. 20 unless it is changed.
    pub rate_hz: f64,
    /// By which the run is judged. A controller may add its own goal or route where there is none.
    pub mission: Mission,
    /// What the user should know from the start. Each follows the robot's name.
    pub warnings: Vec<String>,
    compiled: &'a CompiledRobot,
    shared: &'a [Channel],
    pub(crate) reads: Vec<(ChannelId, String)>,
}

impl<'a> ControllerSetup<'a> {
    pub(crate) fn new(
        model: &'a Model,
        compiled: &'a CompiledRobot,
        shared: &'a [Channel],
    ) -> Self {
        let instance = &compiled.instance;
        let (mission, warnings, reads) = (instance.mission.clone(), Vec::new(), Vec::new());
        ControllerSetup {
            model,
            instance,
            rate_hz: 20.0,
            mission,
            warnings,
            compiled,
            shared,
            reads,
        }
    }

    /// Reads an output of the sensor with this name, or else of the first of this kind that has it.
    /// Its messages come as `SENSOR/OUTPUT`, in the words given here.
    pub fn read_sensor(&mut self, sensor: &str, output: &str) -> Result<(), SpecError> {
        let sensors = &self.instance.sensors;
        let named = sensors.iter().filter(|it| it.name == sensor);
        let mut ids =
            named.chain(sensors.iter().filter(|it| it.device.kind == sensor)).map(|it| it.id());
        let channel = ids.find_map(|id| {
            let is_it = |it: &&Channel| matches!(it.kind, ChannelKind::Sensor(own, key) if own == id && key == output);
            self.compiled.channels.iter().find(is_it)
        });
        let channel =
            channel.ok_or(format!("it needs a sensor `{sensor}` that gives `{output}`"))?;
        self.reads.push((channel.id, format!("{sensor}/{output}")));
        Ok(())
    }

    /// Reads one of the robot's topics, by its name without the robot's own, or `scenario/obstacles`.
    pub fn read_topic(&mut self, topic: &str) -> Result<(), SpecError> {
        let list = self.shared.iter().filter(|it| it.kind == ChannelKind::Obstacles);
        let all =
            || self.compiled.channels.iter().filter(|it| !it.is_latched()).chain(list.clone());
        let names = [self.instance.topic(topic), topic.into()];
        let is_it = |name: &String| {
            names.iter().any(|it| it.trim_start_matches('/') == name.trim_start_matches('/'))
        };
        let Some(channel) = all().find(|it| it.topics.iter().any(is_it)) else {
            let known: Vec<&str> = all().map(|it| it.topics[0].as_str()).collect();
            return Err(format!("it cannot read `{topic}`; there are {}", known.join(", ")).into());
        };
        self.reads.push((channel.id, topic.into()));
        Ok(())
    }

    /// What `/tf_static` says of the robot.
    pub fn static_transforms(&self) -> TfMessage {
        TfMessage { transforms: self.compiled.fixed_links().collect() }
    }

    /// Random numbers of its own, which follow the scenario's seed.
    pub fn stream(&self) -> Stream {
        Stream::new(self.model.seed).named("pilots").named(&self.instance.name)
    }
}

/// A controller of any type, with its state.
pub(crate) trait AnyController: Stateful {
    fn observe(&mut self, now: Nanos, topic: &str, message: &Message);
    fn tick(&mut self, now: Nanos) -> Option<Command>;
    fn progress(&self) -> Progress;
}

impl<T: Controller> AnyController for Live<T> {
    fn observe(&mut self, now: Nanos, topic: &str, message: &Message) {
        self.component.observe(&mut self.state, now, topic, message);
    }

    fn tick(&mut self, now: Nanos) -> Option<Command> {
        self.component.tick(&mut self.state, now)
    }

    fn progress(&self) -> Progress {
        self.component.progress(&self.state)
    }
}

type Make = fn(&Blueprint, &mut ControllerSetup) -> Result<Box<dyn AnyController>, SpecError>;

/// What a [`Blueprint`] needs to become a controller of this type.
pub fn controller_maker<T: Controller>() -> Maker {
    let make: Make = |plan, setup| Ok(Box::new(Live::new(T::new(plan.own_spec::<T>()?, setup)?)));
    Arc::new(make)
}

pub(crate) fn make(
    plan: &Blueprint,
    setup: &mut ControllerSetup,
) -> Result<Box<dyn AnyController>, SpecError> {
    plan.maker.downcast_ref::<Make>().ok_or("it is not a controller")?(plan, setup)
}

//! The live twin as a node: sensors and commands in, estimates and a forecast out.
//!
//! It has no publisher on any command topic. Its time is the stamp of the latest joint states, so
//! it needs no `/clock`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use headland_messages::{self as msg, DiagnosticArray, DiagnosticStatus, Header, Level, Message};
use headland_model::bound;
use headland_model::bounds::positive;
use headland_model::scenario::Model;
use headland_model::settings::TwistType;
use headland_session::{BadInput, Registry, Scenario, Topic, command_topics};
use headland_twin::{Effort, Settings, Status, Twin};
use r2r::QosProfile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parameters::{Parameters, check_known, descriptions, flat, given, laid_over};
use crate::ros::{self, Ros};
use crate::simulator::twist::AnyTwist;
use crate::topics::{Publishers, Subscription};
use crate::usual;

/// The longest that the node sleeps.
const SPIN: Duration = Duration::from_millis(20);
/// How often the status is repeated, and for how long the joint states may be silent.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How many messages of each topic wait while an update is computed.
const BACKLOG: usize = 500;
/// The map is sent with every so many updates.
const MAP_UPDATES: u64 = 4;
/// Where the scenario's ground is hard, the twin starts from this.
const USUAL_SOIL: &str = "sandy_loam";

const OUTPUTS: [(&str, &str); 5] = [
    ("twin/ground", msg::Estimates::TYPE_NAME),
    ("twin/forecast", msg::Estimates::TYPE_NAME),
    ("twin/path", msg::Path::TYPE_NAME),
    ("twin/map", msg::PointCloud2::TYPE_NAME),
    ("/diagnostics", DiagnosticArray::TYPE_NAME),
];

/// The live twin, beside a real or a simulated robot.
pub fn twin_node(registry: &Registry) -> ExitCode {
    ros::run("twin_node", |ros| Node::start(ros, registry)?.run(ros))
}

bound!(horizon, "from 1 to 30", |x| (1.0..=30.0).contains(&x));

#[derive(Serialize, Deserialize, JsonSchema)]
struct Options {
    /// The scenario that gives the robot, the origin and the first soil: a file or a built-in name.
    options: String,
    /// Keys of that scenario to override, each as `KEY=VALUE`.
    set: Vec<String>,
    /// `native` or `drivers`. Empty for the scenario's.
    topics: String,
    /// The soil that the estimate starts from. Empty for the scenario's.
    soil: String,
    /// How far ahead the forecast looks.
    #[serde(deserialize_with = "horizon")]
    horizon_s: f64,
    /// Whether the estimate follows what the sensors say.
    adapt: bool,
    /// `joint` or `motor`. Empty for the one that `effort_scale` suggests.
    effort: String,
    /// What a joint's effort is multiplied by to give N m.
    #[serde(deserialize_with = "positive")]
    effort_scale: f64,
    /// Accepted because launch files give it to every node.
    use_sim_time: bool,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { adapts, effort_scale, .. } = Settings::default();
        Options {
            options: "polibot".into(),
            set: Vec::new(),
            topics: String::new(),
            soil: String::new(),
            horizon_s: 5.0,
            adapt: adapts,
            effort: String::new(),
            effort_scale,
            use_sim_time: false,
        }
    }
}

impl Options {
    fn settings(&self) -> Result<Settings, BadInput> {
        let effort = match self.effort.as_str() {
            "joint" => Effort::Joint,
            "motor" => Effort::Motor,
            // Only a current needs a scale.
            "" if self.effort_scale == 1.0 => Effort::Joint,
            "" => Effort::Motor,
            other => {
                let cause = format!("parameter effort: must be `joint` or `motor`, not `{other}`");
                return Err(BadInput::new(cause));
            }
        };
        Ok(Settings { adapts: self.adapt, effort, effort_scale: self.effort_scale })
    }

    fn model(&self, ros: &Ros, registry: &Registry) -> Result<Model> {
        let load = |soil: &str| {
            let keys = [("topics", self.topics.as_str()), ("world.terrain.soil", soil)];
            let keys = keys.iter().filter(|it| !it.1.is_empty());
            let keys = keys.map(|(key, value)| format!("{key}={value}"));
            let overrides = self.set.iter().cloned().chain(keys).collect();
            Scenario::new(&self.options, overrides, registry).load()
        };
        let mut loaded = load(&self.soil)?;
        if self.soil.is_empty() && loaded.model.world.soils.soils[0].bekker.is_none() {
            loaded = load(USUAL_SOIL)?;
        }
        loaded.warnings.iter().for_each(|warning| ros.warn(warning));
        match loaded.model.robots.len() {
            1 => Ok(loaded.model),
            count => Err(BadInput::new(format!(
                "a twin needs a scenario with one robot, and this has {count}"
            ))
            .into()),
        }
    }
}

struct Node {
    twin: Twin,
    horizon_s: f64,
    frame: String,
    robot: String,
    sensors: Vec<Subscription>,
    commands: Vec<Subscription>,
    any_twist: AnyTwist,
    publishers: Publishers,
    parameters: Parameters,
    /// The latest joint states' stamp, and when they came.
    heard: Option<(msg::Time, Instant)>,
    /// What was last said, and when.
    reported: Option<(Status, Instant)>,
    updates: u64,
}

impl Node {
    fn start(ros: &mut Ros, registry: &Registry) -> Result<Node> {
        let given = given(&ros.node)?;
        let options: Options = laid_over(&Options::default(), "", &given)?;
        let values = flat(&options);
        check_known(&given, &values)?;
        let model = options.model(ros, registry)?;
        let twin = Twin::new(&model, 0, options.settings()?).map_err(BadInput::new)?;

        // Best effort hears any driver.
        let qos = QosProfile::default().best_effort().keep_last(BACKLOG);
        let mut subscribe = |topics: Vec<(String, &'static str)>| {
            let one =
                |(it, kind): (String, _)| Subscription::new(&mut ros.node, &it, kind, qos.clone());
            topics.into_iter().map(one).collect::<Result<Vec<_>>>()
        };
        let sensors = [usual::JOINTS, usual::IMU, usual::VELOCITY, usual::FIX, usual::BATTERY];
        let sensors = subscribe(sensors.map(|it| it.named(model.settings.topics)).into())?;
        let mut commands = vec![("controls/command".to_owned(), msg::DriveCommand::TYPE_NAME)];
        let mut wishes = Vec::new();
        for (name, kind) in command_topics(&model.settings, &model.robots[0]) {
            match (kind, model.settings.commands.twist) {
                (msg::Twist::TYPE_NAME, TwistType::Auto) => {
                    let type_name = kind.into();
                    wishes.push(headland_session::Subscription {
                        name,
                        type_name,
                        may_be_stamped: true,
                        is_awaited: false,
                    });
                }
                (msg::Twist::TYPE_NAME, TwistType::Stamped) => {
                    commands.push((name, msg::TwistStamped::TYPE_NAME))
                }
                (msg::Twist::TYPE_NAME | msg::AckermannDriveStamped::TYPE_NAME, _) => {
                    commands.push((name, kind))
                }
                _ => {}
            }
        }
        let commands = subscribe(commands)?;
        let (mut any_twist, mut publishers) = (AnyTwist::default(), Publishers::default());
        any_twist.set_topics(ros, wishes)?;
        let topic = |(name, type_name): (&str, _)| Topic {
            name: name.into(),
            type_name,
            latched: name == "twin/map",
        };
        publishers.set_topics(ros, &OUTPUTS.map(topic))?;
        Ok(Node {
            twin,
            horizon_s: options.horizon_s,
            frame: model.settings.frames.map.clone(),
            robot: model.robots[0].name.clone(),
            sensors,
            commands,
            any_twist,
            publishers,
            parameters: Parameters::new(ros, values, descriptions::<Options>(), |_| false)?,
            heard: None,
            reported: None,
            updates: 0,
        })
    }

    fn run(mut self, ros: &mut Ros) -> Result<()> {
        while ros.is_running() {
            // A twin that has fallen behind catches up before it computes again.
            let mut timeout = SPIN;
            for _ in 0..BACKLOG {
                if !self.listen(ros, std::mem::take(&mut timeout)) {
                    break;
                }
            }
            self.parameters.answer(&mut |_| Ok(()));
            if self.twin.update() {
                self.publish()?;
            }
            self.report(ros)?;
        }
        Ok(())
    }

    /// Takes the next message of each topic, and says whether there was any.
    fn listen(&mut self, ros: &mut Ros, timeout: Duration) -> bool {
        ros.spin(timeout);
        let (twin, mut has_any) = (&mut self.twin, false);
        for message in self.sensors.iter_mut().filter_map(|it| it.pop(ros)) {
            if let Message::JointState(joints) = &message {
                self.heard = Some((joints.header.stamp, Instant::now()));
            }
            twin.observe(&message);
            has_any = true;
        }
        for message in self.commands.iter_mut().filter_map(|it| it.pop(ros)) {
            twin.overhear(&message);
            has_any = true;
        }
        self.any_twist.receive(ros, Duration::ZERO, &mut |_, it| twin.overhear(&it)) || has_any
    }

    fn send(&self, output: usize, message: impl Into<Message>) -> Result<()> {
        self.publishers.publish(output, &message.into().encode())
    }

    fn publish(&mut self) -> Result<()> {
        self.send(0, self.twin.ground_message(&self.frame))?;
        if let Some(forecast) = self.twin.forecast(self.horizon_s) {
            self.send(1, forecast.figures_message(&self.frame))?;
            self.send(2, forecast.path_message(&self.frame))?;
        }
        self.updates += 1;
        let map =
            self.updates.is_multiple_of(MAP_UPDATES).then(|| self.twin.map_message(&self.frame));
        map.filter(|map| map.width > 0).map_or(Ok(()), |map| self.send(3, map))
    }

    /// At each change of the status, and at each heartbeat.
    fn report(&mut self, ros: &Ros) -> Result<()> {
        let status = match self.heard {
            Some((_, at)) if at.elapsed() > 2 * HEARTBEAT => {
                Status::Waiting("the joint states, which have gone silent".into())
            }
            _ => self.twin.status(),
        };
        let is_news = self.reported.as_ref().is_none_or(|(last, _)| *last != status);
        if !is_news && self.reported.as_ref().is_some_and(|(_, at)| at.elapsed() < HEARTBEAT) {
            return Ok(());
        }
        let (message, level) = (
            status.to_string(),
            match status {
                Status::Waiting(_) => Level::Stale,
                Status::Agrees { .. } => Level::Ok,
                Status::Disagrees(_) => Level::Warn,
            },
        );
        match level {
            Level::Warn if is_news => ros.warn(&message),
            _ if is_news => ros.info(&message),
            _ => {}
        }
        self.reported = Some((status, Instant::now()));
        self.any_twist.follow_publishers(ros)?;
        let (name, hardware_id) = (format!("{}: twin", self.robot), self.robot.clone());
        let status =
            vec![DiagnosticStatus { level, name, message, hardware_id, values: Vec::new() }];
        let header = Header {
            stamp: self.heard.map(|it| it.0).unwrap_or_default(),
            frame_id: String::new(),
        };
        self.send(4, DiagnosticArray { header, status })
    }
}

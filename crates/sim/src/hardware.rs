//! Hardware in the loop: real sensors in place of simulated ones, and a real robot's pose.

use std::path::PathBuf;

use headland_messages::{self as msg, Header, Level, Message};
use headland_model::geometry::{DQuat, DVec3, Motion, Pose};
use headland_model::hardware::{OnStale, Source};
use headland_model::robot::Fidelity;
use headland_model::sensor::Device;
use headland_model::time::{NANOS_PER_SECOND, Nanos, nanos};
use headland_model::world::Geodetic;
use headland_sensors::navigation::enu_from_geodetic;
use serde::{Deserialize, Serialize};

use crate::channel::{ChannelKind, Output};
use crate::plant::Plant;
use crate::post::Parcel;
use crate::simulation::Simulation;
use crate::state::State;

/// A followed robot goes on at its last velocity for this long, and then stands.
const FOLLOW_TIMEOUT: Nanos = NANOS_PER_SECOND / 2;
/// A pose farther than this from the origin is of another field, or of a receiver with no fix.
const FOLLOW_RANGE_M: f64 = 1e5;
const FOLLOW_MAX_SPEED: f64 = 100.0;

/// A topic of real hardware that the simulation listens to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub topic: String,
    pub type_name: &'static str,
    /// The bag that has the topic, in place of a device.
    pub bag: Option<PathBuf>,
    robot: usize,
    /// `None` for a pose to follow.
    sensor: Option<(usize, Output)>,
}

/// A sensor's real source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Feed {
    source: Source,
    heard: Nanos,
    is_stale: bool,
}

/// What is known of the real robot that a robot follows.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shadow {
    world_from_odom: Option<Pose>,
    /// From the IMU: the yaw, and its rate.
    heading: Option<(f64, f64)>,
    /// The last fix's stamp, and the base's place then.
    fix: Option<(Nanos, DVec3)>,
    heard: Nanos,
    pub(crate) is_stale: bool,
}

impl Feed {
    pub(crate) fn new(source: Source, time: Nanos) -> Feed {
        Feed { source, heard: time, is_stale: false }
    }

    pub(crate) fn silences_simulation(&self) -> bool {
        !self.is_stale || self.source.on_stale == OnStale::Report
    }

    pub(crate) fn trouble(&self) -> Option<(Level, String)> {
        let text = format!("nothing from its source {}", self.source.topic);
        self.is_stale.then(|| match self.source.on_stale {
            OnStale::Report => (Level::Stale, text),
            OnStale::Simulate => (Level::Warn, text + "; simulated meanwhile"),
        })
    }

    /// Each of the source's topics, with the output that it replaces.
    fn topics(&self, device: &Device) -> Vec<(Output, String)> {
        let Source { topic, scan_topic, depth_topic, .. } = self.source.clone();
        let image = |outputs: [Output; 2], topic: String| {
            let beside = format!("{}camera_info", topic.trim_end_matches(|letter| letter != '/'));
            outputs.into_iter().zip([topic, beside])
        };
        let depth = |topic| image([Output::Depth, Output::DepthInfo], topic);
        match device {
            Device::Imu(_) => vec![(Output::Imu, topic)],
            Device::Gnss(_) => vec![(Output::Fix, topic)],
            Device::WheelOdometry(_) => vec![(Output::Odometry, topic)],
            Device::Lidar(_) => [(Output::Points, topic)]
                .into_iter()
                .chain(scan_topic.map(|it| (Output::Scan, it)))
                .collect(),
            Device::Camera { spec, .. } if !spec.has_colour => depth(topic).collect(),
            Device::Camera { .. } => image([Output::Colour, Output::ColourInfo], topic)
                .chain(depth_topic.into_iter().flat_map(depth))
                .collect(),
        }
    }
}

/// Notices sources that have gone silent or come back. Returns whether any has.
pub(crate) fn watch(plant: &Plant, State { time, robots, warnings, .. }: &mut State) -> bool {
    let mut changed = false;
    let mut goes_stale = |flag: &mut bool, is_stale: bool| {
        let flips = std::mem::replace(flag, is_stale) != is_stale;
        changed |= flips;
        flips && is_stale
    };
    for ((actor, vehicle), robot) in plant.model.actors.iter().zip(&plant.robots).zip(robots) {
        for (sensor, memory) in actor.sensors.iter().zip(&mut robot.instruments) {
            let Some(feed) = &mut memory.feed else { continue };
            if goes_stale(&mut feed.is_stale, *time - feed.heard > nanos(feed.source.timeout_s)) {
                let text =
                    format!("{} hears nothing from its source {}", sensor.name, feed.source.topic);
                warnings.once(*time, &actor.name, &text, || text.clone());
            }
        }
        let is_silent =
            actor.fidelity == Fidelity::Follow && *time - robot.shadow.heard > FOLLOW_TIMEOUT;
        if goes_stale(&mut robot.shadow.is_stale, is_silent) {
            let standing =
                Motion { world_from_frame: robot.body.world_from_base(), ..Motion::default() };
            vehicle.machine.teleport(&mut robot.body, &standing, &plant.model.world);
            warnings
                .once(*time, &actor.name, "follow", || "has no pose to follow, and stands".into());
        }
    }
    changed
}

impl Simulation {
    /// The topics that the front end should subscribe to, for [`Self::receive`].
    pub fn inputs(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        for (robot, actor) in self.plant.model.actors.iter().enumerate() {
            for (sensor, memory) in self.state.robots[robot].instruments.iter().enumerate() {
                let Some(feed) = &memory.feed else { continue };
                let topics = feed.topics(&actor.sensors[sensor].device).into_iter();
                inputs.extend(topics.filter_map(|(output, topic)| {
                    let channel = self
                        .plant
                        .channels
                        .index(Some(robot), ChannelKind::Sensor { sensor, output })?;
                    let type_name = self.plant.channels.list[channel].type_name;
                    let bag = feed.source.bag.clone();
                    Some(Input { topic, type_name, bag, robot, sensor: Some((sensor, output)) })
                }));
            }
            let poses = [
                (&actor.follow.odometry_topic, msg::Odometry::TYPE_NAME),
                (&actor.follow.gnss_topic, msg::NavSatFix::TYPE_NAME),
                (&actor.follow.imu_topic, msg::Imu::TYPE_NAME),
            ];
            let poses = poses.into_iter().filter(|_| actor.fidelity == Fidelity::Follow);
            inputs.extend(poses.filter_map(|(topic, type_name)| {
                let bag = actor.follow.bag.clone();
                Some(Input { topic: topic.clone()?, type_name, bag, robot, sensor: None })
            }));
        }
        inputs
    }

    /// Hands a sensor to a real device, or with `None` back to the simulation. Returns what it had.
    pub fn set_source(
        &mut self,
        robot: usize,
        sensor: usize,
        source: Option<Source>,
    ) -> Option<Source> {
        let feed = source.map(|source| Feed::new(source, self.state.time));
        let before =
            std::mem::replace(&mut self.state.robots[robot].instruments[sensor].feed, feed);
        before.map(|feed| feed.source)
    }

    /// Takes a message from one of [`Self::inputs`].
    pub fn receive(&mut self, topic: &str, message: &Message) {
        for input in self
            .inputs()
            .iter()
            .filter(|it| it.topic == topic && it.type_name == message.type_name())
        {
            match input.sensor {
                Some((sensor, output)) => self.relay(input.robot, sensor, output, message.clone()),
                None => self.follow(input.robot, message),
            }
        }
    }

    fn relay(&mut self, robot: usize, sensor: usize, output: Output, mut message: Message) {
        let (state, vehicle) = (&mut self.state, &self.plant.robots[robot]);
        let Some(feed) = &mut state.robots[robot].instruments[sensor].feed else { return };
        feed.heard = state.time;
        let plan = &self.plant.model.actors[robot].sensors[sensor];
        let frame = match (&plan.device, output) {
            (Device::WheelOdometry(_), _) => &vehicle.odom_frame,
            (Device::Camera { colour_link, .. }, Output::Colour | Output::ColourInfo) => {
                &vehicle.frames[*colour_link]
            }
            (Device::Camera { depth_link, .. }, _) => &vehicle.frames[*depth_link],
            _ => &vehicle.frames[plan.link],
        };
        if let Some(header) = message.header_mut() {
            *header = Header::new(
                if feed.source.restamp { state.time } else { header.stamp.nanos() },
                frame,
            );
        }
        if let Message::Odometry(odometry) = &mut message {
            odometry.child_frame_id.clone_from(&vehicle.frames[0]);
        }
        let (channel, faults) =
            (ChannelKind::Sensor { sensor, output }, state.faults.on_sensor(robot, sensor));
        if let Some(channel) =
            self.plant.channels.index(Some(robot), channel).filter(|_| !faults.is_dropped)
        {
            let parcel = Parcel {
                robot,
                sensor,
                tampering: faults.tampering,
                letters: vec![(channel, message)],
            };
            state.mail.send(state.time + faults.delay, parcel);
        }
    }

    /// The real robot gives the place and heading; the virtual ground gives the height and tilt.
    fn follow(&mut self, index: usize, message: &Message) {
        let (model, machine) = (&self.plant.model, &self.plant.robots[index].machine);
        let (actor, mut shadow) = (&model.actors[index], self.state.robots[index].shadow);
        let mount = |is_it: fn(&Device) -> bool| {
            let sensor = actor.sensors.iter().find(|sensor| is_it(&sensor.device));
            actor.robot.tree.root_from_links(|_| 0.0)[sensor.map_or(0, |sensor| sensor.link)]
        };
        let yaw_rad = |rotation: DQuat| (rotation * DVec3::X).truncate().to_angle();
        let (at_m, yaw_rad, velocity_mps, yaw_rate_radps) = match message {
            Message::Odometry(odometry) => {
                let (pose, twist) = (&odometry.pose.pose, &odometry.twist.twist);
                let turn =
                    DQuat::from_rotation_z(yaw_rad(DQuat::from_array(pose.orientation.to_array())));
                let odom_from_base = Pose::from_parts(pose.position.to_array().into(), turn);
                let frames = &model.settings.frames;
                let is_global = [&frames.world, &frames.map].contains(&&odometry.header.frame_id);
                let first = || {
                    if is_global {
                        Pose::IDENTITY
                    } else {
                        actor.start.nominal_pose() * odom_from_base.inverse()
                    }
                };
                let pose = *shadow.world_from_odom.get_or_insert_with(first) * odom_from_base;
                let velocity_mps = pose.rotation * DVec3::new(twist.linear.x, twist.linear.y, 0.0);
                (pose.translation, yaw_rad(pose.rotation), velocity_mps, twist.angular.z)
            }
            Message::Imu(imu) => {
                let base_from_imu = mount(|device| matches!(device, Device::Imu(_))).rotation;
                let rate_radps = (base_from_imu * DVec3::from(imu.angular_velocity.to_array())).z;
                let world_from_base =
                    DQuat::from_array(imu.orientation.to_array()) * base_from_imu.inverse();
                self.state.robots[index].shadow.heading =
                    Some((yaw_rad(world_from_base), rate_radps));
                return;
            }
            Message::NavSatFix(fix) if fix.status.status != msg::NavSatStatus::STATUS_NO_FIX => {
                let Some((yaw_rad, rate_radps)) = shadow.heading else { return };
                let point = Geodetic {
                    latitude_deg: fix.latitude,
                    longitude_deg: fix.longitude,
                    altitude_m: model.world.origin.altitude_m,
                };
                let antenna_m = DQuat::from_rotation_z(yaw_rad)
                    * mount(|device| matches!(device, Device::Gnss(_))).translation;
                let (stamp, at_m) = (
                    fix.header.stamp.nanos(),
                    enu_from_geodetic(&model.world.origin, &point) - antenna_m,
                );
                let last = shadow.fix.replace((stamp, at_m)).filter(|&(then, _)| then < stamp);
                let velocity_mps = last.map(|(then, was_m)| {
                    (at_m - was_m) * NANOS_PER_SECOND as f64 / (stamp - then) as f64
                });
                (at_m, yaw_rad, velocity_mps.unwrap_or_default().with_z(0.0), rate_radps)
            }
            _ => return,
        };
        // Written so that NaN fails too.
        if at_m.length() + yaw_rad < FOLLOW_RANGE_M
            && velocity_mps.length() + yaw_rate_radps.abs() < FOLLOW_MAX_SPEED
        {
            let world_from_frame =
                machine.standing_pose(&model.world.relief, at_m.truncate(), yaw_rad);
            let angular_velocity_radps = DVec3::Z * yaw_rate_radps;
            let motion = Motion {
                world_from_frame,
                velocity_mps,
                angular_velocity_radps,
                ..Motion::default()
            };
            let robot = &mut self.state.robots[index];
            machine.teleport(&mut robot.body, &motion, &model.world);
            robot.shadow = Shadow { heard: self.state.time, ..shadow };
        } else {
            let text = || {
                "dropped a pose to follow that is not finite, too fast, or over 100 km from the origin".into()
            };
            self.state.warnings.once(self.state.time, &actor.name, "bad pose", text);
        }
    }
}

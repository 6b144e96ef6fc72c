//! A log from a ROS 2 bag.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::ops::ControlFlow;
use std::path::Path;

use headland_bag::{Reader, TopicInfo};
use headland_formats::{Error, Result};
use headland_messages::{self as msg, JointState, Message};
use headland_model::geometry::{DQuat, DVec2, DVec3, heading_rad, unit_rotation};
use headland_model::id::JointId;
use headland_model::robot::{CommandRules, DriveKind, Fidelity};
use headland_model::scenario::RobotInstance;
use headland_model::series::TimeSeries;
use headland_model::settings::Commands;
use headland_model::time::seconds;
use headland_model::world::{Geodetic, World};
use headland_physics::{Target, Twist, Vehicle};

use super::roles;
use super::rows::command;
use super::samples::{Log, Sample, Take, survey};
use crate::Request;
use crate::meter::Meter;
use crate::numbers::median;
use crate::sides::sides;

/// A fix is paired with an orientation that is at most this much older.
const PAIRING_S: f64 = 0.05;

pub(super) fn read(path: &Path, instance: &RobotInstance, request: &Request) -> Result<Log> {
    let fail = |cause: String| Error::new(path, cause);
    let mut reader = Reader::open(path).map_err(|error| match error {
        headland_bag::Error::File { path, cause } => Error::new(&path, cause),
        other => fail(other.to_string()),
    })?;
    let meters = request.meters();
    let topics =
        roles::cast(&reader, &request.topics, meters.contains(&Meter::Power)).map_err(fail)?;

    let mut gatherer = Gatherer::new(instance);
    let mut unreadable = 0;
    let is_wanted = |topic: &TopicInfo| topics.iter().any(|(_, name)| *name == topic.name);
    reader.read(is_wanted, |record| {
        match record.decode() {
            Ok(message) => gatherer.take(&message, record.time_nanos),
            Err(_) => unreadable += 1,
        }
        ControlFlow::<()>::Continue(())
    });
    let mut warnings = reader.warnings().to_vec();
    if unreadable > 0 {
        warnings.push(fail(format!("{unreadable} messages cannot be read")).to_string());
    }
    let has_compass = topics.iter().any(|(role, _)| *role == roles::IMU.role);
    let effort = if request.nm_per_amp.is_some() { Meter::Current } else { Meter::Torque };
    let effort = Some(effort).filter(|it| meters.contains(it));
    let mut takes = vec![gatherer.finish(effort).map_err(|cause| fail(cause.into()))?];
    survey(&mut takes);
    Ok(Log { path: path.into(), takes, sources: topics, has_compass, warnings })
}

/// A driven joint: its name, its side (0 is left) and 1 if it turns forward or -1 if backward.
type Side = (String, usize, f64);

#[derive(Default)]
struct Gatherer {
    sides: Vec<Side>,
    /// Then a name alone does not tell a driven joint from a steering one.
    steers: bool,
    rules: CommandRules,
    max_steering_rad: f64,
    /// The commands are reports of the one in force.
    has_reports: bool,
    antenna_m: DVec3,
    imu_from_base: DQuat,
    /// Times count from the first stamp, to keep their precision.
    epoch: Option<i64>,
    /// The latest stamp less the time at which it was recorded, for messages that have none.
    skew: i64,
    origin: Option<Geodetic>,
    take: Take,
    fixes: Vec<(f64, DVec3)>,
    attitudes: Vec<(f64, DQuat)>,
    /// Each side's angle and speed, NaN where they are not given.
    joints: Vec<(f64, DVec2, DVec2)>,
    /// The same angles if they wrap at each turn, and each joint's last such angle.
    unwrapped_rad: Vec<DVec2>,
    last_rad: HashMap<String, f64>,
    /// Some angle has gone past a whole turn, so they do not wrap.
    counts_turns: bool,
    /// The sum on each side, positive forward.
    efforts: Vec<(f64, DVec2)>,
    powers_w: Vec<(f64, DVec2)>,
}

impl Gatherer {
    fn new(instance: &RobotInstance) -> Gatherer {
        let robot = &instance.robot;
        let vehicle = Vehicle::new("", robot.clone(), Fidelity::Kinematic, &World::default());
        let side = |(joint, side, sign): (JointId, usize, f64)| {
            (robot.tree[joint].name.as_str().into(), side, sign)
        };
        Gatherer {
            sides: sides(robot, &vehicle).into_iter().map(side).collect(),
            steers: robot.drive.kind != DriveKind::SkidSteer,
            antenna_m: instance.mount("gnss").translation,
            imu_from_base: instance.mount("imu").rotation.inverse(),
            rules: robot.drive.commands,
            max_steering_rad: robot.drive.max_steering_angle_rad,
            ..Gatherer::default()
        }
    }

    fn take(&mut self, message: &Message, recorded: i64) {
        let stamp = message.header().map(|it| it.stamp.nanos()).filter(|&stamp| stamp != 0);
        if let Some(stamp) = stamp.filter(|_| {
            matches!(message, Message::Odometry(_) | Message::PoseStamped(_) | Message::Imu(_))
        }) {
            // A recorder on the wall's clock beside a robot on another. Less is only latency.
            let skew = stamp.saturating_sub(recorded);
            self.skew = if seconds(skew).abs() > 1.0 { skew } else { 0 };
        }
        let time = stamp.unwrap_or(recorded.saturating_add(self.skew));
        if self.epoch.is_none() && stamp.is_none() && message.header().is_none() {
            return;
        }
        let time_s = seconds(time.saturating_sub(*self.epoch.get_or_insert(time)));
        let finite = |number: f64| Some(number).filter(|it| it.is_finite());
        self.has_reports |= matches!(message, Message::DriveCommand(_));
        let target = match message {
            Message::Odometry(msg::Odometry {
                pose: msg::PoseWithCovariance { pose, .. }, ..
            })
            | Message::PoseStamped(msg::PoseStamped { pose, .. }) => {
                let sample = unit_rotation(pose.orientation.to_array())
                    .and_then(|it| sample(time_s, pose.position.to_array().into(), it));
                return self.take.poses.extend(sample);
            }
            Message::Imu(imu) => {
                let attitude = unit_rotation(imu.orientation.to_array())
                    .filter(|_| imu.orientation_covariance[0][0] >= 0.0);
                return self.attitudes.extend(attitude.map(|it| (time_s, it * self.imu_from_base)));
            }
            Message::NavSatFix(fix) => return self.locate(time_s, fix),
            Message::JointState(joints) => return self.count(time_s, joints),
            Message::BatteryState(it) => {
                // The current is negative while the battery discharges.
                let power_w = finite(-f64::from(it.voltage) * f64::from(it.current));
                return self.powers_w.extend(power_w.map(|it| (time_s, DVec2::X * it)));
            }
            Message::DriveCommand(it) => command(
                finite(it.speed_mps),
                finite(it.yaw_rate_radps),
                finite(it.steering_angle_rad),
            ),
            Message::Twist(twist) | Message::TwistStamped(msg::TwistStamped { twist, .. }) => {
                let (velocity_mps, yaw_rate_radps) =
                    (DVec2::new(twist.linear.x, twist.linear.y), twist.angular.z);
                finite(velocity_mps.element_sum() + yaw_rate_radps)
                    .map(|_| Twist { velocity_mps, yaw_rate_radps })
                    .map(|twist| Target::of_cmd_vel(twist, self.rules.turn, self.max_steering_rad))
            }
            Message::AckermannDriveStamped(it) => {
                command(finite(it.drive.speed.into()), None, finite(it.drive.steering_angle.into()))
            }
            _ => None,
        };
        self.take.commands.extend(target.map(|target| (time_s, target)));
    }

    fn locate(&mut self, time_s: f64, fix: &msg::NavSatFix) {
        if let Some(place) = headland_bag::place_of(fix) {
            self.fixes.push((time_s, place.enu_m(*self.origin.get_or_insert(place))));
        }
    }

    /// By the robot's own joints, or else by the words `left` and `right` in the names.
    fn count(&mut self, time_s: f64, joints: &JointState) {
        let own = |name: &String| {
            self.sides.iter().find(|it| it.0 == *name).map(|&(_, side, sign)| (side, sign))
        };
        let by_word = |name: &String| {
            let name = name.to_lowercase();
            let side = ["left", "right"].iter().position(|word| name.contains(word))?;
            let rolls = ["wheel", "track", "sprocket", "motor"].iter().any(|it| name.contains(it));
            (rolls && !name.contains("cast")).then_some((side, 1.0))
        };
        let knows_any = self.steers || joints.name.iter().any(|name| own(name).is_some());
        let (mut angles, mut speeds, mut counts) = (DVec2::ZERO, DVec2::ZERO, DVec2::ZERO);
        let (mut unwrapped, mut efforts) = (DVec2::ZERO, DVec2::ZERO);
        for (index, name) in joints.name.iter().enumerate() {
            let Some((side, sign)) = (if knows_any { own(name) } else { by_word(name) }) else {
                continue;
            };
            let angle = *joints.position.get(index).unwrap_or(&f64::NAN);
            let last = self.last_rad.entry(name.clone()).or_insert(angle);
            let nearest = if last.is_finite() {
                angle + TAU * ((*last - angle) / TAU).round()
            } else {
                angle
            };
            *last = if nearest.is_finite() { nearest } else { *last };
            self.counts_turns |= angle.abs() > 1.001 * TAU;
            angles[side] += sign * angle;
            unwrapped[side] += sign * nearest;
            speeds[side] += sign * joints.velocity.get(index).unwrap_or(&f64::NAN);
            efforts[side] += sign * joints.effort.get(index).unwrap_or(&f64::NAN);
            counts[side] += 1.0;
        }
        if counts.min_element() > 0.0 {
            self.joints.push((time_s, angles / counts, speeds / counts));
            self.unwrapped_rad.push(unwrapped / counts);
            self.efforts.extend((efforts.length() < 1e9).then_some((time_s, efforts)));
        }
    }

    /// `effort` is the meter that the joints' efforts are, if they are wanted.
    fn finish(mut self, effort: Option<Meter>) -> std::result::Result<Take, &'static str> {
        const RESTARTS: &str =
            "its stamps run back by over a second, as after a reset: split it there";
        in_order(&mut self.attitudes, |it| it.0).ok_or(RESTARTS)?;
        for &(time_s, antenna_m) in &self.fixes {
            let attitude = self.attitudes.until(time_s).filter(|it| time_s - it.0 <= PAIRING_S);
            let base = |(_, &rotation): (f64, &DQuat)| {
                sample(time_s, antenna_m - rotation * self.antenna_m, rotation)
            };
            self.take.poses.extend(attitude.and_then(base));
        }
        in_order(&mut self.take.poses, |it| it.time_s).ok_or(RESTARTS)?;
        if !self.counts_turns {
            self.joints.iter_mut().zip(self.unwrapped_rad).for_each(|(it, angles)| it.1 = angles);
        }
        in_order(&mut self.joints, |it| it.0).ok_or(RESTARTS)?;
        in_order(&mut self.take.commands, |it| it.0).ok_or(RESTARTS)?;
        (self.take.wheels_radps, self.take.counting_period_s) = wheel_speeds(&self.joints);
        for (meter, mut samples) in [(effort, self.efforts), (Some(Meter::Power), self.powers_w)] {
            let Some(meter) = meter else { continue };
            in_order(&mut samples, |it| it.0).ok_or(RESTARTS)?;
            self.take.meters[meter as usize].samples = samples;
        }
        if self.has_reports {
            let periods_s = self.take.commands.array_windows().map(|[a, b]| b.0 - a.0);
            self.take.report_period_s = median(periods_s);
        }
        self.take.commands = with_timeouts(self.take.commands, self.rules.timeout_s);
        Ok(self.take)
    }
}

fn sample(time_s: f64, at_m: DVec3, rotation: DQuat) -> Option<Sample> {
    let yaw_rad = heading_rad(rotation);
    (at_m.length() < 1e8).then_some(Sample { time_s, at_m: at_m.truncate(), yaw_rad, frame: 0 })
}

/// Sorts what came a little out of order. `None` if time starts again.
fn in_order<T>(samples: &mut Vec<T>, time_s: impl Fn(&T) -> f64) -> Option<()> {
    let restarts = samples.windows(2).any(|pair| time_s(&pair[1]) < time_s(&pair[0]) - 1.0);
    samples.sort_by(|a, b| time_s(a).total_cmp(&time_s(b)));
    samples.dedup_by(|a, b| time_s(a) == time_s(b));
    (!restarts).then_some(())
}

/// From the angles, unless they belie the speeds: a reported speed is often filtered, and so late.
/// With the time over which each was counted, or 0.
fn wheel_speeds(joints: &[(f64, DVec2, DVec2)]) -> (Vec<(f64, DVec2)>, f64) {
    let is_sane = |it: &(f64, DVec2)| it.1.length() < 1e3;
    let reported: Vec<_> = joints.iter().map(|it| (it.0, it.2)).collect();
    let rate = |[a, b]: &[(f64, DVec2, DVec2); 2]| (a.0.midpoint(b.0), (b.1 - a.1) / (b.0 - a.0));
    let counted: Vec<_> = joints.array_windows().map(rate).collect();
    let pairs = || counted.iter().zip(reported.iter().skip(1)).filter(|(_, it)| is_sane(it));
    let miss: f64 = pairs().map(|(a, b)| a.1.distance(b.1)).sum();
    let agrees = miss <= 0.1 * pairs().map(|(_, it)| it.1.length()).sum::<f64>();
    // Some drivers fill the speeds with zeros.
    let is_filler = pairs().next().is_some() && pairs().all(|(_, it)| it.1 == DVec2::ZERO);
    let (speeds, period_s) = match agrees || is_filler && counted.iter().any(is_sane) {
        true => (counted, median(joints.array_windows().map(|[a, b]| b.0 - a.0))),
        false => (reported, 0.0),
    };
    (speeds.into_iter().filter(is_sane).collect(), period_s)
}

/// A robot stands before its first command, and stops when its commands do.
fn with_timeouts(commands: Vec<(f64, Target)>, own_s: Option<f64>) -> Vec<(f64, Target)> {
    let timeout_s = own_s.unwrap_or(Commands::default().timeout);
    let mut all: Vec<_> = commands
        .first()
        .map(|it| (it.0 - Commands::default().timeout, Target::default()))
        .into_iter()
        .collect();
    for (index, command) in commands.iter().enumerate() {
        all.push(command.clone());
        if commands.get(index + 1).is_none_or(|next| next.0 > command.0 + timeout_s) {
            all.push((command.0 + timeout_s, Target::default()));
        }
    }
    all
}

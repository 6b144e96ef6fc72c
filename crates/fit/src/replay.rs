//! Drives the model as a log's robot was driven.

use headland_model::geometry::{DVec2, DVec3};
use headland_model::scenario::Model;
use headland_physics::{Guide, Machine, Twist};
use headland_twin::{Replica, wrapped};
use rayon::prelude::*;

use crate::log::{Input, MAX_GAP_S, Segment, Take};
use crate::residual::from_start;

/// One tick of the controllers at their default rate, and the step wherever they or forces act.
const TICK_S: f64 = 0.005;
/// Enough without them.
const GLIDE_STEP_S: f64 = 0.02;
/// The model is driven for this long before a segment: without forces, with them from a flying
/// start, and with them from rest.
const LEADS_S: [f64; 3] = [3.0, 1.0, 2.0];
/// On level ground this many segments in a row are driven in one go.
pub(crate) const RUN_SEGMENTS: usize = 5;

/// How a log is replayed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manner {
    pub(crate) input: Input,
    /// Before its first command the robot stood, and did not already follow it.
    pub(crate) starts_at_rest: bool,
    /// How much older the poses are than their times.
    pub(crate) pose_delay_s: f64,
    pub(crate) heading_bias_rad: f64,
    /// Only every second wheel speed is used, which changes their noise and little else.
    pub(crate) is_thinned: bool,
}

/// What the model did in a segment, from where it began.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// x, y and yaw as the log would give them, for each of the segment's poses.
    pub(crate) poses: Vec<DVec3>,
    /// The log's wheel speeds less the model's, where commands drive it.
    pub(crate) wheel_misses_radps: Vec<DVec2>,
    /// A command was beyond the robot's limits.
    pub(crate) was_clamped: bool,
}

impl Trace {
    /// This share of the way to another replay of the same segment.
    pub(crate) fn toward(&self, other: &Trace, share: f64) -> Trace {
        let poses = self.poses.iter().zip(&other.poses);
        let wheels = self.wheel_misses_radps.iter().zip(&other.wheel_misses_radps);
        Trace {
            poses: poses.map(|(own, other)| own.lerp(*other, share)).collect(),
            wheel_misses_radps: wheels.map(|(own, other)| own.lerp(*other, share)).collect(),
            was_clamped: self.was_clamped,
        }
    }
}

/// Each driven joint of a skid-steered robot, its side (0 is left), and 1 or -1 for forward.
pub(crate) fn sides(machine: &Machine) -> Vec<(usize, usize, f64)> {
    let side = |joint: usize| {
        let twist = machine.odometry(|_| 0.0, |it| f64::from(it == joint));
        let sign = twist.velocity_mps.x.signum();
        (joint, usize::from(sign * twist.yaw_rate_radps > 0.0), sign)
    };
    machine.actuated_joints().map(side).collect()
}

pub(crate) fn replay(model: &Model, segments: &[Segment], manner: Manner) -> Vec<Trace> {
    let (actor, world) = (&model.actors[0], &model.world);
    let rested = Replica::new(actor.robot.clone(), actor.fidelity, world.clone());
    // Elsewhere it matters where the robot is, and the model would drift from there.
    let is_uniform = world.relief.is_plane()
        && world.relief.gradient == DVec2::ZERO
        && world.soils.patches.is_empty();
    let follows = |a: &Segment, b: &Segment| {
        std::ptr::eq(a.take, b.take) && b.span_s()[0] - a.span_s()[1] <= MAX_GAP_S
    };
    let runs = segments
        .chunk_by(follows)
        .flat_map(|it| it.chunks(if is_uniform { RUN_SEGMENTS } else { 1 }));
    let driver =
        Driver { manner, has_forces: actor.fidelity.has_forces(), sides: sides(rested.machine()) };
    runs.collect::<Vec<_>>()
        .par_iter()
        .flat_map_iter(|run| driver.drive(rested.clone(), run))
        .collect()
}

struct Driver {
    manner: Manner,
    has_forces: bool,
    sides: Vec<(usize, usize, f64)>,
}

impl Driver {
    fn drive(&self, mut replica: Replica, run: &[Segment]) -> Vec<Trace> {
        let Manner { input, pose_delay_s, heading_bias_rad, .. } = self.manner;
        let (take, is_commanded) = (run[0].take, input == Input::Commands);
        let step_s = if self.has_forces || is_commanded { TICK_S } else { GLIDE_STEP_S };
        let lead_s = LEADS_S[usize::from(self.has_forces) * (1 + usize::from(is_commanded))];
        let start_s = run[0].span_s()[0] - lead_s;
        let end_s = run[run.len() - 1].span_s()[1] - pose_delay_s.min(0.0);

        let mut guides = Vec::new();
        let mut twist = Twist::default();
        if !is_commanded {
            let speeds = self.wheels_radps(take, start_s);
            let speed = |joint| {
                self.sides.iter().find(|it| it.0 == joint).map_or(0.0, |it| speeds[it.1] * it.2)
            };
            twist = replica.machine().odometry(|_| 0.0, speed);
            replica.declutch();
        }
        let earlier = &take.poses[take.poses.partition_point(|it| it.time_s < start_s)..];
        let from =
            earlier.iter().find(|it| it.frame == run[0].poses[0].frame).unwrap_or(&run[0].poses[0]);
        replica.place(from.at_m, from.yaw_rad, twist);

        let (mut poses, mut wheels, mut was_clamped) = (Vec::<DVec3>::new(), Vec::new(), false);
        for step in 0..=((end_s - start_s) / step_s).ceil() as usize + 1 {
            let last_rad = poses.last().map_or(from.yaw_rad, |it| it.z);
            let yaw_rad = last_rad + wrapped(replica.yaw_rad() - last_rad);
            poses.push(replica.pose().translation.with_z(yaw_rad));
            let middle_s = start_s + (step as f64 + 0.5) * step_s;
            if is_commanded {
                let (size, twist) = (replica.machine().gear_size(), replica.odometry());
                let turning_mps = DVec2::new(-0.5, 0.5) * size.gauge_m * twist.yaw_rate_radps;
                wheels.push(((turning_mps + twist.velocity_mps.x) / size.radius_m).extend(0.0));
                was_clamped |= replica.control(&self.command(take, middle_s), step_s);
            } else {
                let speeds = self.wheels_radps(take, middle_s);
                guides.clear();
                guides.extend(self.sides.iter().map(|&(joint, side, sign)| -> Guide {
                    Replica::guide(joint, speeds[side] * sign)
                }));
            }
            replica.step(&guides, step_s);
        }

        let at = |steps: &[DVec3], time_s: f64| {
            let place = ((time_s - start_s) / step_s).clamp(0.0, (steps.len() - 1) as f64);
            let index = (place as usize).min(steps.len() - 2);
            steps[index].lerp(steps[index + 1], place - index as f64)
        };
        let trace = |segment: &Segment| {
            let [first, last] = segment
                .span_s()
                .map(|time_s| take.wheels_radps.partition_point(|it| it.0 < time_s));
            let measured = if is_commanded { &take.wheels_radps[first..last] } else { &[] };
            let pose =
                |time_s: f64| at(&poses, time_s - pose_delay_s) + DVec3::Z * heading_bias_rad;
            Trace {
                poses: from_start(segment.poses.iter().map(|it| pose(it.time_s))),
                wheel_misses_radps: measured
                    .iter()
                    .map(|it| it.1 - at(&wheels, it.0).truncate())
                    .collect(),
                was_clamped,
            }
        };
        run.iter().map(trace).collect()
    }

    /// Linear between the samples, and level beyond them.
    fn wheels_radps(&self, take: &Take, time_s: f64) -> DVec2 {
        let (samples, stride) = (&take.wheels_radps, 1 + usize::from(self.manner.is_thinned));
        let before =
            samples.partition_point(|it| it.0 <= time_s).saturating_sub(1) / stride * stride;
        let ((from_s, from), (to_s, to)) =
            (samples[before], samples[(before + stride).min(samples.len() - 1)]);
        if to_s > from_s {
            from.lerp(to, ((time_s - from_s) / (to_s - from_s)).clamp(0.0, 1.0))
        } else {
            from
        }
    }

    fn command(&self, take: &Take, time_s: f64) -> headland_physics::Target {
        match take.commands.partition_point(|it| it.0 <= time_s) {
            0 if self.manner.starts_at_rest => Default::default(),
            next => take.commands[next.saturating_sub(1)].1.clone(),
        }
    }
}

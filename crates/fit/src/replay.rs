//! Drives the model as a log's robot was driven.

use headland_model::geometry::{DVec2, DVec3, wrapped_rad};
use headland_model::id::JointId;
use headland_model::scenario::Model;
use headland_model::series::TimeSeries;
use headland_model::time::seconds;
use headland_physics::{Replica, Twist};
use rayon::prelude::*;

use crate::log::{Input, MAX_GAP_S, Segment, Take};
use crate::sides::sides;
use crate::tally::{BLOCKS_S, Tally};
use crate::trace::{Trace, from_start};

/// One tick of the controllers at their default rate, and the step wherever they act without
/// forces. With forces it is the step of a rough replay.
const TICK_S: f64 = 0.005;
/// Enough without them.
const GLIDE_STEP_S: f64 = 0.02;
/// The model is driven for at least this long before a segment: without forces, with them from a
/// flying start, and with them from rest.
const LEADS_S: [f64; 3] = [3.0, 1.0, 2.0];
/// With forces, longer by whole seconds until the rear wheels run in the front ones' ruts.
const LONGEST_LEAD_S: f64 = 8.0;
/// On level ground this many segments in a row are driven in one go.
const RUN_SEGMENTS: usize = 20;

/// How a log is replayed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReplayOptions {
    pub(crate) input: Input,
    /// Before its first command the robot stood, and did not already follow it.
    pub(crate) starts_at_rest: bool,
    /// How much older the poses are than their times.
    pub(crate) pose_delay_s: f64,
    pub(crate) heading_bias_rad: f64,
    /// The share of the time between two reports by which a new command is reported late.
    pub(crate) command_age: f64,
    /// How far the robot must drive to be in its own ruts.
    pub(crate) length_m: f64,
    pub(crate) nm_per_amp: f64,
    pub(crate) grade: Grade,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    /// With forces, at the step of `headland run`: a soil's response depends on it.
    Exact,
    /// Good for getting near, and for how a parameter changes the trace.
    Rough,
    /// Rough, and with only every second wheel speed, which changes their noise and little else.
    Thinned,
    /// Rough, and half a cell aside, which changes how the wheels meet the soil's cells.
    Shifted,
}

pub(crate) fn replay(
    model: &Model,
    segments: &[Segment],
    options: ReplayOptions,
) -> Option<Vec<Trace>> {
    let (instance, world) = (&model.robots[0], &model.world);
    let rested = Replica::new(instance, instance.fidelity, world.clone()).ok()?;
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
    let has_forces = instance.fidelity.has_forces();
    let is_exact = has_forces && options.grade == Grade::Exact;
    let parts = if is_exact { (TICK_S / seconds(model.step)).round().max(1.0) as usize } else { 1 };
    let aside_m = if options.grade == Grade::Shifted { world.rut_cell_m / 2.0 } else { 0.0 };
    let driver =
        Driver { options, has_forces, parts, aside_m, sides: sides(&instance.robot, &rested) };
    let runs: Vec<_> = runs.collect();
    Some(runs.par_iter().flat_map_iter(|run| driver.drive(rested.clone(), run)).collect())
}

struct Driver {
    options: ReplayOptions,
    has_forces: bool,
    /// The steps in each tick of the controllers.
    parts: usize,
    aside_m: f64,
    sides: Vec<(JointId, usize, f64)>,
}

impl Driver {
    fn drive(&self, mut replica: Replica, run: &[Segment]) -> Vec<Trace> {
        let ReplayOptions { input, pose_delay_s, heading_bias_rad, nm_per_amp, .. } = self.options;
        let (take, is_commanded) = (run[0].take, input == Input::Commands);
        let tick_s = if self.has_forces || is_commanded { TICK_S } else { GLIDE_STEP_S };
        let step_s = tick_s / self.parts as f64;
        let start_s = self.start_s(&run[0]);
        // The replay keeps the commands' time, so that they fall on its ticks whatever their age.
        let late_s =
            if is_commanded { self.options.command_age * take.report_period_s } else { 0.0 };
        let reach_s = take.counting_period_s.max(if take.has_meters() { BLOCKS_S[0] } else { 0.0 });
        let end_s = run[run.len() - 1].span_s()[1] + late_s + reach_s.max(-pose_delay_s);

        let mut guides = Vec::new();
        let mut twist = Twist::default();
        if !is_commanded {
            let speeds = self.wheels_radps(take, start_s);
            let speed = |joint| {
                self.sides.iter().find(|it| it.0 == joint).map_or(0.0, |it| speeds[it.1] * it.2)
            };
            twist = replica.odometry(|_| 0.0, speed);
            replica.declutch();
        }
        let earlier = &take.poses[take.poses.partition_point(|it| it.time_s < start_s)..];
        let from =
            earlier.iter().find(|it| it.frame == run[0].poses[0].frame).unwrap_or(&run[0].poses[0]);
        replica.place(from.at_m + self.aside_m, from.yaw_rad, twist);

        let (mut poses, mut wheels, mut was_clamped) = (Vec::<DVec3>::new(), Vec::new(), false);
        let mut tally =
            take.has_meters().then(|| Tally::new(&self.sides, input, nm_per_amp, start_s - late_s));
        for step in 0..=((end_s - start_s) / step_s).ceil() as usize + 1 {
            let last_rad = poses.last().map_or(from.yaw_rad, |it| it.z);
            let yaw_rad = last_rad + wrapped_rad(replica.yaw_rad() - last_rad);
            poses.push(replica.pose().translation.with_z(yaw_rad));
            let now_s = start_s + step as f64 * step_s;
            if is_commanded {
                wheels.push(self.own_wheels(&replica, take).extend(0.0));
                if step % self.parts == 0 {
                    was_clamped |=
                        replica.control(&self.command(take, now_s + tick_s / 2.0), tick_s);
                }
            } else {
                let speeds = self.wheels_radps(take, now_s + step_s / 2.0);
                guides.extend(
                    self.sides.iter().map(|&(joint, side, sign)| (joint, speeds[side] * sign)),
                );
            }
            replica.step(guides.drain(..), step_s);
            tally.iter_mut().for_each(|it| it.add(&replica, step_s));
        }

        let at = |steps: &[DVec3], time_s: f64| {
            let place = ((time_s + late_s - start_s) / step_s).clamp(0.0, (steps.len() - 1) as f64);
            let index = (place as usize).min(steps.len() - 2);
            steps[index].lerp(steps[index + 1], place - index as f64)
        };
        let own_radps = |time_s: f64| match take.counting_period_s / 2.0 {
            0.0 => at(&wheels, time_s),
            half_s => {
                (at(&wheels, time_s + half_s) - at(&wheels, time_s - half_s)) / (2.0 * half_s)
            }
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
                    .map(|it| it.1 - own_radps(it.0).truncate())
                    .collect(),
                readings: tally.iter().flat_map(|it| it.readings(&replica, segment)).collect(),
                was_clamped,
            }
        };
        run.iter().map(trace).collect()
    }

    /// When the model starts, so that it has forgotten that by the segment's first pose.
    fn start_s(&self, segment: &Segment) -> f64 {
        let (first, poses) = (segment.poses[0], &segment.take.poses);
        let is_commanded = self.options.input == Input::Commands;
        let mut lead_s = LEADS_S[usize::from(self.has_forces) * (1 + usize::from(is_commanded))];
        let is_near = |lead_s: f64| {
            let before = poses.partition_point(|it| it.time_s < first.time_s - lead_s);
            let earlier = poses[before];
            before > 0
                && earlier.frame == first.frame
                && earlier.at_m.distance(first.at_m) < self.options.length_m
        };
        while self.has_forces && lead_s < LONGEST_LEAD_S && is_near(lead_s) {
            lead_s += 1.0;
        }
        first.time_s - lead_s
    }

    /// The mean on each side of the angles if the log's speeds were counted, and else of the speeds.
    fn own_wheels(&self, replica: &Replica, take: &Take) -> DVec2 {
        let (mut sums, mut counts) = (DVec2::ZERO, DVec2::ZERO);
        for &(joint, side, sign) in &self.sides {
            let reading = replica.joint(joint);
            sums[side] +=
                sign * if take.counting_period_s > 0.0 { reading.position } else { reading.speed };
            counts[side] += 1.0;
        }
        sums / counts.max(DVec2::ONE)
    }

    /// Linear between the samples, and level beyond them.
    fn wheels_radps(&self, take: &Take, time_s: f64) -> DVec2 {
        let (samples, stride) =
            (&take.wheels_radps, 1 + usize::from(self.options.grade == Grade::Thinned));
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
        match take.commands.until(time_s) {
            Some((_, command)) => command.clone(),
            None if self.options.starts_at_rest => Default::default(),
            None => take.commands[0].1.clone(),
        }
    }
}

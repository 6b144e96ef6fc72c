//! A log's samples, and the segments that it is cut into.

use std::path::PathBuf;

use headland_formats::Error;
use headland_model::geometry::DVec2;
use headland_physics::Target;
use serde_json::{Value, json};

use crate::meter::{Meter, Readings};
use crate::numbers::{median, rounded};

/// Samples farther apart than this leave a hole, which no segment spans.
pub(crate) const MAX_GAP_S: f64 = 1.05;
/// A log is scored over segments of this length.
const SEGMENT_S: f64 = 2.0;
/// A marked segment within these lengths is taken whole.
const WHOLE_S: [f64; 2] = [0.45, 3.0];

/// A robot's poses, with the wheel speeds or the commands that brought them about.
#[derive(Clone, Debug)]
pub struct Log {
    pub(crate) path: PathBuf,
    pub(crate) takes: Vec<Take>,
    /// A bag's topic for each role.
    pub sources: Vec<(&'static str, String)>,
    /// Its headings are a compass's, and so have a bias.
    pub(crate) has_compass: bool,
    pub(crate) warnings: Vec<String>,
}

/// A part of a log in which time runs on. Each list is in order of time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Take {
    pub(crate) poses: Vec<Sample>,
    /// Left and right, positive forward.
    pub(crate) wheels_radps: Vec<(f64, DVec2)>,
    /// Each of those is a mean over this long around its time, or else this is 0.
    pub(crate) counting_period_s: f64,
    /// Each holds until the next.
    pub(crate) commands: Vec<(f64, Target)>,
    /// How often the command in force is reported. 0 where each is logged as it is given.
    pub(crate) report_period_s: f64,
    /// In the order of [`Meter::ALL`].
    pub(crate) meters: [Readings; Meter::ALL.len()],
}

impl Take {
    pub(crate) fn has_meters(&self) -> bool {
        self.meters.iter().any(|it| !it.samples.is_empty())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) time_s: f64,
    pub(crate) at_m: DVec2,
    pub(crate) yaw_rad: f64,
    /// Poses with another number are in another frame.
    pub(crate) frame: usize,
}

/// What drives the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The speeds of the left and the right wheels.
    Wheels,
    /// What the robot was told, through its controllers.
    Commands,
}

impl Input {
    /// Such as "wheel speeds".
    pub fn noun(self) -> &'static str {
        match self {
            Input::Wheels => "wheel speeds",
            Input::Commands => "commands",
        }
    }
}

/// About two seconds of a log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment<'a> {
    pub(crate) take: &'a Take,
    /// At least two.
    pub(crate) poses: &'a [Sample],
}

impl Segment<'_> {
    pub(crate) fn span_s(&self) -> [f64; 2] {
        [self.poses[0].time_s, self.poses[self.poses.len() - 1].time_s]
    }

    pub(crate) fn duration_s(&self) -> f64 {
        self.span_s()[1] - self.span_s()[0]
    }

    fn has(&self, input: Input) -> bool {
        let [start_s, end_s] = self.span_s();
        if input == Input::Commands {
            return !self.take.commands.is_empty();
        }
        let wheels = &self.take.wheels_radps;
        let [first, last] =
            [start_s, end_s].map(|time_s| wheels.partition_point(|it| it.0 < time_s));
        let times_s = || wheels[first..last].iter().map(|it| it.0);
        let mut gaps = [start_s].into_iter().chain(times_s()).zip(times_s().chain([end_s]));
        first < last && gaps.all(|(from_s, to_s)| to_s - from_s <= MAX_GAP_S)
    }
}

impl Log {
    /// That of its file.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    pub(crate) fn has(&self, input: Input) -> bool {
        self.takes.iter().any(|take| match input {
            Input::Wheels => !take.wheels_radps.is_empty(),
            Input::Commands => !take.commands.is_empty(),
        })
    }

    pub(crate) fn reads(&self, meter: Meter) -> bool {
        self.takes.iter().any(|take| !take.meters[meter as usize].samples.is_empty())
    }

    /// In order, with no sample in two of them.
    pub(crate) fn segments(&self, input: Input) -> Vec<Segment<'_>> {
        let joins = |a: &Sample, b: &Sample| a.frame == b.frame && b.time_s - a.time_s <= MAX_GAP_S;
        let mut segments = Vec::new();
        for take in &self.takes {
            for mut poses in take.poses.chunk_by(joins) {
                let whole = Segment { take, poses };
                if (WHOLE_S[0]..=WHOLE_S[1]).contains(&whole.duration_s()) {
                    segments.push(whole);
                    continue;
                }
                while let [first, _, ..] = poses {
                    let miss_s =
                        |index: &usize| (poses[*index].time_s - first.time_s - SEGMENT_S).abs();
                    let next = poses.partition_point(|it| it.time_s < first.time_s + SEGMENT_S);
                    let ends = (next - 1..=next).filter(|&index| index < poses.len());
                    let nearest = ends.min_by(|a, b| miss_s(a).total_cmp(&miss_s(b)));
                    let Some(end) = nearest.filter(|end| miss_s(end) <= MAX_GAP_S / 2.0) else {
                        break;
                    };
                    segments.push(Segment { take, poses: &poses[..=end] });
                    poses = &poses[end + 1..];
                }
            }
        }
        segments.retain(|segment| segment.has(input));
        segments
    }

    /// Says why a log has too few segments.
    pub(crate) fn too_short(&self, found: usize, needed: usize, input: Input) -> Error {
        let pairs = self.takes.iter().flat_map(|take| take.poses.windows(2));
        let step_s = median(pairs.map(|pair| pair[1].time_s - pair[0].time_s));
        let cause = format!(
            "has {found} segments of 2 s with both poses and {}, and {needed} are needed",
            input.noun()
        );
        let hint = format!(": its poses are {step_s} s apart, and should be at most 1 s");
        Error::new(&self.path, cause + if step_s > MAX_GAP_S { &hint } else { "" })
    }

    /// About rows or messages that were left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What `headland check` says of it.
    pub fn summary(&self) -> Value {
        let input = if self.has(Input::Wheels) { Input::Wheels } else { Input::Commands };
        let segments = self.segments(input);
        let count = |of: fn(&Take) -> usize| self.takes.iter().map(of).sum::<usize>();
        let repeats =
            |take: &Take| take.poses.windows(2).filter(|it| it[0].at_m == it[1].at_m).count();
        json!({
            "poses": count(|take| take.poses.len()),
            "repeated_poses": count(repeats),
            "wheel_speeds": count(|take| take.wheels_radps.len()),
            "commands": count(|take| take.commands.len()),
            "torques": count(|take| take.meters[Meter::Torque as usize].samples.len()),
            "currents": count(|take| take.meters[Meter::Current as usize].samples.len()),
            "powers": count(|take| take.meters[Meter::Power as usize].samples.len()),
            "segments": segments.len(),
            "duration_s": rounded(segments.iter().map(Segment::duration_s).sum(), 6),
        })
    }
}

/// Sums up each meter of a log. One that never changes, as where a driver only fills the field,
/// is left out.
pub(super) fn survey(takes: &mut [Take]) {
    for meter in 0..Meter::ALL.len() {
        let values = || takes.iter().flat_map(|it| &it.meters[meter].samples).map(|it| it.1);
        let (low, high) =
            (values().fold(DVec2::MAX, DVec2::min), values().fold(DVec2::MIN, DVec2::max));
        let level = values().map(DVec2::length).sum::<f64>() / values().count().max(1) as f64;
        for own in takes.iter_mut().map(|it| &mut it.meters[meter]) {
            own.samples.retain(|_| low != high);
            (own.level, own.is_unsigned) = (level, (low * high).min_element() >= 0.0);
        }
    }
}

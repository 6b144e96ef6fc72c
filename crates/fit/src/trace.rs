//! The path that a replay gives.

use headland_model::geometry::{DVec2, DVec3};

use crate::meter::Reading;

/// What the model did in a segment, from where it began.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// x, y and yaw as the log would give them, for each of the segment's poses.
    pub(crate) poses: Vec<DVec3>,
    /// The log's wheel speeds less the model's, where commands drive it.
    pub(crate) wheel_misses_radps: Vec<DVec2>,
    /// Its torques, currents and power beside the log's.
    pub(crate) readings: Vec<Reading>,
    /// A command was beyond the robot's limits.
    pub(crate) was_clamped: bool,
}

impl Trace {
    /// Changed by this share of the way between two other replays of the same segment.
    pub(crate) fn moved(&self, [from, to]: [&Trace; 2], share: f64) -> Trace {
        let poses = self.poses.iter().zip(&from.poses).zip(&to.poses);
        let wheels = self.wheel_misses_radps.iter().zip(&from.wheel_misses_radps);
        let wheels = wheels.zip(&to.wheel_misses_radps);
        let readings = self.readings.iter().zip(&from.readings).zip(&to.readings);
        Trace {
            readings: readings
                .map(|((it, from), to)| Reading {
                    own: it.own + (to.own - from.own) * share,
                    ..*it
                })
                .collect(),
            poses: poses.map(|((own, from), to)| own + (to - from) * share).collect(),
            wheel_misses_radps: wheels.map(|((own, from), to)| own + (to - from) * share).collect(),
            was_clamped: self.was_clamped,
        }
    }
}

/// Poses as x, y and yaw from the first of them.
pub(crate) fn from_start(poses: impl IntoIterator<Item = DVec3>) -> Vec<DVec3> {
    let mut first = None;
    let relative = |pose: DVec3| {
        let first = *first.get_or_insert(pose);
        DVec2::from_angle(-first.z).rotate((pose - first).truncate()).extend(pose.z - first.z)
    };
    poses.into_iter().map(relative).collect()
}

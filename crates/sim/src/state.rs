//! All that changes in a run, as plain data.

use std::collections::BTreeSet;

use headland_model::geometry::{DVec3, Motion};
use headland_model::time::{Nanos, seconds};
use headland_terrain::Ruts;
use serde::{Deserialize, Serialize};

use crate::command::Helm;
use crate::faults::Faults;
use crate::health::Health;
use crate::pilot::Seat;
use crate::post::Mail;
use crate::score::Score;
use crate::sensing::InstrumentState;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) time: Nanos,
    pub(crate) ruts: Ruts,
    pub(crate) robots: Vec<RobotState>,
    pub(crate) faults: Faults,
    pub(crate) mail: Mail,
    pub(crate) warnings: Warnings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RobotState {
    pub(crate) body: headland_physics::State,
    pub(crate) helm: Helm,
    pub(crate) pilot: Option<Seat>,
    pub(crate) instruments: Vec<InstrumentState>,
    /// For the ideal IMU.
    pub(crate) base_velocity: LastVelocity,
    pub(crate) health: Health,
    pub(crate) score: Score,
}

/// A frame's velocity when it was last sampled.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LastVelocity {
    time: Nanos,
    velocity_mps: DVec3,
}

impl LastVelocity {
    /// Fills in the mean acceleration since the last sample, which is what a real IMU reports:
    /// it integrates between samples, so a short shock is neither missed nor blown up.
    pub(crate) fn differentiate(&mut self, time: Nanos, motion: Motion) -> Motion {
        let last =
            std::mem::replace(self, LastVelocity { time, velocity_mps: motion.velocity_mps });
        let acceleration_mps2 =
            (motion.velocity_mps - last.velocity_mps) / seconds(time - last.time);
        Motion { acceleration_mps2, ..motion }
    }
}

/// Warnings for the user. Each kind is given once per robot, however often it recurs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Warnings {
    given: BTreeSet<(String, String)>,
    pub(crate) fresh: Vec<String>,
}

impl Warnings {
    pub(crate) fn once(
        &mut self,
        time: Nanos,
        robot: &str,
        kind: &str,
        text: impl FnOnce() -> String,
    ) {
        if self.given.insert((robot.into(), kind.into())) {
            self.fresh.push(format!("at {:.2} s, {robot}: {}", seconds(time), text()));
        }
    }
}

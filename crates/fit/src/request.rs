//! What a user asks of a calibration.

use std::path::PathBuf;

use headland_load::Kinds;
use headland_model::robot::Fidelity;

use crate::log::{Input, TopicChoice};
use crate::meter::Meter;

/// What to fit, and to what.
#[derive(Clone, Debug)]
pub struct Request {
    /// A built-in name, a file, or `drive: {…}`.
    pub robot: String,
    /// Bags and CSV files.
    pub logs: Vec<PathBuf>,
    /// Of the model that is fitted.
    pub fidelity: Fidelity,
    /// A built-in name or a file.
    pub world: String,
    /// In place of the world's own.
    pub soil: Option<String>,
    /// The parameters' names. None, or `default` among them, stands for the usual ones.
    pub fit: Vec<String>,
    /// By default the wheel speeds, unless the logs or the parameters need the commands.
    pub input: Option<Input>,
    /// For bags whose topics' types and names do not say what they hold.
    pub topics: Vec<TopicChoice>,
    /// A motor's torque constant times its gear ratio. With it, a bag's efforts are amperes.
    pub nm_per_amp: Option<f64>,
    /// What is not compared, though the logs have it.
    pub ignore: Vec<Meter>,
    /// The most of the logs that is fitted to. By default 600 s, or 80 s with forces.
    pub limit_s: Option<f64>,
    /// The components that the robot's file may name.
    pub kinds: Kinds,
}

impl Request {
    /// The usual parameters, at `kinematic` fidelity on level ground.
    pub fn new(robot: &str, logs: &[PathBuf], kinds: &Kinds) -> Request {
        Request {
            kinds: kinds.clone(),
            robot: robot.into(),
            logs: logs.into(),
            fidelity: Fidelity::Kinematic,
            world: "flat".into(),
            soil: None,
            fit: Vec::new(),
            input: None,
            topics: Vec::new(),
            nm_per_amp: None,
            ignore: Vec::new(),
            limit_s: None,
        }
    }

    /// Those that are read from the logs.
    pub(crate) fn meters(&self) -> Vec<Meter> {
        let is_wanted = |it: &Meter| self.fidelity.has_forces() && !self.ignore.contains(it);
        Meter::ALL.into_iter().filter(is_wanted).collect()
    }
}

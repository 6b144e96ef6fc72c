//! A sweep's columns of figures: each robot's, and the time at which the run ended.

use std::collections::BTreeMap;

use headland_model::figures::{FIGURES, Threshold};
use headland_model::mishap::Mishap;
use headland_model::scenario::Model;
use headland_model::time::{Nanos, seconds};
use headland_sim::RobotSummary;

const TIME: &str = "sim_time_s";

/// Those of a scenario with this many robots.
pub(crate) fn names(robots: usize) -> Vec<String> {
    let figures = || FIGURES.iter().filter(|figure| !figure.needs_bag());
    let of_robot = |robot| figures().map(move |figure| name(robot, figure.name));
    (0..robots).flat_map(of_robot).chain([TIME.into()]).collect()
}

/// Those that a run has data for.
pub(crate) fn values(robots: &[RobotSummary], time: Nanos) -> BTreeMap<String, f64> {
    let values = robots.iter().enumerate().flat_map(|(robot, summary)| {
        summary.figures.iter().map(move |(figure, value)| (name(robot, figure), *value))
    });
    values.chain([(TIME.into(), seconds(time))]).collect()
}

/// A scenario's own requirements, each for every robot that it binds.
pub(crate) fn thresholds(model: &Model) -> Vec<Threshold> {
    let mut thresholds = Vec::new();
    for requirement in &model.requirements {
        for (robot, _) in model.robots.iter().enumerate().filter(|it| requirement.binds(&it.1.name))
        {
            let mut threshold = requirement.threshold.clone();
            threshold.figure = name(robot, &threshold.figure);
            thresholds.push(threshold);
        }
    }
    thresholds
}

pub(crate) fn is_mishap(name: &str) -> bool {
    Mishap::ALL.iter().any(|mishap| name.ends_with(mishap.figure()))
}

/// The first robot's have no prefix.
fn name(robot: usize, figure: &str) -> String {
    if robot == 0 { figure.into() } else { format!("robots.{robot}.{figure}") }
}

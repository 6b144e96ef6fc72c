//! What a scenario requires of its robots, and how a run did.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::table::{FIGURES, Figure};
use super::threshold::{Threshold, ThresholdError};

/// A threshold on a figure of one robot, or of every robot.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    /// Its name. `None` is every robot.
    pub robot: Option<String>,
    /// Without the robot's name.
    pub threshold: Threshold,
    /// Among [`FIGURES`].
    figure: usize,
}

impl Requirement {
    /// From a text such as `collisions == 0`. Before the figure may stand `NAME.` or `robots.NUMBER.`,
    /// for one of these robots.
    pub fn new(text: &str, robots: &[&str]) -> Result<Requirement, ThresholdError> {
        let (mut threshold, mut robot): (Threshold, _) = (text.parse()?, None);
        if let Some((prefix, figure)) = threshold.figure.clone().rsplit_once('.') {
            let numbered = || robots.get(prefix.strip_prefix("robots.")?.parse::<usize>().ok()?);
            let name = robots.iter().find(|it| **it == prefix).or_else(numbered);
            let unknown =
                || ThresholdError::Robot { name: prefix.into(), known: robots.join(", ") };
            (robot, threshold.figure) =
                (Some(name.ok_or_else(unknown)?.to_string()), figure.into());
        }
        let figure = threshold.position_in(FIGURES.iter().map(|it| it.name))?;
        if FIGURES[figure].needs_bag() {
            return Err(ThresholdError::OnlyOfBag(threshold.figure));
        }
        Ok(Requirement { robot, threshold, figure })
    }

    /// The one that it bounds.
    pub fn figure(&self) -> &'static Figure {
        &FIGURES[self.figure]
    }

    /// Whether the robot of this name has to meet it.
    pub fn binds(&self, robot: &str) -> bool {
        self.robot.as_ref().is_none_or(|name| name == robot)
    }
}

/// A moment of a run, and where a robot's base was then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// Since the run began.
    pub time_s: f64,
    /// In the world's frame.
    pub x_m: f64,
    /// Likewise.
    pub y_m: f64,
}

/// How one robot did against one requirement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Its name.
    pub robot: String,
    /// Such as `collisions == 0`.
    pub requirement: String,
    /// The figure's, if the run has the data for it.
    pub value: Option<f64>,
    /// Whether that meets the requirement.
    pub passed: bool,
    /// When it went from met to missed for the last time, if it ever was met.
    pub missed_since: Option<Spot>,
    /// When it was judged, unless the robot is not in the world.
    pub end: Option<Spot>,
}

impl fmt::Display for Spot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.2} s, at x = {:.2} m, y = {:.2} m", self.time_s, self.x_m, self.y_m)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Verdict { robot, requirement, value, passed, missed_since, end } = self;
        write!(out, "{robot} {} {requirement}: ", if *passed { "meets" } else { "fails" })?;
        let Some(end) = end else { return write!(out, "it is not in the world") };
        match (value.map(|it| it as f32), missed_since) {
            (None, _) => write!(out, "the run has no data for it, up to its end at {end}"),
            (Some(value), _) if *passed => write!(out, "it is {value}"),
            (Some(value), Some(since)) => write!(out, "it is {value}, and went wrong at {since}"),
            (Some(value), None) => {
                write!(out, "it is {value}, and was never met; the run ended at {end}")
            }
        }
    }
}

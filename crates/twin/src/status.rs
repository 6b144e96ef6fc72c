//! Whether robot and twin agree.

use std::fmt;

/// How the last stretch of the robot's drive compares with the twin's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// For this input.
    Waiting(String),
    /// What is lacking makes the estimates less certain.
    Agrees {
        /// The joint states have no effort, and the battery gives no current.
        lacks_torque: bool,
        /// There was no fix.
        lacks_gnss: bool,
    },
    /// In two stretches running.
    Disagrees(Disagreement),
}

/// What the twin cannot explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disagreement {
    /// The wheels do not turn as the commands would turn the twin's.
    Wheels,
    /// The robot slips more than the soil model holds for: it is stuck, or held.
    Slip,
    /// The motors' work.
    Work,
    /// The distance driven.
    Distance,
    /// How far the robot turned.
    Turn,
    /// A change of height that its pitch does not give.
    Climb,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Status::Waiting(input) => write!(out, "waiting for {input}"),
            Status::Agrees { lacks_torque, lacks_gnss } => {
                let note = match (lacks_torque, lacks_gnss) {
                    (false, false) => "",
                    (true, false) => ", but there is no effort or battery current",
                    (false, true) => ", but there is no GNSS",
                    (true, true) => ", but there is no GNSS, effort or battery current",
                };
                write!(out, "robot and twin agree{note}")
            }
            Status::Disagrees(how) => {
                let what = match how {
                    Disagreement::Wheels => "the wheels do not follow the command",
                    Disagreement::Slip => "it slips too much for the model: it is stuck, or held",
                    Disagreement::Work => "the twin's soil does not explain the motors' work",
                    Disagreement::Distance => {
                        "the twin's soil does not explain the distance driven"
                    }
                    Disagreement::Turn => "the twin's soil does not explain how the robot turns",
                    Disagreement::Climb => "the robot's height does not follow its pitch",
                };
                write!(out, "robot and twin disagree: {what}")
            }
        }
    }
}

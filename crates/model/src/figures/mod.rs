//! The figures of a robot's run. One table serves `run`, Python, sweeps, reports and requirements.
//!
//! A simulation feeds a [`Meter`] from its state, and a report feeds one from a bag's messages, so
//! each figure has one definition. A new figure is one row of [`FIGURES`].

mod meter;
mod requirement;
mod rows;
mod table;
mod tally;
mod threshold;
pub mod unit;

pub use meter::{BagMeter, Foot, Meter, Traction};
pub use requirement::{Requirement, Spot, Verdict};
pub use rows::AmongRows;
pub use table::{FIGURES, Figure, Group};
pub use tally::Tally;
pub use threshold::{Threshold, ThresholdError};

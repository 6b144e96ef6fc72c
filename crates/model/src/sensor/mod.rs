//! The figures of each kind of sensor, as a preset or a scenario gives them.

pub mod imaging;
pub mod navigation;

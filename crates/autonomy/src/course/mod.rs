//! A course that is known beforehand, whether given or planned, and driving it by GNSS.

mod coverage;
mod driver;
mod laps;
mod passes;
mod plan;
mod shaping;
mod stroke;
mod transit;
mod turn;

pub(crate) use driver::Driver;
pub use plan::Course;

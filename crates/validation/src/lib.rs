//! Experiments on the physics, through the stepping code that users run. The tests hold their
//! results to tolerances, and the `validate` binary plots them for `docs/validation.md`.

pub mod field;
pub mod rigs;
pub mod textbook;
mod trial;

pub use trial::{Trial, model, soil, twist};

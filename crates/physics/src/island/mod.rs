//! Bodies that may touch in a step, moved together. Islands share nothing that they change.

mod member;
mod partition;
mod point;
mod skyline;
mod solve;
mod step;
mod touch;

pub(crate) use member::Member;
pub(crate) use partition::Partition;
pub(crate) use step::{integrate, step};

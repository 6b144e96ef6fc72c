//! The replicas' step.

use headland_model::time::Nanos;

pub(crate) const STEP: Nanos = 5_000_000;

/// The start of each step between two times.
pub(crate) fn times(from: Nanos, to: Nanos) -> impl Iterator<Item = Nanos> {
    (from..to).step_by(STEP as usize)
}

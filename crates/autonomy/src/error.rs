//! Why a pilot cannot begin, or go on from where another left off.

/// A change that a pilot cannot make on its way. Its words follow "the pilot".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ResumeError {
    /// The datum or the heading differs.
    #[error("has placed itself from another `world.origin`")]
    Origin,
    /// The settings differ, and the pilot has stopped.
    #[error("has stopped for good, so its settings cannot change")]
    Stopped,
    /// A setting differs that its way through the rows depends on.
    #[error("is on its way, with another `side`, `bearing_deg`, `first_turn` or `row_spacing_m`")]
    Course,
    /// It is to follow fewer alleys than it has entered.
    #[error("has already left the last of these `alleys`")]
    Alleys,
}

/// Why no course can be planned, and what to change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(crate) String);

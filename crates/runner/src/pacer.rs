//! Ties simulated time to the wall clock.

use std::time::{Duration, Instant};

use headland_model::time::{Nanos, seconds};

/// A delay up to this is made up by running faster. The rest of a longer one is let go, so that a
/// process which was suspended does not race afterwards.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub struct Pacer {
    rate: f64,
    /// A simulated time, and the moment at which it is due.
    anchor: Option<(Nanos, Instant)>,
}

impl Pacer {
    /// `rate` is in simulated seconds per wall second. A negative one never waits, and 0 always does.
    pub fn new(rate: f64) -> Self {
        Self { rate, anchor: None }
    }

    /// How long after `now` the simulation may go on from `time`.
    pub fn wait(&mut self, time: Nanos, now: Instant) -> Duration {
        if self.rate < 0.0 {
            return Duration::ZERO;
        }
        let (anchor_time, anchor_due) = self.anchor.get_or_insert((time, now));
        let Ok(due) = Duration::try_from_secs_f64(seconds(time - *anchor_time) / self.rate) else {
            return Duration::MAX;
        };
        let elapsed = now.saturating_duration_since(*anchor_due);
        *anchor_due += elapsed.saturating_sub(due).saturating_sub(LONGEST_CATCH_UP);
        due.saturating_sub(elapsed)
    }

    /// How long before `now` it was due, after a [`Self::wait`] for this time that was over.
    pub fn delay(&self, time: Nanos, now: Instant) -> Duration {
        self.anchor.map_or(Duration::ZERO, |(anchor_time, anchor_due)| {
            let due = Duration::try_from_secs_f64(seconds(time - anchor_time) / self.rate);
            now.saturating_duration_since(anchor_due).saturating_sub(due.unwrap_or(Duration::MAX))
        })
    }
}

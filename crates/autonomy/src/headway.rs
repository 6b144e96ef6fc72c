//! Notices that a robot does not move as it is told to.

use headland_model::time::{NANOS_PER_SECOND, Nanos, seconds};
use serde::{Deserialize, Serialize};

use crate::localiser::Place;
use crate::velocity::Velocity;

/// A robot is stuck if it has not got this far, in m or rad, for commands that add up to this way and time.
const PROGRESS: f64 = 0.3;
const TRIED_M: f64 = 2.0;
const TRIED_S: f64 = 5.0;
/// A radian counts as this way.
const TURN_M: f64 = 0.7;
/// Spinning on would dig it in, so it rests for this long before it tries again.
const REST: Nanos = 10 * NANOS_PER_SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Headway {
    /// Where it last got to.
    mark: Option<Place>,
    /// The commands since then, as a way and as a time.
    tried: [f64; 2],
    /// It has been stuck, and has not moved since.
    pub(crate) is_stuck: bool,
    rests_until: Nanos,
}

impl Headway {
    /// Takes a command that is to hold for `period`, and returns the one to send.
    pub(crate) fn allow(
        &mut self,
        wish: Velocity,
        place: Place,
        [now, period]: [Nanos; 2],
    ) -> Velocity {
        let mark = *self.mark.get_or_insert(place);
        if mark.at_m.distance(place.at_m).max(mark.forward.distance(place.forward)) > PROGRESS {
            *self = Headway { mark: Some(place), ..Headway::default() };
        }
        if self.tried[0] > TRIED_M && self.tried[1] > TRIED_S {
            (self.tried, self.is_stuck, self.rests_until) = ([0.0; 2], true, now + REST);
        }
        if now < self.rests_until || wish == Velocity::default() {
            return Velocity::default();
        }
        self.tried[0] +=
            wish.speed_mps.abs().max(TURN_M * wish.yaw_rate_radps.abs()) * seconds(period);
        self.tried[1] += seconds(period);
        wish
    }
}

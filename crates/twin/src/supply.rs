//! What the battery has given in the last seconds.

use headland_messages::BatteryState;
use headland_model::series::TimeSeries;
use headland_model::time::{NANOS_PER_SECOND, Nanos, seconds};

use crate::recent::Recent;
use crate::step::{STEP, times};

/// A reading holds for this long.
const PATIENCE: Nanos = 3 * NANOS_PER_SECOND / 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Supply {
    /// Voltage times current, with the driver's sign.
    powers_w: Recent<f64>,
    /// ROS has the current negative while the battery discharges, but not every driver does.
    drains_positive: bool,
}

impl Supply {
    /// A robot that stands drains its battery unless it is being charged, which tells the sign.
    pub(crate) fn hear(&mut self, battery: &BatteryState, is_standing: bool) {
        let (time, power_w) = (battery.header.stamp.nanos(), battery.voltage * battery.current);
        let is_charged = matches!(
            battery.power_supply_status,
            BatteryState::POWER_SUPPLY_STATUS_CHARGING | BatteryState::POWER_SUPPLY_STATUS_FULL
        );
        // A driver that has no current gives NaN, or zero.
        if !power_w.is_normal() || is_standing && is_charged {
            return;
        }
        if is_standing {
            self.drains_positive = power_w > 0.0;
        }
        self.powers_w.restart_if_far(time, PATIENCE);
        self.powers_w.push(time, power_w.into());
    }

    pub(crate) fn drawn_j(&self, from: Nanos, to: Nanos) -> Option<f64> {
        self.powers_w.until(from).filter(|(time, _)| from - time < PATIENCE)?;
        let step_j = |time: Nanos| self.powers_w.at(time, |&it| it) * seconds(STEP.min(to - time));
        let sum_j: f64 = times(from, to).map(step_j).sum();
        Some(if self.drains_positive { sum_j } else { -sum_j })
    }
}

//! The battery, and where its energy went.

use headland_messages::{BatteryState, Energy};

use crate::series::Series;

/// A ledger counts from the start of its run. A bag that begins later has what came before taken off.
const BEGINNING_S: f64 = 1.0;

#[derive(Default)]
pub(crate) struct Power {
    pub voltage_v: Series,
    pub power_w: Series,
    /// From 0 to 1.
    pub charge: Series,
    /// The integral of the battery's power, by the trapezium rule.
    drawn_j: Option<f64>,
    last_reading: Option<(f64, f64)>,
    opening_j: Option<Vec<f64>>,
    ledger: Energy,
}

impl Power {
    pub(super) fn add_battery(&mut self, time_s: f64, battery: &BatteryState) {
        // The current is negative while the battery discharges.
        let power_w = -f64::from(battery.voltage) * f64::from(battery.current);
        self.voltage_v.push(time_s, battery.voltage.into());
        self.power_w.push(time_s, power_w);
        self.charge.push(time_s, battery.percentage.into());
        if power_w.is_finite()
            && let Some((last_s, last_w)) = self.last_reading.replace((time_s, power_w))
        {
            *self.drawn_j.get_or_insert(0.0) += last_w.midpoint(power_w) * (time_s - last_s);
        }
    }

    pub(super) fn add_ledger(&mut self, ledger: Energy) {
        let is_late = ledger.header.stamp.seconds() > BEGINNING_S;
        self.opening_j.get_or_insert_with(|| if is_late { ledger.joules.clone() } else { vec![] });
        self.ledger = ledger;
    }

    /// Each term's name and joules.
    pub(crate) fn ledger(&self) -> impl Iterator<Item = (&str, f64)> {
        let opening_j = self.opening_j.iter().flatten().chain(std::iter::repeat(&0.0));
        let joules = self.ledger.joules.iter().zip(opening_j).map(|(now, before)| now - before);
        self.ledger.names.iter().map(String::as_str).zip(joules)
    }

    pub(crate) fn energy_j(&self) -> Option<f64> {
        self.ledger().map(|(_, joules)| joules).reduce(|a, b| a + b).or(self.drawn_j)
    }
}

//! Motors and batteries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bound;
use crate::bounds::{fraction, non_negative, positive};

bound!(efficiency, "over 0 and at most 1", |x| x > 0.0 && x <= 1.0);

/// A DC motor with its driver and gearbox. Torques and speeds are the gearbox output's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    /// At the driver's current limit, after gear losses.
    #[serde(deserialize_with = "positive")]
    pub peak_torque_nm: f64,
    /// The highest speed with peak torque, at the battery's nominal voltage.
    #[serde(deserialize_with = "positive")]
    pub rated_speed_radps: f64,
    /// Greater than the rated speed.
    #[serde(deserialize_with = "positive")]
    pub no_load_speed_radps: f64,
    /// The share of the power that gets through the gears.
    #[serde(deserialize_with = "efficiency")]
    pub gear_efficiency: f64,
    /// Turns of the motor for one of the wheel or sprocket.
    #[serde(deserialize_with = "positive")]
    pub gear_ratio: f64,
    /// About the motor's own shaft.
    #[serde(deserialize_with = "non_negative")]
    pub rotor_inertia_kgm2: f64,
    /// What brushes, iron, seals and gears take with no load: a data sheet's no-load current, as a torque.
    #[serde(deserialize_with = "non_negative")]
    pub drag_torque_nm: f64,
}

/// A store of charge behind a resistance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Battery {
    /// It gives the shape of the voltage between full and empty.
    pub chemistry: Chemistry,
    /// The charge from full to empty.
    #[serde(deserialize_with = "positive")]
    pub capacity_ah: f64,
    /// The voltage that the motors are rated at.
    #[serde(deserialize_with = "positive")]
    pub nominal_voltage_v: f64,
    /// With no load, when full.
    #[serde(deserialize_with = "positive")]
    pub full_voltage_v: f64,
    /// With no load, when empty.
    #[serde(deserialize_with = "positive")]
    pub empty_voltage_v: f64,
    /// Below this, or when empty, the motors are cut off for good and the brakes close.
    #[serde(deserialize_with = "positive")]
    pub cutoff_voltage_v: f64,
    /// Internal: the voltage sags by this times the current.
    #[serde(deserialize_with = "non_negative")]
    pub resistance_ohm: f64,
    /// What computers and sensors draw.
    #[serde(deserialize_with = "non_negative")]
    pub electronics_w: f64,
    /// The state of charge at the start, from 0 to 1.
    #[serde(deserialize_with = "fraction")]
    pub charge: f64,
}

/// What a battery's cells are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Chemistry {
    /// Flooded, gel or AGM.
    #[default]
    LeadAcid,
    /// Cobalt oxide, in pouches.
    LithiumPolymer,
    /// Nickel, manganese and cobalt oxide.
    LithiumIon,
    /// LiFePO₄, whose voltage is nearly flat.
    LithiumIronPhosphate,
    /// NiMH.
    NickelMetalHydride,
}

impl Chemistry {
    /// A cell's nominal voltage, its cut-off, and its voltage at rest at equal steps from empty to full.
    /// They are typical of data sheets, as recalled.
    fn cell_v(self) -> (f64, f64, &'static [f64]) {
        match self {
            Chemistry::LeadAcid => (2.0, 20.0 / 12.0, &[23.0 / 12.0, 25.6 / 12.0]),
            Chemistry::LithiumPolymer => {
                (3.7, 3.0, &[3.27, 3.69, 3.73, 3.77, 3.8, 3.84, 3.87, 3.95, 4.02, 4.11, 4.2])
            }
            Chemistry::LithiumIon => {
                (3.6, 2.7, &[3.0, 3.4, 3.52, 3.6, 3.66, 3.73, 3.82, 3.91, 3.99, 4.08, 4.2])
            }
            Chemistry::LithiumIronPhosphate => {
                (3.2, 2.5, &[2.8, 3.2, 3.25, 3.28, 3.29, 3.3, 3.31, 3.32, 3.33, 3.34, 3.4])
            }
            Chemistry::NickelMetalHydride => {
                (1.2, 1.0, &[1.1, 1.2, 1.23, 1.25, 1.26, 1.27, 1.28, 1.29, 1.31, 1.34, 1.4])
            }
        }
    }

    /// The full, empty and cut-off voltages of a battery with this nominal one.
    pub fn voltages_v(self, nominal_v: f64) -> [f64; 3] {
        let (cell_v, cutoff_v, resting_v) = self.cell_v();
        [resting_v[resting_v.len() - 1], resting_v[0], cutoff_v].map(|it| it * (nominal_v / cell_v))
    }
}

impl Battery {
    /// With no load, at a charge from 0 to 1.
    #[inline]
    pub fn resting_v(&self, charge: f64) -> f64 {
        let (_, _, cell_v) = self.chemistry.cell_v();
        let last = cell_v.len() - 1;
        let place = charge * last as f64;
        let below = (place as usize).min(last - 1);
        let now_v = cell_v[below] + (cell_v[below + 1] - cell_v[below]) * (place - below as f64);
        let share = (now_v - cell_v[0]) / (cell_v[last] - cell_v[0]);
        self.empty_voltage_v + (self.full_voltage_v - self.empty_voltage_v) * share
    }
}

//! Farm tyres, beside the equation that Brixius (1987) fitted to field tests. ASABE D497 has it.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::errors::largest;
use crate::table::percent;
use crate::{Table, rigs};

/// The mobility numbers, Bn, at which each tyre is tried.
pub const MOBILITIES: [f64; 4] = [10.0, 17.0, 30.0, 60.0];
/// And the slips.
pub const SLIPS: [f64; 4] = [0.05, 0.1, 0.2, 0.3];

/// What a tyre is here for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// The step from cone index to soil is fitted on it.
    Fitted,
    /// It judges the model.
    Judged,
    /// It is far lighter than those that Brixius tested.
    Reported,
}

/// A tyre at a usual load and pressure.
pub struct Tyre {
    /// Its size. A radial's has an R.
    pub name: &'static str,
    /// What it is here for.
    pub role: Use,
    /// Its width, its diameter and its section's height.
    sizes_m: [f64; 3],
    load_n: f64,
    pressure_kpa: f64,
}

const fn tyre(
    name: &'static str,
    role: Use,
    sizes_m: [f64; 3],
    load_n: f64,
    pressure_kpa: f64,
) -> Tyre {
    Tyre { name, role, sizes_m, load_n, pressure_kpa }
}

/// From the lightest.
pub const TYRES: [Tyre; 7] = [
    tyre("6.5/80-12", Use::Reported, [0.165, 0.58, 0.13], 600.0, 100.0),
    tyre("9.5-16", Use::Fitted, [0.241, 0.845, 0.219], 5000.0, 140.0),
    tyre("12.4-24", Use::Judged, [0.315, 1.16, 0.275], 9300.0, 110.0),
    tyre("380/85R28", Use::Judged, [0.38, 1.357, 0.323], 15000.0, 110.0),
    tyre("18.4-38", Use::Judged, [0.467, 1.755, 0.395], 23400.0, 124.0),
    tyre("520/85R42", Use::Judged, [0.516, 1.951, 0.442], 30000.0, 100.0),
    tyre("710/70R38", Use::Fitted, [0.716, 1.959, 0.497], 40000.0, 80.0),
];

/// For each tyre, mobility number and slip: Brixius's pull over the load, and Headland's.
pub static PULLS: LazyLock<Vec<[[[f64; 2]; 4]; 4]>> =
    LazyLock::new(|| TYRES.par_iter().map(Tyre::pulls).collect());

impl Tyre {
    fn pulls(&self) -> [[[f64; 2]; 4]; 4] {
        let Tyre { sizes_m: [width_m, diameter_m, section_m], load_n, pressure_kpa, .. } = *self;
        let (construction, [rise, resistance]) =
            if self.name.contains('R') { ("radial", [10.5, 0.9]) } else { ("bias", [7.5, 1.0]) };
        let tow = |soil: &str, slip| {
            let tyre = format!(
                "pressure_kpa: {pressure_kpa}, section_height_m: {section_m}, construction: {construction}"
            );
            let wheel =
                format!("radius_m: {}, width_m: {width_m}, tyre: {{{tyre}}}", diameter_m / 2.0);
            rigs::tow(
                &format!("soil: {soil}, wheel: {{{wheel}}}, load_n: {load_n}, speed_mps: 1.5"),
                slip,
                0.0,
            )
        };
        let shape = (1.0 + 5.0 * tow("asphalt", 0.0).deflection_m / section_m)
            / (1.0 + 3.0 * width_m / diameter_m);
        MOBILITIES.map(|mobility| {
            let cone_index_kpa = mobility * load_n / (width_m * diameter_m * shape) / 1e3;
            SLIPS.map(|slip| {
                let gross = 0.88 * (1.0 - (-0.1 * mobility).exp()) * (1.0 - f64::exp(-rise * slip));
                let found =
                    tow(&format!("{{texture: loam, cone_index_kpa: {cone_index_kpa}}}"), slip);
                [
                    gross - resistance / mobility - 0.5 * slip / mobility.sqrt(),
                    found.pull_n / load_n,
                ]
            })
        })
    }
}

/// The largest error of the tyres that judge the model.
pub fn worst() -> f64 {
    let judged = TYRES.iter().zip(&*PULLS).filter(|it| it.0.role == Use::Judged);
    largest(judged.flat_map(|it| it.1.as_flattened()).map(|[expected, found]| found - expected))
}

/// The range of each tyre's errors over the slips, at each mobility number.
pub fn table() -> Table {
    let table =
        Table::new("Error of pull, in % of the load", MOBILITIES.map(|it| format!("Bn {it}")));
    TYRES.iter().zip(&*PULLS).fold(table, |table, (tyre, pulls)| {
        let cell = |pulls: [[f64; 2]; 4]| {
            let mut errors = pulls.map(|[expected, found]| found - expected);
            errors.sort_by(f64::total_cmp);
            format!("{} to {}", percent(errors[0]), percent(errors[3]))
        };
        let note = if tyre.role == Use::Fitted { " (fitted)" } else { "" };
        table.with(format!("{} at {} kN{note}", tyre.name, tyre.load_n / 1e3), pulls.map(cell))
    })
}

//! NASA's MGRU3 rover, driven up slopes of GRC-1 at Glenn Research Center.

use std::sync::LazyLock;

use headland_model::world::STANDARD_GRAVITY_MPS2;
use rayon::prelude::*;

use super::resistive;
use crate::table::percent;
use crate::{Table, Trial, field};

/// The slope in degrees, and the slip in the campaigns of 2022 and 2021. The second stopped at 25°.
/// As digitised in `sjtumsd/crm_sim_nasa_exp_scripts`.
pub const MEASURED: [(f64, [f64; 2]); 7] = [
    (0.0, [0.025, 0.032]),
    (5.0, [0.051, 0.052]),
    (10.0, [0.104, 0.135]),
    (15.0, [0.355, 0.434]),
    (20.0, [0.738, 0.756]),
    (25.0, [0.838, 0.885]),
    (30.0, [0.897, 0.897]),
];
const MASS_KG: f64 = 73.0;
const RADIUS_M: f64 = 0.25;
const WIDTH_M: f64 = 0.2;
const GROUSER_M: f64 = 0.025;

/// Headland's slip on each slope. The gauge and the wheelbase are estimates.
pub static HEADLAND: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let rover = format!(
        "mass_kg: {MASS_KG}, drive: {{gauge_m: 1.2, wheelbase_m: 1.5, wheel_radius_m: {RADIUS_M}, \
         width_m: {WIDTH_M}, grouser_height_m: {GROUSER_M}, grousers: 24}}"
    );
    let slip = |&(slope_deg, _): &(f64, _)| {
        // The real one's hull stands far higher than that of a box on wheels.
        let ground = format!(
            "terrain: {{soil: grc_1, slope_deg: {slope_deg}, effects: {{hull_drag: false}}}}"
        );
        field::loss(Trial::new(&rover, &ground), 0.2, 25.0)
    };
    MEASURED.par_iter().map(slip).collect()
});

/// The least slip, in whole percent, at which resistive force theory climbs each slope, or 1. The wheel
/// is a smooth one of the grousers' radius.
pub fn by_resistive_forces() -> [f64; 7] {
    let soil = crate::soil("grc_1");
    let scale_npm3 =
        resistive::scale_npm3(soil.density_kgpm3 * STANDARD_GRAVITY_MPS2, soil.friction);
    let wheel = resistive::Wheel {
        radius_m: RADIUS_M + GROUSER_M,
        width_m: WIDTH_M,
        friction: soil.friction,
        scale_npm3,
    };
    let load_n = MASS_KG * STANDARD_GRAVITY_MPS2 / 4.0;
    let pull = |slip: f64| {
        let at_tips = 1.0 - (1.0 - slip) * RADIUS_M / wheel.radius_m;
        wheel.under(load_n, at_tips, 0.0).pull_n / load_n
    };
    let pulls =
        Vec::from_iter((-10..100).map(|it| f64::from(it) / 100.0).map(|slip| (slip, pull(slip))));
    MEASURED.map(|(slope_deg, _)| {
        pulls.iter().find(|it| it.1 >= slope_deg.to_radians().tan()).map_or(1.0, |it| it.0)
    })
}

/// How far slips lie outside the two campaigns' band.
pub fn outside(slips: &[f64]) -> Vec<f64> {
    MEASURED
        .iter()
        .zip(slips)
        .map(|((_, [least, most]), it)| it - it.clamp(*least, *most))
        .collect()
}

pub(super) fn errors() -> Vec<f64> {
    outside(&HEADLAND)
}

/// The slips, measured and by both models.
pub fn table() -> Table {
    let band = |(_, [least, most]): (f64, [f64; 2])| {
        let [least, most] = [least, most].map(percent);
        if least == most { least } else { format!("{least} to {most}") }
    };
    Table::new("Slip in % on a slope of", MEASURED.map(|it| format!("{}°", it.0)))
        .with("MGRU3", MEASURED.map(band))
        .with("Headland", HEADLAND.iter().copied().map(percent))
        .with("Resistive force theory", by_resistive_forces().map(percent))
}

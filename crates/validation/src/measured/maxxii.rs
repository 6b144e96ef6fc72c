//! How wide the tracked MAXXII turns indoors (Focchi, Fontanelli, Stocco and Palopoli).

use std::sync::LazyLock;

use rayon::prelude::*;

use crate::table::fixed;
use crate::{Table, field};

/// The 10th and 90th percentiles of its effective gauge over its real one, where the belts' speeds differ
/// by over 0.15 m/s.
pub const MEASURED: [f64; 2] = [1.11, 1.31];
const GAUGE_M: f64 = 0.606;
/// The speeds of the outer and the inner belt, over the range that was measured.
const BELTS_MPS: [[f64; 2]; 6] =
    [[0.2, 0.0], [0.1, -0.1], [0.4, 0.2], [0.4, 0.0], [0.4, -0.2], [0.4, -0.4]];

/// Headland's at those speeds, with the contact of 0.5 by 0.1 m that the authors' own model has.
pub static HEADLAND: LazyLock<Vec<f64>> = LazyLock::new(|| factors(0.5));

fn factors(contact_m: f64) -> Vec<f64> {
    let robot = format!(
        "mass_kg: 61.05, drive: {{kind: tracks, gauge_m: {GAUGE_M}, wheelbase_m: {contact_m}, \
         wheel_radius_m: 0.0856, width_m: 0.1}}"
    );
    let factor = |&[outer_mps, inner_mps]: &[f64; 2]| {
        field::gauge_factor(
            &robot,
            "rigid",
            f64::midpoint(outer_mps, inner_mps),
            (outer_mps - inner_mps) / GAUGE_M,
        )
    };
    BELTS_MPS.par_iter().map(factor).collect()
}

/// Those, and the same if its tracks' whole length lay on the ground.
pub fn table() -> Table {
    let heading =
        |[outer_mps, inner_mps]: [f64; 2]| format!("{outer_mps} and {}", fixed(inner_mps, 1));
    Table::new("Belts' speeds, in m/s", BELTS_MPS.map(heading))
        .with("With 0.5 m on the ground", HEADLAND.iter().map(|&it| fixed(it, 2)))
        .with("With 0.7 m", factors(0.7).into_iter().map(|it| fixed(it, 2)))
}

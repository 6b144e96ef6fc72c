//! Catherine Pavlov's smooth wheel in dry sand, at Carnegie Mellon University.

use std::sync::LazyLock;

use headland_model::rig::Point;
use rayon::prelude::*;

use super::errors::{largest, median};
use super::resistive;
use crate::table::{fixed, percent};
use crate::{Table, rigs};

const RADIUS_M: f64 = 0.058;
const WIDTH_M: f64 = 0.05;
/// The plate tests' 17 kPa at 15 mm, as the straight line that resistive force theory needs.
const PLATE_PAPM: f64 = 17e3 / 0.015;

/// The load at each setting, and what was measured. Torque was not.
pub static MEASURED: LazyLock<Vec<(f64, Point)>> = LazyLock::new(|| {
    let rows = include_str!("../../data/cmu_wheel.csv").lines().filter(|it| !it.starts_with('#'));
    let row = |line: &str| {
        let cells: Vec<f64> = line.split(',').map(|it| it.parse().expect("a number")).collect();
        let [slip_angle_deg, slip, load_n, pull_n, side_n, sinkage_mm] = cells[..] else {
            panic!("`{line}` has not six figures")
        };
        (
            load_n,
            Point {
                slip,
                slip_angle_deg,
                pull_n,
                side_n,
                sinkage_m: sinkage_mm / 1e3,
                ..Point::default()
            },
        )
    };
    rows.map(row).collect()
});

/// Headland's results at the same settings.
pub static HEADLAND: LazyLock<Vec<Point>> = LazyLock::new(|| {
    let wheel = format!("wheel: {{radius_m: {RADIUS_M}, width_m: {WIDTH_M}, material: metal}}");
    let keys = |load_n| format!("soil: cmu_sand, {wheel}, speed_mps: 0.01, load_n: {load_n}");
    MEASURED
        .par_iter()
        .map(|(load_n, it)| rigs::tow(&keys(load_n), it.slip, it.slip_angle_deg))
        .collect()
});

/// Those of resistive force theory.
pub static RESISTIVE: LazyLock<Vec<Point>> = LazyLock::new(|| {
    let friction = crate::soil("cmu_sand").friction;
    let wheel =
        resistive::Wheel { radius_m: RADIUS_M, width_m: WIDTH_M, friction, scale_npm3: PLATE_PAPM };
    MEASURED.iter().map(|(load_n, it)| wheel.under(*load_n, it.slip, it.slip_angle_deg)).collect()
});

/// For each value of one setting, the median errors over the other: of pull and side force as shares of
/// the load, and of sinkage as a share of itself.
pub fn errors(found: &[Point], setting: fn(&Point) -> f64) -> Vec<(f64, [f64; 3])> {
    let mut values = Vec::from_iter(found.iter().map(setting));
    values.sort_by(f64::total_cmp);
    values.dedup();
    let error = |((load_n, real), found): (&(f64, Point), &Point), column: usize| {
        let [pull_n, side_n] = [found.pull_n - real.pull_n, found.side_n - real.side_n];
        [pull_n / load_n, side_n / load_n, found.sinkage_m / real.sinkage_m - 1.0][column].abs()
    };
    let at = |value| MEASURED.iter().zip(found).filter(move |it| setting(it.1) == value);
    values
        .into_iter()
        .map(|value| (value, [0, 1, 2].map(|column| median(at(value).map(|it| error(it, column))))))
        .collect()
}

/// The largest of those, over all slips and angles.
pub fn worst(found: &[Point]) -> [f64; 3] {
    let all = [errors(found, |it| it.slip), errors(found, |it| it.slip_angle_deg)].concat();
    [0, 1, 2].map(|column| largest(all.iter().map(|it| it.1[column])))
}

/// The errors at each slip, and at each angle.
pub fn tables() -> [Table; 2] {
    let table = |corner, setting: fn(&Point) -> f64, decimals| {
        let [own, other] = [&HEADLAND, &RESISTIVE].map(|it| errors(it, setting));
        let table = Table::new(corner, own.iter().map(|it| fixed(it.0, decimals)));
        ["Pull", "Side force", "Sinkage"].into_iter().enumerate().fold(
            table,
            |table, (column, name)| {
                let cell = |it: &(f64, [f64; 3])| percent(it.1[column]);
                let cells = own.iter().map(cell).zip(other.iter().map(cell));
                table.with(name, cells.map(|(own, other)| format!("{own} ({other})")))
            },
        )
    };
    [
        table("Error in % at a slip of", |it| it.slip, 2),
        table("Error in % at an angle of", |it| it.slip_angle_deg, 0),
    ]
}

//! Whole robots on slopes, in turns and at work.

use std::f64::consts::PI;

use headland_physics::Term;
use rayon::prelude::*;

use crate::table::{fixed, percent};
use crate::{Table, Trial, twist};

/// The built-in robots, as the page and as a scenario call them.
pub const ROBOTS: [(&str, &str); 2] = [("Polibot", "model: polibot"), ("CNRbot", "model: cnrbot")];
/// The grounds on which their steepest slopes are sought.
pub const GROUNDS: [&str; 11] = [
    "asphalt",
    "gravel",
    "turf",
    "stubble",
    "tilled",
    "mud",
    "grenville_loam",
    "sandy_loam",
    "dry_sand",
    "snow",
    "ice",
];
const CLIMBING_MPS: f64 = 0.2;
const ROW_M: f64 = 40.0;
const ROW_SPACING_M: f64 = 2.5;
const WORKING_MPS: f64 = 0.5;

pub(crate) fn slope(soil: &str, slope_deg: f64) -> String {
    format!("terrain: {{soil: {soil}, slope_deg: {slope_deg}}}")
}

/// The share of its speed that a robot loses in a steady climb, to slip or to its motors' limits.
/// 1 is a stall.
pub(crate) fn loss(mut trial: Trial, speed_mps: f64, settling_s: f64) -> f64 {
    let target = twist(speed_mps, 0.0);
    trial.drive(&target, settling_s);
    let [true_mps] = trial.mean(&target, 0.4 * settling_s, |it| [it.velocity_mps().x]);
    let is_upright = trial.pose().rotation.mul_vec3([0.0, 0.0, 1.0].into()).z > 0.5;
    if is_upright { (1.0 - true_mps / speed_mps).min(1.0) } else { 1.0 }
}

/// That of a robot with these keys, straight up a slope of this soil.
pub fn climbing_slip(robot: &str, soil: &str, slope_deg: f64) -> f64 {
    loss(Trial::new(robot, &slope(soil, slope_deg)), CLIMBING_MPS, 10.0)
}

/// Whether it keeps half of its speed.
pub fn climbs(robot: &str, soil: &str, slope_deg: f64) -> bool {
    climbing_slip(robot, soil, slope_deg) < 0.5
}

/// For each robot, the steepest slope that it [`climbs`] on each ground.
pub fn steepest_slopes() -> Table {
    let slopes_deg = Vec::from_iter((0..50).map(f64::from));
    let cell = |robot, soil| match slopes_deg.partition_point(|&it| climbs(robot, soil, it)) {
        0 => "stuck".into(),
        count => format!("{}°", count - 1),
    };
    let rows: Vec<_> =
        GROUNDS.par_iter().map(|it| (it, ROBOTS.map(|(_, keys)| cell(keys, it)))).collect();
    let table = Table::new("Steepest slope", ROBOTS.map(|it| it.0));
    rows.into_iter().fold(table, |table, (soil, cells)| table.with(format!("`{soil}`"), cells))
}

/// CNRbot's slip up 15° of `grenville_loam`, with its lugs and with smooth tyres.
pub fn cnrbot_slips() -> [f64; 2] {
    ["model: cnrbot", "model: cnrbot, drive: {grouser_height_m: 0}"]
        .map(|robot| climbing_slip(robot, "grenville_loam", 15.0))
}

/// The slip of a 250 kg robot on farm tyres, which tows 150 kg up 12° of `turf`.
pub fn towing_slip() -> f64 {
    let robot = format!(
        "urdf: '{}/data/tug.urdf.xacro', free: [hitch], drive: {{wheels: [front_left, front_right, \
         rear_left, rear_right], grouser_height_m: 0.025, tyre: {{pressure_kpa: 100, section_height_m: 0.13}}}}",
        env!("CARGO_MANIFEST_DIR")
    );
    loss(Trial::new(&robot, &slope("turf", 12.0)), 0.8, 8.0)
}

/// How many times wider than its real gauge a robot's seems in a steady turn.
pub fn gauge_factor(robot: &str, soil: &str, speed_mps: f64, yaw_rate_radps: f64) -> f64 {
    let (mut trial, target) =
        (Trial::new(robot, &slope(soil, 0.0)), twist(speed_mps, yaw_rate_radps));
    trial.drive(&target, 4.0);
    let rates = |it: &Trial| [it.odometry().yaw_rate_radps, it.base().angular_velocity_radps.z];
    let [encoder_radps, true_radps] = trial.mean(&target, 4.0, rates);
    encoder_radps / true_radps
}

/// Polibot's, at 0.3 m/s.
pub fn gauge_factors() -> Table {
    let soils = ["asphalt", "turf", "tilled", "sandy_loam", "dry_sand"];
    let table = Table::new("Commanded yaw rate", soils.map(|it| format!("`{it}`")));
    [0.2, 0.6].into_iter().fold(table, |table, rate| {
        let cell = |soil| fixed(gauge_factor("model: polibot", soil, 0.3, rate), 2);
        table.with(format!("{rate} rad/s"), soils.map(cell))
    })
}

/// The share of its weight that Polibot's belts and bearings lose as it rolls on a road.
pub fn polibot_resistance() -> f64 {
    let mut trial = Trial::new("model: polibot", "terrain: {soil: asphalt}");
    trial.drive(&twist(WORKING_MPS, 0.0), 10.0);
    let (ledger, weight_n) =
        (trial.ledger(), trial.footings().iter().map(|it| it.load_n).sum::<f64>());
    (ledger[Term::Belts] + ledger[Term::Bearings]) / trial.position_m().x / weight_n
}

/// Polibot's mean power, and its hours on a charge. It drives up a row on `turf`, turns into the next,
/// drives down that, and turns again, with its battery half full. `None` if its motors cannot turn it.
pub fn polibot_duty(slope_deg: f64, payload_kg: f64) -> Option<(f64, f64)> {
    let robot = format!(
        "model: polibot, payload_kg: {payload_kg}, battery: {{charge: 0.5}}, pose: {{x_m: -20}}"
    );
    let (mut trial, mut duration_s) = (Trial::new(&robot, &slope("turf", slope_deg)), 0.0);
    let turn = twist(0.3, 0.3 / (ROW_SPACING_M / 2.0));
    for heading_rad in [0.0, PI] {
        trial.drive(&twist(WORKING_MPS, 0.0), ROW_M / WORKING_MPS);
        duration_s += ROW_M / WORKING_MPS;
        let mut turned_rad = (trial.rpy_rad().z - heading_rad).sin().asin();
        while turned_rad < PI {
            turned_rad +=
                0.1 * trial.mean(&turn, 0.1, |it| [it.base().angular_velocity_radps.z])[0];
            duration_s += 0.1;
            if duration_s > 300.0 {
                return None;
            }
        }
    }
    let charge = trial.charge();
    Some((charge.drawn_j / duration_s, duration_s / 3600.0 / (0.5 - charge.share)))
}

/// That duty on three slopes, empty and with the full payload.
pub fn polibot_hours() -> Table {
    let slopes_deg = [0.0, 8.0, 15.0];
    let table = Table::new(
        "Polibot's power and hours",
        slopes_deg.map(|it| format!("Rows that rise {it}°")),
    );
    [("Empty", 0.0), ("With 50 kg", 50.0)].into_iter().fold(table, |table, (name, payload_kg)| {
        let duties: Vec<_> =
            slopes_deg.par_iter().map(|&it| polibot_duty(it, payload_kg)).collect();
        let cell = |(power_w, hours)| format!("{power_w:.0} W, {hours:.1} h");
        table.with(name, duties.into_iter().map(|it| it.map_or("stalls in the turn".into(), cell)))
    })
}

/// Where Polibot's battery's power goes at 0.5 m/s, straight and in a slight bend.
pub fn polibot_power() -> Table {
    let groups: [(&str, &[Term]); 4] = [
        ("Electronics", &[Term::Electronics]),
        ("Motors and gears", &[Term::Motors, Term::Gears, Term::Drivetrain]),
        ("Belts and bearings", &[Term::Belts, Term::Bearings]),
        ("Ground", &[Term::Slip, Term::Compaction, Term::Bulldozing]),
    ];
    let headings = groups.iter().map(|it| it.0).chain(["In all"]);
    let mut table = Table::new("Watts at 0.5 m/s", headings);
    for soil in ["asphalt", "turf", "sandy_loam"] {
        for (way, rate) in [("straight", 0.0), ("at 0.05 rad/s", 0.05)] {
            let (mut trial, target) =
                (Trial::new("model: polibot", &slope(soil, 0.0)), twist(WORKING_MPS, rate));
            let [before, after] = [4.0, 4.0].map(|duration_s| {
                trial.drive(&target, duration_s);
                let sums =
                    groups.iter().map(|it| it.1.iter().map(|&term| trial.ledger()[term]).sum());
                Vec::<f64>::from_iter(sums.chain([trial.charge().drawn_j]))
            });
            let cells =
                after.iter().zip(before).map(|(after, before)| fixed((after - before) / 4.0, 0));
            table = table.with(format!("`{soil}`, {way}"), cells);
        }
    }
    table
}

/// The climbs whose bounds come from a maker's figure or from Brixius's equation.
pub fn climbs_table() -> Table {
    let [lugged, smooth] = cnrbot_slips();
    Table::new("Climb", ["Slip, %"])
        .with("CNRbot up 15° of `grenville_loam`", [percent(lugged)])
        .with("The same on smooth tyres", [percent(smooth)])
        .with(
            "A robot of 250 kg on farm tyres, towing 150 kg up 12° of `turf`",
            [percent(towing_slip())],
        )
}

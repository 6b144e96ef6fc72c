//! Experiments on `headland rig`.

use headland_model::rig::Point;

use crate::Table;
use crate::table::fixed;
use crate::textbook::{self, Performance, Specimen};

/// The wheel that is set beside the textbook's.
pub const WHEEL: Specimen = Specimen { length_m: 0.127, width_m: 0.1, load_n: 300.0 };
/// Under Polibot's ground pressure, but three times as long: the closed forms have no approach ramp.
pub const TRACK: Specimen = Specimen { length_m: 2.0, width_m: 0.12, load_n: 1886.0 };
const ROLLER_RADIUS_M: f64 = 0.05;

/// What a rig with these keys measures at one slip and angle.
pub fn tow(keys: &str, slip: f64, slip_angle_deg: f64) -> Point {
    let rig = headland_load::rig_from_text(&format!("{{{keys}}}"));
    headland_physics::rig::point(&rig.unwrap_or_else(|it| panic!("{it}")), slip, slip_angle_deg)
}

/// The classic model alone: nearly no rebound, and none of the additions.
fn classic(soil: &str, specimen: &str, load_n: f64, slip: f64) -> Point {
    let effects = "bulldozing: false, grousers: false, slip_sinkage: false, patch_size: false";
    let soil = format!("base: {soil}, elastic_stiffness_papm: 1.0e+9");
    tow(
        &format!("soil: {{{soil}}}, effects: {{{effects}}}, {specimen}, load_n: {load_n}"),
        slip,
        0.0,
    )
}

/// The textbook's steady state of [`WHEEL`], and Headland's.
pub fn wheel(soil: &str, slip: f64) -> [Performance; 2] {
    let Specimen { length_m, width_m, load_n } = WHEEL;
    let wheel = format!("wheel: {{radius_m: {length_m}, width_m: {width_m}, material: metal}}");
    let Point { sinkage_m, pull_n, torque_nm, .. } = classic(soil, &wheel, load_n, slip);
    let expected = textbook::wheel(&crate::soil(soil), WHEEL, slip);
    [expected, Performance { sinkage_m, pull_n, effort: torque_nm }]
}

/// The same of [`TRACK`], with a belt that loses nothing.
pub fn track(soil: &str, slip: f64) -> [Performance; 2] {
    let Specimen { length_m, width_m, load_n } = TRACK;
    let track = format!(
        "track: {{length_m: {length_m}, width_m: {width_m}, radius_m: {ROLLER_RADIUS_M}, \
         approach_deg: 10, belt_thickness_m: 0, rolling_resistance: 0}}"
    );
    let Point { sinkage_m, pull_n, torque_nm, .. } = classic(soil, &track, load_n, slip);
    let expected = textbook::track(&crate::soil(soil), TRACK, slip);
    [expected, Performance { sinkage_m, pull_n, effort: torque_nm / ROLLER_RADIUS_M }]
}

/// The wheel, and then the track, beside the textbook's.
pub fn table() -> Table {
    let headings = ["Sinkage, mm", "Pull, N", "Torque, N m; or thrust, N"];
    let mut table = Table::new("Textbook, then Headland", headings);
    let wheels = ["sandy_loam", "dry_sand"].into_iter().flat_map(|soil| {
        [0.05, 0.2, 0.6].map(|slip| (format!("Wheel on `{soil}`, slip {slip}"), wheel(soil, slip)))
    });
    let tracks = [0.02, 0.2, 0.6]
        .map(|slip| (format!("Track on `dry_sand`, slip {slip}"), track("dry_sand", slip)));
    for (name, both) in wheels.chain(tracks) {
        let [expected, found] = both.map(|it| [it.sinkage_m * 1e3, it.pull_n, it.effort]);
        let cell = |it: usize| format!("{} / {}", fixed(expected[it], 1), fixed(found[it], 1));
        table = table.with(name, [0, 1, 2].map(cell));
    }
    table
}

//! The ledger and the battery.

use headland_physics::{Target, Term};
use headland_validation::{Trial, twist};

use crate::{ROBOTS, assert_within};

#[test]
fn the_ledger_closes_on_every_ground() {
    let wall = "objects: [{box_m: [0.2, 20, 3], pose: {x_m: 2, z_m: 1.5}}]";
    let rough = "terrain: {soil: sandy_loam, slope_deg: 4, roughness_m: 0.02}";
    for robot in ROBOTS {
        for world in ["terrain: {slope_deg: 10}", rough, "terrain: {soil: dry_sand}", wall] {
            let mut trial = Trial::new(robot, world);
            for (speed_mps, rate_radps) in [(0.5, 0.0), (0.4, 0.5), (0.0, 0.0), (0.5, -0.2)] {
                trial.drive(&twist(speed_mps, rate_radps), 4.0);
            }
            let ledger = trial.ledger();
            assert_within(
                ledger.mechanical_j(),
                ledger[Term::Shaft],
                0.01,
                &format!("{robot} {world} {ledger:?}"),
            );
            let sinks_j: f64 = Term::SINKS.iter().map(|&term| ledger[term]).sum();
            assert_within(sinks_j, trial.charge().drawn_j, 0.005, "the battery");
            for term in [Term::Motors, Term::Gears, Term::Slip] {
                assert!(ledger[term] > 0.0, "{robot} {world}: {term:?} in {ledger:?}");
            }
            assert_eq!(ledger[Term::Collisions] > 0.0, world == wall, "{robot} {world} {ledger:?}");
        }
    }
}

#[test]
fn climbing_costs_the_weight_times_the_height_through_the_gears() {
    let mut trial = Trial::new("model: polibot", "terrain: {slope_deg: 20}");
    let start_m = trial.position_m();
    trial.drive(&twist(0.4, 0.0), 20.0);
    let (ledger, lifted_j) = (trial.ledger(), 125.0 * 9.80665 * (trial.position_m() - start_m).z);
    assert_within(ledger[Term::Height], lifted_j, 0.002, "the height");
    let rolled_j = ledger[Term::Belts] + ledger[Term::Bearings];
    assert_within(ledger[Term::Shaft] - rolled_j, lifted_j, 0.02, "the shafts");
    let geared_j = ledger[Term::Shaft] + ledger[Term::Drivetrain];
    assert_within(geared_j / (geared_j + ledger[Term::Gears]), 0.838, 0.002, "the efficiency");
    assert_within(ledger[Term::Electronics], 80.0 * 20.0, 1e-9, "the electronics");
}

#[test]
fn the_battery_sags_under_load_and_cuts_off_when_empty() {
    let mut trial = Trial::new(
        "model: polibot, battery: {capacity_ah: 0.05, chemistry: lead_acid, resistance_ohm: 0.025}",
        "terrain: {slope_deg: 20}",
    );
    trial.drive(&Target::default(), 0.5);
    let resting = *trial.charge();
    assert_within(resting.current_a, 80.0 / resting.voltage_v, 0.01, "the idle current");
    trial.drive(&twist(0.5, 0.0), 3.0);
    let loaded = *trial.charge();
    assert_within(
        loaded.voltage_v,
        23.0 + 2.6 * loaded.share - 0.025 * loaded.current_a,
        1e-9,
        "the voltage",
    );
    assert!(loaded.current_a > 12.0 && !loaded.is_cut_off);
    trial.drive(&twist(0.5, 0.0), 20.0);
    assert!(trial.charge().is_cut_off && trial.velocity_mps().length() < 1e-4);
    assert_within(trial.charge().drawn_j, 0.05 * 3600.0 * 24.0, 0.02, "the energy that it held");
}

#[test]
fn each_chemistry_gives_about_its_rated_energy_along_its_own_curve() {
    // A cell's voltage when full and when half empty, over its nominal one.
    let cells = [
        ("lead_acid", 2.13 / 2.0, 2.03 / 2.0),
        ("lithium_polymer", 4.2 / 3.7, 3.84 / 3.7),
        ("lithium_ion", 4.2 / 3.6, 3.73 / 3.6),
        ("lithium_iron_phosphate", 3.4 / 3.2, 3.3 / 3.2),
        ("nickel_metal_hydride", 1.4 / 1.2, 1.27 / 1.2),
    ];
    for (chemistry, full, half) in cells {
        let battery = format!("chemistry: {chemistry}, capacity_ah: 0.01, resistance_ohm: 0");
        let mut trial = Trial::new(&format!("model: polibot, battery: {{{battery}}}"), "");
        let mut curve = Vec::new();
        trial.watch(&Target::default(), 12.0, |it, _| curve.push(*it.charge()));
        let at = |share| curve.iter().find(|it| it.share <= share).unwrap();
        assert_within(at(1.0).voltage_v, 24.0 * full, 0.005, chemistry);
        assert_within(at(0.5).voltage_v, 24.0 * half, 0.005, chemistry);
        assert_within(at(0.001).drawn_j, 0.01 * 3600.0 * 24.0, 0.06, chemistry);
    }
}

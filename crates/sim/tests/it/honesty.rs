//! A run says when it should not be trusted.

use headland_messages::TerrainContacts;
use headland_sim::{ChannelKind, Failure};

use crate::bench::{BLIND, Bench, typed};

fn driving(world: &str, robot: &str) -> Bench {
    Bench::new(&format!(
        "world: {{{world}}}\nrobots: [{{{robot}, sensors: {{{BLIND}}}, commands: [{{speed_mps: 0.5}}]}}]"
    ))
}

fn contacts(bench: &Bench) -> TerrainContacts {
    typed(bench.on(|kind| kind == ChannelKind::Contacts).pop().unwrap())
}

#[test]
fn contacts_carry_the_weight_and_are_valid_on_loam() {
    let mut bench = driving("terrain: {soil: sandy_loam}", "model: polibot");
    let tracks = contacts(bench.until(3.0)).contacts;
    let weight_n = bench.simulation.summary()[0].mass_kg * 9.80665;
    assert!((tracks.iter().map(|it| it.load_n).sum::<f64>() / weight_n - 1.0).abs() < 0.02);
    assert!(
        tracks.iter().all(|it| it.valid && it.sinkage_m > 0.0 && it.slip.abs() < 0.02),
        "{tracks:?}"
    );
    assert_eq!((bench.troubles(), bench.simulation.take_warnings()), Default::default());
}

#[test]
fn a_robot_that_digs_in_is_reported_on_the_topic_in_diagnostics_and_in_a_warning() {
    let mut bench = driving("terrain: {soil: dry_sand, slope_deg: 20}", "model: cnrbot");
    let wheels = contacts(bench.until(3.0)).contacts;
    assert!(wheels.iter().any(|it| !it.valid && it.reason.contains("slip")), "{wheels:?}");
    assert!(bench.troubles().contains("beyond the soil model's range"));
    assert!(bench.simulation.take_warnings().concat().contains("dry_sand"));
}

#[test]
fn a_robot_past_the_edge_is_reported_and_does_not_fall() {
    let mut bench = driving("terrain: {size_m: [4, 4]}", "model: polibot");
    let height_m = bench.at_m(0).z;
    assert!(bench.until(8.0).troubles().contains("edge"));
    assert!(bench.simulation.take_warnings().concat().contains("edge at x = 2.0 m"));
    assert!(bench.at_m(0).x > 3.5 && (bench.at_m(0).z - height_m).abs() < 0.01);
}

#[test]
fn a_run_that_diverges_says_where() {
    let mut simulation = driving("", "model: cnrbot, pose: {x_m: 7}").simulation;
    let mut motion = simulation.motion(0);
    motion.velocity_mps.x = f64::NAN;
    simulation.set_motion(0, &motion);
    let failure = simulation.step().unwrap_err();
    assert!(matches!(failure, Failure::Diverged { .. }), "{failure}");
    assert!(failure.to_string().contains("cnrbot was last at x = 7.00 m"), "{failure}");
}

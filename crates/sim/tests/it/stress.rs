//! Seeded random scenarios, with drops, rollovers and wall hits. `HEADLAND_STRESS` sets how many.

use headland_model::geometry::DVec3;
use headland_model::id::LinkId;
use headland_model::random::Stream;
use headland_model::time::nanos;
use headland_sim::Simulation;
use rayon::prelude::*;

use crate::bench::BLIND;

const WALL_X_M: f64 = 2.0;
const SOILS: [&str; 12] = [
    "rigid",
    "rigid",
    "dry_sand",
    "sandy_loam",
    "heavy_clay",
    "lean_clay",
    "snow",
    "lunar_regolith",
    "turf",
    "mud",
    "gravel",
    "grc_3",
];

/// A scenario, and the speed at which its robot is thrown at the wall.
fn scenario(seed: u64) -> (String, f64) {
    let mut draws = Stream::new(seed).named("stress").at(0);
    let mut between = |low: f64, high: f64| low + (high - low) * draws.uniform();
    let mut one_of = |all: &[&'static str]| all[between(0.0, all.len() as f64) as usize];
    let (robot, soil) = (one_of(&["polibot", "cnrbot"]), one_of(&SOILS));
    let fidelity = one_of(&["full", "full", "full", "rigid", "kinematic"]);
    let (step_s, gravity) =
        (one_of(&["0.001", "0.002", "0.005", "0.01"]), one_of(&["9.81", "9.81", "1.62"]));
    let is_dropped = fidelity != "kinematic" && between(0.0, 1.0) < 0.5;
    let drop = format!(
        ", z_m: {}, roll_deg: {}, pitch_deg: {}",
        between(1.6, 2.6),
        between(-180.0, 180.0),
        between(-90.0, 90.0)
    );
    let commands = [0.0, 0.8, 1.6].map(|at_s| {
        let (speed_mps, yaw_rate_radps) = (between(-1.5, 3.0), between(-2.0, 2.0));
        format!("{{at_s: {at_s}, speed_mps: {speed_mps}, yaw_rate_radps: {yaw_rate_radps}}}")
    });
    let yaml = format!(
        "seed: {seed}
step_s: {step_s}
world:
  gravity_mps2: {gravity}
  terrain: {{size_m: [40, 40], soil: {soil}, slope_deg: {}, roughness_m: {}}}
  objects: [{{box_m: [0.05, 40, 20], pose: {{x_m: {WALL_X_M}, z_m: 0}}}}]
robots:
  - model: {robot}
    fidelity: {fidelity}
    payload_kg: {}
    pose: {{yaw_deg: {}{}}}
    sensors: {{{BLIND}, gnss: {{enabled: false}}}}
    commands: [{}]",
        between(-35.0, 35.0),
        between(-0.03, 0.05).max(0.0),
        between(-30.0, 50.0).max(0.0),
        between(-180.0, 180.0),
        if is_dropped { &drop } else { "" },
        commands.join(", "),
    );
    (yaml, if is_dropped { between(0.0, 5.0) } else { 0.0 })
}

fn check(seed: u64) -> Result<(), String> {
    let (yaml, throw_mps) = scenario(seed);
    let model =
        headland_load::scenario_from_text(&yaml, &[], &headland_components::Registry::built_in())
            .map_err(|it| it.to_string())?
            .model;
    let (world, has_forces) = (model.world.clone(), model.robots[0].fidelity.has_forces());
    // A fall from this height can bury a robot in snow.
    let deepest_m = if world.soils.soils[0].name == "snow" { 1.0 } else { 0.5 };
    let mut simulation = Simulation::new(model, 1).map_err(|it| it.to_string())?;
    simulation.want(|_| false);
    let mut motion = simulation.physics().vehicles()[0].motion(LinkId::BASE);
    motion.velocity_mps = DVec3::X * throw_mps;
    simulation.set_motion(simulation.model().robots[0].id(), &motion);
    while simulation.time() < nanos(2.5) {
        simulation.step().map_err(|it| it.to_string())?;
        simulation.drain().for_each(drop);
        if simulation.time() % nanos(0.05) != 0 {
            continue;
        }
        let (at_m, summary) =
            (simulation.physics().vehicles()[0].pose().translation, simulation.summary().remove(0));
        let ledger_j = &summary.energy_ledger_j;
        let gained_j =
            ledger_j["height"] + ledger_j["motion"] + ledger_j["springs"] - ledger_j["shaft"];
        // The ground under a parked robot holds a little energy that the ledger does not know of.
        let allowed_j = 0.005 * summary.mass_kg * 9.81 + 0.01 * ledger_j["shaft"].abs();
        let rules = [
            (at_m.x < WALL_X_M, "is through the wall"),
            (at_m.z > world.relief.height_m(at_m.truncate()) - deepest_m, "is under the ground"),
            (ledger_j.values().all(|it| it.is_finite()), "has a ledger that is not finite"),
            (!has_forces || gained_j < allowed_j, "has energy from nowhere"),
        ];
        if let Some((_, broken)) = rules.into_iter().find(|(holds, _)| !holds) {
            return Err(format!(
                "at {} ns it {broken}: {at_m}, {gained_j:.1} J",
                simulation.time()
            ));
        }
    }
    Ok(())
}

#[test]
fn five_hundred_random_scenarios_stay_sound() {
    let scenarios = std::env::var("HEADLAND_STRESS").map_or(500, |it| it.parse().unwrap());
    let failure = |seed| check(seed).err().map(|cause| format!("{cause}\n{}\n", scenario(seed).0));
    let failures: Vec<String> = (0..scenarios).into_par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

//! Robots share one world.

use headland_messages::{Image, LaserScan};

use crate::bench::{BLIND, Bench};

#[test]
fn robots_of_any_fidelity_collide_and_neither_passes_through_the_other() {
    for fidelity in ["full", "rigid", "kinematic"] {
        let mut bench = Bench::new(&format!(
            "world: flat
robots:
  - {{model: polibot, pose: {{x_m: 0}}, sensors: {{{BLIND}}}, commands: [{{speed_mps: 0.4}}]}}
  - {{model: cnrbot, pose: {{x_m: 2.2, yaw_deg: 180}}, fidelity: {fidelity}, sensors: {{{BLIND}}},
     commands: [{{speed_mps: 0.4}}]}}"
        ));
        let gap_m = bench.until(3.0).at_m(1).x - bench.at_m(0).x;
        assert!((0.6..1.5).contains(&gap_m), "{fidelity}: {gap_m}");
        assert!(bench.simulation.summary()[0].collisions > 0, "{fidelity}");
    }
}

#[test]
fn a_lidar_and_a_camera_see_another_robot() {
    let mut bench = Bench::new(&format!(
        "world: flat
robots:
  - pose: {{x_m: 0}}
    sensors:
      lidar: {{enabled: false}}
      low: {{preset: scanner_2d, noise: false, pose: {{x_m: 0.7, z_m: 0.3}}}}
      camera: {{has_colour: false, depth: {{width: 64, height: 48}}, noise: false}}
  - {{pose: {{x_m: 3}}, fidelity: kinematic, sensors: {{{BLIND}}}}}"
    ));
    let scan = bench.until(0.3).read::<LaserScan>("scan").pop().unwrap();
    let nearest_m = scan.ranges[scan.ranges.len() / 2];
    assert!((1.6..2.3).contains(&nearest_m), "{nearest_m}");
    // The other's mast is as high as the camera, and nothing else in this world is above the horizon.
    let depth = bench.read::<Image>("depth").pop().unwrap().data;
    let upper_mm = depth[..depth.len() / 2].as_chunks().0.iter().map(|&it| u16::from_le_bytes(it));
    assert!(upper_mm.into_iter().any(|mm| (2400..3000).contains(&mm)));
}

#[test]
fn a_robot_rolls_easier_in_anothers_ruts() {
    let compaction_j = |leader_y_m: f64| {
        let mut bench = Bench::new(&format!(
            "world: {{terrain: {{soil: {{base: dry_sand, flows: false}}}}}}
robots:
  - {{pose: {{x_m: 0}}, sensors: {{{BLIND}}}, commands: [{{speed_mps: 0.8}}]}}
  - {{pose: {{x_m: 1.5, y_m: {leader_y_m}}}, sensors: {{{BLIND}}}, commands: [{{speed_mps: 0.8}}]}}"
        ));
        // By then it has climbed out of the dent that the leader made when it set off.
        let [before, after] =
            [4.5, 6.0].map(
                |time_s| bench.until(time_s).simulation.summary()[0].energy_ledger_j["compaction"],
            );
        after - before
    };
    let (behind_j, alone_j) = (compaction_j(0.0), compaction_j(3.0));
    assert!(behind_j < 0.2 * alone_j, "{behind_j} {alone_j}");
}

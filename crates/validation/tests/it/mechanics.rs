//! The multibody solver against conservation laws, and the robots against their published figures.

use std::sync::Arc;

use headland_model::geometry::{DMat3, DVec3, Motion, Pose};
use headland_model::scenario::{Model, Start};
use headland_physics::{Impairment, JointGoal, Target, Term};
use headland_validation::{Trial, model};

use crate::{ROBOTS, assert_within};

#[test]
fn polibot_has_its_published_mass_centre_and_inertia() {
    let trial = Trial::new("model: polibot", "");
    let tree = &trial.robot().tree;
    let whole = tree.inertial();
    assert_within(whole.mass_kg, 125.0, 1e-9, "the mass");
    let axle_m =
        tree.root_from_links(|_| 0.0)[trial.joint_named("left_sprocket_joint")].translation;
    assert_within(whole.centre_m.x - axle_m.x, 0.040, 1e-4, "ahead of the drive axle");
    assert_within(
        trial.position_m().z + whole.centre_m.z,
        0.242,
        0.005,
        "above the ground, at rest",
    );
    let published = DMat3::from_cols_array(&[
        14.264, 7.21e-5, 7.21e-5, 7.21e-5, 11.628, 3.09e-5, 7.21e-5, 3.09e-5, 10.811,
    ]);
    assert!(whole.inertia_kgm2.abs_diff_eq(published, 1e-5), "{}", whole.inertia_kgm2);
}

#[test]
fn the_ground_carries_the_weight_with_its_payload_in_any_gravity() {
    for (robot, mass_kg) in ROBOTS.into_iter().zip([155.0, 150.0]) {
        for fidelity in ["kinematic", "rigid", "full"] {
            let mut trial = Trial::new(
                &format!("{robot}, payload_kg: 30, fidelity: {fidelity}"),
                "gravity_mps2: 1.62",
            );
            trial.drive(&Target::default(), 1.0);
            let load_n: f64 = trial.footings().iter().map(|it| it.load_n).sum();
            assert_within(load_n, mass_kg * 1.62, 0.001, robot);
        }
    }
}

/// Linear and angular momentum, summed over the links with no help from the solver.
fn momentum(trial: &Trial) -> [DVec3; 2] {
    let links = trial.robot().tree.links.entries();
    links.fold([DVec3::ZERO; 2], |[linear, angular], (index, link)| {
        let motion = trial.motion(index);
        let placed = link.inertial.transformed(motion.world_from_frame);
        let centre = motion.of_fixed_frame(Pose::from_translation(link.inertial.centre_m));
        let own = placed.mass_kg * centre.velocity_mps;
        [
            linear + own,
            angular
                + placed.centre_m.cross(own)
                + placed.inertia_kgm2 * motion.angular_velocity_radps,
        ]
    })
}

/// A robot that tumbles in weightlessness, with no friction or motor in its joints.
fn tumbling(robot: &str, step: i64) -> (Trial, Target) {
    let mut model = Model { step, ..model(robot, "") };
    Arc::make_mut(&mut model.world).gravity_mps2 = 0.0;
    model.robots[0].start = Start::Released(Pose::translation(0.0, 0.0, 10.0));
    let body = Arc::make_mut(&mut model.robots[0].robot);
    (body.drive.motor.rotor_inertia_kgm2, body.drive.motor.drag_torque_nm) = (0.0, 0.0);
    body.drive.steering_motor.rotor_inertia_kgm2 = 0.0;
    body.springs.iter_mut().for_each(|spring| spring.damping_nspm = 0.0);
    body.tree
        .links
        .iter_mut()
        .flat_map(|link| &mut link.joint)
        .for_each(|joint| joint.damping = 0.0);
    let mut trial = Trial::of(model);
    trial.impair(|_| Some(Impairment::Dead));
    let (velocity_mps, angular_velocity_radps) =
        (DVec3::new(1.0, -2.0, 0.5), DVec3::new(2.0, -3.0, 1.5));
    let thrown = Motion { velocity_mps, angular_velocity_radps, ..trial.base() };
    trial.teleport(&thrown);
    let free = trial.actuated_joints().map(|joint| (joint, JointGoal::TorqueNm(0.0)));
    let target = Target::Joints(free.collect());
    (trial, target)
}

#[test]
fn a_tumbling_robot_keeps_its_momentum_and_energy_ever_better_as_the_step_shrinks() {
    for robot in ROBOTS {
        let [coarse, fine] = [1_000_000, 100_000].map(|step| {
            let (mut trial, target) = tumbling(robot, step);
            let before = momentum(&trial);
            trial.drive(&target, 2.0);
            let (after, ledger) = (momentum(&trial), trial.ledger());
            assert_eq!(ledger[Term::Shaft], 0.0);
            [
                after[0].distance(before[0]),
                after[1].distance(before[1]),
                ledger.mechanical_j().abs(),
            ]
        });
        // The momenta are about 280 kg m/s and 2,800 kg m²/s, and the energy 400 J.
        for (index, limit) in [0.02, 0.3, 0.05].into_iter().enumerate() {
            assert!(
                fine[index] < limit && fine[index] < coarse[index] / 5.0,
                "{robot}: {coarse:?}, {fine:?}"
            );
        }
    }
}

#[test]
fn a_robot_dropped_on_any_side_comes_to_rest_above_the_ground() {
    for (robot, step) in ROBOTS.into_iter().flat_map(|it| [(it, 1_000_000), (it, 5_000_000)]) {
        for (roll_deg, pitch_deg, soil) in
            [(0, 0, "rigid"), (80, 0, "rigid"), (170, 30, "rigid"), (20, 70, "dry_sand")]
        {
            let robot = format!(
                "{robot}, pose: {{z_m: 1.5, roll_deg: {roll_deg}, pitch_deg: {pitch_deg}}}"
            );
            let mut trial =
                Trial::of(Model { step, ..model(&robot, &format!("terrain: {{soil: {soil}}}")) });
            trial.watch(&Target::default(), 10.0, |it, _| {
                let ledger = it.ledger();
                assert!(
                    ledger[Term::Height] + ledger[Term::Motion] + ledger[Term::Springs] < 1.0,
                    "{robot} gained energy"
                );
            });
            let base = trial.base();
            assert!(
                base.velocity_mps.length() < 1e-3 && base.world_from_frame.translation.z > 0.05,
                "{robot} {step}: {base:?}"
            );
        }
    }
}

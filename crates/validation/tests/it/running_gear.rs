//! Polibot's suspension and CNRbot's rockers.

use headland_physics::{Coordinate, Guide, Target};
use headland_validation::{Trial, twist};

use crate::assert_within;

/// Polibot with its hull clamped in the air.
fn on_a_stand() -> Trial {
    let mut trial = Trial::new("model: polibot, pose: {z_m: 1}", "");
    let hull =
        [0, 1, 2].into_iter().flat_map(|axis| [Coordinate::Travel(axis), Coordinate::Spin(axis)]);
    trial.guides = hull.map(|coordinate| Guide::new(coordinate, 0.0)).collect();
    trial.drive(&Target::default(), 2.0);
    trial
}

/// How far some joints move when one arm is raised by 0.4 rad.
fn lift<const N: usize>(arm: &str, watched: [&str; N]) -> [f64; N] {
    let mut trial = on_a_stand();
    let positions =
        |trial: &Trial| watched.map(|name| trial.joint(trial.joint_named(name)).position);
    let before = positions(&trial);
    let coordinate = Coordinate::Joint(trial.joint_named(arm));
    trial.guides.push(Guide::new(coordinate, 0.2));
    trial.drive(&Target::default(), 2.0);
    let after = positions(&trial);
    std::array::from_fn(|index| after[index] - before[index])
}

#[test]
fn lifting_one_middle_wheel_presses_the_other_down() {
    let [same_side, other_side] = lift(
        "left_middle_front_arm_joint",
        ["left_middle_rear_arm_joint", "right_middle_rear_arm_joint"],
    );
    assert!(same_side < -0.02, "{same_side}");
    assert!(other_side.abs() < 1e-4, "{other_side}");
}

#[test]
fn the_tensioner_takes_up_the_belt_that_a_rising_wheel_frees() {
    let [tensioner_m] = lift("left_rear_arm_joint", ["left_tensioner_joint"]);
    assert!(tensioner_m > 0.001, "{tensioner_m}");
}

#[test]
fn polibots_suspension_softens_a_log() {
    let log = "objects: [{cylinder: {radius_m: 0.04, length_m: 3}, pose: {x_m: 1.5, z_m: 0.02, roll_deg: 90}}]";
    let sides = ["left", "right"].into_iter();
    let arms = sides.flat_map(|side| {
        ["front", "middle_front", "middle_rear", "rear"]
            .map(|arm| format!("{side}_{arm}_arm_joint"))
    });
    let locked = format!("model: polibot, locked: [{}]", arms.collect::<Vec<_>>().join(", "));
    let [sprung, locked] = ["model: polibot", &locked].map(|robot| {
        let (mut trial, mut last_mps, mut peak, mut squares) =
            (Trial::new(robot, log), 0.0, 0f64, 0.0);
        trial.watch(&twist(0.5, 0.0), 6.0, |it, _| {
            let acceleration = (it.base().velocity_mps.z - last_mps) / it.step_s;
            last_mps = it.base().velocity_mps.z;
            (peak, squares) = (peak.max(acceleration.abs()), squares + acceleration * acceleration);
        });
        assert!(trial.position_m().x > 2.4, "{robot} did not cross: {}", trial.position_m());
        (peak, squares.sqrt())
    });
    assert!(
        sprung.0 < 0.7 * locked.0 && sprung.1 < 0.7 * locked.1,
        "{sprung:?} against {locked:?}"
    );
}

#[test]
fn cnrbots_rockers_keep_four_wheels_loaded_on_a_diagonal_step() {
    let block = |x_m, y_m| {
        format!("{{box_m: [0.3, 0.3, 0.08], pose: {{x_m: {x_m}, y_m: {y_m}, z_m: 0.04}}}}")
    };
    let world = format!("objects: [{}, {}]", block(0.38, 0.34), block(-0.38, -0.34));
    let [full, rigid] = ["full", "rigid"].map(|fidelity| {
        let mut trial = Trial::new(
            &format!("model: cnrbot, fidelity: {fidelity}, pose: {{z_m: 0.385}}"),
            &world,
        );
        trial.drive(&Target::default(), 4.0);
        let loads_n = trial.footings().iter().map(|it| it.load_n);
        assert_within(loads_n.clone().sum(), 120.0 * 9.80665, 0.03, "the weight");
        loads_n.fold(f64::INFINITY, f64::min)
    });
    assert!(full > 0.15 * 120.0 * 9.80665, "{full}");
    assert_eq!(rigid, 0.0);
}

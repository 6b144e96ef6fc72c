//! Both robots on hard ground.

use headland_model::geometry::{DQuat, DVec2, DVec3};
use headland_model::id::EntityId;
use headland_physics::{Impairment, JointGoal, Target, Twist};
use headland_validation::{Trial, model, twist};

use crate::{ROBOTS, assert_within};

#[test]
fn a_speed_step_settles_in_time_with_little_overshoot() {
    for (robot, speed_mps) in ROBOTS.into_iter().flat_map(|it| [(it, 0.1), (it, 0.5), (it, -0.6)]) {
        Trial::new(robot, "").watch(&twist(speed_mps, 0.0), 4.0, |trial, time_s| {
            let share = trial.odometry().velocity_mps.x / speed_mps;
            assert!(
                share < 1.1 && (time_s < 1.5 || (share - 1.0).abs() < 0.02),
                "{robot}: {share} at {time_s} s"
            );
        });
    }
}

fn turning_radius_m(robot: &str, steering_angle_rad: f64) -> f64 {
    let (mut trial, target) =
        (Trial::new(robot, ""), Target::Ackermann { speed_mps: 0.3, steering_angle_rad });
    trial.drive(&target, 3.0);
    let [speed_mps, rate_radps] =
        trial.mean(&target, 3.0, |it| [it.velocity_mps().x, it.base().angular_velocity_radps.z]);
    speed_mps / rate_radps
}

#[test]
fn cnrbot_turns_on_the_radius_of_its_geometry() {
    for angle_rad in [0.1f64, -0.3, 0.55] {
        assert_within(
            turning_radius_m("model: cnrbot", angle_rad),
            0.38 / angle_rad.tan(),
            0.05,
            "all wheels",
        );
        let front_only = turning_radius_m("model: cnrbot, drive: {kind: ackermann}", angle_rad);
        assert_within(front_only, 0.76 / angle_rad.tan(), 0.05, "front wheels");
    }
}

#[test]
fn cnrbot_crabs_and_spins_on_the_spot() {
    for fidelity in ["full", "kinematic"] {
        let robot = format!("model: cnrbot, fidelity: {fidelity}");
        for (velocity_mps, yaw_rate_radps) in
            [([0.3, 0.3], 0.0), ([0.0, -0.4], 0.0), ([-0.2, 0.1], 0.2), ([0.0, 0.0], 0.5)]
        {
            let (mut trial, velocity_mps) = (Trial::new(&robot, ""), DVec2::from(velocity_mps));
            trial.drive(&Target::Twist(Twist { velocity_mps, yaw_rate_radps }), 4.0);
            assert!(
                trial.velocity_mps().truncate().distance(velocity_mps) < 0.01,
                "{}",
                trial.velocity_mps()
            );
            assert!((trial.base().angular_velocity_radps.z - yaw_rate_radps).abs() < 0.01);
        }
    }
}

#[test]
fn polibot_follows_a_yaw_rate_by_its_encoders_and_skids_in_a_pivot() {
    for (speed_mps, rate_radps) in [(0.3, 0.3), (0.3, -0.6), (0.0, 0.05)] {
        let (mut trial, target) = (Trial::new("model: polibot", ""), twist(speed_mps, rate_radps));
        trial.drive(&target, 4.0);
        let rates = |it: &Trial| [it.odometry().yaw_rate_radps, it.base().angular_velocity_radps.z];
        let [encoder_radps, true_radps] = trial.mean(&target, 4.0, rates);
        assert_within(encoder_radps, rate_radps, 0.05, "the encoders' yaw rate");
        assert!(
            speed_mps > 0.0 || (0.6..=1.0).contains(&(true_radps / encoder_radps)),
            "{true_radps}"
        );
    }
}

#[test]
fn a_parked_robot_stays_on_a_slope() {
    for (robot, yaw_deg) in ROBOTS.into_iter().flat_map(|it| [(it, 0), (it, 60)]) {
        let mut trial = Trial::new(
            &format!("{robot}, pose: {{yaw_deg: {yaw_deg}}}"),
            "terrain: {slope_deg: 20}",
        );
        trial.drive(&Target::default(), 2.0);
        let parked_m = trial.position_m();
        trial.watch(&Target::default(), 60.0, |it, _| {
            assert!(it.position_m().distance(parked_m) < 0.001)
        });
    }
}

#[test]
fn a_robot_that_stops_on_a_slope_brakes_and_holds() {
    for robot in ROBOTS {
        let mut trial = Trial::new(robot, "terrain: {slope_deg: 20}");
        trial.drive(&twist(0.5, 0.0), 3.0);
        assert_eq!(trial.efforts().brake, 0.0);
        trial.drive(&Target::default(), 2.0);
        let stopped_m = trial.position_m();
        trial.drive(&Target::default(), 10.0);
        assert_eq!((trial.efforts().brake, trial.efforts().throttle), (1.0, 0.0));
        assert!(trial.position_m().distance(stopped_m) < 0.001, "{robot}");
    }
}

#[test]
fn robots_climb_40_degrees_where_friction_allows() {
    // So near the limit of friction, a tyre's twist costs it half of its speed.
    let robots = [(ROBOTS[0], 0.2), ("model: cnrbot, drive: {tyre: null}", 0.2), (ROBOTS[1], 0.1)];
    for (robot, least_mps) in robots {
        let mut trial = Trial::new(robot, "terrain: {slope_deg: 40, friction: 0.9}");
        trial.drive(&twist(0.3, 0.0), 6.0);
        assert!(trial.velocity_mps().x > least_mps, "{robot}: {}", trial.velocity_mps());
    }
}

#[test]
fn robots_slide_down_with_coulombs_acceleration_where_it_does_not() {
    for robot in ROBOTS {
        let mut trial = Trial::new(robot, "terrain: {slope_deg: 40, friction: 0.6}");
        trial.drive(&twist(0.3, 0.0), 1.0);
        let before_mps = trial.velocity_mps().x;
        trial.drive(&twist(0.3, 0.0), 1.0);
        let (sine, cosine) = 40f64.to_radians().sin_cos();
        assert_within(
            before_mps - trial.velocity_mps().x,
            9.80665 * (sine - 0.6 * cosine),
            0.03,
            robot,
        );
    }
}

/// Where a turn ends, in the frame that it started in.
fn end_of_turn_m(robot: &str, ground: &str, yaw_deg: f64, rate_radps: f64) -> DVec3 {
    let mut trial =
        Trial::new(&format!("{robot}, pose: {{x_m: 3, y_m: -7, yaw_deg: {yaw_deg}}}"), ground);
    let start_m = trial.position_m();
    trial.drive(&twist(0.4, rate_radps), 6.0);
    DQuat::from_rotation_z(-yaw_deg.to_radians()) * (trial.position_m() - start_m)
}

#[test]
fn a_turn_is_the_same_at_every_heading_and_left_mirrors_right() {
    for robot in ROBOTS {
        let left_m = end_of_turn_m(robot, "", 0.0, 0.3);
        assert!(left_m.y > 0.5);
        for yaw_deg in [37.0, 90.0, -151.0] {
            assert!(
                end_of_turn_m(robot, "", yaw_deg, 0.3).distance(left_m) < 1e-4,
                "{robot} at {yaw_deg}"
            );
        }
        let right_m = end_of_turn_m(robot, "", 0.0, -0.3);
        assert!(
            right_m.with_y(-right_m.y).distance(left_m) < 1e-3,
            "{robot}: {right_m} against {left_m}"
        );
    }
}

#[test]
fn halving_the_step_barely_changes_a_path_and_5_ms_is_usable() {
    for (robot, world) in ROBOTS
        .into_iter()
        .flat_map(|it| [(it, ""), (it, "terrain: {roughness_m: 0.02, slope_deg: 5}")])
    {
        let [fine_m, usual_m, coarse_m] = [500_000, 1_000_000, 5_000_000].map(|step| {
            let mut trial =
                Trial::of(headland_model::scenario::Model { step, ..model(robot, world) });
            for (speed_mps, rate_radps) in [(0.5, 0.0), (0.5, 0.3), (0.5, -0.2), (0.5, 0.0)] {
                trial.drive(&twist(speed_mps, rate_radps), 5.0);
            }
            trial.position_m()
        });
        assert!(
            usual_m.distance(fine_m) < 0.01 * 10.0,
            "{robot} {world}: {usual_m} against {fine_m}"
        );
        assert!(
            coarse_m.distance(fine_m) < 0.03 * 10.0,
            "{robot} {world}: {coarse_m} against {fine_m}"
        );
    }
}

#[test]
fn boxes_and_posts_stop_a_robot_at_every_fidelity_and_it_can_back_away() {
    let wall = "objects: [{box_m: [0.05, 20, 3], pose: {x_m: 2.025, z_m: 1.5}}]";
    let vines = "vineyard: {rows: 1, bearing_deg: 0}";
    for robot in ROBOTS {
        for fidelity in ["kinematic", "rigid", "full"] {
            for (world, pose, face_m) in [(wall, "x_m: 0", 2.0), (vines, "x_m: -2, y_m: 3", 0.0)] {
                let mut trial =
                    Trial::new(&format!("{robot}, fidelity: {fidelity}, pose: {{{pose}}}"), world);
                let mut hit = None;
                trial.watch(&twist(0.6, 0.0), 8.0, |it, _| {
                    hit = hit.or(it.contacts().iter().find(|it| it.is_collision).copied())
                });
                let (what, at_m) = (format!("{robot} {fidelity} {world}"), trial.position_m());
                assert!(matches!(hit.expect(&what).other, Some(EntityId::Object(_))));
                assert!((0.3..0.6).contains(&(face_m - at_m.x)), "{what}: {at_m}");
                trial.drive(&twist(-0.4, 0.0), 3.0);
                assert!(trial.position_m().x < at_m.x - 0.8, "{what}");
            }
        }
    }
}

#[test]
fn a_command_beyond_the_limits_is_clamped_along_its_own_arc() {
    let mut trial = Trial::new("model: polibot", "");
    assert!(!trial.control(&twist(0.63, 0.0), 0.005));
    assert!(trial.control(&twist(f64::MAX, f64::MAX), 0.005));
    trial.drive(&twist(100.0, 100.0), 3.0);
    let Twist { velocity_mps, yaw_rate_radps } = trial.odometry();
    assert_within(velocity_mps.x + 0.35 * yaw_rate_radps, 0.63, 0.02, "the outer track");
    assert_within(yaw_rate_radps, velocity_mps.x, 0.02, "the curvature");
}

#[test]
fn a_stalled_motor_gives_its_peak_torque() {
    let mut trial =
        Trial::new("model: polibot, payload_kg: 50", "terrain: {slope_deg: 38, friction: 2}");
    let sprocket = trial.joint_named("left_sprocket_joint");
    trial.guides = [sprocket, trial.joint_named("right_sprocket_joint")]
        .map(|it| headland_physics::Guide::new(headland_physics::Coordinate::Joint(it), 0.1))
        .into();
    trial.drive(&twist(0.6, 0.0), 0.5);
    assert_within(trial.joint(sprocket).effort, 35.0, 0.001, "the torque");
}

#[test]
fn joint_goals_go_past_the_vehicles_controllers() {
    let mut trial = Trial::new("model: cnrbot", "");
    let corners = ["front_left", "front_right", "rear_left", "rear_right"];
    let joints =
        |part: &str| corners.map(|corner| trial.joint_named(&format!("{corner}_{part}_joint")));
    let (wheels, steering) = (joints("wheel"), joints("steering"));
    let goals = |goal| {
        let steered = steering.map(|joint| (joint, JointGoal::AngleRad(0.5)));
        Target::Joints(wheels.map(|joint| (joint, goal)).into_iter().chain(steered).collect())
    };
    trial.drive(&goals(JointGoal::SpeedRadps(2.0)), 3.0);
    assert!(trial.velocity_mps().truncate().distance(DVec2::from_angle(0.5) * 0.254) < 0.003);
    trial.drive(&goals(JointGoal::TorqueNm(1.0)), 0.5);
    assert_within(trial.joint(wheels[0]).effort, 1.0, 0.02, "the torque");
    trial.drive(&goals(JointGoal::AngleRad(9.0)), 4.0);
    assert_within(trial.joint(wheels[0]).position, 9.0, 0.005, "the angle");
}

#[test]
fn a_dead_motor_gives_no_torque_and_stuck_steering_stays() {
    let mut trial = Trial::new("model: cnrbot", "");
    let [wheel, steering] =
        ["rear_left_wheel_joint", "front_left_steering_joint"].map(|it| trial.joint_named(it));
    trial.impair(|joint| {
        [(wheel, Impairment::Dead), (steering, Impairment::Stuck)]
            .iter()
            .find(|it| it.0 == joint)
            .map(|it| it.1)
    });
    trial.drive(&Target::Ackermann { speed_mps: 0.3, steering_angle_rad: 0.3 }, 3.0);
    let read = |joint| trial.joint(joint);
    assert_within(
        read(wheel).effort,
        -trial.robot().drive.motor.drag_torque_nm,
        0.001,
        "its drag alone",
    );
    assert!(read(wheel).speed > 1.0);
    assert!(read(steering).position.abs() < 0.005);
    assert!(read(trial.joint_named("front_right_steering_joint")).position > 0.2);
}

//! The motors' work by their current, or by the battery's power.

use headland_messages::Message;
use headland_twin::{Effort, Settings};

use crate::recording::*;

/// Holds a row of the docs, and returns how many standard deviations the rolling resistance is off.
fn hold(run: &Recording, settings: Settings, row: &str) -> f64 {
    let (errors, twin) = forecast_errors(run, settings, [8.9, 10.4], |_, _| {});
    let found = (named(&twin, "rolling_resistance"), run.rolling_resistance(10.0));
    assert_claimed(row, [found.1, found.0.value, found.0.sd, errors[1]]);
    sds_off(&found)
}

fn into_sand(robot: &str) -> Recording {
    let robot =
        format!("model: {robot}, pose: {{x_m: -2}}, commands: [{{at_s: 2, speed_mps: 0.8}}]");
    Recording::new(&robot, &crossing("sandy_loam", "dry_sand"), "", 15.5)
        .assuming("model: cnrbot", "sandy_loam")
}

#[test]
fn the_drag_and_the_gears_come_off_a_motors_current() {
    const NM_PER_A: f64 = 2.5;
    let mut run = into_sand("cnrbot");
    let motor = run.assumed.robots[0].robot.drive.motor;
    run.rewrite(|message| match message {
        Message::JointState(it) => {
            let wheels = it.name.iter().map(|name| name.contains("wheel"));
            for (effort, _) in it.effort.iter_mut().zip(wheels).filter(|it| it.1) {
                *effort = (*effort + motor.drag_torque_nm) / motor.gear_efficiency / NM_PER_A;
            }
        }
        Message::BatteryState(it) => it.current = f32::NAN,
        _ => {}
    });
    let amperes = Settings { effort: Effort::Motor, effort_scale: NM_PER_A, adapts: true };
    assert!(hold(&run, amperes, "The motors' current") < 1.5);
    let mistaken = Settings { effort: Effort::Joint, ..amperes };
    assert!(hold(&run, mistaken, "The current, if it is taken for the joints' torque") > 2.0);
}

#[test]
fn the_battery_stands_in_for_the_effort_whatever_its_sign_and_the_electronics() {
    let mut run = into_sand("{base: cnrbot, battery: {electronics_w: 110}}");
    assert!(hold(&run, Settings::default(), "The joints' torque") < 1.5);
    run.rewrite(|message| {
        if let Message::JointState(it) = message {
            it.effort.fill(0.0);
        }
    });
    assert!(hold(&run, Settings::default(), "The battery's power") < 1.5);

    let start = |run: &Recording| run.play(Settings::default(), 3.6, |_, _| {});
    let twin = start(&run);
    let electronics = named(&twin, "electronics_w");
    assert_eq!(twin.status(), AGREES);
    assert!(electronics.observed && (electronics.value - 110.0).abs() < 2.0, "{electronics:?}");
    run.rewrite(|message| {
        if let Message::BatteryState(it) = message {
            it.current = -it.current;
        }
    });
    assert_eq!(start(&run).ground_message(""), twin.ground_message(""));
}

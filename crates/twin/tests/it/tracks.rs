//! Polibot, whose belts take ten times as much as the soil does.

use headland_twin::{Settings, Status};

use crate::recording::*;

#[test]
fn tracks_feel_the_sand_within_3_m_though_it_costs_them_under_a_hundredth_of_their_weight() {
    let terrain = crossing("sandy_loam", "dry_sand");
    let run = Recording::new(&driving("polibot", -1.5, 0.6), &terrain, "", 8.3);
    let mut on_loam = [1.0; 2];
    let twin = run.play(Settings::default(), 8.3, |twin, time_s| {
        assert!(matches!(twin.status(), Status::Agrees { .. }), "{time_s} s: {}", twin.status());
        if run.truth(time_s).at_m.x < -0.5 {
            on_loam = [run.rolling_resistance(time_s), named(twin, "rolling_resistance").value];
        }
    });
    let (found, truth) = (named(&twin, "rolling_resistance"), run.rolling_resistance(8.0));
    assert!(run.truth(8.0).at_m.x < 3.0);
    assert_claimed("Rolling resistance on `sandy_loam`", on_loam);
    assert_claimed("The same, 2.9 m into `dry_sand`", [truth, found.value, found.sd]);
    assert!((found.value - truth).abs() < 2.0 * found.sd);
}

#[test]
fn tracks_tell_mud_from_turf_going_straight_and_feel_its_strength_in_a_turn() {
    let (straight, turning) = ("speed_mps: 0.6", "speed_mps: 0.2, yaw_rate_radps");
    let robot = format!(
        "model: polibot, pose: {{x_m: -2.8}}, commands: [{{at_s: 0.5, {straight}}}, {{at_s: 3.5, {turning}: 0.5}}, \
         {{at_s: 5.5, {turning}: -0.5}}, {{at_s: 7.5, {straight}}}, {{at_s: 14.5, {turning}: 0.5}}]"
    );
    let run = Recording::new(&robot, &crossing("turf", "mud"), "", 23.5)
        .assuming("model: polibot", "turf");
    // At the end of each leg, on turf and in mud, straight and turning.
    let mut legs = Vec::new();
    let span_s = [16.9, 18.4];
    let (adapted, _) = forecast_errors(&run, Settings::default(), span_s, |twin, time_s| {
        assert!(matches!(twin.status(), Status::Agrees { .. }), "{time_s} s: {}", twin.status());
        if [3.0, 7.0, 14.0, 18.0].iter().any(|end_s| (time_s - end_s).abs() < 0.1) {
            let footing = run.footing(twin, time_s);
            assert!(footing.iter().all(|it| sds_off(it) < 2.0), "{time_s} s: {footing:?}");
            legs.push((footing, twin.clone()));
        }
    });
    let [turf, turf_turn, mud, mud_turn] = &legs[..] else { panic!("{} legs", legs.len()) };
    for (row, leg, figure) in [
        ("Rolling resistance on `turf`", turf, 1),
        ("The same in `mud`", mud, 1),
        ("Sinkage in `mud`, in a turn", mud_turn, 2),
    ] {
        let (found, truth) = &leg.0[figure];
        assert_claimed(row, [*truth, found.value, found.sd]);
    }
    let [firm, soft] = [turf, mud].map(|it| named(&it.1, "kphi_kn"));
    assert!(soft.value + 2.0 * soft.sd < firm.value / 3.0 && soft.observed, "{soft:?}");

    // Only a turn shears the soil.
    let angle = |leg: &(_, _)| named(&leg.1, "friction_angle_deg");
    assert!(!angle(turf).observed && !angle(mud).observed && angle(mud_turn).observed);
    for (soil, leg) in [("turf", turf_turn), ("mud", mud_turn)] {
        let truth = &model("model: polibot", &format!("soil: {soil}"), "").world.soils.soils[0];
        let cohesion = (named(&leg.1, "cohesion_kpa"), truth.cohesion_pa / 1e3);
        let friction = (angle(leg), truth.friction.atan().to_degrees());
        for (what, it) in [("Cohesion", cohesion), ("Friction angle", friction)] {
            assert_claimed(&format!("{what} of `{soil}`, in a turn"), [it.1, it.0.value, it.0.sd]);
            assert!(sds_off(&it) < 2.0, "{it:?}");
        }
    }
    let (fixed, _) = forecast_errors(&run, FIXED, span_s, |_, _| {});
    assert_claimed("Error in energy over 5 s of that turn in `mud`", [adapted[1], fixed[1]]);
    assert!(5.0 * adapted[1] < fixed[1] && adapted[2] < 1.0);
}

#[test]
fn belts_that_lose_more_than_their_file_says_are_not_taken_for_soil() {
    let robot = driving("{base: polibot, drive: {rolling_resistance: 0.05}}", 0.0, 0.6);
    let run = Recording::new(&robot, "soil: turf", "", 10.5).assuming("model: polibot", "turf");
    let (adapted, twin) = forecast_errors(&run, Settings::default(), [3.9, 5.4], |_, _| {});
    let (fixed, _) = forecast_errors(&run, FIXED, [3.9, 5.4], |_, _| {});
    let losses = (named(&twin, "running_losses"), run.losses(5.0));
    let soil = (named(&twin, "rolling_resistance"), run.rolling_resistance(5.0));
    assert_claimed(
        "With stiffer belts than its file has: their losses",
        [losses.1, losses.0.value, losses.0.sd],
    );
    assert_claimed(
        "The rolling resistance of `turf` under them",
        [soil.1, soil.0.value, soil.0.sd],
    );
    assert_claimed("Error in energy over 5 s with them", [adapted[1], fixed[1]]);
    assert!(losses.0.observed && sds_off(&losses) < 1.0 && soil.0.value < 0.003);
}

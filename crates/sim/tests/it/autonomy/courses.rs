use headland_model::geometry::DVec2;
use headland_model::random::Stream;

use super::{KINEMATIC, ROBOTS, Run, load};

const BLIND: [&str; 2] =
    ["robots.0.sensors.lidar.enabled=false", "robots.0.sensors.camera.enabled=false"];
/// A coarse lidar, or for CNRbot, which has none, a coarse camera.
const COARSE: [&str; 4] = [
    "robots.0.sensors.lidar.columns=360",
    "robots.0.sensors.camera.depth.width=160",
    "robots.0.sensors.camera.depth.height=120",
    "rates.image=5",
];
/// CNRbot with its rear wheels held straight.
const CAR: &str = "{base: cnrbot, drive: {kind: ackermann}}";

fn driving(robot: &str, terrain: &str, route: &str, more: &[&[&str]]) -> Run {
    let keys = [
        format!("robots.0.model={robot}"),
        format!("world.terrain={{{terrain}}}"),
        format!("robots.0.pilot.route={{{route}}}"),
    ];
    Run::new(load(
        "route",
        &[&keys.each_ref().map(|it| &**it), &["world.objects=[]", "step_s=0.002"], &more.concat()],
    ))
}

/// From the truth, and not by the figure.
fn rms_m(path_m: &[DVec2], off_m: impl Fn(DVec2) -> f64) -> f64 {
    (path_m.iter().map(|&it| off_m(it).powi(2)).sum::<f64>() / path_m.len() as f64).sqrt()
}

#[test]
fn a_straight_is_held_to_5_cm_on_soil_and_across_a_slope_forward_and_in_reverse() {
    for robot in [ROBOTS[0], ROBOTS[1], CAR] {
        for (terrain, speed_mps) in [
            ("soil: dry_sand, slope_deg: 0", 0.5),
            ("soil: sandy_loam, slope_deg: 10", 0.5),
            ("soil: tilled, slope_deg: 15, roughness_m: 0.02", -0.5),
        ] {
            let route = format!("points_m: [[0, 0], [0, 15]], speed_mps: {speed_mps}");
            let mut run = driving(robot, terrain, &route, &[&BLIND]);
            let figures = run.until(60.0).figures;
            let rms_m = rms_m(&run.path_m, |it| it.x);
            println!("{robot} on {terrain}: {rms_m:.3} m");
            assert!(figures["arrived"] == 1.0 && rms_m < 0.05, "{robot} on {terrain}: {rms_m}");
            assert!((figures["cross_track_rms_m"] / rms_m - 1.0).abs() < 0.2, "{figures:?}");
            assert!(
                figures["speed_mean_mps"] * speed_mps > 0.0
                    && run.at_m().distance(DVec2::Y * 15.0) < 0.15
            );
        }
    }
}

#[test]
fn corners_are_turned_and_a_route_that_doubles_back_is_backed_along() {
    for (robot, most_m) in [(ROBOTS[0], 0.12), (ROBOTS[1], 0.12), (CAR, 0.8)] {
        let route = "points_m: [[0, 0], [0, 6], [4, 6], [4, 0], [4, 3]]";
        let mut run = driving(robot, "soil: stubble", route, &[&BLIND]);
        let figures = run.until(90.0).figures;
        println!(
            "{robot}: {:.3} m, at most {:.3}",
            figures["cross_track_rms_m"], figures["cross_track_max_m"]
        );
        assert!(
            figures["arrived"] == 1.0 && figures["cross_track_max_m"] < most_m,
            "{robot}: {figures:?}"
        );
        assert!(
            (figures["yaw_deg"] + 90.0).abs() < 5.0
                && run.path_m.iter().any(|it| it.distance(DVec2::X * 4.0) < 0.4)
        );
    }
}

#[test]
fn a_robot_that_starts_elsewhere_goes_to_the_start_of_a_jittery_track() {
    let mut draws = Stream::new(1).at(0);
    let point = |it: i32| {
        [0.05 * f64::from(it), (f64::from(it) / 60.0).sin()].map(|it| it + 0.01 * draws.normal())
    };
    let route = format!("points_m: {:?}", (0..240).map(point).collect::<Vec<_>>());
    for robot in [ROBOTS[0], CAR] {
        let pose = "robots.0.pose={x_m: 8, y_m: -4, yaw_deg: 20}";
        let mut run =
            driving(robot, "soil: rigid, slope_deg: 0", &route, &[&BLIND, &KINEMATIC, &[pose]]);
        let figures = run.until(120.0).figures;
        assert!(run.path_m.iter().any(|it| it.length() < 0.3), "{robot}");
        assert!(
            figures["arrived"] == 1.0 && figures["cross_track_rms_m"] < 0.08,
            "{robot}: {figures:?}"
        );
    }
}

#[test]
fn it_reckons_through_a_short_dropout_and_stands_in_a_long_one() {
    let fault = "faults=[{at_s: 5, for_s: 10, sensor: gnss, kind: dropout}, {at_s: 20, sensor: gnss, kind: dropout}]";
    let mut run =
        driving("polibot", "soil: turf", "points_m: [[0, 0], [0, 30]]", &[&BLIND, &[fault]]);
    run.until(5.0);
    assert!(run.pass(10.0) > 4.5 && run.until(36.0).figures["cross_track_max_m"] < 0.3);
    assert!(run.pass(2.0) < 0.01 && run.has_warned("waiting for a GNSS fix"));
}

#[test]
fn a_concave_field_with_a_pond_is_covered_from_inside() {
    for robot in [ROBOTS[0], ROBOTS[1], CAR] {
        let mut run = Run::new(load(
            "coverage",
            &[&[&format!("robots.0.model={robot}")], &BLIND, &KINEMATIC],
        ));
        let figures = run.until(1500.0).figures;
        println!("{robot}: {:.3} in {:.0} m", figures["coverage"], figures["distance_m"]);
        assert!(run.simulation.verdicts().iter().all(|it| it.passed), "{robot}: {figures:?}");
        let field = run.simulation.model().world.field.clone().unwrap();
        assert!(run.path_m.iter().all(|&at_m| {
            DVec2::AXES
                .iter()
                .all(|&it| field.contains(at_m + it * 0.4) && field.contains(at_m - it * 0.4))
        }));
    }
}

#[test]
fn a_small_field_on_a_slope_is_covered_with_every_force_simulated() {
    let field = "world={terrain: {soil: stubble, slope_deg: 5}, keep_out: [], \
                 field: {polygon_m: [[0, 0], [14, 0], [14, 7], [8, 7], [8, 12], [0, 12]], holes_m: []}}";
    for robot in ROBOTS {
        let mut run = Run::new(load(
            "coverage",
            &[&[&format!("robots.0.model={robot}"), field, "step_s=0.004"], &BLIND],
        ));
        let figures = run.until(600.0).figures;
        println!("{robot}: {:.3}, {:.3} m", figures["coverage"], figures["cross_track_rms_m"]);
        assert!(figures["arrived"] == 1.0 && figures["coverage"] > 0.97, "{robot}: {figures:?}");
    }
}

/// Someone who stands in the way at x = 6 for 12 s, and then walks off.
const LOITERER: &str = "world.objects=[{person: {}, pose: {x_m: 6, y_m: -1.25}, path: {speed_mps: 0.5, \
    waypoints_m: [[6, -1], [6, -1.5], [6, -1], [6, -1.5], [6, -1], [6, -1.5], [6, -1], [6, -1.5], [6, -1], [6, -1.5], \
    [6, -1], [6, -1.5], [6, -1], [6, -1.5], [6, -1], [6, -1.5], [6, -1], [6, -40]]}}]";

#[test]
fn every_pilot_stops_for_a_person_waits_and_goes_on() {
    let (route, field) = (
        "{route: {points_m: [[0, -1.25], [12, -1.25]]}}",
        "{coverage: {width_m: 2, overlap_m: 0, headland_m: 0}}",
    );
    let rows = "world.vineyard={bearing_deg: 90, rows: 2, vines_per_row: 10}";
    let strip = "world.field={polygon_m: [[-1, -2.25], [13, -2.25], [13, 1.75], [-1, 1.75]]}";
    for (robot, pilot, world) in [
        ("polibot", route, "world.atmosphere=true"),
        ("cnrbot", route, "world.atmosphere=true"),
        ("polibot", field, strip),
        ("polibot", "{row_following: {alleys: 1}}", rows),
    ] {
        let robots = format!("robots=[{{model: {robot}, pose: {{y_m: -1.25}}, pilot: {pilot}}}]");
        let mut run = Run::new(load("flat", &[&[&robots, world, LOITERER], &COARSE, &KINEMATIC]));
        run.until(12.0);
        assert!(
            run.pass(3.0) < 0.01 && (3.0..5.0).contains(&run.at_m().x),
            "{robot} {pilot}: {}",
            run.at_m()
        );
        assert!(run.has_warned("waiting for something in its way"));
        let figures = run.until(100.0).figures;
        assert!(
            figures["arrived"] == 1.0 && figures["clearance_min_m"] > 0.3,
            "{robot} {pilot}: {figures:?}"
        );
    }
}

#[test]
fn a_low_box_stays_in_the_way_after_it_has_passed_under_the_lidars_beams() {
    let crate_ = "world.objects=[{box_m: [0.5, 0.5, 0.5], pose: {y_m: 7}}]";
    let mut run = driving(
        "polibot",
        "soil: turf",
        "points_m: [[0, 0], [0, 12]]",
        &[&COARSE, &KINEMATIC, &[crate_]],
    );
    assert!(
        run.until(40.0).collisions == 0 && (4.0..6.0).contains(&run.at_m().y),
        "{}",
        run.at_m()
    );
}

#[test]
fn a_pilot_that_cannot_look_ahead_says_so() {
    let route = "points_m: [[0, 0], [0, 12]]";
    assert!(
        driving("polibot", "", route, &[&BLIND]).has_warned("cannot stop for what is in its way")
    );
    let told = "robots.0.pilot.route.looks_ahead=false";
    assert!(!driving("polibot", "", route, &[&BLIND, &[told]]).has_warned("cannot stop"));
}

#[test]
fn every_pilot_says_when_it_is_stuck_and_goes_on_when_it_is_free() {
    for pilot in [
        "{route: {points_m: [[0, -1.25], [9, -1.25]]}}",
        "{obstacle_avoidance: {goal_m: [9, -1.25]}}",
        "{row_following: {alleys: 1}}",
    ] {
        let robots = format!(
            "robots=[{{model: polibot, fidelity: rigid, pose: {{y_m: -1.25}}, pilot: {pilot}}}]"
        );
        let rows = "world.vineyard={bearing_deg: 90, rows: 2, vines_per_row: 6}";
        let keys =
            [&robots, rows, "step_s=0.005", "faults=[{at_s: 2, for_s: 10, kind: dead_motor}]"];
        let mut run = Run::new(load("flat", &[&keys, &COARSE]));
        run.until(6.0);
        assert!(!run.has_warned("stuck"), "{pilot}");
        run.until(10.0);
        assert!(run.has_warned("the pilot is stuck"), "{pilot}");
        assert!(run.until(60.0).time_to_goal_s.is_some(), "{pilot}");
    }
}

#[test]
fn wheels_that_spin_on_the_spot_are_stuck_too() {
    let mut run = driving(
        "cnrbot",
        "soil: dry_sand, slope_deg: 20",
        "points_m: [[0, 0], [10, 0]]",
        &[&BLIND],
    );
    run.until(15.0);
    assert!(run.has_warned("the pilot is stuck"), "{}", run.at_m());
}

//! Tyres, losses and kinds of ground, against closed forms and what is known of them.

use std::f64::consts::PI;

use headland_model::geometry::{DVec2, Pose};
use headland_model::id::LinkId;
use headland_model::rig::Point;
use headland_model::scenario::Start;
use headland_physics::{Target, Term};
use headland_validation::rigs::tow;
use headland_validation::{Trial, twist};

use crate::assert_within;

const LOAD_N: f64 = 3000.0;

/// A wheel 0.8 m across and 0.25 m wide, with these further keys.
fn wheel(keys: &str, soil: &str, slip: f64, slip_angle_deg: f64) -> Point {
    let wheel = format!("radius_m: 0.4, width_m: 0.25, {keys}");
    tow(
        &format!("soil: {soil}, wheel: {{{wheel}}}, load_n: {LOAD_N}, speed_mps: 1"),
        slip,
        slip_angle_deg,
    )
}

#[test]
fn a_tyre_is_pressed_in_until_its_pressure_on_an_ellipse_bears_its_load() {
    for pressure_kpa in [50.0, 100.0, 250.0] {
        let found = wheel(&format!("tyre: {{pressure_kpa: {pressure_kpa}}}"), "asphalt", 0.0, 0.0);
        let area_m2 = PI * found.deflection_m * f64::sqrt(0.8 * 0.25);
        assert_within(area_m2 * (pressure_kpa + 25.0) * 1e3, LOAD_N, 0.03, "the load");
        assert!(
            found.pull_n.abs() < 0.005 * LOAD_N,
            "it has no slip where it has no pull: {found:?}"
        );
    }
}

#[test]
fn each_casing_has_its_rolling_loss_on_a_road() {
    let resistance = |keys| {
        let Point { torque_nm, pull_n, deflection_m, .. } = wheel(keys, "asphalt", 0.0, 0.0);
        (torque_nm / (0.4 - deflection_m / 3.0) - pull_n) / LOAD_N
    };
    assert!(resistance("material: metal").abs() < 0.001);
    assert_within(resistance("material: rubber"), 0.02, 0.03, "solid rubber");
    assert_within(resistance("tyre: {}, rolling_resistance: 0.05"), 0.05, 0.05, "as stated");
    let tyres =
        ["tyre: {construction: radial}", "tyre: {}", "tyre: {pressure_kpa: 50}"].map(resistance);
    // Wong's table has 0.02 for a tractor on concrete.
    assert!(tyres.is_sorted() && tyres[0] > 0.015 && tyres[2] < 0.03, "{tyres:?}");
}

#[test]
fn side_force_starts_at_the_cornering_stiffness_and_ends_at_friction() {
    for (construction, per_deg) in [("bias", 0.12), ("radial", 0.16)] {
        let tyre = format!("tyre: {{construction: {construction}}}");
        let [slight, sliding] =
            [0.25, 45.0].map(|angle_deg| wheel(&tyre, "asphalt", 0.0, angle_deg));
        assert_within(slight.side_n / LOAD_N / 0.25, per_deg, 0.12, construction);
        assert_within(sliding.side_n.hypot(sliding.pull_n) / LOAD_N, 0.8, 0.03, construction);
    }
}

#[test]
fn a_hard_tyre_in_soft_soil_is_a_rigid_wheel_and_a_soft_one_floats() {
    let on = |keys: &str| wheel(&format!("grouser_height_m: 0, {keys}"), "sandy_loam", 0.15, 0.0);
    let [rigid, hard, soft] =
        ["material: rubber", "tyre: {pressure_kpa: 2000}", "tyre: {pressure_kpa: 30}"].map(on);
    assert_within(hard.sinkage_m + hard.deflection_m, rigid.sinkage_m, 0.02, "the axle's height");
    assert!((hard.pull_n - rigid.pull_n).abs() < 0.01 * LOAD_N, "{hard:?} {rigid:?}");
    assert!(
        soft.sinkage_m < 0.6 * rigid.sinkage_m && soft.pull_n > 1.5 * rigid.pull_n,
        "{soft:?} {rigid:?}"
    );
}

#[test]
fn tyres_carry_the_ride_at_the_frequency_of_their_stiffness() {
    let robot = "mass_kg: 400, drive: {gauge_m: 1, wheel_radius_m: 0.3, width_m: 0.2, tyre: {pressure_kpa: 75}}";
    let mut trial = Trial::new(robot, "terrain: {soil: asphalt}");
    let resting_m = trial.position_m().z;
    trial.restart(Start::Released(Pose::translation(0.0, 0.0, resting_m + 0.003)));
    let (mut crossings_s, mut was_above) = (Vec::new(), true);
    trial.watch(&Target::default(), 0.6, |it, time_s| {
        let is_above = it.position_m().z > resting_m;
        crossings_s
            .extend((std::mem::replace(&mut was_above, is_above) != is_above).then_some(time_s));
    });
    let stiffness_npm = PI * 100e3 * f64::sqrt(0.6 * 0.2);
    assert_within(
        crossings_s[2] - crossings_s[0],
        2.0 * PI * (100.0 / stiffness_npm).sqrt(),
        0.05,
        "period",
    );
}

#[test]
fn tyres_smooth_rough_ground_and_swallow_a_stick() {
    let worlds =
        ["terrain: {roughness_m: 0.02}", "objects: [{box_m: [0.02, 3, 0.01], pose: {x_m: 1.5}}]"];
    for world in worlds {
        let [solid, pneumatic] = ["material: rubber", "tyre: {pressure_kpa: 50}"].map(|keys| {
            let robot = format!(
                "mass_kg: 400, drive: {{gauge_m: 1, wheel_radius_m: 0.3, width_m: 0.2, {keys}}}"
            );
            let (mut trial, mut before_mps, mut squares) = (Trial::new(&robot, world), 0.0, 0.0);
            trial.watch(&twist(1.0, 0.0), 4.0, |it, _| {
                let up_mps = it.motion(LinkId::BASE).velocity_mps.z;
                squares += (up_mps - std::mem::replace(&mut before_mps, up_mps)).powi(2);
            });
            assert!(trial.position_m().x > 2.5, "{keys} in {world}");
            f64::sqrt(squares)
        });
        assert!(pneumatic < 0.7 * solid, "{world}: {pneumatic} against {solid}");
    }
}

#[test]
fn each_loss_is_booked_at_its_force_times_the_distance() {
    let robot = "mass_kg: 100, drive: {gauge_m: 0.6, wheel_radius_m: 0.2, rolling_resistance: 0.03, \
                 bearing_friction: 0.01, motor: {drag_torque_nm: 1.5}}";
    let mut trial = Trial::new(robot, "terrain: {soil: asphalt}");
    trial.drive(&twist(0.5, 0.0), 10.0);
    let expected = [(Term::Tyres, 29.42), (Term::Bearings, 9.807), (Term::Drivetrain, 30.0)];
    for (term, force_n) in expected {
        assert_within(trial.ledger()[term] / trial.position_m().x, force_n, 0.01, term.name());
    }
}

#[test]
fn a_belt_loses_more_the_tighter_and_the_thicker_it_is() {
    let loss_n = |keys: &str| {
        let track = format!("track: {{length_m: 0.65, width_m: 0.12, {keys}}}");
        let found = tow(&format!("soil: asphalt, {track}, load_n: 600"), 0.0, 0.0);
        found.torque_nm / 0.065 - found.pull_n
    };
    let losses_n = [
        "belt_thickness_m: 0",
        "tension_n: 100",
        "tension_n: 1000",
        "tension_n: 1000, belt_thickness_m: 0.02",
    ]
    .map(loss_n);
    assert_within(losses_n[0], 0.02 * 600.0, 0.02, "the rollers alone");
    assert!(losses_n.is_sorted_by(|a, b| *b > 1.1 * a), "{losses_n:?}");
}

#[test]
fn on_grains_the_pull_over_the_weight_is_the_same_in_any_gravity() {
    let on = |gravity_mps2: f64| {
        let wheel = "wheel: {radius_m: 0.25, width_m: 0.2, grouser_height_m: 0.025, grousers: 24}";
        let load_n = 17.5 * gravity_mps2;
        let found = tow(
            &format!("soil: grc_1, {wheel}, gravity_mps2: {gravity_mps2}, load_n: {load_n}"),
            0.3,
            0.0,
        );
        [found.pull_n / load_n, found.sinkage_m]
    };
    let [earth, moon] = [9.81, 1.62].map(on);
    assert_within(moon[0], earth[0], 0.03, "pull");
    assert_within(moon[1], earth[1], 0.03, "sinkage");
}

#[test]
fn a_soft_layer_gives_way_no_further_than_its_depth() {
    let sinkage_m = |soil| wheel("material: metal", soil, 0.1, 0.0).sinkage_m;
    let [thin, thick] =
        [0.03, 0.1].map(|it| format!("{{base: snow, depth_m: {it}, subsoil: asphalt}}"));
    assert_within(sinkage_m(&thin), 0.8 * 0.03, 0.15, "3 cm");
    assert_within(sinkage_m(&thick), 0.8 * 0.1, 0.05, "10 cm");
}

#[test]
fn firmer_and_drier_ground_sinks_less_and_pulls_more() {
    let moist = [0.45, 0.38, 0.3].map(|it| format!("{{texture: loam, moisture: {it}}}"));
    for soils in [&["mud", "tilled", "stubble", "turf"][..], &moist.each_ref().map(String::as_str)]
    {
        let points = Vec::from_iter(soils.iter().map(|soil| wheel("tyre: {}", soil, 0.15, 0.0)));
        assert!(points.is_sorted_by(|a, b| a.sinkage_m > b.sinkage_m), "{points:?}");
        assert!(points[0].pull_n < 0.9 * points[2].pull_n, "{points:?}");
    }
}

#[test]
fn a_later_pass_in_a_rut_of_farm_soil_rolls_easier() {
    let robot = "mass_kg: 600, drive: {gauge_m: 1, wheel_radius_m: 0.3, width_m: 0.17, tyre: {}}";
    let mut trial = Trial::new(robot, "terrain: {soil: tilled}");
    let [first_n, second_n] = [0, 1].map(|_| {
        trial.restart(Start::OnGround { at_m: DVec2::ZERO, yaw_rad: 0.0 });
        trial.drive(&twist(0.5, 0.0), 8.0);
        trial.ledger()[Term::Compaction] / trial.position_m().x
    });
    assert!(second_n < 0.5 * first_n, "{first_n} {second_n}");
}

#[test]
fn a_light_track_on_firm_ground_grips_about_as_well_as_on_a_road() {
    // Wong's table has 0.67 to 1.14 for rubber tracks that slide sideways on grass.
    let track = "track: {length_m: 0.65, width_m: 0.12, grouser_height_m: 0.01}";
    let side = tow(&format!("soil: turf, {track}, load_n: 600"), -1.0, 90.0).side_n / 600.0;
    assert!((0.67..1.14).contains(&side), "{side}");
}

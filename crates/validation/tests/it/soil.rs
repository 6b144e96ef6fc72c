//! Soft soil: against the textbook, and what it remembers.

use std::sync::Arc;

use headland_model::geometry::DVec2;
use headland_model::scenario::{Model, Start};
use headland_physics::{Target, Term};
use headland_validation::{Trial, model, rigs, twist};

use crate::{ROBOTS, assert_within};

#[test]
fn a_wheel_on_a_rig_matches_the_quadrature() {
    for (soil, slip) in ["sandy_loam", "dry_sand"]
        .into_iter()
        .flat_map(|it| [0.05, 0.2, 0.6].map(|slip| (it, slip)))
    {
        let ([expected, found], what) = (rigs::wheel(soil, slip), format!("{soil} at {slip}"));
        assert_within(found.sinkage_m, expected.sinkage_m, 0.1, &what);
        assert_within(found.effort, expected.effort, 0.1, &what);
        assert!((found.pull_n - expected.pull_n).abs() < 0.05 * rigs::WHEEL.load_n, "{what}");
    }
}

#[test]
fn a_level_track_matches_the_closed_forms() {
    for slip in [0.02, 0.2, 0.6] {
        let [closed, found] = rigs::track("dry_sand", slip)
            .map(|it| [it.sinkage_m, it.effort, it.effort - it.pull_n]);
        for (found, closed) in found.into_iter().zip(closed) {
            assert_within(found, closed, 0.05, &format!("at {slip}"));
        }
    }
}

#[test]
fn a_parked_robot_does_not_creep_on_a_soft_slope() {
    for (robot, soil) in ROBOTS.into_iter().flat_map(|it| [(it, "sandy_loam"), (it, "dry_sand")]) {
        let robot = format!("{robot}, pose: {{yaw_deg: 30}}");
        let mut trial = Trial::new(&robot, &format!("terrain: {{slope_deg: 15, soil: {soil}}}"));
        trial.drive(&Target::default(), 2.0);
        let parked_m = trial.position_m();
        trial.drive(&Target::default(), 60.0);
        assert!(
            trial.position_m().distance(parked_m) < 0.001,
            "{robot} on {soil}: {}",
            trial.position_m() - parked_m
        );
    }
}

/// Each foot's mean sinkage, and its pull over its load, in a steady run.
fn steady(model: Model) -> Vec<[f64; 2]> {
    let (mut trial, target) = (Trial::of(model), twist(0.4, 0.0));
    trial.drive(&target, 6.0);
    let feet = [0, trial.footings().len() - 1];
    let measure = |foot: usize| {
        move |it: &Trial| {
            let footing = it.footings()[foot];
            [footing.sinkage_m, footing.pull_n / footing.load_n]
        }
    };
    feet.map(|foot| trial.mean(&target, 3.0, measure(foot))).into()
}

#[test]
fn sinkage_and_pull_do_not_depend_on_the_step_the_grid_or_the_heading() {
    for (robot, soil) in ROBOTS.into_iter().flat_map(|it| [(it, "sandy_loam"), (it, "dry_sand")]) {
        // Uphill at any heading, so that there is a pull to compare.
        let uphill = |yaw_deg: f64, step, cell_m| {
            let robot = format!("{robot}, pose: {{yaw_deg: {yaw_deg}}}");
            let mut model = Model { step, ..model(&robot, &format!("terrain: {{soil: {soil}}}")) };
            let world = Arc::make_mut(&mut model.world);
            (world.relief.gradient, world.rut_cell_m) =
                (DVec2::from_angle(yaw_deg.to_radians()) * 0.06, cell_m);
            steady(model)
        };
        let usual = uphill(0.0, 1_000_000, 0.02);
        let changed = [
            (uphill(0.0, 500_000, 0.02), 0.03),
            (uphill(0.0, 1_000_000, 0.01), 0.03),
            (uphill(45.0, 1_000_000, 0.02), 0.02),
            (uphill(27.0, 1_000_000, 0.02), 0.02),
        ];
        for (index, (found, share)) in changed.iter().enumerate() {
            for (found, usual) in found.iter().zip(&usual) {
                let what =
                    format!("{robot} on {soil}, change {index}: {found:?} against {usual:?}");
                assert_within(found[0], usual[0], *share, &what);
                assert!((found[1] - usual[1]).abs() < *share, "{what}");
            }
        }
    }
}

#[test]
fn ruts_stay_and_a_second_pass_sinks_less_and_rolls_easier() {
    // Sand that flows runs back loose, so it gains less.
    let soils = [("{base: dry_sand, flows: false}", 0.7), ("dry_sand", 1.0)];
    let cases = ROBOTS.into_iter().zip([0.7, 0.68]).flat_map(|it| soils.map(|soil| (it, soil)));
    for ((robot, gauge_m), (soil, share)) in cases {
        let mut trial = Trial::new(robot, &format!("terrain: {{soil: {soil}}}"));
        let [first, second] = [0, 1].map(|_| {
            trial.restart(Start::OnGround { at_m: DVec2::ZERO, yaw_rad: 0.0 });
            trial.drive(&twist(0.4, 0.0), 10.0);
            let ledger = trial.ledger();
            (
                trial.physics.ruts.depth_m(DVec2::new(2.0, gauge_m / 2.0)),
                ledger[Term::Compaction] / trial.position_m().x,
            )
        });
        assert!(
            first.0 > 0.005 && second.0 - first.0 < first.0 / 2.0,
            "{robot}: {first:?}, {second:?}"
        );
        assert!(second.1 < share * first.1, "{robot}: {first:?}, {second:?}");
        assert_eq!(trial.physics.ruts.depth_m(DVec2::new(2.0, 0.0)), 0.0);
    }
}

#[test]
fn a_robot_crosses_a_strip_of_other_soil() {
    let strip =
        "terrain: {patches: [{soil: dry_sand, polygon_m: [[1, -5], [3, -5], [3, 5], [1, 5]]}]}";
    for robot in ROBOTS {
        let (mut trial, mut fastest_mps) = (Trial::new(robot, strip), 0f64);
        trial.watch(&twist(0.5, 0.0), 12.0, |it, _| {
            fastest_mps = fastest_mps.max(it.base().velocity_mps.length())
        });
        let depth_m = |x_m| trial.physics.ruts.depth_m(DVec2::new(x_m, 0.345));
        assert!(depth_m(0.5) == 0.0 && depth_m(2.0) > 0.005 && depth_m(3.5) == 0.0, "{robot}");
        assert!(
            trial.position_m().x > 4.0 && fastest_mps < 0.8,
            "{robot}: {} {fastest_mps}",
            trial.position_m()
        );
    }
}

fn switched(
    robot: &str,
    terrain: &str,
    effect: &str,
    target: &Target,
    duration_s: f64,
) -> [Trial; 2] {
    [true, false].map(|on| {
        let mut trial =
            Trial::new(robot, &format!("terrain: {{{terrain}, effects: {{{effect}: {on}}}}}"));
        trial.drive(target, duration_s);
        trial
    })
}

#[test]
fn a_spinning_wheel_digs_in_until_the_robot_is_stuck_on_its_hull() {
    let robot = "model: cnrbot";
    let [digging, smooth] =
        switched(robot, "soil: dry_sand, slope_deg: 17", "slip_sinkage", &twist(0.6, 0.0), 20.0);
    let deepest_m =
        |trial: &Trial| trial.footings().iter().map(|it| it.sinkage_m).fold(0.0, f64::max);
    assert!(
        deepest_m(&digging) > 0.15 && deepest_m(&smooth) < 0.06,
        "{} {}",
        deepest_m(&digging),
        deepest_m(&smooth)
    );
    assert!(digging.velocity_mps().x.abs() < 0.02, "{}", digging.velocity_mps());
    assert!(digging.footings().iter().any(|it| it.slips_too_much && it.sinks_too_deep));
}

#[test]
fn a_hull_that_bottoms_out_takes_load_and_drags() {
    let [dragging, clear] = switched(
        "model: polibot, payload_kg: 30",
        "soil: snow",
        "hull_drag",
        &twist(0.4, 0.0),
        8.0,
    );
    let carried_n = |trial: &Trial| trial.footings().iter().map(|it| it.load_n).sum::<f64>();
    assert!(
        carried_n(&dragging) < 0.95 * carried_n(&clear),
        "{} {}",
        carried_n(&dragging),
        carried_n(&clear)
    );
    assert!(dragging.position_m().x < clear.position_m().x);
}

#[test]
fn bulldozing_resists_a_turn_and_grousers_help_a_climb() {
    let [on, off] =
        switched("model: polibot", "soil: dry_sand", "bulldozing", &twist(0.2, 0.5), 5.0);
    let bulldozed_j = |trial: &Trial| trial.ledger()[Term::Bulldozing];
    assert!(bulldozed_j(&on) > 1.0 && bulldozed_j(&off) == 0.0 && on.rpy_rad().z < off.rpy_rad().z);
    let [lugged_m, smooth_m] = [0.01, 0.0].map(|height_m| {
        let mut model = model("model: polibot", "terrain: {soil: sandy_loam, slope_deg: 25}");
        let tracks = &mut Arc::make_mut(&mut model.robots[0].robot).drive.tracks;
        tracks.iter_mut().for_each(|it| it.tread.grouser_height_m = height_m);
        let mut trial = Trial::of(model);
        trial.drive(&twist(0.3, 0.0), 5.0);
        trial.position_m().x
    });
    assert!(lugged_m > smooth_m + 0.01, "{lugged_m} {smooth_m}");
}

#[test]
fn every_simd_level_drives_to_the_same_state_across_soils() {
    let world =
        "terrain: {patches: [{soil: dry_sand, polygon_m: [[0.2, -5], [5, -5], [5, 5], [0.2, 5]]}]}";
    for robot in ROBOTS {
        let [own, portable] = [false, true].map(|is_portable| {
            let mut trial = Trial::new(robot, world);
            if is_portable {
                trial.physics.use_portable_instructions();
            }
            trial.drive(&twist(0.5, 0.2), 3.0);
            (trial.store(), trial.physics.ruts)
        });
        assert!(own == portable && !own.1.is_empty(), "{robot}");
    }
}

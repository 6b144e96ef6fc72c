//! Plans for random fields, judged by their lines alone.

use std::f64::consts::TAU;

use headland_model::geometry::DVec2;
use headland_model::mission::Area;
use headland_model::random::Stream;

use super::{Run, load};

fn distance_m(at_m: DVec2, [from_m, to_m]: [DVec2; 2]) -> f64 {
    let (along, length_m) = (to_m - from_m).normalize_and_length();
    at_m.distance(from_m + along * along.dot(at_m - from_m).clamp(0.0, length_m))
}

#[test]
fn a_plan_stays_inside_keeps_its_radius_and_covers_any_star_shaped_field_with_holes() {
    for seed in 0..12 {
        let mut draws = Stream::new(seed).at(0);
        let (width_m, radius_m) = [(1.5, 0.8), (1.2, 1.5), (3.0, 2.5)][seed as usize % 3];
        let mut star = |centre_m: DVec2, corners: u32, [least_m, most_m]: [f64; 2]| -> Vec<_> {
            let corner = |it| {
                centre_m
                    + DVec2::from_angle(TAU * f64::from(it) / f64::from(corners))
                        * draws.between(least_m, most_m)
            };
            (0..corners).map(corner).map(|it| it.to_array()).collect()
        };
        let outline_m = star(DVec2::ZERO, 7 + seed as u32, [22.0, 40.0]);
        let holes_m =
            [star(DVec2::X * 9.0, 5, [1.5, 4.0]), star(DVec2::new(-8.0, 4.0), 9, [0.3, 0.4])];
        let keys = [
            format!(
                "world={{keep_out: [], field: {{polygon_m: {outline_m:?}, holes_m: {holes_m:?}}}}}"
            ),
            format!(
                "robots.0.pilot.coverage={{width_m: {width_m}, turning_radius_m: {radius_m}, may_reverse: {}}}",
                seed % 2 == 0
            ),
            "robots.0.pose={x_m: 0, y_m: -9}".into(),
        ];
        let run = Run::new(load(
            "coverage",
            &[&keys.each_ref().map(|it| &**it), &["robots.0.sensors.lidar.enabled=false"]],
        ));
        let mission = run.simulation.mission(run.simulation.model().robots[0].id()).unwrap();
        let (route, field): (_, &Area) =
            (mission.route.as_ref().unwrap(), &mission.work.as_ref().unwrap().field);

        for along_m in (1..(route.length_m() / 0.3) as u32 - 1).map(|it| 0.3 * f64::from(it)) {
            let [before_m, at_m, after_m] = [-0.25, 0.0, 0.25].map(|it| route.at(along_m + it));
            assert!(
                field.contains(at_m) && field.edges().all(|it| distance_m(at_m, it) > 0.5),
                "{seed}: {at_m}"
            );
            let is_smooth = before_m.distance(after_m) > 0.48;
            let turn_rad = (at_m - before_m).angle_to(after_m - at_m).abs();
            assert!(
                !is_smooth && seed % 2 == 0 || turn_rad < 0.25 / radius_m + 0.1,
                "{seed}: {turn_rad} at {at_m}"
            );
        }
        let [min_m, max_m] = field.bounds_m();
        let any = |_| DVec2::new(draws.between(min_m.x, max_m.x), draws.between(min_m.y, max_m.y));
        let samples_m: Vec<_> = (0..3000).map(any).filter(|&it| field.contains(it)).collect();
        let is_covered = |at_m: &&DVec2| {
            route.points_m().array_windows().any(|&leg| distance_m(**at_m, leg) <= width_m / 2.0)
        };
        let share = samples_m.iter().filter(is_covered).count() as f64 / samples_m.len() as f64;
        let overlap = route.length_m() * width_m / field.size_m2();
        println!("{seed}: {share:.3}, {overlap:.2}");
        assert!(share > 0.97 && overlap < 1.7, "{seed}: {share}, {overlap}");
    }
}

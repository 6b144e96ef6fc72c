//! From the points that a user gives to strokes that a robot can drive.

use headland_model::geometry::DVec2;
use headland_model::robot::Chassis;

use super::stroke::{Pen, Piece, Stroke};
use crate::localiser::Place;

/// Where a route turns by more, the robot backs instead of turning round.
const CUSP_RAD: f64 = 2.8;
/// At a sharper corner, a robot that can stops and turns on the spot.
const PIVOT_RAD: f64 = 0.8;
/// The others are rounded to this radius at the least.
const LEAST_RADIUS_M: f64 = 1.0;
/// A recorded track jitters. Points this near its line, or this near the one before, are left out.
const JITTER_M: f64 = 0.02;
const LEAST_LEG_M: f64 = 0.2;

/// `sense` is that of the first. With them comes the first bend that is too tight for the robot.
pub(super) fn strokes(
    points_m: &[DVec2],
    mut sense: f64,
    chassis: &Chassis,
) -> (Vec<Stroke>, Option<DVec2>) {
    let points_m = simplified(points_m);
    let leg = |from_m: DVec2, to_m: DVec2| (to_m - from_m).normalize_and_length();
    let turn_rad = |index: usize| match points_m.get(index.wrapping_sub(1)..=index + 1) {
        Some(&[before_m, at_m, after_m]) => (at_m - before_m).angle_to(after_m - at_m),
        _ => 0.0,
    };
    let stops =
        |index: usize| turn_rad(index).abs() > if chassis.can_spin { PIVOT_RAD } else { CUSP_RAD };
    let is_cusp = |index: usize| turn_rad(index).abs() > CUSP_RAD && chassis.can_reverse;
    // How far before and after a corner an arc of radius 1 begins and ends.
    let tangent =
        |index: usize| if stops(index) { 0.0 } else { (turn_rad(index).abs() / 2.0).tan() };
    let start = |index: usize, sense: f64| {
        Pen::new(Place {
            at_m: points_m[index],
            forward: leg(points_m[index], points_m[index + 1]).0 * sense,
        })
    };
    let (mut strokes, mut too_tight, mut pen) = (Vec::new(), None, start(0, sense));
    for index in 1..points_m.len() {
        let (at_m, (along, before_m)) =
            (points_m[index], leg(points_m[index - 1], points_m[index]));
        if index + 1 == points_m.len() || stops(index) {
            pen.go(Place { at_m, ..pen.place }, sense);
            sense *= if is_cusp(index) { -1.0 } else { 1.0 };
            too_tight = too_tight
                .or((stops(index) && !is_cusp(index) && !chassis.can_spin).then_some(at_m));
            let next =
                if index + 1 < points_m.len() { start(index, sense) } else { Pen::new(pen.place) };
            strokes.extend(std::mem::replace(&mut pen, next).strokes());
            continue;
        }
        let room_m = |length_m: f64, other: usize| length_m / (tangent(index) + tangent(other));
        let room_m =
            room_m(before_m, index - 1).min(room_m(at_m.distance(points_m[index + 1]), index + 1));
        let radius_m = room_m.min(LEAST_RADIUS_M.max(1.2 * chassis.turning_radius_m));
        let is_too_tight =
            radius_m < 0.95 * chassis.turning_radius_m && turn_rad(index).abs() > PIVOT_RAD / 2.0;
        too_tight = too_tight.or(is_too_tight.then_some(at_m));
        pen.go(
            Place { at_m: at_m - along * radius_m * tangent(index), forward: along * sense },
            sense,
        );
        let length_m = sense * radius_m * turn_rad(index).abs();
        pen.draw(&[Piece { curvature: sense * turn_rad(index).signum() / radius_m, length_m }]);
    }
    (strokes, too_tight)
}

/// By Douglas and Peucker's method. It keeps the first point and the last.
fn simplified(points_m: &[DVec2]) -> Vec<DVec2> {
    let (mut kept_m, mut from, mut ends) = (vec![points_m[0]], 0, vec![points_m.len() - 1]);
    while let Some(&to) = ends.last() {
        let (along, length_m) = (points_m[to] - points_m[from]).normalize_and_length();
        let off_m = |index: &usize| {
            let offset_m = points_m[*index] - points_m[from];
            offset_m.distance(along * along.dot(offset_m).clamp(0.0, length_m))
        };
        match (from + 1..to)
            .max_by(|a, b| off_m(a).total_cmp(&off_m(b)))
            .filter(|it| off_m(it) > JITTER_M)
        {
            Some(farthest) => ends.push(farthest),
            None => {
                let is_near = kept_m[kept_m.len() - 1].distance(points_m[to]) < LEAST_LEG_M;
                from = ends.pop().unwrap_or(to);
                if is_near && ends.is_empty() && kept_m.len() > 1 {
                    kept_m.pop();
                }
                kept_m.extend((!is_near || ends.is_empty()).then_some(points_m[to]));
            }
        }
    }
    kept_m
}

//! The distance to the nearest standing obstacle around the robot, and the best route through it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use headland_model::geometry::DVec2;

/// The grid reaches this far each way from the robot.
pub(super) const REACH_M: f64 = 12.0;
const CELL_M: f64 = 0.2;
const SIDE: usize = 2 * (REACH_M / CELL_M) as usize + 1;
/// A route never leaves less room than this around the robot's circle.
const MIN_ROOM_M: f64 = 0.1;
/// With less room than this a route costs more, up to this many times more.
const AMPLE_ROOM_M: f64 = 0.9;
const TIGHT_COST: f64 = 6.0;
/// Where the goal is out of reach, a metre of route must bring the robot this much nearer.
const DETOUR_SHARE: f64 = 0.1;

pub(super) struct Grid {
    /// The first cell's centre.
    corner_m: DVec2,
    /// From the robot's circle to the nearest obstacle, up to [`AMPLE_ROOM_M`].
    room_m: Vec<f64>,
}

pub(super) struct Route {
    /// From the robot onward.
    pub(super) points_m: Vec<DVec2>,
    /// It ends at the nearest place to the goal that the robot can reach.
    pub(super) is_blocked: bool,
}

impl Grid {
    pub(super) fn new(robot_m: DVec2, radius_m: f64, standing_m: &[DVec2]) -> Grid {
        let corner_m = (robot_m / CELL_M).round() * CELL_M - REACH_M;
        let far_m = radius_m + AMPLE_ROOM_M;
        let mut squares_m2 = vec![far_m * far_m; SIDE * SIDE];
        for &point_m in standing_m {
            let at_m = point_m - corner_m;
            let span = |middle_m: f64| {
                ((middle_m - far_m) / CELL_M).ceil() as usize
                    ..(((middle_m + far_m) / CELL_M).ceil() as usize).min(SIDE)
            };
            for y in span(at_m.y) {
                for x in span(at_m.x) {
                    let square_m2 = at_m.distance_squared(DVec2::new(x as f64, y as f64) * CELL_M);
                    squares_m2[y * SIDE + x] = squares_m2[y * SIDE + x].min(square_m2);
                }
            }
        }
        Grid { corner_m, room_m: squares_m2.into_iter().map(|it| it.sqrt() - radius_m).collect() }
    }

    /// The room around the robot's circle with its centre at a point, interpolated.
    pub(super) fn room_m(&self, point_m: DVec2) -> f64 {
        let at = self.coordinates(point_m).min(DVec2::splat(SIDE as f64 - 1.001));
        let (cell, share) = (at.y as usize * SIDE + at.x as usize, at.fract());
        let along = |at: usize| self.room_m[at] + (self.room_m[at + 1] - self.room_m[at]) * share.x;
        along(cell) + (along(cell + SIDE) - along(cell)) * share.y
    }

    fn coordinates(&self, point_m: DVec2) -> DVec2 {
        ((point_m - self.corner_m) / CELL_M).max(DVec2::ZERO).min(DVec2::splat(SIDE as f64 - 1.0))
    }

    fn centre_m(&self, cell: usize) -> DVec2 {
        self.corner_m + DVec2::new((cell % SIDE) as f64, (cell / SIDE) as f64) * CELL_M
    }

    /// A* (Hart, Nilsson and Raphael, 1968) to the goal. A goal beyond the grid is reached from its
    /// edge, as if the ground outside were free.
    pub(super) fn route(&self, robot_m: DVec2, goal_m: DVec2) -> Route {
        let cell_at = |point_m| {
            let at = self.coordinates(point_m).round();
            at.y as usize * SIDE + at.x as usize
        };
        let (start, goal) = (cell_at(robot_m), cell_at(goal_m));
        let is_far = is_on_edge(goal);
        let left_m = |cell| self.centre_m(cell).distance(goal_m);
        let mut reached = vec![(f64::INFINITY, start); SIDE * SIDE];
        let mut is_done = vec![false; SIDE * SIDE];
        // Floats that are not negative sort as their bits do.
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        reached[start].0 = 0.0;
        let mut nearest = start;
        while let Some(Reverse((_, cell))) = open.pop() {
            if std::mem::replace(&mut is_done[cell], true) {
                continue;
            }
            if cell == goal || (is_far && is_on_edge(cell)) {
                let mut points_m = self.trace(&reached, cell);
                points_m.push(goal_m);
                return Route { points_m, is_blocked: false };
            }
            let miss_m = |cell: usize| left_m(cell) + DETOUR_SHARE * reached[cell].0;
            if miss_m(cell) < miss_m(nearest) {
                nearest = cell;
            }
            for (next, cost_m) in self.moves(cell) {
                let cost_m = reached[cell].0 + cost_m;
                if cost_m < reached[next].0 {
                    reached[next] = (cost_m, cell);
                    open.push(Reverse(((cost_m + left_m(next)).to_bits(), next)));
                }
            }
        }
        Route { points_m: self.trace(&reached, nearest), is_blocked: true }
    }

    /// The cells one step or a knight's move away, and what each costs. From a place that is too
    /// tight, the robot may only move to a wider one.
    fn moves(&self, cell: usize) -> impl Iterator<Item = (usize, f64)> {
        let steps = [[1, 0], [1, 1], [2, 1], [1, 2]].into_iter();
        let steps = steps.flat_map(|[x, y]: [isize; 2]| [[x, y], [-y, x], [-x, -y], [y, -x]]);
        steps.filter_map(move |[dx, dy]| {
            let inside = |at: usize, step| at.checked_add_signed(step).filter(|&it| it < SIDE);
            let next = inside(cell / SIDE, dy)? * SIDE + inside(cell % SIDE, dx)?;
            let room_m = self.room_m[next];
            let tightness = 1.0 - room_m / AMPLE_ROOM_M;
            let length_m = CELL_M * ((dx * dx + dy * dy) as f64).sqrt();
            (room_m >= MIN_ROOM_M || room_m > self.room_m[cell] + length_m / 4.0)
                .then_some((next, length_m * (1.0 + TIGHT_COST * tightness * tightness)))
        })
    }

    fn trace(&self, reached: &[(f64, usize)], end: usize) -> Vec<DVec2> {
        let back = |&cell: &usize| Some(reached[cell].1).filter(|&before| before != cell);
        let mut points_m: Vec<DVec2> =
            std::iter::successors(Some(end), back).map(|cell| self.centre_m(cell)).collect();
        points_m.reverse();
        points_m
    }
}

fn is_on_edge(cell: usize) -> bool {
    [cell % SIDE, cell / SIDE].iter().any(|&it| it == 0 || it == SIDE - 1)
}

//! A line to drive along.

use serde::{Deserialize, Serialize};

use crate::geometry::DVec2;

/// Points that are nearer to each other are one.
const SAME_M: f64 = 0.01;
/// A straight keeps within this distance of its first direction, and this share of its length.
const JITTER_M: f64 = 0.05;
const DRIFT: f64 = 0.025;

/// Two or more points, with straight legs between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    points_m: Vec<DVec2>,
    /// How far along it each point is.
    alongs_m: Vec<f64>,
}

/// The point of a route that is nearest to a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Abreast {
    /// From the route's start.
    pub along_m: f64,
    /// How far the place is from it: positive on the route's left.
    pub left_m: f64,
}

impl Route {
    /// `None` unless two of the points are apart.
    pub fn new(points_m: impl IntoIterator<Item = DVec2>) -> Option<Route> {
        let mut points_m = Vec::from_iter(points_m);
        points_m.dedup_by(|a, b| a.distance(*b) < SAME_M);
        let mut alongs_m = vec![0.0];
        for [from_m, to_m] in points_m.array_windows() {
            alongs_m.push(alongs_m[alongs_m.len() - 1] + from_m.distance(*to_m));
        }
        (points_m.len() > 1).then_some(Route { points_m, alongs_m })
    }

    /// From its start to its end.
    pub fn points_m(&self) -> &[DVec2] {
        &self.points_m
    }

    /// Of all its legs.
    pub fn length_m(&self) -> f64 {
        self.alongs_m[self.alongs_m.len() - 1]
    }

    /// How far it goes before it bends or doubles back. A track's jitter is no bend.
    pub fn first_straight_m(&self) -> f64 {
        let (start_m, lead_m) = (self.points_m[0], self.alongs_m[1].max(JITTER_M / DRIFT));
        let direction = (self.at(lead_m) - start_m).normalize_or_zero();
        let is_on = |(at_m, along_m): &(&DVec2, &f64)| {
            let offset_m = **at_m - start_m;
            direction.perp_dot(offset_m).abs() < JITTER_M + DRIFT * **along_m
                && direction.dot(offset_m) > 0.8 * **along_m - JITTER_M
        };
        let straight = self.points_m.iter().zip(&self.alongs_m).take_while(is_on);
        straight.last().map_or(0.0, |it| *it.1).max(self.alongs_m[1])
    }

    fn leg(&self, along_m: f64) -> usize {
        self.alongs_m.partition_point(|&it| it <= along_m).clamp(1, self.alongs_m.len() - 1) - 1
    }

    fn direction_of(&self, leg: usize) -> DVec2 {
        (self.points_m[leg + 1] - self.points_m[leg]).normalize()
    }

    /// The unit vector of the leg that lies so far along it.
    pub fn direction(&self, along_m: f64) -> DVec2 {
        self.direction_of(self.leg(along_m))
    }

    /// The point so far along it. Beyond its ends it goes straight on.
    pub fn at(&self, along_m: f64) -> DVec2 {
        let leg = self.leg(along_m);
        self.points_m[leg] + self.direction_of(leg) * (along_m - self.alongs_m[leg])
    }

    /// Among the points between two distances along it, which may be beyond its ends. Of two that are
    /// as near, it is the earlier.
    pub fn abreast(&self, at_m: DVec2, [from_m, to_m]: [f64; 2]) -> Abreast {
        let [first, last] = [from_m, to_m].map(|it| self.leg(it));
        let on = |leg: usize| {
            let (direction, offset_m) = (self.direction_of(leg), at_m - self.points_m[leg]);
            let least_m = if leg == first { from_m } else { self.alongs_m[leg] };
            let most_m = if leg == last { to_m } else { self.alongs_m[leg + 1] };
            let along_m = (self.alongs_m[leg] + direction.dot(offset_m)).max(least_m).min(most_m);
            let miss_m = offset_m - direction * (along_m - self.alongs_m[leg]);
            Abreast { along_m, left_m: miss_m.length().copysign(direction.perp_dot(miss_m)) }
        };
        let nearer = |best: Abreast, next: Abreast| {
            if next.left_m.abs() < best.left_m.abs() - 1e-9 { next } else { best }
        };
        (first + 1..=last).map(on).fold(on(first), nearer)
    }
}

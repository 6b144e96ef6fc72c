//! Sorts the lidar's returns into what stands and what moves, and remembers what stands.

use std::collections::{BTreeMap, VecDeque};

use headland_model::geometry::{DVec2, DVec3};
use headland_model::time::{Nanos, seconds};
use serde::{Deserialize, Serialize};

use super::sighting::{Sighting, View};
use super::surroundings::{Mover, POINT_SPACING_M, Surroundings};

/// Returns in squares of this side that touch belong to one thing.
const CLUSTER_M: f64 = 0.3;
/// Motion is judged over this span.
const BASELINE: Nanos = 800_000_000;
/// A thing is followed from one sighting to the next if its middle moves less than this.
const MAX_STEP_M: f64 = 0.7;
/// A thing moves if it is this fast, and this share of it stands where the view was clear.
const MIN_SPEED_MPS: f64 = 0.12;
const MIN_INTRUSION: f64 = 0.15;
/// What is wider than this is taken to stand, as a wall does.
const MAX_MOVER_RADIUS_M: f64 = 2.5;
/// What has a smaller radius is taken to stand or to go as a whole.
const ONE_THING_M: f64 = 0.7;
/// The view must reach this far past a point to show that nothing is there.
const CLEAR_MARGIN_M: f64 = 0.1;
/// What is farther away is forgotten.
const MEMORY_M: f64 = 25.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracker {
    /// The highest return in each small square where something stands.
    standing_m: Vec<DVec3>,
    /// The recent views, oldest first.
    views: VecDeque<View>,
    #[serde(rename = "tracks")]
    trails: Vec<Trail>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Trail {
    /// Where its middle has been lately, oldest first.
    middles_m: VecDeque<(Nanos, DVec2)>,
    is_moving: bool,
}

impl Tracker {
    pub(crate) fn update(&mut self, sighting: Sighting, radius_m: f64) -> Surroundings {
        let Sighting { robot_m, hits_m, view } = sighting;
        let time = view.time;
        while self.views.get(1).is_some_and(|it| it.time <= time - BASELINE) {
            self.views.pop_front();
        }
        // The lidar's returns from within the robot's circle are thrown away, so it is blind there.
        self.standing_m.retain(|&it| {
            let range_m = it.truncate().distance(robot_m);
            range_m < radius_m || (range_m < MEMORY_M && !view.saw_past(it, CLEAR_MARGIN_M))
        });
        let (mut trails, mut movers) = (Vec::new(), Vec::new());
        for cluster_m in clusters(thinned(hits_m)) {
            let (trail, mover) = self.follow(time, &cluster_m);
            if trail.is_moving {
                let is_apart = |it: &DVec3| it.truncate().distance(mover.at_m) > mover.radius_m;
                self.standing_m.retain(is_apart);
                movers.push(mover);
            } else {
                // A person's feet go with the rest, though a lidar on a mast will not see their place again.
                let top_m = cluster_m.iter().map(|it| it.z).fold(f64::MIN, f64::max);
                let is_one = mover.radius_m < ONE_THING_M;
                self.standing_m
                    .extend(cluster_m.iter().map(|it| if is_one { it.with_z(top_m) } else { *it }));
            }
            trails.push(trail);
        }
        self.standing_m = thinned(std::mem::take(&mut self.standing_m));
        self.trails = trails;
        self.views.push_back(view);
        let standing_m = self.standing_m.iter().map(|it| it.truncate()).collect();
        Surroundings { time, standing_m, movers }
    }

    /// Continues the nearest trail with a cluster, or starts one.
    fn follow(&self, time: Nanos, cluster_m: &[DVec3]) -> (Trail, Mover) {
        let points_m = || cluster_m.iter().map(|it| it.truncate());
        let at_m = points_m()
            .fold(DVec2::MAX, DVec2::min)
            .midpoint(points_m().fold(DVec2::MIN, DVec2::max));
        let radius_m = points_m().map(|it| it.distance(at_m)).fold(0.0, f64::max) + POINT_SPACING_M;
        let step_m = |it: &Trail| it.middles_m.back().map_or(f64::MAX, |it| it.1.distance(at_m));
        let nearest = self.trails.iter().min_by(|a, b| step_m(a).total_cmp(&step_m(b)));
        let mut trail = nearest.filter(|it| step_m(it) < MAX_STEP_M).cloned().unwrap_or_default();
        trail.middles_m.push_back((time, at_m));
        while trail.middles_m.get(1).is_some_and(|it| it.0 <= time - BASELINE) {
            trail.middles_m.pop_front();
        }
        let (then, from_m) = trail.middles_m[0];
        let velocity_mps = (at_m - from_m) / seconds((time - then).max(BASELINE / 4));

        // The middle of a standing thing also shifts, as more of it comes into view.
        let was_clear = |&&it: &&DVec3| {
            self.views.front().is_some_and(|view| view.saw_past(it, CLEAR_MARGIN_M))
        };
        let intrusion = cluster_m.iter().filter(was_clear).count() as f64 / cluster_m.len() as f64;
        trail.is_moving = (trail.is_moving || intrusion > MIN_INTRUSION)
            && velocity_mps.length() > MIN_SPEED_MPS
            && radius_m < MAX_MOVER_RADIUS_M;
        (trail, Mover { at_m, velocity_mps, radius_m })
    }
}

pub(super) fn square(point_m: DVec3, side_m: f64) -> [i64; 2] {
    [point_m.x, point_m.y].map(|it| (it / side_m).floor() as i64)
}

/// The highest point in each small square.
pub(super) fn thinned(mut points_m: Vec<DVec3>) -> Vec<DVec3> {
    let key = |point_m: &DVec3| square(*point_m, POINT_SPACING_M);
    points_m.sort_by(|a, b| key(a).cmp(&key(b)).then(b.z.total_cmp(&a.z)));
    points_m.dedup_by_key(|it| key(it));
    points_m
}

fn clusters(points_m: Vec<DVec3>) -> Vec<Vec<DVec3>> {
    let mut squares: BTreeMap<[i64; 2], Vec<DVec3>> = BTreeMap::new();
    for point_m in points_m {
        squares.entry(square(point_m, CLUSTER_M)).or_default().push(point_m);
    }
    let mut clusters = Vec::new();
    while let Some((first, mut cluster_m)) = squares.pop_first() {
        let mut edge = vec![first];
        while let Some([x, y]) = edge.pop() {
            for next in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| [x + dx, y + dy])) {
                if let Some(points_m) = squares.remove(&next) {
                    cluster_m.extend(points_m);
                    edge.push(next);
                }
            }
        }
        clusters.push(cluster_m);
    }
    clusters
}

//! From a list of obstacles in the world to their outlines on the ground.

use std::f64::consts::TAU;

use headland_messages::{Marker, MarkerArray, Obstacle, Obstacles};
use headland_model::geometry::{DVec2, DVec3};
use headland_model::time::{Nanos, seconds};
use serde::{Deserialize, Serialize};

use super::grid::REACH_M;
use crate::frames;
use crate::localiser::Place;
use crate::sight::{Mover, POINT_SPACING_M, Surroundings};

/// What is slower stands.
const MIN_SPEED_MPS: f64 = 0.01;
/// A longer side or rim is drawn with wider spacing.
const MAX_POINTS: f64 = 10_000.0;

/// The latest list, in the world's frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    time: Nanos,
    footprints: Vec<Footprint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Footprint {
    /// A marker's `ns` and `id`, by which it is found in the next list.
    key: Option<(String, i32)>,
    place: Place,
    half_m: DVec2,
    is_round: bool,
    velocity_mps: DVec2,
}

impl Listed {
    pub(super) fn of_obstacles(list: &Obstacles) -> Listed {
        let footprint = |it: &Obstacle| {
            let is_round = matches!(it.shape, Obstacle::SPHERE | Obstacle::CYLINDER);
            let velocity_mps = DVec2::new(it.velocity.x, it.velocity.y);
            let still = Footprint::new(it.pose, it.size_m.to_array().into(), is_round)?;
            velocity_mps.is_finite().then_some(Footprint { velocity_mps, ..still })
        };
        let footprints = list.obstacles.iter().filter_map(footprint).collect();
        Listed { time: list.header.stamp.nanos(), footprints }
    }

    /// Markers have no velocity, so it comes from how far each has moved since this list.
    pub(super) fn followed_by(&self, now: Nanos, list: &MarkerArray) -> Listed {
        let shown = || list.markers.iter().filter(|it| it.action == Marker::ADD);
        let time = shown().next().map_or(now, |it| it.header.stamp.nanos());
        let footprint = |(index, it): (usize, &Marker)| {
            let is_round = matches!(it.r#type, Marker::SPHERE | Marker::CYLINDER);
            let mut new = Footprint::new(it.pose, it.scale.to_array().into(), is_round)?;
            new.key = Some((it.ns.clone(), it.id));
            let mut earlier = self.footprints.get(index).into_iter().chain(&self.footprints);
            if let Some(old) = earlier.find(|old| old.key == new.key).filter(|_| time > self.time) {
                new.velocity_mps = (new.place.at_m - old.place.at_m) / seconds(time - self.time);
            }
            Some(new)
        };
        Listed { time, footprints: shown().enumerate().filter_map(footprint).collect() }
    }

    /// `world` is the world's frame, and `robot_m` a point, both in the local frame.
    pub(super) fn around(&self, world: Place, robot_m: DVec2) -> Surroundings {
        let mut found = Surroundings { time: self.time, ..Surroundings::default() };
        for it in &self.footprints {
            let at_m = world.absolute(it.place.at_m);
            let radius_m = if it.is_round { it.half_m.x } else { it.half_m.length() };
            if at_m.distance(robot_m) - radius_m > 2.0 * REACH_M {
                continue;
            }
            if it.velocity_mps.length() > MIN_SPEED_MPS {
                let velocity_mps = world.forward.rotate(it.velocity_mps);
                found.movers.push(Mover { at_m, velocity_mps, radius_m });
            } else {
                let outline_m = it.outline_m().into_iter();
                found
                    .standing_m
                    .extend(outline_m.map(|at_m| world.absolute(it.place.absolute(at_m))));
            }
        }
        found
    }
}

impl Footprint {
    /// The shadow from above of a box of that size, or of the upright round shape inside it.
    fn new(pose: headland_messages::Pose, size_m: DVec3, is_round: bool) -> Option<Footprint> {
        let pose = frames::pose(pose.position.to_array(), pose.orientation)?;
        let place = Place::of(pose);
        let axes = Place { at_m: DVec2::ZERO, ..place };
        let shadow_m =
            |axis: DVec3| axes.relative((pose.rotation * (axis * size_m / 2.0)).truncate()).abs();
        let half_m: DVec2 = DVec3::AXES.into_iter().map(shadow_m).sum();
        let is_round = is_round && (half_m.x - half_m.y).abs() < 1e-3;
        let footprint = Footprint { key: None, place, half_m, is_round, velocity_mps: DVec2::ZERO };
        half_m.is_finite().then_some(footprint)
    }

    /// In its own frame.
    fn outline_m(&self) -> Vec<DVec2> {
        let shares = |length_m: f64| {
            let count = (length_m / POINT_SPACING_M).ceil().clamp(1.0, MAX_POINTS);
            (0..count as u32).map(move |index| f64::from(index) / count)
        };
        if self.is_round {
            let radius_m = self.half_m.x;
            return shares(TAU * radius_m)
                .map(|it| DVec2::from_angle(TAU * it) * radius_m)
                .collect();
        }
        let corners_m = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|signs| self.half_m * DVec2::from(signs));
        let side_m = |&[from_m, to_m]: &[DVec2; 2]| {
            shares(from_m.distance(to_m)).map(move |it| from_m.lerp(to_m, it))
        };
        corners_m.array_windows().flat_map(side_m).collect()
    }
}

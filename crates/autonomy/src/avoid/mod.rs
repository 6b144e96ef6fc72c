//! Drives to a goal around obstacles, seen by a lidar or given as a list.

mod grid;
mod listed;
mod manoeuvre;

use headland_messages::Message;
use headland_model::geometry::DVec2;
use headland_model::pilot::{ObstacleAvoidance, ObstacleSource};
use headland_model::time::{Nanos, nanos, seconds};
use serde::{Deserialize, Serialize};

use crate::heard::Heard;
use crate::localiser::{Localiser, Place};
use crate::sight::{Mover, Sighting, Size, Surroundings, Tracker};
use crate::velocity::Velocity;
use crate::{Input, Status};
use grid::Grid;
use listed::Listed;
use manoeuvre::{Manoeuvre, Situation, Steered};

/// The route and the manoeuvre are chosen afresh this often.
const PLAN_PERIOD: Nanos = 200_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Avoider {
    settings: ObstacleAvoidance,
    list: Heard,
    cloud: Heard,
    scan: Heard,
    listed: Listed,
    tracker: Tracker,
    seen: Surroundings,
    planned: Heard,
    route_m: Vec<DVec2>,
    is_blocked: bool,
    manoeuvre: Manoeuvre,
    is_spinning: bool,
}

impl Avoider {
    pub(crate) fn new(settings: ObstacleAvoidance) -> Avoider {
        Avoider { settings, ..Avoider::default() }
    }

    /// Returns whether the goal is the same.
    pub(crate) fn go_on_from(&mut self, earlier: Avoider) -> bool {
        let goal = |it: &Avoider| (it.settings.goal_m, it.settings.goal_tolerance_m);
        let is_same_goal = goal(self) == goal(&earlier);
        *self = Avoider { settings: self.settings, ..earlier };
        is_same_goal
    }

    pub(crate) fn observe(&mut self, now: Nanos, message: &Message, localiser: &Localiser) {
        let settings = self.settings;
        let since = now.saturating_sub(nanos(settings.sensor_timeout_s));
        let size = Size { radius_m: settings.radius_m, height_m: settings.height_m };
        let takes_list = settings.source != ObstacleSource::Lidar;
        let takes_lidar = settings.source != ObstacleSource::Obstacles && !self.list.since(since);
        match message {
            Message::Obstacles(list) if takes_list => {
                (self.listed, self.list) = (Listed::of_obstacles(list), Heard(Some(now)));
            }
            Message::MarkerArray(list) if takes_list => {
                (self.listed, self.list) = (self.listed.followed_by(now, list), Heard(Some(now)));
            }
            Message::PointCloud2(cloud) if takes_lidar => {
                let Some(sighting) = Sighting::of_cloud(cloud, size, localiser) else {
                    return;
                };
                self.seen = self.tracker.update(sighting, settings.radius_m);
                self.cloud = Heard(Some(now));
            }
            Message::LaserScan(scan) if takes_lidar && !self.cloud.since(since) => {
                let Some(sighting) = Sighting::of_scan(scan, size, localiser) else { return };
                self.seen = self.tracker.update(sighting, settings.radius_m);
                self.scan = Heard(Some(now));
            }
            _ => {}
        }
    }

    pub(crate) fn decide(
        &mut self,
        now: Nanos,
        since: Nanos,
        place: Place,
        localiser: &Localiser,
    ) -> Result<(Velocity, Status), Input> {
        let world = localiser.world().ok_or(Input::Gnss)?;
        if ![self.list, self.cloud, self.scan].iter().any(|it| it.since(since)) {
            return Err(Input::Obstacles);
        }
        let goal_m = world.absolute(self.settings.goal_m.into());
        if goal_m.distance(place.at_m) < self.settings.goal_tolerance_m {
            return Ok((Velocity::default(), Status::Arrived));
        }
        let mut robot = Steered { place, is_spinning: self.is_spinning };
        if !self.planned.since(now - PLAN_PERIOD + 1) {
            let listed = self.list.since(since).then(|| self.listed.around(world, place.at_m));
            self.plan(now, robot, goal_m, &listed.unwrap_or_else(|| self.seen.clone()));
        }
        let velocity = self.manoeuvre.velocity(&mut robot, &self.route_m, &self.settings);
        self.is_spinning = robot.is_spinning;
        Ok((velocity, if self.is_blocked { Status::Blocked } else { Status::Driving }))
    }

    fn plan(&mut self, now: Nanos, robot: Steered, goal_m: DVec2, around: &Surroundings) {
        let grid = Grid::new(robot.place.at_m, self.settings.radius_m, &around.standing_m);
        let route = grid.route(robot.place.at_m, goal_m);
        let age_s = seconds(now - around.time);
        let moved = |it: &Mover| Mover { at_m: it.at_m + it.velocity_mps * age_s, ..*it };
        let situation = Situation {
            settings: &self.settings,
            robot,
            route_m: &route.points_m,
            grid: &grid,
            movers: &around.movers.iter().map(moved).collect::<Vec<_>>(),
        };
        self.manoeuvre = situation.choose(self.manoeuvre);
        (self.route_m, self.is_blocked) = (route.points_m, route.is_blocked);
        self.planned = Heard(Some(now));
    }
}

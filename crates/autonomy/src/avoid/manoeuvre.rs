//! What to do for the next moment: follow the route, or wait for or dodge something that moves.
//!
//! Each choice is played forward against the standing obstacles and the movers' straight courses,
//! as in the dynamic window approach (Fox, Burgard and Thrun, 1997).

use std::f64::consts::TAU;

use headland_model::geometry::DVec2;
use headland_model::pilot::ObstacleAvoidance;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use crate::localiser::Place;
use crate::sight::Mover;
use crate::velocity::Velocity;

/// The robot steers at the point of the route that is this far away.
const LOOK_AHEAD_M: f64 = 0.9;
/// The yaw rate for each radian of heading error, and its limit.
const HEADING_GAIN: f64 = 2.0;
const MAX_YAW_RATE_RADPS: f64 = 0.9;
/// The robot turns on the spot from the first heading error until it is down to the second.
const SPIN_RAD: [f64; 2] = [1.1, 0.2];
/// Near the route's end the speed is the distance left over this time.
const ARRIVAL_S: f64 = 1.0;
/// Choices are played forward in this many steps of this length.
const STEPS: u32 = 24;
const STEP_S: f64 = 0.25;
/// The room to keep from what stands and from what moves.
const STANDING_ROOM_M: f64 = 0.1;
const MOVING_ROOM_M: f64 = 0.7;
/// Metres of progress that are worth giving up to avoid one metre's want of room for one second.
const RISK_COST: f64 = 30.0;
/// The metres of progress that it costs to change the choice, and to leave the route.
const CHANGE_COST_M: f64 = 0.3;
const DODGE_COST_M: f64 = 2.0;
const HEADINGS: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Manoeuvre {
    /// Along the route.
    Follow,
    /// Along the route at half the speed.
    Creep,
    /// In reverse, turning toward the route: the middle of a three-point turn.
    Back,
    #[default]
    Wait,
    /// Along one of [`HEADINGS`] directions.
    Dodge { heading: u32, in_reverse: bool },
}

/// The robot as the steering sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steered {
    pub(super) place: Place,
    pub(super) is_spinning: bool,
}

impl Manoeuvre {
    pub(super) fn velocity(
        self,
        robot: &mut Steered,
        route_m: &[DVec2],
        settings: &ObstacleAvoidance,
    ) -> Velocity {
        let at_m = robot.place.at_m;
        let (toward, speed_mps) = match (self, route_m.last()) {
            (Manoeuvre::Dodge { heading, in_reverse }, _) => {
                let course = DVec2::from_angle(TAU * f64::from(heading) / f64::from(HEADINGS));
                let sign = if in_reverse { -1.0 } else { 1.0 };
                (course * sign, settings.speed_mps * sign)
            }
            (Manoeuvre::Back, _) => {
                (ahead_m(route_m, at_m, LOOK_AHEAD_M) - at_m, -settings.speed_mps / 2.0)
            }
            (Manoeuvre::Follow | Manoeuvre::Creep, Some(end_m))
                if end_m.distance(at_m) > settings.goal_tolerance_m / 2.0 =>
            {
                let share = if self == Manoeuvre::Creep { 0.5 } else { 1.0 };
                let speed_mps = (share * settings.speed_mps).min(end_m.distance(at_m) / ARRIVAL_S);
                (ahead_m(route_m, at_m, LOOK_AHEAD_M) - at_m, speed_mps)
            }
            _ => return Velocity::default(),
        };
        let error_rad = toward.try_normalize().map_or(0.0, |it| robot.place.forward.angle_to(it));
        robot.is_spinning =
            settings.can_spin && error_rad.abs() > SPIN_RAD[usize::from(robot.is_spinning)];
        if robot.is_spinning {
            return Velocity {
                speed_mps: 0.0,
                yaw_rate_radps: MAX_YAW_RATE_RADPS.copysign(error_rad),
            };
        }
        let speed_mps = speed_mps * error_rad.cos().max(0.5);
        let limit_radps = MAX_YAW_RATE_RADPS.min(speed_mps.abs() / settings.turning_radius_m);
        let yaw_rate_radps = (HEADING_GAIN * error_rad).clamp(-limit_radps, limit_radps);
        Velocity { speed_mps, yaw_rate_radps }
    }
}

/// The first point of the route, after the nearest, that is `distance_m` away; or else its end.
fn ahead_m(route_m: &[DVec2], at_m: DVec2, distance_m: f64) -> DVec2 {
    let away_m2 = |&index: &usize| route_m[index].distance_squared(at_m);
    let nearest = (0..route_m.len()).min_by(|a, b| away_m2(a).total_cmp(&away_m2(b)));
    let rest_m = &route_m[nearest.unwrap_or(0)..];
    *rest_m.iter().find(|it| it.distance(at_m) >= distance_m).or(rest_m.last()).unwrap_or(&at_m)
}

/// Everything that a choice depends on.
pub(super) struct Situation<'a> {
    pub(super) settings: &'a ObstacleAvoidance,
    pub(super) robot: Steered,
    pub(super) route_m: &'a [DVec2],
    pub(super) grid: &'a Grid,
    /// Where they are now.
    pub(super) movers: &'a [Mover],
}

impl Situation<'_> {
    pub(super) fn choose(&self, present: Manoeuvre) -> Manoeuvre {
        let (risk, aim_m) = self.play(Manoeuvre::Follow);
        if risk == 0.0 {
            return Manoeuvre::Follow;
        }
        if !self.settings.can_spin && self.movers.is_empty() && self.play(Manoeuvre::Back).0 == 0.0
        {
            return Manoeuvre::Back;
        }
        let cost_m = |choice: Manoeuvre| {
            let (risk, end_m) = self.play(choice);
            let change_m = if choice == present { 0.0 } else { CHANGE_COST_M };
            let dodge_m =
                if matches!(choice, Manoeuvre::Dodge { .. }) { DODGE_COST_M } else { 0.0 };
            RISK_COST * risk + end_m.distance(aim_m) + change_m + dodge_m
        };
        let dodges = (0..HEADINGS).flat_map(|heading| {
            [false, true].map(|in_reverse| Manoeuvre::Dodge { heading, in_reverse })
        });
        // What stands will not go away, so only something that moves is worth waiting for.
        let delays =
            [Manoeuvre::Creep, Manoeuvre::Wait].into_iter().filter(|_| !self.movers.is_empty());
        let choices = std::iter::once(Manoeuvre::Follow).chain(delays).chain(dodges);
        let best = choices.map(|it| (cost_m(it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(Manoeuvre::Wait, |(_, choice)| choice)
    }

    /// The want of room summed over time, with the near future counting most, and the end point.
    fn play(&self, choice: Manoeuvre) -> (f64, DVec2) {
        let (mut robot, mut risk) = (self.robot, 0.0);
        // Where it is already tight, only what makes it tighter is a risk.
        let standing_room_m = STANDING_ROOM_M.min(self.grid.room_m(robot.place.at_m));
        for step in 1..=STEPS {
            let velocity = choice.velocity(&mut robot, self.route_m, self.settings);
            let Place { at_m, forward } = &mut robot.place;
            *forward = forward.rotate(DVec2::from_angle(velocity.yaw_rate_radps * STEP_S));
            *at_m += *forward * velocity.speed_mps * STEP_S;
            let time_s = f64::from(step) * STEP_S;
            let want_m = |it: &Mover| {
                let apart_m = at_m.distance(it.at_m + it.velocity_mps * time_s);
                (MOVING_ROOM_M + it.radius_m + self.settings.radius_m - apart_m).max(0.0)
            };
            let want_m = self.movers.iter().map(want_m).sum::<f64>()
                + 4.0 * (standing_room_m - self.grid.room_m(*at_m)).max(0.0);
            risk += want_m * STEP_S / (1.0 + time_s);
        }
        (risk, robot.place.at_m)
    }
}

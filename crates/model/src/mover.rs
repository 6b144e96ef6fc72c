//! An object that follows a path.

use std::f64::consts::PI;
use std::sync::Arc;

use crate::appearance::Appearance;
use crate::geometry::{DQuat, DVec2, Motion, Pose};
use crate::object::Object;
use crate::relief::Relief;

/// A walker takes this long to face a new way.
const TURNING_S: f64 = 0.4;
/// How near an object, and a walker, come to a robot or a loose object.
const STAND_OFF_M: [f64; 2] = [0.02, 0.4];

/// It keeps its height above the ground, and waits while a robot or a loose object is in its way.
#[derive(Clone, Debug, PartialEq)]
pub struct Mover {
    /// At the start of its path.
    pub object: Object,
    /// With a gait it walks, and faces where it goes.
    pub gait: Option<Gait>,
    legs: Vec<Leg>,
    repeats: bool,
    top_speed_mps: f64,
}

/// How a walker looks as it goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Gait {
    /// Evenly spaced over one stride.
    pub frames: Arc<[Arc<Appearance>]>,
    /// Of two steps.
    pub stride_m: f64,
}

/// A straight move or a halt, from the end of the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Leg {
    start_s: f64,
    end_s: f64,
    from_m: DVec2,
    velocity_mps: DVec2,
    /// The way that it has come before this leg.
    walked_m: f64,
    facing: DVec2,
}

impl Mover {
    /// It goes from its pose to each stop, which is a time since the start and a place. If it `repeats`,
    /// it then goes back to its pose, at its mean speed, and starts again. `None` if it would never move.
    pub fn new(object: Object, stops: &[(f64, DVec2)], repeats: bool) -> Option<Mover> {
        let home_m = object.world_from_object.translation.truncate();
        let first_m = stops.iter().map(|it| it.1).find(|&it| it != home_m)?;
        let (mut start_s, mut from_m, mut walked_m) = (0.0, home_m, 0.0);
        let (mut legs, mut facing) = (Vec::new(), (first_m - home_m).normalize());
        for stop in stops.iter().map(Some).chain(repeats.then_some(None)) {
            let back = || (start_s * (1.0 + from_m.distance(home_m) / walked_m), home_m);
            let (end_s, to_m) = stop.copied().unwrap_or_else(back);
            if end_s > start_s {
                facing = (to_m - from_m).normalize_or(facing);
                let velocity_mps = (to_m - from_m) / (end_s - start_s);
                legs.push(Leg { start_s, end_s, from_m, velocity_mps, walked_m, facing });
                (start_s, from_m, walked_m) = (end_s, to_m, walked_m + from_m.distance(to_m));
            }
        }
        let top_speed_mps = legs.iter().map(|it| it.velocity_mps.length()).fold(0.0, f64::max);
        (top_speed_mps > 0.0).then_some(Mover { object, gait: None, legs, repeats, top_speed_mps })
    }

    /// It goes through the waypoints and back to its pose, again and again.
    pub fn round(object: Object, waypoints_m: &[DVec2], speed_mps: f64) -> Option<Mover> {
        let mut last = (0.0, object.world_from_object.translation.truncate());
        let stop = |&to_m: &DVec2| {
            last = (last.0 + last.1.distance(to_m) / speed_mps, to_m);
            last
        };
        Mover::new(object, &waypoints_m.iter().map(stop).collect::<Vec<_>>(), true)
    }

    /// On any of its legs.
    pub fn top_speed_mps(&self) -> f64 {
        self.top_speed_mps
    }

    /// It comes no nearer than this to a robot or a loose object.
    pub fn stand_off_m(&self) -> f64 {
        STAND_OFF_M[usize::from(self.gait.is_some())]
    }

    /// The index of the leg that it is on, and for how long it has been.
    fn leg_at(&self, time_s: f64) -> (usize, f64) {
        let end_s = self.legs[self.legs.len() - 1].end_s;
        let time_s = if self.repeats { time_s % end_s } else { time_s.min(end_s) };
        let index = self.legs.partition_point(|it| it.end_s <= time_s).min(self.legs.len() - 1);
        (index, time_s - self.legs[index].start_s)
    }

    /// Where it is once it has been under way for this long.
    pub fn motion_at(&self, time_s: f64, relief: &Relief) -> Motion {
        let (start, (index, since_s)) = (self.object.world_from_object, self.leg_at(time_s));
        let leg = self.legs[index];
        let at_m = leg.from_m + leg.velocity_mps * since_s;
        let (ground_m, gradient) = relief.height_and_gradient(at_m);
        let height_m =
            ground_m + start.translation.z - relief.height_m(start.translation.truncate());
        let facing = |_: &Gait| {
            let before =
                if time_s < self.legs[0].end_s { index } else { index + self.legs.len() - 1 };
            let before = self.legs[before % self.legs.len()].facing;
            let facing = before.rotate_towards(leg.facing, PI * since_s / TURNING_S);
            DQuat::from_rotation_z(facing.to_angle())
        };
        let rotation = self.gait.as_ref().map_or(start.rotation, facing);
        let velocity_mps =
            if self.repeats || time_s < leg.end_s { leg.velocity_mps } else { DVec2::ZERO };
        Motion {
            world_from_frame: Pose::from_parts(at_m.extend(height_m), rotation),
            velocity_mps: velocity_mps.extend(gradient.dot(velocity_mps)),
            ..Motion::default()
        }
    }

    /// How it looks on the move, once it has been under way for this long.
    pub fn appearance_at(&self, time_s: f64) -> &Arc<Appearance> {
        let Some(Gait { frames, stride_m }) = &self.gait else { return &self.object.appearance };
        let (index, since_s) = self.leg_at(time_s);
        let walked_m = self.legs[index].walked_m + self.legs[index].velocity_mps.length() * since_s;
        &frames[(walked_m / stride_m * frames.len() as f64) as usize % frames.len()]
    }
}

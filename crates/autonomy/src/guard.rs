//! Stops a robot for what is in its way.

use headland_messages::{CameraInfo, Message};
use headland_model::geometry::DVec2;
use headland_model::robot::Chassis;
use headland_model::time::{NANOS_PER_SECOND, Nanos, seconds};
use serde::{Deserialize, Serialize};

use crate::heard::Heard;
use crate::localiser::{Localiser, Place};
use crate::sight::{Sighting, Size, Surroundings, Tracker};
use crate::status::Input;

/// The way must be clear for this distance, and for that of this time. A lidar on a mast loses sight of
/// a low thing that is much nearer.
const GAP: (f64, f64) = (1.2, 1.0);
/// The way is given as places about this far apart.
pub(crate) const SPACING_M: f64 = 0.15;
/// On either side of the robot.
const MARGIN_M: f64 = 0.08;
/// What moves is in the way if it will be within this time.
const FORESIGHT_S: f64 = 2.0;
/// What is farther beyond the gap is not looked at: by a lidar, and by a camera, whose noise grows fast.
const SURROUNDINGS_M: [f64; 2] = [4.0, 0.5];
/// The robot goes on once the way has been clear for this long.
const PATIENCE: Nanos = NANOS_PER_SECOND;

/// What a guard looks ahead with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lookout {
    /// Its cloud, or else its scan. The robot stands while that is silent.
    Lidar,
    /// A depth camera that looks forward, likewise.
    Camera,
    /// A lidar, from when one is first heard.
    LidarIfAny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Guard {
    chassis: Chassis,
    lookout: Lookout,
    /// For how far ahead it needs the way.
    pub(crate) reach_m: f64,
    memory: Memory,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    info: Option<CameraInfo>,
    cloud: Heard,
    sighted: Heard,
    blocked: Heard,
    tracker: Tracker,
    seen: Surroundings,
}

impl Guard {
    pub(crate) fn new(chassis: Chassis, lookout: Lookout, speed_mps: f64) -> Guard {
        Guard { chassis, lookout, reach_m: GAP.0 + GAP.1 * speed_mps, memory: Memory::default() }
    }

    pub(crate) fn go_on_from(&mut self, earlier: Guard) {
        self.memory = earlier.memory;
    }

    /// A scan counts only if there has been no cloud `since` then.
    pub(crate) fn observe(
        &mut self,
        [since, now]: [Nanos; 2],
        message: &Message,
        localiser: &Localiser,
    ) {
        let ([min_m, max_m], memory) = (self.chassis.outline_m, &mut self.memory);
        let size = Size {
            radius_m: min_m.abs().max(max_m.abs()).length(),
            height_m: self.chassis.height_m,
        };
        let sighting = match (message, self.lookout == Lookout::Camera) {
            (Message::CameraInfo(info), true) => return memory.info = Some(info.clone()),
            (Message::Image(image), true) => memory
                .info
                .as_ref()
                .and_then(|info| Sighting::of_depth(image, info, size, localiser)),
            (Message::PointCloud2(cloud), false) => Sighting::of_cloud(cloud, size, localiser)
                .inspect(|_| memory.cloud = Heard(Some(now))),
            (Message::LaserScan(scan), false) if !memory.cloud.since(since) => {
                Sighting::of_scan(scan, size, localiser)
            }
            _ => None,
        };
        let Some(mut sighting) = sighting else { return };
        let range_m = size.radius_m
            + self.reach_m
            + SURROUNDINGS_M[usize::from(self.lookout == Lookout::Camera)];
        sighting.hits_m.retain(|it| it.truncate().distance(sighting.robot_m) < range_m);
        (memory.seen, memory.sighted) =
            (memory.tracker.update(sighting, size.radius_m), Heard(Some(now)));
    }

    /// Whether it looks at all.
    pub(crate) fn is_watching(&self) -> bool {
        self.lookout != Lookout::LidarIfAny || self.memory.sighted.0.is_some()
    }

    /// Whether a robot at `place` has to wait before it takes this way.
    pub(crate) fn forbids(
        &mut self,
        [since, now]: [Nanos; 2],
        place: Place,
        way: &[Place],
    ) -> Result<bool, Input> {
        if !self.is_watching() {
            return Ok(false);
        }
        let input = if self.lookout == Lookout::Camera { Input::Camera } else { Input::Lidar };
        self.memory.sighted.require(since, input)?;
        let [min_m, max_m] = self.chassis.outline_m;
        let gap_m = |from: &Place, at_m: DVec2| {
            let at_m = from.relative(at_m);
            at_m.distance(at_m.clamp(min_m - DVec2::Y * MARGIN_M, max_m + DVec2::Y * MARGIN_M))
        };
        // What is beside the robot already, such as a leaf, is left behind by driving on.
        let meets = |at_m: DVec2, radius_m: f64| {
            gap_m(&place, at_m) > 0.0 && way.iter().any(|it| gap_m(it, at_m) <= radius_m)
        };
        let (seen, near_m) = (&self.memory.seen, self.reach_m + 2.0 * min_m.distance(max_m));
        let times_s =
            (0..=8).map(|it| seconds(now - seen.time) + FORESIGHT_S * f64::from(it) / 8.0);
        if seen.standing_m.iter().any(|&it| it.distance(place.at_m) < near_m && meets(it, 0.0))
            || seen.movers.iter().any(|it| {
                times_s.clone().any(|time_s| meets(it.at_m + it.velocity_mps * time_s, it.radius_m))
            })
        {
            self.memory.blocked = Heard(Some(now));
        }
        Ok(self.memory.blocked.since(now - PATIENCE))
    }
}

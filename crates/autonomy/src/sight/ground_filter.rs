//! The pilots' view of what stands in the way, as a scan that any costmap can take.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{PI, TAU};

use headland_messages::{Header, LaserScan, Message};
use headland_model::geometry::{DVec2, DVec3};
use headland_model::time::{NANOS_PER_SECOND, Nanos};
use headland_model::world::World;

use super::sighting::{RANGE_M, Sighting, Size};
use super::tracker::{square, thinned};
use crate::localiser::{Localiser, Place};

/// A message waits at most this long, by the stamps of others, for a sensor that is behind.
const PATIENCE: Nanos = NANOS_PER_SECOND / 2;
/// Time that runs back by more than this means that a simulation or a bag has started again.
const RESTART: Nanos = NANOS_PER_SECOND;
const BEAMS: usize = 720;
/// Returns this near the footprint come from the robot itself.
const OWN_MARGIN_M: f64 = 0.05;
/// How far a robot may move from one sweep to the next.
const STRIDE_M: f64 = 0.15;
/// What is farther away is forgotten.
const MEMORY_M: f64 = 6.0;
/// A return in the same square of this side as a tall thing in view, or in the next, is part of it.
/// Without that, the feet of someone who walks by would be remembered.
const THING_M: f64 = 0.25;

/// Takes the ground out of a lidar's returns, and remembers what has passed under its lowest ring.
#[derive(Clone, Debug)]
pub struct GroundFilter {
    /// The rear right corner of the robot's footprint, and the front left one.
    corners_m: [DVec2; 2],
    size: Size,
    localiser: Localiser,
    /// Nearer returns may be lost by the next sweep.
    near_m: f64,
    /// The last sweep's hits, and earlier ones that it could not check.
    known_m: Vec<DVec3>,
    /// The localiser as it starts, knowing only the static transforms.
    fresh: Localiser,
    base: String,
    /// A sweep that is placed by a pose of another time leaves false obstacles in a turn.
    waiting: BTreeMap<(Nanos, Source), Message>,
    /// The last stamp from each source.
    heard: [Nanos; 3],
}

/// In the order in which messages of one time are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Imu,
    Wheels,
    Lidar,
}

impl GroundFilter {
    /// For a robot that fills the rectangle between two corners, and passes under `height_m`.
    /// Its lidar reports nothing within `min_range_m`.
    pub fn new(min_m: DVec2, max_m: DVec2, height_m: f64, min_range_m: f64) -> GroundFilter {
        let radius_m = (-min_m).min(max_m).min_element().max(0.0);
        let localiser = Localiser::new(World::default().origin, 0.0);
        GroundFilter {
            corners_m: [min_m - OWN_MARGIN_M, max_m + OWN_MARGIN_M],
            size: Size { radius_m, height_m },
            fresh: localiser.clone(),
            localiser,
            near_m: min_range_m + STRIDE_M,
            known_m: Vec::new(),
            base: String::new(),
            waiting: BTreeMap::new(),
            heard: [0; 3],
        }
    }

    /// Takes the static transforms, an IMU, the wheel odometry and a lidar's cloud or scan. Once
    /// the first three have caught up with a sweep, it gives the level range to the nearest
    /// obstacle all round the base, or infinity.
    pub fn observe(&mut self, message: Message) -> Vec<LaserScan> {
        let (source, header) = match &message {
            Message::Imu(it) => (Source::Imu, &it.header),
            Message::Odometry(it) => (Source::Wheels, &it.header),
            Message::PointCloud2(it) => (Source::Lidar, &it.header),
            Message::LaserScan(it) => (Source::Lidar, &it.header),
            _ => {
                self.fresh.observe(0, &message);
                self.localiser.observe(0, &message);
                return Vec::new();
            }
        };
        let stamp = header.stamp.nanos();
        if stamp < std::mem::replace(&mut self.heard[source as usize], stamp) - RESTART {
            self.waiting.clear();
            (self.localiser, self.known_m) = (self.fresh.clone(), Vec::new());
        }
        self.waiting.insert((stamp, source), message);
        let [imu, wheels, _] = self.heard;
        let due = imu.min(wheels).max(stamp - PATIENCE);
        let later = self.waiting.split_off(&(due + 1, Source::Imu));
        let ready = std::mem::replace(&mut self.waiting, later);
        ready.values().filter_map(|message| self.take(message)).collect()
    }

    fn take(&mut self, message: &Message) -> Option<LaserScan> {
        let (size, localiser) = (self.size, &mut self.localiser);
        let mut sighting = match message {
            Message::PointCloud2(cloud) => Sighting::of_cloud(cloud, size, localiser)?,
            Message::LaserScan(scan) => Sighting::of_scan(scan, size, localiser)?,
            _ => {
                if let Message::Odometry(odometry) = message {
                    self.base.clone_from(&odometry.child_frame_id);
                }
                localiser.observe(0, message);
                return None;
            }
        };
        let time = sighting.view.time;
        let place = Place::of(localiser.local_from_base(time)?);
        let [min_m, max_m] = self.corners_m;
        let is_own = |at_m: DVec2| at_m.clamp(min_m, max_m) == at_m;
        sighting.hits_m.retain(|it| !is_own(place.relative(it.truncate())));
        self.remember(sighting, place.at_m);
        let around_m = self.known_m.iter().map(|it| place.relative(it.truncate()));
        Some(scan(Header::new(time, &self.base), around_m))
    }

    /// The wheels' slip moves what is remembered. So it is kept only where this sweep says nothing.
    fn remember(&mut self, Sighting { hits_m, view, .. }: Sighting, robot_m: DVec2) {
        let is_blind = |at_m: DVec3| view.is_blind_to(at_m, self.near_m);
        let is_plain = |it: &DVec3| !is_blind(*it) && view.keeps_in_sight(it.z, self.near_m);
        let plain_m = hits_m.iter().copied().filter(is_plain);
        let plain: BTreeSet<_> = plain_m.map(|it| square(it, THING_M)).collect();
        self.known_m.retain(|&at_m| {
            let [x, y] = square(at_m, THING_M);
            let is_apart = |x| plain.range([x, y - 1]..=[x, y + 1]).next().is_none();
            let is_settled = view.saw_past(at_m, THING_M) || view.is_screened(at_m, 2.0 * THING_M);
            (is_blind(at_m) || !is_settled)
                && (x - 1..=x + 1).all(is_apart)
                && at_m.truncate().distance(robot_m) < MEMORY_M
        });
        self.known_m = thinned([hits_m, std::mem::take(&mut self.known_m)].concat());
    }
}

fn scan(header: Header, points_m: impl Iterator<Item = DVec2>) -> LaserScan {
    let step_rad = TAU / BEAMS as f64;
    let mut ranges = vec![f32::INFINITY; BEAMS];
    for at_m in points_m.filter(|it| it.length() < RANGE_M) {
        let range = &mut ranges[((at_m.to_angle() + PI) / step_rad).round() as usize % BEAMS];
        *range = range.min(at_m.length() as f32);
    }
    LaserScan {
        header,
        angle_min: -PI as f32,
        angle_max: (PI - step_rad) as f32,
        angle_increment: step_rad as f32,
        range_max: RANGE_M as f32,
        ranges,
        ..LaserScan::default()
    }
}

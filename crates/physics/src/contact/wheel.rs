//! A rigid wheel on the ground.

use headland_model::geometry::{DVec2, DVec3};
use headland_model::relief::Relief;
use headland_model::robot;
use headland_model::tree::Tree;
use headland_model::world::World;

use super::footprint::{Footprint, Heading, Mark};
use super::lane::{LANE_OFFSETS, Lane, Lanes, Run, Station, Traction};
use super::law::Law;
use super::{Footing, Stage};
use crate::energy::Term;
use crate::multibody::{Frame, Multibody, Wrench};

const STATIONS: usize = 16;
/// The footprint's nodes in one radius.
const NODES: f64 = 24.0;
/// Stations reach this share of the radius ahead and behind. Beyond it the rim is near upright.
const MAX_REACH: f64 = 0.95;

#[derive(Debug)]
pub(crate) struct Wheel {
    pub(super) body: usize,
    pub(super) centre_m: DVec3,
    /// In the body's frame. Spinning about it rolls the wheel forward.
    pub(super) axle: DVec3,
    pub(super) radius_m: f64,
    pub(super) width_m: f64,
    laws: Vec<Law>,
}

/// A wheel over the plane that fits the ground below it. Positions are from the base's origin.
struct Stance<'a> {
    frame: &'a Frame,
    centre_m: DVec3,
    axle: DVec3,
    /// The ground's normal, and the two directions in its plane.
    up: DVec3,
    forward: DVec3,
    left: DVec3,
    /// From the centre to the rim's lowest point.
    down_m: DVec3,
    /// Of that point, below the plane.
    depth_m: f64,
}

/// The ground's forces on a wheel.
#[derive(Default)]
struct Resultant {
    pressure: Wrench,
    shear: Wrench,
    bulldozing: Wrench,
    normal_impedance: f64,
    shear_impedance: DVec2,
}

impl Wheel {
    pub(crate) fn new(
        wheel: &robot::Wheel,
        tree: &Tree,
        bodies: &Multibody,
        world: &World,
    ) -> Wheel {
        let seat = bodies.seats[wheel.link];
        let axis = tree.links[wheel.link].joint.as_ref().map_or(DVec3::Y, |joint| joint.axis);
        let points_left = (tree.root_from_links(|_| 0.0)[wheel.link].rotation * axis).y >= 0.0;
        Wheel {
            body: seat.body,
            centre_m: seat.body_from_link * wheel.centre_m,
            axle: seat.body_from_link.rotation * if points_left { axis } else { -axis },
            radius_m: wheel.radius_m,
            width_m: wheel.tread.width_m,
            laws: Law::for_each_soil(world, wheel.tread),
        }
    }

    pub(crate) fn new_lanes(&self, world: &World) -> Lanes {
        let footprint = || Footprint::new(self.radius_m / NODES, self.radius_m, world);
        LANE_OFFSETS.map(|_| Lane::new(STATIONS, footprint()))
    }

    pub(crate) fn apply(&self, lanes: &mut Lanes, stage: &mut Stage) -> Footing {
        let origin_m = stage.configuration.origin_m();
        let stance =
            self.stance(&stage.configuration.frames[self.body], origin_m, &stage.world.relief);
        let mut sum = Resultant::default();
        for (lane, offset) in lanes.iter_mut().zip(LANE_OFFSETS) {
            self.tread(lane, offset * self.width_m, &stance, stage, &mut sum);
        }
        let bottom_m = stance.centre_m + stance.down_m;
        if sum.normal_impedance > 0.0 {
            let Stage { multibody, configuration, system, .. } = stage;
            let mut push = |term, wrench, force, impedance| {
                system.push(term, multibody.row(configuration, self.body, wrench), force, impedance)
            };
            let along = |direction| Wrench::at(bottom_m, direction);
            push(Term::Compaction, sum.pressure, 1.0, 0.0);
            push(Term::Slip, sum.shear, 1.0, 0.0);
            push(Term::Bulldozing, sum.bulldozing, 1.0, 0.0);
            push(Term::Compaction, along(stance.up), 0.0, sum.normal_impedance);
            push(Term::Slip, along(stance.forward), 0.0, sum.shear_impedance.x);
            push(Term::Slip, along(stance.left), 0.0, sum.shear_impedance.y);
        }
        let force_n = sum.pressure.force + sum.shear.force;
        let mut footing = Footing {
            load_n: force_n.dot(stance.up),
            pull_n: force_n.dot(stance.forward),
            sinkage_m: stance.depth_m.max(0.0),
            soil: lanes[0].footprint.at(0.0).soil,
            ..Footing::default()
        };
        let ground_mps = stance.frame.velocity_at(stance.centre_m).dot(stance.forward);
        // Bekker's approximations hold down to about a sixth of the diameter.
        footing.judge(stage.world, self.tread_mps(&stance), ground_mps, self.radius_m / 3.0);
        footing
    }

    fn tread_mps(&self, stance: &Stance) -> f64 {
        stance.frame.spin_radps.dot(stance.axle) * self.radius_m
    }

    fn stance<'a>(&self, frame: &'a Frame, origin_m: DVec3, relief: &Relief) -> Stance<'a> {
        let centre_m = frame.pose * self.centre_m;
        let axle = frame.pose.rotation * self.axle;
        let up = smooth_normal(relief, (origin_m + centre_m).truncate(), self.radius_m / 2.0);
        let forward = axle.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let down_m = axle.cross(forward) * self.radius_m;
        let bottom_m = origin_m + centre_m + down_m;
        let depth_m = (relief.height_m(bottom_m.truncate()) - bottom_m.z) * up.z;
        Stance { frame, centre_m, axle, up, forward, left: up.cross(forward), down_m, depth_m }
    }

    fn tread(
        &self,
        lane: &mut Lane,
        left_m: f64,
        stance: &Stance,
        stage: &mut Stage,
        sum: &mut Resultant,
    ) {
        let &Stance { frame, up, forward, left, down_m, .. } = stance;
        let (radius_m, step_s) = (self.radius_m, stage.system.step_s());
        let centre_m = stance.centre_m + stance.axle * left_m;
        let velocity_mps = frame.velocity_at(centre_m);
        let (ground_mps, approach_mps) = (velocity_mps.dot(forward), -velocity_mps.dot(up));
        let heading = Heading::new(stage.configuration.origin_m() + centre_m + down_m, forward);
        lane.footprint.follow(heading, ground_mps * step_s, stage.world, stage.ruts);

        let deepest_m = stance.depth_m - stance.axle.dot(up) * left_m;
        if deepest_m <= 0.0 {
            return lane.lift();
        }
        let cosine_at = |ahead_m: f64| (1.0 - (ahead_m / radius_m).powi(2)).max(0.0).sqrt();
        let depth_at = |ahead_m: f64| deepest_m - radius_m * (1.0 - cosine_at(ahead_m));
        let sunk_m = deepest_m.min(radius_m);
        let reach_m = (sunk_m * (2.0 * radius_m - sunk_m)).sqrt().min(MAX_REACH * radius_m);
        let chord = [-reach_m, reach_m];
        let [rear_m, front_m] = lane.footprint.touching(chord, lane.rebound_m, depth_at);

        // Each station's sine and cosine, of its angle ahead of straight down.
        let pitch_m = (front_m - rear_m) / STATIONS as f64;
        let angles: [DVec2; STATIONS] = std::array::from_fn(|index| {
            let ahead_m = front_m - (index as f64 + 0.5) * pitch_m;
            DVec2::new(ahead_m / radius_m, cosine_at(ahead_m))
        });
        let spoke_m = |angle: DVec2| forward * (angle.x * radius_m) + down_m * angle.y;
        let tangent = |angle: DVec2| forward * angle.y + up * angle.x;
        let mut stations = angles.map(|angle| {
            let slip_mps = velocity_mps + frame.spin_radps.cross(spoke_m(angle));
            Station {
                ahead_m: angle.x * radius_m,
                depth_m: deepest_m - radius_m * (1.0 - angle.y),
                length_m: pitch_m / angle.y,
                slip_mps: DVec2::new(slip_mps.dot(tangent(angle)), slip_mps.dot(left)),
                approach_mps,
            }
        });
        let (laws, width_m) = (&self.laws[..], self.width_m / 2.0);
        let run = Run { laws, width_m, tread_mps: self.tread_mps(stance), ground_mps, step_s };
        centre_slip(&mut stations, run.tread_mps);
        let mut tractions = [Traction::default(); STATIONS];
        lane.tread(run, &stations, &mut tractions);
        lane.footprint.press(
            chord.map(|end_m| end_m + (radius_m / NODES).copysign(end_m)),
            laws,
            depth_at,
        );
        let mark = Mark { heading, stretch: chord, width_m, depth_m: deepest_m };
        lane.footprint.commit(mark, laws, stage.ruts);

        for (angle, traction) in angles.into_iter().zip(tractions) {
            let point_m = centre_m + spoke_m(angle);
            let inward = up * angle.y - forward * angle.x;
            sum.pressure += Wrench::at(point_m, inward * traction.normal_n);
            let shear_n = tangent(angle) * traction.shear_n.x + left * traction.shear_n.y;
            sum.shear += Wrench::at(point_m, shear_n);
            sum.bulldozing += Wrench::at(point_m, left * traction.bulldozing_n);
            sum.normal_impedance += traction.normal_impedance;
            sum.shear_impedance += traction.shear_impedance;
        }
    }
}

/// Tread gathers shear on its way from one station to the next, so each station takes the slip
/// midway. With its own slip the scheme is first order, and torque at low slip is 6 % short.
fn centre_slip(stations: &mut [Station; STATIONS], tread_mps: f64) {
    let slips_mps = stations.map(|station| station.slip_mps.x);
    let downstream = usize::from(tread_mps > 0.0);
    for (station, pair) in stations[downstream..].iter_mut().zip(slips_mps.windows(2)) {
        station.slip_mps.x = pair[0].midpoint(pair[1]);
    }
}

/// The ground's normal by central differences, which has no jumps at the edges of grid cells.
pub(crate) fn smooth_normal(relief: &Relief, at_m: DVec2, reach_m: f64) -> DVec3 {
    if relief.is_plane() {
        return relief.normal(at_m);
    }
    let fall_m = |axis: DVec2| {
        relief.height_m(at_m - axis * reach_m) - relief.height_m(at_m + axis * reach_m)
    };
    DVec3::new(fall_m(DVec2::X), fall_m(DVec2::Y), 2.0 * reach_m).normalize()
}

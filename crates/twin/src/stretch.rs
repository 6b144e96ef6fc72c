//! The last half second as the robot measured it, and as a replica with the same wheel speeds drives it.

use glamx::DVec4;
use headland_model::geometry::{DVec2, DVec3, wrapped_rad};
use headland_model::id::LinkId;
use headland_model::series::TimeSeries;
use headland_model::time::{NANOS_PER_SECOND, Nanos, seconds};
use headland_physics::Replica;

use crate::belief::{MISFIT, RADIUS, TILT, Unknowns};
use crate::spending::{Meter, Spending};
use crate::step::{STEP, times};
use crate::tape::Tape;

/// Before a stretch the replica drives until it has forgotten how it was put down: this
/// many wheelbases, within these times.
const LEAD_WHEELBASES: f64 = 4.0;
const LEAD: [Nanos; 2] = [NANOS_PER_SECOND, 5 * NANOS_PER_SECOND];
/// What the model is trusted to, all estimates: shares of the work, of the weight, of the
/// distance, of the slip and of the turn.
pub(crate) const WORK_SD: f64 = 0.03;
const WEIGHT_SD: f64 = 0.002;
const DISTANCE_SD: f64 = 0.004;
const SLIP_SD: f64 = 0.1;
const TURN_SD: f64 = 0.05;
/// Just after the speed has changed by all of itself, it is trusted this many times less.
const SURGE_DOUBT: f64 = 8.0;
/// The change in an IMU's error of heading over a stretch.
const YAW_SD_RAD: f64 = 0.003;

/// What was measured between two times.
pub(crate) struct Stretch {
    pub(crate) from: Nanos,
    pub(crate) to: Nanos,
    /// When the replica starts.
    lead: Nanos,
    /// How far the treads ran, on average.
    pub(crate) tread_m: f64,
    /// By how much its pitch varied.
    pub(crate) rocking_rad: f64,
    /// By how much its speed has just changed, as a share.
    pub(crate) surge: f64,
    /// Of the base, if the receiver gave it.
    pub(crate) shift_m: Option<DVec3>,
    /// The mean height of the base's x axis.
    pitch: f64,
    tilt_sd_rad: f64,
    /// Where the work was measured, if anywhere.
    pub(crate) meter: Option<Meter>,
    /// The work, the base's chord over the ground, its turn and its climb.
    pub(crate) measured: DVec4,
    /// One over the standard deviation of each, or zero for what was not measured.
    pub(crate) weights: DVec4,
}

/// What a replica did over a stretch.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) spending: Spending,
    /// As in [`Stretch::measured`], after the work.
    motion: DVec3,
    /// The mean height of its x axis, how far it went along that, and its weight.
    pitch: f64,
    forward_m: f64,
    weight_n: f64,
    /// In tyres, belts and bearings, over weight.
    pub(crate) losses: f64,
    /// As the replica had it.
    footing: DVec3,
    /// Forward and to the left of where it began.
    pub(crate) travel_m: DVec2,
    /// The ground's normal in the base's frame.
    pub(crate) normal: DVec3,
}

impl Outcome {
    /// Slip, rolling resistance over weight, and sinkage in metres.
    pub(crate) fn footing(&self, unknowns: &Unknowns) -> DVec3 {
        self.footing.with_y(self.footing.y * (1.0 + unknowns[MISFIT]))
    }
}

/// How far the treads run, at the least, while the encoders add up to this.
pub(crate) fn tread_m(odometry: DVec3, gauge_m: f64) -> f64 {
    odometry.truncate().length().max(odometry.z.abs() * gauge_m / 2.0)
}

impl Stretch {
    /// `north` turns the IMU's level frame into east and north.
    pub(crate) fn new(tape: &Tape, [from, to]: [Nanos; 2], north: DVec2, of: &Replica) -> Stretch {
        let (size, weight_n) = (of.gear_size(), weight_n(of));
        let rolled = |from, to| {
            tape.turned.at(to, |it| it.odometry) - tape.turned.at(from, |it| it.odometry)
        };
        let tread_m = |from, to| tread_m(rolled(from, to), size.gauge_m);
        let mut leads = (LEAD[0]..LEAD[1]).step_by(20 * STEP as usize);
        let is_enough =
            |lead: &Nanos| tread_m(from - lead, from) > LEAD_WHEELBASES * size.wheelbase_m;
        let lead = from - leads.find(is_enough).unwrap_or(LEAD[1]);

        let swing_m = tape.levelled(to, tape.antenna_m) - tape.levelled(from, tape.antenna_m);
        let shift = tape.shift(from, to);
        let shift_m = shift.map(|it| it.by_m - north.rotate(swing_m.truncate()).extend(swing_m.z));
        let pitches = || times(from, to).map(|time| tape.levelled(time, DVec3::X).z);
        let rocking = pitches().fold(f64::MIN, f64::max) - pitches().fold(f64::MAX, f64::min);
        let (meter, work_j) = tape.work_j(from, to).unzip();
        let (work_j, turn_rad) = (work_j.unwrap_or(0.0), tape.yaw_rad(to) - tape.yaw_rad(from));

        // The replica drives on a plane, so it is trusted less where the robot rocks.
        let travel_m = tread_m(from, to);
        let work_sd_j = (WORK_SD * work_j).hypot(weight_n * travel_m * WEIGHT_SD.hypot(rocking));
        let shift_sd_m = shift.map_or(DVec3::INFINITY, |it| it.sd_m);
        let model_sd_m = travel_m * DISTANCE_SD.hypot(rocking / 2.0);
        let by_m = shift_m.unwrap_or_default();
        let slipped_m = (rolled(from, to).truncate().length() - by_m.length()).abs();
        let before = rolled(from - 2 * (to - from), from - (to - from));
        let surge = self::tread_m(rolled(from, to) - before, size.gauge_m) / travel_m.max(1e-6);
        let chord_sd_m = model_sd_m.hypot(SLIP_SD * slipped_m);
        let sds = DVec4::new(
            meter.map_or(f64::INFINITY, |_| work_sd_j),
            shift_sd_m.truncate().max_element().hypot(chord_sd_m),
            (TURN_SD * rolled(from, to).z).hypot(YAW_SD_RAD).hypot(rocking / 2.0),
            shift_sd_m.z.hypot(model_sd_m),
        );
        Stretch {
            from,
            to,
            lead,
            tread_m: travel_m,
            rocking_rad: rocking,
            surge,
            shift_m,
            pitch: pitches().sum::<f64>() / pitches().count() as f64,
            tilt_sd_rad: tape.attitudes.at(to, |it| it.tilt_sd_rad),
            meter,
            measured: DVec4::new(work_j, by_m.truncate().length(), turn_rad, by_m.z),
            weights: sds.max(DVec4::splat(1e-6)).recip() / (SURGE_DOUBT * surge).hypot(1.0),
        }
    }

    /// Turns the replica's joints as the robot's turned.
    pub(crate) fn replay(&self, tape: &Tape, mut replica: Replica) -> Outcome {
        let start = tape.twist(self.lead, self.lead + 10 * STEP);
        replica.place(DVec2::ZERO, tape.yaw_rad(self.lead), start);
        replica.declutch();
        follow(tape, &mut replica, self.lead, self.from, |_, _| {});
        let (began, yaw_rad) = (replica.pose(), replica.yaw_rad());
        let mut spending = Spending::new(&replica);
        let (mut sums, mut count) = (DVec4::ZERO, 0.0);
        follow(tape, &mut replica, self.from, self.to, |it, step_s| {
            spending.add(it, step_s);
            let (footings, pose) = (it.footings(), it.pose());
            let sinkage_m =
                footings.iter().map(|it| it.sinkage_m).sum::<f64>() / footings.len() as f64;
            let base = it.motion(LinkId::BASE);
            let forward = pose.rotation * DVec3::X;
            let speed_mps = base.velocity_mps.dot(forward);
            sums += DVec4::new(forward.z, speed_mps, slip(it), sinkage_m);
            count += 1.0;
        });
        let [pitch, speed_mps, slip, sinkage_m] = (sums / count).to_array();
        let by_m = replica.pose().translation - began.translation;
        let turn_rad = self.measured.z + wrapped_rad(replica.yaw_rad() - yaw_rad - self.measured.z);
        let (weight_n, [losses_j, compaction_j]) = (weight_n(&replica), spending.losses_j());
        let resistance = compaction_j / (weight_n * self.tread_m * (1.0 - slip).clamp(0.1, 1.0));
        Outcome {
            losses: losses_j / (weight_n * self.tread_m),
            spending,
            motion: DVec3::new(by_m.truncate().length(), turn_rad, by_m.z),
            pitch,
            forward_m: speed_mps * seconds(self.to - self.from),
            weight_n,
            footing: DVec3::new(slip, resistance, sinkage_m),
            travel_m: DVec2::from_angle(-yaw_rad).rotate(by_m.truncate()),
            normal: replica.pose().rotation.inverse()
                * replica.world().relief.normal(replica.pose().translation.truncate()),
        }
    }

    /// What would have been measured on a robot that differs from the replica by these unknowns.
    pub(crate) fn predicted(&self, outcome: &Outcome, unknowns: &Unknowns) -> DVec4 {
        // The replica's plane is only near the real slope: their pitches tell by how much.
        let steeper = self.pitch - unknowns[TILT] * self.tilt_sd_rad - outcome.pitch;
        let climb_m = steeper * outcome.forward_m;
        let work_j =
            |meter| outcome.spending.metered_j(meter, unknowns, outcome.weight_n * climb_m);
        let motion = (outcome.motion + DVec3::Z * climb_m) * (1.0 + unknowns[RADIUS]);
        (self.meter.map_or(0.0, work_j), motion).into()
    }
}

fn weight_n(replica: &Replica) -> f64 {
    replica.mass_kg() * replica.world().gravity_mps2
}

/// The mean under its tracks and driven wheels.
fn slip(replica: &Replica) -> f64 {
    let feet = || replica.footings().iter().zip(replica.robot().drive.are_driven());
    let driven = || feet().filter(|it| it.1).map(|(footing, _)| footing.slip);
    driven().sum::<f64>() / driven().count() as f64
}

fn follow(
    tape: &Tape,
    replica: &mut Replica,
    from: Nanos,
    to: Nanos,
    mut look: impl FnMut(&Replica, f64),
) {
    /// A steered joint that starts away from its angle closes on it no faster than this.
    const SWIVEL_RADPS: f64 = 10.0;
    let mut guides = Vec::new();
    for time in times(from, to) {
        let next = to.min(time + STEP);
        let step_s = seconds(next - time);
        guides.extend(tape.joints.iter().enumerate().map(|(index, it)| {
            let angle_rad = |time| tape.turned.at(time, |it| it.angles_rad[index]);
            let speed = match it.steers {
                true => {
                    let now_rad = replica.joint(it.joint).position;
                    ((angle_rad(next) - now_rad) / step_s).clamp(-SWIVEL_RADPS, SWIVEL_RADPS)
                }
                false => (angle_rad(next) - angle_rad(time)) / step_s,
            };
            (it.joint, speed)
        }));
        replica.step(guides.drain(..), step_s);
        look(replica, step_s);
    }
}

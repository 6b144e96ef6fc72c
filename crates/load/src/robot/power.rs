//! Motors, battery and gains. What the files leave out scales with the robot.

use headland_formats::urdf::hints::{DriveHint, Hints};
use headland_model::control::{Pid, Tuning};
use headland_model::robot::{Battery, Drive, DriveKind, Motor, Track, Wheel, WheelRole};
use headland_model::tree::Joint;
use headland_model::world::STANDARD_GRAVITY_MPS2;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::anatomy::Anatomy;
use super::file::DriveFile;
use crate::Result;
use crate::yaml::Node;

/// The no-load speed over the rated one.
const HEADROOM: f64 = 1.2;
const STEERING_RADPS: f64 = 2.5;

/// Reads the keys of `given` over `usual`.
fn laid_over<T: Serialize + DeserializeOwned>(
    usual: T,
    given: Option<&Node>,
    key: &str,
) -> Result<T> {
    let Some(given) = given else { return Ok(usual) };
    Node::of(&usual, &given.place)
        .overlaid(given)?
        .read()
        .map_err(|error| error.about(format!("in `{key}`")))
}

fn stated(given: Option<&Node>, key: &str) -> Option<f64> {
    given?.get(key)?.read().ok().filter(|&number: &f64| number > 0.0)
}

/// `inertia_kgm2` is the rotor's as the output feels it.
fn motor(
    torque_nm: f64,
    speed_radps: f64,
    inertia_kgm2: f64,
    given: Option<&Node>,
    key: &str,
) -> Result<Motor> {
    let from_no_load = || stated(given, "no_load_speed_radps").map(|speed| speed / HEADROOM);
    let rated_speed_radps =
        stated(given, "rated_speed_radps").or_else(from_no_load).unwrap_or(speed_radps);
    let gear_ratio = stated(given, "gear_ratio").unwrap_or(30.0);
    let usual = Motor {
        peak_torque_nm: torque_nm,
        rated_speed_radps,
        no_load_speed_radps: HEADROOM * rated_speed_radps,
        gear_efficiency: 0.85,
        gear_ratio,
        rotor_inertia_kgm2: inertia_kgm2 / gear_ratio.powi(2),
    };
    let motor = laid_over(usual, given, key)?;
    match given {
        Some(given) if motor.no_load_speed_radps <= motor.rated_speed_radps => Err(given
            .error(format!("in `{key}`: `no_load_speed_radps` must be above `rated_speed_radps`"))),
        _ => Ok(motor),
    }
}

/// The sizes that the defaults follow.
pub(super) struct Scale {
    mass_kg: f64,
    radius_m: f64,
    gauge_m: f64,
    /// The driven wheels and sprockets.
    joints: Vec<usize>,
}

impl Scale {
    pub(super) fn new(anatomy: &Anatomy, wheels: &[Wheel], tracks: &[Track]) -> Scale {
        let wheels = wheels.iter().filter(|wheel| wheel.role != WheelRole::Caster);
        let sides_m = wheels.clone().map(|wheel| (anatomy.poses[wheel.link] * wheel.centre_m).y);
        let sides_m =
            sides_m.chain(tracks.iter().map(|track| anatomy.poses[track.sprocket].translation.y));
        let driven = wheels
            .filter(|wheel| wheel.role == WheelRole::Driven)
            .map(|wheel| (wheel.link, wheel.radius_m));
        let (joints, radii_m): (Vec<_>, Vec<_>) = driven
            .chain(tracks.iter().map(|track| (track.sprocket, track.sprocket_radius_m)))
            .unzip();
        let radius_m = radii_m.iter().sum::<f64>() / radii_m.len() as f64;
        let gauge_m = sides_m.clone().fold(f64::MIN, f64::max) - sides_m.fold(f64::MAX, f64::min);
        Scale {
            mass_kg: anatomy.tree.inertial().mass_kg,
            radius_m,
            gauge_m: gauge_m.max(radius_m),
            joints,
        }
    }

    /// By default the motors can pull the robot's weight and its joints' drag, at a brisk pace for its size.
    pub(super) fn drive(
        &self,
        gear: (DriveKind, Vec<Wheel>, Vec<Track>),
        anatomy: &Anatomy,
        hints: &Hints,
        file: &DriveFile,
    ) -> Result<Drive> {
        let (kind, wheels, tracks) = gear;
        let hint = hints.drive.clone().unwrap_or_default();
        let joints = || self.joints.iter().filter_map(|&link| anatomy.joint(link));
        let share_kg = self.mass_kg / self.joints.len() as f64;
        let pull_nm = share_kg * STANDARD_GRAVITY_MPS2 * self.radius_m;
        // Descriptions often give limits of 1000 or so, to mean none.
        let limit_nm = hint
            .max_wheel_torque_nm
            .or(joints().filter_map(|joint| joint.max_effort).reduce(f64::min));
        let drag_nm =
            |joint: &Joint, speed_radps: f64| joint.friction + joint.damping * speed_radps;
        let speed_mps = self.top_speed_mps(
            &hint,
            joints().filter_map(|joint| joint.max_speed).reduce(f64::min),
            file,
        );
        let lost_nm =
            joints().map(|joint| drag_nm(joint, speed_mps / self.radius_m)).fold(0.0, f64::max);
        let usual_nm = pull_nm + lost_nm;
        let torque_nm = limit_nm
            .filter(|&limit_nm| lost_nm < limit_nm && limit_nm < 3.0 * usual_nm)
            .unwrap_or(usual_nm);
        let rotor_kgm2 = 0.5 * share_kg * self.radius_m.powi(2);
        let drive_motor = motor(
            torque_nm,
            speed_mps / self.radius_m,
            rotor_kgm2,
            file.motor.as_ref(),
            "drive.motor",
        )?;
        let kingpins = wheels.iter().filter_map(|wheel| anatomy.joint(wheel.steering_joint?));
        let stiffest_nm = kingpins.map(|joint| drag_nm(joint, STEERING_RADPS)).fold(0.0, f64::max);
        let scrub_nm =
            self.mass_kg * STANDARD_GRAVITY_MPS2 * self.radius_m / 4.0 + 4.0 * stiffest_nm;
        let steering_motor = motor(
            scrub_nm,
            STEERING_RADPS,
            scrub_nm / 200.0,
            file.steering_motor.as_ref(),
            "drive.steering_motor",
        )?;
        let max_speed_mps = file
            .max_speed_mps
            .or(hint.max_speed_mps)
            .unwrap_or(drive_motor.rated_speed_radps * self.radius_m);
        let stops = wheels.iter().filter_map(|wheel| anatomy.joint(wheel.steering_joint?)?.range);
        let stop_rad =
            stops.map(|[low, high]| high.min(-low)).filter(|&stop| stop > 0.0).fold(0.6, f64::min);
        let hinted_rad = hint.max_steering_rad.map(|limit_rad| limit_rad.min(1.5));
        Ok(Drive {
            kind,
            wheels,
            tracks,
            motor: drive_motor,
            steering_motor,
            brake_torque_nm: file
                .brake_torque_nm
                .unwrap_or(1.2 * drive_motor.peak_torque_nm.max(pull_nm)),
            max_speed_mps,
            max_yaw_rate_radps: file
                .max_yaw_rate_radps
                .or(hint.max_yaw_rate_radps)
                .unwrap_or(2.0 * max_speed_mps / self.gauge_m),
            max_steering_angle_rad: file.max_steering_angle_rad.or(hinted_rad).unwrap_or(stop_rad),
            kinematic: file.kinematic,
        })
    }

    /// A Froude number of 1 on the gauge, unless the files state a speed that a field robot could have.
    fn top_speed_mps(
        &self,
        hint: &DriveHint,
        joint_limit_radps: Option<f64>,
        file: &DriveFile,
    ) -> f64 {
        let usual_mps = (STANDARD_GRAVITY_MPS2 * self.gauge_m).sqrt();
        let stated_mps =
            hint.max_speed_mps.or(joint_limit_radps.map(|limit| limit * self.radius_m));
        file.max_speed_mps
            .or(stated_mps.filter(|&stated_mps| stated_mps < 4.0 * usual_mps))
            .unwrap_or(usual_mps)
    }

    /// The gains that suit the built-in robots, divided by what full effort achieves.
    pub(super) fn tuning(&self, drive: &Drive, given: Option<&Node>) -> Result<Tuning> {
        let rim_mps = drive.motor.no_load_speed_radps * self.radius_m;
        let pi = |full: f64| Pid::pi(0.75 / full, 7.0 / full);
        let steering = match drive.kind {
            DriveKind::SkidSteer => pi(2.0 * rim_mps / self.gauge_m),
            _ => Pid::pi(8.0, 4.0),
        };
        laid_over(Tuning { speed: pi(rim_mps), steering }, given, "controllers")
    }

    /// A lead-acid battery that lasts an hour at the motors' rated power.
    pub(super) fn battery(&self, drive: &Drive, given: Option<&Node>) -> Result<Battery> {
        let power_w =
            self.joints.len() as f64 * drive.motor.peak_torque_nm * drive.motor.rated_speed_radps;
        let volts = stated(given, "nominal_voltage_v").unwrap_or(24.0);
        let electronics_w = (0.5 * self.mass_kg).min(100.0);
        let usual = Battery {
            capacity_ah: (power_w + electronics_w) / volts,
            nominal_voltage_v: volts,
            full_voltage_v: volts * 25.6 / 24.0,
            empty_voltage_v: volts * 23.0 / 24.0,
            cutoff_voltage_v: volts * 20.0 / 24.0,
            resistance_ohm: 0.03 * volts * volts / (power_w + electronics_w),
            electronics_w,
            charge: 1.0,
        };
        let battery = laid_over(usual, given, "battery")?;
        match given {
            Some(given)
                if battery.empty_voltage_v.max(battery.cutoff_voltage_v)
                    > battery.full_voltage_v =>
            {
                Err(given.error("in `battery`: `full_voltage_v` must be the highest voltage"))
            }
            _ => Ok(battery),
        }
    }
}

//! Dead reckoning in the plane from the wheels.

use headland_messages::{self as messages, Header, diagonal};
use headland_model::geometry::{DQuat, DVec2, DVec3, Pose};
use headland_model::random::Stream;
use headland_model::sensor::navigation::WheelOdometrySpec;
use headland_model::time::{Nanos, seconds};
use serde::{Deserialize, Serialize};

use super::MIN_VARIANCE;

/// The slope that the covariance allows for.
const GRADE_SD: f64 = 0.3;

/// The base's velocity in its own frame, as the encoders imply it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanarTwist {
    pub velocity_mps: DVec2,
    pub yaw_rate_radps: f64,
}

#[derive(Clone, Debug)]
pub struct WheelOdometry {
    spec: WheelOdometrySpec,
    odom_frame: String,
    base_frame: String,
    distance_scale: f64,
    turn_scale: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelOdometryState {
    time: Option<Nanos>,
    position_m: DVec2,
    yaw_rad: f64,
    twist: PlanarTwist,
    /// The error in x, y and yaw that one standard deviation of each lasting cause would have
    /// made by now: slip, slip in turns, veering, and sliding sideways.
    errors: [DVec3; 4],
}

impl WheelOdometryState {
    /// The pose at or after the latest sample, carried on at that sample's speed.
    pub fn odom_from_base(&self, time: Nanos) -> Pose {
        let (step_m, turn_rad) = self.arc(time);
        let rotation = DQuat::from_rotation_z(self.yaw_rad + turn_rad);
        Pose::from_parts((self.position_m + step_m).extend(0.0), rotation)
    }

    /// The chord and angle of the arc that the twist sweeps from the latest sample to `time`.
    fn arc(&self, time: Nanos) -> (DVec2, f64) {
        let elapsed_s = self.time.map_or(0.0, |latest| seconds(time - latest));
        let half_rad = self.twist.yaw_rate_radps * elapsed_s / 2.0;
        let shortening = if half_rad == 0.0 { 1.0 } else { half_rad.sin() / half_rad };
        let velocity_mps =
            DVec2::from_angle(self.yaw_rad + half_rad).rotate(self.twist.velocity_mps);
        (velocity_mps * elapsed_s * shortening, 2.0 * half_rad)
    }
}

impl WheelOdometry {
    pub fn new(
        spec: &WheelOdometrySpec,
        odom_frame: &str,
        base_frame: &str,
        stream: Stream,
    ) -> WheelOdometry {
        let mut draws = stream.named("geometry").at(0);
        let mut scale = || if spec.noise { (spec.scale_sd * draws.normal()).exp() } else { 1.0 };
        let (radius, gauge) = (scale(), scale());
        WheelOdometry {
            spec: spec.clone(),
            odom_frame: odom_frame.to_owned(),
            base_frame: base_frame.to_owned(),
            distance_scale: radius,
            turn_scale: radius / gauge,
        }
    }

    /// `twist` is the mean since the last sample. Faults reach it through the encoders.
    pub fn sample(
        &self,
        state: &mut WheelOdometryState,
        time: Nanos,
        twist: PlanarTwist,
    ) -> messages::Odometry {
        state.twist = PlanarTwist {
            velocity_mps: twist.velocity_mps * self.distance_scale,
            yaw_rate_radps: twist.yaw_rate_radps * self.turn_scale,
        };
        let (step_m, turn_rad) = state.arc(time);
        state.position_m += step_m;
        state.yaw_rad += turn_rad;
        state.time = Some(time);
        self.grow_errors(&mut state.errors, step_m, turn_rad);
        self.message(state, time)
    }

    /// Slip lasts, so its effect grows with the distance, not with the root of it. An error in
    /// yaw turns every later step.
    fn grow_errors(&self, errors: &mut [DVec3; 4], step_m: DVec2, turn_rad: f64) {
        let (slip, turn_slip) = self.slip_sds();
        let additions = [
            (step_m * slip).extend(0.0),
            DVec3::Z * turn_rad * turn_slip,
            DVec3::Z * step_m.length() * self.spec.veer_sd_radpm,
            (step_m.perp() * slip).extend(0.0),
        ];
        for (error, added) in errors.iter_mut().zip(additions) {
            *error += added + (step_m.perp() * (error.z + added.z / 2.0)).extend(0.0);
        }
    }

    fn slip_sds(&self) -> (f64, f64) {
        let spec = &self.spec;
        (spec.slip_sd.hypot(spec.scale_sd), spec.turn_slip_sd.hypot(spec.scale_sd * 2f64.sqrt()))
    }

    fn message(&self, state: &WheelOdometryState, time: Nanos) -> messages::Odometry {
        let pose = state.odom_from_base(time);
        let mut message = messages::Odometry {
            header: Header::new(time, &self.odom_frame),
            child_frame_id: self.base_frame.clone(),
            ..Default::default()
        };
        message.pose.pose.position = pose.translation.to_array().into();
        message.pose.pose.orientation = pose.rotation.to_array().into();
        message.pose.covariance = self.pose_covariance(state);
        message.twist.twist.linear = state.twist.velocity_mps.extend(0.0).to_array().into();
        message.twist.twist.angular.z = state.twist.yaw_rate_radps;
        message.twist.covariance = self.twist_covariance(state.twist);
        message
    }

    fn pose_covariance(&self, state: &WheelOdometryState) -> [[f64; 6]; 6] {
        let mut covariance = covariance(self.spec.position_sd_m, self.spec.yaw_sd_rad);
        // Height, roll and pitch are not measured at all.
        for (axis, sd) in [(2, state.position_m.length() * GRADE_SD), (3, GRADE_SD), (4, GRADE_SD)]
        {
            covariance[axis][axis] += sd * sd;
        }
        for error in state.errors {
            let entries = [(0, error.x), (1, error.y), (5, error.z)];
            for (row, left) in entries {
                for (column, right) in entries {
                    covariance[row][column] += left * right;
                }
            }
        }
        covariance
    }

    fn twist_covariance(&self, twist: PlanarTwist) -> [[f64; 6]; 6] {
        let (spec, (slip, turn_slip)) = (&self.spec, self.slip_sds());
        let speed_mps = twist.velocity_mps.length();
        let turning_radps =
            (twist.yaw_rate_radps * turn_slip).hypot(speed_mps * spec.veer_sd_radpm);
        covariance(
            spec.speed_sd_mps.hypot(speed_mps * slip),
            spec.yaw_rate_sd_radps.hypot(turning_radps),
        )
    }
}

fn covariance(linear_sd: f64, angular_sd: f64) -> [[f64; 6]; 6] {
    let sd = |axis| if axis < 3 { linear_sd } else { angular_sd };
    diagonal(std::array::from_fn(|axis| sd(axis).powi(2).max(MIN_VARIANCE)))
}

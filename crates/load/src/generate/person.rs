//! A human of any height, standing or walking.
//!
//! Lengths are shares of the height, after the proportions of Drillis and Contini (1966). The girths and
//! the gait are estimates. The frame is on the ground between the feet, with x forward.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use headland_model::appearance::{Appearance, Class, Material, Visual};
use headland_model::geometry::{Collider, DQuat, DVec3, Pose, Shape, Vec3};
use headland_model::world::{Gait, Mover};

pub(crate) const USUAL_HEIGHT_M: f64 = 1.75;
const FRAMES: usize = 24;
/// The heights of the joints.
const ANKLE: f64 = 0.039;
const HIP: f64 = 0.53;
const SHOULDER: f64 = 0.79;
const THIGH: f64 = 0.2455;
const UPPER_ARM: f64 = 0.17;
const FOREARM: f64 = 0.2;
/// At a usual pace a stride is this long. It goes with the root of the speed.
const STRIDE: f64 = 0.83;
const USUAL_SPEED_MPS: f64 = 1.35;
/// For this share of a stride, a foot is on the ground.
const STANCE: f64 = 0.6;
const SKIN: Vec3 = Vec3::new(0.55, 0.33, 0.24);
const TROUSERS: Vec3 = Vec3::new(0.03, 0.06, 0.14);
const BOOTS: Vec3 = Vec3::new(0.04, 0.03, 0.02);
const JACKET: Vec3 = Vec3::new(0.75, 0.2, 0.03);

#[derive(Clone, Copy)]
pub(crate) struct Person {
    pub(crate) height_m: f64,
    /// Of the jacket.
    pub(crate) colour: Option<Vec3>,
}

impl Person {
    pub(crate) fn standing(self) -> Appearance {
        self.appearance(0.0, 0.0)
    }

    pub(crate) fn collider(self) -> Collider {
        let radius_m = 0.14 * self.height_m;
        Collider {
            shape: Shape::Capsule { radius_m, length_m: self.height_m - 2.0 * radius_m },
            owner_from_shape: Pose::from_translation(DVec3::Z * self.height_m / 2.0),
        }
    }

    pub(crate) fn walking(self, mut mover: Mover) -> Mover {
        let stride = STRIDE * (mover.top_speed_mps() / USUAL_SPEED_MPS).sqrt().clamp(0.4, 1.15);
        let frame = |index| Arc::new(self.appearance(index as f64 / FRAMES as f64, stride));
        mover.gait = Some(Gait {
            frames: (0..FRAMES).map(frame).collect(),
            stride_m: stride * self.height_m,
        });
        mover
    }

    /// `phase` is the share of a stride since the left heel came down.
    fn appearance(self, phase: f64, stride: f64) -> Appearance {
        let (jacket, vigour) = (self.colour.unwrap_or(JACKET), stride / STRIDE);
        // The body is lowest while both feet are down.
        let dip =
            DVec3::NEG_Z * vigour.powi(2) * (0.018 + 0.012 * (2.0 * TAU * (phase - 0.05)).cos());
        let at = |y: f64, z: f64| DVec3::new(0.0, y, z) + dip;
        let mut limbs = vec![
            ([at(0.0, 0.925), at(0.0, 0.948)], 0.052, SKIN),
            ([at(0.0, SHOULDER), at(0.0, 0.89)], 0.028, SKIN),
            ([at(-0.085, SHOULDER), at(0.085, SHOULDER)], 0.042, jacket),
            ([at(-0.04, HIP), at(0.04, HIP)], 0.06, TROUSERS),
        ];
        for (side, phase) in [(1.0, phase), (-1.0, (phase + 0.5).fract())] {
            let hip = at(side * 0.05, HIP);
            let ankle =
                hip + (ankle(phase, stride).with_y(hip.y) - hip).clamp_length_max(2.0 * THIGH);
            let (leg, reach) = (ankle - hip).normalize_and_length();
            let bend = (THIGH.powi(2) - reach.powi(2) / 4.0).max(0.0).sqrt();
            let knee = hip.midpoint(ankle) + leg.cross(DVec3::Y) * bend;
            let heel = ankle + DVec3::new(-0.01, 0.0, -0.017);
            let toe = heel + DVec3::new(0.105, 0.0, -(ankle.z - ANKLE).min(0.06));
            // An arm swings against the leg on its side.
            let swing_rad = -0.35 * vigour * (TAU * phase).cos();
            let hanging =
                |angle_rad: f64| DVec3::new(angle_rad.sin(), side * 0.04, -angle_rad.cos());
            let shoulder = at(side * 0.105, SHOULDER);
            let elbow = shoulder + hanging(swing_rad) * UPPER_ARM;
            let hand = elbow + hanging(1.3 * swing_rad + 0.1 + 0.25 * vigour) * FOREARM;
            limbs.extend([
                ([at(side * 0.03, 0.59), at(side * 0.036, 0.765)], 0.062, jacket),
                ([hip, knee], 0.043, TROUSERS),
                ([knee, ankle + DVec3::Z * 0.02], 0.032, TROUSERS),
                ([heel, toe], 0.022, BOOTS),
                ([shoulder, elbow], 0.027, jacket),
                ([elbow, elbow.lerp(hand, 0.7)], 0.023, jacket),
                ([elbow.lerp(hand, 0.8), hand], 0.019, SKIN),
            ]);
        }
        let visual = |([from, to], radius, colour): ([DVec3; 2], f64, Vec3)| {
            let (axis, length) = (to - from).normalize_and_length();
            let turn = DQuat::from_rotation_arc(DVec3::Z, axis);
            Visual {
                shape: Shape::Capsule {
                    radius_m: radius * self.height_m,
                    length_m: length * self.height_m,
                },
                owner_from_shape: Pose::from_parts(from.midpoint(to) * self.height_m, turn),
                material: Material { colour, class: Class::Person, ..Material::default() },
            }
        };
        Appearance { visuals: limbs.into_iter().map(visual).collect() }
    }
}

/// It stays on one spot of the ground while the body passes over it, and then swings forward.
fn ankle(phase: f64, stride: f64) -> DVec3 {
    let (front, rear) = (0.4 * STANCE * stride, -0.6 * STANCE * stride);
    let heel_lift = 0.07 * stride;
    if phase < STANCE {
        let rolled = (2.0 * phase / STANCE - 1.0).max(0.0).powi(2);
        return DVec3::new(front - phase * stride, 0.0, ANKLE + heel_lift * rolled);
    }
    let swung = (phase - STANCE) / (1.0 - STANCE);
    let lift = heel_lift * (1.0 - swung) + 0.05 * stride * (PI * swung).sin();
    DVec3::new(rear + (front - rear) * (1.0 - (PI * swung).cos()) / 2.0, 0.0, ANKLE + lift)
}

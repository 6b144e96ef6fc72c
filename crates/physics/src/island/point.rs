//! The contact law at one point, as the forces that it gives for a change of the three speeds there.
//!
//! The law is linear only in pieces: a point pushes and never pulls, soil yields or springs back, and
//! friction has its limit. A solve takes one piece for each point, and is repeated until every point's
//! answer lies on the piece that was taken.

use headland_model::geometry::{DVec2, DVec3};

use crate::body::Memory;
use crate::contact::{Meeting, Skid};
use crate::law::{Grip, Law};

/// A point of hard contact is as stiff as if the heavier side rang on it at this frequency. Its give is
/// no property of the solids, so it is damped critically: nothing bounces or rocks on it.
pub(super) const POINT_FREQUENCY_RADPS: f64 = 100.0;
/// An overlap that no force made, as of two objects that start inside each other, ends no faster.
const PARTING_MPS: f64 = 0.2;
/// By this share of its strength a point's friction may differ from the law's.
const FRICTION_TOLERANCE: f64 = 0.03;

/// A force, and how it falls for each m/s by which the speed along it rises.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line {
    pub(super) force_n: f64,
    pub(super) impedance: f64,
}

impl Line {
    #[inline]
    pub(super) fn at(self, change_mps: f64) -> f64 {
        self.force_n - self.impedance * change_mps
    }
}

/// What two things press on each other with.
#[derive(Clone, Copy)]
pub(super) enum Surface<'a> {
    Hard { stiffness_npm: f64, law: Law },
    Soft(&'a Skid),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    /// The pieces of the normal force, from parting to closing: none, elastic and plastic.
    pieces: [Line; 3],
    piece: usize,
    grip: Grip,
    /// The shear that it can take is the least of two, each a cohesion and a coefficient of friction.
    strengths: [[f64; 2]; 2],
    /// What the grip is multiplied by in this solve.
    strength_n: f64,
    /// A force too small to solve again for.
    negligible_n: f64,
    /// For the next step.
    pub(super) memory: Memory,
}

impl Point {
    /// `speeds_mps` are along the normal and the two tangents. `friction` is the solids' own.
    pub(super) fn new(
        (surface, friction): (Surface, Option<f64>),
        Meeting { depth_m, point_m, .. }: Meeting,
        speeds_mps: DVec3,
        mut memory: Memory,
        negligible_n: f64,
        step_s: f64,
    ) -> Point {
        let (law, area_m2, elastic, plastic) = match surface {
            Surface::Hard { stiffness_npm, law } => {
                let impedance = stiffness_npm * (2.0 / POINT_FREQUENCY_RADPS + step_s);
                let spring_n = match depth_m > 0.0 {
                    true => (stiffness_npm * depth_m)
                        .min((impedance * PARTING_MPS).max(2.0 * memory.normal_n)),
                    // Only what is left of the step once the gap has closed counts.
                    false => impedance * depth_m / step_s,
                };
                let elastic = Line { force_n: spring_n - impedance * speeds_mps.x, impedance };
                (law, 0.0, elastic, Line { force_n: f64::INFINITY, impedance: 0.0 })
            }
            Surface::Soft(&Skid { law, area_m2, .. }) => {
                memory.pressed_m = memory.pressed_m.max(depth_m);
                let [elastic, plastic] = law
                    .branches(depth_m, memory.pressed_m, -speeds_mps.x, step_s)
                    .map(|it| Line { force_n: it.pa * area_m2, impedance: it.impedance * area_m2 });
                (law, area_m2, elastic, plastic)
            }
        };
        let own = [law.cohesion_n(area_m2, memory.normal_n, depth_m), law.friction];
        let mut point = Point {
            pieces: [Line::default(), elastic, plastic],
            piece: 0,
            grip: law.shear.grip(&mut memory.shear, DVec2::new(speeds_mps.y, speeds_mps.z), step_s),
            strengths: [own, friction.map_or(own, |friction| [0.0, friction])],
            strength_n: 0.0,
            negligible_n,
            memory: Memory { point_m, ..memory },
        };
        point.piece = point.piece_at(0.0);
        point.strength_n = point.strength_at(memory.normal_n);
        point
    }

    fn piece_at(&self, change_mps: f64) -> usize {
        let [_, elastic_n, plastic_n] = self.pieces.map(|piece| piece.at(change_mps));
        if elastic_n.min(plastic_n) <= 0.0 { 0 } else { 1 + usize::from(plastic_n < elastic_n) }
    }

    fn strength_at(&self, normal_n: f64) -> f64 {
        let [one, other] =
            self.strengths.map(|[cohesion_n, friction]| cohesion_n + friction * normal_n);
        if normal_n > 0.0 { one.min(other) } else { 0.0 }
    }

    /// The forces along the normal and the two tangents, as this solve takes them.
    #[inline]
    pub(super) fn lines(&self) -> [Line; 3] {
        let strength_n = if self.piece == 0 { 0.0 } else { self.strength_n };
        let shear = |axis: usize| Line {
            force_n: -self.grip.share[axis] * strength_n,
            impedance: self.grip.impedance[axis] * strength_n,
        };
        [self.pieces[self.piece], shear(0), shear(1)]
    }

    /// Takes a solve's answer. Returns whether its normal force, and whether its friction, were too
    /// far from the law's.
    pub(super) fn revise(&mut self, change_mps: DVec3) -> [bool; 2] {
        let (piece, taken_n) =
            (self.piece_at(change_mps.x), self.pieces[self.piece].at(change_mps.x));
        let is_wrong = (self.pieces[piece].at(change_mps.x) - taken_n).abs() > self.negligible_n;
        let share = (self.grip.share
            + self.grip.impedance * DVec2::new(change_mps.y, change_mps.z))
        .length();
        let (strength_n, was_n) =
            (self.strength_at(taken_n), if self.piece == 0 { 0.0 } else { self.strength_n });
        self.strength_n = strength_n / share.max(1.0);
        // One piece at a time, or soil would swing between yielding and letting go.
        self.piece = piece.clamp(self.piece.saturating_sub(1), self.piece + 1);
        let error_n = (self.strength_n - was_n).abs() * share;
        [is_wrong, error_n > FRICTION_TOLERANCE * strength_n + self.negligible_n]
    }
}

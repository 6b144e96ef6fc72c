//! What passes between a track and its lower run in one step.

use headland_model::geometry::{DMat3, DVec3};

use crate::multibody::Wrench;

/// An end of a facet, in the middle of the belt's width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    /// From the base's origin.
    pub(super) point_m: DVec3,
    /// With its roller.
    pub(super) velocity_mps: DVec3,
    /// It hangs between this roller and the next, `share` of the way along.
    pub(super) roller: usize,
    pub(super) share: f64,
}

/// The part of the ground's pressure and impedance that one roller takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct RollerLoad {
    pub(super) force_n: DVec3,
    pub(super) normal_impedance: f64,
    /// Of facets that slope, and so press forward or back as well as down.
    pub(super) ramp_impedance: f64,
    pub(super) sideways_impedance: f64,
}

/// The ground's whole force on a track.
pub(super) struct Resultant {
    pub(super) pressure: Wrench,
    pub(super) shear: Wrench,
    pub(super) bulldozing: Wrench,
    /// Forward along the belt.
    pub(super) thrust_n: f64,
    pub(super) thrust_impedance: f64,
    pub(super) sinkage_m: f64,
}

/// A track over the plane that fits the ground below it.
pub(super) struct Stance {
    /// The track's anchor, from the base's origin.
    pub(super) middle_m: DVec3,
    /// The ground's normal, and the two directions in its plane.
    pub(super) up: DVec3,
    pub(super) forward: DVec3,
    pub(super) left: DVec3,
    /// The rollers' axis, to the left.
    pub(super) axle: DVec3,
    pub(super) belt_mps: f64,
    /// The tangent of the ground's slope.
    pub(super) slope: f64,
}

impl Stance {
    #[inline]
    pub(super) fn axes(&self) -> DMat3 {
        DMat3::from_cols(self.forward, self.left, self.up)
    }

    /// A vector's parts forward, left and up.
    #[inline]
    pub(super) fn local(&self, vector: DVec3) -> DVec3 {
        DVec3::new(vector.dot(self.forward), vector.dot(self.left), vector.dot(self.up))
    }
}

//! The points at which a lane samples the ground.

use crate::quads::Four;

/// Samples of the contact. Those out of the ground have no length, and come in whole quads.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tread) struct Station<T> {
    /// Along the ground, from the lane's reference point.
    pub(in crate::tread) ahead_m: T,
    /// Below the virgin surface.
    pub(in crate::tread) depth_m: T,
    /// Along the tread.
    pub(in crate::tread) length_m: T,
    /// The tread's velocity over the ground: forward along the tread, and to the left.
    pub(in crate::tread) slip_mps: [T; 2],
    /// How fast the tread goes into the soil.
    pub(in crate::tread) inward_mps: T,
    /// How fast the axle nears the ground.
    pub(in crate::tread) approach_mps: T,
}

impl Station<Four> {
    #[inline(always)]
    pub(in crate::tread) fn is_in_ground(&self) -> bool {
        self.length_m[0] > 0.0
    }
}

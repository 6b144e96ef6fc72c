//! Sixteen values at a time: a block of 4 by 4 pixels, a beam of rays, or a pack of triangles.
//!
//! Kernels are generic over the SIMD level and `#[inline(always)]`, so that they are compiled
//! with the instructions of the `vectorize` call that they end up in. They use no fused or
//! approximate operation, so every level gives the same bits.

use std::ops::{Add, Mul, Sub};

pub(crate) use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use glamx::{Affine3A, Mat3A, Vec3, Vec3A};

pub(crate) const LANES: usize = 16;
pub(crate) type Floats<S> = f32x16<S>;
pub(crate) type Ints<S> = i32x16<S>;
pub(crate) type Words<S> = u32x16<S>;
pub(crate) type Mask<S> = mask32x16<S>;

/// Like `fearless_simd::dispatch!` but without SSE4.2, which saves a third of the build's time.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = if let Some(result) = scalar_in_tests!($level, $simd => $work) {
            result
        } else if let Some($simd) = $level.as_avx512() {
            outlined!($simd, $work)
        } else if let Some($simd) = $level.as_avx2() {
            outlined!($simd, $work)
        } else {
            let $simd = $level.as_sse2().expect("x86-64 has SSE2");
            outlined!($simd, $work)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $work);
        result
    }};
}

/// Tests compare each level with the scalar one, which other builds leave out.
#[cfg(target_arch = "x86_64")]
macro_rules! scalar_in_tests {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(test)]
            fearless_simd::Level::Fallback($simd) => Some(outlined!($simd, $work)),
            _ => None,
        }
    };
}

/// Compiles the work with the instructions of its SIMD level. As the body of an `#[inline(never)]`
/// function it is compiled once for each level, however many kernels call it.
macro_rules! outlined {
    ($simd:expr, $work:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}

/// One value for each lane, kept in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Stored<T = f32>(pub(crate) [T; LANES]);

impl Stored<f32> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

impl Stored<u32> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Words<S> {
        Words::load_array_ref(simd, &self.0)
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[inline(always)]
pub(crate) fn unit_clamp<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

#[inline(always)]
pub(crate) fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

/// A set of lanes, which yields their indices from the lowest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LaneSet(pub(crate) u16);

impl LaneSet {
    pub(crate) const ALL: LaneSet = LaneSet(u16::MAX);

    #[inline(always)]
    pub(crate) fn of<S: Simd>(mask: Mask<S>) -> LaneSet {
        LaneSet(mask.to_bitmask() as u16)
    }

    pub(crate) fn first(count: usize) -> LaneSet {
        LaneSet(((1u32 << count) - 1) as u16)
    }

    #[inline(always)]
    pub(crate) fn mask<S: Simd>(self, simd: S) -> Mask<S> {
        Mask::from_bitmask(simd, self.0.into())
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let (lane, any) = (self.0.trailing_zeros() as usize % LANES, self.0 != 0);
        self.0 &= self.0.wrapping_sub(1);
        any.then_some(lane)
    }
}

/// A point, direction or colour in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub(crate) x: Floats<S>,
    pub(crate) y: Floats<S>,
    pub(crate) z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, v: Vec3) -> Self {
        Vectors { x: splat(simd, v.x), y: splat(simd, v.y), z: splat(simd, v.z) }
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, [x, y, z]: &[Stored; 3]) -> Self {
        Vectors { x: x.load(simd), y: y.load(simd), z: z.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn along(self, axis: Vec3) -> Floats<S> {
        self.x * axis.x + self.y * axis.y + self.z * axis.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Vectors {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(crate) fn normalized(self) -> Self {
        self * self.dot(self).max(1e-30).sqrt().recip()
    }

    #[inline(always)]
    pub(crate) fn rotated(self, by: &Mat3A) -> Self {
        let (x, y, z): (Vec3A, Vec3A, Vec3A) = (by.x_axis, by.y_axis, by.z_axis);
        Vectors {
            x: self.x * x.x + self.y * y.x + self.z * z.x,
            y: self.x * x.y + self.y * y.y + self.z * z.y,
            z: self.x * x.z + self.y * y.z + self.z * z.z,
        }
    }

    #[inline(always)]
    pub(crate) fn transformed(self, by: &Affine3A) -> Self {
        self.rotated(&by.matrix3) + Vectors::splat(self.x.simd, by.translation.into())
    }

    #[inline(always)]
    pub(crate) fn lerp(self, to: Self, share: Floats<S>) -> Self {
        self + (to - self) * share
    }

    /// Takes `other` in the masked lanes.
    #[inline(always)]
    pub(crate) fn with(self, mask: Mask<S>, other: Self) -> Self {
        Vectors {
            x: mask.select(other.x, self.x),
            y: mask.select(other.y, self.y),
            z: mask.select(other.z, self.z),
        }
    }
}

macro_rules! by_component {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (x, y) = (self.x.$method(other.x), self.y.$method(other.y));
                Vectors { x, y, z: self.z.$method(other.z) }
            }
        }
    };
}

by_component!(Add, add);
by_component!(Sub, sub);
by_component!(Mul, mul);

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Floats<S>) -> Self {
        Vectors { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

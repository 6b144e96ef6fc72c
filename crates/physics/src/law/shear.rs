//! How slip calls up the ground's strength.

use headland_model::geometry::DVec2;
use headland_model::world::STANDARD_GRAVITY_MPS2;
use serde::{Deserialize, Serialize};

use crate::quads::*;

/// Of a body that rocks on the ground's shear stiffness, while the shear unloads.
const SHEAR_DAMPING_RATIO: f64 = 0.8;
/// Far below any slip that matters. It keeps divisions finite.
const TINY: f64 = 1e-100;

/// Janosi and Hanamoto's, for one modulus K.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShearLaw {
    pub(super) per_shear_modulus: f64,
    shear_relaxation_s: f64,
}

/// How much of the soil's strength the slip so far has called up, along and across the tread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shear {
    mobilised: DVec2,
    /// The greatest length that `mobilised` has had. Within it the soil is elastic.
    peak: f64,
}

/// The share of the soil's strength that opposes the slip, and how it rises per m/s of slip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grip<T = DVec2> {
    pub(crate) share: T,
    pub(crate) impedance: T,
}

impl Shear {
    pub(crate) fn from_array([along, across, peak]: [f64; 3]) -> Shear {
        Shear { mobilised: DVec2::new(along, across), peak }
    }

    pub(crate) fn to_array(self) -> [f64; 3] {
        [self.mobilised.x, self.mobilised.y, self.peak]
    }

    #[inline]
    pub(crate) fn lerp(self, other: Shear, share: f64) -> Shear {
        Shear {
            mobilised: self.mobilised + (other.mobilised - self.mobilised) * share,
            peak: self.peak + (other.peak - self.peak) * share,
        }
    }
}

impl ShearLaw {
    pub(super) fn new(modulus_m: f64, friction: f64) -> ShearLaw {
        let rocking_radps = (friction.max(0.1) * STANDARD_GRAVITY_MPS2 / modulus_m).sqrt();
        ShearLaw {
            per_shear_modulus: modulus_m.recip(),
            shear_relaxation_s: 2.0 * SHEAR_DAMPING_RATIO / rocking_radps,
        }
    }

    /// Adds the last step's slip to the shear, and predicts the grip at the end of this one.
    ///
    /// Loading follows Janosi and Hanamoto (1961) in rate form, ds/dt = (v − |v| s) / K, by its
    /// exact exponential. Smaller reversals are elastic and damped, so a parked robot stays put.
    #[inline]
    pub(crate) fn grip(&self, shear: &mut Shear, slip_mps: DVec2, step_s: f64) -> Grip {
        let before = shear.mobilised;
        let slip = slip_mps * (step_s * self.per_shear_modulus);
        let distance = slip.length();
        shear.mobilised += slip;
        if shear.mobilised.length_squared() > shear.peak * shear.peak && distance > 0.0 {
            let gained = -(-distance).exp_m1();
            shear.mobilised = before + (slip / distance - before) * gained;
            shear.peak = shear.peak.max(shear.mobilised.length());
        }
        let unloads = (slip * before).cmplt(DVec2::ZERO);
        let damping_s = DVec2::select(unloads, DVec2::splat(self.shear_relaxation_s), DVec2::ZERO);
        let viscous = slip_mps * damping_s * self.per_shear_modulus;
        // The secant in place of the tangent, which is zero in sliding: friction that is
        // explicit there overshoots as a light wheel stops, and chatters.
        let slope = (damping_s + step_s) * self.per_shear_modulus;
        Grip {
            share: (2.0 * shear.mobilised - before + viscous).clamp_length_max(1.0),
            impedance: slope / (slope * slip_mps.length()).max(DVec2::ONE),
        }
    }

    /// [`Self::grip`] for four stations. The shear is what is mobilised along and across the tread, and
    /// its peak.
    #[inline(always)]
    pub(crate) fn grips<S: Simd>(
        &self,
        shear: &mut [Quad<S>; 3],
        [along_mps, across_mps]: [Quad<S>; 2],
        step_s: f64,
    ) -> Grip<[Quad<S>; 2]> {
        let ([old_x, old_y, peak], per_mps) = (*shear, step_s * self.per_shear_modulus);
        let speed_mps = (along_mps * along_mps + across_mps * across_mps).sqrt();
        let per_speed = speed_mps.max(TINY).recip();
        let (x, y) = (old_x + along_mps * per_mps, old_y + across_mps * per_mps);
        let yields = (x * x + y * y).simd_gt(peak * peak) & speed_mps.simd_gt(0.0);
        let lost = exp_m1(speed_mps * -per_mps);
        let x = yields.select(old_x + (old_x - along_mps * per_speed) * lost, x);
        let y = yields.select(old_y + (old_y - across_mps * per_speed) * lost, y);
        *shear = [x, y, yields.select(peak.max((x * x + y * y).sqrt()), peak)];

        let none = splat(peak.simd, 0.0);
        let damping = splat(peak.simd, self.shear_relaxation_s * self.per_shear_modulus);
        let damping_x = (along_mps * old_x).simd_lt(0.0).select(damping, none);
        let damping_y = (across_mps * old_y).simd_lt(0.0).select(damping, none);
        let mut x = x + x + (along_mps * damping_x - old_x);
        let mut y = y + y + (across_mps * damping_y - old_y);
        let squared = x * x + y * y;
        if squared.simd_gt(1.0).any_true() {
            let scale = squared.max(1.0).sqrt().recip();
            (x, y) = (x * scale, y * scale);
        }
        Grip {
            share: [x, y],
            impedance: [(damping_x + per_mps).min(per_speed), (damping_y + per_mps).min(per_speed)],
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;
    use headland_model::random::Stream;

    use super::*;

    #[test]
    fn four_stations_grip_as_one_does() {
        let (simd, mut draws) = (Fallback::new(), Stream::new(1).at(0));
        for _ in 0..20_000 {
            let (law, speed_mps) =
                (ShearLaw::new(draws.between(0.0005, 0.05), 0.6), draws.between(-12.0, 1.0).exp());
            let slip_mps = [(); 2].map(|()| draws.between(-speed_mps, speed_mps));
            let before = [draws.between(-0.6, 0.6), draws.between(-0.6, 0.6), draws.uniform()];
            let (mut one, mut four) = (Shear::from_array(before), before.map(|it| splat(simd, it)));
            let plain = law.grip(&mut one, slip_mps.into(), 0.001);
            let fast = law.grips(&mut four, slip_mps.map(|it| splat(simd, it)), 0.001);
            let plain = [&plain.share.to_array()[..], &plain.impedance.to_array(), &one.to_array()]
                .concat();
            for (plain, fast) in
                plain.iter().zip([&fast.share[..], &fast.impedance, &four].concat())
            {
                assert!((plain - fast[0]).abs() <= 1e-7 * plain.abs() + 1e-9, "{plain} {fast:?}");
            }
        }
    }
}

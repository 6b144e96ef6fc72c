//! What the twin believes about the soil: an extended Kalman filter's mean and covariance.

use glamx::{DMat4, DVec4};
use headland_model::soil::{Bekker, Soil};

/// How far the soil may be from the assumed one, in the logarithms of its stiffness, strength and
/// shear modulus: about the spread of the built-in soils. The fourth unknown is the error of the
/// IMU's pitch, in its standard deviations.
const PRIOR_SD: DVec4 = DVec4::new(1.2, 0.35, 0.6, 1.0);
const BOUNDS: DVec4 = DVec4::new(6.0, 2.5, 2.5, 5.0);
/// Softer, weaker and slower to grip.
const WORSE: DVec4 = DVec4::new(-0.3, -1.0, 0.3, 0.0);
/// The share of the prior's variance that each metre of new ground adds.
const DRIFT_PER_M: f64 = 0.02;
/// How long the error of the IMU's pitch lasts.
const TILT_MEMORY_S: f64 = 20.0;
/// An unknown is observed once its standard deviation is under this share of the prior's.
const OBSERVED_SHARE: f64 = 0.6;

pub(crate) const STIFFNESS: usize = 0;
pub(crate) const STRENGTH: usize = 1;
pub(crate) const SHEAR_MODULUS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Belief {
    pub(crate) mean: DVec4,
    pub(crate) covariance: DMat4,
}

/// Four measurements as a linear function of the unknowns, each in its standard deviations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// Where it was made linear.
    pub(crate) about: DVec4,
    /// Measured less predicted there.
    pub(crate) miss: DVec4,
    pub(crate) slopes: DMat4,
}

impl Default for Belief {
    fn default() -> Belief {
        Belief { mean: DVec4::ZERO, covariance: DMat4::from_diagonal(PRIOR_SD * PRIOR_SD) }
    }
}

/// The assumed soil, changed by the unknowns. Bekker's exponent stays.
pub(crate) fn soil(assumed: &Soil, unknowns: DVec4) -> Soil {
    let factors = unknowns.clamp(-BOUNDS, BOUNDS).map(f64::exp);
    let stiffened = |law: Bekker| Bekker {
        kc: law.kc * factors[STIFFNESS],
        kphi: law.kphi * factors[STIFFNESS],
        ..law
    };
    Soil {
        bekker: assumed.bekker.map(stiffened),
        cohesion_pa: assumed.cohesion_pa * factors[STRENGTH],
        friction: assumed.friction * factors[STRENGTH],
        shear_modulus_m: assumed.shear_modulus_m * factors[SHEAR_MODULUS],
        ..assumed.clone()
    }
}

impl Belief {
    pub(crate) fn sd(&self, unknown: usize) -> f64 {
        self.covariance.col(unknown)[unknown].sqrt()
    }

    /// Of a quantity with this gradient.
    pub(crate) fn sd_along(&self, gradient: DVec4) -> f64 {
        gradient.dot(self.covariance * gradient).sqrt()
    }

    /// The change by which an unknown's effect is found: about as wide as the doubt about it, and
    /// toward worse soil, where the effect is greater.
    pub(crate) fn nudge(&self, unknown: usize, from: f64) -> f64 {
        let nudge = self.sd(unknown).clamp(0.15, 1.0).copysign(WORSE[unknown]);
        if (from + nudge).abs() > BOUNDS[unknown] { -nudge } else { nudge }
    }

    /// One standard deviation toward worse soil, as far as the measurements allow.
    pub(crate) fn worsening(&self) -> DVec4 {
        self.covariance * WORSE / self.sd_along(WORSE)
    }

    pub(crate) fn is_observed(&self, unknown: usize) -> bool {
        self.sd(unknown) < OBSERVED_SHARE * PRIOR_SD[unknown]
    }

    /// After this much travel and time. Each unknown tends back to its prior.
    pub(crate) fn aged(&self, travel_m: f64, elapsed_s: f64) -> Belief {
        let soil = (-DRIFT_PER_M * travel_m / 2.0).exp();
        self.faded(DVec4::splat(soil).with_w((-elapsed_s / TILT_MEMORY_S).exp()))
    }

    /// The soil's uncertainty as at the start, for where the ground has changed.
    pub(crate) fn reopened(&self) -> Belief {
        self.faded(DVec4::W)
    }

    fn faded(&self, kept: DVec4) -> Belief {
        let keep = DMat4::from_diagonal(kept);
        let added = DMat4::from_diagonal(PRIOR_SD * PRIOR_SD * (1.0 - kept * kept));
        Belief {
            mean: self.mean.with_w(self.mean.w * kept.w),
            covariance: keep * self.covariance * keep + added,
        }
    }

    /// The measurements' miss at the mean, and the inverse of its covariance.
    fn innovation(&self, evidence: &Evidence) -> (DVec4, DMat4) {
        let Evidence { about, miss, slopes } = *evidence;
        let spread = slopes * self.covariance * slopes.transpose() + DMat4::IDENTITY;
        (miss - slopes * (self.mean - about), spread.inverse())
    }

    /// χ² with at most four degrees of freedom, if the belief is right.
    pub(crate) fn surprise(&self, evidence: &Evidence) -> f64 {
        let (miss, weight) = self.innovation(evidence);
        miss.dot(weight * miss)
    }

    pub(crate) fn given(&self, evidence: &Evidence) -> Belief {
        let (miss, weight) = self.innovation(evidence);
        let gain = self.covariance * evidence.slopes.transpose() * weight;
        // Joseph's form keeps the covariance symmetric and positive.
        let left = DMat4::IDENTITY - gain * evidence.slopes;
        Belief {
            mean: (self.mean + gain * miss).clamp(-BOUNDS, BOUNDS),
            covariance: left * self.covariance * left.transpose() + gain * gain.transpose(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direct_measurement_gives_the_mean_weighted_by_precision() {
        // The stiffness is measured as 2 ± 0.5, and nothing else is.
        let slopes = DMat4::from_diagonal(DVec4::X / 0.5);
        let evidence = Evidence { about: DVec4::X, miss: DVec4::X / 0.5, slopes };
        let belief = Belief::default().given(&evidence);
        let precision = 1.0 / 1.44 + 1.0 / 0.25;
        assert!((belief.mean.x - 2.0 / 0.25 / precision).abs() < 1e-12);
        assert!((belief.sd(STIFFNESS) - precision.powf(-0.5)).abs() < 1e-12);
        assert!((Belief::default().surprise(&evidence) - 4.0 / (1.44 + 0.25)).abs() < 1e-12);
        assert!(belief.is_observed(STIFFNESS) && !belief.is_observed(STRENGTH));
    }
}

//! What the twin believes about the soil and the robot: an extended Kalman filter's mean and covariance.

use glamx::{DMat4, DVec4};
use headland_model::soil::{Bekker, Soil, Subsoil};
use nalgebra::{Matrix4, SMatrix, SVector, Vector4};

// The soil's unknowns are the logarithms of factors on the assumed soil, for each kilogram of robot.
/// As with a cone index, the cohesion goes with it.
pub(crate) const STIFFNESS: usize = 0;
pub(crate) const STRENGTH: usize = 1;
pub(crate) const SHEAR_MODULUS: usize = 2;
/// The error of the IMU's pitch, in its standard deviations.
pub(crate) const TILT: usize = 3;
// The robot's are the shares by which it differs from its file.
/// Of tyres, belts and bearings.
pub(crate) const LOSSES: usize = 4;
/// Of the motors and gears with no load.
pub(crate) const DRAG: usize = 5;
pub(crate) const ELECTRONICS: usize = 6;
pub(crate) const MASS: usize = 7;
/// On which it rolls, which changes with a tyre's pressure.
pub(crate) const RADIUS: usize = 8;
/// The share by which compacting the soil takes more work than its model says. Without it a
/// soil of another kind would be taken for another robot.
pub(crate) const MISFIT: usize = 9;
const COUNT: usize = 10;

pub(crate) const SOIL: [usize; 3] = [STIFFNESS, STRENGTH, SHEAR_MODULUS];
pub(crate) const ROBOT: [usize; 5] = [LOSSES, DRAG, ELECTRONICS, MASS, RADIUS];
/// Those whose effect needs no replica of its own.
pub(crate) const RECKONED: [usize; 6] = [LOSSES, DRAG, ELECTRONICS, MASS, RADIUS, MISFIT];
/// The change by which their effect is found.
pub(crate) const SMALL: f64 = 1e-3;

pub(crate) type Unknowns = SVector<f64, COUNT>;
/// The change in some figures with each unknown.
pub(crate) type Slopes<const FIGURES: usize> = SMatrix<f64, FIGURES, COUNT>;
type Covariance = SMatrix<f64, COUNT, COUNT>;

/// For the soil, about the spread of the built-in ones. The others are estimates.
const PRIOR_SD: [f64; COUNT] = [1.2, 0.35, 0.6, 1.0, 0.3, 0.4, 0.4, 0.05, 0.007, 0.25];
const BOUNDS: [f64; COUNT] = [6.0, 2.5, 2.5, 5.0, 4.0, 4.0, 4.0, 0.5, 0.05, 0.9];
/// Softer, weaker and slower to grip.
const WORSE: [f64; COUNT] = [-0.3, -1.0, 0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
/// The way over which the stiffness of smooth ground changes, the rest of its soil, and the robot.
const STIFFNESS_MEMORY_M: f64 = 50.0;
const SOIL_MEMORY_M: f64 = 1000.0;
const ROBOT_MEMORY_M: f64 = 2000.0;
/// How long the error of the IMU's pitch lasts.
const TILT_MEMORY_S: f64 = 20.0;
/// An unknown is observed once its standard deviation is under this share of the prior's.
const OBSERVED_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Belief {
    pub(crate) mean: Unknowns,
    covariance: Covariance,
    /// How far it is since the ground last changed.
    pub(crate) settled_m: f64,
}

/// Four measurements as a linear function of the unknowns, each in its standard deviations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// Where it was made linear.
    pub(crate) about: Unknowns,
    /// Measured less predicted there.
    pub(crate) miss: Vector4<f64>,
    pub(crate) slopes: Slopes<4>,
}

impl Evidence {
    pub(crate) fn miss_at(&self, unknowns: &Unknowns) -> Vector4<f64> {
        self.miss - self.slopes * (unknowns - self.about)
    }
}

impl Default for Belief {
    fn default() -> Belief {
        let variances = Unknowns::from(PRIOR_SD.map(|sd| sd * sd));
        let covariance = Covariance::from_diagonal(&variances);
        Belief { mean: Unknowns::zeros(), covariance, settled_m: f64::INFINITY }
    }
}

/// The assumed soil and its subsoil, changed by the unknowns. Bekker's exponent and the depth stay.
pub(crate) fn soil(assumed: &Soil, unknowns: &Unknowns) -> Soil {
    let [stiffness, strength, modulus] = SOIL.map(|it| bounded(unknowns)[it].exp());
    let stiffened =
        |law: Bekker| Bekker { kc: law.kc * stiffness, kphi: law.kphi * stiffness, ..law };
    let below = |it: &Subsoil| Box::new(Subsoil { soil: soil(&it.soil, unknowns), ..*it });
    Soil {
        bekker: assumed.bekker.map(stiffened),
        cohesion_pa: assumed.cohesion_pa * stiffness * strength,
        friction: assumed.friction * strength,
        shear_modulus_m: assumed.shear_modulus_m * modulus,
        subsoil: assumed.subsoil.as_deref().map(below),
        ..assumed.clone()
    }
}

/// No part of the robot can lose less than nothing.
fn bounded(unknowns: &Unknowns) -> Unknowns {
    Unknowns::from_fn(|it, _| {
        let least = if ROBOT.contains(&it) { BOUNDS[it].min(1.0) } else { BOUNDS[it] };
        unknowns[it].clamp(-least, BOUNDS[it])
    })
}

/// A change of 1 in one unknown.
pub(crate) fn unit(unknown: usize) -> Unknowns {
    Unknowns::from_fn(|it, _| f64::from(it == unknown))
}

impl Belief {
    pub(crate) fn sd(&self, unknown: usize) -> f64 {
        self.covariance[(unknown, unknown)].sqrt()
    }

    /// Of a quantity with this gradient.
    pub(crate) fn sd_along(&self, gradient: &Unknowns) -> f64 {
        gradient.dot(&(self.covariance * gradient)).sqrt()
    }

    /// Of figures with these slopes.
    pub(crate) fn sds<const FIGURES: usize>(&self, slopes: &Slopes<FIGURES>) -> [f64; FIGURES] {
        std::array::from_fn(|row| self.sd_along(&slopes.row(row).transpose()))
    }

    /// The change by which the effect of one of the soil's unknowns is found: about as wide as the
    /// doubt about it, and toward worse soil, where the effect is greater.
    pub(crate) fn nudge(&self, unknown: usize, from: f64) -> f64 {
        let nudge = self.sd(unknown).clamp(0.15, 1.0).copysign(WORSE[unknown]);
        if (from + nudge).abs() > BOUNDS[unknown] { -nudge } else { nudge }
    }

    /// One standard deviation toward worse soil, as far as the measurements allow.
    pub(crate) fn worsening(&self) -> Unknowns {
        self.covariance * Unknowns::from(WORSE) / self.sd_along(&WORSE.into())
    }

    pub(crate) fn is_observed(&self, unknown: usize) -> bool {
        self.sd(unknown) < OBSERVED_SHARE * PRIOR_SD[unknown]
    }

    /// After this much travel and time. `rough_m` counts as travel for the ground alone.
    pub(crate) fn aged(&self, [travel_m, rough_m]: [f64; 2], elapsed_s: f64) -> Belief {
        let kept = |it| match it {
            TILT => (-elapsed_s / TILT_MEMORY_S).exp(),
            _ if ROBOT.contains(&it) => (-travel_m / ROBOT_MEMORY_M / 2.0).exp(),
            STIFFNESS => (-(travel_m / STIFFNESS_MEMORY_M + rough_m / SOIL_MEMORY_M) / 2.0).exp(),
            _ => (-(travel_m + rough_m) / SOIL_MEMORY_M / 2.0).exp(),
        };
        Belief { settled_m: self.settled_m + travel_m, ..self.faded(kept) }
    }

    /// The soil's uncertainty as at the start, for where the ground has changed.
    pub(crate) fn reopened(&self) -> Belief {
        Belief { settled_m: 0.0, ..self.faded(|it| f64::from(it == TILT || ROBOT.contains(&it))) }
    }

    /// Each unknown's doubt tends back to its prior's, and the two errors to zero.
    fn faded(&self, kept: impl Fn(usize) -> f64) -> Belief {
        let (kept, mut mean) = (Unknowns::from_fn(|it, _| kept(it)), self.mean);
        [TILT, MISFIT].into_iter().for_each(|it| mean[it] *= kept[it]);
        let added = Unknowns::from_fn(|it, _| PRIOR_SD[it].powi(2) * (1.0 - kept[it].powi(2)));
        let keep = Covariance::from_diagonal(&kept);
        let covariance = keep * self.covariance * keep + Covariance::from_diagonal(&added);
        Belief { mean, covariance, ..*self }
    }

    /// The measurements' miss at the mean, and the inverse of its covariance.
    fn innovation(&self, evidence: &Evidence) -> (Vector4<f64>, Matrix4<f64>) {
        let spread = evidence.slopes * self.covariance * evidence.slopes.transpose();
        let weight = (DMat4::from_cols_slice(spread.as_slice()) + DMat4::IDENTITY).inverse();
        (evidence.miss_at(&self.mean), weight.to_cols_array_2d().into())
    }

    /// χ² with at most four degrees of freedom, if the belief is right.
    pub(crate) fn surprise(&self, evidence: &Evidence) -> f64 {
        let (miss, weight) = self.innovation(evidence);
        miss.dot(&(weight * miss))
    }

    /// The unknowns that are `held` stay as they are, though their doubt counts (Schmidt's filter).
    pub(crate) fn given(&self, evidence: &Evidence, held: &[usize]) -> Belief {
        let (miss, weight) = self.innovation(evidence);
        let mut gain = self.covariance * evidence.slopes.transpose() * weight;
        held.iter().for_each(|&it| gain.row_mut(it).fill(0.0));
        // Joseph's form holds for any gain, and keeps the covariance symmetric and positive.
        let left = Covariance::identity() - gain * evidence.slopes;
        Belief {
            mean: bounded(&(self.mean + gain * miss)),
            covariance: left * self.covariance * left.transpose() + gain * gain.transpose(),
            ..*self
        }
    }
}

/// As the filter's matrices take it.
pub(crate) fn column(figures: DVec4) -> Vector4<f64> {
    figures.to_array().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direct_measurement_gives_the_mean_weighted_by_precision() {
        // The stiffness is measured as 2 ± 0.5, and nothing else is.
        let (about, miss) = (unit(STIFFNESS), column(DVec4::X / 0.5));
        let evidence = Evidence { about, miss, slopes: miss * about.transpose() };
        let belief = Belief::default().given(&evidence, &[]);
        let precision = 1.0 / 1.44 + 1.0 / 0.25;
        assert!((belief.mean[STIFFNESS] - 2.0 / 0.25 / precision).abs() < 1e-12);
        assert!((belief.sd(STIFFNESS) - precision.powf(-0.5)).abs() < 1e-12);
        assert!((Belief::default().surprise(&evidence) - 4.0 / (1.44 + 0.25)).abs() < 1e-12);
        assert!(belief.is_observed(STIFFNESS) && !belief.is_observed(STRENGTH));
    }

    #[test]
    fn the_factors_reach_the_subsoil() {
        let bekker = Some(Bekker { n: 1.0, kc: 1e3, kphi: 1e6 });
        let top = Soil { bekker, cohesion_pa: 1e3, ..Soil::rigid(0.5) };
        let subsoil = Some(Box::new(Subsoil { depth_m: 0.1, soil: top.clone() }));
        let unknowns = SOIL.map(unit).iter().sum::<Unknowns>();
        let below = soil(&Soil { subsoil, ..top.clone() }, &unknowns).subsoil.unwrap();
        assert_eq!(*below, Subsoil { depth_m: 0.1, soil: soil(&top, &unknowns) });
        assert_ne!(below.soil, top);
    }
}

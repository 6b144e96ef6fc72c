//! Resistive force theory in three dimensions (Agarwal, Goldman and Kamrin, 2023), for a smooth wheel.
//!
//! It is the other model of dry grains, and is here to be measured beside Headland's. Each face that
//! moves into the grains feels a stress that goes with its depth, and depends only on its direction.

use std::f64::consts::TAU;

use headland_model::geometry::{DVec2, DVec3};
use headland_model::rig::Point;

/// Of the stress along a face's normal, its motion and gravity, for the terms in [`stress`].
#[rustfmt::skip]
const COEFFICIENTS: [[f64; 20]; 3] = [
    [0.00212, -0.02320, -0.20890, -0.43083, -0.00259, 0.48872, -0.00415, 0.07204, -0.02750, -0.08772,
     0.01992, -0.45961, 0.40799, -0.10107, -0.06576, 0.05664, -0.09269, 0.01892, 0.01033, 0.15120],
    [-0.06796, -0.10941, 0.04725, -0.06914, -0.05835, -0.65880, -0.11985, -0.25739, -0.26834, 0.02692,
     -0.00736, 0.63758, 0.08997, 0.21069, 0.04748, 0.20406, 0.18589, 0.04934, 0.13527, -0.33207],
    [-0.02634, -0.03436, 0.45256, 0.00835, 0.02553, -1.31290, -0.05532, 0.06790, -0.16404, 0.02287,
     0.02927, 0.95406, -0.00131, -0.11028, 0.01487, -0.02730, 0.10911, -0.04097, 0.07881, -0.27519],
];
const SECTORS: u32 = 180;
const RINGS: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct Wheel {
    pub(super) radius_m: f64,
    pub(super) width_m: f64,
    /// Between it and the grains.
    pub(super) friction: f64,
    /// The stress on a level plate for each metre of depth.
    pub(super) scale_npm3: f64,
}

/// That scale where no plate test gives it.
pub(super) fn scale_npm3(weight_npm3: f64, friction: f64) -> f64 {
    weight_npm3 * friction * (894.0 * friction * friction - 386.0 * friction + 89.0)
}

/// On a face with this outward normal, over the scale and the depth.
fn stress(normal: DVec3, velocity: DVec3, friction: f64) -> DVec3 {
    let way = velocity.normalize_or_zero();
    if normal.dot(way) < 0.0 {
        return DVec3::ZERO;
    }
    let under = if normal.z > 0.0 { -normal } else { normal };
    let (a, b, c) = (-way.z, -under.z, under.dot(way));
    #[rustfmt::skip]
    let terms = [
        1.0, a, b, c, a * a, b * b, c * c, a * b, b * c, c * a,
        a * a * a, b * b * b, c * c * c, a * b * b, b * a * a, b * c * c, c * b * b, c * a * a, a * c * c, a * b * c,
    ];
    let [first, second, third] =
        COEFFICIENTS.map(|row| row.iter().zip(terms).map(|(k, it)| k * it).sum::<f64>());
    let whole = under * first + way * second - DVec3::Z * third;
    let pressing = whole.dot(normal);
    normal * pressing + (whole - normal * pressing).clamp_length_max(friction * pressing.abs())
}

impl Wheel {
    /// On its rim and on the side that leads.
    fn force_n(&self, sinkage_m: f64, travel: DVec2, rim: f64) -> DVec3 {
        let (radius_m, mut sum) = (self.radius_m, DVec3::ZERO);
        for sector in 0..SECTORS {
            let (sine, cosine) = ((f64::from(sector) + 0.5) / f64::from(SECTORS) * TAU).sin_cos();
            let (outward, arc_m) =
                (DVec3::new(sine, 0.0, -cosine), TAU * radius_m / f64::from(SECTORS));
            let mut add = |share: f64, normal: DVec3, area_m2: f64| {
                let velocity = travel.extend(0.0) - DVec3::new(cosine, 0.0, sine) * rim * share;
                let depth_m = (sinkage_m - radius_m * (1.0 - share * cosine)).max(0.0);
                sum += stress(normal, velocity, self.friction) * depth_m * area_m2;
            };
            add(1.0, outward, arc_m * self.width_m);
            for ring in (0..RINGS).filter(|_| travel.y != 0.0) {
                let share = (f64::from(ring) + 0.5) / f64::from(RINGS);
                add(
                    share,
                    DVec3::Y * travel.y.signum(),
                    share * arc_m * radius_m / f64::from(RINGS),
                );
            }
        }
        sum * self.scale_npm3
    }

    /// Sunk until it bears this load.
    pub(super) fn under(&self, load_n: f64, slip: f64, slip_angle_deg: f64) -> Point {
        let travel = DVec2::from_angle(-slip_angle_deg.to_radians());
        let rim = if slip > 0.0 { (1.0 - slip).recip() } else { 1.0 + slip };
        let (mut least_m, mut most_m) = (0.0, 2.0 * self.radius_m);
        for _ in 0..24 {
            let middle_m = f64::midpoint(least_m, most_m);
            let is_shallow = self.force_n(middle_m, travel, rim).z < load_n;
            *(if is_shallow { &mut least_m } else { &mut most_m }) = middle_m;
        }
        let DVec3 { x: pull_n, y: side_n, .. } = self.force_n(most_m, travel, rim);
        Point { slip, slip_angle_deg, pull_n, side_n, sinkage_m: most_m, ..Point::default() }
    }
}

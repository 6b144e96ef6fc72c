//! From where rough replays fit best to where exact ones do.
//!
//! A soil's cells make a replay jitter: any change moves the wheels onto other cells. In a slope
//! that jitter would pass for information, and in a comparison of two costs it would pass for a
//! better fit. So slopes are taken over a wide reach, and short steps on their word alone.

use headland_model::geometry::DVec2;
use rayon::prelude::*;

use super::{LINEAR_STEP, Matrix, Point, REACHES, Slopes, Solver, Vector, among, information};
use crate::replay::Grade;

/// They say little where jitter is over this share of the information.
const JITTER_SHARE: f64 = 0.1;
/// A shorter step needs no replay.
const LAST_STEP: f64 = 0.03;
const REPLAYS: usize = 3;
/// Steps on the slopes alone, in which the weights settle.
const GLIDES: usize = 8;

/// How much each miss falls from one set of offsets to another, and how far apart those are.
type Secant = (Vec<DVec2>, Vector);

impl Solver<'_> {
    /// Gauss and Newton's method with one set of slopes. With the point comes the part of the
    /// information that is only jitter.
    pub(super) fn refine(
        &self,
        rough: Point,
        free: &[usize],
        slopes: &mut Slopes,
    ) -> Option<(Point, Matrix)> {
        if !self.needs_refining || free.is_empty() {
            return Some((rough, Matrix::zeros(slopes.len(), slopes.len())));
        }
        let shifted = self.problem.replay(&rough.offsets, Grade::Shifted)?;
        let mut point = self.point(rough.offsets, rough.noise, Grade::Exact)?;
        self.reweigh(&mut point);
        let jitter = vec![self.slope(&point, [&rough.traces, &shifted], 1.0)];
        let jitter = information(&point.shares(&jitter, true))[0];
        let spurious = self.widen(&point, free, slopes, jitter);

        let step = |point: &Point| self.step(point, &point.shares(slopes, false), free, 0.0).0;
        for _ in 0..REPLAYS {
            let offsets = step(&point);
            if point.is_within(&offsets, LAST_STEP) {
                break;
            }
            let is_near = point.is_within(&offsets, LINEAR_STEP);
            match self.point(offsets, point.noise, Grade::Exact) {
                Some(next) if is_near || next.cost() < point.cost() => point = next,
                _ => break,
            }
            self.reweigh(&mut point);
        }
        for _ in 0..GLIDES {
            let offsets = step(&point);
            if point.is_within(&offsets, LINEAR_STEP) {
                point.glide(offsets, slopes);
            }
        }
        Some((point, spurious))
    }

    /// Takes the free unknowns' slopes anew. `jitter` is χ² between two replays that should agree.
    /// Returns its part in the information.
    fn widen(&self, point: &Point, free: &[usize], slopes: &mut Slopes, jitter: f64) -> Matrix {
        let axes = Matrix::identity(slopes.len(), slopes.len()).select_columns(free);
        let mut spurious = Matrix::zeros(slopes.len(), slopes.len());
        let mut take = |slopes: &mut Slopes, ways: Vec<Vector>| {
            let secants: Vec<_> = ways.par_iter().filter_map(|it| self.secant(point, it)).collect();
            for secant in secants {
                let (along, length) = (secant.1.normalize(), secant.1.norm());
                let excess = jitter / length.powi(2) - along.dot(&(&spurious * &along));
                spurious += &along * along.transpose() * excess;
                agree(slopes, secant);
            }
        };
        take(slopes, axes.column_iter().map(|axis| axis * REACHES[0]).collect());
        let known = among(&information(&point.shares(slopes, true)), free);
        if let Some(principal) = known.try_symmetric_eigen(f64::EPSILON, 1000) {
            let least = jitter / (2.0 * REACHES[0]).powi(2) / JITTER_SHARE;
            let ways = principal.eigenvectors.column_iter().zip(&principal.eigenvalues);
            let weak = ways.filter(|(_, information)| **information < least);
            take(slopes, weak.map(|(way, _)| &axes * way * REACHES[1]).collect());
        }
        spurious
    }

    /// Between the point less and plus `way`, as far as the bounds allow.
    fn secant(&self, point: &Point, way: &Vector) -> Option<Secant> {
        let [from, to] = [-1.0, 1.0].map(|sign| {
            Vector::from_fn(way.len(), |unknown, _| {
                let [low, high] = self.bounds[unknown];
                (point.offsets[unknown] + sign * way[unknown]).clamp(low, high)
            })
        });
        let replay = |offsets: &Vector| self.problem.replay(offsets.as_slice(), Grade::Rough);
        let falls = self.slope(point, [&replay(&from)?, &replay(&to)?], 1.0);
        (from != to).then(|| (falls, to - from))
    }
}

/// Broyden's update: the least change that makes the slopes give this secant.
fn agree(slopes: &mut Slopes, (falls, apart): Secant) {
    for (miss, fall) in falls.into_iter().enumerate() {
        let predicted: DVec2 = slopes.iter().zip(&apart).map(|(it, by)| it[miss] * by).sum();
        let error = (fall - predicted) / apart.norm_squared();
        slopes.iter_mut().zip(&apart).for_each(|(slope, by)| slope[miss] += error * by);
    }
}

impl Point {
    pub(super) fn is_within(&self, offsets: &[f64], reach: f64) -> bool {
        self.offsets.iter().zip(offsets).all(|(own, other)| (own - other).abs() < reach)
    }

    /// Moves its offsets, and its misses as the slopes predict. Its traces are left behind.
    fn glide(&mut self, offsets: Vec<f64>, slopes: &Slopes) {
        for ((own, new), slope) in self.offsets.iter().zip(&offsets).zip(slopes) {
            let misses = self.misses.iter_mut().flatten().zip(slope);
            misses.for_each(|(miss, fall)| miss.by -= fall * (new - own));
        }
        self.offsets = offsets;
    }
}

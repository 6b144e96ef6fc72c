//! Robust least squares, which unknowns the data determine, and how well.
//!
//! Each unknown is an offset from its first value, in units of its spread: its prior is N(0, 1).

mod refine;

use headland_model::geometry::{DVec2, wrapped_rad};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::replay::Grade;
use crate::residual::{Channel, Miss, Noise};
use crate::trace::Trace;

/// An unknown is determined if its variance is under this share of the prior's.
const DETERMINED_VARIANCE: f64 = 0.25;
/// And if less than this share of what the data say about it is noise in the inputs or jitter.
const NOISE_SHARE: f64 = 0.25;
/// No unknown moves by more in one step.
const LONGEST_STEP: f64 = 1.5;
/// A shorter step is not judged by its cost.
const LINEAR_STEP: f64 = 0.3;
/// The fit has settled once a step is predicted to lower χ² by less than this, or by this share.
const SETTLED: (f64, f64) = (0.3, 2e-4);
/// Only this share of a nudge's effect is measured, so that it stays within the noise, where the
/// robust alignment is linear.
const SLIVER: f64 = 1e-3;
/// In refining, slopes are taken this far to either side, and farther along what the data say little about.
const REACHES: [f64; 2] = [0.3, 1.0];
const DAMPINGS: [f64; 4] = [0.0, 0.01, 0.3, 5.0];

type Matrix = DMatrix<f64>;
type Vector = DVector<f64>;

pub(crate) trait Problem: Sync {
    /// `None` if the model cannot have these values, or diverges with them.
    fn replay(&self, offsets: &[f64], grade: Grade) -> Option<Vec<Trace>>;
    /// For each segment.
    fn misses(&self, traces: &[Trace], noise: Noise) -> Vec<Vec<Miss>>;
}

pub(crate) struct Solver<'a> {
    pub(crate) problem: &'a dyn Problem,
    pub(crate) bounds: Vec<[f64; 2]>,
    /// The change by which an unknown's effect is found.
    pub(crate) nudge: f64,
    pub(crate) iterations: usize,
    /// A rough replay differs from an exact one.
    pub(crate) needs_refining: bool,
    pub(crate) has_noisy_inputs: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Finding {
    Determined {
        offset: f64,
        sd: f64,
        /// The undetermined unknown that gives most of that, if one does.
        leans_on: Option<usize>,
    },
    Undetermined,
}

pub(crate) struct Solution {
    pub(crate) findings: Vec<Finding>,
    pub(crate) has_settled: bool,
}

/// The model at one set of offsets.
struct Point {
    offsets: Vec<f64>,
    traces: Vec<Trace>,
    noise: Noise,
    misses: Vec<Vec<Miss>>,
}

/// For each unknown, how much each miss falls with it.
type Slopes = Vec<Vec<DVec2>>;

/// JᵀWJ and JᵀWr of one segment.
struct Share {
    information: Matrix,
    pull: Vector,
}

impl Solver<'_> {
    /// `None` if the model fails at its first values.
    pub(crate) fn solve(&self) -> Option<Solution> {
        let count = self.bounds.len();
        let all: Vec<usize> = (0..count).collect();
        let first = || self.point(vec![0.0; count], Noise::WIDE, Grade::Rough);
        let (mut point, mut slopes) = (first()?, vec![Vec::new(); count]);
        let mut has_settled = self.descend(&mut point, &all, &mut slopes);
        let from_inputs = self.spurious(&point);
        let (mut point, from_jitter) = self.refine(point, &all, &mut slopes)?;
        let spurious = from_inputs + from_jitter;

        // Holding the worst can determine another that the data could not tell from it.
        let (shares, mut free) = (point.shares(&slopes, true), all.clone());
        while let Some(worst) = least_determined(&shares, &spurious, &free) {
            free.remove(worst);
        }
        if free.len() < count {
            let kept =
                |index: usize| if free.contains(&index) { point.offsets[index] } else { 0.0 };
            let kept =
                self.point(all.iter().copied().map(kept).collect(), point.noise, Grade::Rough);
            point = kept.or_else(first)?;
            has_settled = self.descend(&mut point, &free, &mut slopes);
            point = self.refine(point, &free, &mut slopes)?.0;
        }

        let shares = point.shares(&slopes, true);
        let (inverse, variances) = (inverse(precision(&shares, &free)), variances(&shares, &free));
        let information = information(&shares);
        let mut findings = vec![Finding::Undetermined; count];
        for (place, &unknown) in free.iter().enumerate() {
            // Each held unknown may be off by its spread, and would then have moved this one.
            let moved = |held: usize| {
                let coupling = information.column(held).select_rows(&free);
                (held, inverse.column(place).dot(&coupling).powi(2))
            };
            let held: Vec<_> =
                all.iter().copied().filter(|it| !free.contains(it)).map(moved).collect();
            let variance = variances[place] + held.iter().map(|it| it.1).sum::<f64>();
            let most = held.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let leans_on = most.filter(|it| it.1 > variances[place]).map(|it| it.0);
            findings[unknown] = Finding::Determined {
                offset: point.offsets[unknown],
                sd: variance.sqrt(),
                leans_on,
            };
        }
        Some(Solution { findings, has_settled })
    }

    fn point(&self, offsets: Vec<f64>, noise: Noise, grade: Grade) -> Option<Point> {
        let traces = self.problem.replay(&offsets, grade)?;
        Some(Point { misses: self.problem.misses(&traces, noise), offsets, traces, noise })
    }

    /// Levenberg and Marquardt's method on reweighted squares. Leaves the free unknowns' slopes as
    /// they are near the end, and returns whether it settled.
    fn descend(&self, point: &mut Point, free: &[usize], slopes: &mut Slopes) -> bool {
        for _ in 0..self.iterations {
            self.reweigh(point);
            for (&unknown, slope) in
                free.iter().zip(self.slopes(point, free, Grade::Rough, self.nudge))
            {
                slopes[unknown] = slope;
            }
            let (shares, cost) = (point.shares(slopes, false), point.cost());
            let least_gain = SETTLED.0.max(SETTLED.1 * 2.0 * cost);
            let mut is_near = false;
            let better = DAMPINGS.iter().find_map(|&damping| {
                let (offsets, gain) = self.step(point, &shares, free, damping);
                is_near = self.needs_refining && point.is_within(&offsets, LINEAR_STEP);
                let next = self.point(offsets, point.noise, Grade::Rough);
                let next = next.filter(|next| next.cost() < cost);
                (next.is_some() || gain < least_gain || is_near).then_some(next)
            });
            let Some(next) = better.flatten() else { return true };
            *point = next;
            if is_near || 2.0 * (cost - point.cost()) < least_gain {
                return true;
            }
        }
        false
    }

    fn reweigh(&self, point: &mut Point) {
        point.noise = Noise::of(&point.misses);
        point.misses = self.problem.misses(&point.traces, point.noise);
    }

    /// `grade` is that of the point's traces.
    fn slopes(&self, point: &Point, unknowns: &[usize], grade: Grade, nudge: f64) -> Slopes {
        let slope = |&unknown: &usize| {
            let nudged = [nudge, -nudge].into_iter().find_map(|nudge| {
                let mut offsets = point.offsets.clone();
                offsets[unknown] += nudge;
                let [low, high] = self.bounds[unknown];
                let is_allowed = (low..=high).contains(&offsets[unknown]);
                Some((nudge, is_allowed.then(|| self.problem.replay(&offsets, grade))??))
            });
            let (nudge, to) = nudged.as_ref().map_or((1.0, &point.traces), |it| (it.0, &it.1));
            self.slope(point, [&point.traces, to], nudge)
        };
        unknowns.par_iter().map(slope).collect()
    }

    /// How much each miss falls with an unknown, from two replays in which it is this far apart.
    fn slope(&self, point: &Point, [from, to]: [&[Trace]; 2], apart: f64) -> Vec<DVec2> {
        let traces = point.traces.iter().zip(from).zip(to);
        let near: Vec<_> = traces.map(|((own, from), to)| own.moved([from, to], SLIVER)).collect();
        let nudged = self.problem.misses(&near, point.noise);
        let fall = |(before, after): (&Miss, &Miss)| match before.channel {
            Channel::Yaw => DVec2::X * wrapped_rad(before.by.x - after.by.x),
            _ => before.by - after.by,
        };
        let pairs = point.misses.iter().flatten().zip(nudged.iter().flatten());
        pairs.map(|pair| fall(pair) / (apart * SLIVER)).collect()
    }

    /// The next offsets, and by how much χ² should fall there.
    fn step(
        &self,
        point: &Point,
        shares: &[Share],
        free: &[usize],
        damping: f64,
    ) -> (Vec<f64>, f64) {
        let pull = |unknown: usize| {
            shares.iter().map(|it| it.pull[unknown]).sum::<f64>() - point.offsets[unknown]
        };
        let mut moving = free.to_vec();
        loop {
            let mut matrix = precision(shares, &moving);
            (0..moving.len()).for_each(|place| matrix[(place, place)] *= 1.0 + damping);
            let pulls = Vector::from_iterator(moving.len(), moving.iter().copied().map(pull));
            let step = inverse(matrix) * &pulls;
            let is_blocked = |(&unknown, change): (&usize, &f64)| {
                point.offsets[unknown] == self.bounds[unknown][usize::from(*change > 0.0)]
            };
            if let Some(place) = moving.iter().zip(&step).position(is_blocked) {
                moving.remove(place);
                continue;
            }
            let shortening =
                step.iter().fold(1.0, |most, it| f64::max(most, it.abs() / LONGEST_STEP));
            let mut offsets = point.offsets.clone();
            for (&unknown, change) in moving.iter().zip(&step) {
                let [low, high] = self.bounds[unknown];
                offsets[unknown] = (offsets[unknown] + change / shortening).clamp(low, high);
            }
            return (offsets, step.dot(&pulls));
        }
    }

    /// The part of the information that is only noise in the wheel speeds, which a fit would
    /// explain away: on a straight drive, by an endless gauge. With half of the samples the slopes
    /// change by as much as that noise is in them.
    fn spurious(&self, point: &Point) -> Matrix {
        let all: Vec<usize> = (0..self.bounds.len()).collect();
        let thinned = self
            .has_noisy_inputs
            .then(|| self.problem.replay(&point.offsets, Grade::Thinned))
            .flatten();
        let Some(traces) = thinned else { return Matrix::zeros(all.len(), all.len()) };
        // As wide as the slopes that count, or jitter would pass for noise.
        let nudge = if self.needs_refining { 2.0 * REACHES[0] } else { self.nudge };
        // Both are aligned by plain means, so that they differ by their inputs alone.
        let plain = |traces: Vec<Trace>, grade: Grade| {
            let (offsets, noise) = (point.offsets.clone(), Noise::WIDE);
            let misses = self.problem.misses(&traces, noise);
            self.slopes(&Point { misses, offsets, traces, noise }, &all, grade, nudge)
        };
        let (mut changes, whole) =
            (plain(traces, Grade::Thinned), plain(point.traces.clone(), Grade::Rough));
        let pairs = changes.iter_mut().flatten().zip(whole.iter().flatten());
        pairs.for_each(|(change, slope)| *change -= slope);
        information(&point.shares(&changes, true))
    }
}

impl Point {
    fn cost(&self) -> f64 {
        self.noise.cost(&self.misses) + self.offsets.iter().map(|it| it * it).sum::<f64>() / 2.0
    }

    /// With `is_exact` the information is the loss's curvature, and else the bound on it that makes steps safe.
    fn shares(&self, slopes: &Slopes, is_exact: bool) -> Vec<Share> {
        let curvatures = Channel::ALL
            .map(|it| if is_exact { self.noise.curvature(&self.misses, it) } else { 1.0 });
        let (count, mut index) = (slopes.len(), 0);
        let share = |misses: &Vec<Miss>| {
            let mut share =
                Share { information: Matrix::zeros(count, count), pull: Vector::zeros(count) };
            for &miss in misses {
                let weight = self.noise.weight(miss) / self.noise.sd(miss.channel).powi(2);
                for (row, own) in slopes.iter().enumerate() {
                    let weighted = own[index] * weight;
                    share.pull[row] += weighted.dot(miss.by);
                    for (column, other) in slopes.iter().enumerate() {
                        share.information[(row, column)] +=
                            weighted.dot(other[index]) * curvatures[miss.channel as usize];
                    }
                }
                index += 1;
            }
            share
        };
        self.misses.iter().map(share).collect()
    }
}

/// Of all segments, on all unknowns.
fn information(shares: &[Share]) -> Matrix {
    shares.iter().map(|it| &it.information).sum()
}

fn among(matrix: &Matrix, unknowns: &[usize]) -> Matrix {
    matrix.select_rows(unknowns).select_columns(unknowns)
}

/// The prior's and the segments' information on some unknowns.
fn precision(shares: &[Share], unknowns: &[usize]) -> Matrix {
    among(&information(shares), unknowns) + Matrix::identity(unknowns.len(), unknowns.len())
}

/// The prior makes every precision positive definite, unless its numbers are no numbers.
fn inverse(precision: Matrix) -> Matrix {
    let size = precision.nrows();
    precision.cholesky().map_or_else(|| Matrix::repeat(size, size, f64::NAN), |it| it.inverse())
}

/// By the jackknife over segments, which needs no model of the noise within one, and no less than
/// if that noise were white.
fn variances(shares: &[Share], unknowns: &[usize]) -> Vec<f64> {
    let whole = precision(shares, unknowns);
    let shift = |share: &Share| {
        inverse(&whole - among(&share.information, unknowns)) * share.pull.select_rows(unknowns)
    };
    let (shifts, count): (Vec<_>, _) = (shares.iter().map(shift).collect(), shares.len() as f64);
    let inverse = inverse(whole);
    let variance = |place: usize| {
        let mean = shifts.iter().map(|it| it[place]).sum::<f64>() / count;
        let squares: f64 = shifts.iter().map(|it| (it[place] - mean).powi(2)).sum();
        let from_prior = inverse.column(place).norm_squared();
        (squares * (count - 1.0) / count + from_prior).max(inverse[(place, place)])
    };
    (0..unknowns.len()).map(variance).collect()
}

/// The place among `free` of the one that is farthest from being determined, if any is not.
fn least_determined(shares: &[Share], spurious: &Matrix, free: &[usize]) -> Option<usize> {
    let (inverse, variances) = (inverse(precision(shares, free)), variances(shares, free));
    let spurious = &inverse * among(spurious, free) * &inverse;
    let excess = |place: usize| {
        let share = spurious[(place, place)] / inverse[(place, place)];
        (place, (variances[place] / DETERMINED_VARIANCE).max(share / NOISE_SHARE))
    };
    let worst = (0..free.len()).map(excess).max_by(|a, b| a.1.total_cmp(&b.1))?;
    (worst.1 > 1.0 || worst.1.is_nan()).then_some(worst.0)
}

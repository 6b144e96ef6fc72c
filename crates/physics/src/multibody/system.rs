//! The linear system of one step, and the work that each force does in it.
//!
//! Every force is an *effort* along a sparse row J: f = f₀ − z J Δv, where the impedance z says
//! how much it falls when the speed along that row rises within the step. So
//!
//! (M + h Σ z JᵀJ) Δv = h (Σ f₀ Jᵀ + weight and inertial forces).
//!
//! A spring k and damper c have z = c + h k, which is implicit Euler and stable at any stiffness.

use std::ops::Range;

use crate::energy::{Ledger, Term};

#[derive(Debug, Default)]
pub(crate) struct System {
    size: usize,
    step_s: f64,
    /// Row by row.
    matrix: Vec<f64>,
    /// The impulses until [`Self::solve`], and Δv after it.
    change: Vec<f64>,
    efforts: Vec<Effort>,
    rows: Vec<(usize, f64)>,
}

#[derive(Debug)]
struct Effort {
    term: Term,
    row: Range<usize>,
    force: f64,
    impedance: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EffortId(usize);

impl System {
    pub(crate) fn begin(&mut self, size: usize, step_s: f64) {
        (self.size, self.step_s) = (size, step_s);
        for (values, length) in [(&mut self.matrix, size * size), (&mut self.change, size)] {
            values.clear();
            values.resize(length, 0.0);
        }
        self.efforts.clear();
        self.rows.clear();
    }

    pub(crate) fn step_s(&self) -> f64 {
        self.step_s
    }

    #[inline]
    pub(super) fn add_mass(&mut self, row: usize, column: usize, mass: f64) {
        self.matrix[row * self.size + column] += mass;
    }

    #[inline]
    pub(super) fn add_force(&mut self, dof: usize, force: f64) {
        self.change[dof] += force * self.step_s;
    }

    /// Adds an effort whose work is booked under `term`.
    #[inline]
    pub(crate) fn push(
        &mut self,
        term: Term,
        row: impl IntoIterator<Item = (usize, f64)>,
        force: f64,
        impedance: f64,
    ) -> EffortId {
        let start = self.rows.len();
        row.into_iter().for_each(|entry| self.rows.push(entry));
        let row = &self.rows[start..];
        for &(dof, weight) in row {
            self.change[dof] += weight * force * self.step_s;
            if impedance != 0.0 {
                let mass = weight * impedance * self.step_s;
                let line = &mut self.matrix[dof * self.size..][..self.size];
                row.iter().for_each(|&(other, weight)| line[other] += mass * weight);
            }
        }
        self.efforts.push(Effort { term, row: start..self.rows.len(), force, impedance });
        EffortId(self.efforts.len() - 1)
    }

    /// Adds a spring and damper that lengthens along `row`.
    pub(crate) fn push_spring(
        &mut self,
        term: Term,
        row: impl IntoIterator<Item = (usize, f64)>,
        spring: Spring,
    ) -> EffortId {
        let impedance = spring.damping + self.step_s * spring.stiffness;
        self.push(term, row, -(spring.tension + impedance * spring.speed), impedance)
    }

    /// Finds Δv by symmetric elimination from the last coordinate to the first. Limbs go before
    /// the base that joins them, so the zeros between them stay zeros and are skipped.
    pub(crate) fn solve(&mut self) {
        let size = self.size;
        for last in (1..size).rev() {
            let (earlier, pivot_line) = self.matrix.split_at_mut(last * size);
            let inverse = pivot_line[last].recip();
            for (row, line) in earlier.chunks_exact_mut(size).enumerate() {
                if pivot_line[row] != 0.0 {
                    let factor = pivot_line[row] * inverse;
                    line[..=row].iter_mut().zip(&*pivot_line).for_each(|(a, b)| *a -= factor * b);
                    self.change[row] -= factor * self.change[last];
                }
            }
        }
        for (row, line) in self.matrix.chunks_exact(size).enumerate() {
            let known: f64 = line.iter().zip(&self.change[..row]).map(|(a, b)| a * b).sum();
            self.change[row] = (self.change[row] - known) / line[row];
        }
    }

    /// After [`Self::solve`]: the force that acted, and its work at the step's mean velocity.
    pub(crate) fn outcome(&self, id: EffortId, old_velocities: &[f64]) -> (f64, f64) {
        let effort = &self.efforts[id.0];
        let (mut speed, mut change) = (0.0, 0.0);
        for &(dof, weight) in &self.rows[effort.row.clone()] {
            speed += weight * old_velocities[dof];
            change += weight * self.change[dof];
        }
        let force = effort.force - effort.impedance * change;
        (force, force * (speed + change / 2.0) * self.step_s)
    }

    /// After [`Self::solve`]: books every effort's work, and gives the velocities their change.
    pub(crate) fn finish(&self, velocities: &mut [f64], ledger: &mut Ledger) {
        for (index, effort) in self.efforts.iter().enumerate() {
            let (_, work_j) = self.outcome(EffortId(index), velocities);
            if matches!(effort.term, Term::Shaft | Term::Gears) {
                ledger[Term::Shaft] += work_j;
            }
            if effort.term != Term::Shaft {
                ledger[effort.term] -= work_j;
            }
        }
        velocities.iter_mut().zip(&self.change).for_each(|(velocity, change)| *velocity += change);
    }
}

/// A linear spring and damper at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spring {
    /// The elastic force against lengthening.
    pub(crate) tension: f64,
    pub(crate) speed: f64,
    pub(crate) stiffness: f64,
    pub(crate) damping: f64,
}

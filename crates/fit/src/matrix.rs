//! The small symmetric matrices of a least-squares problem.

use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    size: usize,
    cells: Vec<f64>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.size + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.size + column]
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Matrix {
    pub(crate) fn new(size: usize, cell: impl Fn(usize, usize) -> f64) -> Matrix {
        Matrix {
            size,
            cells: (0..size * size).map(|index| cell(index / size, index % size)).collect(),
        }
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][..self.size]
    }

    pub(crate) fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.size).map(|row| dot(self.row(row), vector)).collect()
    }

    /// Of a positive definite matrix, for which Gauss and Jordan's elimination needs no pivoting.
    pub(crate) fn inverse(mut self) -> Matrix {
        for pivot in 0..self.size {
            let scale = std::mem::replace(&mut self[(pivot, pivot)], 1.0).recip();
            (0..self.size).for_each(|column| self[(pivot, column)] *= scale);
            for row in (0..self.size).filter(|&row| row != pivot) {
                let factor = std::mem::take(&mut self[(row, pivot)]);
                (0..self.size)
                    .for_each(|column| self[(row, column)] -= factor * self[(pivot, column)]);
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_of_hilberts_matrix_is_the_known_one() {
        let inverse = Matrix::new(3, |row, column| 1.0 / (row + column + 1) as f64).inverse();
        let known = [9.0, -36.0, 30.0, -36.0, 192.0, -180.0, 30.0, -180.0, 180.0];
        assert!(inverse.cells.iter().zip(known).all(|(found, known)| (found - known).abs() < 1e-9));
    }
}

//! The first loading of one soil by one tread, as a table.
//!
//! The soil, its layers, the grousers and the tyre give way in series, which has no closed form.

use crate::quads::*;

const CELLS: usize = 96;

/// Over the depth by which the tread, if it kept its shape, would be in the ground. Its cells grow
/// with that depth, and the last goes on without end.
#[derive(Clone, Debug)]
pub(super) struct Curve {
    cells_per_root_m: f64,
    /// For each cell, the pressure and the elastic part of the depth as lines: at zero, and the slope.
    cells: Box<[Four; CELLS]>,
}

/// The curve at four depths.
#[derive(Clone, Copy)]
pub(super) struct Loading<S: Simd> {
    pub(super) pa: Quad<S>,
    pub(super) slope_papm: Quad<S>,
    /// What springs back, and its share of any further depth.
    pub(super) elastic_m: Quad<S>,
    pub(super) elastic_share: Quad<S>,
}

impl Curve {
    /// `at` gives the pressure and the elastic part of a depth.
    pub(super) fn new(deepest_m: f64, at: impl Fn(f64) -> [f64; 2]) -> Curve {
        let mut last = (0.0, [0.0; 2]);
        let cells = std::array::from_fn(|cell| {
            let depth_m = deepest_m * ((cell + 1) as f64 / CELLS as f64).powi(2);
            let (from_m, from) = std::mem::replace(&mut last, (depth_m, at(depth_m)));
            let [slope, share] = [0, 1].map(|it| (last.1[it] - from[it]) / (depth_m - from_m));
            [from[0] - slope * from_m, slope, from[1] - share * from_m, share]
        });
        Curve { cells_per_root_m: CELLS as f64 / deepest_m.sqrt(), cells: Box::new(cells) }
    }

    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, depth_m: Quad<S>) -> Loading<S> {
        let (simd, depth_m) = (depth_m.simd, depth_m.max(0.0));
        let place = (depth_m.sqrt() * self.cells_per_root_m - 0.5).max(0.0).min(CELLS as f64 - 1.0);
        let [a, b, c, d] = round(place).1;
        let row = |cell: usize| &self.cells[cell.min(CELLS - 1)];
        let (a, b, c, d) = (row(a), row(b), row(c), row(d));
        let slope_papm = load(simd, [a[1], b[1], c[1], d[1]]);
        let elastic_share = load(simd, [a[3], b[3], c[3], d[3]]);
        Loading {
            pa: load(simd, [a[0], b[0], c[0], d[0]]) + slope_papm * depth_m,
            slope_papm,
            elastic_m: load(simd, [a[2], b[2], c[2], d[2]]) + elastic_share * depth_m,
            elastic_share,
        }
    }
}

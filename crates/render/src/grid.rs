//! Reads four neighbouring cells for each lane, from textures, shadow maps and height grids.

use crate::lanes::*;

/// Rows of 32-bit cells.
pub(crate) struct Grid {
    columns: usize,
    cells: Vec<u32>,
}

/// For each lane, two cells of one row and the two after them in the next row.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Quads([[[u32; 2]; LANES]; 2]);

impl Grid {
    pub(crate) fn new(columns: usize, rows: usize, cell: impl Fn(usize, usize) -> u32) -> Grid {
        let mut cells = Vec::with_capacity(columns * rows);
        for row in 0..rows {
            cells.extend((0..columns).map(|column| cell(column, row)));
        }
        Grid { columns, cells }
    }

    pub(crate) fn cell(&self, column: usize, row: usize) -> u32 {
        self.cells[row * self.columns + column]
    }

    /// Fills some lanes of `quads` from the given cells on. A cell outside the grid leaves its
    /// lane as it was.
    #[inline(always)]
    pub(crate) fn fetch<S: Simd>(
        &self,
        [column, row]: [Ints<S>; 2],
        lanes: LaneSet,
        quads: &mut Quads,
    ) {
        let firsts = (row * self.columns as i32 + column).to_array();
        if lanes == LaneSet::ALL {
            for (lane, first) in firsts.into_iter().enumerate() {
                self.read(first, lane, quads);
            }
        } else {
            for lane in lanes {
                self.read(firsts[lane], lane, quads);
            }
        }
    }

    #[inline(always)]
    fn read(&self, first: i32, lane: usize, quads: &mut Quads) {
        let (first, columns) = (first as u32 as usize, self.columns as u32 as usize);
        if let Some(cells) = self.cells.get(first..first + columns + 2) {
            quads.0[0][lane].copy_from_slice(&cells[..2]);
            quads.0[1][lane].copy_from_slice(&cells[columns..]);
        }
    }
}

impl Quads {
    /// The first row's two cells, then the second row's.
    #[inline(always)]
    pub(crate) fn words<S: Simd>(&self, simd: S) -> [Words<S>; 4] {
        let (lower, upper) = (self.0[0].as_flattened(), self.0[1].as_flattened());
        let (a, b) = Words::from_slice(simd, &lower[..LANES])
            .deinterleave(Words::from_slice(simd, &lower[LANES..]));
        let (c, d) = Words::from_slice(simd, &upper[..LANES])
            .deinterleave(Words::from_slice(simd, &upper[LANES..]));
        [a, b, c, d]
    }

    #[inline(always)]
    pub(crate) fn floats<S: Simd>(&self, simd: S) -> [Floats<S>; 4] {
        let [a, b, c, d] = self.words(simd);
        [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
    }
}

//! Finds the nearest triangle at each pixel of one tile.
//!
//! A pixel is inside a triangle if its ray is on the inner side of the three planes through the
//! eye and each edge (Olano and Greer, 1997). That needs no clipping, and leaves no gap between
//! triangles that share an edge.

use std::hint::select_unpredictable;

use glamx::{Affine3A, Vec3};

use crate::lanes::*;
use crate::lens::{BLOCK, LensTile, NEAR_M, TILE_BLOCKS, TILE_COLUMNS};
use crate::scene::Group;
use crate::walk::{Bundle, Frustum, Source, Walker};

pub(crate) const NOTHING: u32 = u32::MAX;

/// A triangle that was the nearest at some pixel when it was drawn.
pub(crate) struct Drawn<'a> {
    pub(crate) source: Source<'a>,
    /// Times a pixel's ray, these give the weights of the corners, apart from a common factor.
    pub(crate) edges: [Vec3; 3],
    /// Times a pixel's ray, this gives 1 / z.
    pub(crate) plane: Vec3,
}

/// The visibility buffer of one tile.
pub(crate) struct Raster<'a> {
    pub(crate) lens: &'a LensTile,
    frustum: Frustum,
    pub(crate) inverse_depths: [Stored; TILE_BLOCKS],
    /// Indices into `drawn`, or `NOTHING`.
    pub(crate) nearest: [Stored<u32>; TILE_BLOCKS],
    pub(crate) drawn: Vec<Drawn<'a>>,
}

/// The value at each ray of a function that is linear in the ray.
#[inline(always)]
pub(crate) fn at_rays<S: Simd>(linear: Vec3, x: Floats<S>, y: Floats<S>) -> Floats<S> {
    x * linear.x + (y * linear.y + linear.z)
}

impl<'a> Raster<'a> {
    pub(crate) fn new(lens: &'a LensTile) -> Self {
        Raster {
            lens,
            frustum: lens.frustum,
            inverse_depths: [Stored::default(); TILE_BLOCKS],
            nearest: [Stored::default(); TILE_BLOCKS],
            drawn: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, lens: &'a LensTile, far_m: f32) {
        (self.lens, self.frustum) = (lens, Frustum { far: far_m, ..lens.frustum });
        self.inverse_depths.fill(Stored([far_m.recip(); LANES]));
        self.nearest.fill(Stored([NOTHING; LANES]));
        self.drawn.clear();
    }

    #[inline(never)]
    pub(crate) fn draw_group<S: Simd>(
        &mut self,
        simd: S,
        group: &'a Group,
        optical_from_world: &Affine3A,
        walker: &mut Walker<'a>,
    ) {
        outlined!(simd, walker.walk(simd, group, optical_from_world, self));
    }

    /// The first and last column or row of pixels whose rays may lie in a range. `whole` lanes get
    /// all of them.
    #[inline(always)]
    fn pixels<S: Simd>(
        &self,
        axis: usize,
        low: Floats<S>,
        high: Floats<S>,
        whole: Mask<S>,
    ) -> [Floats<S>; 2] {
        let LensTile { scale, offsets, size, .. } = self.lens;
        let (start, end) = (splat(low.simd, 0.0), splat(low.simd, (size[axis] - 1) as f32));
        let first = (low * scale[axis] + offsets[0][axis]).ceil().max(start);
        let last = (high * scale[axis] + offsets[1][axis]).floor().min(end);
        [whole.select(start, first), whole.select(end, last)]
    }

    /// Whether any of the tile's rays is on the inner side of an edge.
    #[inline(always)]
    fn touches<S: Simd>(&self, edge: Vectors<S>) -> Mask<S> {
        let [left, right, top, bottom] = self.frustum.slopes;
        ((edge.x * left).max(edge.x * right) + ((edge.y * top).max(edge.y * bottom) + edge.z))
            .simd_ge(0.0)
    }

    /// Draws some lanes of a pack. The search for holes is compiled apart, because its call would
    /// push every value of the inner loop out of the registers.
    #[inline(always)]
    fn draw<S: Simd, const HAS_CUTOUTS: bool>(
        &mut self,
        pack: &Projected<S>,
        lanes: LaneSet,
        first: Source<'a>,
    ) {
        let (simd, rays) = (pack.nearest.simd, &*self.lens.rays);
        for lane in lanes {
            let source = Source { face: first.face + lane as u32, ..first };
            let [a, b, c] =
                [pack.edges[0].lane(lane), pack.edges[1].lane(lane), pack.edges[2].lane(lane)];
            let (plane, nearest, id) =
                (pack.plane.lane(lane), pack.nearest[lane], self.drawn.len());
            self.drawn.push(Drawn { source, edges: [a, b, c], plane });
            let (mut block, width, last) = (
                pack.first_block[lane] as usize,
                pack.width[lane] as usize,
                pack.last_block[lane] as usize,
            );
            let (mut row_end, mut shown) = (block + width, Mask::splat(simd, false));
            // One loop over the rectangle, as two short ones would mispredict twice as often.
            while block <= last.min(TILE_BLOCKS - 1) {
                let (x, y) = (rays[block][0].load(simd), rays[block][1].load(simd));
                let weights =
                    Vectors { x: at_rays(a, x, y), y: at_rays(b, x, y), z: at_rays(c, x, y) };
                // Rounding must not bring a triangle that is seen edge on before its nearest corner.
                let (inverse_depth, old) =
                    (at_rays(plane, x, y).min(nearest), self.inverse_depths[block].load(simd));
                let inside =
                    weights.x.min(weights.y).min(weights.z.min(NEAR_M.recip() - inverse_depth));
                let mut wins = inside.simd_ge(0.0) & inverse_depth.simd_gt(old);
                if HAS_CUTOUTS {
                    wins = source.solid(wins, weights);
                }
                self.inverse_depths[block].0 = *wins.select(inverse_depth, old);
                self.nearest[block].0 =
                    *wins.select(Words::splat(simd, id as u32), self.nearest[block].load(simd));
                shown |= wins;
                let next_row = (block + TILE_COLUMNS - width, row_end + TILE_COLUMNS);
                (block, row_end) =
                    select_unpredictable(block == row_end, next_row, (block + 1, row_end));
            }
            self.drawn.truncate(id + usize::from(shown.any_true()));
        }
    }
}

/// Sixteen triangles that are ready to be drawn. See [`Drawn`].
struct Projected<S: Simd> {
    edges: [Vectors<S>; 3],
    plane: Vectors<S>,
    /// 1 / z of the nearest corner.
    nearest: Floats<S>,
    /// The rectangle of blocks that each may touch. `width` leaves out its first column.
    first_block: Ints<S>,
    last_block: Ints<S>,
    width: Ints<S>,
}

/// The lanes of a block that lie in the rows whose bits are set in the index.
const ROW_LANES: [u16; 16] = [
    0x0000, 0x000f, 0x00f0, 0x00ff, 0x0f00, 0x0f0f, 0x0ff0, 0x0fff, 0xf000, 0xf00f, 0xf0f0, 0xf0ff,
    0xff00, 0xff0f, 0xfff0, 0xffff,
];

impl<'a, S: Simd> Bundle<'a, S> for Raster<'a> {
    #[inline(always)]
    fn frustum(&self) -> &Frustum {
        &self.frustum
    }

    #[inline(always)]
    fn outline(&self, min: Vectors<S>, max: Vectors<S>) -> ([Floats<S>; 6], Mask<S>) {
        let (front, back) = (min.z.max(NEAR_M).recip(), max.z.max(NEAR_M).recip());
        let none = Mask::splat(front.simd, false);
        let [left, right] = self.pixels(
            0,
            (min.x * front).min(min.x * back),
            (max.x * front).max(max.x * back),
            none,
        );
        let [top, bottom] = self.pixels(
            1,
            (min.y * front).min(min.y * back),
            (max.y * front).max(max.y * back),
            none,
        );
        // Adding 2²³ leaves a whole number in the lowest bits.
        let shift = 8_388_608.0;
        (
            [left + shift, right + shift, top + shift, bottom + shift, front, back],
            left.simd_le(right) & top.simd_le(bottom),
        )
    }

    #[inline(always)]
    fn may_see(&self, simd: S, outlines: &[Stored; 6], lane: usize) -> bool {
        let side = |side: usize| outlines[side].0[lane].to_bits() as usize % 64;
        let (left, right, top, bottom) = (side(0), side(1), side(2), side(3));
        let between = |first: usize, last: usize| (u64::MAX << first) & (u64::MAX >> (63 - last));
        let (columns, rows) = (between(left, right), between(top, bottom));
        let front = splat(simd, outlines[4].0[lane]);
        for row in top / BLOCK..bottom / BLOCK + 1 {
            let mut open = 0;
            for column in left / BLOCK..right / BLOCK + 1 {
                let behind =
                    self.inverse_depths[row * TILE_COLUMNS + column].load(simd).simd_lt(front);
                open |=
                    LaneSet::of(behind).0 & ((columns >> (column * BLOCK) & 0xf) as u16 * 0x1111);
            }
            if open & ROW_LANES[(rows >> (row * BLOCK) & 0xf) as usize] != 0 {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn test(&mut self, &[a, b, c]: &[Vectors<S>; 3], mask: Mask<S>, first: Source<'a>) {
        let simd = a.x.simd;
        let (near, far) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let reaches_eye = near.simd_lt(1e-3);
        let (wa, wb, wc) = (a.z.max(1e-3).recip(), b.z.max(1e-3).recip(), c.z.max(1e-3).recip());
        let (xa, xb, xc, ya, yb, yc) = (a.x * wa, b.x * wb, c.x * wc, a.y * wa, b.y * wb, c.y * wc);
        let [left, right] = self.pixels(0, xa.min(xb).min(xc), xa.max(xb).max(xc), reaches_eye);
        let [top, bottom] = self.pixels(1, ya.min(yb).min(yc), ya.max(yb).max(yc), reaches_eye);
        let mut mask = mask & left.simd_le(right) & top.simd_le(bottom) & far.simd_ge(NEAR_M);
        if mask.all_false() {
            return;
        }
        let normal = (b - a).cross(c - a);
        let offset = normal.dot(a);
        let (plane, side) = (normal * offset.recip(), splat(simd, 1.0).copysign(offset));
        let edges = [b.cross(c) * side, c.cross(a) * side, a.cross(b) * side];
        mask &= self.touches(edges[0]) & self.touches(edges[1]) & self.touches(edges[2]);
        mask &= if first.instance.is_one_sided { -offset } else { offset.abs() }.simd_gt(1e-20);
        let (left, right, row) = (block_of(left), block_of(right), TILE_COLUMNS.ilog2());
        let pack = Projected {
            edges,
            plane,
            nearest: wa.max(wb).max(wc),
            first_block: (block_of(top) << row) + left,
            last_block: (block_of(bottom) << row) + right,
            width: right - left,
        };
        if first.instance.prototype.has_cutouts {
            self.draw::<S, true>(&pack, LaneSet::of(mask), first);
        } else {
            self.draw::<S, false>(&pack, LaneSet::of(mask), first);
        }
    }
}

#[inline(always)]
fn block_of<S: Simd>(pixel: Floats<S>) -> Ints<S> {
    pixel.to_int::<Ints<S>>() >> BLOCK.ilog2()
}

//! Repeating textures with mipmaps and bilinear filtering.

use glamx::Vec2;
use headland_model::appearance::Texture;

use crate::grid::{Grid, Quads};
use crate::lanes::*;

/// Larger images are halved until they fit.
const MAX_SIZE: usize = 4096;

pub(crate) struct Mipmap {
    levels: Vec<MipLevel>,
}

/// Its grid has one more column and row, which repeat the first.
pub(crate) struct MipLevel {
    size: [usize; 2],
    texels: Grid,
}

impl MipLevel {
    fn new(size: [usize; 2], texel: impl Fn(usize, usize) -> [u8; 4]) -> MipLevel {
        let wrap = |index: usize, count: usize| if index == count { 0 } else { index };
        let cell = |u, v| u32::from_le_bytes(texel(wrap(u, size[0]), wrap(v, size[1])));
        MipLevel { size, texels: Grid::new(size[0] + 1, size[1] + 1, cell) }
    }

    fn halved(&self) -> MipLevel {
        MipLevel::new(self.size.map(|count| count.div_ceil(2)), |u, v| {
            let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(du, dv)| self.texels.cell(2 * u + du, 2 * v + dv).to_le_bytes());
            [0, 1, 2, 3].map(|c| ((four.iter().map(|t| t[c] as u32).sum::<u32>() + 2) / 4) as u8)
        })
    }
}

impl Mipmap {
    /// `None` for an image without texels.
    pub(crate) fn new(image: &Texture) -> Option<Mipmap> {
        let size = [image.width as usize, image.height as usize];
        let texels = image.texels.get(..size[0] * size[1]).filter(|texels| !texels.is_empty())?;
        Some(Mipmap::from_fn(size, |u, v| texels[v * size[0] + u]))
    }

    pub(crate) fn from_fn(size: [usize; 2], texel: impl Fn(usize, usize) -> [u8; 4]) -> Mipmap {
        let smaller = |level: &MipLevel| (level.size != [1, 1]).then(|| level.halved());
        let levels = std::iter::successors(Some(MipLevel::new(size, texel)), smaller);
        Mipmap {
            levels: levels.filter(|level| level.size[0].max(level.size[1]) <= MAX_SIZE).collect(),
        }
    }

    /// The texels in one unit of area of the texture coordinates.
    pub(crate) fn texel_count(&self) -> f32 {
        (self.levels[0].size[0] * self.levels[0].size[1]) as f32
    }

    /// The opacity of the nearest texel, from 0 to 1.
    pub(crate) fn alpha(&self, uv: Vec2) -> f32 {
        let MipLevel { size, texels } = &self.levels[0];
        let at = uv.fract_gl() * Vec2::new(size[0] as f32, size[1] as f32);
        (texels.cell(at.x as usize, at.y as usize) >> 24) as f32 / 255.0
    }

    /// Red, green, blue and alpha from 0 to 1, as stored, where a pixel covers `footprint` texels.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(
        &self,
        u: Floats<S>,
        v: Floats<S>,
        footprint: f32,
    ) -> [Floats<S>; 4] {
        let mut samples = Samples::new(u.simd);
        samples.take(self.level(footprint), u, v, LaneSet::ALL);
        samples.filtered()
    }

    /// The level to use where a pixel covers `footprint` texels of the first.
    #[inline(always)]
    pub(crate) fn level(&self, footprint: f32) -> &MipLevel {
        // Each level has a quarter of the texels: half the exponent, rounded.
        let level = ((footprint.to_bits() >> 23 & 0xff) as usize).saturating_sub(126) / 2;
        &self.levels[level.min(self.levels.len() - 1)]
    }
}

/// Texels gathered for a block whose lanes may show different textures.
pub(crate) struct Samples<S: Simd> {
    quads: Quads,
    across: Floats<S>,
    down: Floats<S>,
}

impl<S: Simd> Samples<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Samples { quads: Quads::default(), across: splat(simd, 0.0), down: splat(simd, 0.0) }
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, level: &MipLevel, u: Floats<S>, v: Floats<S>, lanes: LaneSet) {
        let ((column, across), (row, down)) =
            (wrapped(u, level.size[0]), wrapped(v, level.size[1]));
        level.texels.fetch([column, row], lanes, &mut self.quads);
        let mask = lanes.mask(u.simd);
        self.across = mask.select(across, self.across);
        self.down = mask.select(down, self.down);
    }

    #[inline(always)]
    pub(crate) fn filtered(&self) -> [Floats<S>; 4] {
        let [a, b, c, d] = self.quads.words(self.across.simd);
        let across = (self.across * 256.0).to_int::<Ints<S>>().bitcast();
        let down = (self.down * 256.0).to_int::<Ints<S>>().bitcast();
        // Two channels at a time, in the two halves of each word.
        let red_blue = blend(blend(a, b, across) >> 8, blend(c, d, across) >> 8, down);
        let green_alpha =
            blend(blend(a >> 8, b >> 8, across) >> 8, blend(c >> 8, d >> 8, across) >> 8, down);
        [
            unit(red_blue & 0xffff),
            unit(green_alpha & 0xffff),
            unit(red_blue >> 16),
            unit(green_alpha >> 16),
        ]
    }
}

/// The texel before a coordinate, and how far past its centre the coordinate lies.
#[inline(always)]
fn wrapped<S: Simd>(coordinate: Floats<S>, size: usize) -> (Ints<S>, Floats<S>) {
    let size = size as i32 as f32;
    let shifted = coordinate - 0.5 / size;
    let at = (shifted - shifted.floor()) * size;
    let texel = at.floor().min(size - 1.0);
    (texel.to_int(), at - texel)
}

#[inline(always)]
fn blend<S: Simd>(from: Words<S>, to: Words<S>, share: Words<S>) -> Words<S> {
    (from & 0x00ff_00ff) * (256 - share) + (to & 0x00ff_00ff) * share
}

#[inline(always)]
fn unit<S: Simd>(channel: Words<S>) -> Floats<S> {
    channel.bitcast::<Ints<S>>().to_float::<Floats<S>>() * (1.0 / (255.0 * 256.0))
}

/// A cubic within 0.002 of the sRGB curve.
#[inline(always)]
pub(crate) fn linear<S: Simd>(srgb: Floats<S>) -> Floats<S> {
    srgb * (srgb * (srgb * 0.3053 + 0.6822) + 0.0125)
}

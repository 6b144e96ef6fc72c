//! The face of one row's canopy, as a line fitted to slices of it.
//!
//! One image shows under two metres of ragged leaves. Slices from many images, each put in place by
//! the robot's pose, give a line that is steady and that carries on across a gap.

use std::collections::BTreeMap;

use headland_model::geometry::DVec2;
use serde::{Deserialize, Serialize};

use crate::localiser::Place;

const SLICE_M: f64 = 0.25;
/// The height of the strip of canopy that is measured.
pub(super) const STRIP_M: f64 = 1.0;
/// The line is fitted to this many slices, the farthest along.
const SLICES: usize = 24;
/// A slice that is covered this much is foliage. A post covers less.
const FOLIAGE_COVER: f64 = 0.45;
/// A slice that is covered this much holds something, if only a post. Wires cover less.
const OCCUPIED_COVER: f64 = 0.12;
/// Once the face is known, what is farther from it is not part of the row.
const GATE_M: f64 = 0.6;
/// A slice farther from the line than this counts for less (Huber's weight).
const OUTLIER_M: f64 = 0.06;
/// A line needs this many slices.
const MIN_SLICES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Canopy {
    /// Where the face was expected. Slices are counted along it, and measured to its left.
    expected: Place,
    /// How far from there the face may be.
    reach_m: f64,
    /// The weight of the expected direction, as a sum of squared distances along the row.
    trust_m2: f64,
    slices: BTreeMap<i32, f64>,
    face: Option<Place>,
    /// How far along the last thing in the row stands.
    end_m: f64,
}

impl Canopy {
    pub(super) fn new(expected: Place, reach_m: f64, trust_m2: f64) -> Canopy {
        Canopy { expected, reach_m, trust_m2, slices: BTreeMap::new(), face: None, end_m: 0.0 }
    }

    pub(super) fn is_found(&self) -> bool {
        self.face.is_some()
    }

    /// The face as measured, or as expected until then.
    pub(super) fn face(&self) -> Place {
        self.face.unwrap_or(self.expected)
    }

    /// How far a point lies beyond the last plant or post, or beyond the start if none was seen.
    pub(super) fn beyond_end_m(&self, point_m: DVec2) -> f64 {
        self.expected.relative(point_m).x - self.end_m
    }

    /// Takes one image's patches, each a point of the local frame and an area. Returns whether they
    /// show any of the row.
    pub(super) fn see(
        &mut self,
        camera_m: DVec2,
        patches: impl Iterator<Item = (DVec2, f64)>,
    ) -> bool {
        let (face, gate_m) = (self.face(), if self.is_found() { GATE_M } else { self.reach_m });
        let slice_of = |along_m: f64| (along_m / SLICE_M).floor() as i32;
        let mut seen: BTreeMap<i32, (f64, Vec<f64>)> = BTreeMap::new();
        for (at_m, area_m2) in patches.filter(|&(at_m, _)| face.relative(at_m).y.abs() < gate_m) {
            let at_m = self.expected.relative(at_m);
            let (cover, offsets_m) = seen.entry(slice_of(at_m.x)).or_default();
            *cover += area_m2 / (SLICE_M * STRIP_M);
            offsets_m.push(at_m.y);
        }
        seen.retain(|_, (cover, _)| *cover > OCCUPIED_COVER);
        let abeam = slice_of(self.expected.relative(camera_m).x);
        for (&slice, (cover, offsets_m)) in &mut seen {
            self.end_m = self.end_m.max(middle_m(slice));
            // The view from straight across is the best, so it is the one that stays.
            if *cover > FOLIAGE_COVER && (slice >= abeam || !self.slices.contains_key(&slice)) {
                self.slices.insert(slice, median(offsets_m));
            }
        }
        while self.slices.len() > SLICES {
            self.slices.pop_first();
        }
        if self.slices.len() >= MIN_SLICES {
            self.face = Some(self.fit());
        }
        !seen.is_empty()
    }

    /// Iteratively reweighted least squares, with a ridge that holds a short piece of row to the
    /// expected direction.
    fn fit(&self) -> Place {
        let points_m = || self.slices.iter().map(|(&slice, &y_m)| DVec2::new(middle_m(slice), y_m));
        let mut line: Option<(DVec2, f64)> = None;
        for _ in 0..4 {
            let weight = |point_m: DVec2| {
                let miss_m = line.map_or(0.0, |(centre_m, slope)| {
                    (point_m - centre_m).dot(DVec2::new(-slope, 1.0))
                });
                OUTLIER_M / miss_m.abs().max(OUTLIER_M)
            };
            let centre_m = points_m().map(|it| it * weight(it)).sum::<DVec2>()
                / points_m().map(weight).sum::<f64>();
            let moments_m2: DVec2 =
                points_m().map(|it| (it - centre_m) * (it.x - centre_m.x) * weight(it)).sum();
            line = Some((centre_m, moments_m2.y / (moments_m2.x + self.trust_m2)));
        }
        let (centre_m, slope) = line.unwrap_or_default();
        Place {
            at_m: self.expected.absolute(centre_m),
            forward: self.expected.forward.rotate(DVec2::new(1.0, slope).normalize()),
        }
    }
}

fn middle_m(slice: i32) -> f64 {
    (f64::from(slice) + 0.5) * SLICE_M
}

/// The middle value, or the upper of the two. `values` is not empty.
fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

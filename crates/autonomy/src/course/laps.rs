//! The laps of a field's headland, and what they leave to the passes.

use headland_model::geometry::DVec2;
use headland_model::mission::Area;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle};

use super::stroke::{CHORD_RAD, Piece};
use crate::localiser::Place;

/// A corner that turns by less needs no room of its own.
const SLIGHT_RAD: f64 = 0.2;

type Rings = Vec<Vec<[f64; 2]>>;

fn rings<'a>(rings_m: impl IntoIterator<Item = &'a Vec<DVec2>>) -> Rings {
    rings_m.into_iter().map(|ring_m| ring_m.iter().map(DVec2::to_array).collect()).collect()
}

fn area(shapes: Vec<Rings>) -> Area {
    let ring = |ring_m: Vec<[f64; 2]>| ring_m.into_iter().map(DVec2::from).collect();
    Area::of_sound(shapes.into_iter().flatten().map(ring).collect())
}

fn without(from: &Area, other: &[Vec<DVec2>]) -> Area {
    area(rings(from.rings_m()).overlay(&rings(other), OverlayRule::Difference, FillRule::NonZero))
}

/// With all within this distance of it. A negative one shrinks it.
pub(super) fn grown(from: &Area, by_m: f64) -> Area {
    // The library wants each outline with its own holes.
    let shapes =
        rings(from.rings_m()).overlay(&Rings::new(), OverlayRule::Subject, FillRule::NonZero);
    area(shapes.outline(&OutlineStyle::new(by_m).line_join(LineJoin::Round(CHORD_RAD))))
}

/// Without what a disc of this radius cannot reach from inside.
fn opened(from: &Area, radius_m: f64) -> Area {
    grown(&grown(from, -radius_m), radius_m)
}

/// The area whose outline keeps `inset_m` from the boundary, and bends no tighter than `radius_m`.
fn lap(field: &Area, inset_m: f64, radius_m: f64) -> Area {
    let disc = |centre_m: DVec2, radius_m: f64| {
        let start = Place { at_m: centre_m - DVec2::Y * radius_m, forward: DVec2::X };
        let round =
            Piece { curvature: radius_m.recip(), length_m: std::f64::consts::TAU * radius_m };
        round.places(start).map(|it| it.at_m).collect()
    };
    // Round a corner that juts into the field, the inset itself is too tight an arc.
    let mut discs: Vec<Vec<DVec2>> = Vec::new();
    for ring_m in field.rings_m().iter().filter(|_| inset_m < radius_m) {
        let [min_m, max_m] = Area::of_sound(vec![ring_m.clone()]).bounds_m();
        let reach_m = min_m.distance(max_m) / 2.0 + inset_m;
        if reach_m < 1.5 * radius_m && field.holes_m().any(|it| it == ring_m) {
            discs.push(disc(min_m.midpoint(max_m), reach_m.max(radius_m)));
            continue;
        }
        for index in 0..ring_m.len() {
            let [before_m, at_m, after_m] = [0, 1, 2].map(|it| ring_m[(index + it) % ring_m.len()]);
            let [arriving, leaving] = [at_m - before_m, after_m - at_m].map(DVec2::normalize);
            if arriving.angle_to(leaving) < -SLIGHT_RAD {
                let inward = (arriving - leaving).normalize();
                discs.push(disc(at_m - inward * (radius_m - inset_m), radius_m));
            }
        }
    }
    opened(&without(&grown(field, -inset_m), &discs), radius_m)
}

/// The rings to drive at these distances from the boundary, from the outermost on, and what they do not cover.
pub(super) fn laps(
    field: &Area,
    insets_m: &[f64],
    width_m: f64,
    radius_m: f64,
) -> (Vec<Vec<Vec<DVec2>>>, Area) {
    let (mut laps, mut left) = (Vec::new(), field.clone());
    for &inset_m in insets_m {
        let lap = lap(field, inset_m, radius_m);
        let strip = without(&grown(&lap, width_m / 2.0), grown(&lap, -width_m / 2.0).rings_m());
        left = without(&left, strip.rings_m());
        laps.push(lap.rings_m().to_vec());
    }
    // A sliver in a corner is not worth a pass.
    let worth = grown(&opened(&left, width_m / 4.0), width_m / 2.0);
    let slivers = without(&left, worth.rings_m());
    (laps, without(&left, slivers.rings_m()))
}

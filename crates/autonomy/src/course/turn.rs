//! The ways from one place and heading to another, for a robot with a turning radius.
//!
//! Each is an arc, a straight or another arc, and an arc, as Dubins's paths are. Any of the three may be
//! driven in reverse, which gives the simpler of Reeds and Shepp's.

use std::f64::consts::TAU;

use headland_model::geometry::DVec2;

use super::stroke::Piece;
use crate::localiser::Place;

/// A metre in reverse counts as this many, and a change of direction as this many turning radii.
const REVERSE_COST: f64 = 2.0;
const CUSP_RADII: f64 = 4.0;
/// A shorter piece is none.
const NOTHING_M: f64 = 1e-6;

/// How a robot may turn.
#[derive(Clone, Copy)]
pub(super) struct Turning {
    pub(super) radius_m: f64,
    pub(super) may_reverse: bool,
}

/// One way, and what it costs in metres.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) pieces: [Piece; 3],
    pub(super) cost_m: f64,
}

impl Turning {
    /// From the cheapest on. There is always one that needs no reversing.
    pub(super) fn between(self, from: Place, to: Place) -> Vec<Turn> {
        let (radius_m, mut turns) = (self.radius_m, Vec::new());
        for [first, last] in [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]] {
            let centre_m = |place: Place, side: f64| place.absolute(DVec2::Y * side * radius_m);
            let apart_m = centre_m(to, last) - centre_m(from, first);
            let mut add = |[leaving, joining]: [DVec2; 2], middles: &[Piece]| {
                for start in self.arcs(first, from.forward, leaving) {
                    for end in self.arcs(last, joining, to.forward) {
                        turns.extend(
                            middles.iter().filter_map(|&middle| self.priced([start, middle, end])),
                        );
                    }
                }
            };
            for way in [1.0, -1.0] {
                // Seen along a tangent, the second centre is its length ahead, and this far to the left.
                let left_m = (last - first) * radius_m;
                let length_m = way * (apart_m.length_squared() - left_m * left_m).sqrt();
                let heading =
                    apart_m.rotate(DVec2::new(length_m, -left_m)).normalize_or(from.forward);
                add([heading; 2], &[Piece { curvature: 0.0, length_m }]);
                if first == last && apart_m.length() > NOTHING_M {
                    let aside_m =
                        way * (4.0 * radius_m * radius_m - apart_m.length_squared() / 4.0).sqrt();
                    let middle_m = apart_m / 2.0 + apart_m.perp().normalize() * aside_m;
                    let headings =
                        [middle_m, middle_m - apart_m].map(|it| it.perp().normalize() * first);
                    add(headings, &self.arcs(-first, headings[0], headings[1]));
                }
            }
        }
        turns.sort_by(|a, b| a.cost_m.total_cmp(&b.cost_m));
        turns
    }

    /// Forward and in reverse, about a centre on the left (1) or on the right (-1).
    fn arcs(self, side: f64, from: DVec2, to: DVec2) -> [Piece; 2] {
        let turn_rad =
            (side * from.perp_dot(to).atan2(from.dot(to)) + NOTHING_M).rem_euclid(TAU) - NOTHING_M;
        [turn_rad, turn_rad - TAU]
            .map(|it| Piece { curvature: side / self.radius_m, length_m: it * self.radius_m })
    }

    /// `None` if the circles lie so that there is no such way, or if it is forbidden.
    fn priced(self, pieces: [Piece; 3]) -> Option<Turn> {
        let (mut cost_m, mut sense) = (0.0, 1.0);
        for Piece { length_m, .. } in pieces {
            cost_m += length_m.abs();
            if length_m.abs() > 100.0 * NOTHING_M {
                cost_m += (REVERSE_COST - 1.0) * (-length_m).max(0.0);
                cost_m += CUSP_RADII * self.radius_m * f64::from(length_m.signum() != sense);
                sense = length_m.signum();
                cost_m += if sense < 0.0 && !self.may_reverse { f64::INFINITY } else { 0.0 };
            }
        }
        cost_m += CUSP_RADII * self.radius_m * f64::from(sense < 0.0);
        cost_m.is_finite().then_some(Turn { pieces, cost_m })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use headland_model::random::Stream;

    use super::*;

    #[test]
    fn every_way_ends_at_its_goal() {
        let mut draws = Stream::new(1).at(0);
        let mut any = || Place {
            at_m: DVec2::new(draws.between(-4.0, 4.0), draws.between(-4.0, 4.0)),
            forward: DVec2::from_angle(draws.between(-PI, PI)),
        };
        for index in 0..400 {
            let (turning, from, to) =
                (Turning { radius_m: 1.5, may_reverse: index % 2 == 0 }, any(), any());
            let turns = turning.between(from, to);
            assert!(turns.len() >= 2);
            for Turn { pieces, .. } in turns {
                let end = pieces.iter().fold(from, |at, piece| piece.places(at).last().unwrap());
                assert!(end.at_m.distance(to.at_m) + end.forward.distance(to.forward) < 1e-6);
                assert!(turning.may_reverse || pieces.iter().all(|it| it.length_m > -1e-3));
            }
        }
    }

    /// Bochtis and Vougioukas (2008) have these lengths for a Π-turn and for an Ω-turn.
    #[test]
    fn a_turn_into_the_next_pass_has_the_textbooks_length() {
        let (turning, from) = (
            Turning { radius_m: 2.0, may_reverse: false },
            Place { at_m: DVec2::ZERO, forward: DVec2::X },
        );
        let omega_m = 2.0 * (3.0 * PI - 4.0 * (7.0_f64 / 8.0).asin());
        for (width_m, length_m) in [(6.0, 6.0 + (PI - 2.0) * 2.0), (4.0, 2.0 * PI), (3.0, omega_m)]
        {
            let to = Place { at_m: DVec2::Y * width_m, forward: DVec2::NEG_X };
            assert!((turning.between(from, to)[0].cost_m - length_m).abs() < 1e-4, "{width_m}");
        }
    }
}

//! What it takes to run a belt round its rollers.
//!
//! The figures are those for conveyor belts in ISO 5048, as recalled: no handbook has any for a small
//! rubber track.

use std::f64::consts::PI;

use headland_model::robot;

use crate::belt::{Belt, wrap_rad};

/// A belt of width B and thickness d under a tension T takes 9 (140 B + 0.01 T) d / D newtons to bend
/// half way round a pulley of diameter D.
const BENDING: f64 = 9.0;
const SLACK_NPM: f64 = 140.0;
const TENSION_SHARE: f64 = 0.01;

#[derive(Debug)]
pub(super) struct Losses {
    /// The force of bending with no tension, and what each newton of tension adds.
    bending_n: f64,
    bending_share: f64,
    rolling: f64,
    bearings: f64,
    /// The load on all bearings for each newton of tension.
    wrapping: f64,
}

impl Losses {
    pub(super) fn new(track: &robot::Track, bearings: f64, belt: &Belt) -> Losses {
        let wraps_rad = (0..track.rollers.len())
            .map(|it| wrap_rad(belt.normal_before(it), belt.pulleys[it].normal).abs());
        let bends = wraps_rad
            .clone()
            .zip(&track.rollers)
            .map(|(wrap_rad, it)| wrap_rad / PI / (2.0 * it.radius_m));
        let bending = BENDING * track.belt_thickness_m * bends.sum::<f64>();
        Losses {
            bending_n: bending * SLACK_NPM * track.tread.width_m,
            bending_share: bending * TENSION_SHARE,
            rolling: track.rolling_resistance,
            bearings,
            wrapping: wraps_rad.map(|it| 2.0 * (it / 2.0).sin()).sum(),
        }
    }

    /// The forces along the belt: its own, and the bearings'.
    #[inline]
    pub(super) fn forces_n(&self, load_n: f64, tension_n: f64) -> [f64; 2] {
        [
            self.bending_n + self.bending_share * tension_n + self.rolling * load_n,
            self.bearings * (load_n + self.wrapping * tension_n),
        ]
    }
}

//! Half of a tread's width: a row of stations, and the shear that travels through them.

use headland_model::geometry::DVec2;
use serde::{Deserialize, Serialize};

use super::footprint::{Footprint, Stretch};
use super::law::{Law, Shear};

/// The middle of each lane, to the left of the tread's, as a share of the tread's width.
pub(super) const LANE_OFFSETS: [f64; 2] = [0.25, -0.25];

/// What one wheel or track remembers.
pub(crate) type Lanes = [Lane; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lane {
    /// For each station, from front to rear.
    shears: Vec<Shear>,
    pub(super) footprint: Footprint,
    /// The most that the soil under it would spring back.
    pub(super) rebound_m: f64,
}

/// One sample of the contact. A station out of the ground has no length.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Station {
    /// Along the ground, from the lane's reference point.
    pub(super) ahead_m: f64,
    /// Below the virgin surface.
    pub(super) depth_m: f64,
    /// Along the tread.
    pub(super) length_m: f64,
    /// The tread's velocity over the ground: forward along the tread, and to the left.
    pub(super) slip_mps: DVec2,
    /// How fast the axle nears the ground.
    pub(super) approach_mps: f64,
}

/// The ground's forces on one station, and their impedances.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traction {
    pub(super) normal_n: f64,
    /// Forward along the tread, and to the left.
    pub(super) shear_n: DVec2,
    /// To the left.
    pub(super) bulldozing_n: f64,
    pub(super) normal_impedance: f64,
    pub(super) shear_impedance: DVec2,
}

impl Traction {
    /// Adds a share of another.
    #[inline]
    pub(super) fn add(&mut self, other: &Traction, share: f64) {
        self.normal_n += other.normal_n * share;
        self.shear_n += other.shear_n * share;
        self.bulldozing_n += other.bulldozing_n * share;
        self.normal_impedance += other.normal_impedance * share;
        self.shear_impedance += other.shear_impedance * share;
    }
}

/// How a lane's tread runs in this step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run<'a> {
    pub(super) laws: &'a [Law],
    pub(super) width_m: f64,
    /// Positive when it drives forward, and so runs from front to rear along the ground.
    pub(super) tread_mps: f64,
    /// The speed of the axle or hull over the ground.
    pub(super) ground_mps: f64,
    pub(super) step_s: f64,
}

/// Space for the tracks' geometry, kept between steps so that stepping allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub(super) belt: super::belt::Belt,
    pub(super) stations: Vec<Station>,
    pub(super) places: Vec<f64>,
    pub(super) tractions: Vec<Traction>,
    pub(super) vertices: Vec<super::track::Vertex>,
    pub(super) loads: Vec<super::track::RollerLoad>,
}

impl Lane {
    pub(super) fn new(stations: usize, footprint: Footprint) -> Lane {
        Lane { shears: vec![Shear::default(); stations], footprint, rebound_m: 0.0 }
    }

    pub(crate) fn stations(&self) -> usize {
        self.shears.len()
    }

    /// The lane is off the ground.
    pub(super) fn lift(&mut self) {
        self.shears.fill(Shear::default());
    }

    /// Finds the ground's force on each station.
    pub(super) fn tread(&mut self, run: Run, stations: &[Station], tractions: &mut [Traction]) {
        self.carry_shear(stations, run.tread_mps * run.step_s);
        self.rebound_m = 0.0;
        let (mut loaded_m, mut failed_m) = (0.0, 0.0);
        let mut loaded: Stretch = [f64::INFINITY, f64::NEG_INFINITY];
        for ((station, shear), traction) in stations.iter().zip(&mut self.shears).zip(tractions) {
            *traction = Traction::default();
            if station.length_m == 0.0 {
                *shear = Shear::default();
                continue;
            }
            let soil = self.footprint.at(station.ahead_m);
            let law = &run.laws[soil.soil];
            let sinkage_m = station.depth_m - soil.dug_m;
            let pressure =
                law.pressure(sinkage_m, soil.pressed_m, station.approach_mps, run.step_s);
            self.rebound_m = self.rebound_m.max(pressure.rebound_m);
            if pressure.pa == 0.0 {
                *shear = Shear::default();
                continue;
            }
            let grip = law.grip(shear, station.slip_mps, run.step_s);
            let area_m2 = station.length_m * run.width_m;
            let strength_n = law.strength_pa(pressure.pa) * area_m2;
            // One wall resists the whole tread, so each lane takes half.
            let wall_n = law.wall_resistance_npm(station.depth_m) * station.length_m / 2.0;
            *traction = Traction {
                normal_n: pressure.pa * area_m2,
                shear_n: -strength_n * grip.share,
                bulldozing_n: -wall_n * grip.share.y,
                normal_impedance: pressure.impedance * area_m2,
                shear_impedance: DVec2::new(strength_n, strength_n + wall_n) * grip.impedance,
            };
            loaded_m += station.length_m;
            failed_m += station.length_m * grip.share.x.abs();
            let half_m = station.length_m / 2.0;
            loaded = [station.ahead_m - half_m, loaded[1].max(station.ahead_m + half_m)];
        }
        // A tread that runs slower than the ground pushes soil ahead of it, and digs nothing out.
        let slip_mps = (run.tread_mps - run.ground_mps) * run.tread_mps.signum();
        if loaded[0] < loaded[1] && slip_mps > 0.0 {
            // Of the slip, only the share that the shear has mobilised is soil sliding on soil.
            let slip_m = slip_mps.min(run.tread_mps.abs()) * run.step_s;
            self.footprint.dig(loaded, run.laws, slip_m * failed_m / loaded_m);
        }
    }

    /// Gives each station the shear of the tread that has reached it, linear between stations.
    /// Tread that has just entered the patch has none.
    fn carry_shear(&mut self, stations: &[Station], travel_m: f64) {
        let last = stations.len() - 1;
        // Counted from where the tread enters.
        let place = |index: usize| if travel_m > 0.0 { index } else { last - index };
        for index in (0..=last).rev().filter(|&index| stations[place(index)].length_m > 0.0) {
            let (mut source, mut left_m) = (index, travel_m.abs());
            self.shears[place(index)] = loop {
                let (upstream, upstream_m) = match source.checked_sub(1).map(place) {
                    Some(at) if stations[at].length_m > 0.0 => {
                        (self.shears[at], stations[at].length_m)
                    }
                    _ => (Shear::default(), 0.0),
                };
                let gap_m = (stations[place(source)].length_m + upstream_m) / 2.0;
                if left_m <= gap_m || upstream_m == 0.0 {
                    break self.shears[place(source)].lerp(upstream, (left_m / gap_m).min(1.0));
                }
                (source, left_m) = (source - 1, left_m - gap_m);
            };
        }
    }
}

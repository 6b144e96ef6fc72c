//! How well the model predicts the segments that the fit never saw.

use headland_model::geometry::{DVec2, DVec3, wrapped_rad};

use crate::meter::{Meter, Reading};
use crate::numbers::median;

/// The errors in position and yaw are added, as at a metre ahead of the robot. A smaller change
/// is none.
const LEAST_LOSS_M: f64 = 1e-3;
/// No gain in one error makes up for another's growing by this share and by this amount, which
/// for a meter is a share of what it reads.
const MOST_LOSS: (f64, f64) = (0.1, 0.01);

/// One kind of error.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// As `--json` has it.
    pub key: &'static str,
    /// Such as "Position".
    pub title: &'static str,
    /// Such as "m".
    pub unit: &'static str,
}

/// Those of the pose, and then those of the meters.
pub const MEASURES: [Measure; 5] = [
    Measure { key: "position_error_m", title: "Position", unit: "m" },
    Measure { key: "yaw_error_rad", title: "Yaw", unit: "rad" },
    Measure { key: "torque_error_nm", title: "Torque", unit: "N m" },
    Measure { key: "current_error_a", title: "Current", unit: "A" },
    Measure { key: "power_error_w", title: "Power", unit: "W" },
];

/// For each of [`MEASURES`] that the log has.
type Errors = [Option<f64>; MEASURES.len()];

/// Medians over the segments that the fit never saw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// In the plane, at a segment's end.
    pub position_error_m: f64,
    /// Its magnitude, likewise.
    pub yaw_error_rad: f64,
    meters: [Option<f64>; Meter::ALL.len()],
}

/// A segment that the fit never saw, as x, y and yaw from its start.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// An index into the calibration's logs.
    pub log: usize,
    /// Among all of its log's segments.
    pub number: usize,
    /// What the robot did.
    pub logged: Vec<DVec3>,
    /// The model before and after.
    pub own: [Vec<DVec3>; 2],
    pub(crate) readings: [Vec<Reading>; 2],
}

impl Comparison {
    /// For each of [`MEASURES`] that it has, the error of the model before (0) or after (1).
    pub fn errors(&self, when: usize) -> Errors {
        let miss = self.logged[self.logged.len() - 1] - self.own[when][self.own[when].len() - 1];
        let [torque, current, power] =
            Meter::ALL.map(|meter| self.mean(meter, when, |it| it.logged - it.own));
        [Some(miss.truncate().length()), Some(wrapped_rad(miss.z).abs()), torque, current, power]
    }

    /// The size of something, over a meter's windows and sides.
    fn mean(&self, meter: Meter, when: usize, of: fn(&Reading) -> DVec2) -> Option<f64> {
        let own = || self.readings[when].iter().filter(|it| it.meter == meter);
        let count = own().count() * if meter == Meter::Power { 1 } else { 2 };
        (count > 0).then(|| own().map(|it| of(it).abs().element_sum()).sum::<f64>() / count as f64)
    }
}

/// The mean of what a meter reads in these segments.
pub(crate) fn level(comparisons: &[Comparison], meter: Meter) -> f64 {
    let means = || comparisons.iter().filter_map(|it| it.mean(meter, 0, |it| it.logged));
    means().sum::<f64>() / means().count().max(1) as f64
}

impl Score {
    /// Of the model before (0) or after (1).
    pub(crate) fn of<'a>(comparisons: impl Iterator<Item = &'a Comparison>, when: usize) -> Score {
        let errors: Vec<_> = comparisons.map(|it| it.errors(when)).collect();
        let [position, yaw, meters @ ..]: Errors = std::array::from_fn(|kind| {
            let own = || errors.iter().filter_map(|it| it[kind]);
            own().next().map(|_| median(own()))
        });
        Score {
            position_error_m: position.unwrap_or(0.0),
            yaw_error_rad: yaw.unwrap_or(0.0),
            meters,
        }
    }

    /// For each of [`MEASURES`] that the logs have.
    pub fn errors(self) -> Errors {
        let [torque, current, power] = self.meters;
        [Some(self.position_error_m), Some(self.yaw_error_rad), torque, current, power]
    }

    pub(crate) fn error_of(self, meter: Meter) -> Option<f64> {
        self.meters[meter as usize]
    }

    pub(crate) fn is_worse_than(self, before: Score, comparisons: &[Comparison]) -> bool {
        let [torque, current, power] = Meter::ALL.map(|meter| level(comparisons, meter));
        let scales = [1.0, 1.0, torque, current, power];
        let has_grown = |kind: usize, from: Score, to: Score| {
            let pair = from.errors()[kind].zip(to.errors()[kind]);
            pair.is_some_and(|(from, to)| {
                to - from > (from * MOST_LOSS.0).max(scales[kind] * MOST_LOSS.1)
            })
        };
        let ahead_m = |it: Score| it.position_error_m + it.yaw_error_rad;
        let meters_gain = (2..MEASURES.len()).any(|kind| has_grown(kind, self, before));
        (0..MEASURES.len()).any(|kind| has_grown(kind, before, self))
            || ahead_m(self) - ahead_m(before) > LEAST_LOSS_M && !meters_gain
    }
}

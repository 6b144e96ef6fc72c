//! How far a replay is from its log.
//!
//! For the fit, each segment's trace is first laid onto all of its poses, so that no one noisy pose
//! decides where it starts. A pose that repeats the one before is an old measurement and is left out.

use headland_model::geometry::{DVec2, DVec3, wrapped_rad};

use crate::log::{Sample, Segment};
use crate::meter::Reading;
use crate::numbers::median;
use crate::trace::{Trace, from_start};

/// Cauchy's loss halves the weight of a miss of this many standard deviations.
const OUTLIER_SDS: f64 = 3.0;
/// The model is never trusted beyond these, in each channel.
const LEAST_NOISE: PerChannel = [1e-3, 5e-4, 1e-2, 5e-3, 5e-3, 5e-3];
const ALIGNING_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Position,
    Yaw,
    Wheels,
    /// These are shares of what the log's meter usually reads.
    Torque,
    Current,
    Power,
}

type PerChannel = [f64; Channel::ALL.len()];

impl Channel {
    pub(crate) const ALL: [Channel; 6] = [
        Channel::Position,
        Channel::Yaw,
        Channel::Wheels,
        Channel::Torque,
        Channel::Current,
        Channel::Power,
    ];

    /// Its misses have only the first number.
    fn is_scalar(self) -> bool {
        matches!(self, Channel::Yaw | Channel::Power)
    }
}

/// The log less the model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub(crate) channel: Channel,
    pub(crate) by: DVec2,
}

/// The standard deviation of each channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise(PerChannel);

impl Noise {
    /// Before anything is known.
    pub(crate) const WIDE: Noise = Noise([0.3, 0.3, 1.0, 1.0, 1.0, 1.0]);

    /// From the median miss, as if the misses were normal.
    pub(crate) fn of(misses: &[Vec<Miss>]) -> Noise {
        Noise(Channel::ALL.map(|channel| {
            let median_sds = if channel.is_scalar() { 0.6745 } else { 1.1774 };
            let own = misses.iter().flatten().filter(|it| it.channel == channel);
            (median(own.map(|it| it.by.length())) / median_sds).max(LEAST_NOISE[channel as usize])
        }))
    }

    pub(crate) fn sd(&self, channel: Channel) -> f64 {
        self.0[channel as usize]
    }

    /// From 1 for no miss down to 0.
    pub(crate) fn weight(&self, miss: Miss) -> f64 {
        1.0 / (1.0 + miss.by.length_squared() / (OUTLIER_SDS * self.sd(miss.channel)).powi(2))
    }

    /// Half of χ², for small misses.
    pub(crate) fn cost(&self, misses: &[Vec<Miss>]) -> f64 {
        let losses = misses.iter().flatten().map(|&miss| -self.weight(miss).ln());
        losses.sum::<f64>() * OUTLIER_SDS.powi(2) / 2.0
    }

    /// The loss's mean curvature in a channel, over its mean weight.
    pub(crate) fn curvature(&self, misses: &[Vec<Miss>], channel: Channel) -> f64 {
        let weights = || {
            misses.iter().flatten().filter(|it| it.channel == channel).map(|&it| self.weight(it))
        };
        let bend =
            |weight: f64| weight * if channel.is_scalar() { 2.0 * weight - 1.0 } else { weight };
        (weights().map(bend).sum::<f64>() / weights().sum::<f64>()).max(0.3)
    }

    /// The robust mean of some misses.
    fn centre(&self, channel: Channel, misses: &[DVec2]) -> DVec2 {
        let start = DVec2::from([0, 1].map(|axis| median(misses.iter().map(|it| it[axis]))));
        (0..ALIGNING_ROUNDS).fold(start, |centre, _| {
            let weighted =
                |&miss: &DVec2| miss.extend(1.0) * self.weight(Miss { channel, by: miss - centre });
            let sum: DVec3 = misses.iter().map(weighted).sum();
            sum.truncate() / sum.z.max(f64::MIN_POSITIVE)
        })
    }

    pub(crate) fn misses(&self, segment: &Segment, trace: &Trace) -> Vec<Miss> {
        let fresh = |has_changed: fn(&Sample, &Sample) -> bool| {
            let pairs = segment.poses.windows(2).zip(&trace.poses[1..]);
            pairs
                .filter(move |(pair, _)| has_changed(&pair[0], &pair[1]))
                .map(|(pair, own)| (pair[1], *own))
        };
        // Every yaw that is new, or that came with a new position.
        let turns = || {
            fresh(|a, b| a.yaw_rad != b.yaw_rad || a.at_m != b.at_m)
                .map(|(it, own)| it.yaw_rad - own.z)
        };
        let mean_rad = turns().map(DVec2::from_angle).sum::<DVec2>().to_angle();
        let yaws: Vec<_> = turns().map(|it| DVec2::X * wrapped_rad(it - mean_rad)).collect();
        let yaw = self.centre(Channel::Yaw, &yaws);
        let turn = DVec2::from_angle(mean_rad + yaw.x);
        let (start_m, own_start) = (segment.poses[0].at_m, trace.poses[0]);
        let apart = |(it, own): (Sample, DVec3)| {
            it.at_m - start_m - turn.rotate((own - own_start).truncate())
        };
        let positions: Vec<_> = fresh(|a, b| a.at_m != b.at_m).map(apart).collect();
        let position = self.centre(Channel::Position, &positions);

        let about = |channel, misses: Vec<DVec2>, centre: DVec2| {
            // A lone sample only says where the trace lies.
            let count = if misses.len() > 1 { misses.len() } else { 0 };
            misses.into_iter().take(count).map(move |miss| Miss { channel, by: miss - centre })
        };
        let metered = |it: &Reading| Miss {
            channel: [Channel::Torque, Channel::Current, Channel::Power][it.meter as usize],
            by: (it.logged - it.own) / it.level,
        };
        about(Channel::Yaw, yaws, yaw)
            .chain(about(Channel::Position, positions, position))
            .chain(about(Channel::Wheels, trace.wheel_misses_radps.clone(), DVec2::ZERO))
            .chain(trace.readings.iter().map(metered))
            .collect()
    }
}

impl Segment<'_> {
    pub(crate) fn path(&self) -> Vec<DVec3> {
        from_start(self.poses.iter().map(|it| it.at_m.extend(it.yaw_rad)))
    }
}

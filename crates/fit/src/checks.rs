//! What is wrong with a log that no parameter can mend.

use headland_model::geometry::{DVec2, DVec3, wrapped_rad};

use crate::log::Segment;
use crate::meter::{Meter, Reading};
use crate::numbers::rounded;
use crate::score::{Comparison, Score, level};
use crate::trace::Trace;

/// A meter that is this many times the model's, or the reverse, is in another unit.
const MOST_RATIO: f64 = 10.0;
/// A fitted model should miss a meter by less than this share of what it reads.
const MOST_ERROR: f64 = 0.25;

/// Says so if the log's robot moves against the model.
pub(crate) fn reversed(segments: &[Segment], traces: &[Trace]) -> Option<&'static str> {
    let travel = |path: &[DVec3]| -> DVec2 {
        let step = |[a, b]: &[DVec3; 2]| {
            DVec2::new(DVec2::from_angle(a.z).dot((b - a).truncate()), wrapped_rad(b.z - a.z))
        };
        path.array_windows().map(step).sum()
    };
    let (mut products, mut squares) = (DVec2::ZERO, [DVec2::ZERO; 2]);
    for (segment, trace) in segments.iter().zip(traces) {
        let (logged, own) = (travel(&segment.path()), travel(&trace.poses));
        products += logged * own;
        squares = [squares[0] + logged * logged, squares[1] + own * own];
    }
    // Each moves by at least a tenth of a metre or radian in a segment, so that this is not noise.
    let least = DVec2::splat(0.01 * segments.len() as f64);
    let correlation = products / (squares[0].max(least) * squares[1].max(least)).map(f64::sqrt);
    let causes = ["its poses move the other way", "its poses turn the other way"];
    (correlation.min_element() < -0.7).then(|| causes[correlation.min_position()])
}

/// Says so if a meter reads far more or less than the model's.
pub(crate) fn out_of_scale(traces: &[Trace]) -> Option<String> {
    Meter::ALL.into_iter().find_map(|meter| {
        let own = || traces.iter().flat_map(|it| &it.readings).filter(|it| it.meter == meter);
        let sum = |of: fn(&Reading) -> DVec2| own().map(of).sum::<DVec2>().element_sum();
        let ratio = sum(|it| it.logged) / sum(|it| it.own);
        // In a robot that stands, the ratio is one of noise.
        let has_moved = traces.iter().flat_map(|it| &it.poses).any(|it| it.length() > 0.1);
        (has_moved && ratio.max(ratio.recip()) > MOST_RATIO).then(|| {
            format!(
                "its {} is {} times the model's: {}",
                meter.name(),
                rounded(ratio, 2),
                advice(meter)
            )
        })
    })
}

/// About each meter that the fitted model is still far from.
pub(crate) fn unexplained(
    after: Score,
    comparisons: &[Comparison],
) -> impl Iterator<Item = String> {
    Meter::ALL.into_iter().filter_map(move |meter| {
        let share = after.error_of(meter)? / level(comparisons, meter);
        (share > MOST_ERROR).then(|| {
            format!(
                "the fitted model still misses the {} by {:.0} %: {}",
                meter.name(),
                100.0 * share,
                advice(meter)
            )
        })
    })
}

fn advice(meter: Meter) -> String {
    let unit = ["its unit (amperes need --nm-per-amp)", "its unit, --nm-per-amp", "its unit"];
    format!(
        "check {}, the robot's `mass_kg` and the ground, or leave it out with --ignore {}",
        unit[meter as usize],
        meter.name()
    )
}

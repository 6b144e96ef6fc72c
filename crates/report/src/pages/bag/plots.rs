//! The data of the charts and of the map, which `plots.js` draws.

use glamx::{DQuat, DVec2, DVec3};
use headland_messages::{FieldMap, Obstacle, Point};
use headland_model::figures::unit::Unit;
use headland_model::mission::{Area, Mission};
use serde_json::{Value, json};

use crate::curve::Curve;
use crate::gather::{Run, Span};
use crate::pages::kit::{Html, figure};

/// A line's label and data. The label `commanded` is drawn dashed.
pub(super) type Line<'a> = (&'a str, &'a Curve);

/// To five significant digits, or to the millisecond or millimetre where that is finer.
fn rounded(value: f64) -> f64 {
    let scale = 10_f64.powf((4.0 - value.abs().log10().floor()).clamp(3.0, 7.0));
    (value * scale).round() / scale
}

pub(super) fn spans<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Vec<[f64; 2]> {
    spans.into_iter().map(|span| [span.start_s, span.end_s].map(rounded)).collect()
}

/// A chart over time, or nothing if no run has data for it.
pub(super) fn chart<'a>(
    runs: &'a [Run],
    title: &str,
    unit: Unit,
    lines_of: impl Fn(&'a Run) -> Vec<Line<'a>>,
) -> Html {
    let mut lines = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let given = lines_of(run).into_iter().filter(|(_, curve)| !curve.is_empty());
        lines.extend(given.map(
            |(label, curve)| json!({"run": index, "label": label, "pieces": pieces(curve, unit)}),
        ));
    }
    if lines.is_empty() {
        return Html::default();
    }
    figure(title, unit.symbol, Html::json(&json!({"unit": unit.symbol, "lines": lines})))
}

/// Unbroken stretches of `[time, mean]`, or of `[time, mean, least, greatest]`.
fn pieces(curve: &Curve, unit: Unit) -> Vec<Vec<Vec<f64>>> {
    let step_s = curve.usual_step_s();
    let stretches = curve.buckets().chunk_by(|a, b| !a.breaks_before(b, step_s));
    let point = |it: &crate::curve::Bucket| {
        let (min, max) = (it.values.min(), it.values.max());
        let values = [it.values.mean(), min, max].into_iter().flatten().map(|it| it * unit.scale);
        let shown = values.take(if min == max { 1 } else { 3 });
        [it.start_s.midpoint(it.end_s)].into_iter().chain(shown).map(rounded).collect()
    };
    stretches.map(|stretch| stretch.iter().map(point).collect()).collect()
}

pub(super) fn map(runs: &[Run]) -> Html {
    let mut paths = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let motion = &run.motion;
        let kinds =
            [("truth", &motion.truth), ("odometry", &motion.odometry), ("GNSS", &motion.gnss)];
        for (label, path) in kinds.into_iter().filter(|(_, path)| !path.is_empty()) {
            let points = path.iter().map(|(time_s, at_m)| [*time_s, at_m.x, at_m.y].map(rounded));
            paths.push(json!({"run": index, "label": label, "points": points.collect::<Vec<_>>()}));
        }
    }
    if paths.is_empty() {
        return Html::default();
    }
    let collisions = runs.iter().flat_map(|run| &run.collisions).map(|(_, it)| place(&it.point));
    let field = runs.iter().find_map(|run| run.field.as_ref()).map(field);
    let missions: Vec<_> = runs.iter().map(|run| mission(&run.mission)).collect();
    let data = json!({"paths": paths, "field": field, "missions": missions, "collisions": collisions.collect::<Vec<_>>()});
    html!(r#"<figure class="map"><figcaption>Map</figcaption>{}</figure>"#, Html::json(&data))
}

fn place(point: &Point) -> [f64; 2] {
    [point.x, point.y].map(rounded)
}

fn mission(mission: &Mission) -> Value {
    let line = |points_m: &[DVec2]| {
        points_m.iter().map(|it| it.to_array().map(rounded)).collect::<Vec<_>>()
    };
    let rings = |area: &Area| area.rings_m().iter().map(|it| line(it)).collect::<Vec<_>>();
    json!({
        "route": mission.route.as_ref().map(|it| line(it.points_m())).unwrap_or_default(),
        "goal": mission.goal.map(|it| [it.at_m.x, it.at_m.y, it.tolerance_m].map(rounded)),
        "field": mission.work.as_ref().map(|it| rings(&it.field)).unwrap_or_default(),
        "keep_out": mission.keep_out.iter().map(|it| rings(it)).collect::<Vec<_>>(),
    })
}

fn field(field: &FieldMap) -> Value {
    let regions = field.regions.iter().map(|region| {
        json!({"soil": region.soil, "outline": region.outline.iter().map(place).collect::<Vec<_>>()})
    });
    let rows = field.rows.iter().map(|row| [place(&row.start), place(&row.end)]);
    json!({
        "regions": regions.collect::<Vec<_>>(),
        "rows": rows.collect::<Vec<_>>(),
        "obstacles": field.obstacles.iter().map(footprint).collect::<Vec<_>>(),
    })
}

/// `[x, y, radius]` for what is round from above, and else `[x, y, length, width, angle]`.
fn footprint(obstacle: &Obstacle) -> Vec<f64> {
    const UPRIGHT: f64 = 0.8;
    let rotation = DQuat::from_array(obstacle.pose.orientation.to_array());
    let size_m = DVec3::from(obstacle.size_m.to_array());
    let is_round = obstacle.shape == Obstacle::SPHERE
        || obstacle.shape == Obstacle::CYLINDER && (rotation * DVec3::Z).z.abs() > UPRIGHT;
    let edges_m = DVec3::AXES.map(|axis| (rotation * (axis * size_m)).truncate());
    let longest_m = edges_m.into_iter().max_by(|a, b| a.length().total_cmp(&b.length()));
    let along = longest_m.unwrap_or_default().normalize_or(DVec2::X);
    let extent_m = |axis: DVec2| edges_m.iter().map(|edge_m| edge_m.dot(axis).abs()).sum();
    let shape = match is_round {
        true => vec![size_m.x / 2.0],
        false => vec![extent_m(along), extent_m(along.perp()), along.to_angle()],
    };
    place(&obstacle.pose.position).into_iter().chain(shape.into_iter().map(rounded)).collect()
}

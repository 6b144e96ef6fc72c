//! The page of a calibration's before and after. It needs no script.

use std::path::Path;

use glamx::{DVec2, DVec3};
use headland_fit::{Calibration, Comparison, MEASURES, Score};
use serde_json::json;

use super::kit::{self, Axis, Html, Plot, Section, figure, label, legend, line, rounded, table};

const STYLE: &str = "
.paths { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 12px; }
.paths figcaption { font-size: 12.5px; }
.dots { fill: none; stroke: var(--ink); stroke-width: 4; stroke-linecap: round; opacity: .7; }
.numbers td:first-child code { white-space: nowrap; }
.numbers :is(th, td):nth-child(n+2):not(:last-child) { text-align: right; }
";
/// The label and the colour of the model before and after.
const MODELS: [(&str, &str); 2] = [("before", "c1"), ("after", "c0")];
const SHOWN_SEGMENTS: usize = 12;

/// The page that `headland calibrate` writes beside a robot's file.
pub fn calibration_page(found: &Calibration) -> String {
    let sections = [
        Section::new(
            "parameters",
            "Parameters",
            "Each sd is one standard deviation. What the logs do not determine keeps its value.",
            parameters(found),
        ),
        Section::new(
            "errors",
            "Errors",
            "The share of the scored segments that are within each error. Farther left is better.",
            errors(found),
        ),
        Section::new(
            "paths",
            "Paths",
            "Scored segments from the best fitted to the worst. Each starts at the ring, facing right.",
            paths(found),
        ),
    ];
    let ((links, sections), (robot, fidelity)) = (Section::laid_out(&sections), found.subject());
    let robot = Path::new(robot).file_name().unwrap_or_default().to_string_lossy();
    let tile = |(kind, when): (usize, usize)| {
        let (measure, (label, colour)) = (MEASURES[kind], MODELS[when]);
        let value = shown([found.before, found.after][when], kind);
        let swatch = html!(r#"<i class="swatch {}"></i>"#, colour);
        kit::tile(&format!("{} error {label}", measure.title), swatch, &value, measure.unit)
    };
    let main = html!(
        r#"<header><h1>Calibration of {}</h1><p class="note">At {} fidelity, driven by the {}. Fitted to {} segments of the logs' first halves. The errors are medians over the {} segments of their second halves.</p>{}{}</header>{}<footer>Made by Headland {}.</footer>"#,
        robot,
        json!(fidelity).as_str().unwrap_or_default(),
        found.input.noun(),
        found.fitted_segments,
        found.comparisons.len(),
        kit::tiles(kinds(found).flat_map(|kind| [(kind, 0), (kind, 1)]).map(tile)),
        kit::warnings(&found.warnings),
        sections,
        env!("CARGO_PKG_VERSION"),
    );
    kit::document(&robot, "calibration", STYLE, links, main)
}

fn parameters(found: &Calibration) -> Html {
    let fitted = found.fitted.iter().map(|it| {
        let note = it.leans_on.map_or(String::new(), |name| format!(" Depends on {name}"));
        let cells = [it.initial, it.value, it.sd].map(|it| it.to_string());
        row(it.name, &cells, html!(r#"<b class="pill good">Fitted</b>{}"#, note))
    });
    let kept = found.undetermined.iter().map(|(name, value)| {
        let cells = [value.to_string(), "–".into(), "–".into()];
        row(name, &cells, html!(r#"<b class="pill warn">Not determined</b>"#))
    });
    table("numbers", &["Parameter", "Before", "After", "sd", ""], fitted.chain(kept).collect())
}

/// The places in [`MEASURES`] of the errors that the logs have.
fn kinds(found: &Calibration) -> impl Iterator<Item = usize> {
    (0..MEASURES.len()).filter(|&kind| found.after.errors()[kind].is_some())
}

fn shown(score: Score, kind: usize) -> String {
    score.errors()[kind].map_or("–".into(), |it| rounded(it, 3))
}

fn errors(found: &Calibration) -> Html {
    let logs = found.logs.iter().enumerate().map(|(index, log)| {
        let scores = found.scores_of(index);
        let cells: Vec<_> =
            kinds(found).flat_map(|kind| scores.map(|it| shown(it, kind))).collect();
        let topics = log.sources.iter().map(|(role, name)| html!("{} ", kit::fact(role, name)));
        row(&log.name(), &cells, topics.collect())
    });
    let pairs = kinds(found).map(|kind| MEASURES[kind]);
    let pairs = pairs.flat_map(|it| [format!("{} before, {}", it.title, it.unit), "After".into()]);
    let headings: Vec<_> = ["Log".into()].into_iter().chain(pairs).chain([String::new()]).collect();
    let charts = kit::charts(kinds(found).map(|kind| distribution(&found.comparisons, kind)));
    html!("{}{}", charts, table("numbers", &headings, logs.collect()))
}

fn distribution(comparisons: &[Comparison], kind: usize) -> Html {
    let sorted = [0, 1].map(|when| {
        let mut errors: Vec<f64> =
            comparisons.iter().filter_map(|it| it.errors(when)[kind]).collect();
        errors.sort_by(f64::total_cmp);
        errors
    });
    let most = sorted.iter().map(|it| it[it.len() * 19 / 20]).fold(1e-6, f64::max);
    let (x, plot) = (Axis::covering(0.0, most, 0.0), Plot::new([560.0, 220.0], Axis::PERCENT, "%"));
    let ticks = x.ticks("").map(|(error, text)| plot.label_below(x.share(error), &text));
    let curves = sorted.iter().zip(MODELS).map(|(errors, (_, colour))| {
        let ranked = (1..).zip(errors).step_by(errors.len().div_ceil(500));
        let points = ranked.filter(|it| x.share(*it.1) <= 1.0).map(|(rank, &error)| {
            plot.place(x.share(error), 100.0 * f64::from(rank) / errors.len() as f64)
        });
        let start = plot.place(x.share(errors[0]).min(1.0), 0.0);
        line(&format!("line {colour}"), [start].into_iter().chain(points))
    });
    let (title, unit) = (&format!("{} error", MEASURES[kind].title), MEASURES[kind].unit);
    figure(title, unit, html!("{}{}", plot.draw(title, ticks.chain(curves)), legend(MODELS)))
}

fn paths(found: &Calibration) -> Html {
    let error_m = |it: &Comparison| it.errors(1)[0].unwrap_or(0.0);
    let mut ranked: Vec<_> = found.comparisons.iter().collect();
    ranked.sort_by(|a, b| error_m(a).total_cmp(&error_m(b)));
    let count = SHOWN_SEGMENTS.min(ranked.len());
    let shown = (0..count).map(|index| ranked[index * (ranked.len() - 1) / (count - 1).max(1)]);
    let figures = shown.map(|it| {
        let title = match &found.logs[..] {
            [_] => format!("Segment {}", it.number),
            logs => format!("{}, segment {}", logs[it.log].name(), it.number),
        };
        figure(title, &format!("{} m off", rounded(error_m(it), 2)), drawing(it))
    });
    let keys = legend(MODELS.into_iter().chain([("logged", "commanded")]));
    html!(r#"{}<div class="paths">{}</div>"#, keys, figures.collect::<Html>())
}

/// A segment from above, with a scale.
fn drawing(it: &Comparison) -> Html {
    const SIZE: DVec2 = DVec2::new(240.0, 170.0);
    let all = || it.own.iter().flatten().chain(&it.logged).map(|pose| pose.truncate());
    let (low, high) = (all().fold(DVec2::ZERO, DVec2::min), all().fold(DVec2::ZERO, DVec2::max));
    let per_m = ((SIZE - 36.0) / (high - low).max(DVec2::splat(0.05))).min_element();
    let place = |pose: &DVec3| {
        SIZE / 2.0 + (pose.truncate() - low.midpoint(high)) * DVec2::new(per_m, -per_m)
    };
    let models = it.own.iter().zip(MODELS);
    let models =
        models.map(|(path, (_, colour))| line(&format!("line {colour}"), path.iter().map(place)));
    let shown = it.logged.iter().rev().step_by(it.logged.len().div_ceil(40));
    let dots: String = shown.map(place).map(|it| format!("M{:.1} {:.1}h0", it.x, it.y)).collect();
    let (start, bar_m) = (place(&DVec3::ZERO).round(), kit::round_step(25.0 / per_m));
    let scale = [0.0, bar_m * per_m].map(|along| DVec2::new(2.0 + along, SIZE.y - 4.0));
    let marks = [
        html!(r#"<path class="dots" d="{}"/>"#, dots),
        html!(r#"<circle class="start c7" cx="{}" cy="{}" r="4"/>"#, start.x, start.y),
        line("scale", scale),
        label(scale[1] + DVec2::new(5.0, 3.0), "start", &format!("{} m", rounded(bar_m, 1))),
    ];
    kit::svg(SIZE, "Paths", models.chain(marks))
}

fn row(name: &str, cells: &[String], note: Html) -> Html {
    let cells: Html = cells.iter().map(|it| html!("<td>{}</td>", it)).collect();
    html!("<tr><td><code>{}</code></td>{}<td>{}</td></tr>", name, cells, note)
}

//! The page of before and after, in the reports' style. It needs no script.

use headland_model::geometry::{DVec2, DVec3};
use headland_report::html;
use headland_report::markup::{self, Html, Section, document, table};
use serde_json::json;

use crate::calibration::Comparison;
use crate::residual::end_errors;
use crate::{Calibration, Score, rounded};

const STYLE: &str = "
.plot { display: block; width: 100%; margin-top: 6px; }
.paths { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 12px; }
.paths figcaption { font-size: 12.5px; }
.dots { fill: none; stroke: var(--ink); stroke-width: 4; stroke-linecap: round; opacity: .7; }
.numbers :is(th, td:first-child code) { white-space: nowrap; }
.numbers :is(th, td):nth-child(n+2):not(:last-child) { text-align: right; }
";
/// The label and the colour of the model before and after.
const MODELS: [(&str, &str); 2] = [("before", "c1"), ("after", "c0")];
/// The title and the unit of each error.
const ERRORS: [(&str, &str); 2] = [("Position error", "m"), ("Yaw error", "rad")];
const SHOWN_SEGMENTS: usize = 12;

impl Score {
    fn errors(self) -> [f64; 2] {
        [self.position_error_m, self.yaw_error_rad]
    }
}

impl Calibration {
    pub fn page(&self) -> String {
        let sections = [
            Section::new(
                "parameters",
                "Parameters",
                "Each sd is one standard deviation. What the logs do not determine keeps its value.",
                self.parameters(),
            ),
            Section::new(
                "errors",
                "Errors",
                "The share of the scored segments that end within each error. Farther left is better.",
                self.errors(),
            ),
            Section::new(
                "paths",
                "Paths",
                "Scored segments from the best fitted to the worst. Each starts at the ring, facing right.",
                self.paths(),
            ),
        ];
        let (links, sections) = Section::laid_out(&sections);
        let robot = std::path::Path::new(&self.subject.robot)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let main = html!(
            r#"<header><h1>Calibration of {}</h1><p class="note">At {} fidelity, driven by the {}. Fitted to {} segments of the logs' first halves. The errors are medians at the ends of the {} segments of their second halves.</p><dl class="tiles">{}</dl>{}</header>{}<footer>Made by Headland {}.</footer>"#,
            robot,
            json!(self.subject.fidelity).as_str().unwrap_or_default(),
            self.input.noun(),
            self.fitted_segments,
            self.comparisons.len(),
            self.tiles(),
            markup::warnings(&self.warnings),
            sections,
            env!("CARGO_PKG_VERSION"),
        );
        document(&robot, "calibration", STYLE, links, main)
    }

    fn tiles(&self) -> Html {
        let tile = |(kind, when): (usize, usize)| {
            let ((title, unit), (label, colour)) = (ERRORS[kind], MODELS[when]);
            let value = rounded([self.before, self.after][when].errors()[kind], 3);
            html!(
                r#"<div><dt>{} {}</dt><dd><i class="swatch {}"></i>{}<small>{}</small></dd></div>"#,
                title,
                label,
                colour,
                value,
                unit
            )
        };
        [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().map(tile).collect()
    }

    fn parameters(&self) -> Html {
        let fitted = self.fitted.iter().map(|it| {
            let note = it.leans_on.map_or(String::new(), |name| format!(" Depends on {name}"));
            let cells = [it.initial, it.value, it.sd].map(|it| it.to_string());
            row(it.name, &cells, html!(r#"<b class="pill good">Fitted</b>{}"#, note))
        });
        let kept = self.undetermined.iter().map(|(name, value)| {
            let cells = [value.to_string(), "–".into(), "–".into()];
            row(name, &cells, html!(r#"<b class="pill warn">Not determined</b>"#))
        });
        table("numbers", &["Parameter", "Before", "After", "sd", ""], fitted.chain(kept).collect())
    }

    fn errors(&self) -> Html {
        let logs = self.logs.iter().enumerate().map(|(index, log)| {
            let [before, after] = self.scores_of(index).map(Score::errors);
            let cells =
                [before[0], after[0], before[1], after[1]].map(|it| rounded(it, 3).to_string());
            let topics =
                log.sources.iter().map(|(role, name)| html!("{} <code>{}</code> ", role, name));
            row(&log.name(), &cells, topics.collect())
        });
        let headings = ["Log", "Position before, m", "After", "Yaw before, rad", "After", ""];
        html!(
            r#"<div class="charts">{}{}</div>{}"#,
            self.distribution(0),
            self.distribution(1),
            table("numbers", &headings, logs.collect())
        )
    }

    fn distribution(&self, kind: usize) -> Html {
        const FRAME: [DVec2; 2] = [DVec2::new(44.0, 200.0), DVec2::new(545.0, 8.0)];
        let sorted = [0, 1].map(|when| {
            let errors =
                self.comparisons.iter().map(|it| end_errors(&it.logged, &it.own[when])[kind]);
            let mut errors: Vec<f64> = errors.collect();
            errors.sort_by(f64::total_cmp);
            errors
        });
        let most = sorted.iter().map(|it| it[it.len() * 19 / 20]).fold(1e-6, f64::max);
        let step = round_step(most / 6.0);
        let steps = (most / step).ceil();
        let place = |error: f64, share: f64| {
            FRAME[0] + (FRAME[1] - FRAME[0]) * DVec2::new(error / (steps * step), share)
        };
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| {
            let (left, right) = (place(0.0, share), place(steps * step, share));
            let class = if share == 0.0 { "axis" } else { "grid" };
            html!(
                "{}{}",
                line(class, [left, right]),
                label(left + DVec2::new(-7.0, 4.0), "end", &format!("{} %", share * 100.0))
            )
        });
        let ticks = (0..=steps as u32).map(|index| rounded(f64::from(index) * step, 3));
        let ticks = ticks
            .map(|error| label(place(error, 0.0) + DVec2::Y * 15.0, "middle", &error.to_string()));
        let curves = sorted.iter().zip(MODELS).map(|(errors, (_, colour))| {
            let shown = errors
                .iter()
                .enumerate()
                .step_by(errors.len().div_ceil(500))
                .filter(|it| *it.1 <= steps * step);
            let points =
                shown.map(|(rank, &error)| place(error, (rank + 1) as f64 / errors.len() as f64));
            line(
                &format!("line {colour}"),
                [place(errors[0].min(steps * step), 0.0)].into_iter().chain(points),
            )
        });
        let (title, unit) = ERRORS[kind];
        html!(
            r#"<figure class="chart"><figcaption>{} <span class="unit">{}</span></figcaption><svg class="plot" viewBox="0 0 560 220" role="img" aria-label="{}">{}</svg>{}</figure>"#,
            title,
            unit,
            title,
            shares.into_iter().chain(ticks).chain(curves).collect::<Html>(),
            legend(false),
        )
    }

    fn paths(&self) -> Html {
        let error_m = |it: &Comparison| end_errors(&it.logged, &it.own[1])[0];
        let mut ranked: Vec<_> = self.comparisons.iter().collect();
        ranked.sort_by(|a, b| error_m(a).total_cmp(&error_m(b)));
        let count = SHOWN_SEGMENTS.min(ranked.len());
        let shown = (0..count).map(|index| ranked[index * (ranked.len() - 1) / (count - 1).max(1)]);
        let figures = shown.map(|it| {
            let name = if self.logs.len() > 1 { self.logs[it.log].name() + ", segment" } else { "Segment".into() };
            html!(
                r#"<figure class="chart"><figcaption>{} {} <span class="unit">{} m off</span></figcaption>{}</figure>"#,
                name,
                it.number,
                rounded(error_m(it), 2),
                drawing(it),
            )
        });
        html!(r#"{}<div class="paths">{}</div>"#, legend(true), figures.collect::<Html>())
    }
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
    let models = it
        .own
        .iter()
        .zip(MODELS)
        .map(|(path, (_, colour))| line(&format!("line {colour}"), path.iter().map(place)));
    let shown = it.logged.iter().rev().step_by(it.logged.len().div_ceil(40));
    let dots: String = shown.map(place).map(|it| format!("M{:.1} {:.1}h0", it.x, it.y)).collect();
    let (start, bar_m, corner) =
        (place(&DVec3::ZERO), round_step(25.0 / per_m), DVec2::new(2.0, SIZE.y - 4.0));
    let end = corner + DVec2::X * bar_m * per_m;
    html!(
        r#"<svg class="plot" viewBox="0 0 {} {}" role="img" aria-label="Paths">{}<path class="dots" d="{}"/><circle class="start c7" cx="{}" cy="{}" r="4"/>{}{}</svg>"#,
        SIZE.x,
        SIZE.y,
        models.collect::<Html>(),
        dots,
        start.x.round(),
        start.y.round(),
        line("scale", [corner, end]),
        label(end + DVec2::new(5.0, 3.0), "start", &format!("{bar_m} m")),
    )
}

/// Without the last bits of a product, since it is printed.
fn round_step(least: f64) -> f64 {
    rounded(markup::round_step(least), 1)
}

fn line(class: &str, points: impl IntoIterator<Item = DVec2>) -> Html {
    let points: Vec<_> = points.into_iter().map(|it| format!("{:.1} {:.1}", it.x, it.y)).collect();
    html!(r#"<path class="{}" d="M{}"/>"#, class, points.join("L"))
}

fn label(at: DVec2, anchor: &str, text: &str) -> Html {
    html!(
        r#"<text x="{}" y="{}" text-anchor="{}">{}</text>"#,
        at.x.round(),
        at.y.round(),
        anchor,
        text
    )
}

fn legend(has_log: bool) -> Html {
    let key = |(name, colour)| html!(r#"<span><i class="swatch {}"></i>{}</span>"#, colour, name);
    let keys = MODELS.into_iter().chain(has_log.then_some(("logged", "commanded")));
    html!(r#"<div class="legend">{}</div>"#, keys.map(key).collect::<Html>())
}

fn row(name: &str, cells: &[String], note: Html) -> Html {
    let cells: Html = cells.iter().map(|it| html!("<td>{}</td>", it)).collect();
    html!("<tr><td><code>{}</code></td>{}<td>{}</td></tr>", name, cells, note)
}

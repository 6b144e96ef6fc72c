//! Panels side by side, in which a line is Headland's result and dots are what it is judged by.

use std::path::Path;

use plotters::prelude::*;

const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(90, 90, 90)];

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) line: Vec<(f64, f64)>,
    pub(crate) dots: Vec<(f64, f64)>,
}

pub(crate) struct Panel {
    pub(crate) x: &'static str,
    pub(crate) y: &'static str,
    pub(crate) cases: Vec<Case>,
}

pub(crate) fn plot(path: &Path, panels: &[Panel]) -> anyhow::Result<()> {
    let page = SVGBackend::new(path, (1020, 320)).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, panel) in page.split_evenly((1, panels.len())).iter().zip(panels) {
        let points = || panel.cases.iter().flat_map(|case| case.line.iter().chain(&case.dots));
        let range = |pick: fn(&(f64, f64)) -> f64, room: f64| {
            points().map(pick).fold(0.0, f64::min) * 1.05
                ..points().map(pick).fold(0.0, f64::max) * room
        };
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(68)
            .build_cartesian_2d(range(|it| it.0, 1.05), range(|it| it.1, 1.4))?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style(("sans-serif", 15));
        mesh.x_labels(6).y_labels(7).x_desc(panel.x).y_desc(panel.y).draw()?;
        for (case, colour) in panel.cases.iter().zip(COLOURS) {
            chart.draw_series(LineSeries::new(case.line.clone(), colour.stroke_width(2)))?;
            chart
                .draw_series(case.dots.iter().map(|&at| Circle::new(at, 4, colour.filled())))?
                .label(&case.name)
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 15))
            .draw()?;
    }
    Ok(page.present()?)
}

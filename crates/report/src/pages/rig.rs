//! The page of a rig's results. It needs no script.

use std::path::Path;

use headland_model::rig::{Point, Rig};

use super::kit::{self, Axis, COLOURS, Html, Plot, Section, figure, legend, line, rounded, table};

const STYLE: &str = "
.dots { fill: none; stroke: var(--c); stroke-width: 6; stroke-linecap: round; }
.numbers :is(th, td) { text-align: right; white-space: nowrap; }
.charts > :last-child:nth-child(odd) { grid-column: auto; }
";

/// A title, a unit, and the figure in that unit.
type Column = (&'static str, &'static str, fn(&Point) -> f64);

const SLIP: Column = ("slip", " %", |it| 100.0 * it.slip);
const ANGLE: Column = ("slip angle", "°", |it| it.slip_angle_deg);
const PULL: Column = ("Pull", "N", |it| it.pull_n);
const SIDE: Column = ("Side force", "N", |it| it.side_n);
const TORQUE: Column = ("Torque", "N m", |it| it.torque_nm);
const SINKAGE: Column = ("Sinkage", "mm", |it| 1e3 * it.sinkage_m);
const EFFICIENCY: Column = ("Efficiency", "%", |it| 100.0 * it.efficiency);

/// The page that `headland rig` writes, of the file or the name `source`.
pub fn rig_page(source: &str, rig: &Rig, points: &[Point], warnings: &[String]) -> String {
    let borne = Vec::from_iter(points.iter().copied().filter(|it| !it.is_buried()));
    let cells = |point: &Point| Html::from_iter(point.cells().map(|it| html!("<td>{}</td>", it)));
    let rows = points.iter().map(|it| html!("<tr>{}</tr>", cells(it)));
    let (links, sections) = Section::laid_out(&[
        Section::new(
            "slip",
            "Against slip",
            "Pull is what is left to tow with. Efficiency is its power over the axle's.",
            charts(&borne, [SLIP, ANGLE], &[PULL, TORQUE, SINKAGE, EFFICIENCY]),
        ),
        Section::new(
            "angle",
            "Against slip angle",
            "The angle between where it points and where it goes. Both forces are in its own axes.",
            charts(&borne, [ANGLE, SLIP], &[SIDE, PULL]),
        ),
        Section::new("points", "Points", "", table("numbers", &Point::HEADINGS, rows.collect())),
    ]);
    let most = |(_, _, pick): Column| borne.iter().map(pick).reduce(f64::max);
    let tiles =
        [("Most pull", PULL), ("Best efficiency", EFFICIENCY), ("Deepest sinkage", SINKAGE)];
    let tiles = tiles.into_iter().filter_map(|(label, column)| {
        Some(kit::tile(label, Html::default(), &rounded(most(column)?, 3), column.1))
    });
    let name = Path::new(source).file_name().unwrap_or_default().to_string_lossy();
    let main = html!(
        r#"<header><h1>Rig {}</h1><p class="note">{}</p>{}{}</header>{}<footer>Made by Headland {}.</footer>"#,
        name,
        experiment(rig),
        kit::tiles(tiles),
        kit::warnings(warnings),
        sections,
        env!("CARGO_PKG_VERSION"),
    );
    kit::document(&name, "rig", STYLE, links, main)
}

fn experiment(rig: &Rig) -> String {
    let wheel = rig.carriage.drive.wheels.first();
    let wheel = wheel.map(|it| format!("{}, {} m in radius and", it.casing, it.radius_m));
    format!(
        "A {} {} m wide, carries {} N at {} m/s on {}.",
        wheel.unwrap_or("track,".into()),
        rig.width_m(),
        rounded(rig.load_n(), 4),
        rig.speed_mps,
        rig.world.soils.soils[0].name
    )
}

/// Each column against one setting, with a curve for each value of the other, or for some of them if
/// there are many. Nothing, if the first setting has one value.
fn charts(points: &[Point], [across, among]: [Column; 2], columns: &[Column]) -> Html {
    let values = |(_, _, pick): Column| {
        let mut values = Vec::from_iter(points.iter().map(pick));
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    };
    let &[least, .., most] = &values(across)[..] else { return Html::default() };
    let (x, others) = (Axis::covering(least, most, 0.0), values(among));
    let curves =
        others.iter().step_by(others.len().div_ceil(COLOURS)).zip(0..).map(|(&value, colour)| {
            let mut own = Vec::from_iter(points.iter().filter(|it| among.2(it) == value));
            own.sort_by(|a, b| across.2(a).total_cmp(&across.2(b)));
            (format!("{} {}{}", among.0, rounded(value, 4), among.1), format!("c{colour}"), own)
        });
    let curves = Vec::from_iter(curves);
    kit::charts(columns.iter().map(|&(title, unit, pick)| {
        let [low, high] = [f64::min, f64::max].map(|end| points.iter().map(pick).fold(0.0, end));
        let plot = Plot::new([560.0, 240.0], Axis::covering(low, high.max(low + 0.001), 0.0), "");
        let ticks = x.ticks("").map(|(value, text)| plot.label_below(x.share(value), &text));
        let marks = curves.iter().flat_map(|(_, colour, own)| {
            let places = own.iter().map(|it| plot.place(x.share(across.2(it)), pick(it)));
            let dots: String =
                places.clone().map(|it| format!("M{:.1} {:.1}h0", it.x, it.y)).collect();
            [
                line(&format!("line {colour}"), places),
                html!(r#"<path class="dots {}" d="{}"/>"#, colour, dots),
            ]
        });
        let keys = legend(curves.iter().map(|(name, colour, _)| (&**name, &**colour)));
        let units =
            format!("{unit}, against {} in {}", across.0, across.1.trim().replace('°', "degrees"));
        figure(title, &units, html!("{}{}", plot.draw(title, ticks.chain(marks)), keys))
    }))
}

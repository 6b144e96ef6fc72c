//! A log from the rows of a CSV file.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use headland_formats::{Error, Result};
use headland_model::geometry::DVec2;
use headland_physics::{Target, Twist};
use headland_twin::wrapped;

use super::table::{self, Table, number, plain};
use super::{Log, MAX_GAP_S, Sample, Take};

/// A column's names, the usual one first, each with its unit in SI; and the most that it can hold.
type Column = (&'static [(&'static str, f64)], f64);

const COLUMNS: [Column; 9] = [
    (&[("time_s", 1.0), ("time_ms", 1e-3), ("time_ns", 1e-9)], 1e11),
    (&[("x_m", 1.0)], 1e8),
    (&[("y_m", 1.0)], 1e8),
    (&[("yaw_rad", 1.0), ("yaw_deg", PI / 180.0)], 1e6),
    (&[("left_wheel_radps", 1.0), ("left_wheel_rpm", TAU / 60.0)], 1e3),
    (&[("right_wheel_radps", 1.0), ("right_wheel_rpm", TAU / 60.0)], 1e3),
    (&[("speed_mps", 1.0), ("cmd_speed_mps", 1.0)], 1e3),
    (&[("yaw_rate_radps", 1.0), ("cmd_yaw_rate_radps", 1.0)], 1e3),
    (&[("steering_angle_rad", 1.0), ("cmd_steering_angle_rad", 1.0)], 1e3),
];
/// No robot spends half of its turning faster than this.
const MAX_YAW_RATE_RADPS: f64 = 6.0;
const SEGMENT: &str = "segment";
const NEEDED: &str = "a log needs `time_s`, `x_m`, `y_m` and `yaw_rad`, and either `left_wheel_radps` \
    and `right_wheel_radps`, or `speed_mps` with `yaw_rate_radps` or `steering_angle_rad`";

struct Row<'a> {
    line: usize,
    segment: &'a str,
    time_s: f64,
    /// In the order of [`COLUMNS`].
    values: [Option<f64>; COLUMNS.len()],
}

fn unit(column: &Column, name: &str) -> Option<f64> {
    column.0.iter().find(|(known, _)| plain(known) == name).map(|&(_, unit)| unit)
}

fn is_known(name: &str) -> bool {
    name == SEGMENT || COLUMNS.iter().any(|column| unit(column, name).is_some())
}

pub(super) fn has_header(text: &str) -> bool {
    let has = |names: &[String], column| names.iter().any(|name| unit(column, name).is_some());
    table::header(text, is_known).is_some_and(|(.., names)| {
        has(&names, &COLUMNS[0]) && COLUMNS[3..].iter().any(|it| has(&names, it))
    })
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Log> {
    let table = Table::parse(text, path, is_known)?;
    let none =
        format!("has no line of column names among its first {}: {NEEDED}", table::MAX_TITLE_LINES);
    let table = table.ok_or_else(|| Error::new(path, none))?;
    let in_header = |cause: String| Error::at(path, table.header_line, cause);
    let find = |label: &str, unit: &dyn Fn(&str) -> Option<f64>| {
        let mut found =
            table.names.iter().enumerate().filter_map(|(index, name)| Some((index, unit(name)?)));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => Err(in_header(format!(
                "columns {} and {} are both `{label}`",
                first + 1,
                second + 1
            ))),
            (found, _) => Ok(found),
        }
    };
    let places = COLUMNS.iter().map(|column| find(column.0[0].0, &|name| unit(column, name)));
    let places: Vec<Option<(usize, f64)>> = places.collect::<Result<_>>()?;
    let segment = find(SEGMENT, &|name| (name == SEGMENT).then_some(1.0))?;
    let has = |column: usize| places[column].is_some();
    let commands = has(6) && (has(7) || has(8));
    let wanted = if commands && !has(4) && !has(5) { 0..4 } else { 0..6 };
    if let Some(column) = wanted.into_iter().find(|&column| !has(column)) {
        return Err(in_header(format!(
            "there is no column `{}`: {NEEDED}",
            COLUMNS[column].0[0].0
        )));
    }

    let mark = table.decimal_mark(&places.iter().flatten().map(|it| it.0).collect::<Vec<_>>());
    let mut rows = Vec::new();
    for (line, cells) in &table.rows {
        let fail = |cause: String| Error::at(path, *line, cause);
        let cell = |index: usize| {
            let short =
                || format!("has {} cells, and the header {}", cells.len(), table.names.len());
            cells.get(index).ok_or_else(|| fail(short()))
        };
        let mut values = [None; COLUMNS.len()];
        for ((value, place), (names, most)) in values.iter_mut().zip(&places).zip(COLUMNS) {
            let Some((index, unit)) = *place else { continue };
            let in_column = |cause| fail(cause).about(format!("`{}`", names[0].0));
            *value = number(cell(index)?, mark).map_err(in_column)?.map(|it| it * unit);
            if let Some(value) = value.filter(|it| it.abs() > most) {
                return Err(in_column(format!("{value} is beyond {most}: check its unit")));
            }
        }
        let time_s = values[0].ok_or_else(|| fail("`time_s` has no value".into()))?;
        let label = segment.map_or(Ok(""), |(index, _)| cell(index))?;
        // A spreadsheet may name a segment in its first row alone.
        let segment =
            rows.last().filter(|_| label.is_empty()).map_or(label, |last: &Row| last.segment);
        rows.push(Row { line: *line, segment, time_s, values });
    }
    gather(rows, path)
}

fn gather(mut rows: Vec<Row>, path: &Path) -> Result<Log> {
    if rows.is_empty() {
        return Err(Error::new(path, "has no rows under its header"));
    }
    if rows.len() > 1
        && rows
            .chunk_by(|a, b| a.segment == b.segment)
            .all(|it| it.len() > 1 && it.is_sorted_by(|a, b| a.time_s > b.time_s))
    {
        rows.reverse();
    }
    let (mut takes, mut frame) = (Vec::<Take>::new(), 0);
    let (mut doubled, mut poseless, mut last) = (Vec::new(), 0, None::<&Row>);
    for row in &rows {
        let step_s = last.map_or(f64::INFINITY, |last| row.time_s - last.time_s);
        let is_same_segment = last.is_some_and(|last| last.segment == row.segment);
        if is_same_segment && step_s < 0.0 {
            let cause =
                "`time_s` runs back: sort the rows, or number the parts in a column `segment`";
            return Err(Error::at(path, row.line, cause));
        }
        frame += usize::from(!is_same_segment);
        if !is_same_segment && (step_s <= 0.0 || step_s > MAX_GAP_S) {
            takes.push(Take::default());
        }
        let take = takes.last_mut().expect("the first row starts a take");
        let (time_s, [_, x_m, y_m, yaw_rad, left, right, speed_mps, yaw_rate, angle]) =
            (row.time_s, row.values);
        let is_new = |last_s: Option<f64>| last_s.is_none_or(|last_s| last_s < time_s);
        match (x_m, y_m, yaw_rad) {
            (Some(x_m), Some(y_m), Some(yaw_rad))
                if is_new(take.poses.last().map(|it| it.time_s)) =>
            {
                take.poses.push(Sample { time_s, at_m: DVec2::new(x_m, y_m), yaw_rad, frame });
            }
            (Some(_), Some(_), Some(_)) if last.is_some_and(|last| last.values == row.values) => {}
            (Some(_), Some(_), Some(_)) => doubled.push(row.line),
            _ => poseless += 1,
        }
        if let Some(speeds) =
            left.zip(right).filter(|_| is_new(take.wheels_radps.last().map(|it| it.0)))
        {
            take.wheels_radps.push((time_s, speeds.into()));
        }
        take.commands.extend(command(speed_mps, yaw_rate, angle).map(|target| (time_s, target)));
        last = Some(row);
    }
    let turns =
        takes.iter().flat_map(|take| take.poses.windows(2)).filter(|it| it[0].frame == it[1].frame);
    let rates_radps = turns
        .map(|it| wrapped(it[1].yaw_rad - it[0].yaw_rad).abs() / (it[1].time_s - it[0].time_s));
    let is_wide = rows.iter().any(|row| row.values[3].is_some_and(|yaw| yaw.abs() > 2.0 * TAU));
    if is_wide && crate::median(rates_radps.filter(|&it| it > 0.0)) > MAX_YAW_RATE_RADPS {
        return Err(Error::new(
            path,
            "`yaw_rad` looks like degrees: if it is, name the column `yaw_deg`",
        ));
    }
    let mut warnings = Vec::new();
    if let [line, ..] = doubled[..] {
        let cause =
            format!("{} rows have the time of the row before and another pose", doubled.len());
        if 5 * doubled.len() > rows.len() {
            return Err(Error::at(path, line, cause + ": save `time_s` with more decimals"));
        }
        warnings.push(Error::at(path, line, cause + ", and are left out").to_string());
    }
    if poseless > 0 {
        warnings.push(
            Error::new(path, format!("{poseless} of {} rows have no pose", rows.len())).to_string(),
        );
    }
    Ok(Log { path: path.into(), takes, sources: Vec::new(), has_compass: false, warnings })
}

/// A yaw rate holds over a steering angle.
pub(super) fn command(
    speed_mps: Option<f64>,
    yaw_rate_radps: Option<f64>,
    angle_rad: Option<f64>,
) -> Option<Target> {
    let speed_mps = speed_mps?;
    Some(match yaw_rate_radps {
        Some(yaw_rate_radps) => {
            Target::Twist(Twist { velocity_mps: DVec2::X * speed_mps, yaw_rate_radps })
        }
        None => Target::Ackermann { speed_mps, steering_angle_rad: angle_rad? },
    })
}

//! A log from the rows of a CSV file.

use std::f64::consts::TAU;
use std::path::Path;

use headland_formats::table::{self, MAX_TITLE_LINES, Table};
use headland_formats::{Error, Result, quoted};
use headland_model::geometry::{DVec2, wrapped_rad};
use headland_physics::{Target, Twist};

use super::columns::{COLUMNS, NEEDED, Places, is_known};
use super::samples::{Log, MAX_GAP_S, Sample, Take, survey};
use crate::meter::{Meter, Readings};
use crate::numbers::median;

/// No robot spends half of its turning faster than this.
const MAX_YAW_RATE_RADPS: f64 = 6.0;
const MAX_LINES: usize = 10_000_000;
const MAX_LINE_MIB: usize = 1;
/// Cells that say that there is no sample.
const BLANKS: [&str; 7] = ["", "nan", "na", "n/a", "null", "none", "-"];
const METERED: &str = "a log may have `left_torque_nm` with `right_torque_nm`, `left_current_a` with \
    `right_current_a`, and `power_w` or `voltage_v` with `current_a`";

struct Row {
    line: usize,
    /// How often the segment's label has changed.
    segment: usize,
    time_s: f64,
    /// In the order of [`COLUMNS`].
    values: [Option<f64>; COLUMNS.len()],
}

fn check_size(text: &str, path: &Path) -> Result<()> {
    for (line, content) in (1..).zip(text.lines()) {
        if line > MAX_LINES {
            return Err(Error::new(path, format!("has over {MAX_LINES} lines")));
        }
        if content.len() > MAX_LINE_MIB << 20 {
            return Err(Error::at(path, line, format!("the line is over {MAX_LINE_MIB} MiB long")));
        }
    }
    Ok(())
}

/// A cell in SI, given its column's place and unit, and the most that it can hold.
fn value(
    row: &table::Row,
    (place, unit): (usize, f64),
    most: f64,
    mark: char,
) -> Result<Option<f64>> {
    let cell = row.text(place)?;
    if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell)) {
        return Ok(None);
    }
    let cause = match row.number(place, mark)? * unit {
        value if value.abs() <= most => return Ok(Some(value)),
        value if value.abs() < 1e100 => format!("{value} is beyond {most}: check its unit"),
        _ => format!("{} is not a finite number", quoted(cell)),
    };
    Err(row.error_in(place, cause))
}

pub(super) fn parse(text: &str, path: &Path, meters: &[Meter]) -> Result<Log> {
    check_size(text, path)?;
    let none = format!("has no line of column names among its first {MAX_TITLE_LINES}: {NEEDED}");
    let table = Table::under_header(text, path, is_known).ok_or_else(|| Error::new(path, none))?;
    let Places { places, segment, unread } = Places::of(&table, meters)?;

    let mut read: Vec<usize> = places.iter().flatten().map(|it| it.0).collect();
    let mark = table.decimal_mark(&read)?;
    read.extend(segment.map(|it| it.0));
    let (mut rows, mut label, mut changes) = (Vec::new(), String::new(), 0);
    table.read(&read, |row| {
        let mut values = [None; COLUMNS.len()];
        for ((slot, place), (_, most)) in values.iter_mut().zip(&places).zip(COLUMNS) {
            *slot = place.map_or(Ok(None), |place| value(row, place, most, mark))?;
        }
        let time_s = values[0].ok_or_else(|| row.error("`time_s` has no value"))?;
        let own = segment.map_or(Ok(""), |(place, _)| row.text(place))?;
        // A spreadsheet may name a segment in its first row alone.
        if !own.is_empty() && own != label {
            (label, changes) = (own.into(), changes + 1);
        }
        rows.push(Row { line: row.line, segment: changes, time_s, values });
        Ok(true)
    })?;
    let mut log = gather(rows, path)?;
    log.warnings.extend(unread.iter().map(|name| {
        table
            .header_error(format!("the column {} is not read: {METERED}", quoted(name)))
            .to_string()
    }));
    Ok(log)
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
        let (time_s, [_, x_m, y_m, yaw_rad, left, right, speed_mps, yaw_rate, angle, metered @ ..]) =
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
        let [left_nm, right_nm, left_a, right_a, voltage_v, current_a, power_w] = metered;
        let power_w = power_w.or(voltage_v.zip(current_a).map(|(v, a)| v * a));
        let pairs = [left_nm.zip(right_nm), left_a.zip(right_a), power_w.zip(Some(0.0))];
        for (Readings { samples, .. }, pair) in take.meters.iter_mut().zip(pairs) {
            let pair = pair.filter(|_| is_new(samples.last().map(|it| it.0)));
            samples.extend(pair.map(|it| (time_s, it.into())));
        }
        take.commands.extend(command(speed_mps, yaw_rate, angle).map(|target| (time_s, target)));
        last = Some(row);
    }
    survey(&mut takes);
    let turns =
        takes.iter().flat_map(|take| take.poses.windows(2)).filter(|it| it[0].frame == it[1].frame);
    let rates_radps = turns
        .map(|it| wrapped_rad(it[1].yaw_rad - it[0].yaw_rad).abs() / (it[1].time_s - it[0].time_s));
    let is_wide = rows.iter().any(|row| row.values[3].is_some_and(|yaw| yaw.abs() > 2.0 * TAU));
    if is_wide && median(rates_radps.filter(|&it| it > 0.0)) > MAX_YAW_RATE_RADPS {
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

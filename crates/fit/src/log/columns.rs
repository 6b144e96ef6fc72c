//! The columns of a CSV log, and where a file has them.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use headland_formats::Result;
use headland_formats::table::{Table, plain};

use crate::meter::Meter;

/// A column's names, the usual one first, each with its unit in SI; and the most that it can hold.
type Column = (&'static [(&'static str, f64)], f64);

#[rustfmt::skip]
pub(super) const COLUMNS: [Column; 16] = [
    (&[("time_s", 1.0), ("time_ms", 1e-3), ("time_ns", 1e-9)], 1e11),
    (&[("x_m", 1.0)], 1e8),
    (&[("y_m", 1.0)], 1e8),
    (&[("yaw_rad", 1.0), ("yaw_deg", PI / 180.0)], 1e6),
    (&[("left_wheel_radps", 1.0), ("left_wheel_rpm", TAU / 60.0)], 1e3),
    (&[("right_wheel_radps", 1.0), ("right_wheel_rpm", TAU / 60.0)], 1e3),
    (&[("speed_mps", 1.0), ("cmd_speed_mps", 1.0)], 1e3),
    (&[("yaw_rate_radps", 1.0), ("cmd_yaw_rate_radps", 1.0)], 1e3),
    (&[("steering_angle_rad", 1.0), ("cmd_steering_angle_rad", 1.0)], 1e3),
    (&[("left_torque_nm", 1.0), ("left_wheel_torque_nm", 1.0), ("left_effort_nm", 1.0), ("torque_left_nm", 1.0)], 1e6),
    (&[("right_torque_nm", 1.0), ("right_wheel_torque_nm", 1.0), ("right_effort_nm", 1.0), ("torque_right_nm", 1.0)], 1e6),
    (&[("left_current_a", 1.0), ("left_motor_current_a", 1.0), ("current_left_a", 1.0), ("left_current_ma", 1e-3), ("left_motor_current_ma", 1e-3)], 1e5),
    (&[("right_current_a", 1.0), ("right_motor_current_a", 1.0), ("current_right_a", 1.0), ("right_current_ma", 1e-3), ("right_motor_current_ma", 1e-3)], 1e5),
    (&[("voltage_v", 1.0), ("battery_voltage_v", 1.0), ("voltage_mv", 1e-3), ("battery_voltage_mv", 1e-3)], 2e3),
    (&[("current_a", 1.0), ("battery_current_a", 1.0), ("current_ma", 1e-3), ("battery_current_ma", 1e-3)], 1e5),
    (&[("power_w", 1.0), ("battery_power_w", 1.0), ("power_kw", 1e3), ("battery_power_kw", 1e3)], 1e7),
];
/// The first so many columns say how the robot moved.
const MOTION: usize = 9;
/// Columns that are read only in pairs, and what each pair gives.
const PAIRS: [(Meter, [usize; 2]); 3] =
    [(Meter::Torque, [9, 10]), (Meter::Current, [11, 12]), (Meter::Power, [13, 14])];
const POWER: usize = 15;
const SEGMENT: &str = "segment";
pub(super) const NEEDED: &str = "a log needs `time_s`, `x_m`, `y_m` and `yaw_rad`, and either `left_wheel_radps` \
    and `right_wheel_radps`, or `speed_mps` with `yaw_rate_radps` or `steering_angle_rad`";

fn unit(column: &Column, name: &str) -> Option<f64> {
    let name = plain(name);
    column.0.iter().find(|(known, _)| plain(known) == name).map(|&(_, unit)| unit)
}

pub(super) fn is_known(name: &str) -> bool {
    plain(name) == SEGMENT || COLUMNS[..MOTION].iter().any(|column| unit(column, name).is_some())
}

pub(super) fn has_header(text: &str, path: &Path) -> bool {
    Table::under_header(text, path, is_known).is_some_and(|table| {
        let has = |column| table.names().iter().any(|name| unit(column, name).is_some());
        has(&COLUMNS[0]) && COLUMNS[3..MOTION].iter().any(has)
    })
}

/// Each is a column's place in the file, and its unit.
pub(super) struct Places {
    /// In the order of [`COLUMNS`].
    pub(super) places: Vec<Option<(usize, f64)>>,
    pub(super) segment: Option<(usize, f64)>,
    /// The names of columns that seem to be of a meter, of which the file gives nothing.
    pub(super) unread: Vec<String>,
}

impl Places {
    /// Other meters' columns are not read.
    pub(super) fn of(table: &Table, meters: &[Meter]) -> Result<Places> {
        let find = |label: &str, unit: &dyn Fn(&str) -> Option<f64>| {
            let mut found = table
                .names()
                .iter()
                .enumerate()
                .filter_map(|(index, name)| Some((index, unit(name)?)));
            match (found.next(), found.next()) {
                (Some((first, _)), Some((second, _))) => Err(table.header_error(format!(
                    "columns {} and {} are both `{label}`",
                    first + 1,
                    second + 1
                ))),
                (found, _) => Ok(found),
            }
        };
        let place = |index: usize| find(COLUMNS[index].0[0].0, &|name| unit(&COLUMNS[index], name));
        let mut places: Vec<_> = (0..MOTION).map(place).collect::<Result<_>>()?;
        let segment = find(SEGMENT, &|name| (plain(name) == SEGMENT).then_some(1.0))?;
        let has = |column: usize| places[column].is_some();
        let commands = has(6) && (has(7) || has(8));
        let wanted = if commands && !has(4) && !has(5) { 0..4 } else { 0..6 };
        if let Some(column) = wanted.into_iter().find(|&column| !has(column)) {
            return Err(table.header_error(format!(
                "there is no column `{}`: {NEEDED}",
                COLUMNS[column].0[0].0
            )));
        }

        places.resize(COLUMNS.len(), None);
        let mut lacking = Vec::new();
        for (meter, [one, other]) in PAIRS.into_iter().filter(|it| meters.contains(&it.0)) {
            if meter == Meter::Power
                && let Some(power) = place(POWER)?
            {
                places[POWER] = Some(power);
            } else if let pair @ (Some(_), Some(_)) = (place(one)?, place(other)?) {
                (places[one], places[other]) = pair;
            } else {
                lacking.push(meter.name());
            }
        }
        let is_spare = |index: usize, name: &str| {
            places.iter().flatten().all(|it| it.0 != index)
                && (places[POWER].is_none() || unit(&COLUMNS[POWER - 1], name).is_none())
        };
        let seems = |(index, name): &(usize, &String)| {
            is_spare(*index, name) && lacking.iter().any(|word| plain(name).contains(word))
        };
        let unread =
            table.names().iter().enumerate().filter(seems).map(|it| it.1.clone()).collect();
        Ok(Places { places, segment, unread })
    }
}

//! Columns of text: a point a line, parted by spaces, commas, semicolons or tabs.

use std::path::Path;

use super::Cloud;
use super::fields::Gatherer;
use crate::error::{Error, Result, quoted};
use crate::text;

/// Titles, a count or the columns' names may come first.
const MAX_HEADING_LINES: usize = 30;
/// How many rows are looked at to tell what unnamed columns hold.
const SAMPLE_ROWS: usize = 1000;

pub(super) fn parse(text: &str, path: &Path) -> Result<Cloud> {
    let is_blank = |line: &str| line.chars().all(|c| ",;\t \"".contains(c));
    let lines = || text::numbered_lines(text).filter(|(_, line)| !is_blank(line));
    // Two numbers make a row, so that a damaged first row is refused and not taken for a title.
    let is_row = |line: &str| {
        let cells = || Dialect::of(line).cells(line);
        let numbers = cells().filter(|cell| number(cell).is_ok()).count();
        numbers >= 2 && 2 * numbers >= cells().count() && !line.starts_with(['#', '/'])
    };
    let headings = lines().take(MAX_HEADING_LINES).position(|(_, line)| is_row(line));
    let headings =
        headings.ok_or_else(|| Error::new(path, "has no line of three or more numbers"))?;
    let rows = || lines().skip(headings).filter(|(_, line)| !line.starts_with('#'));
    let dialect = rows().next().map_or(Dialect::Spaces, |(_, line)| Dialect::of(line));
    let row =
        |(_, line)| dialect.cells(line).map(|cell| number(cell).unwrap_or(f64::NAN)).collect();
    let sample: Vec<Vec<_>> = rows().take(SAMPLE_ROWS).map(row).collect();
    let width = rows().next().map_or(0, |(_, line)| dialect.cells(line).count());
    let heading =
        lines().take(headings).last().map(|(_, line)| line.trim_start_matches(['/', '#', ' ']));
    let names: Vec<_> =
        heading.into_iter().flat_map(|line| dialect.cells(line)).map(bare_name).collect();
    let named = Gatherer::new(names.iter().copied()).ok().filter(|_| names.len() == width);
    let mut gatherer = match named {
        Some(gatherer) => gatherer,
        None => Gatherer::new(guessed_names(&sample, width).into_iter())
            .map_err(|c| Error::new(path, c))?,
    };
    for (line, content) in rows() {
        let fail = |cause| Error::at(path, line, cause);
        let cells = dialect.cells(content).enumerate();
        let used =
            cells.map(|(field, cell)| if gatherer.uses(field) { number(cell) } else { Ok(0.0) });
        let row = used.collect::<std::result::Result<Vec<_>, _>>().map_err(fail)?;
        if row.len() != width {
            return Err(fail(format!("expected {width} columns, found {}", row.len())));
        }
        gatherer.add(|field| row[field]);
    }
    Ok(gatherer.finish())
}

/// What parts the cells. Unless that is the comma, a comma is a decimal mark.
#[derive(Clone, Copy)]
enum Dialect {
    Spaces,
    Separator(char),
}

impl Dialect {
    fn of(line: &str) -> Dialect {
        let is_spaced = line.split_whitespace().nth(2).is_some()
            && !line.split_whitespace().any(|word| word.starts_with(',') || word.ends_with(','));
        match [';', '|', ','].into_iter().find(|&mark| line.contains(mark)) {
            Some(',') if is_spaced => Dialect::Spaces,
            Some(mark) => Dialect::Separator(mark),
            None => Dialect::Spaces,
        }
    }

    fn cells(self, line: &str) -> impl Iterator<Item = &str> {
        let parts = move |c: char| match self {
            Dialect::Spaces => c.is_whitespace(),
            Dialect::Separator(mark) => c == mark,
        };
        let cells =
            line.trim_end_matches(parts).split(parts).map(|cell| cell.trim().trim_matches('"'));
        cells.filter(move |cell| !(cell.is_empty() && matches!(self, Dialect::Spaces)))
    }
}

fn number(cell: &str) -> std::result::Result<f64, String> {
    let number = cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse());
    number.map_err(|_| format!("{} is not a number", quoted(cell)))
}

/// A column's name without a unit such as ` (m)` or `_m`.
fn bare_name(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name).trim().trim_end_matches("_m")
}

/// After x, y and z, three columns of unit length are a normal. The last three others, if they
/// could be, are a colour: an intensity comes before it.
fn guessed_names(sample: &[Vec<f64>], width: usize) -> Vec<&'static str> {
    let mut names = vec!["x", "y", "z"];
    names.resize(width, "");
    let is_normal: fn(&[f64]) -> bool =
        |v| (v.iter().map(|x| x * x).sum::<f64>() - 1.0).abs() < 0.02;
    let is_colour: fn(&[f64]) -> bool = |v| {
        v.iter()
            .all(|&x| (0.0..=1.0).contains(&x) || x.fract() == 0.0 && (0.0..65_536.0).contains(&x))
    };
    for (labels, fits) in [(["nx", "ny", "nz"], is_normal), (["red", "green", "blue"], is_colour)] {
        let is_free = |at: usize| names[at..at + 3] == [""; 3];
        let fits = |at: usize| sample.iter().all(|row| row.get(at..at + 3).is_some_and(fits));
        if let Some(at) = (3..width.saturating_sub(2)).rev().find(|&at| is_free(at) && fits(at)) {
            names[at..at + 3].copy_from_slice(&labels);
        }
    }
    names
}

//! The cells of a CSV file, as people and spreadsheets save it.

use std::path::Path;

use headland_formats::{Error, Result, quoted};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Titles and notes may come before the header.
pub(super) const MAX_TITLE_LINES: usize = 100;
const MAX_LINES: usize = 10_000_000;
const MAX_LINE_MIB: usize = 1;
const MAX_BREAKS_IN_CELL: usize = 10;
const BLANKS: [&str; 8] = ["", "nan", "na", "n/a", "#n/a", "null", "none", "-"];

pub(super) struct Table {
    /// As [`plain`] gives them.
    pub(super) names: Vec<String>,
    pub(super) header_line: usize,
    /// Each with its line.
    pub(super) rows: Vec<(usize, csv::StringRecord)>,
}

/// A column's name without case, spaces or punctuation, so that `Time (s)` is `time_s`.
pub(super) fn plain(name: &str) -> String {
    let name = name.to_lowercase().replace("/s", "ps");
    name.chars().filter(|it| it.is_alphanumeric()).collect()
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(text.as_bytes())
}

/// The line, counted from 0, and the separator that give the most known names, and those names.
pub(super) fn header(
    text: &str,
    is_known: impl Fn(&str) -> bool,
) -> Option<(usize, u8, Vec<String>)> {
    let lines = text.lines().enumerate().take(MAX_TITLE_LINES);
    let splits = lines.flat_map(|(index, line)| {
        SEPARATORS.into_iter().filter_map(move |separator| {
            let cells = reader(line, separator).into_records().next()?.ok()?;
            Some((index, separator, cells.iter().map(plain).collect::<Vec<_>>()))
        })
    });
    let known = |names: &[String]| names.iter().filter(|name| is_known(name)).count();
    splits
        .filter(|(.., names)| known(names) > 0)
        .min_by_key(|(.., names)| usize::MAX - known(names))
}

impl Table {
    /// `None` if no line has a known name.
    pub(super) fn parse(
        text: &str,
        path: &Path,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Option<Table>> {
        check_size(text, path)?;
        let Some((index, separator, names)) = header(text, is_known) else { return Ok(None) };
        let skipped: usize = text.split_inclusive('\n').take(index + 1).map(str::len).sum();
        let body = &text[skipped..];
        let mut rows = Vec::new();
        for record in reader(body, separator).into_records() {
            let cells = record.map_err(|cause| Error::new(path, cause))?;
            // A record's position is before any empty lines that lead up to it.
            let (start, lines) =
                cells.position().map_or((0, 1), |it| (it.byte() as usize, it.line() as usize));
            let line =
                index + 1 + lines + body[start..].bytes().take_while(|&it| it == b'\n').count();
            let is_header = || cells.iter().map(plain).eq(names.iter().cloned());
            let has_no_digit = !cells.as_slice().contains(|it: char| it.is_ascii_digit());
            // Units may stand under the names, and joined files repeat the names.
            let is_label =
                has_no_digit && (rows.is_empty() || cells.as_slice().is_empty() || is_header());
            if is_label || cells[0].starts_with('#') && !is_blank(&cells[0]) {
                continue;
            }
            if cells.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
                let hint = if separator == b',' {
                    "; with decimal commas, part the cells by `;`"
                } else {
                    ""
                };
                let cause =
                    format!("has {} cells, and the header {}{hint}", cells.len(), names.len());
                return Err(Error::at(path, line, cause));
            }
            if cells.iter().any(|cell| cell.matches('\n').count() > MAX_BREAKS_IN_CELL) {
                let cause = format!("a quote is not closed within {MAX_BREAKS_IN_CELL} lines");
                return Err(Error::at(path, line, cause));
            }
            rows.push((line, cells));
        }
        Ok(Some(Table { names, header_line: index + 1, rows }))
    }

    /// The point or the comma: whichever comes last in more of these columns' cells.
    pub(super) fn decimal_mark(&self, columns: &[usize]) -> char {
        let cells =
            self.rows.iter().flat_map(|(_, cells)| columns.iter().filter_map(|&it| cells.get(it)));
        let marks = cells.filter_map(|cell| cell.chars().rfind(|it| ".,".contains(*it)));
        if marks.map(|mark| if mark == ',' { 1 } else { -1 }).sum::<i64>() > 0 { ',' } else { '.' }
    }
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

fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

/// `None` for a cell that says it has no value. Thousands may be grouped where the decimal mark shows it.
pub(super) fn number(cell: &str, mark: char) -> std::result::Result<Option<f64>, String> {
    if is_blank(cell) {
        return Ok(None);
    }
    let (whole, fraction) =
        cell.split_once(mark).map_or((cell, None), |(it, rest)| (it, Some(rest)));
    let other = if mark == '.' { ',' } else { '.' };
    let mut groups = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'']).skip(1);
    if whole.contains(other) && fraction.is_none() {
        return Err(format!(
            "{} has `{other}`, where most numbers have `{mark}` as their decimal mark",
            quoted(cell)
        ));
    }
    let digits: String = whole
        .chars()
        .filter(|it| !matches!(it, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\''))
        .collect();
    let text = fraction.map_or(digits.clone(), |fraction| format!("{digits}.{fraction}"));
    match text.replace('−', "-").parse::<f64>() {
        Ok(number) if number.abs() < 1e100 && groups.all(|group| group.len() == 3) => {
            Ok(Some(number))
        }
        _ => Err(format!("{} is not a finite number", quoted(cell))),
    }
}

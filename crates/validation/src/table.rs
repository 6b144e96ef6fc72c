//! A table of the validation page.

use std::fmt::{self, Display};
use std::ops::Range;

/// Its first row is its header, whose first cell tells it from the page's other tables.
#[derive(Clone, Debug)]
pub struct Table(pub Vec<Vec<String>>);

impl Table {
    pub(crate) fn new<T: Display>(corner: &str, headings: impl IntoIterator<Item = T>) -> Table {
        Table(Vec::new()).with(corner, headings)
    }

    pub(crate) fn with<T: Display>(
        mut self,
        first: impl Display,
        cells: impl IntoIterator<Item = T>,
    ) -> Table {
        let cells = cells.into_iter().map(|it| it.to_string());
        self.0.push([first.to_string()].into_iter().chain(cells).collect());
        self
    }

    /// Where the page has this table, with whatever figures.
    pub fn place_in(&self, page: &str) -> Option<Range<usize>> {
        let start = page.find(&format!("\n\n| {} |", self.0[0][0]))? + 2;
        Some(start..page[start..].find("\n\n").map_or(page.len(), |it| start + it + 1))
    }
}

impl Display for Table {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        for (index, row) in self.0.iter().enumerate() {
            writeln!(to, "| {} |", row.join(" | "))?;
            if index == 0 {
                writeln!(to, "{}|", "|---".repeat(row.len()))?;
            }
        }
        Ok(())
    }
}

/// With a true minus sign, and none before a zero.
pub(crate) fn fixed(number: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", number.abs());
    if number < 0.0 && text.contains(|it| ('1'..='9').contains(&it)) {
        format!("−{text}")
    } else {
        text
    }
}

/// A share, in whole percent.
pub(crate) fn percent(share: f64) -> String {
    fixed(100.0 * share, 0)
}

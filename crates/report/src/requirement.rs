//! Thresholds on figures, with which a report can fail a CI job.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::figures::{FIGURES, Figure};
use crate::gather::Run;
use crate::listed;

type Comparison = (&'static str, fn(&f64, &f64) -> bool);

/// Longer signs come first, since each holds a shorter one.
const COMPARISONS: [Comparison; 6] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// Such as `row_offset_rms_m<0.1`.
#[derive(Clone)]
pub struct Requirement {
    figure: &'static Figure,
    comparison: Comparison,
    limit: f64,
}

/// How one run did against one requirement. A run that lacks the figure fails.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub run: String,
    pub requirement: String,
    pub value: Option<f64>,
    pub passed: bool,
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Requirement, String> {
        let parts = COMPARISONS.iter().find_map(|it| Some((*it, text.split_once(it.0)?)));
        let (comparison, (key, limit)) = parts
            .ok_or("write a figure, one of < <= == >= >, and a number, such as 'collisions==0'")?;
        let (key, limit) = (key.trim(), limit.trim());
        let figure = FIGURES.iter().find(|figure| figure.key == key).ok_or_else(|| {
            format!(
                "there is no figure `{key}`; there are {}",
                listed(FIGURES.iter().map(|it| it.key))
            )
        })?;
        let number = limit.parse().ok().filter(|number: &f64| number.is_finite());
        Ok(Requirement {
            figure,
            comparison,
            limit: number.ok_or(format!("`{limit}` is not a number"))?,
        })
    }
}

impl Requirement {
    pub(crate) fn judge(&self, run: &Run) -> Verdict {
        let (value, (sign, holds)) = (self.figure.of(run), self.comparison);
        Verdict {
            run: run.name.clone(),
            requirement: format!("{} {sign} {}", self.figure.key, self.limit),
            value,
            passed: value.is_some_and(|value| holds(&value, &self.limit)),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Verdict { run, requirement, value, passed } = self;
        write!(out, "{run} {} {requirement}: ", if *passed { "meets" } else { "fails" })?;
        match value {
            Some(value) => write!(out, "it is {}", *value as f32),
            None => write!(out, "the bag has no data for it"),
        }
    }
}

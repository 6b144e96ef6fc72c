//! Bounds on figures, with which a run can fail a build.

use std::fmt;
use std::str::FromStr;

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

/// A bound on one figure, such as `row_offset_rms_m<0.1`.
#[derive(Clone, Debug)]
pub struct Threshold {
    /// The figure's name.
    pub figure: String,
    comparison: Comparison,
    limit: f64,
}

/// Why a text is no threshold.
#[derive(Debug, thiserror::Error)]
pub enum ThresholdError {
    /// It has no comparison.
    #[error("write a figure, one of < <= == >= >, and a number, such as 'collisions==0'")]
    Form,
    /// What follows the comparison is no finite number.
    #[error("`{0}` is not a number: write one such as 0.5, with no unit")]
    Number(String),
    /// What comes before the comparison is no figure.
    #[error("there is no figure `{name}`; there are {}", known.join(", "))]
    Figure {
        /// As it was written.
        name: String,
        /// Those that could stand there.
        known: Vec<String>,
    },
    /// What comes before the figure is no robot.
    #[error("there is no robot `{name}`; there are {known}")]
    Robot {
        /// As it was written.
        name: String,
        /// Those that could stand there.
        known: String,
    },
    /// A simulation does not measure this figure itself.
    #[error("only a bag has `{0}`: record one, and give this to `headland report --require`")]
    OnlyOfBag(String),
}

impl FromStr for Threshold {
    type Err = ThresholdError;

    fn from_str(text: &str) -> Result<Threshold, ThresholdError> {
        let parts = COMPARISONS.iter().find_map(|it| Some((*it, text.split_once(it.0)?)));
        let (comparison, (figure, limit)) = parts
            .filter(|(_, (figure, _))| !figure.contains(['!', '=']))
            .ok_or(ThresholdError::Form)?;
        let number = limit.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let limit = number.ok_or_else(|| ThresholdError::Number(limit.trim().into()))?;
        Ok(Threshold { figure: figure.trim().into(), comparison, limit })
    }
}

impl Threshold {
    /// Where its figure is among these names.
    pub fn position_in<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, ThresholdError> {
        names.clone().position(|name| name == self.figure).ok_or_else(|| ThresholdError::Figure {
            name: self.figure.clone(),
            known: names.map(String::from).collect(),
        })
    }

    /// A figure that is missing meets no threshold.
    pub fn is_met_by(&self, value: Option<f64>) -> bool {
        value.is_some_and(|value| self.comparison.1(&value, &self.limit))
    }
}

impl PartialEq for Threshold {
    fn eq(&self, other: &Threshold) -> bool {
        (&self.figure, self.comparison.0, self.limit)
            == (&other.figure, other.comparison.0, other.limit)
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} {}", self.figure, self.comparison.0, self.limit)
    }
}

//! When and where each requirement on a robot went wrong.

use std::collections::BTreeMap;

use headland_model::figures::{Meter, Requirement, Spot, Verdict};
use serde::{Deserialize, Serialize};

/// For each requirement that has been met at some time, by its words: since when it is missed, if it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Breaches(BTreeMap<String, Option<Spot>>);

impl Breaches {
    pub(super) fn watch(&mut self, requirement: &Requirement, meter: &Meter, now: Spot) {
        let Some(value) = requirement.figure().of(meter, None) else { return };
        let words = requirement.threshold.to_string();
        if requirement.threshold.is_met_by(Some(value)) {
            self.0.insert(words, None);
        } else if let Some(since) = self.0.get_mut(&words) {
            since.get_or_insert(now);
        }
    }

    pub(super) fn verdict(
        &self,
        requirement: &Requirement,
        robot: &str,
        meter: &Meter,
        now: Spot,
    ) -> Verdict {
        let (value, words) =
            (requirement.figure().of(meter, None), requirement.threshold.to_string());
        let passed = requirement.threshold.is_met_by(value);
        let missed_since = self.0.get(&words).filter(|_| !passed).map(|since| since.unwrap_or(now));
        Verdict {
            robot: robot.into(),
            requirement: words,
            value,
            passed,
            missed_since,
            end: Some(now),
        }
    }
}

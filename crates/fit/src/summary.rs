//! A calibration as JSON and as text.

use serde_json::{Map, Value, json};

use crate::{Calibration, Input, MEASURES, Score};

impl Score {
    fn json(self) -> Value {
        MEASURES
            .iter()
            .zip(self.errors())
            .filter_map(|(it, error)| Some((it.key, error?)))
            .collect()
    }
}

impl Calibration {
    /// Before and after, for one log.
    pub fn scores_of(&self, log: usize) -> [Score; 2] {
        [0, 1].map(|when| Score::of(self.comparisons.iter().filter(|it| it.log == log), when))
    }

    /// What `--json` prints.
    pub fn json(&self) -> Value {
        let parameters = self.fitted.iter().map(|it| {
            let found = json!({"value": it.value, "sd": it.sd, "initial": it.initial, "depends_on": it.leans_on});
            (it.name.to_owned(), found)
        });
        let logs = self.logs.iter().enumerate().map(|(index, log)| {
            let [before, after] = self.scores_of(index).map(Score::json);
            let topics: Map<_, _> = log.sources.iter().map(|(role, name)| ((*role).into(), json!(name))).collect();
            json!({"path": log.path.to_string_lossy(), "topics": topics, "before": before, "after": after})
        });
        json!({
            "before": self.before.json(),
            "after": self.after.json(),
            "is_worse": self.is_worse(),
            "parameters": parameters.collect::<Map<_, _>>(),
            "undetermined": self.undetermined.iter().map(|it| it.0).collect::<Vec<_>>(),
            "fidelity": self.subject.fidelity,
            "input": if self.input == Input::Wheels { "wheels" } else { "commands" },
            "segments": {"fitted": self.fitted_segments, "scored": self.comparisons.len()},
            "logs": logs.collect::<Vec<_>>(),
            "warnings": self.warnings,
        })
    }

    /// The scores and the parameters as two tables.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for log in self.logs.iter().filter(|log| !log.sources.is_empty()) {
            let topics: Vec<_> =
                log.sources.iter().map(|(role, name)| format!("{role}={name}")).collect();
            lines.push(format!("{}: {}", log.name(), topics.join(" ")));
        }
        let (seen, unseen) = (self.fitted_segments, self.comparisons.len());
        lines.push(format!(
            "Fitted to the {} of {seen} segments, and scored on {unseen} others.\n",
            self.input.noun()
        ));
        lines.push(format!("{:24}{:>12}{:>12}", "median error", "before", "after"));
        let errors = self.before.errors().into_iter().zip(self.after.errors());
        lines.extend(MEASURES.iter().zip(errors).filter_map(|(it, (before, after))| {
            Some(format!("{:24}{:12.4}{:12.4}", it.key, before?, after?))
        }));
        lines.push(format!("\n{:24}{:>12}{:>12}{:>12}", "parameter", "before", "after", "sd"));
        for it in &self.fitted {
            let note = it.leans_on.map_or(String::new(), |name| format!("  depends on {name}"));
            lines.push(format!("{:24}{:12}{:12}{:12}{note}", it.name, it.initial, it.value, it.sd));
        }
        lines.extend(
            self.undetermined
                .iter()
                .map(|(name, value)| format!("{name:24}{value:12}    not determined by the logs")),
        );
        lines.join("\n")
    }
}

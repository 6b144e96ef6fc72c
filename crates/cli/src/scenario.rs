//! The arguments that name a scenario, for every subcommand that loads one.

use headland_load::Loaded;
use headland_runner::{BadInput, Source};

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Scenario {
    /// A YAML file, or the name of a built-in scenario
    scenario: String,
    /// Override a dotted key of the scenario, such as robots.0.fidelity=rigid
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// The seed of all noise and generated worlds
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Scenario {
    pub(crate) fn source(self) -> Source {
        let seed = self.seed.map(|seed| format!("seed={seed}"));
        Source {
            scenario: self.scenario,
            overrides: self.overrides.into_iter().chain(seed).collect(),
        }
    }
}

/// Loads the scenario, and shows its warnings.
pub(crate) fn load(source: &Source) -> Result<Loaded, BadInput> {
    let loaded = source.load()?;
    output::warn(&loaded.warnings);
    Ok(loaded)
}

/// Parses an argument that is a length or a duration.
pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let is_valid = |number: &f64| number.is_finite() && *number > 0.0;
    text.parse().ok().filter(is_valid).ok_or("it must be a number over 0")
}

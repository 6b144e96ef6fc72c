//! What the node's parameters mean: some are its own, and the rest override the scenario.

use std::collections::BTreeMap;

use anyhow::Result;
use headland_model::control::Tuning;
use headland_model::scenario::Model;
use headland_runner::{BadInput, Source};
use serde::{Deserialize, Serialize};

use crate::parameters::{Values, flat, laid_over, unknown};

/// The node's own parameters.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Options {
    pub options: String,
    pub set: Vec<String>,
    pub record: String,
    pub threads: std::num::NonZeroUsize,
    pub start_paused: bool,
    pub view: bool,
    /// 0 is any that is free.
    pub view_port: u16,
    /// Accepted because launch files give it to every node. This node is the source of the time.
    pub use_sim_time: bool,
}

/// What can change while the node runs.
#[derive(Clone)]
pub(super) struct Live {
    pub is_paused: bool,
    pub rate: f64,
    /// For each robot: the prefix of its parameters, and their values.
    pub tunings: Vec<(String, Tuning)>,
}

impl Options {
    pub(super) fn new(given: &Values) -> Result<Self> {
        let defaults = Self {
            options: "polibot".into(),
            set: Vec::new(),
            record: String::new(),
            threads: headland_runner::default_threads(),
            start_paused: false,
            view: false,
            view_port: 0,
            use_sim_time: false,
        };
        let own = flat(&defaults)?;
        let is_slip = |name: &&String| {
            // Short names are left to the scenario's check: `seed` is only two edits from `set`.
            let is_near =
                |own: &String| own.len() > 4 && strsim::damerau_levenshtein(name, own) < 3;
            !own.contains_key(*name) && own.keys().any(is_near)
        };
        if let Some(name) = given.keys().find(is_slip) {
            return Err(BadInput::new(unknown(name, &own)).into());
        }
        Ok(laid_over(&defaults, "", given).map_err(BadInput::new)?)
    }

    /// The scenario with `set` laid over it, and then every parameter that is a scenario key.
    pub(super) fn source(&self, given: &Values) -> Result<Source> {
        let own = flat(self)?;
        let keys = given.iter().filter(|(name, _)| !own.contains_key(*name) && !is_tuning(name));
        let keys = keys.map(|(name, value)| format!("{name}={value}"));
        let overrides = self.set.iter().cloned().chain(keys).collect();
        Ok(Source { scenario: self.options.clone(), overrides })
    }

    /// Every parameter, with the value that is in effect.
    pub(super) fn values(&self, model: &Model, live: &Live, given: &Values) -> Result<Values> {
        let mut values = given.clone();
        values.extend(flat(self)?);
        values.extend(flat(&model.settings)?);
        values.extend(live.tuning_values()?);
        values.insert("seed".into(), model.seed.into());
        Ok(values)
    }
}

impl Live {
    pub(super) fn new(options: &Options, model: &Model, given: &Values) -> Result<Self> {
        let prefix = |name: &str| match model.actors.len() {
            1 => "controllers".into(),
            _ => format!("{name}.controllers"),
        };
        let tunings = model.actors.iter().map(|actor| (prefix(&actor.name), actor.robot.tuning));
        let live = Self {
            is_paused: options.start_paused,
            rate: model.settings.rates.simulation,
            tunings: tunings.collect(),
        };
        let known = live.tuning_values()?;
        if let Some(name) = given.keys().find(|name| is_tuning(name) && !known.contains_key(*name))
        {
            return Err(BadInput::new(unknown(name, &known)).into());
        }
        Ok(live.changed(given).map_err(BadInput::new)?)
    }

    pub(super) fn is_changeable(name: &str) -> bool {
        name == "start_paused" || name == "rates.simulation" || is_tuning(name)
    }

    pub(super) fn changed(&self, values: &Values) -> Result<Self, String> {
        let mut live = self.clone();
        live.is_paused = laid_over(&live.is_paused, "start_paused", values)?;
        live.rate = laid_over(&live.rate, "rates.simulation", values)?;
        for (prefix, tuning) in &mut live.tunings {
            *tuning = laid_over(tuning, prefix, values)?;
        }
        Ok(live)
    }

    /// Simulated seconds per wall second, with 0 for paused.
    pub(super) fn pace(&self) -> f64 {
        if self.is_paused { 0.0 } else { self.rate }
    }

    fn tuning_values(&self) -> Result<Values> {
        flat(&self.tunings.iter().cloned().collect::<BTreeMap<_, _>>())
    }
}

/// `controllers.…`, or with several robots `NAME.controllers.…`.
fn is_tuning(name: &str) -> bool {
    name.split('.').rev().skip(1).any(|part| part == "controllers") && !name.starts_with("robots.")
}

//! What the simulator's parameters mean: some are its own, and the rest override the scenario.

use std::num::NonZeroUsize;

use headland_model::control::Tuning;
use headland_model::settings::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::BadInput;
use crate::gains::is_gain;
use crate::parameters::{Descriptions, Values, descriptions, flat, laid_over, unknown};
use crate::scenario::Scenario;
use crate::session::{MAX_THREADS, default_threads};

/// The parameters that are no keys of a scenario.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct OwnParameters {
    /// Keys of the scenario to override, each as `KEY=VALUE`.
    set: Vec<String>,
    /// What the run must meet beside the scenario's own `require`, such as `collisions == 0`.
    require: Vec<String>,
    /// A new folder, to which the node writes every topic. Time cannot go back meanwhile.
    pub(super) record: String,
    /// How many threads share the lidars, cameras and robots.
    pub(super) threads: NonZeroUsize,
    /// The simulation waits until this is set to false, or a service starts it.
    pub(super) start_paused: bool,
    /// Whether to serve the live view.
    pub(super) view: bool,
    /// The live view's port. 0 is any that is free.
    pub(super) view_port: u16,
    /// Accepted because launch files give it to every node. This node is the source of the time.
    use_sim_time: bool,
}

impl OwnParameters {
    pub(super) fn new(given: &Values) -> Result<Self, BadInput> {
        let defaults = Self {
            set: Vec::new(),
            require: Vec::new(),
            record: String::new(),
            threads: default_threads(),
            start_paused: false,
            view: false,
            view_port: 0,
            use_sim_time: false,
        };
        let own = flat(&defaults);
        let is_slip = |name: &&String| {
            // Short names are left to the scenario's check: `seed` is only two edits from `set`.
            let is_near =
                |own: &String| own.len() > 4 && strsim::damerau_levenshtein(name, own) < 3;
            !own.contains_key(*name) && own.keys().any(is_near)
        };
        if let Some(name) = given.keys().find(is_slip) {
            return Err(unknown(name, &own));
        }
        let options: Self = laid_over(&defaults, "", given)?;
        if options.threads.get() > MAX_THREADS {
            return Err(BadInput::new(format!("parameter threads: the limit is {MAX_THREADS}")));
        }
        Ok(options)
    }

    /// The scenario with `set` laid over it, and then every parameter that is a scenario key.
    pub(super) fn scenario(&self, mut scenario: Scenario, given: &Values) -> Scenario {
        let own = flat(self);
        let keys = given.iter().filter(|(name, _)| !own.contains_key(*name) && !is_gain(name));
        scenario.overrides.extend(self.set.iter().cloned());
        scenario.overrides.extend(keys.map(|(name, value)| format!("{name}={value}")));
        scenario.requirements.extend(self.require.iter().cloned());
        scenario
    }
}

/// The folder in which these parameters have a node write a bag, or else nothing.
pub fn record_folder(parameters: &Values) -> Result<String, BadInput> {
    Ok(OwnParameters::new(parameters)?.record)
}

/// What the simulator's parameters mean. A robot's name may stand before those of its gains.
pub fn parameter_descriptions() -> Descriptions {
    let gains = descriptions::<Tuning>().into_iter();
    let gains = gains.map(|(name, text)| (format!("controllers.{name}"), text));
    gains.chain(descriptions::<Settings>()).chain(descriptions::<OwnParameters>()).collect()
}

/// Whether a parameter can change while the simulation runs.
pub fn is_changeable(name: &str) -> bool {
    name == "start_paused" || name == "rates.simulation" || is_gain(name)
}

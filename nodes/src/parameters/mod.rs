//! The parameter services. r2r's own refuse an integer for a double, and announce no changes.

mod given;
mod values;

use std::time::UNIX_EPOCH;

use anyhow::Result;
use headland_session::BadInput;
use r2r::rcl_interfaces::msg::{
    ListParametersResult, Parameter, ParameterDescriptor, ParameterEvent, SetParametersResult,
};
use r2r::rcl_interfaces::srv::{
    DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters,
    SetParametersAtomically,
};
use serde_json::Value;

use crate::ros::{Requests, Ros};
pub(crate) use given::given;
use headland_session::parameters::unknown;
pub(crate) use headland_session::parameters::{
    Descriptions, Values, descriptions, flat, laid_over,
};
use values::{is_same, replacement, to_message};

/// Any key of a scenario is a parameter of the simulator, once it has been given.
const SCENARIO_KEY: &str = "Overrides the scenario's key of this name.";

/// Refuses a given parameter that is none of the node's.
pub(crate) fn check_known(given: &Values, known: &Values) -> Result<(), BadInput> {
    let stranger = given.keys().find(|name| !known.contains_key(*name));
    stranger.map_or(Ok(()), |name| Err(unknown(name, known)))
}

pub(crate) struct Parameters {
    store: Store,
    get: Requests<GetParameters::Service>,
    types: Requests<GetParameterTypes::Service>,
    list: Requests<ListParameters::Service>,
    describe: Requests<DescribeParameters::Service>,
    set: Requests<SetParameters::Service>,
    set_atomically: Requests<SetParametersAtomically::Service>,
}

struct Store {
    values: Values,
    descriptions: Descriptions,
    is_changeable: fn(&str) -> bool,
    events: r2r::Publisher<ParameterEvent>,
    node_name: String,
}

/// Puts new values into effect, all or none, or says why not.
type Apply<'a> = &'a mut dyn FnMut(&Values) -> Result<(), String>;

impl Parameters {
    pub(crate) fn new(
        ros: &mut Ros,
        values: Values,
        descriptions: Descriptions,
        is_changeable: fn(&str) -> bool,
    ) -> Result<Self> {
        let events =
            ros.node.create_publisher("/parameter_events", r2r::QosProfile::parameter_events())?;
        let node_name = ros.node.fully_qualified_name()?;
        let store = Store { values, descriptions, is_changeable, events, node_name };
        store.announce(ParameterEvent {
            new_parameters: messages(&store.values),
            ..ParameterEvent::default()
        });
        Ok(Self {
            store,
            get: ros.serve("get_parameters")?,
            types: ros.serve("get_parameter_types")?,
            list: ros.serve("list_parameters")?,
            describe: ros.serve("describe_parameters")?,
            set: ros.serve("set_parameters")?,
            set_atomically: ros.serve("set_parameters_atomically")?,
        })
    }

    /// For parameters that have changed, come or gone by other means than these services.
    pub(crate) fn replace(&mut self, values: Values) {
        let old = std::mem::replace(&mut self.store.values, values);
        let new = &self.store.values;
        let those = |all: &Values, is_picked: &dyn Fn(&String, &Value) -> bool| {
            let picked = all.iter().filter(|(name, value)| is_picked(name, value));
            messages(&picked.map(|(name, value)| (name.clone(), value.clone())).collect())
        };
        if *new != old {
            self.store.announce(ParameterEvent {
                new_parameters: those(new, &|name, _| !old.contains_key(name)),
                changed_parameters: those(new, &|name, value| {
                    old.get(name).is_some_and(|it| it != value)
                }),
                deleted_parameters: those(&old, &|name, _| !new.contains_key(name)),
                ..ParameterEvent::default()
            });
        }
    }

    pub(crate) fn answer(&mut self, apply: Apply) {
        let store = &mut self.store;
        self.get.answer(|request| GetParameters::Response {
            values: request.names.iter().map(|name| to_message(store.get(name))).collect(),
        });
        self.types.answer(|request| GetParameterTypes::Response {
            types: request.names.iter().map(|name| store.describe(name).type_).collect(),
        });
        self.list.answer(|request| ListParameters::Response { result: store.list(request) });
        self.describe.answer(|request| DescribeParameters::Response {
            descriptors: request.names.iter().map(|name| store.describe(name)).collect(),
        });
        self.set.answer(|request| SetParameters::Response {
            results: request.parameters.chunks(1).map(|one| store.set(one, apply)).collect(),
        });
        self.set_atomically.answer(|request| SetParametersAtomically::Response {
            result: store.set(&request.parameters, apply),
        });
    }
}

fn messages(values: &Values) -> Vec<Parameter> {
    let message =
        |(name, value): (&String, _)| Parameter { name: name.clone(), value: to_message(value) };
    values.iter().map(message).collect()
}

impl Store {
    fn get(&self, name: &str) -> &Value {
        self.values.get(name).unwrap_or(&Value::Null)
    }

    fn describe(&self, name: &str) -> ParameterDescriptor {
        let without_robot = name.split_once('.').map_or(name, |it| it.1);
        let known = [name, without_robot].into_iter().find_map(|it| self.descriptions.get(it));
        let other = if self.values.contains_key(name) { SCENARIO_KEY } else { "" };
        ParameterDescriptor {
            name: name.into(),
            description: known.map_or(other, String::as_str).into(),
            type_: to_message(self.get(name)).type_,
            read_only: !(self.is_changeable)(name),
            ..ParameterDescriptor::default()
        }
    }

    fn list(&self, request: &ListParameters::Request) -> ListParametersResult {
        let is_shallow =
            |rest: &str| request.depth == 0 || (rest.matches('.').count() as u64) < request.depth;
        let is_under = |name: &str, prefix: &str| {
            let rest = name.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('.'));
            name == prefix || rest.is_some_and(is_shallow)
        };
        let is_listed = |name: &&String| match request.prefixes.as_slice() {
            [] => is_shallow(name),
            prefixes => prefixes.iter().any(|prefix| is_under(name, prefix)),
        };
        let names: Vec<String> = self.values.keys().filter(is_listed).cloned().collect();
        let mut prefixes: Vec<String> =
            names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0.into())).collect();
        prefixes.sort();
        prefixes.dedup();
        ListParametersResult { names, prefixes }
    }

    fn set(&mut self, parameters: &[Parameter], apply: Apply) -> SetParametersResult {
        let result = self.changes(parameters).and_then(|changes| {
            if changes.is_empty() {
                return Ok(());
            }
            apply(&changes)?;
            let changed_parameters = messages(&changes);
            self.announce(ParameterEvent { changed_parameters, ..ParameterEvent::default() });
            self.values.extend(changes);
            Ok(())
        });
        SetParametersResult { successful: result.is_ok(), reason: result.err().unwrap_or_default() }
    }

    fn changes(&self, parameters: &[Parameter]) -> Result<Values, String> {
        // Any parameter may be given the value that it has, so that a node's own dump loads.
        let is_kept = |Parameter { name, value }: &&Parameter| {
            !(self.is_changeable)(name)
                && self.values.get(name).is_some_and(|it| is_same(it, value))
        };
        let change = |Parameter { name, value }: &Parameter| {
            let current =
                self.values.get(name).ok_or_else(|| unknown(name, &self.values).to_string())?;
            if !(self.is_changeable)(name) {
                return Err(format!("{name} can only be set at start-up"));
            }
            let value = replacement(current, value).map_err(|rule| format!("{name} {rule}"))?;
            Ok((name.clone(), value))
        };
        parameters.iter().filter(|it| !is_kept(it)).map(change).collect()
    }

    fn announce(&self, mut event: ParameterEvent) {
        event.node.clone_from(&self.node_name);
        event.stamp = r2r::Clock::to_builtin_time(&UNIX_EPOCH.elapsed().unwrap_or_default());
        // The change stands whether or not its announcement arrives.
        let _ = self.events.publish(&event);
    }
}

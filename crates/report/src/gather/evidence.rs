//! Whether a bag holds the whole of its run. One that does not can meet no requirement.

use std::collections::BTreeMap;

use headland_bag::{AT_GOAL_KEY, DURATION_KEY, STOPPED_KEY, TopicInfo};
use headland_model::time::{Nanos, seconds};

use super::{Span, TopicRate};
use crate::roles::Role;

/// A recorder may miss this much while it finds the topics, and at the end.
const MOST_MISSING_S: f64 = 0.1;
/// The diagnostics, which are the slowest of the topics that figures come from, come every second.
const LONGEST_SILENCE_S: f64 = 2.5;

/// Why a bag that spans `held_s` of simulated time is not all of its scenario's run, if it is not.
pub(super) fn shortfall(
    provenance: &BTreeMap<String, String>,
    held_s: f64,
    arrived: Option<Nanos>,
) -> Option<String> {
    if let Some(cause) = provenance.get(STOPPED_KEY) {
        return Some(format!("its run stopped early: {cause}"));
    }
    let at_goal_s = arrived.filter(|_| provenance.contains_key(AT_GOAL_KEY)).map(seconds);
    let planned_s = at_goal_s
        .or(planned_s(provenance))
        .filter(|planned_s| held_s < planned_s - MOST_MISSING_S)?;
    Some(format!(
        "it holds {held_s:.2} s of a scenario of {planned_s} s: the run was stopped or resumed, \
         or was not recorded from its start to its end"
    ))
}

/// Bags of version 0.1 have no [`DURATION_KEY`], but do have the scenario and its overrides.
fn planned_s(provenance: &BTreeMap<String, String>) -> Option<f64> {
    let stored = |key| provenance.get(key).map_or("", String::as_str);
    let document = |yaml| headland_load::document(yaml, DURATION_KEY.as_ref()).ok();
    let mut overrides = stored("overrides").lines().filter_map(|line| line.split_once('='));
    let overridden = overrides.rfind(|(key, _)| key.trim() == DURATION_KEY).map(|it| it.1);
    if let Some(value) = provenance.get(DURATION_KEY).map(String::as_str).or(overridden) {
        return document(value)?.read().ok();
    }
    let scenario = document(stored("scenario_yaml"))?;
    scenario.children().into_iter().find(|(key, _)| key == DURATION_KEY)?.1.read().ok()
}

/// For each role whose topic fell silent for long while the others went on, the words for that.
pub(super) fn silences(roles: &[(Role, TopicInfo)], rates: &[TopicRate]) -> Vec<(Role, String)> {
    let of_role = |(role, topic): &(Role, TopicInfo)| {
        let rate = rates.iter().find(|it| it.name == topic.name && it.type_name == topic.type_name);
        Some((*role, rate?, rate?.span?))
    };
    let heard: Vec<_> = roles.iter().filter_map(of_role).collect();
    let end_s = heard.iter().map(|(.., span)| span.end_s).fold(0.0, f64::max);
    let silence = |&(role, rate, span): &(Role, &TopicRate, Span)| {
        let within = rate.gaps.iter().copied().filter(|gap| gap.start_s < span.end_s);
        let mut gaps = within.chain([Span { start_s: span.end_s, end_s }]);
        let Span { start_s, end_s } = gaps.find(|gap| gap.length_s() > LONGEST_SILENCE_S)?;
        Some((role, format!("{} is silent from {start_s:.1} to {end_s:.1} s", rate.name)))
    };
    heard.iter().filter_map(silence).collect()
}

//! How often a topic was recorded, and when it was not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use headland_bag::TopicInfo;
use serde::Serialize;

use super::Span;
use super::timeline::Axis;

/// A gap is this many of a topic's usual periods, and at least [`SHORTEST_GAP_S`].
const GAP_PERIODS: f64 = 2.5;
const SHORTEST_GAP_S: f64 = 0.1;
/// A topic with fewer messages has no usual period.
const FEWEST_MESSAGES: u64 = 10;
/// Messages that are sent when something happens, so that silence is no fault.
const EVENTS: [&str; 9] = [
    headland_messages::Collisions::TYPE_NAME,
    "action_msgs/msg/GoalStatusArray",
    "lifecycle_msgs/msg/TransitionEvent",
    "nav2_msgs/msg/BehaviorTreeLog",
    "nav_msgs/msg/Path",
    "rcl_interfaces/msg/Log",
    "rcl_interfaces/msg/ParameterEvent",
    "rosbag2_interfaces/msg/WriteSplitEvent",
    "rosgraph_msgs/msg/Log",
];
/// Only this many of the longest silences can be gaps.
const MOST_GAPS: usize = 1000;

#[derive(Serialize)]
pub(crate) struct TopicRate {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub count: u64,
    pub rate_hz: Option<f64>,
    pub gaps: Vec<Span>,
    #[serde(skip)]
    pub span: Option<Span>,
}

#[derive(Default)]
pub(super) struct Counter {
    count: u64,
    span_nanos: Option<(i64, i64)>,
    /// The length and start of each of the longest silences.
    silences: BinaryHeap<Reverse<(i64, i64)>>,
}

impl Counter {
    /// Returns how many came before.
    pub(super) fn count(&mut self, time_nanos: i64) -> u64 {
        let (first, last) = self.span_nanos.unwrap_or((time_nanos, time_nanos));
        self.span_nanos = Some((first.min(time_nanos), last.max(time_nanos)));
        let silence = Reverse((time_nanos.saturating_sub(last), last));
        if self.silences.len() < MOST_GAPS {
            self.silences.extend((self.count > 0).then_some(silence));
        } else if let Some(mut shortest) =
            self.silences.peek_mut().filter(|it| it.0.0 < silence.0.0)
        {
            *shortest = silence;
        }
        self.count += 1;
        self.count - 1
    }

    pub(super) fn last_nanos(&self) -> Option<i64> {
        self.span_nanos.map(|(_, last)| last)
    }

    pub(super) fn finish(self, topic: &TopicInfo, axis: &Axis, end_s: f64) -> TopicRate {
        let on_axis = |(start, end)| Span { start_s: axis.time_s(start), end_s: axis.time_s(end) };
        let span = self.span_nanos.map(on_axis);
        let rate_hz = span.map(|span| (self.count - 1) as f64 / span.length_s());
        let mut gaps = Vec::new();
        let is_periodic =
            self.count >= FEWEST_MESSAGES && !EVENTS.contains(&topic.type_name.as_str());
        if let Some(span) = span.filter(|_| is_periodic) {
            let silences = self.silences.into_sorted_vec().into_iter();
            gaps.extend(
                silences
                    .map(|Reverse((length, start))| on_axis((start, start.saturating_add(length)))),
            );
            let period_s = usual_period_s(&gaps, span.length_s(), self.count - 1);
            gaps.push(Span { start_s: span.end_s, end_s });
            gaps.retain(|gap| gap.length_s() > SHORTEST_GAP_S.max(GAP_PERIODS * period_s));
            gaps.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
        }
        let TopicInfo { name, type_name, .. } = topic.clone();
        let rate_hz = rate_hz.filter(|it| it.is_finite());
        TopicRate { name, type_name, count: self.count, rate_hz, gaps, span }
    }
}

/// The mean period without the longest tenth of the silences, which are given longest first.
fn usual_period_s(silences: &[Span], total_s: f64, periods: u64) -> f64 {
    let longest = &silences[..silences.len().min(periods.div_ceil(10) as usize)];
    let rest_s = total_s - longest.iter().map(Span::length_s).sum::<f64>();
    rest_s / (periods - longest.len() as u64) as f64
}

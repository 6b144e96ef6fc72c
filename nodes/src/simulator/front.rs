//! What the simulation says, put on ROS topics and in the node's bag.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use headland_messages::{DiagnosticArray, DiagnosticStatus, Header, Level, Message};
use headland_model::time::Nanos;
use headland_session::{
    BadInput, BagSink, Error, Event, Layout, Outlet, Payload, Ruling, Topic, TopicInfo,
    is_bad_input,
};

use super::inputs::Inputs;
use crate::parameters::Values;
use crate::ros::Ros;
use crate::topics::Publishers;

const LINK_REPORT_PERIOD: Duration = Duration::from_secs(1);

pub(super) struct Front<'a> {
    pub(super) ros: &'a mut Ros,
    pub(super) inputs: Inputs,
    /// The last layout's, with the node's own, until they are taken.
    pub(super) parameters: Option<Values>,
    /// Each `Stepped` event, until it is taken.
    pub(super) progress: Vec<Event>,
    /// The run is over, perhaps with a failure.
    pub(super) end: Option<Option<String>>,
    /// How it did then, if it has requirements.
    pub(super) ruling: Option<Ruling>,
    /// The last layout's, for a recorder that asks.
    pub(super) provenance: BTreeMap<String, String>,
    own_parameters: Values,
    publishers: Publishers,
    /// The topics that the simulation was last told have subscribers.
    audience: Option<Vec<String>>,
    record: String,
    bag: Option<BagSink>,
    /// When a lost server was last reported.
    link_reported: Option<Instant>,
    has_warned_of_clock: bool,
    /// Of the last message on `/clock`.
    pub(super) clock: Nanos,
    /// That topic's place among the publishers.
    clock_topic: Option<usize>,
    /// Of the last message.
    time: Nanos,
}

impl<'a> Front<'a> {
    /// `record` is a new bag's folder, or empty.
    pub(super) fn new(ros: &'a mut Ros, own_parameters: Values, record: String) -> Self {
        let (inputs, parameters, progress, end, publishers, time) = Default::default();
        let (audience, bag, link_reported) = (None, None, None);
        Front {
            ros,
            inputs,
            parameters,
            progress,
            end,
            ruling: None,
            provenance: BTreeMap::new(),
            own_parameters,
            publishers,
            audience,
            record,
            bag,
            link_reported,
            has_warned_of_clock: false,
            clock: 0,
            clock_topic: None,
            time,
        }
    }

    /// The topics that have subscribers, unless they are the same as last time.
    pub(super) fn changed_audience(&mut self) -> Option<Vec<String>> {
        let heard = self.publishers.heard();
        if self.audience.as_ref().is_some_and(|known| known.iter().eq(heard.iter().copied())) {
            return None;
        }
        Some(self.audience.insert(heard.into_iter().cloned().collect()).clone())
    }

    /// Whether the node itself publishes this topic, once both are remapped.
    pub(super) fn publishes(&self, topic: &str) -> bool {
        let topic = self.ros.resolve(topic);
        self.publishers.names().any(|name| self.ros.resolve(name) == topic)
    }

    /// Two simulators on one domain make every other node's time jump to and fro.
    pub(super) fn check_clock(&mut self) -> Result<()> {
        if !self.has_warned_of_clock && self.clock_topic.is_some() {
            let topic = self.ros.resolve("/clock");
            self.has_warned_of_clock =
                self.ros.node.get_publishers_info_by_topic(&topic, false)?.len() > 1;
            if self.has_warned_of_clock {
                self.ros.warn(&format!(
                    "another node publishes {topic} too; give each simulator its own ROS_DOMAIN_ID"
                ));
            }
        }
        Ok(())
    }

    /// Keeps `/diagnostics` alive while the server cannot.
    pub(super) fn report_link(&mut self, trouble: Option<&str>, now: Instant) -> Result<()> {
        let is_due = |reported| trouble.is_none() || now - reported >= LINK_REPORT_PERIOD;
        if !self.link_reported.map_or(trouble.is_some(), is_due) {
            return Ok(());
        }
        self.link_reported = trouble.map(|_| now);
        let status = vec![DiagnosticStatus {
            level: if trouble.is_some() { Level::Error } else { Level::Ok },
            name: "simulator: link".into(),
            message: trouble.unwrap_or("OK").into(),
            hardware_id: "simulator".into(),
            values: Vec::new(),
        }];
        let time = self.time;
        let message = Message::from(DiagnosticArray { header: Header::new(time, ""), status });
        let topic = self.publishers.names().position(|name| name == "/diagnostics");
        topic.map_or(Ok(()), |topic| self.publish(topic, time, &message.encode()))
    }

    pub(super) fn close(&mut self) -> Result<()> {
        self.bag.take().map_or(Ok(()), |bag| Ok(bag.finish(self.end.clone().flatten())?))
    }

    fn publish(&mut self, topic: usize, time: Nanos, cdr: &[u8]) -> Result<()> {
        self.time = time;
        if self.clock_topic == Some(topic) {
            self.clock = time;
        }
        self.publishers.publish(topic, cdr)?;
        self.bag.as_mut().map_or(Ok(()), |bag| Ok(bag.write(topic, time, cdr)?))
    }

    fn lay_out(&mut self, layout: Layout) -> Result<()> {
        let Layout { topics, mut subscriptions, mut parameters, provenance } = layout;
        self.provenance.clone_from(&provenance);
        let topic = |TopicInfo { name, type_name, latched }| {
            let schema = Message::schema(&type_name);
            let schema =
                schema.with_context(|| format!("{name} has the unknown type {type_name}"))?;
            Ok(Topic { name, type_name: schema.name, latched })
        };
        let topics: Vec<Topic> = topics.into_iter().map(topic).collect::<Result<_>>()?;
        let is_first = self.publishers.names().next().is_none();
        if is_first {
            topics.iter().try_for_each(|topic| self.ros.check_length(&topic.name))?;
        }
        self.publishers.set_topics(self.ros, &topics)?;
        self.audience = None;
        self.clock_topic = topics.iter().position(|it| it.name == "/clock");

        // What is refused at the start is left out later, so that a request cannot end the node.
        let published: Vec<String> = topics.iter().map(|it| self.ros.resolve(&it.name)).collect();
        let check = |topic: &str| match published.contains(&self.ros.resolve(topic)) {
            true => Err(BadInput::new(echo(topic))),
            false => self.ros.check_length(topic),
        };
        if is_first {
            subscriptions.iter().try_for_each(|it| check(&it.name))?;
        }
        let warn = |refusal: &BadInput| self.ros.warn(&refusal.to_string());
        subscriptions.retain(|it| check(&it.name).inspect_err(warn).is_ok());
        self.inputs.set_topics(self.ros, subscriptions)?;

        if let Some(bag) = &mut self.bag {
            bag.set_topics(&topics)?;
        } else if !self.record.is_empty() {
            let (folder, namespace) = (Path::new(&self.record), self.ros.node.namespace()?);
            self.bag = Some(BagSink::create(folder, &topics, &namespace, provenance)?);
            self.ros.info(&format!("recording to {}", folder.display()));
        }
        parameters.extend(self.own_parameters.clone());
        self.parameters = Some(parameters);
        Ok(())
    }
}

/// Why the node will not subscribe to a topic of its own.
pub(super) fn echo(topic: &str) -> String {
    format!("the simulator would hear itself on {topic}: give it a namespace, or remap one side")
}

/// The node's own error, as one that ends the session.
fn ending(error: anyhow::Error) -> Error {
    let words = format!("{error:#}");
    if is_bad_input(error.as_ref()) {
        BadInput::new(words).into()
    } else {
        Error::Other(words.into())
    }
}

impl Outlet for Front<'_> {
    fn deliver(&mut self, topic: usize, time: Nanos, payload: Payload) -> Result<(), Error> {
        self.publish(topic, time, payload.into_cdr()).map_err(ending)
    }

    fn event(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Layout(layout) => self.lay_out(layout).map_err(ending)?,
            Event::Stepped { .. } => self.progress.push(event),
            Event::Info(text) => self.ros.info(&text),
            Event::Warning(text) => self.ros.warn(&text),
            Event::Error(text) => self.ros.error(&text),
            Event::End { error, ruling, .. } => (self.end, self.ruling) = (Some(error), ruling),
        }
        Ok(())
    }
}

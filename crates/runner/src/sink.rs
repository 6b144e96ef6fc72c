//! Where encoded messages go.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use headland_bag::{Options, Qos, TopicId, Writer};
use headland_messages::Message;
use headland_model::time::Nanos;

use crate::{BadInput, Topic};

/// A topic is given as its index in [`crate::Runner::topics`].
pub trait Sink {
    /// Whether anyone would receive this topic now.
    fn listens_to(&self, _topic: usize) -> bool {
        true
    }

    fn deliver(&mut self, topic: usize, time: Nanos, cdr: &[u8]) -> Result<()>;
}

/// A sink that may be turned off.
impl<S: Sink> Sink for Option<S> {
    fn listens_to(&self, topic: usize) -> bool {
        self.as_ref().is_some_and(|sink| sink.listens_to(topic))
    }

    fn deliver(&mut self, topic: usize, time: Nanos, cdr: &[u8]) -> Result<()> {
        self.as_mut().map_or(Ok(()), |sink| sink.deliver(topic, time, cdr))
    }
}

/// Writes every topic to a rosbag2 folder.
pub struct Bag {
    writer: Writer,
    ids: Vec<TopicId>,
}

impl Bag {
    /// Relative topic names are put in `namespace`. `provenance` is stored as custom data.
    pub fn create(
        folder: &Path,
        topics: &[Topic],
        namespace: &str,
        provenance: BTreeMap<String, String>,
    ) -> Result<Self> {
        let options = Options { custom_data: provenance, ..Options::default() };
        let mut writer = Writer::create(folder, options).map_err(BadInput::new)?;
        let add = |topic: &Topic| {
            let schema = Message::schema(topic.type_name).context("a topic has an unknown type")?;
            let qos = Qos { reliable: true, transient_local: topic.latched, depth: topic.depth() };
            let name = crate::qualified(namespace, &topic.name);
            Ok(writer.add_topic(headland_bag::Topic::new(name, schema, qos))?)
        };
        let ids = topics.iter().map(add).collect::<Result<_>>()?;
        Ok(Self { writer, ids })
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}

impl Sink for Bag {
    fn deliver(&mut self, topic: usize, time: Nanos, cdr: &[u8]) -> Result<()> {
        Ok(self.writer.write(self.ids[topic], time, cdr)?)
    }
}

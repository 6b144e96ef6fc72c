//! Publishers and subscriptions that carry CDR as it is, so that nothing is converted twice.

use anyhow::{Context, Result};
use headland_messages::Message;
use headland_runner::{Sink, Topic};
use r2r::{PublisherUntyped, QosProfile};

use crate::ros::{Queue, Ros};

/// One publisher for each topic, in the order given.
pub(crate) struct Publishers(Vec<PublisherUntyped>);

impl Publishers {
    pub(crate) fn new(ros: &mut Ros, topics: &[Topic]) -> Result<Self> {
        let create = |topic: &Topic| {
            // Keeping only the last few is what stops a stalled subscriber from holding the node up.
            let qos = QosProfile::default().reliable().keep_last(topic.depth());
            let qos = if topic.latched { qos.transient_local() } else { qos };
            let publisher = ros.node.create_publisher_untyped(&topic.name, topic.type_name, qos);
            publisher.with_context(|| format!("cannot publish {}", topic.name))
        };
        topics.iter().map(create).collect::<Result<_>>().map(Self)
    }
}

impl Sink for Publishers {
    fn listens_to(&self, topic: usize) -> bool {
        self.0[topic].get_inter_process_subscription_count().is_ok_and(|count| count > 0)
    }

    fn deliver(&mut self, topic: usize, _time_nanos: i64, cdr: &[u8]) -> Result<()> {
        self.0[topic].publish_raw(cdr).context("cannot publish")
    }
}

pub(crate) struct Subscription {
    topic: String,
    type_name: &'static str,
    queue: Queue<Vec<u8>>,
}

impl Subscription {
    pub(crate) fn new(
        node: &mut r2r::Node,
        topic: &str,
        type_name: &'static str,
        qos: QosProfile,
    ) -> Result<Self> {
        let stream = node.subscribe_raw(topic, type_name, qos);
        let queue = Queue::new(stream.with_context(|| format!("cannot subscribe to {topic}"))?);
        Ok(Self { topic: topic.into(), type_name, queue })
    }

    /// The next message. One that cannot be read is dropped with a warning.
    pub(crate) fn pop(&mut self, ros: &Ros) -> Option<Message> {
        loop {
            match Message::decode(self.type_name, &self.queue.pop()?) {
                Ok(message) => return Some(message),
                Err(error) => {
                    ros.warn(&format!("a message on {} was dropped: {error}", self.topic))
                }
            }
        }
    }
}

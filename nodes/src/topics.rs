//! Publishers and subscriptions that carry CDR as it is, so that nothing is converted twice.

use anyhow::{Context, Result};
use headland_messages::Message;
use headland_runner::Topic;
use r2r::{PublisherUntyped, QosProfile};

use crate::ros::{Queue, Ros};

/// One publisher for each topic, in the order given.
#[derive(Default)]
pub(crate) struct Publishers(Vec<(Topic, PublisherUntyped)>);

impl Publishers {
    /// A topic that was there before keeps its publisher, and so its subscribers.
    pub(crate) fn set_topics(&mut self, ros: &mut Ros, topics: &[Topic]) -> Result<()> {
        for (_, gone) in self.0.extract_if(.., |(topic, _)| !topics.contains(topic)) {
            ros.node.destroy_publisher_untyped(gone);
        }
        let mut before = std::mem::take(&mut self.0).into_iter().peekable();
        for topic in topics {
            let kept = before.next_if(|(known, _)| known == topic);
            self.0.push(kept.map_or_else(|| Self::create(ros, topic), Ok)?);
        }
        before.for_each(|(_, reordered)| ros.node.destroy_publisher_untyped(reordered));
        Ok(())
    }

    fn create(ros: &mut Ros, topic: &Topic) -> Result<(Topic, PublisherUntyped)> {
        // Keeping only the last few is what stops a stalled subscriber from holding the node up.
        let qos = QosProfile::default().reliable().keep_last(topic.depth());
        let qos = if topic.latched { qos.transient_local() } else { qos };
        let publisher = ros.node.create_publisher_untyped(&topic.name, topic.type_name, qos);
        Ok((topic.clone(), publisher.with_context(|| format!("cannot publish {}", topic.name))?))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|(topic, _)| &topic.name)
    }

    /// The names of those that have a subscriber.
    pub(crate) fn heard(&self) -> Vec<&String> {
        let is_heard = |it: &PublisherUntyped| {
            it.get_inter_process_subscription_count().is_ok_and(|count| count > 0)
        };
        self.0.iter().filter(|(_, publisher)| is_heard(publisher)).map(|(it, _)| &it.name).collect()
    }

    pub(crate) fn publish(&self, topic: usize, cdr: &[u8]) -> Result<()> {
        self.0[topic].1.publish_raw(cdr).context("cannot publish")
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

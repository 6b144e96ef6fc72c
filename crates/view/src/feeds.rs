//! The latest message of each topic that the page shows, for one robot.

use std::sync::Arc;

use headland_messages::Wire;
use headland_runner::Runner;
use headland_sim::{Channel, ChannelKind, Output};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Feed {
    Colour,
    Depth,
    Lidar,
    Contacts,
    Battery,
    Command,
    Diagnostics,
}

#[derive(Clone)]
struct Slot {
    feed: Feed,
    topic: usize,
    cdr: Option<Arc<[u8]>>,
}

/// Empty while nobody watches.
#[derive(Clone, Default)]
pub(crate) struct Feeds {
    slots: Vec<Slot>,
}

fn feed_of(channel: &Channel) -> Option<Feed> {
    Some(match channel.kind {
        ChannelKind::Sensor { output: Output::Colour, .. } => Feed::Colour,
        ChannelKind::Sensor { output: Output::Depth, .. } => Feed::Depth,
        ChannelKind::Sensor { output: Output::Points, .. } => Feed::Lidar,
        ChannelKind::Contacts => Feed::Contacts,
        ChannelKind::Battery => Feed::Battery,
        ChannelKind::Command => Feed::Command,
        ChannelKind::Diagnostics => Feed::Diagnostics,
        _ => return None,
    })
}

impl Feeds {
    /// Listens to the first sensor of each kind on this robot.
    pub(crate) fn follow(&mut self, runner: &Runner, robot: Option<usize>) {
        let before = std::mem::take(&mut self.slots);
        for (topic, it) in runner.topics().iter().enumerate() {
            let channel = &runner.simulation.channels()[it.channel];
            let is_own = channel.robot.is_none() || channel.robot == robot;
            if let Some(feed) = feed_of(channel).filter(|&feed| is_own && !self.has(feed)) {
                let kept = before.iter().find(|slot| (slot.feed, slot.topic) == (feed, topic));
                self.slots.push(Slot { feed, topic, cdr: kept.and_then(|slot| slot.cdr.clone()) });
            }
        }
    }

    pub(crate) fn has(&self, feed: Feed) -> bool {
        self.slots.iter().any(|slot| slot.feed == feed)
    }

    pub(crate) fn listens_to(&self, topic: usize) -> bool {
        self.slots.iter().any(|slot| slot.topic == topic)
    }

    pub(crate) fn keep(&mut self, topic: usize, cdr: &[u8]) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.topic == topic) {
            slot.cdr = Some(cdr.into());
        }
    }

    pub(crate) fn latest<T: Wire>(&self, feed: Feed) -> Option<T> {
        let slot = self.slots.iter().find(|slot| slot.feed == feed)?;
        headland_messages::decode(slot.cdr.as_ref()?).ok()
    }
}

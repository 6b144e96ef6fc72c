//! `cmd_vel`, which is a Twist up to Jazzy and a TwistStamped from Kilted on.
//!
//! One process cannot hold both types on a topic, and r2r ends a subscription only with its node.
//! So these subscriptions live in a hidden node, which is made anew when the publishers' type changes.

use std::time::Duration;

use anyhow::Result;
use headland_messages::{Message, Twist, TwistStamped};

use super::commands::QOS;
use crate::ros::{Ros, context};
use crate::topics::Subscription;

pub(super) struct AnyTwist {
    /// Each topic's resolved name, and the type subscribed to.
    topics: Vec<(String, &'static str)>,
    subscribed: Option<(r2r::Node, Vec<Subscription>)>,
    has_warned: bool,
}

impl AnyTwist {
    pub(super) fn new(ros: &Ros, topics: &[String]) -> Result<Self> {
        let (namespace, node) = (ros.node.namespace()?, ros.node.name()?);
        let arguments: Vec<String> = std::env::args().collect();
        let resolve = |topic| crate::remapping::resolve(topic, &namespace, &node, &arguments);
        let topics = topics.iter().map(|topic| (resolve(topic), Twist::TYPE_NAME)).collect();
        let mut this = Self { topics, subscribed: None, has_warned: false };
        this.subscribe(ros)?;
        Ok(this)
    }

    /// Changes type on each topic whose publishers all have the other one.
    pub(super) fn follow_publishers(&mut self, ros: &Ros) -> Result<()> {
        let mut has_changed = false;
        for (topic, current) in &mut self.topics {
            let other = match *current {
                Twist::TYPE_NAME => TwistStamped::TYPE_NAME,
                _ => Twist::TYPE_NAME,
            };
            let publishers = ros.node.get_publishers_info_by_topic(topic, false)?;
            let is_published = |name: &str| publishers.iter().any(|info| info.topic_type == name);
            if is_published(other) && !is_published(current) {
                ros.info(&format!("{topic} is now read as {other}"));
                (*current, has_changed) = (other, true);
            } else if is_published(other) && !std::mem::replace(&mut self.has_warned, true) {
                ros.warn(&format!("{topic} has publishers of two types; only {current} is read"));
            }
        }
        if has_changed { self.subscribe(ros) } else { Ok(()) }
    }

    /// The next message on each topic that has one, with the topic's index.
    pub(super) fn receive(&mut self, ros: &Ros) -> Vec<(usize, Message)> {
        let Some((node, subscriptions)) = &mut self.subscribed else { return Vec::new() };
        node.spin_once(Duration::ZERO);
        let next =
            |(index, subscription): (_, &mut Subscription)| Some((index, subscription.pop(ros)?));
        subscriptions.iter_mut().enumerate().filter_map(next).collect()
    }

    fn subscribe(&mut self, ros: &Ros) -> Result<()> {
        self.subscribed = None;
        if self.topics.is_empty() {
            return Ok(());
        }
        let mut node =
            r2r::Node::create(context()?, &format!("_{}_cmd_vel", ros.node.name()?), "")?;
        let subscriptions = (self.topics.iter())
            .map(|(topic, type_name)| Subscription::new(&mut node, topic, type_name, QOS))
            .collect::<Result<_>>()?;
        self.subscribed = Some((node, subscriptions));
        Ok(())
    }
}

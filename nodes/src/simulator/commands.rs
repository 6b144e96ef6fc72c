//! The topics that drive the robots.

use anyhow::Result;
use headland_messages::{Twist, TwistStamped};
use headland_model::scenario::Model;
use headland_model::settings::TwistType;
use headland_sim::Simulation;
use r2r::QosProfile;

use super::twist::AnyTwist;
use crate::ros::Ros;
use crate::topics::Subscription;

/// Best effort, which hears reliable and best-effort publishers alike.
pub(super) const QOS: QosProfile = QosProfile::default().best_effort().keep_last(10);

pub(super) struct Commands {
    /// Each with its robot.
    fixed: Vec<(usize, Subscription)>,
    /// One topic for each robot, or none.
    any_twist: AnyTwist,
    has_warned: bool,
}

impl Commands {
    pub(super) fn new(ros: &mut Ros, model: &Model) -> Result<Self> {
        let (mut fixed, mut any_twist) = (Vec::new(), Vec::new());
        for robot in 0..model.actors.len() {
            for (topic, type_name) in headland_runner::command_topics(model, robot) {
                let type_name = match (type_name, model.settings.commands.twist) {
                    (Twist::TYPE_NAME, TwistType::Auto) => {
                        any_twist.push(topic);
                        continue;
                    }
                    (Twist::TYPE_NAME, TwistType::Stamped) => TwistStamped::TYPE_NAME,
                    _ => type_name,
                };
                fixed.push((robot, Subscription::new(&mut ros.node, &topic, type_name, QOS)?));
            }
        }
        Ok(Self { fixed, any_twist: AnyTwist::new(ros, &any_twist)?, has_warned: false })
    }

    pub(super) fn follow_publishers(&mut self, ros: &Ros) -> Result<()> {
        self.any_twist.follow_publishers(ros)
    }

    /// Gives the simulation what the last spin brought, and says whether that was anything.
    pub(super) fn pass_on(&mut self, ros: &Ros, simulation: &mut Simulation) -> bool {
        let mut received = self.any_twist.receive(ros);
        let next = |(robot, subscription): &mut (usize, Subscription)| {
            Some((*robot, subscription.pop(ros)?))
        };
        received.extend(self.fixed.iter_mut().filter_map(next));
        let has_any = !received.is_empty();
        for (robot, message) in received {
            if let Err(cause) = headland_runner::command(simulation, robot, message)
                && !std::mem::replace(&mut self.has_warned, true)
            {
                ros.warn(cause);
            }
        }
        has_any
    }
}

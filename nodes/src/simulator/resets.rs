//! Tells other nodes that the clock has gone back. A filter would ignore all data until it caught up.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use headland_model::time::Nanos;
use r2r::std_srvs::srv::Empty;
use r2r::{Client, QosProfile};

use crate::ros::Ros;

/// For the messages from before the reset to reach those nodes first.
const DELAY: Duration = Duration::from_millis(300);

pub(super) struct Resets {
    clients: Vec<Client<Empty::Service>>,
    clock: Nanos,
    due: Option<Instant>,
}

impl Resets {
    pub(super) fn new(ros: &mut Ros, services: &[String]) -> Result<Self> {
        let client = |name: &String| {
            let client = ros.node.create_client(name, QosProfile::services_default());
            client.with_context(|| format!("reset_services: cannot call `{name}`"))
        };
        let clients = services.iter().map(client).collect::<Result<_>>()?;
        Ok(Resets { clients, clock: 0, due: None })
    }

    /// Takes the time of the last message on `/clock`.
    pub(super) fn follow(&mut self, clock: Nanos, now: Instant) -> Result<()> {
        if clock < std::mem::replace(&mut self.clock, clock) {
            self.due = Some(now + DELAY);
        }
        if self.due.take_if(|due| *due <= now).is_some() {
            for client in &self.clients {
                // The request leaves at once, and its reply says nothing.
                drop(client.request(&Empty::Request {})?);
            }
        }
        Ok(())
    }
}

//! What every front end shares: it names the simulation's channels, encodes each message once, and
//! hands the bytes to sinks.

mod command;
mod exit;
mod names;
mod pacer;
mod sink;
mod source;
mod topic;

use std::num::NonZeroUsize;
use std::ops::Range;

use anyhow::Result;
use headland_model::scenario::Model;
use headland_sim::{Simulation, StartError};

pub use command::command;
pub use exit::{BadInput, exit_code, stop_on_signal};
pub use names::{command_topics, qualified, sensor_topic};
pub use pacer::Pacer;
pub use sink::{Bag, Sink};
pub use source::Source;
pub use topic::Topic;

/// One for each core that this process may use.
pub fn default_threads() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

pub struct Runner {
    pub simulation: Simulation,
    topics: Vec<Topic>,
    /// Each channel's part of `topics`.
    topics_of: Vec<Range<usize>>,
    counts: Vec<u64>,
    cdr: Vec<u8>,
}

impl Runner {
    /// `threads` render the lidars and cameras.
    pub fn new(model: Model, threads: NonZeroUsize) -> Result<Self> {
        let simulation = Simulation::new(model, threads.get()).map_err(|error| match error {
            StartError::Threads(_) => anyhow::Error::from(error),
            _ => BadInput::new(error).into(),
        })?;
        let topics = topic::topics(simulation.model(), simulation.channels())?;
        let first = |channel| topics.partition_point(|topic| topic.channel < channel);
        let channels = 0..simulation.channels().len();
        let topics_of = channels.map(|channel| first(channel)..first(channel + 1)).collect();
        Ok(Self { simulation, counts: vec![0; topics.len()], topics, topics_of, cdr: Vec::new() })
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// How many messages each topic has carried.
    pub fn counts(&self) -> impl Iterator<Item = (&Topic, u64)> {
        self.topics.iter().zip(self.counts.iter().copied())
    }

    /// Advances one step. What it published is delivered even if it failed.
    pub fn step(&mut self, sinks: &mut [&mut dyn Sink]) -> Result<()> {
        let outcome = self.simulation.step();
        self.deliver(sinks)?;
        Ok(outcome?)
    }

    /// Ends the run, and delivers the samples that were still on their way.
    pub fn finish(&mut self, sinks: &mut [&mut dyn Sink]) -> Result<()> {
        let outcome = self.simulation.finish();
        self.deliver(sinks)?;
        Ok(outcome?)
    }

    /// Delivers what has been published: before the first step, the robots' fixed descriptions.
    pub fn deliver(&mut self, sinks: &mut [&mut dyn Sink]) -> Result<()> {
        for publication in self.simulation.drain() {
            publication.message.encode_into(&mut self.cdr);
            for topic in self.topics_of[publication.channel].clone() {
                self.counts[topic] += 1;
                for sink in sinks.iter_mut() {
                    sink.deliver(topic, publication.time, &self.cdr)?;
                }
            }
        }
        Ok(())
    }

    /// Until the next call, the simulation skips the work for each topic that no sink listens to.
    pub fn skip_unheard(&mut self, sinks: &[&mut dyn Sink]) {
        for (channel, topics) in self.topics_of.iter().enumerate() {
            let is_heard = |topic: usize| {
                self.topics[topic].latched || sinks.iter().any(|sink| sink.listens_to(topic))
            };
            self.simulation.set_wanted(channel, topics.clone().any(is_heard));
        }
    }
}

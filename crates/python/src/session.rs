//! A simulation with the latest message of each topic, and nothing of Python.

use anyhow::{Result, ensure};
use headland_messages::Message;
use headland_model::scenario::Model;
use headland_runner::{BadInput, Runner, Topic, qualified};
use headland_sim::{ChannelKind, Simulation, Snapshot};

pub(crate) struct Session {
    pub runner: Runner,
    is_wanted: Vec<bool>,
    /// By channel.
    latest: Vec<Option<Message>>,
    /// It stands until a reset or a restore.
    failure: Option<String>,
}

impl Session {
    /// Without `topics`, all are computed but `/tf`, which costs the most and tells the least.
    pub(crate) fn new(runner: Runner, topics: Option<&[String]>) -> Result<Session> {
        let channels = runner.simulation.channels().iter();
        let is_wanted = channels.map(|it| topics.is_none() && it.kind != ChannelKind::Tf).collect();
        let mut session = Session { runner, is_wanted, latest: Vec::new(), failure: None };
        for name in topics.unwrap_or_default() {
            let channel = session.topic(name)?.channel;
            session.is_wanted[channel] = true;
        }
        session.begin();
        Ok(session)
    }

    pub(crate) fn simulation(&mut self) -> &mut Simulation {
        &mut self.runner.simulation
    }

    pub(crate) fn step(&mut self, steps: u64) -> Result<(), String> {
        for _ in 0..steps {
            if self.failure.is_some() {
                break;
            }
            let outcome = self.runner.feed().and_then(|()| Ok(self.runner.simulation.step()?));
            self.failure = outcome.err().map(|error| format!("{error:#}"));
            self.collect();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Refuses a model with other topics, and then starts the old one again.
    pub(crate) fn load(&mut self, model: Model) -> Result<()> {
        let (old, topics) = (self.runner.simulation.model().clone(), self.runner.topics().to_vec());
        self.runner.change(|simulation| simulation.load(model)).map_err(BadInput::new)?;
        let is_same = self.runner.topics() == topics;
        if !is_same {
            self.runner.change(|simulation| simulation.load(old))?;
        }
        self.begin();
        let cause = "the scenario's files now give other topics: make a new Simulation";
        ensure!(is_same, BadInput::new(cause));
        Ok(())
    }

    pub(crate) fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let restored =
            self.runner.change(|simulation| simulation.restore(Snapshot::read(bytes)?, &[]));
        restored.map_err(|cause| BadInput::new(format!("cannot restore the snapshot: {cause}")))?;
        self.begin();
        Ok(())
    }

    pub(crate) fn latest(&self, name: &str) -> Result<Option<&Message>> {
        let channel = self.topic(name)?.channel;
        let refusal = BadInput::new(format!("{name} is not computed: list it in `topics`"));
        ensure!(self.is_wanted[channel], refusal);
        Ok(self.latest[channel].as_ref())
    }

    fn topic(&self, name: &str) -> Result<&Topic, BadInput> {
        let topics = self.runner.topics();
        let is_it = |it: &&Topic| it.name.trim_start_matches('/') == name.trim_start_matches('/');
        topics.iter().find(is_it).ok_or_else(|| {
            let names: Vec<String> = topics.iter().map(|it| qualified("", &it.name)).collect();
            BadInput::new(format!("there is no topic {name}; there are {}", names.join(", ")))
        })
    }

    fn begin(&mut self) {
        for (channel, &is_wanted) in self.is_wanted.iter().enumerate() {
            self.runner.simulation.set_wanted(channel, is_wanted);
        }
        (self.latest, self.failure) = (vec![None; self.is_wanted.len()], None);
        self.collect();
    }

    fn collect(&mut self) {
        for publication in self.runner.simulation.drain() {
            self.latest[publication.channel] = Some(publication.message);
        }
    }
}

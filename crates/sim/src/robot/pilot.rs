//! A controller in a robot's seat.

use headland_messages::Message;
use headland_model::component::{Blueprint, SpecError};
use headland_model::section::{Section, SectionError};
use headland_model::time::{NANOS_PER_SECOND, Nanos};

use crate::channel::ChannelId;
use crate::controller::{self, AnyController, ControllerSetup, Progress};

/// The sensors have this long to start before a pilot that waits is warned of.
const START_UP: Nanos = 2 * NANOS_PER_SECOND;

pub(crate) struct PilotState {
    kind: String,
    pub(crate) controller: Box<dyn AnyController>,
    /// Each channel that it reads, and what it calls that.
    pub(crate) reads: Vec<(ChannelId, String)>,
    pub(super) rate_hz: f64,
    seated: Nanos,
    /// What keeps it from its job, as of its last tick.
    pub(super) trouble: Option<String>,
}

impl PilotState {
    pub(super) fn new(
        plan: &Blueprint,
        setup: &mut ControllerSetup,
        seated: Nanos,
    ) -> Result<PilotState, SpecError> {
        let controller = controller::make(plan, setup)?;
        let (reads, rate_hz) = (std::mem::take(&mut setup.reads), setup.rate_hz);
        if !(1e-3..=1e9).contains(&rate_hz) {
            return Err(format!("its rate is at least 0.001 Hz, not {rate_hz}").into());
        }
        Ok(PilotState {
            kind: plan.kind.clone(),
            controller,
            reads,
            rate_hz,
            seated,
            trouble: None,
        })
    }

    /// Shows it those of these messages that it reads. Returns whether there were any.
    pub(super) fn observe(&mut self, time: Nanos, messages: &[(ChannelId, Message)]) -> bool {
        let mut has_read = false;
        for (channel, message) in messages {
            for (_, topic) in self.reads.iter().filter(|read| read.0 == *channel) {
                self.controller.observe(time, topic, message);
                has_read = true;
            }
        }
        has_read
    }

    pub(super) fn progress(&self, time: Nanos) -> Progress {
        match self.controller.progress() {
            Progress::Stalled(_) if time - self.seated < START_UP => Progress::Working,
            progress => progress,
        }
    }

    pub(super) fn store(&self) -> Section {
        let trouble = self.trouble.as_ref().map(|it| Section::new("trouble", it));
        let parts = [self.controller.store("controller")].into_iter().chain(trouble).collect();
        Section { kind: self.kind.clone(), parts, ..Section::new("pilot", &self.seated) }
    }

    /// After a pilot of another kind, it starts fresh.
    pub(super) fn restore(&mut self, stored: &Section) -> Result<(), SectionError> {
        let Some(state) = stored.part("controller").filter(|_| stored.kind == self.kind) else {
            return Ok(());
        };
        self.seated = stored.read()?;
        self.controller.restore(state)?;
        self.trouble = stored.part("trouble").map(Section::read).transpose()?;
        Ok(())
    }
}

//! A simulation under outside control: it keeps the pace, takes requests and tells what it has.
//!
//! `native_node` holds a [`Session`] itself. `headland serve` holds one for `cosim_node`, which
//! reaches it through a socket. Both nodes see only a [`Backend`], so they share all their code.

mod answer;
mod entities;
mod history;
mod layout;
mod lockstep;
mod options;
mod pace;
pub mod parameters;
mod session;
mod talk;
mod wall;

use std::time::Duration;

use anyhow::Result;
use headland_messages::Message;
use headland_runner::Sink;

pub use history::History;
pub use options::{Options, is_changeable};
pub use session::{Session, Setting};
pub use talk::*;

/// Takes what a simulation says. A topic is given as its index in the last [`Layout`].
pub trait Outlet: Sink {
    fn event(&mut self, event: Event) -> Result<()>;
}

/// A simulation, in this process or in another. An error is the outlet's, or ends the run.
pub trait Backend {
    /// Passes on what there is to say, and does not step.
    fn tell(&mut self, outlet: &mut dyn Outlet) -> Result<()>;

    /// Does what is due, and returns how long it is until more will be.
    fn advance(&mut self, outlet: &mut dyn Outlet) -> Result<Duration>;

    fn call(&mut self, request: Request, outlet: &mut dyn Outlet) -> Result<Answer>;

    /// Takes a message from one of the layout's subscriptions.
    fn receive(&mut self, topic: &str, message: Message);

    /// Why the simulation cannot be reached, while that is so.
    fn trouble(&self) -> Option<&str> {
        None
    }

    /// Delivers what is still on its way, before the outlet goes.
    fn close(&mut self, outlet: &mut dyn Outlet) -> Result<()>;
}

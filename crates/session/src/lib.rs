//! The one loop. `headland run`, the nodes, `headland serve`, Python and sweeps all advance a
//! [`Session`], and [`Session::advance`] is the place to start reading.
//!
//! A session names the simulation's channels as topics, plays the bags that stand in for devices,
//! keeps the pace, serves the live view, and hands each message to an [`Outlet`].
//!
//! The nodes see only a [`Backend`], so they share all their code. A [`LocalBackend`] holds a session
//! in the node's process, and a [`cosim::Client`] reaches the one in `headland serve`.

mod backend;
mod bag_sink;
pub mod cosim;
mod entities;
mod error;
mod gains;
mod history;
mod outlet;
mod pace;
pub mod parameters;
mod playback;
mod protocol;
mod ruling;
mod runner;
mod scenario;
mod session;
mod signals;
mod stamps;
mod topics;
mod view;

pub use backend::{Backend, LocalBackend, is_changeable, parameter_descriptions, record_folder};
pub use bag_sink::BagSink;
pub use error::{BadInput, Error, is_bad_input};
pub use headland_components::Registry;
pub use outlet::{Outlet, Payload, Warnings};
pub use protocol::*;
pub use ruling::{Case, Junit, Ruling};
pub use scenario::{Scenario, for_shell};
pub use session::{MAX_THREADS, Mode, Options, Session, default_threads};
pub use signals::{stop_on_signal, tidy_on_signal};
pub use topics::{Topic, command_topics, qualified};

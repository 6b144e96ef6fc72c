//! How a program ends.

use std::fmt;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

/// Marks an error as the user's to correct, so that the program exits with 2 instead of 1.
#[derive(Debug)]
pub struct BadInput(String);

impl BadInput {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for BadInput {}

pub fn exit_code(error: &anyhow::Error) -> ExitCode {
    ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
}

/// A flag that Ctrl-C or a request to terminate sets, in place of ending the process.
pub fn stop_on_signal() -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

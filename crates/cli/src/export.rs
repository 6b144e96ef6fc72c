//! `headland export`: one topic of a bag as files that other programs read.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use headland_report::{Export, export};

use crate::report::blame;

/// Write one topic of a ROS 2 bag as CSV, a TUM trajectory, PCD or PNG
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A bag folder, or an .mcap or .db3 file
    bag: PathBuf,
    /// May be left out where only one topic suits the format
    #[arg(long, value_name = "T")]
    topic: Option<String>,
    /// Ends in .csv, .tum, .pcd or .png; several clouds or images are numbered
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Begin this many seconds after the bag's start
    #[arg(long, value_name = "S", value_parser = time)]
    start: Option<f64>,
    /// End this many seconds after the bag's start
    #[arg(long, value_name = "S", value_parser = time)]
    end: Option<f64>,
    /// Only the first message from this many seconds after the bag's start
    #[arg(long, value_name = "S", value_parser = time, conflicts_with_all = ["start", "end"])]
    at: Option<f64>,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { bag, topic, output, start, end, at } = arguments;
    let request =
        Export { bag, topic, output, start_s: start.or(at), end_s: end, limit: at.map(|_| 1) };
    let done = export(&request).map_err(blame)?;
    done.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    eprintln!("Exported {} of the messages on {}", done.messages, done.topic);
    let mut out = std::io::stdout().lock();
    let listed = done.files.iter().try_for_each(|(path, stamp)| match stamp {
        Some(stamp) => writeln!(out, "{}.{:09} {}", stamp.sec, stamp.nanosec, path.display()),
        None => writeln!(out, "{}", path.display()),
    });
    listed.context("cannot print the results")
}

fn time(text: &str) -> Result<f64, &'static str> {
    let is_valid = |number: &f64| number.is_finite() && *number >= 0.0;
    text.parse().ok().filter(is_valid).ok_or("it must be a number of seconds, 0 or more")
}

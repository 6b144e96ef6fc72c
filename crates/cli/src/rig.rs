//! `headland rig`: one wheel or track in a soil bin.

use std::path::PathBuf;

use anyhow::Result;
use headland_load::Override;
use headland_model::rig::{Point, Rig};
use headland_session::BadInput;
use rayon::prelude::*;
use serde_json::json;

use crate::output;

const EXAMPLES: &str = "\
Examples:
  headland rig farm_tyre -o tyre.html
  headland rig farm_tyre --set wheel.tyre.pressure_kpa=60 --set soil=stubble --json";

/// Tow one wheel, tyre or track through a soil bin, and measure its pull
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A YAML file, or one of farm_tyre, rover_wheel and rubber_track
    rig: String,
    /// Override a dotted key of the rig, such as load_n=900
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Write a page of plots to a new file
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn load(source: &str, overrides: &[String]) -> Result<Rig, BadInput> {
    let overrides = overrides.iter().map(|text| text.parse::<Override>());
    let overrides = overrides.collect::<Result<Vec<_>, _>>().map_err(BadInput::new)?;
    headland_load::rig(source, &overrides).map_err(BadInput::new)
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if let Some(path) = &arguments.output {
        output::check_new(path, "html")?;
    }
    let rig = load(&arguments.rig, &arguments.overrides)?;
    let points: Vec<Point> = Vec::from_iter(rig.settings())
        .into_par_iter()
        .map(|(slip, angle_deg)| headland_physics::rig::point(&rig, slip, angle_deg))
        .collect();
    let warnings = Vec::from_iter(points.iter().filter(|it| it.is_buried()).map(|it| {
        let Point { slip, slip_angle_deg, .. } = it;
        format!("at a slip of {slip} and {slip_angle_deg}° it sinks past its axle, so there is no result")
    }));
    output::warn(&warnings);
    if let Some(path) = &arguments.output {
        let page = headland_report::rig_page(&arguments.rig, &rig, &points, &warnings);
        output::write_new(&[(path, page.as_bytes())])?;
        output::say(format!("Wrote {}", path.display()));
    }
    if arguments.json {
        return output::print(format!("{:#}", json!({"points": points, "warnings": warnings})));
    }
    let rows =
        [Point::HEADINGS.map(String::from)].into_iter().chain(points.iter().map(Point::cells));
    let line = |cells: [String; 8]| {
        let padded = cells.iter().zip(Point::HEADINGS);
        let padded =
            padded.map(|(cell, heading)| format!("{cell:>0$}", heading.chars().count().max(6)));
        Vec::from_iter(padded).join("  ")
    };
    output::print(Vec::from_iter(rows.map(line)).join("\n"))
}

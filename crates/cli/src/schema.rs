//! `headland schema`: JSON Schemas of the YAML files.

use anyhow::{Context, Result};

use crate::{Registry, output};

const EXAMPLES: &str = "\
Examples:
  headland schema scenario > scenario.schema.json";

/// Print the JSON Schema of a kind of YAML file, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[arg(value_parser = ["scenario", "robot", "world", "soil", "sensor", "rig"])]
    kind: String,
}

pub(crate) fn run(arguments: Arguments, registry: &Registry) -> Result<()> {
    let found =
        headland_load::schemas(registry).into_iter().find(|(kind, _)| *kind == arguments.kind);
    let (_, schema) = found.context("there is no such schema")?;
    output::print(format!("{schema:#}"))
}

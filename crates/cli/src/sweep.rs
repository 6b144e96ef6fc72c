//! `headland sweep`: many runs of a scenario, over a grid and random draws.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, ensure};
use headland_session::{
    BadInput, Case, Junit, MAX_THREADS, default_threads, for_shell, stop_on_signal,
};
use headland_sweep::{Folder, Row, Shard, Status, Sweep, Worker, run_all};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Registry, output};

const EXAMPLES: &str = "\
Examples:
  headland sweep config/sweeps/slope.yaml -o out/slope
  headland sweep config/sweeps/slope.yaml --run 3

Exit status: 1 if the sweep has requirements and more runs than it allows do not pass.";

/// Run a scenario over a grid and random draws of its keys
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A sweep's YAML file, such as config/sweeps/slope.yaml
    file: PathBuf,
    /// The results folder. If this sweep began it, only the missing runs are done
    #[arg(short, long, value_name = "DIR", required_unless_present = "run")]
    output: Option<PathBuf>,
    /// Do only every Nth run, for a job array; all shards can share one folder
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Runs at a time; the results are the same for any number [default: every core]
    #[arg(short, long, visible_alias = "threads", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    jobs: Option<u16>,
    /// Repeat only this run, and show how to give it to `headland run`
    #[arg(long, value_name = "N", conflicts_with_all = ["output", "shard"])]
    run: Option<u64>,
    /// Write the verdict to this file as JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, registry: &Registry) -> Result<()> {
    let sweep = Sweep::read(&arguments.file, registry).map_err(BadInput::new)?;
    output::warn(sweep.warnings());
    let junit = arguments.junit.as_deref().map(Junit::new).transpose()?;
    let mut unpassed = Vec::new();
    let outcome = match &arguments.output {
        Some(output) => run_many(&sweep, output, &arguments, &mut unpassed),
        None => repeat(&sweep, arguments.run.unwrap_or_default(), &arguments, &mut unpassed),
    };
    // A sweep may allow some runs to fail, and those fail no build.
    let case = |row: &Row| Case {
        group: "runs".into(),
        name: format!("run {}", row.run),
        failure: Some(format!(
            "{}\nTo replay it: {}",
            row.cause,
            command(&sweep, row, &arguments.file)
        )),
    };
    let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let runs = unpassed.iter().filter(|_| outcome.is_err()).map(case);
    let cases: Vec<_> = [Case { group: "sweep".into(), name: "enough runs pass".into(), failure }]
        .into_iter()
        .chain(runs)
        .collect();
    let written = junit.map_or(Ok(()), |it| it.write(&arguments.file.to_string_lossy(), &cases));
    outcome.and(Ok(written?))
}

/// `listed` gets the first runs that did not pass.
fn run_many(
    sweep: &Sweep,
    output: &Path,
    arguments: &Arguments,
    listed: &mut Vec<Row>,
) -> Result<()> {
    let mut folder = Folder::open(
        sweep,
        output,
        arguments.shard.unwrap_or(Shard::WHOLE),
        headland_report::sweep_page,
    )?;
    let jobs = arguments.jobs.and_then(|count| NonZeroUsize::new(count.into()));
    let (stop, pending) = (stop_on_signal()?, folder.pending().count() as u64);
    output::say(format!("Doing {pending} of the sweep's {} runs", sweep.runs()));
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs{msg}, {eta} left")?;
    let (progress, mut unpassed) = (ProgressBar::new(pending).with_style(style), 0);
    progress.tick();
    run_all(sweep, &mut folder, jobs.unwrap_or_else(default_threads), &stop, |row| {
        if row.status != Status::Passed {
            unpassed += 1;
            progress.set_message(format!(" ({unpassed} not passed)"));
        }
        progress.inc(1);
    })?;
    progress.finish_and_clear();

    let summary = folder.conclude(sweep)?;
    listed.clone_from(&summary.unpassed);
    output::warn(&summary.warnings);
    let [table, page] = ["results.csv", "report.html"].map(|name| output.join(name));
    let words = || format!("{summary}\nSee {} and {}", table.display(), page.display());
    output::print(if arguments.json { serde_json::to_string_pretty(&summary)? } else { words() })?;
    ensure!(!stop.load(Ordering::Relaxed), "interrupted; the same command goes on from here");
    let unpassed = summary.done - summary.statuses.get(&Status::Passed).unwrap_or(&0);
    ensure!(
        summary.passed,
        "{unpassed} of {} runs did not pass; {} lists them",
        summary.done,
        page.display()
    );
    Ok(())
}

fn repeat(sweep: &Sweep, run: u64, arguments: &Arguments, listed: &mut Vec<Row>) -> Result<()> {
    let last = sweep.runs() - 1;
    ensure!(run <= last, BadInput::new(format!("the sweep's runs are numbered from 0 to {last}")));
    let row = Worker::new(sweep).run(sweep, run, &*stop_on_signal()?).context("interrupted")?;
    listed.push(row.clone());
    show(&row, command(sweep, &row, &arguments.file), arguments.json)?;
    ensure!(row.status == Status::Passed || !sweep.needs_every_run(), "{}", row.cause);
    Ok(())
}

fn show(row: &Row, command: String, as_json: bool) -> Result<()> {
    if as_json {
        let mut json = serde_json::to_value(row)?;
        json["inputs"] = row.inputs.iter().cloned().collect();
        json["command"] = command.into();
        return output::print(serde_json::to_string_pretty(&json)?);
    }
    output::warn(&row.warnings);
    let Row { run, seed, status, cause, .. } = row;
    let head = format!("Run {run}, with seed {seed}: {} {cause}", status.name());
    let inputs = row.inputs.iter().map(|(key, value)| format!("  {key}: {value}"));
    let figures = row.figures.iter().map(|(name, value)| format!("  {name}: {value}"));
    let tail = format!("To record or watch it, add --bag or --view to:\n{command}");
    let lines = [head].into_iter().chain(inputs).chain(figures).chain([tail]);
    output::print(lines.collect::<Vec<_>>().join("\n"))
}

/// For a shell. Paths in the overrides start from the sweep file's folder.
fn command(sweep: &Sweep, row: &Row, file: &Path) -> String {
    let folder = file.parent().filter(|folder| *folder != "");
    let start = folder.map(|folder| format!("cd {} && ", for_shell(&folder.to_string_lossy())));
    start.unwrap_or_default() + &sweep.scenario_of(row).command()
}

//! `headland report`: bags as one page of plots and figures.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use headland_report::{Report, Requirement, Selection, TopicChoice, Verdict};
use headland_session::{BadInput, Case, Junit};

use crate::output::{self};

const EXAMPLES: &str = "\
Examples:
  headland report field_day/ -o field_day.html
  headland report field_day/ --require 'distance_m>1' --json";

/// Turn ROS 2 bags into one page of plots and figures
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Bag folders, or .mcap or .db3 files; several are overlaid
    #[arg(value_name = "BAG", required = true)]
    bags: Vec<PathBuf>,
    /// The page to write; without it the figures are only printed
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// Exit with 1 unless every run meets this, such as 'row_offset_rms_m<0.1'
    #[arg(long = "require", value_name = "CONDITION")]
    requirements: Vec<Requirement>,
    /// Write the verdicts to this file as JUnit XML, for CI
    #[arg(long, value_name = "FILE", requires = "requirements")]
    junit: Option<PathBuf>,
    /// Say which topic holds what, such as odometry=/odom or camera=none
    #[arg(long = "topic", value_name = "ROLE=TOPIC")]
    topics: Vec<TopicChoice>,
    /// Take only the robot in this namespace
    #[arg(long, value_name = "NAME")]
    robot: Option<String>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { bags, output, requirements, junit, topics, robot, json } = arguments;
    let junit = junit.as_deref().map(Junit::new).transpose()?;
    if let Some(output) = &output {
        let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
        let refusal = BadInput::new(format!("{} must end in .html", output.display()));
        ensure!(extension == "html" || extension == "htm", refusal);
    }
    let report = Report::read(&bags, &Selection { robot, topics }, &requirements)?;
    output::warn(&report.warnings());
    if let Some(output) = &output {
        report.write_html(output)?;
        output::say(format!("Wrote {}", output.display()));
    }
    let case = |it: &Verdict| Case {
        group: it.run.clone(),
        name: it.requirement.clone(),
        failure: (!it.passed).then(|| it.to_string()),
    };
    junit.iter().try_for_each(|it| {
        it.write("report", &report.verdicts().iter().map(case).collect::<Vec<_>>())
    })?;
    let text = if json { format!("{:#}", report.json()) } else { report.text() };
    output::print(text)?;
    let failed = report.verdicts().iter().filter(|verdict| !verdict.passed);
    let failed: Vec<String> = failed.map(ToString::to_string).collect();
    ensure!(failed.is_empty(), "{}", failed.join("\n       "));
    Ok(())
}

//! `headland calibrate`: a robot's figures from its logs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use headland_fit::{Input, Meter, Request, TopicChoice, calibrate};
use headland_model::robot::Fidelity;
use headland_session::BadInput;

use crate::{Registry, output};

const EXAMPLES: &str = "\
Examples:
  headland calibrate polibot field_day/ -o my_polibot.yaml";

/// Fit a robot's and its ground's parameters to logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A built-in name, a robot YAML, a URDF or a xacro file, or 'drive: {…}'
    robot: String,
    /// Bags or CSV files. The first half of each is fitted, and the second is scored
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// The robot file to write, beside FILE.html and, where there are forces, FILE.world.yaml;
    /// without it the results are only printed
    #[arg(short, long, value_name = "FILE.yaml")]
    output: Option<PathBuf>,
    /// The model to fit
    #[arg(long, value_enum, default_value = "kinematic")]
    fidelity: Model,
    /// The parameters to fit, where `default` stands for the usual ones
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    fit: Vec<String>,
    /// What drives the model; by default the wheel speeds, where they can
    #[arg(long, value_enum)]
    input: Option<Drive>,
    /// The ground that was driven on, by name or file
    #[arg(long, default_value = "flat")]
    world: String,
    /// The soil to start from, by name or file, in place of the world's
    #[arg(long)]
    soil: Option<String>,
    /// Say which of a bag's topics is the pose, joints, command, gnss, imu or battery
    #[arg(long = "topic", value_name = "ROLE=TOPIC")]
    topics: Vec<TopicChoice>,
    /// A drive motor's torque constant times its gear ratio, for a log of motor currents. With it,
    /// a bag's efforts are amperes
    #[arg(long, value_name = "NM")]
    nm_per_amp: Option<f64>,
    /// Leave out the logs' torque, current or power, which a fit with forces compares
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    ignore: Vec<Meter>,
    /// Fit to at most this many seconds of the logs [default: 600, or 80 with forces]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u32).range(10..))]
    limit: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Model {
    Kinematic,
    Rigid,
    Full,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Drive {
    Wheels,
    Commands,
}

pub(crate) fn run(arguments: Arguments, registry: &Registry) -> Result<()> {
    let Arguments {
        robot,
        logs,
        output,
        fidelity,
        fit,
        input,
        world,
        soil,
        topics,
        nm_per_amp,
        ignore,
        limit,
        json,
    } = arguments;
    let fidelity = match fidelity {
        Model::Kinematic => Fidelity::Kinematic,
        Model::Rigid => Fidelity::Rigid,
        Model::Full => Fidelity::Full,
    };
    let input = input.map(|input| match input {
        Drive::Wheels => Input::Wheels,
        Drive::Commands => Input::Commands,
    });
    let paths = output.map(|it| [it.with_extension("html"), it.with_extension("world.yaml"), it]);
    if let Some([page, world, robot]) = &paths {
        output::check_new(robot, "yaml")?;
        output::check_new(page, "html")?;
        if fidelity.has_forces() {
            output::check_new(world, "yaml")?;
        }
    }
    let limit_s = limit.map(f64::from);
    let kinds = headland_load::Kinds::clone(registry);
    let request = Request {
        robot,
        logs,
        fidelity,
        world,
        soil,
        fit,
        input,
        topics,
        nm_per_amp,
        ignore,
        limit_s,
        kinds,
    };
    let found = calibrate(&request).map_err(BadInput::new)?;
    output::warn(&found.warnings);
    if let Some([page, world, robot]) = paths.as_ref().filter(|_| !found.is_worse()) {
        let folder = robot.parent().unwrap_or(Path::new(""));
        let texts = [
            Some(headland_report::calibration_page(&found)),
            found.world_overlay(folder),
            Some(found.robot_overlay(folder)),
        ];
        let files = [page, world, robot].into_iter().zip(&texts);
        let files: Vec<_> =
            files.filter_map(|(path, text)| Some((&**path, text.as_ref()?.as_bytes()))).collect();
        output::write_new(&files)?;
        files.iter().for_each(|(path, _)| output::say(format!("Wrote {}", path.display())));
    }
    let text = if json { format!("{:#}", found.json()) } else { found.text() };
    output::print(text)?;
    ensure!(
        paths.is_none() || !found.is_worse(),
        "the fit makes the score worse, so nothing is written"
    );
    Ok(())
}

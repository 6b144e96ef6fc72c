//! `headland mesh`: from a scan to a world.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use headland_formats::cloud;
use headland_runner::BadInput;
use headland_scan::bag::{self, Selection};
use serde_json::json;

use crate::check::is_bag;
use crate::output::{check_new, write_new};
use crate::scenario::positive;

/// Turn a point cloud into a textured mesh, with a world file that makes its ground drivable
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A PLY, PCD, LAS or XYZ file, or a bag
    cloud: PathBuf,
    /// A new file; the ground (.asc) and the world (.yaml) are written beside it
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
    /// The least distance between vertices, in metres [default: from the cloud's density]
    #[arg(long, value_name = "M", value_parser = positive)]
    spacing: Option<f64>,
    /// A PointCloud2 topic of the bag [default: all of them]
    #[arg(long)]
    topic: Vec<String>,
    /// Leave out a bag's points nearer the sensor than this, in metres
    #[arg(long, value_name = "M", default_value_t = 0.5, value_parser = positive)]
    min_range: f64,
    /// Leave out a bag's points further from the sensor than this, in metres
    #[arg(long, value_name = "M", default_value_t = 20.0, value_parser = positive)]
    max_range: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let start = Instant::now();
    let Arguments { cloud: input, output, .. } = &arguments;
    let (ground, world) = (output.with_extension("asc"), output.with_extension("yaml"));
    for (path, extension) in [(output, "glb"), (&ground, "asc"), (&world, "yaml")] {
        check_new(path, extension)?;
    }
    let mut warnings = Vec::new();
    let selection =
        Selection { topics: &arguments.topic, range_m: [arguments.min_range, arguments.max_range] };
    let cloud = if is_bag(input) {
        bag::read(input, &selection, &mut warnings)
    } else {
        cloud::read(input)
    };
    let cloud = cloud.map_err(BadInput::new)?;
    let scan = headland_scan::reconstruct(&cloud, arguments.spacing)
        .map_err(|cause| BadInput::new(format!("{}: {cause}", input.display())))?;
    if scan.strays > 0 {
        warnings.push(format!("{} points over 10 km from the rest are left out", scan.strays));
    }
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));

    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    write_new(output, &scan.glb())?;
    write_new(&ground, scan.ground_grid().as_bytes())?;
    write_new(&world, scan.world(&name(output), &name(&ground)).as_bytes())?;
    let (points, triangles) = (cloud.positions_m.len(), scan.mesh.triangles.len());
    if arguments.json {
        let summary = json!({
            "points": points,
            "samples": scan.samples,
            "triangles": triangles,
            "spacing_m": scan.spacing_m,
            "origin_m": scan.origin_m,
            "world": world.to_string_lossy(),
            "wall_time_s": start.elapsed().as_secs_f64(),
            "warnings": warnings,
        });
        println!("{summary:#}");
    } else {
        println!(
            "{points} points became {triangles} triangles, at a spacing of {:.3} m.",
            scan.spacing_m
        );
        println!("Drive in it with `world: {}`.", world.display());
    }
    Ok(())
}

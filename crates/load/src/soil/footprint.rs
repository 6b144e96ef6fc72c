//! The limit on how much soil a robot's treads may cover.

use headland_model::robot::{Roller, Track};
use headland_model::scenario::RobotInstance;
use headland_model::world::World;

use crate::Result;
use crate::yaml::Node;

const MAX_CELLS_UNDER_TREADS: f64 = 1e7;

/// Each step visits the cells of soft soil under a robot's wheels and tracks.
pub(crate) fn check_footprint(instance: &RobotInstance, world: &World, entry: &Node) -> Result<()> {
    let (drive, poses) = (&instance.robot.drive, instance.robot.tree.root_from_links(|_| 0.0));
    let track_m2 = |track: &Track| {
        let end_m = |it: &Roller, way: f64| (poses[it.link] * it.centre_m).x * way + it.radius_m;
        let reach_m = |way| track.rollers.iter().map(|it| end_m(it, way)).fold(f64::MIN, f64::max);
        (reach_m(1.0) + reach_m(-1.0)) * track.tread.width_m
    };
    let wheels_m2 = drive.wheels.iter().map(|wheel| 2.0 * wheel.radius_m * wheel.tread.width_m);
    let area_m2: f64 = wheels_m2.chain(drive.tracks.iter().map(track_m2)).sum();
    let cells = area_m2 / world.rut_cell_m.powi(2);
    if cells > MAX_CELLS_UNDER_TREADS
        && instance.fidelity.has_forces()
        && world.soils.has_soft_soil()
    {
        return Err(entry.error(format!(
            "the treads of `{}` cover {area_m2:.1} m², which is over the limit of \
             {MAX_CELLS_UNDER_TREADS} cells of soil: check their sizes, or raise `terrain.cell_m`",
            instance.name
        )));
    }
    Ok(())
}

//! TF: `world` -> `map` -> `odom` -> the base -> every link.

use headland_messages::{Header, TfMessage, Transform, TransformStamped};
use headland_model::geometry::Pose;
use headland_model::time::Nanos;

use crate::plant::Plant;
use crate::sensing::odom_from_base;
use crate::state::RobotState;

fn stamped(time: Nanos, parent: &str, child: &str, parent_from_child: Pose) -> TransformStamped {
    TransformStamped {
        header: Header::new(time, parent),
        child_frame_id: child.into(),
        transform: Transform {
            translation: parent_from_child.translation.to_array().into(),
            rotation: parent_from_child.rotation.to_array().into(),
        },
    }
}

/// The fixed joints of one robot.
pub(crate) fn fixed_links(plant: &Plant, robot: usize) -> impl Iterator<Item = TransformStamped> {
    let frames = &plant.robots[robot].frames;
    let joints = plant.model.actors[robot].robot.tree.joints().filter(|(_, joint)| !joint.moves());
    joints.map(|(link, joint)| {
        stamped(0, &frames[joint.parent], &frames[link], joint.parent_from_link)
    })
}

pub(crate) fn fixed(plant: &Plant) -> TfMessage {
    let settings = &plant.model.settings;
    let mut transforms = Vec::new();
    if settings.transforms.map_to_odom && settings.frames.world != settings.frames.map {
        transforms.push(stamped(0, &settings.frames.world, &settings.frames.map, Pose::IDENTITY));
    }
    if settings.transforms.links {
        transforms.extend((0..plant.robots.len()).flat_map(|robot| fixed_links(plant, robot)));
    }
    TfMessage { transforms }
}

pub(crate) fn moving(plant: &Plant, robots: &[RobotState], time: Nanos) -> TfMessage {
    let (switches, map) = (&plant.model.settings.transforms, &plant.model.settings.frames.map);
    let mut transforms = Vec::new();
    for ((actor, vehicle), robot) in plant.model.actors.iter().zip(&plant.robots).zip(robots) {
        let (frames, world_from_base) = (&vehicle.frames, robot.body.world_from_base());
        transforms.reserve(frames.len());
        // A robot without encoders has perfect odometry.
        let odom_from_base = odom_from_base(vehicle, robot, time)
            .unwrap_or_else(|| robot.score.world_from_start.inv_mul(&world_from_base));
        if switches.map_to_odom {
            transforms.push(stamped(
                time,
                map,
                &vehicle.odom_frame,
                world_from_base * odom_from_base.inverse(),
            ));
        }
        if switches.odom_to_base {
            transforms.push(stamped(time, &vehicle.odom_frame, &frames[0], odom_from_base));
        }
        let joints = actor.robot.tree.joints().filter(|(_, joint)| switches.links && joint.moves());
        transforms.extend(joints.map(|(link, joint)| {
            let pose = joint.parent_from_link_at(vehicle.machine.joint(&robot.body, link).position);
            stamped(time, &frames[joint.parent], &frames[link], pose)
        }));
    }
    TfMessage { transforms }
}

//! The sensors that a URDF's Gazebo tags describe, as entries of `sensors`.

use std::collections::{BTreeMap, HashSet};

use headland_formats::urdf::hints::SensorHint;
use headland_model::geometry::Pose;
use headland_model::sensor::imaging::Optics;
use serde_json::{Value, json};

use crate::actor::free_name;
use crate::robot::{Assembly, free_link_name};

/// The first of each kind is named after its kind. Every robot has wheel odometry.
pub(super) fn entries(assembly: &mut Assembly, step_rate_hz: f64) -> Vec<(String, Value)> {
    let hints = assembly.urdf.hints.clone();
    let topic = hints.drive.and_then(|drive| drive.odometry_topic);
    let odometry = json!({"kind": "wheel_odometry", "topics": {"odometry": topic}});
    let mut entries = vec![("wheel_odometry".to_owned(), odometry)];
    let mut used = HashSet::new();
    for hint in &hints.sensors {
        let is_taken = |name: &str| entries.iter().any(|(known, _)| known == name);
        let name = if is_taken(hint.kind) {
            free_name(&hint.name, is_taken)
        } else {
            hint.kind.to_owned()
        };
        let mut entry = Value::Object(hint.figures.clone());
        let (frame, optical_frame) = frames(hint, &name, assembly);
        entry["kind"] = hint.kind.into();
        entry["frame"] = frame.into();
        entry["rate_hz"] = hint.rate_hz.map(|rate_hz| rate_hz.clamp(1e-3, step_rate_hz)).into();
        entry["topics"] = json!(topics(hint, &mut used));
        if matches!(hint.kind, "lidar" | "camera") {
            entry["preset"] = "none".into();
        }
        if let Some(frame) = optical_frame {
            (entry["colour_frame"], entry["depth_frame"]) = (json!(frame), json!(frame));
        }
        entries.push((name, entry));
    }
    entries
}

/// Gazebo lets two outputs share a topic, and takes names that ROS 2 does not.
fn topics(hint: &SensorHint, used: &mut HashSet<String>) -> BTreeMap<&'static str, String> {
    let mend = |(&output, topic): (&&'static str, &String)| {
        let parts = topic.split('/').filter(|part| !matches!(*part, "" | "~"));
        let plain = parts.map(|part| free_name(part, |_| false)).collect::<Vec<_>>().join("/");
        let mut names = std::iter::once(plain.clone()).chain((2..).map(|n| format!("{plain}_{n}")));
        let name = names.find(|name| used.insert(name.clone())).filter(|_| !plain.is_empty())?;
        Some((output, if topic.starts_with('/') { format!("/{name}") } else { name }))
    };
    hint.topics.iter().filter_map(mend).collect()
}

/// The sensor's frame, and a camera's optical frame. A stated name is kept unless it belongs to a
/// link that lies elsewhere, which would make the messages lie.
fn frames(hint: &SensorHint, name: &str, assembly: &mut Assembly) -> (String, Option<String>) {
    let tree = &assembly.urdf.tree;
    let poses = tree.root_from_links(|_| 0.0);
    let sensor = poses[hint.link] * hint.link_from_sensor;
    let stated = |pose: Pose| {
        let fits =
            |name: &String| tree.link_named(name).is_none_or(|link| is_same(poses[link], pose));
        hint.frame.clone().filter(|name| !name.is_empty()).filter(fits)
    };
    let is_camera = hint.kind == "camera";
    let optical_frame =
        stated(sensor * Optics::default().camera_from_optical()).filter(|_| is_camera);
    let frame = stated(sensor).filter(|_| !is_camera).unwrap_or_else(|| {
        match is_same(poses[hint.link], sensor) {
            true => tree.links[hint.link].name.clone(),
            false => free_link_name(tree, &format!("{name}_frame")),
        }
    });
    if tree.link_named(&frame).is_none() {
        assembly.add_frame(&frame, hint.link, hint.link_from_sensor);
    }
    (frame, optical_frame)
}

/// To within the rounding of 1.57 for a quarter turn.
fn is_same(a: Pose, b: Pose) -> bool {
    a.translation.distance(b.translation) < 1e-3 && a.rotation.angle_between(b.rotation) < 5e-3
}

//! Actors, and the paths that their scripts give them.

use headland_model::geometry::{DVec2, Pose, heading_rad};

use super::frames::pose;
use crate::error::Result;
use crate::xml::Element;

/// A figure with a skin, which is taken for a person.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// With those of the models that it is in.
    pub name: String,
    /// By how much its skin is enlarged.
    pub scale: f64,
    /// Whether its script starts again when it has ended.
    pub repeats: bool,
    /// The frame of its script.
    pub(super) owner_from_actor: Pose,
    /// Each pose of its script, with the time at which it is reached.
    script: Vec<(f64, Pose)>,
}

impl Actor {
    /// The trajectories follow one another in the order of their ids.
    pub(super) fn read(element: &Element) -> Result<Actor> {
        let mut trajectories = Vec::new();
        for it in element.children("script").flat_map(|script| script.children("trajectory")) {
            trajectories.push((it.number("id")?.unwrap_or(0.0), it));
        }
        trajectories.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut script: Vec<(f64, Pose)> = Vec::new();
        for (_, trajectory) in trajectories {
            let delay_s = element.number_at("script/delay_start")?.unwrap_or(0.0);
            let (first, start_s) = (script.len(), script.last().map_or(delay_s, |it| it.0));
            for waypoint in trajectory.children("waypoint") {
                let [time_s] = waypoint.required_child("time")?.text_numbers()?;
                script.push((start_s + time_s, pose(waypoint)?));
            }
            script[first..].sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        script.truncate(if element.flag_or("script/auto_start", true) { usize::MAX } else { 1 });
        let scale = element.number_at("skin/scale")?.unwrap_or(1.0);
        if !(0.2..=1.6).contains(&scale) {
            return Err(element.error(format!(
                "an actor is a person, so its skin's <scale> is from 0.2 to 1.6, not {scale}"
            )));
        }
        let repeats = element.flag_or("script/loop", true);
        Ok(Actor { name: String::new(), scale, repeats, owner_from_actor: Pose::IDENTITY, script })
    }

    /// As part of a model with this name and pose.
    pub(super) fn placed(&self, model: Option<&str>, owner_from_model: Pose) -> Actor {
        let names = model.into_iter().chain([self.name.as_str()]).filter(|it| !it.is_empty());
        let name = names.collect::<Vec<_>>().join("::");
        Actor { name, owner_from_actor: owner_from_model * self.owner_from_actor, ..self.clone() }
    }

    /// Gazebo 11 has a script's poses in the world's frame, where gz-sim has them in the actor's.
    pub(super) fn unframe(&mut self) {
        if !self.script.is_empty() {
            self.owner_from_actor = Pose::IDENTITY;
        }
    }

    /// Its first place and heading.
    pub fn start(&self) -> (DVec2, f64) {
        let pose = self.owner_from_actor * self.script.first().map_or(Pose::IDENTITY, |it| it.1);
        (pose.translation.truncate(), heading_rad(pose.rotation))
    }

    /// Each place of its script, with the time at which it is there.
    pub fn stops(&self) -> Vec<(f64, DVec2)> {
        let placed = |&(time_s, it): &(f64, Pose)| {
            (time_s, (self.owner_from_actor * it.translation).truncate())
        };
        self.script.iter().map(placed).collect()
    }
}

//! Where the sensors are on the robot, from its static transforms.

use std::collections::BTreeMap;

use headland_messages::{Quaternion, TfMessage};
use headland_model::geometry::{DQuat, DVec3, Pose, unit_rotation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frames {
    /// Each frame's parent, and its pose there.
    parents: BTreeMap<String, (String, Pose)>,
}

impl Frames {
    pub(crate) fn add(&mut self, message: &TfMessage) {
        for it in &message.transforms {
            if let Some(pose) = pose(it.transform.translation.to_array(), it.transform.rotation) {
                self.parents.insert(it.child_frame_id.clone(), (it.header.frame_id.clone(), pose));
            }
        }
    }

    /// The pose of `frame` in `base`, if fixed joints join them.
    pub(crate) fn between(&self, base: &str, frame: &str) -> Option<Pose> {
        let ((root, root_from_base), (other, root_from_frame)) =
            (self.root(base)?, self.root(frame)?);
        (root == other).then(|| root_from_base.inverse() * root_from_frame)
    }

    /// How far `base` is above the ground, which `base_footprint` marks (REP 120).
    pub(crate) fn height_m(&self, base: &str) -> f64 {
        let prefix = &base[..base.rfind('/').map_or(0, |slash| slash + 1)];
        let footprint = self.between(base, &format!("{prefix}base_footprint"));
        footprint.map_or(0.0, |pose| -pose.translation.z)
    }

    /// `None` if the transforms form a loop.
    fn root<'a>(&'a self, mut frame: &'a str) -> Option<(&'a str, Pose)> {
        let mut root_from_frame = Pose::IDENTITY;
        for _ in 0..=self.parents.len() {
            let Some((parent, pose)) = self.parents.get(frame) else {
                return Some((frame, root_from_frame));
            };
            (frame, root_from_frame) = (parent, *pose * root_from_frame);
        }
        None
    }
}

/// `None` unless the quaternion is about of unit length.
pub(crate) fn rotation(quaternion: Quaternion) -> Option<DQuat> {
    unit_rotation(quaternion.to_array())
}

pub(crate) fn pose(position_m: [f64; 3], orientation: Quaternion) -> Option<Pose> {
    let position_m = Some(DVec3::from(position_m)).filter(|it| it.is_finite())?;
    Some(Pose::from_parts(position_m, rotation(orientation)?))
}

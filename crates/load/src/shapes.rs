//! How far shapes reach.

use headland_model::geometry::{Collider, DVec3, Pose, Shape};

/// A box along a frame's axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min_m: DVec3,
    pub max_m: DVec3,
}

impl Bounds {
    pub fn of(collider: &Collider, frame_from_owner: Pose) -> Bounds {
        let pose = frame_from_owner * collider.owner_from_shape;
        let [x, y, z] = DVec3::AXES.map(|axis| (pose.rotation * axis).abs());
        let reach_m = match collider.shape {
            Shape::Box { size_m } => (x * size_m.x + y * size_m.y + z * size_m.z) / 2.0,
            Shape::Sphere { radius_m } => DVec3::splat(radius_m),
            Shape::Capsule { radius_m, length_m } => z * length_m / 2.0 + radius_m,
            Shape::Cylinder { radius_m, length_m } => {
                z * length_m / 2.0 + (x * x + y * y).map(f64::sqrt) * radius_m
            }
            Shape::Mesh(ref mesh) => {
                let points =
                    mesh.positions_m.iter().map(|point_m| Bounds::point(pose * point_m.as_dvec3()));
                return points.reduce(Bounds::joined).unwrap_or(Bounds::point(pose.translation));
            }
        };
        Bounds { min_m: pose.translation - reach_m, max_m: pose.translation + reach_m }
    }

    /// `None` if there are no shapes.
    pub fn of_all(colliders: &[Collider], frame_from_owner: Pose) -> Option<Bounds> {
        colliders
            .iter()
            .map(|collider| Bounds::of(collider, frame_from_owner))
            .reduce(Bounds::joined)
    }

    pub fn point(at_m: DVec3) -> Bounds {
        Bounds { min_m: at_m, max_m: at_m }
    }

    pub fn joined(self, other: Bounds) -> Bounds {
        Bounds { min_m: self.min_m.min(other.min_m), max_m: self.max_m.max(other.max_m) }
    }

    pub fn size_m(self) -> DVec3 {
        self.max_m - self.min_m
    }

    pub fn centre_m(self) -> DVec3 {
        self.min_m.midpoint(self.max_m)
    }
}

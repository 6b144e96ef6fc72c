//! Triangles for the primitive shapes.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use headland_model::geometry::{Mesh, Shape, Vec2, Vec3};

/// Round shapes get enough sides to stay this near to their true surface, within these limits.
const TOLERANCE_M: f32 = 0.001;
const FEWEST_SIDES: u32 = 16;
const MOST_SIDES: u32 = 128;

pub(crate) fn mesh(shape: &Shape) -> Arc<Mesh> {
    Arc::new(match *shape {
        Shape::Mesh(ref mesh) => return mesh.clone(),
        Shape::Box { size_m } => cuboid(size_m.as_vec3() / 2.0),
        Shape::Cylinder { radius_m, length_m } => cylinder(radius_m as f32, length_m as f32),
        Shape::Capsule { radius_m, length_m } => capsule(radius_m as f32, length_m as f32),
        Shape::Sphere { radius_m } => capsule(radius_m as f32, 0.0),
    })
}

fn cuboid(half_m: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let up = if normal.z == 0.0 { Vec3::Z } else { Vec3::Y };
        let first = mesh.positions_m.len() as u32;
        for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            mesh.positions_m.push((normal + up.cross(normal) * x + up * y) * half_m);
            mesh.uvs.push(Vec2::new(1.0 + x, 1.0 - y) / 2.0);
        }
        mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    mesh
}

fn sides(radius_m: f32) -> u32 {
    let angle = 2.0 * (1.0 - TOLERANCE_M / radius_m.max(TOLERANCE_M)).acos();
    ((TAU / angle).ceil() as u32).clamp(FEWEST_SIDES, MOST_SIDES).next_multiple_of(4)
}

fn cylinder(radius_m: f32, length_m: f32) -> Mesh {
    let (axis, rim) = (Vec2::Y * length_m / 2.0, Vec2::X * radius_m);
    let profile = [
        (-axis, -Vec2::Y),
        (rim - axis, -Vec2::Y),
        (rim - axis, Vec2::X),
        (rim + axis, Vec2::X),
        (rim + axis, Vec2::Y),
        (axis, Vec2::Y),
    ];
    lathe(&profile, sides(radius_m))
}

fn capsule(radius_m: f32, length_m: f32) -> Mesh {
    let steps = sides(radius_m) / 4;
    let cap = |first_rad: f32, z_m: f32| {
        (0..=steps).map(move |step| {
            let normal = Vec2::from_angle(first_rad + FRAC_PI_2 * step as f32 / steps as f32);
            (normal * radius_m + Vec2::Y * z_m, normal)
        })
    };
    let profile: Vec<_> =
        cap(-FRAC_PI_2, -length_m / 2.0).chain(cap(0.0, length_m / 2.0)).collect();
    lathe(&profile, 4 * steps)
}

/// Turns a profile about z. It lists points and their normals from the bottom, as (radius, z).
fn lathe(profile: &[(Vec2, Vec2)], sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    let top_m = profile[profile.len() - 1].0.y;
    for (i, &(point_m, normal)) in profile.iter().enumerate() {
        let ring = mesh.positions_m.len() as u32;
        for side in 0..=sides {
            let outward = Vec2::from_angle(TAU * (side % sides) as f32 / sides as f32);
            mesh.positions_m.push((outward * point_m.x).extend(point_m.y));
            mesh.normals.push((outward * normal.x).extend(normal.y));
            mesh.uvs.push(Vec2::new(side as f32 / sides as f32, 0.5 - 0.5 * point_m.y / top_m));
        }
        for upper in (ring..ring + sides).filter(|_| i > 0) {
            let lower = upper - sides - 1;
            mesh.triangles.extend([[lower, lower + 1, upper + 1], [lower, upper + 1, upper]]);
        }
    }
    mesh
}

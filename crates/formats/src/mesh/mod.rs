//! Triangle meshes with their materials.

mod builder;
mod obj;
mod stl;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use headland_model::appearance::{Appearance, Visual};
use headland_model::geometry::{Collider, DMat3, DVec3, Mesh, Pose, Shape};

use crate::assets::Assets;
use crate::error::{Error, Result};
use crate::{Resolver, text};

/// The most triangles in one file.
const MAX_TRIANGLES: usize = 50_000_000;

/// Reads a mesh, in the format that its extension names, as one visual for each material.
pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Appearance> {
    read_with(path, &mut Assets::new(&Resolver::default(), warnings))
}

pub(crate) fn read_with(path: &Path, assets: &mut Assets) -> Result<Appearance> {
    let bytes = text::read_bytes(path)?;
    let visuals = match text::extension(path).as_str() {
        "stl" => stl::parse(bytes, path)?,
        "obj" => obj::parse(&text::decode(bytes, path)?, path, assets)?,
        _ => {
            return Err(Error::new(
                path,
                "is not a mesh: expected .stl, .obj, .dae, .gltf or .glb",
            ));
        }
    };
    if visuals.is_empty() {
        return Err(Error::new(path, "holds no triangles"));
    }
    Ok(Appearance { visuals })
}

/// The same shapes, to be hit instead of seen.
pub fn colliders(appearance: &Appearance) -> Vec<Collider> {
    let collider = |visual: &Visual| Collider {
        shape: visual.shape.clone(),
        owner_from_shape: visual.owner_from_shape,
    };
    appearance.visuals.iter().map(collider).collect()
}

/// What [`read`] gave, stretched along its owner's axes. A negative factor mirrors it.
pub fn scaled(appearance: &Appearance, scale: DVec3) -> Appearance {
    let mut stretched = HashMap::new();
    let mut result = appearance.clone();
    for visual in &mut result.visuals {
        let pose = visual.owner_from_shape;
        if let Shape::Mesh(mesh) = &mut visual.shape {
            let key = (Arc::as_ptr(mesh), pose.rotation.to_array().map(f64::to_bits));
            let linear = DMat3::from_diagonal(scale) * DMat3::from_quat(pose.rotation);
            *mesh = stretched.entry(key).or_insert_with(|| Arc::new(mapped(mesh, linear))).clone();
            visual.owner_from_shape = Pose::from_translation(pose.translation * scale);
        }
    }
    result
}

/// The mesh under a linear map, with its outside still outside.
fn mapped(mesh: &Mesh, linear: DMat3) -> Mesh {
    let for_normals = linear.inverse().transpose();
    let mut mesh = mesh.clone();
    for position_m in &mut mesh.positions_m {
        *position_m = (linear * position_m.as_dvec3()).as_vec3();
    }
    for normal in &mut mesh.normals {
        *normal = (for_normals * normal.as_dvec3()).normalize_or(DVec3::Z).as_vec3();
    }
    if linear.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    mesh
}

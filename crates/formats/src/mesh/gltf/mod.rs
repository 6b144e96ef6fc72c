//! glTF 2.0, as JSON or GLB.

mod data;
mod schema;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use headland_model::appearance::{Material, Texture, Visual};
use headland_model::geometry::{DMat3, DQuat, DVec2, DVec3, Mesh, Pose, Shape, Vec2, Vec3};

use super::scene::{Scene, Transform, strip_or_fan};
use crate::assets::{Assets, Host};
use crate::error::{Error, quoted};
use crate::{Tally, text};
use data::Data;
use schema::{Document, Node, Primitive, TextureUse, item};

type Outcome<T> = Result<T, String>;

const MAX_VERTICES_AND_CORNERS: usize = 400_000_000;

/// The starts of the names of extensions that are read, or that change only the look.
const HARMLESS: [&str; 5] =
    ["KHR_mesh_quantization", "KHR_texture_", "EXT_texture_", "KHR_materials_", "KHR_lights_"];

pub(super) fn parse(
    bytes: Vec<u8>,
    path: &Path,
    part: Option<&str>,
    assets: &mut Assets,
) -> crate::Result<Vec<Visual>> {
    let fail = |cause| Error::new(path, cause);
    let (json, chunk) = data::split(bytes).map_err(fail)?;
    let document: Document = serde_json::from_str(&text::decode(json, path)?)
        .map_err(|error| fail(format!("is not glTF 2.0: {error}")))?;
    let is_harmless = |name: &&String| HARMLESS.iter().any(|start| name.starts_with(start));
    if let Some(name) = document.extensions_required.iter().find(|name| !is_harmless(name)) {
        return Err(fail(format!("needs the extension {}: export it without", quoted(name))));
    }
    let upright = if assets.host == Host::Sdf {
        assets.warn(fail("glTF's y axis is not turned up, as in Gazebo".into()));
        Transform::IDENTITY
    } else {
        Transform::Z_UP_FROM_Y_UP
    };
    let data = Data::new(&document, chunk, path).map_err(fail)?;
    check_claims(&document, &data).map_err(fail)?;
    let (scene, meshes, images) = Default::default();
    let mut reader = Reader { document: &document, data, path, assets, scene, meshes, images };
    for &root in &item(&document.scenes, document.scene, "scene").map_err(fail)?.nodes {
        reader.node(root, upright, part, 0).map_err(fail)?;
    }
    Ok(reader.scene.visuals)
}

/// Each primitive gets its own copy of the accessors that it names.
fn check_claims(document: &Document, data: &Data) -> Outcome<()> {
    let mut tally = Tally::new(MAX_VERTICES_AND_CORNERS, "vertices and corners");
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let accessors =
        primitives.flat_map(|it| it.attributes.get("POSITION").into_iter().chain(&it.indices));
    accessors.map(|&index| data.count(index)).try_for_each(|count| tally.add(count))
}

struct Reader<'a, 'b> {
    document: &'a Document,
    data: Data<'a>,
    path: &'a Path,
    assets: &'a mut Assets<'b>,
    scene: Scene,
    meshes: HashMap<usize, Vec<Visual>>,
    images: HashMap<usize, Option<Arc<Texture>>>,
}

impl Reader<'_, '_> {
    /// `part` is the name of a node or mesh that has yet to be reached.
    fn node(
        &mut self,
        index: usize,
        outer: Transform,
        part: Option<&str>,
        depth: usize,
    ) -> Outcome<()> {
        self.scene.enter(depth)?;
        let node = item(&self.document.nodes, index, "node")?;
        let (transform, part) = (outer * transform(node), part.filter(|&part| part != node.name));
        if let Some(index) = node.mesh {
            let mesh = item(&self.document.meshes, index, "mesh")?;
            if part.is_none_or(|part| part == mesh.name) {
                for visual in self.visuals(index, &mesh.primitives)? {
                    self.scene.add(visual, transform)?;
                }
            }
        }
        node.children.iter().try_for_each(|&child| self.node(child, transform, part, depth + 1))
    }

    fn visuals(&mut self, mesh: usize, primitives: &[Primitive]) -> Outcome<Vec<Visual>> {
        if !self.meshes.contains_key(&mesh) {
            let visuals =
                primitives.iter().filter_map(|primitive| self.visual(primitive).transpose());
            let visuals = visuals.collect::<Outcome<_>>()?;
            self.meshes.insert(mesh, visuals);
        }
        Ok(self.meshes[&mesh].clone())
    }

    /// `None` for points and lines.
    fn visual(&mut self, primitive: &Primitive) -> Outcome<Option<Visual>> {
        let source = primitive.material.map(|i| item(&self.document.materials, i, "material"));
        let source = source.transpose()?;
        let surface = source.map(|source| &source.pbr_metallic_roughness);
        let image = surface.and_then(|surface| surface.base_color_texture.as_ref());
        let mesh = self.mesh(primitive, image)?;
        let mut material = Material::default();
        if source.is_some() || !mesh.colours.is_empty() {
            let factor = surface.and_then(|surface| surface.base_color_factor).unwrap_or([1.0; 4]);
            material.colour = Vec3::from_slice(&factor).clamp(Vec3::ZERO, Vec3::ONE);
        }
        if let (Some(source), Some(image)) = (source, image) {
            material.texture = self.texture(image.index)?;
            let has_holes = matches!(source.alpha_mode.as_str(), "MASK" | "BLEND");
            material.alpha_cutoff = has_holes.then_some(source.alpha_cutoff.unwrap_or(0.5));
        }
        let is_surface = !mesh.triangles.is_empty();
        let shape = Shape::Mesh(Arc::new(mesh));
        Ok(is_surface.then_some(Visual { shape, owner_from_shape: Pose::IDENTITY, material }))
    }

    fn mesh(&self, primitive: &Primitive, image: Option<&TextureUse>) -> Outcome<Mesh> {
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let vectors = |name| {
            let read = |index| self.data.items(index, |xyz| DVec3::from(xyz).as_vec3());
            attribute(name).map_or(Ok(Vec::new()), read)
        };
        let mut mesh = Mesh { positions_m: vectors("POSITION")?, ..Mesh::default() };
        let count = mesh.positions_m.len();
        if !mesh.positions_m.iter().all(|position| position.abs().cmple(Vec3::splat(1e9)).all()) {
            return Err("a vertex is not within 1e9 m of the origin".into());
        }
        mesh.normals = vectors("NORMAL")?.into_iter().filter_map(Vec3::try_normalize).collect();
        mesh.colours = vectors("COLOR_0")?.into_iter().filter(|rgb| rgb.is_finite()).collect();
        if let Some(index) = attribute(&format!("TEXCOORD_{}", image.map_or(0, |i| i.tex_coord))) {
            mesh.uvs = self.data.items(index, |uv| mapped_uv(DVec2::from(uv).as_vec2(), image))?;
        }
        keep_if_whole(&mut mesh.normals, count);
        keep_if_whole(&mut mesh.colours, count);
        keep_if_whole(&mut mesh.uvs, count);
        let indices = match primitive.indices {
            Some(index) => self.data.items(index, |[index]| index as u32)?,
            None => (0..count as u32).collect(),
        };
        if indices.iter().any(|&index| index as usize >= count) {
            return Err(format!("a face names a vertex beyond the {count} that there are"));
        }
        mesh.triangles = match primitive.mode.unwrap_or(4) {
            4 => indices.as_chunks().0.to_vec(),
            mode @ (5 | 6) => {
                strip_or_fan(indices.len(), mode == 6).map(|at| at.map(|i| indices[i])).collect()
            }
            _ => Vec::new(),
        };
        Ok(mesh)
    }

    fn texture(&mut self, index: usize) -> Outcome<Option<Arc<Texture>>> {
        let Some(index) = item(&self.document.textures, index, "texture")?.source else {
            self.assets.warn(Error::new(self.path, "a texture is left out: it is not PNG or JPEG"));
            return Ok(None);
        };
        if !self.images.contains_key(&index) {
            let image = item(&self.document.images, index, "image")?;
            let uri = image.uri.as_deref().unwrap_or_default();
            let inside = image.buffer_view.map(|view| self.data.view(view).map(<[u8]>::to_vec));
            let texture = match inside.or_else(|| data::embedded(uri)) {
                None => self.assets.texture(uri, self.path),
                Some(bytes) => self
                    .assets
                    .decode(&bytes?, self.path)
                    .map_err(|error| self.assets.warn(error.about("a texture is left out")))
                    .ok(),
            };
            self.images.insert(index, texture);
        }
        Ok(self.images[&index].clone())
    }
}

fn keep_if_whole<T>(attribute: &mut Vec<T>, count: usize) {
    if attribute.len() != count {
        attribute.clear();
    }
}

/// Applies KHR_texture_transform.
fn mapped_uv(uv: Vec2, image: Option<&TextureUse>) -> Vec2 {
    let mapped = image.map_or(uv, |image| {
        let transform = &image.extensions.transform;
        let scaled = uv * transform.scale.map_or(Vec2::ONE, Vec2::from);
        Vec2::from_angle(-transform.rotation).rotate(scaled) + Vec2::from(transform.offset)
    });
    if mapped.is_finite() { mapped } else { Vec2::ZERO }
}

fn transform(node: &Node) -> Transform {
    if let Some(entries) = node.matrix {
        return Transform::from_entries(|row, column| entries[column * 4 + row]);
    }
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |xyzw| DQuat::from_array(xyzw).normalize());
    let scale = DMat3::from_diagonal(node.scale.map_or(DVec3::ONE, DVec3::from));
    Transform { linear: DMat3::from_quat(rotation) * scale, shift: node.translation.into() }
}

//! The meshes and textures of one robot or world, each read once however often it is named.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use headland_model::appearance::{Appearance, Material, Texture};
use headland_model::geometry::DVec3;

use crate::error::{Error, Result};
use crate::resolver::{self, Resolver};
use crate::xml::Element;
use crate::{mesh, texture};

const MAX_WARNINGS: usize = 1000;

/// The kind of file that names the meshes. Its viewers decide which way up they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    None,
    Urdf,
    Sdf,
}

/// A file, the one part of it that is wanted, and the bits of its scale.
type MeshKey = (PathBuf, Option<String>, [u64; 3]);

pub(crate) struct Assets<'a> {
    pub resolver: &'a Resolver,
    pub host: Host,
    pub warnings: &'a mut Vec<String>,
    said: HashSet<String>,
    meshes: HashMap<MeshKey, Result<Appearance>>,
    textures: HashMap<PathBuf, Result<Arc<Texture>>>,
}

impl<'a> Assets<'a> {
    pub(crate) fn new(
        resolver: &'a Resolver,
        host: Host,
        warnings: &'a mut Vec<String>,
    ) -> Assets<'a> {
        let (said, meshes, textures) = Default::default();
        Assets { resolver, host, warnings, said, meshes, textures }
    }

    /// Gives each cause once, at the first place where it arises.
    pub(crate) fn warn(&mut self, warning: Error) {
        if self.said.len() < MAX_WARNINGS && self.said.insert(warning.cause.clone()) {
            self.warnings.push(warning.to_string());
        }
    }

    /// Warns of each child of `parent` that is not one of `known`.
    pub(crate) fn warn_of_others(&mut self, parent: &Element, known: &[&str]) {
        for child in parent.elements().filter(|child| !known.contains(&child.name.as_str())) {
            self.warn(child.error(format!("<{}> in <{}> is ignored", child.name, parent.name)));
        }
    }

    /// The mesh that `element` names by `uri`, or one named part of it, stretched along its axes.
    pub(crate) fn mesh(
        &mut self,
        element: &Element,
        uri: &str,
        part: Option<&str>,
        scale: DVec3,
    ) -> Result<Appearance> {
        let path =
            self.resolver.resolve(uri, &element.path).map_err(|cause| element.error(cause))?;
        if !(1e-9..=1e9).contains(&scale.abs().min_element()) || scale.abs().max_element() > 1e9 {
            return Err(element.error(format!("a mesh cannot be scaled by {scale}")));
        }
        self.scaled_mesh(path, part, scale).map_err(|error| element.error(error))
    }

    fn scaled_mesh(
        &mut self,
        path: PathBuf,
        part: Option<&str>,
        scale: DVec3,
    ) -> Result<Appearance> {
        let key = (path.clone(), part.map(str::to_owned), scale.to_array().map(f64::to_bits));
        if let Some(known) = self.meshes.get(&key) {
            return known.clone();
        }
        let appearance = match scale {
            DVec3::ONE => mesh::read_with(&path, part, self),
            _ => self.scaled_mesh(path, part, DVec3::ONE).map(|whole| mesh::scaled(&whole, scale)),
        };
        self.meshes.insert(key, appearance.clone());
        appearance
    }

    /// The image that the file `from` names. One that is missing or damaged is only a warning.
    pub(crate) fn texture(&mut self, name: &str, from: &Path) -> Option<Arc<Texture>> {
        let found = self.resolver.resolve(name, from);
        let texture = match found.or_else(|cause| moved_texture(name, from).ok_or(cause)) {
            Ok(path) => {
                let entry = self.textures.entry(path);
                entry.or_insert_with_key(|path| texture::read(path).map(Arc::new)).clone()
            }
            Err(cause) => Err(Error::new(from, cause)),
        };
        texture.map_err(|error| self.warn(error.about("a texture is left out"))).ok()
    }

    /// Gives the material the named image, with holes where that is see-through.
    pub(crate) fn apply_texture(&mut self, material: &mut Material, name: &str, from: &Path) {
        if let Some(texture) = self.texture(name, from) {
            material.alpha_cutoff = texture::alpha_cutoff(&texture);
            material.texture = Some(texture);
        }
    }
}

/// Exporters write the path that the image had on the artist's machine.
fn moved_texture(name: &str, from: &Path) -> Option<PathBuf> {
    let file = name.rsplit(['/', '\\']).next()?;
    let folders = [".", "textures", "../textures", "materials/textures", "../materials/textures"];
    let folder = from.parent()?;
    folders.iter().find_map(|near| resolver::existing(&folder.join(near), file))
}

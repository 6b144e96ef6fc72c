//! The parts of glTF 2.0's JSON that describe still, diffuse surfaces.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

macro_rules! objects {
    ($($name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $(pub $field: $kind),* }
    )*};
}

objects! {
    Document {
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Resource>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Resource>,
    }
    Scene { nodes: Vec<usize> }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    }
    Mesh { name: String, primitives: Vec<Primitive> }
    Primitive {
        attributes: HashMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<IgnoredAny>,
    }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize> }
    Resource { uri: Option<String>, buffer_view: Option<usize> }
    Material { pbr_metallic_roughness: Surface, alpha_mode: String, alpha_cutoff: Option<f32> }
    Surface { base_color_factor: Option<[f32; 4]>, base_color_texture: Option<TextureUse> }
    TextureUse { index: usize, tex_coord: usize, extensions: TextureExtensions }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]> }
    Texture { source: Option<usize> }
}

#[derive(Default, Deserialize)]
pub(super) struct TextureExtensions {
    #[serde(default, rename = "KHR_texture_transform")]
    pub transform: TextureTransform,
}

pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("there is no {kind} {index}"))
}

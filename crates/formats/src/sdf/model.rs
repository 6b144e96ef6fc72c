//! `<model>` and `<include>`, flattened into placed links.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use headland_model::appearance::Class;
use headland_model::geometry::{DVec3, Pose};

use super::frames::{Frame, Frames, pose};
use super::link::{self, Link};
use super::material::Scripts;
use super::upgrade;
use crate::assets::Assets;
use crate::error::{Error, Result};
use crate::xml::{self, Element};
use crate::{Tally, resolver, text, urdf, xacro};

const MAX_INCLUDE_DEPTH: usize = 20;
const MAX_MODEL_DEPTH: usize = 100;

/// What changes nothing in scenery that stands still, or is read elsewhere.
const KNOWN: &str = "model include link joint frame light pose static state physics gravity scene \
    gui spherical_coordinates atmosphere magnetic_field wind audio self_collide allow_auto_disable \
    enable_wind scale plugin";
/// The systems of gz-sim that only switch on what is always on here.
const STOCK_SYSTEMS: [&str; 7] =
    ["Physics", "Sensors", "Imu", "NavSat", "Contact", "UserCommands", "SceneBroadcaster"];
/// Gazebo's own two models, which need no file.
const SUN: &str =
    "<sdf><light type='directional'><direction>-0.5 0.1 -0.9</direction></light></sdf>";
const GROUND_PLANE: &str = "<sdf><model name='ground_plane'><static>1</static><link name='link'><collision>\
    <geometry><plane><size>100 100</size></plane></geometry></collision></link></model></sdf>";

/// A link, placed in a model or in the world.
#[derive(Clone)]
pub(super) struct Part {
    pub name: String,
    pub link: Rc<Link>,
    pub owner_from_link: Pose,
}

#[derive(Default)]
pub(super) struct Model {
    pub parts: Vec<Part>,
    pub sun: Option<DVec3>,
    pub frames: Rc<Frames>,
}

/// What an included file holds.
struct Template {
    model: Rc<Model>,
    name: String,
    pose: Pose,
    placement_frame: String,
}

pub(super) struct Loader<'a> {
    pub assets: Assets<'a>,
    pub scripts: Scripts,
    /// `None` while the file is being read.
    templates: HashMap<PathBuf, Option<Rc<Template>>>,
    includes: usize,
    depth: usize,
    /// Counted again at each level of nesting.
    shapes: Tally,
}

/// A model inside another, or inside the world.
struct Child<'a> {
    element: &'a Element,
    /// `None` if it is merged into its owner.
    name: Option<String>,
    frame: Frame,
    model: Rc<Model>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(assets: Assets<'a>) -> Loader<'a> {
        let (scripts, templates) = Default::default();
        Loader { assets, scripts, templates, includes: 0, depth: 0, shapes: Tally::of_shapes() }
    }

    /// A file's XML, with its xacro expanded and its old forms made new.
    pub(super) fn parse(&mut self, text: &str, path: &Path) -> Result<Element> {
        let mut root = xacro::parse(text, path, self.assets.resolver, self.assets.warnings)?;
        upgrade::rename_frames(&mut root, &mut self.assets);
        Ok(root)
    }

    /// Everything in a `<world>` or a `<model>`, in its own frame.
    pub(super) fn scope(&mut self, owner: &Element) -> Result<Model> {
        self.depth += 1;
        if self.depth > MAX_MODEL_DEPTH {
            return Err(
                owner.error(format!("models nest deeper than the limit of {MAX_MODEL_DEPTH}"))
            );
        }
        self.warn_of_motion(owner);
        let children = self.children(owner)?;
        let frames = frames(owner, &children)?;
        let mut model = Model::default();
        for element in owner.children("link") {
            let owner_from_link = frames.locate(&Frame::read(element)?, element)?;
            let name = element.attribute("name").unwrap_or("link").to_owned();
            let link = link::read(element, &frames, owner_from_link, self);
            let link = Rc::new(link.map_err(|error| error.about(format!("link `{name}`")))?);
            model.parts.push(Part { name, link, owner_from_link });
        }
        for light in owner.children("light") {
            model.sun = model.sun.or(super::sun(light)?);
        }
        for child in &children {
            self.place(child, &frames, &mut model)?;
        }
        self.depth -= 1;
        Ok(Model { frames: Rc::new(frames), ..model })
    }

    fn warn_of_motion(&mut self, owner: &Element) {
        self.assets.warn_of_others(owner, &KNOWN.split(' ').collect::<Vec<_>>());
        if owner.name == "model" && owner.child("link").is_some() && !owner.flag_at("static") {
            self.assets.warn(owner.error("models that are not <static> stand still too"));
        }
        for plugin in owner.elements().filter(|it| it.name == "plugin") {
            let name = plugin.attribute("name").unwrap_or_default();
            if !name.rsplit_once("::systems::").is_some_and(|(_, it)| STOCK_SYSTEMS.contains(&it)) {
                self.assets.warn(plugin.error(format!("the plugin `{name}` is ignored")));
            }
        }
    }

    fn children<'e>(&mut self, owner: &'e Element) -> Result<Vec<Child<'e>>> {
        let mut children = Vec::new();
        for element in owner.elements() {
            let template = match element.name.as_str() {
                "model" => Some(Rc::new(self.template(element)?)),
                "include" => self.include(element)?,
                _ => None,
            };
            let Some(template) = template else { continue };
            let mut frame = Frame::read(element)?;
            if element.child("pose").is_none() {
                frame.parent_from_frame = template.pose;
            }
            let anchor = element.text_at("placement_frame").unwrap_or(&template.placement_frame);
            frame.parent_from_frame *=
                template.model.frames.locate_named(anchor, element)?.inverse();
            frame.inner = Some(template.model.frames.clone());
            let name = element.text_at("name").unwrap_or(&template.name).to_owned();
            let name = (!element.flag("merge")?).then_some(name);
            children.push(Child { element, name, frame, model: template.model.clone() });
        }
        Ok(children)
    }

    fn place(&mut self, child: &Child, frames: &Frames, owner: &mut Model) -> Result<()> {
        let owner_from_child = frames.locate(&child.frame, child.element)?;
        for part in &child.model.parts {
            let shapes = part.link.appearance.visuals.len() + part.link.colliders.len();
            self.shapes.add(1 + shapes).map_err(|cause| child.element.error(cause))?;
            owner.parts.push(Part {
                name: child
                    .name
                    .iter()
                    .fold(part.name.clone(), |own, model| format!("{model}::{own}")),
                link: part.link.clone(),
                owner_from_link: owner_from_child * part.owner_from_link,
            });
        }
        let sun = child.model.sun.map(|sun| owner_from_child.rotation * sun);
        owner.sun = owner.sun.or(sun.filter(|sun| sun.z > 0.0));
        Ok(())
    }

    fn template(&mut self, element: &Element) -> Result<Template> {
        let attribute = |key| element.attribute(key).unwrap_or_default().to_owned();
        let (name, placement_frame) = (attribute("name"), attribute("placement_frame"));
        Ok(Template {
            model: Rc::new(self.scope(element)?),
            name,
            pose: pose(element)?,
            placement_frame,
        })
    }

    /// A URDF, with every joint at zero.
    fn robot(&mut self, robot: &Element) -> Result<Template> {
        let tree = urdf::tree(robot, &mut self.assets)?;
        let poses = tree.root_from_links(|_| 0.0);
        let (mut parts, mut frames) = (Vec::new(), Frames::default());
        for (mut own, pose) in tree.links.into_iter().zip(poses) {
            let visuals = &mut Arc::make_mut(&mut own.appearance).visuals;
            visuals.iter_mut().for_each(|visual| visual.material.class = Class::Object);
            let frame = Frame { parent: String::new(), parent_from_frame: pose, inner: None };
            frames.named.insert(own.name.clone(), frame);
            let link =
                Link { appearance: own.appearance, colliders: own.colliders, surfaces: Vec::new() };
            parts.push(Part { name: own.name, link: Rc::new(link), owner_from_link: pose });
        }
        let model = Rc::new(Model { parts, sun: None, frames: Rc::new(frames) });
        Ok(Template {
            model,
            name: tree.name,
            pose: Pose::IDENTITY,
            placement_frame: String::new(),
        })
    }

    /// `None`, with a warning, for a model that is not on this machine.
    fn include(&mut self, include: &Element) -> Result<Option<Rc<Template>>> {
        let known = ["uri", "name", "pose", "placement_frame", "static", "namespace", "plugin"];
        self.assets.warn_of_others(include, &known);
        let uri = include.required_child("uri")?.text();
        let path = match self.assets.resolver.resolve(uri, &include.path) {
            Ok(path) => path,
            Err(cause) => return self.absent(include, uri, &cause),
        };
        let path = match file_of(&path) {
            Ok(path) => path,
            Err(error) => return self.absent(include, uri, &error.to_string()),
        };
        let key = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        match self.templates.get(&key) {
            Some(Some(known)) => return Ok(Some(known.clone())),
            Some(None) => return Err(include.error(format!("`{uri}` includes itself in a loop"))),
            None if self.includes == MAX_INCLUDE_DEPTH => {
                return Err(include
                    .error(format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")));
            }
            None => self.templates.insert(key.clone(), None),
        };
        self.includes += 1;
        let root = self.parse(&text::read(&path)?, &path)?;
        let template = Rc::new(match root.name.as_str() {
            "robot" => self.robot(&root)?,
            _ => self.template(root.child("model").unwrap_or(&root))?,
        });
        self.includes -= 1;
        self.templates.insert(key, Some(template.clone()));
        Ok(Some(template))
    }

    fn absent(
        &mut self,
        include: &Element,
        uri: &str,
        cause: &str,
    ) -> Result<Option<Rc<Template>>> {
        let name =
            resolver::percent_decoded(uri.trim_end_matches('/').rsplit('/').next().unwrap_or(uri));
        let built_in = match name.to_lowercase().as_str() {
            "sun" => SUN,
            "ground_plane" | "ground plane" => GROUND_PLANE,
            _ if uri.starts_with("model://") || uri.starts_with("http") => {
                self.assets.warn(include.error(format!("a model is left out: {cause}")));
                return Ok(None);
            }
            _ => return Err(include.error(cause)),
        };
        let root = xml::parse(built_in, &include.path)?;
        Ok(Some(Rc::new(self.template(root.child("model").unwrap_or(&root))?)))
    }
}

fn frames(owner: &Element, children: &[Child]) -> Result<Frames> {
    let mut frames = Frames::default();
    for element in
        owner.elements().filter(|tag| matches!(tag.name.as_str(), "link" | "joint" | "frame"))
    {
        let name = element.attribute("name").unwrap_or_default().to_owned();
        // Before version 1.7 a joint could share its child's name.
        if element.name != "joint" || !frames.named.contains_key(&name) {
            frames.named.insert(name, Frame::read(element)?);
        }
    }
    for Child { name, frame, .. } in children {
        match name {
            Some(name) => drop(frames.named.insert(name.clone(), frame.clone())),
            None => frames.merged.push(frame.clone()),
        }
    }
    Ok(frames)
}

/// The file itself, or for a model's folder the newest SDF that its `model.config` lists.
pub(super) fn file_of(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let config = path.join("model.config");
    let config = text::read(&config).and_then(|text| xml::parse(&text, &config)).ok();
    let version = |tag: &&Element| -> Vec<Option<u32>> {
        tag.attribute("version")
            .unwrap_or_default()
            .split('.')
            .map(|part| part.parse().ok())
            .collect()
    };
    let newest = config.iter().flat_map(|config| config.children("sdf")).max_by_key(version);
    let mut names = newest.map(Element::text).into_iter().chain(["model.sdf"]);
    let file = names.find_map(|name| resolver::existing(path, name).filter(|file| file.is_file()));
    file.ok_or_else(|| Error::new(path, "holds no model.sdf, nor a model.config that names one"))
}

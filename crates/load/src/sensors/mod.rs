//! A robot's sensors: a preset, the keys laid over it, and a frame in the tree.

mod hinted;

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use headland_model::bounds::non_negative;
use headland_model::geometry::{DQuat, DVec3, Pose};
use headland_model::hardware::Source;
use headland_model::pilot::Side;
use headland_model::sensor::imaging::{CameraSpec, LidarSpec};
use headland_model::sensor::navigation::{GnssSpec, ImuSpec, WheelOdometrySpec};
use headland_model::sensor::{Device, Sensor};
use headland_model::settings::Rates;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::actor::is_ros_name;
use crate::context::Context;
use crate::pose::PoseFile;
use crate::robot::{Anatomy, Assembly, link_named};
use crate::scenario::check_rate;
use crate::source::Kind;
use crate::yaml::{Located, Node, choices, keys_of};

const MAX_SENSORS: usize = 64;
/// How far above the robot's top a sensor stands if nothing places it.
const MAST_M: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SensorKind {
    Imu,
    Gnss,
    WheelOdometry,
    Lidar,
    Camera,
}

/// What goes with each kind unless a file says otherwise.
struct Usual {
    preset: &'static str,
    frame: Option<&'static str>,
    rate_hz: f64,
    keys: &'static [&'static str],
    outputs: &'static [&'static str],
}

impl SensorKind {
    fn usual(self, rates: &Rates) -> Usual {
        let (preset, frame, rate_hz, keys, outputs): (_, _, _, _, &[_]) = match self {
            SensorKind::Imu => {
                ("mti300", Some("imu_link"), rates.imu, keys_of::<ImuSpec>(), &["data"])
            }
            SensorKind::Gnss => (
                "zed_f9p",
                Some("gps_link"),
                rates.gnss,
                keys_of::<GnssSpec>(),
                &["fix", "velocity", "heading"],
            ),
            SensorKind::WheelOdometry => (
                "wheel_encoders",
                None,
                rates.odometry,
                keys_of::<WheelOdometrySpec>(),
                &["odometry", "joints"],
            ),
            SensorKind::Lidar => (
                "vlp16",
                Some("velodyne"),
                rates.pointcloud,
                keys_of::<LidarSpec>(),
                &["points", "scan"],
            ),
            SensorKind::Camera => (
                "d435",
                Some("camera_link"),
                rates.image,
                keys_of::<CameraSpec>(),
                &["image", "image_info", "depth", "depth_info", "points"],
            ),
        };
        Usual { preset, frame, rate_hz, keys, outputs }
    }
}

/// The keys that every sensor has, beside the figures of its kind.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mount {
    kind: Option<SensorKind>,
    /// A built-in name or a file. `none` starts from a flawless device.
    preset: Option<Node>,
    enabled: Option<bool>,
    /// The link that it measures in. With `pose`, a link that is moved or added.
    frame: Option<Node>,
    /// The link that `pose` is relative to. By default the base.
    parent: Option<Node>,
    /// Without `parent`, the keys left out stay as the frame has them.
    pose: Option<Located<PoseFile>>,
    /// By default the scenario's `rates` for its kind.
    #[serde(deserialize_with = "non_negative")]
    rate_hz: Option<f64>,
    /// In place of the usual name of its main topic.
    topic: Option<String>,
    /// The same for any topic, by its output, such as `scan` or `depth`.
    topics: BTreeMap<String, String>,
    /// A real device that stands in for it.
    source: Option<Source>,
    /// The names of a camera's optical frames.
    colour_frame: Option<String>,
    depth_frame: Option<String>,
}

pub(crate) struct Rigger<'a> {
    pub rates: &'a Rates,
    pub step_rate_hz: f64,
    /// Where a pilot wants the camera to look.
    pub camera_side: Option<Side>,
}

impl Rigger<'_> {
    pub(crate) fn sensors(
        &self,
        assembly: &mut Assembly,
        document: &Node,
        context: &mut Context,
    ) -> Result<Vec<Sensor>> {
        let mut entries = assembly.file.sensors.clone();
        entries.retain(|name, _| document.at("sensors").get(name).is_some() || name.contains('.'));
        for (name, mut hint) in hinted::entries(assembly, self.step_rate_hz) {
            let place = &document.at("urdf").place;
            let given = entries.remove(&name).unwrap_or_else(|| Node::empty(place));
            if let (Some(_), Some(keys)) = (given.get("preset"), hint.as_object_mut()) {
                keys.retain(|key, _| ["kind", "frame", "topics"].contains(&key.as_str()));
            }
            entries.insert(name, Node::of(&hint, place).overlaid(&given)?);
        }
        if entries.len() > MAX_SENSORS {
            return Err(document
                .at("sensors")
                .error(format!("a robot has at most {MAX_SENSORS} sensors")));
        }
        let mut sensors = Vec::new();
        for (name, entry) in &entries {
            let sensor = self.sensor(name, entry, assembly, context);
            sensors.extend(sensor.map_err(|error| error.about(format!("sensor `{name}`")))?);
        }
        // The one that is named after its kind comes first among its kind.
        sensors.sort_by_key(|(kind, sensor)| (*kind, kind_named(&sensor.name, document).is_none()));
        Ok(sensors.into_iter().map(|(_, sensor)| sensor).collect())
    }

    /// `None` for one that is turned off. It is checked, and keeps its frames, all the same.
    fn sensor(
        &self,
        name: &str,
        entry: &Node,
        assembly: &mut Assembly,
        context: &mut Context,
    ) -> Result<Option<(SensorKind, Sensor)>> {
        if !is_ros_name(name) {
            return Err(entry.error("a name is a letter, then letters, digits and `_`"));
        }
        let (kind, document) = self.with_preset(name, entry, context)?;
        let usual = kind.usual(self.rates);
        let (mount, figures) = document.split::<Mount>(usual.keys)?;
        if let Some(output) =
            mount.topics.keys().find(|output| !usual.outputs.contains(&output.as_str()))
        {
            let known = choices(output, usual.outputs.iter().copied());
            return Err(document.at("topics").error(format!("there is no output {known}")));
        }
        let rate_hz =
            if usual.rate_hz == 0.0 { 0.0 } else { mount.rate_hz.unwrap_or(usual.rate_hz) };
        check_rate(rate_hz, self.step_rate_hz)
            .map_err(|cause| document.at("rate_hz").error(cause))?;
        let link = mount.link(name, kind, &usual, assembly, context, entry)?;
        if let (Some(side), "camera") = (self.camera_side, name) {
            look_aside(link, side, assembly);
        }
        let bag = context.bag(document.at("source"))?;
        let device = match kind {
            SensorKind::Imu => Device::Imu(figures.read()?),
            SensorKind::Gnss => Device::Gnss(figures.read()?),
            SensorKind::WheelOdometry => Device::WheelOdometry(figures.read()?),
            SensorKind::Lidar => {
                let spec: LidarSpec = figures.read()?;
                spec.check().map_err(|cause| entry.error(cause))?;
                Device::Lidar(spec)
            }
            SensorKind::Camera => mount
                .camera(name, figures.read()?, link, assembly)
                .map_err(|cause| entry.error(cause))?,
        };
        let sensor = Sensor {
            name: name.to_owned(),
            link,
            rate_hz,
            topic: mount.topic,
            topics: mount.topics,
            source: mount.source.map(|source| Source { bag, ..source }),
            device,
        };
        Ok((mount.enabled != Some(false) && rate_hz > 0.0).then_some((kind, sensor)))
    }

    fn with_preset(
        &self,
        name: &str,
        entry: &Node,
        context: &Context,
    ) -> Result<(SensorKind, Node)> {
        let stated = entry.get("kind").map(Node::read::<SensorKind>).transpose()?;
        let preset = match (entry.get("preset"), stated.or(kind_named(name, entry))) {
            (Some(preset), _) if preset.text()? == "none" => Node::empty(&entry.place),
            (Some(preset), _) => Kind::Sensor.resolve(preset, context)?,
            (None, Some(kind)) => Kind::Sensor
                .resolve(&Node::scalar(kind.usual(self.rates).preset, &entry.place), context)?,
            (None, None) => {
                let known = choices(name, ["imu", "gnss", "wheel_odometry", "lidar", "camera"]);
                return Err(entry.error(format!(
                    "it needs a `preset` or a `kind`, as there is no usual sensor {known}"
                )));
            }
        };
        let of_preset = preset.get("kind").map(Node::read::<SensorKind>).transpose()?;
        let wanted = stated.or(kind_named(name, entry));
        match (wanted.or(of_preset), of_preset) {
            (Some(kind), other) if other.is_none_or(|other| other == kind) => {
                Ok((kind, preset.overlaid(entry)?))
            }
            (Some(_), _) => Err(entry.at("preset").error("the preset is of another kind")),
            (None, _) => Err(entry.error("the key `kind` is missing")),
        }
    }
}

fn kind_named(name: &str, near: &Node) -> Option<SensorKind> {
    Node::scalar(name, &near.place).read().ok()
}

impl Mount {
    fn camera(
        &self,
        name: &str,
        spec: CameraSpec,
        link: usize,
        assembly: &mut Assembly,
    ) -> std::result::Result<Device, String> {
        spec.check()?;
        let mut frame = |stated: &Option<String>, word: &str, camera_from_optical| {
            let name = stated.clone().unwrap_or(format!("{name}_{word}_optical_frame"));
            place(&name, link, camera_from_optical, assembly)
        };
        let colour_link = frame(&self.colour_frame, "color", spec.colour.camera_from_optical())?;
        let is_shared = self.depth_frame == self.colour_frame
            && spec.depth.position_m == spec.colour.position_m;
        let depth_frame = if self.depth_frame != self.colour_frame || is_shared {
            &self.depth_frame
        } else {
            &None
        };
        let depth_link = frame(depth_frame, "depth", spec.depth.camera_from_optical())?;
        Ok(Device::Camera { spec, colour_link, depth_link })
    }

    fn link(
        &self,
        name: &str,
        kind: SensorKind,
        usual: &Usual,
        assembly: &mut Assembly,
        context: &mut Context,
        entry: &Node,
    ) -> Result<usize> {
        let tree = &assembly.urdf.tree;
        let own_frame = format!("{name}_link");
        let usual_frame =
            usual.frame.filter(|_| kind_named(name, entry).is_some()).unwrap_or(&own_frame);
        let frame = self.frame.as_ref().map_or(Ok(usual_frame), Node::text)?;
        let parent =
            self.parent.as_ref().map(|node| link_named(tree, node.text()?, node)).transpose()?;
        let pose = match (&self.pose, parent, &self.frame, tree.link_named(frame)) {
            (Some(pose), None, _, Some(link)) => {
                let present = PoseFile::of(tree.root_from_links(|_| 0.0)[link]);
                Node::of(&present, &entry.place).overlaid(&pose.node)?.read::<PoseFile>()?.pose()
            }
            (Some(pose), ..) => pose.pose(),
            (None, Some(_), ..) => Pose::IDENTITY,
            (None, None, _, Some(link)) => return Ok(link),
            (None, None, Some(node), None) => return link_named(tree, frame, node),
            _ if kind == SensorKind::WheelOdometry => return Ok(0),
            _ if kind == SensorKind::Imu => Pose::IDENTITY,
            _ => {
                let body = Anatomy::new(tree).bounds(0..tree.links.len());
                let (at_m, front_m) = body.map_or((DVec3::ZERO, 0.0), |it| {
                    (it.centre_m().with_z(it.max_m.z), it.max_m.x)
                });
                context.assume(format!(
                    "{}: the sensor `{name}` stands on top of it (`pose`)",
                    assembly.name
                ));
                Pose::from_translation(
                    if kind == SensorKind::Camera { at_m.with_x(front_m) } else { at_m }
                        + DVec3::Z * MAST_M,
                )
            }
        };
        place(frame, parent.unwrap_or(0), pose, assembly).map_err(|cause| entry.error(cause))
    }
}

/// Puts the link of this name at a pose in `parent`'s frame, adding it if there is none.
fn place(
    name: &str,
    parent: usize,
    pose: Pose,
    assembly: &mut Assembly,
) -> std::result::Result<usize, String> {
    let tree = &assembly.urdf.tree;
    let Some(link) = tree.link_named(name) else {
        return Ok(assembly.add_frame(name, parent, pose));
    };
    let anatomy = Anatomy::new(tree);
    let wanted = anatomy.poses[parent] * pose;
    let is_above =
        std::iter::successors(Some(parent), |&it| Some(tree.links[it].joint.as_ref()?.parent))
            .any(|it| it == link);
    match &tree.links[link].joint {
        _ if anatomy.bodies[link] == anatomy.bodies[parent] && anatomy.poses[link] == wanted => {
            Ok(link)
        }
        Some(joint)
            if !joint.moves() && !is_above && anatomy.bodies[link] == anatomy.bodies[parent] =>
        {
            let origin = anatomy.poses[joint.parent].inverse() * wanted;
            assembly.urdf.move_link(link, origin);
            Ok(link)
        }
        _ => Err(format!(
            "the link `{name}` cannot be moved onto `{}`: give the sensor a `frame` of its own",
            tree.links[parent].name
        )),
    }
}

/// Turns a camera's link about the vertical through it, until it looks to one side of the base.
fn look_aside(link: usize, side: Side, assembly: &mut Assembly) {
    let Some(parent) = assembly.urdf.tree.links[link].joint.as_ref().map(|joint| joint.parent)
    else {
        return;
    };
    let poses = assembly.urdf.tree.root_from_links(|_| 0.0);
    let yaw_rad = (poses[link].rotation * DVec3::X).truncate().to_angle();
    let wanted_rad = if side == Side::Left { FRAC_PI_2 } else { -FRAC_PI_2 };
    let rotation = DQuat::from_rotation_z(wanted_rad - yaw_rad) * poses[link].rotation;
    assembly.urdf.move_link(link, poses[parent].inverse() * Pose { rotation, ..poses[link] });
}

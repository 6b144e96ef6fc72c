//! Finds a robot's wheels, and what each is for, from its geometry and its tags.

use std::f64::consts::TAU;

use headland_formats::urdf::Urdf;
use headland_formats::urdf::hints::{self, DriveHint, Hints};
use headland_model::geometry::{Bounds, Collider, DQuat, DVec3, Pose, Shape, Vec3};
use headland_model::id::{JointId, LinkId};
use headland_model::robot::{Casing, DriveKind, Tread, Wheel, WheelRole};
use headland_model::tree::{Joint, JointKind};

use super::anatomy::Anatomy;
use super::file::{DriveFile, KindFile, RobotFile};
use super::joints::MAX_GLIDE_FRICTION;
use crate::yaml::Node;

/// The cosine of the most that an axle may lean from the y axis.
const MIN_AXLE_ALIGNMENT: f64 = 0.9;
/// Likewise for a steering axis and the z axis.
const MIN_KINGPIN_ALIGNMENT: f64 = 0.8;
const CASTER: [&str; 2] = ["caster", "castor"];

/// A body that turns about an axle across the robot, in the root's frame.
#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub link: LinkId,
    pub centre_m: DVec3,
    pub radius_m: f64,
    pub width_m: f64,
}

impl Disc {
    pub(super) fn bottom_m(&self) -> f64 {
        self.centre_m.z - self.radius_m
    }
}

pub(super) struct WheelFinder<'a> {
    pub anatomy: &'a Anatomy<'a>,
    pub hints: &'a Hints,
    pub file: &'a DriveFile,
    /// The joints of `drive.wheels`.
    pub listed: &'a [JointId],
}

impl WheelFinder<'_> {
    fn is_named(&self, joint: JointId) -> bool {
        self.listed.contains(&joint)
            || self.hints.drive.as_ref().is_some_and(|drive| drive.joints.contains(&joint))
    }

    /// Every body that could be a wheel or a roller.
    pub(super) fn discs(&self) -> Vec<Disc> {
        let anatomy = self.anatomy;
        let is_axle = |&(id, joint): &(JointId, &Joint)| {
            let carries_joint = anatomy
                .tree
                .joints()
                .any(|(_, it)| it.moves() && anatomy.bodies[it.parent] == id.link());
            let is_endless = joint.range.is_none_or(|[low, high]| high - low > 2.0 * TAU);
            joint.kind == JointKind::Revolute
                && (is_endless && !carries_joint || self.is_named(id))
                && anatomy.axis(id).y.abs() >= MIN_AXLE_ALIGNMENT
        };
        anatomy.tree.joints().filter(is_axle).filter_map(|(id, _)| self.disc(id.link())).collect()
    }

    /// `None` if nothing tells its size.
    fn disc(&self, link: LinkId) -> Option<Disc> {
        let (hub_m, axis) = (self.anatomy.poses[link].translation, self.anatomy.axis(link.joint()));
        let axle_from_root =
            Pose::from_parts(hub_m, DQuat::from_rotation_arc(DVec3::Z, axis)).inverse();
        let shapes = self.anatomy.shapes(self.anatomy.members(link));
        let own_m = shapes.iter().map(|shape| radius_m(shape, axle_from_root)).reduce(f64::max);
        let hinted_m =
            self.hints.drive.as_ref().and_then(|it| Some(it.commands.wheel_radius_m?[0]));
        let is_caster = self.anatomy.is_called(link, &CASTER);
        let radius_m = self
            .file
            .wheel_radius_m
            .filter(|_| !is_caster)
            .or(own_m)
            .or(hinted_m)
            .filter(|&r| r > 1e-3)?;
        let bounds = Bounds::of_all(&shapes, axle_from_root);
        let own_width_m = bounds.map(|bounds| bounds.size_m().z).filter(|&width_m| width_m > 1e-3);
        Some(Disc {
            link,
            centre_m: hub_m + axis * bounds.map_or(0.0, |bounds| bounds.centre_m().z),
            radius_m,
            width_m: self.file.width_m.or(own_width_m).unwrap_or(radius_m / 2.0),
        })
    }

    /// The discs that reach the ground, or that the files name.
    pub(super) fn grounded_discs(&self) -> Vec<Disc> {
        let mut discs = self.discs();
        let ground_m = discs.iter().map(Disc::bottom_m).fold(f64::MAX, f64::min);
        let reach_m = discs.iter().map(|disc| disc.radius_m).fold(0.0, f64::max) / 2.0;
        discs.retain(|disc| {
            disc.bottom_m() <= ground_m + reach_m || self.is_named(disc.link.joint())
        });
        discs
    }

    /// The kind that the files state, if any.
    fn stated_kind(&self) -> Option<DriveKind> {
        let hinted = self.hints.drive.as_ref().and_then(|drive| match drive.kind {
            hints::DriveKind::Differential | hints::DriveKind::Tracked => {
                Some(DriveKind::SkidSteer)
            }
            hints::DriveKind::Ackermann => Some(DriveKind::Ackermann),
            hints::DriveKind::FourWheelSteering => Some(DriveKind::FourWheelSteering),
            hints::DriveKind::Holonomic => None,
        });
        self.file.kind.map_or(hinted, |kind| match kind {
            KindFile::Ackermann => Some(DriveKind::Ackermann),
            KindFile::FourWheelSteering => Some(DriveKind::FourWheelSteering),
            _ => Some(DriveKind::SkidSteer),
        })
    }

    /// The upright joint above a wheel that carries no other wheel.
    fn kingpin(&self, disc: &Disc, discs: &[Disc]) -> Option<JointId> {
        let anatomy = self.anatomy;
        let is_upright = |&joint: &JointId| {
            anatomy.tree[joint].kind == JointKind::Revolute
                && anatomy.axis(joint).z.abs() >= MIN_KINGPIN_ALIGNMENT
        };
        let kingpin = anatomy.joints_above(disc.link).find(is_upright)?;
        let is_shared = |other: &Disc| {
            other.link != disc.link
                && anatomy.joints_above(other.link).any(|joint| joint == kingpin)
        };
        (!discs.iter().any(is_shared) || self.is_caster(disc, kingpin)).then_some(kingpin)
    }

    /// How far a wheel meets the ground from the line of its swivel.
    fn trail_m(&self, disc: &Disc, kingpin: JointId) -> f64 {
        let contact_m = disc.centre_m - DVec3::Z * disc.radius_m;
        let from_pin_m = contact_m - self.anatomy.poses[kingpin].translation;
        from_pin_m.reject_from_normalized(self.anatomy.axis(kingpin)).x.abs()
    }

    /// A caster trails behind a swivel that goes all the way round, and that nothing steers.
    fn is_caster(&self, disc: &Disc, kingpin: JointId) -> bool {
        let anatomy = self.anatomy;
        let trails = self.trail_m(disc, kingpin) > 0.15 * disc.radius_m;
        let is_skid = self.stated_kind() == Some(DriveKind::SkidSteer);
        // Descriptions often give every joint a transmission, whether it is used or not.
        let is_commanded = |joint| self.hints.commanded.contains(joint) && !(is_skid && trails);
        if [disc.link.joint(), kingpin]
            .iter()
            .any(|joint| self.is_named(*joint) || is_commanded(joint))
        {
            return false;
        }
        let range = anatomy.tree[kingpin].range;
        let goes_round =
            range.is_none_or(|[low, high]| is_skid && trails && high - low > 0.99 * TAU);
        anatomy.is_called(disc.link, &CASTER)
            || anatomy.is_called(kingpin.link(), &CASTER)
            || goes_round && (trails || is_skid)
    }

    /// Nothing would turn a caster that has no trail, so it stands for one that slides.
    fn is_slider(&self, disc: &Disc, discs: &[Disc]) -> bool {
        match self.kingpin(disc, discs) {
            Some(pin) => {
                self.is_caster(disc, pin) && self.trail_m(disc, pin) < 0.05 * disc.radius_m
            }
            None => self.is_ball(disc, discs),
        }
    }

    /// The links of the casters that are welded, and slide.
    pub(super) fn sliders(&self) -> Vec<LinkId> {
        let discs = self.grounded_discs();
        let sliders = discs.iter().filter(|disc| self.is_slider(disc, &discs));
        sliders.flat_map(|disc| self.anatomy.members(disc.link)).collect()
    }

    /// A ball on an axle, as many descriptions draw a caster. It is welded, and slides.
    fn is_ball(&self, disc: &Disc, discs: &[Disc]) -> bool {
        let middle_m = discs.iter().map(|other| other.centre_m.y).sum::<f64>() / discs.len() as f64;
        let is_skid = self.stated_kind().map_or_else(
            || {
                discs.iter().all(|other| {
                    self.kingpin(other, discs).is_none_or(|pin| self.is_caster(other, pin))
                })
            },
            |kind| kind == DriveKind::SkidSteer,
        );
        let is_central = (disc.centre_m.y - middle_m).abs() < disc.width_m / 2.0;
        !self.is_named(disc.link.joint())
            && is_skid
            && (is_central || self.anatomy.is_called(disc.link, &CASTER))
    }

    pub(super) fn wheels(&self) -> Result<(DriveKind, Vec<Wheel>), String> {
        let discs = self.grounded_discs();
        if let Some(&joint) =
            self.listed.iter().find(|&&joint| discs.iter().all(|disc| disc.link != joint.link()))
        {
            return Err(format!(
                "`{}` is no wheel: it must turn about the base's y axis, and have a shape or a `wheel_radius_m`",
                self.anatomy.joint_names([joint])
            ));
        }
        let mut wheels: Vec<_> = discs.iter().filter_map(|disc| self.wheel(disc, &discs)).collect();
        wheels.sort_by_key(|wheel| {
            self.listed.iter().position(|joint| joint.link() == wheel.link).unwrap_or(usize::MAX)
        });
        self.choose_driven(&mut wheels);
        let guiding = || wheels.iter().filter(|wheel| wheel.role != WheelRole::Caster);
        let steered = guiding().filter(|wheel| wheel.steering_joint.is_some()).count();
        if guiding().count() < 2 {
            return Err("found no pair of wheels: joints that turn without limits about the base's y axis, \
                        with shapes that reach the ground. Name them in `drive.wheels`, or tracks in `drive.track_links`".into());
        }
        let kind = match (self.stated_kind(), steered) {
            (Some(DriveKind::SkidSteer), _) | (None, 0) => DriveKind::SkidSteer,
            (Some(_), 0) => return Err("no wheel has a steering joint of its own above it, so only `skid_steer` can drive it".into()),
            (Some(DriveKind::Ackermann), _) => DriveKind::Ackermann,
            _ if steered == guiding().count() => DriveKind::FourWheelSteering,
            (Some(kind), _) if steered >= 4 => kind,
            (None, 4..) => DriveKind::FourWheelSteering,
            _ => DriveKind::Ackermann,
        };
        if kind == DriveKind::SkidSteer {
            wheels.iter_mut().for_each(|wheel| wheel.steering_joint = None);
            let sides = wheels
                .iter()
                .filter(|wheel| wheel.role == WheelRole::Driven)
                .map(|wheel| (self.anatomy.poses[wheel.link] * wheel.centre_m).y);
            if sides.clone().fold(f64::MIN, f64::max) - sides.fold(f64::MAX, f64::min) < 1e-3 {
                return Err("skid steering needs a driven wheel on each side".into());
            }
        }
        Ok((kind, wheels))
    }

    fn wheel(&self, disc: &Disc, discs: &[Disc]) -> Option<Wheel> {
        let kingpin = self.kingpin(disc, discs);
        let is_caster = kingpin.is_some_and(|kingpin| self.is_caster(disc, kingpin));
        (!self.is_slider(disc, discs)).then(|| Wheel {
            link: disc.link,
            centre_m: self.anatomy.poses[disc.link].inverse() * disc.centre_m,
            radius_m: disc.radius_m,
            tread: Tread { width_m: disc.width_m, grouser_height_m: 0.0 },
            casing: Casing::Rubber,
            grousers: None,
            rolling_resistance: None,
            role: if is_caster { WheelRole::Caster } else { WheelRole::Driven },
            steering_joint: kingpin.filter(|_| !is_caster),
        })
    }

    /// The first list that names any wheel names the driven ones. A wheel that mimics a driven
    /// wheel is geared to it.
    fn choose_driven(&self, wheels: &mut [Wheel]) {
        let powered = |drive: &DriveHint| {
            drive.joints.iter().copied().filter(|it| !drive.idle_joints.contains(it)).collect()
        };
        let hinted: &Vec<JointId> = &self.hints.drive.as_ref().map_or(Vec::new(), powered);
        let names_any =
            |list: &&[JointId]| wheels.iter().any(|wheel| list.contains(&wheel.link.joint()));
        let Some(driven) = [self.listed, hinted, &self.hints.commanded].into_iter().find(names_any)
        else {
            return;
        };
        for wheel in wheels.iter_mut().filter(|wheel| wheel.role == WheelRole::Driven) {
            let mimic = self.anatomy.tree[wheel.link.joint()].mimic;
            let is_geared = mimic.is_some_and(|mimic| driven.contains(&mimic.leader));
            if !driven.contains(&wheel.link.joint()) && !is_geared {
                wheel.role = WheelRole::Rolling;
            }
        }
    }
}

/// Some descriptions give a steered wheel its upright joint and no axle. This adds the axle, unless
/// the files mean the link to slide, and says what it did.
pub(super) fn mend_missing_axles(urdf: &mut Urdf, file: &RobotFile) -> Vec<String> {
    let anatomy = &Anatomy::new(&urdf.tree);
    let finder = WheelFinder { anatomy, hints: &urdf.hints, file: &file.drive, listed: &[] };
    let ground_m = finder.discs().iter().map(Disc::bottom_m).fold(f64::MAX, f64::min);
    let wheel_at = |(id, joint): (JointId, &Joint)| {
        let (link, name) = (id.link(), &urdf.tree.links[id].name);
        let is_pivot = joint.kind == JointKind::Revolute
            && anatomy.axis(id).z.abs() >= MIN_KINGPIN_ALIGNMENT
            && urdf.tree.joints().all(|(_, other)| other.parent != link);
        let is_kept = |node: &Node| node.text().is_ok_and(|it| it == name || it == joint.name);
        let slides = anatomy.is_called(link, &CASTER)
            || urdf.hints.friction.get(&link).is_some_and(|&mu| mu <= MAX_GLIDE_FRICTION)
            || file.friction.contains_key(name)
            || file.locked.iter().any(is_kept);
        let bounds = anatomy.bounds([link]).filter(|_| is_pivot && !slides)?;
        let size_m = bounds.size_m();
        let is_disc = (size_m.x - size_m.z).abs() < 0.05 * size_m.z && size_m.y < 0.9 * size_m.z;
        (is_disc && (bounds.min_m.z - ground_m).abs() < 0.1 * size_m.z).then(|| {
            (link, anatomy.poses[link].inverse() * Pose::from_translation(bounds.centre_m()))
        })
    };
    let may_steer = finder.stated_kind() != Some(DriveKind::SkidSteer);
    let found: Vec<_> = urdf.tree.joints().filter(|_| may_steer).filter_map(wheel_at).collect();
    let add_axle = |(link, link_from_wheel): (LinkId, Pose)| {
        let name = urdf.tree.links[link].name.clone();
        let axle = Joint::fixed(format!("{name}_axle"), link, link_from_wheel);
        let wheel = super::free_link_name(&urdf.tree, &format!("{name}_wheel"));
        let solids = Anatomy::new(&urdf.tree).shapes([link]);
        let wheel =
            urdf.add_link(&wheel, Joint { kind: JointKind::Revolute, axis: DVec3::Y, ..axle });
        let wheel_from_root = urdf.tree.root_from_links(|_| 0.0)[wheel].inverse();
        let moved = |it: Collider| Collider {
            owner_from_shape: wheel_from_root * it.owner_from_shape,
            ..it
        };
        urdf.tree.links[wheel].colliders = solids.into_iter().map(moved).collect();
        urdf.tree.links[link].colliders.clear();
        format!(
            "link `{name}` is shaped like a wheel, but its joint only steers and cannot roll, so it \
             gets an axle; list it in `locked` to have it slide"
        )
    };
    found.into_iter().map(add_axle).collect()
}

/// How far a shape reaches from the z axis of the axle's frame.
fn radius_m(shape: &Collider, axle_from_root: Pose) -> f64 {
    let Shape::Mesh(mesh) = &shape.shape else {
        let bounds = Bounds::of(shape, axle_from_root);
        return bounds.max_m.max(-bounds.min_m).truncate().max_element();
    };
    let pose = axle_from_root * shape.owner_from_shape;
    let reach_m = |point_m: &Vec3| (pose * point_m.as_dvec3()).truncate().length();
    mesh.positions_m.iter().map(reach_m).fold(0.0, f64::max)
}

//! Tracks: spelt out, laid round a stand-in's wheels, or made from shapes that look like tracks.

use headland_formats::urdf::Urdf;
use headland_model::geometry::{Bounds, DVec3, Pose};
use headland_model::id::{JointId, LinkId};
use headland_model::robot::{Roller, Track, Tread};
use headland_model::tree::{Joint, JointKind, Tree};
use headland_model::world::STANDARD_GRAVITY_MPS2;

use super::anatomy::{Anatomy, joint_named, link_named};
use super::file::{DriveFile, RollerFile, TrackFile};
use super::wheels::{Disc, WheelFinder};
use crate::Result;
use crate::yaml::Located;

pub(super) const TRACK: [&str; 4] = ["track", "belt", "tread", "crawler"];

pub(super) fn is_long(bounds: Bounds) -> bool {
    bounds.size_m().x > 1.5 * bounds.size_m().y.max(bounds.size_m().z)
}

/// The radius of the two rollers of a belt that fills a box, and their centres from the front.
pub(super) fn end_rollers(bounds: Bounds) -> (f64, [DVec3; 2]) {
    let size_m = bounds.size_m();
    let radius_m = (size_m.z / 2.0).min(size_m.x / 4.0);
    let middle_m = bounds.centre_m().with_z(bounds.min_m.z + radius_m);
    (radius_m, [1.0, -1.0].map(|end| middle_m + DVec3::X * (size_m.x / 2.0 - radius_m) * end))
}

/// A belt that weighs 4 % of the robot, is tensioned to a quarter of its weight, and stretches
/// 6 mm under all of it.
pub(crate) fn belt(
    name: &str,
    rollers: Vec<Roller>,
    sprocket: (JointId, f64),
    tread: Tread,
    tree: &Tree,
) -> Track {
    let mass_kg = tree.inertial().mass_kg;
    Track {
        name: name.to_owned(),
        lower_rollers: rollers.len(),
        rollers,
        sprocket: sprocket.0,
        sprocket_radius_m: sprocket.1,
        belt_thickness_m: tread.width_m / 10.0,
        rolling_resistance: 0.02,
        tread,
        belt_mass_kg: 0.04 * mass_kg,
        tension_n: mass_kg * STANDARD_GRAVITY_MPS2 / 4.0,
        stiffness_npm: mass_kg * STANDARD_GRAVITY_MPS2 / 0.006,
    }
}

pub(super) fn spelt_out(
    file: &Located<TrackFile>,
    drive: &DriveFile,
    tree: &Tree,
) -> Result<Track> {
    let roller = |file: &RollerFile| {
        let link = link_named(tree, file.link.text()?, &file.link)?;
        Ok(Roller { link, centre_m: file.centre_m.into(), radius_m: file.radius_m })
    };
    let rollers =
        file.rollers.iter().chain(&file.top_rollers).map(roller).collect::<Result<Vec<_>>>()?;
    let poses = tree.root_from_links(|_| 0.0);
    let ahead_m =
        rollers[..file.rollers.len()].iter().map(|roller| (poses[roller.link] * roller.centre_m).x);
    if file.rollers.len() < 2 || !ahead_m.is_sorted_by(|front, rear| front - rear > 1e-3) {
        return Err(file
            .node
            .at("rollers")
            .error("`rollers` lists two or more, from the front to the rear"));
    }
    let centre_m = |roller: &Roller| (poses[roller.link] * roller.centre_m).with_y(0.0);
    for (one, next) in rollers.iter().zip(rollers.iter().cycle().skip(1)) {
        if centre_m(one).distance(centre_m(next)) <= (one.radius_m - next.radius_m).abs() {
            let [one, next] = [one, next].map(|roller| &tree.links[roller.link].name);
            let cause = format!("of the rollers `{one}` and `{next}`, one lies within the other");
            return Err(file.node.at("rollers").error(cause));
        }
    }
    let sprocket = joint_named(tree, file.sprocket.text()?, &file.sprocket)?;
    let as_roller = rollers.iter().find(|roller| roller.link == sprocket.link());
    let as_roller = as_roller
        .ok_or_else(|| file.sprocket.error("the sprocket must be one of the track's rollers"))?;
    let sprocket = (sprocket, file.sprocket_radius_m.unwrap_or(as_roller.radius_m));
    let grouser_height_m = file.grouser_height_m.or(drive.grouser_height_m).unwrap_or(0.0);
    let usual = belt(
        &file.name,
        rollers,
        sprocket,
        Tread { width_m: file.width_m, grouser_height_m },
        tree,
    );
    Ok(Track {
        lower_rollers: file.rollers.len(),
        belt_mass_kg: file.belt_mass_kg.unwrap_or(usual.belt_mass_kg),
        tension_n: file.tension_n.unwrap_or(usual.tension_n),
        stiffness_npm: file.stiffness_npm.unwrap_or(usual.stiffness_npm),
        ..usual
    })
}

/// A belt round the wheels of each side, driven by the rearmost.
pub(super) fn round_wheels(finder: &WheelFinder) -> std::result::Result<Vec<Track>, String> {
    let (anatomy, file) = (finder.anatomy, finder.file);
    let mut discs = finder.grounded_discs();
    discs.sort_by(|a, b| b.centre_m.x.total_cmp(&a.centre_m.x));
    let middle_m = discs.iter().map(|disc| disc.centre_m.y).sum::<f64>() / discs.len() as f64;
    let track = |(name, sign): (&str, f64)| {
        let mut side: Vec<&Disc> = discs
            .iter()
            .filter(|disc| (disc.centre_m.y - middle_m) * sign > disc.width_m / 2.0)
            .collect();
        side.dedup_by(|a, b| (a.centre_m.x - b.centre_m.x).abs() < 1e-3);
        let &last =
            side.last().ok_or(format!("there is no wheel on the {name} to lay a track round"))?;
        let roller = |link: LinkId, centre_m, radius_m| Roller {
            link,
            centre_m: anatomy.poses[link].inverse() * centre_m,
            radius_m,
        };
        let mut rollers: Vec<_> =
            side.iter().map(|disc| roller(disc.link, disc.centre_m, disc.radius_m)).collect();
        if let [_] = side[..] {
            let length_m = file.wheelbase_m.ok_or(
                "a track round one wheel needs `drive.wheelbase_m`, its length on the ground",
            )?;
            let [front, rear] = [0.5, -0.5].map(|end| {
                roller(last.link, last.centre_m + DVec3::X * length_m * end, last.radius_m)
            });
            rollers = vec![front, rollers[0], rear];
        }
        let tread =
            Tread { width_m: last.width_m, grouser_height_m: file.grouser_height_m.unwrap_or(0.0) };
        Ok(belt(name, rollers, (last.link.joint(), last.radius_m), tread, anatomy.tree))
    };
    [("left", 1.0), ("right", -1.0)].into_iter().map(track).collect()
}

/// Links whose names and shapes say that they are tracks.
pub(super) fn likely_links(anatomy: &Anatomy) -> Vec<LinkId> {
    let is_track = |&link: &LinkId| {
        anatomy.is_called(link, &TRACK) && anatomy.bounds([link]).is_some_and(is_long)
    };
    anatomy.poses.ids().filter(is_track).collect()
}

/// A track that fills the longest of the links on each side. It adds the sprockets to the tree.
pub(super) fn from_links(
    links: &[LinkId],
    file: &DriveFile,
    urdf: &mut Urdf,
) -> std::result::Result<Vec<Track>, String> {
    let anatomy = Anatomy::new(&urdf.tree);
    let shaped: Vec<_> =
        links.iter().filter_map(|&link| Some((link, anatomy.bounds([link])?))).collect();
    let poses = anatomy.poses;
    let mut track = |(name, sign): (&str, f64)| {
        let side = shaped.iter().filter(|(_, bounds)| bounds.centre_m().y * sign > 0.0);
        let longest = side.max_by(|a, b| a.1.size_m().x.total_cmp(&b.1.size_m().x));
        let &(link, bounds) =
            longest.ok_or(format!("no track link with a shape lies on the {name}"))?;
        let size_m = bounds.size_m();
        let (radius_m, [front_m, rear_m]) = end_rollers(bounds);
        if radius_m.min(size_m.y) < 0.005 {
            return Err(format!(
                "the link `{}` is too thin for a track",
                urdf.tree.links[link].name
            ));
        }
        let link_from_root = poses[link].inverse();
        let axle = Joint::fixed(
            format!("{name}_sprocket_joint"),
            link,
            link_from_root * Pose::from_translation(rear_m),
        );
        let sprocket = super::free_link_name(&urdf.tree, &format!("{name}_sprocket"));
        let sprocket =
            urdf.add_link(&sprocket, Joint { kind: JointKind::Revolute, axis: DVec3::Y, ..axle });
        urdf.tree.links[link].colliders.clear();
        let rollers = vec![
            Roller { link, centre_m: link_from_root * front_m, radius_m },
            Roller { link: sprocket, centre_m: DVec3::ZERO, radius_m },
        ];
        let tread = Tread {
            width_m: file.width_m.unwrap_or(size_m.y),
            grouser_height_m: file.grouser_height_m.unwrap_or(0.0),
        };
        Ok(belt(name, rollers, (sprocket.joint(), radius_m), tread, &urdf.tree))
    };
    [("left", 1.0), ("right", -1.0)].into_iter().map(&mut track).collect()
}

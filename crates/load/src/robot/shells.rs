//! Tracks that a description draws as fixed shapes round wheels, since Gazebo 11 had no belts.

use headland_model::geometry::{Bounds, DVec3, Pose};
use headland_model::id::LinkId;
use headland_model::robot::{Roller, Track, Tread};
use headland_model::tree::{Link, Mimic, Tree};

use super::anatomy::Anatomy;
use super::file::DriveFile;
use super::stance::GIVE_M;
use super::tracks::{TRACK, belt, end_rollers, is_long};
use super::wheels::{Disc, WheelFinder};

/// The left and the right.
pub(super) struct Shells([Shell; 2]);

struct Shell {
    /// From the front.
    wheels: Vec<Disc>,
    /// Round the track's shapes and its wheels.
    bounds: Bounds,
    /// Each of those shapes, as its link and its place among the link's colliders.
    shapes: Vec<(LinkId, usize)>,
}

impl Shells {
    pub(super) fn find(finder: &WheelFinder) -> Option<Shells> {
        let mut discs = finder.grounded_discs();
        discs.sort_by(|a, b| b.centre_m.x.total_cmp(&a.centre_m.x));
        let middle_m = discs.iter().map(|disc| disc.centre_m.y).sum::<f64>() / discs.len() as f64;
        let shell = |side: f64| {
            let is_beside = |y_m: f64| (y_m - middle_m) * side > 0.0;
            let wheels = discs.iter().filter(|disc| is_beside(disc.centre_m.y)).copied().collect();
            Shell::around(wheels, finder.anatomy, is_beside)
        };
        Some(Shells([shell(1.0)?, shell(-1.0)?]))
    }

    /// Each belt takes the place of its shapes, and moves as fast as the rim of its rearmost wheel.
    pub(super) fn into_tracks(self, file: &DriveFile, tree: &mut Tree) -> Vec<Track> {
        let mut shapes: Vec<_> = self.0.iter().flat_map(|it| it.shapes.clone()).collect();
        shapes.sort_unstable();
        for (link, index) in shapes.into_iter().rev() {
            let Link { colliders, collision_names, .. } = &mut tree.links[link];
            if index < colliders.len() {
                colliders.remove(index);
            }
            if index < collision_names.len() {
                collision_names.remove(index);
            }
        }
        let sides = self.0.into_iter().zip(["left", "right"]);
        sides.map(|(shell, name)| shell.into_track(name, file, tree)).collect()
    }
}

impl Shell {
    /// The shapes on one side that are in line with its wheels and reach about as low, if they
    /// hold every axle, and are called tracks or would lift the wheels off the ground.
    fn around(
        wheels: Vec<Disc>,
        anatomy: &Anatomy,
        is_beside: impl Fn(f64) -> bool,
    ) -> Option<Shell> {
        let (first, ground_m) =
            (wheels.first()?, wheels.iter().map(Disc::bottom_m).reduce(f64::min)?);
        let is_in_line = |it: &Bounds| {
            is_beside(it.min_m.y)
                && is_beside(it.max_m.y)
                && (it.min_m.y..=it.max_m.y).contains(&first.centre_m.y)
                && it.min_m.z < ground_m + first.radius_m / 2.0
        };
        let is_wheel = |link: LinkId| wheels.iter().any(|wheel| wheel.link == anatomy.bodies[link]);
        let (mut shapes, mut all, mut is_track) = (Vec::new(), None::<Bounds>, false);
        for link in anatomy.poses.ids().filter(|&link| !is_wheel(link)) {
            let is_solid = !anatomy.tree.links[link].colliders.is_empty();
            for (index, shape) in anatomy.shapes([link]).iter().enumerate() {
                let bounds = Bounds::of(shape, Pose::IDENTITY);
                if is_in_line(&bounds) {
                    shapes.push((link, index));
                    all = Some(all.map_or(bounds, |all| all.joined(bounds)));
                    is_track |= anatomy.is_called(link, &TRACK)
                        || is_solid && is_long(bounds) && bounds.min_m.z < ground_m - GIVE_M;
                }
            }
        }
        let mut bounds = all.filter(|&all| is_track && is_long(all))?;
        let holds = |it: &Disc| it.centre_m.clamp(bounds.min_m, bounds.max_m) == it.centre_m;
        let holds_all = wheels.iter().all(holds);
        bounds.min_m.z = bounds.min_m.z.min(ground_m);
        holds_all.then_some(Shell { wheels, bounds, shapes })
    }

    fn into_track(self, name: &str, file: &DriveFile, tree: &mut Tree) -> Track {
        let anatomy = Anatomy::new(tree);
        let (radius_m, [front_m, rear_m]) = end_rollers(self.bounds);
        let (first, last) = (self.wheels[0], self.wheels[self.wheels.len() - 1]);
        let roller = |wheel: &Disc, centre_m: DVec3| Roller {
            link: wheel.link,
            centre_m: anatomy.poses[wheel.link].inverse() * centre_m,
            radius_m,
        };
        let between = self.wheels.get(1..self.wheels.len() - 1).unwrap_or_default();
        let step_m = (rear_m - front_m) / (between.len() + 1) as f64;
        let mut rollers = vec![roller(&first, front_m)];
        rollers
            .extend((1..).zip(between).map(|(n, it)| roller(it, front_m + step_m * f64::from(n))));
        rollers.push(roller(&last, rear_m));
        // The other wheels turn with the belt, each by its own radius.
        let travel_m = |wheel: &Disc| wheel.radius_m * anatomy.axis(wheel.link.joint()).y.signum();
        let ratios: Vec<_> = self.wheels.iter().map(|it| travel_m(&last) / travel_m(it)).collect();
        for (wheel, multiplier) in self.wheels.iter().zip(ratios) {
            if let Some(joint) = &mut tree.links[wheel.link].joint {
                joint.mimic = Some(Mimic { leader: last.link.joint(), multiplier, offset: 0.0 });
            }
        }
        let width_m = file.width_m.unwrap_or(self.bounds.size_m().y);
        let tread = Tread { width_m, grouser_height_m: file.grouser_height_m.unwrap_or(0.0) };
        belt(name, rollers, (last.link.joint(), last.radius_m), tread, tree)
    }
}

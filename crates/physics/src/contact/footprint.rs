//! The soil under one lane, as that lane has pressed it.
//!
//! A footprint is a row of nodes that stay on the ground while the lane passes. Each reads the
//! ruts once, as it comes into reach, and from then on keeps the lane's own pressing. So a wheel
//! never reads its own rut back from the grid, and its forces do not depend on the grid's cells.

use std::collections::VecDeque;

use headland_model::geometry::{DVec2, DVec3};
use headland_model::world::World;
use headland_terrain::{Cell, Ruts};
use serde::{Deserialize, Serialize};

use super::law::Law;

/// A stretch of a lane, from rear to front, in metres ahead of its reference point.
pub(super) type Stretch = [f64; 2];

/// A lane's reference point on the ground, and the way that it faces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heading {
    pub(super) at_m: DVec2,
    /// The horizontal part of the unit vector along the ground.
    pub(super) forward: DVec2,
}

impl Heading {
    pub(super) fn new(at_m: DVec3, forward: DVec3) -> Heading {
        Heading { at_m: at_m.truncate(), forward: forward.truncate() }
    }

    fn point_m(&self, ahead_m: f64) -> DVec2 {
        self.at_m + self.forward * ahead_m
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Node {
    pub(super) dug_m: f64,
    /// The deepest pressing, below what was dug away. Untouched soil is negative, and follows a
    /// tread that nears it, so that the line between two nodes does not overstate the pressing.
    pub(super) pressed_m: f64,
    pub(super) soil: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Footprint {
    spacing_m: f64,
    reach_m: f64,
    /// From rear to front. Empty in a world of one hard ground, which has nothing to remember.
    nodes: VecDeque<Node>,
    /// How far ahead the first node lies.
    rear_m: f64,
    /// The ends and depth of what was last written to the ruts.
    committed: ([DVec2; 2], f64),
}

impl Footprint {
    /// `reach_m` is how far from its reference point the lane can touch the ground.
    pub(super) fn new(spacing_m: f64, reach_m: f64, world: &World) -> Footprint {
        Footprint {
            spacing_m,
            reach_m: reach_m + spacing_m + 2.0 * world.rut_cell_m,
            nodes: VecDeque::new(),
            rear_m: 0.0,
            committed: Default::default(),
        }
    }

    /// Moves the lane over the nodes, and reads those that come into reach.
    pub(super) fn follow(&mut self, heading: Heading, advance_m: f64, world: &World, ruts: &Ruts) {
        if !world.soils.has_soft_soil() && world.soils.patches.is_empty() {
            return;
        }
        let spacing_m = self.spacing_m;
        let read = |ahead_m: f64| {
            let at_m = heading.point_m(ahead_m);
            let (cell, soil) = (ruts.cell(ruts.index_at(at_m)), world.soils.index_at(at_m));
            if world.soils.soils[soil].bekker.is_none() {
                return Node { soil, ..Node::default() };
            }
            let pressed_m = f64::from(cell.depth_m + cell.rebound_m - cell.dug_m);
            let pressed_m = if cell.depth_m > 0.0 { pressed_m } else { -spacing_m };
            Node { dug_m: cell.dug_m.into(), pressed_m, soil }
        };
        self.rear_m -= advance_m;
        if self.nodes.is_empty() || advance_m.abs() > self.reach_m {
            let half = (self.reach_m / self.spacing_m).ceil() as i32 + 1;
            self.rear_m = -f64::from(half) * self.spacing_m;
            self.nodes =
                (-half..=half).map(|index| read(f64::from(index) * self.spacing_m)).collect();
        }
        let span_m = (self.nodes.len() - 1) as f64 * self.spacing_m;
        while self.rear_m + span_m < self.reach_m {
            self.rear_m += self.spacing_m;
            self.nodes.pop_front();
            self.nodes.push_back(read(self.rear_m + span_m));
        }
        while self.rear_m > -self.reach_m {
            self.rear_m -= self.spacing_m;
            self.nodes.pop_back();
            self.nodes.push_front(read(self.rear_m));
        }
    }

    /// The soil at a point, linear between the nodes.
    #[inline]
    pub(super) fn at(&self, ahead_m: f64) -> Node {
        if self.nodes.is_empty() {
            return Node::default();
        }
        let place = (ahead_m - self.rear_m) / self.spacing_m;
        let index = (place as usize).min(self.nodes.len() - 2);
        let (rear, front) = (&self.nodes[index], &self.nodes[index + 1]);
        let share = (place - index as f64).clamp(0.0, 1.0);
        if rear.soil != front.soil {
            return if share < 0.5 { *rear } else { *front };
        }
        Node {
            dug_m: rear.dug_m + (front.dug_m - rear.dug_m) * share,
            pressed_m: rear.pressed_m + (front.pressed_m - rear.pressed_m) * share,
            soil: rear.soil,
        }
    }

    fn indices(&self, [rear_m, front_m]: Stretch) -> std::ops::Range<usize> {
        let after = |ahead_m: f64| {
            (((ahead_m - self.rear_m) / self.spacing_m + 1.0) as usize).min(self.nodes.len())
        };
        after(rear_m)..after(front_m).max(after(rear_m))
    }

    fn ahead_m(&self, index: usize) -> f64 {
        self.rear_m + index as f64 * self.spacing_m
    }

    /// Narrows a stretch to where a tread can touch the soil, which lies at most `rebound_m`
    /// above its deepest pressing.
    pub(super) fn touching(
        &self,
        stretch: Stretch,
        rebound_m: f64,
        depth_m: impl Fn(f64) -> f64,
    ) -> Stretch {
        let overlap_m = |index: usize| {
            let node = &self.nodes[index];
            depth_m(self.ahead_m(index)) - node.dug_m - node.pressed_m + rebound_m
        };
        let edge_m = |inside: usize, outside: usize| {
            let (high, low) = (overlap_m(inside), overlap_m(outside));
            let share = if low < 0.0 { high / (high - low) } else { 1.0 };
            self.ahead_m(inside) + (self.ahead_m(outside) - self.ahead_m(inside)) * share
        };
        let mut loaded = self.indices(stretch).filter(|&index| overlap_m(index) > 0.0);
        let Some(first) = loaded.next() else { return stretch };
        let last = loaded.next_back().unwrap_or(first);
        let margin_m = self.spacing_m / 2.0;
        [
            stretch[0].max(edge_m(first, first.saturating_sub(1)) - margin_m),
            stretch[1].min(edge_m(last, (last + 1).min(self.nodes.len() - 1)) + margin_m),
        ]
    }

    /// Presses the soft soil of a stretch down to a tread.
    #[inline]
    pub(super) fn press(&mut self, stretch: Stretch, laws: &[Law], depth_m: impl Fn(f64) -> f64) {
        for index in self.indices(stretch) {
            let depth_m = depth_m(self.ahead_m(index));
            let node = &mut self.nodes[index];
            if laws[node.soil].is_soft() {
                node.pressed_m = node.pressed_m.max(depth_m - node.dug_m);
            }
        }
    }

    /// Slip sinkage, after Reece (1965), as a rate: a tread that slips by `slip_m` carries a
    /// layer as thick as its grousers that far, out from under the stretch that it loads.
    pub(super) fn dig(&mut self, stretch: Stretch, laws: &[Law], slip_m: f64) {
        let share = slip_m / (stretch[1] - stretch[0]).max(self.spacing_m);
        for node in self.nodes.range_mut(self.indices(stretch)) {
            node.dug_m += laws[node.soil].dig_m * share;
        }
    }

    /// Writes a stretch to the ruts, if it has moved half a cell or sunk a millimetre.
    pub(super) fn commit(&mut self, mark: Mark, laws: &[Law], ruts: &mut Ruts) {
        let Mark { heading, width_m, depth_m, stretch: [rear_m, front_m] } = mark;
        let [rear_m, front_m] = [rear_m - ruts.cell_m(), front_m + ruts.cell_m()];
        let ends_m = [rear_m, front_m].map(|ahead_m| heading.point_m(ahead_m));
        let (old_ends_m, old_depth_m) = self.committed;
        let moved_m2 = [0, 1].map(|end| ends_m[end].distance_squared(old_ends_m[end]));
        let is_fresh = moved_m2[0].max(moved_m2[1]) < ruts.cell_m().powi(2) / 4.0
            && depth_m < old_depth_m + 0.001;
        if self.nodes.is_empty() || is_fresh {
            return;
        }
        let Some(along) = heading.forward.try_normalize() else { return };
        self.committed = (ends_m, depth_m);
        let per_length = along / heading.forward.length();
        let [west, south] = ruts.index_at(ends_m[0].min(ends_m[1]) - width_m / 2.0);
        let [east, north] = ruts.index_at(ends_m[0].max(ends_m[1]) + width_m / 2.0);
        for cell in (south..=north).flat_map(|row| (west..=east).map(move |column| [column, row])) {
            let offset_m = ruts.centre_m(cell) - heading.at_m;
            let ahead_m = per_length.dot(offset_m);
            if along.perp_dot(offset_m).abs() <= width_m / 2.0
                && (rear_m..front_m).contains(&ahead_m)
            {
                let Node { dug_m, pressed_m, soil } = self.at(ahead_m);
                let pressed_m = pressed_m.max(0.0);
                let rebound_m = laws[soil].rebound_m(pressed_m);
                let [depth_m, dug_m, rebound_m] =
                    [dug_m + pressed_m - rebound_m, dug_m, rebound_m].map(|metres| metres as f32);
                ruts.press(cell, Cell { depth_m, dug_m, rebound_m });
            }
        }
    }
}

/// Where a lane is below the virgin surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub(super) heading: Heading,
    pub(super) stretch: Stretch,
    pub(super) width_m: f64,
    /// At its deepest point.
    pub(super) depth_m: f64,
}

//! A hierarchy of boxes with 16 children a node, over triangles or over instances.

use glamx::{Affine3A, Vec3, Vec3A};

use crate::lanes::{LANES, LaneSet, Stored};

/// Marks a child that is a leaf's index, not a node's.
pub(crate) const LEAF: u32 = 1 << 31;
/// A split is chosen by the surface area heuristic on at most this many of its items.
const SAMPLES: usize = 48;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Bounds {
    pub(crate) const EMPTY: Bounds = Bounds { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(crate) fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    pub(crate) fn transformed(&self, by: &Affine3A) -> Bounds {
        let centre = by.transform_point3(self.centre());
        let half = Vec3::from(by.matrix3.abs() * Vec3A::from(self.half_size()));
        Bounds { min: centre - half, max: centre + half }
    }

    fn area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) bounds: Bounds,
    pub(crate) index: u32,
}

impl Item {
    /// Items can be sorted along x, y or z, or by size, which keeps long ones away from the rest.
    const KEYS: usize = 4;

    /// A whole number that rises with the key's value.
    #[inline(always)]
    fn rank(&self, key: usize) -> u32 {
        let Bounds { min, max } = self.bounds;
        let bits = (min + max).extend((max - min).element_sum()).to_array()[key % 4].to_bits();
        bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
    }
}

pub(crate) struct Node {
    pub(crate) centres: [Stored; 3],
    pub(crate) half_sizes: [Stored; 3],
    pub(crate) children: [u32; LANES],
    pub(crate) used: LaneSet,
}

pub(crate) struct Bvh {
    /// The root is the last. There are none without items.
    pub(crate) nodes: Vec<Node>,
    pub(crate) bounds: Bounds,
    leaf_size: usize,
}

impl Bvh {
    /// Reorders the items so that leaf `i` holds `leaf_size` of them, from `i * leaf_size` on.
    pub(crate) fn new(items: &mut [Item], leaf_size: usize) -> Bvh {
        let mut bvh = Bvh { nodes: Vec::new(), bounds: Bounds::EMPTY, leaf_size };
        if !items.is_empty() {
            bvh.bounds = bvh.add_node(items, 0).1;
        }
        bvh
    }

    /// Adds the tree over some items, of which the first is number `first` of all.
    fn add_node(&mut self, items: &mut [Item], first: usize) -> (u32, Bounds) {
        let parts = self.divide(items);
        let mut node = Node {
            centres: Default::default(),
            half_sizes: Default::default(),
            children: [0; LANES],
            used: LaneSet::first(parts.len()),
        };
        let mut all = Bounds::EMPTY;
        for (lane, [start, end]) in parts.into_iter().enumerate() {
            let part = &mut items[start..end];
            let (child, bounds) = if part.len() <= self.leaf_size {
                let bounds = part.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds));
                (LEAF | ((first + start) / self.leaf_size) as u32, bounds)
            } else {
                self.add_node(part, first + start)
            };
            // The margin covers rounding when the box is moved into a view.
            let margin = 1e-4 + 1e-6 * bounds.min.abs().max(bounds.max.abs()).max_element();
            for axis in 0..3 {
                node.centres[axis].0[lane] = bounds.centre()[axis];
                node.half_sizes[axis].0[lane] = bounds.half_size()[axis] + margin;
            }
            node.children[lane] = child;
            all = all.union(bounds);
        }
        self.nodes.push(node);
        (self.nodes.len() as u32 - 1, all)
    }

    /// Splits the longest range again and again, until each can be a leaf or a node of leaves.
    fn divide(&self, items: &mut [Item]) -> Vec<[usize; 2]> {
        let full_node = LANES * self.leaf_size;
        let small_enough = if items.len() <= full_node { self.leaf_size } else { full_node };
        let mut parts = vec![[0, items.len()]];
        while parts.len() < LANES {
            let longest = parts.iter_mut().max_by_key(|[start, end]| end - start);
            let Some(part) = longest.filter(|[start, end]| end - start > small_enough) else {
                break;
            };
            let [start, end] = *part;
            let middle = start + self.split(&mut items[start..end]);
            *part = [start, middle];
            parts.push([middle, end]);
        }
        parts
    }

    /// Partitions the items after a whole number of leaves, and returns where.
    fn split(&self, items: &mut [Item]) -> usize {
        let stride = items.len().div_ceil(SAMPLES);
        let (count, leaves) = (items.len().div_ceil(stride), items.len().div_ceil(self.leaf_size));
        let mut best = (f32::INFINITY, 0, leaves / 2);
        for key in 0..Item::KEYS {
            // Each sample's rank, and below that its place among the items.
            let order = &mut [0; SAMPLES][..count];
            for (entry, place) in order.iter_mut().zip((0..).step_by(stride)) {
                *entry = u64::from(items[place].rank(key)) << 32 | place as u64;
            }
            order.sort_unstable();
            let sample = |index: usize| items[order[index] as u32 as usize].bounds;
            let (mut costs, mut before, mut after) = ([0.0; SAMPLES], Bounds::EMPTY, Bounds::EMPTY);
            for taken in 1..count {
                before = before.union(sample(taken - 1));
                after = after.union(sample(count - taken));
                costs[taken] += before.area() * taken as f32;
                costs[count - taken] += after.area() * taken as f32;
            }
            // Neither side gets under an eighth, which bounds the tree's depth.
            for eighths in [4, 3, 5, 2, 6, 1, 7] {
                let left = (leaves * eighths / 8).clamp(1, leaves - 1);
                let cost = costs[(left * self.leaf_size / stride).clamp(1, count - 1)];
                if cost < best.0 {
                    best = (cost, key, left);
                }
            }
        }
        let middle = best.2 * self.leaf_size;
        items.select_nth_unstable_by_key(middle, |item| item.rank(best.1));
        middle
    }
}

//! Totals of things that a small file can name many times over.

use std::collections::HashSet;
use std::sync::Arc;

use headland_model::appearance::Appearance;
use headland_model::geometry::Shape;

/// A running total, which is refused once it is over its limit.
#[derive(Debug)]
pub struct Tally {
    what: &'static str,
    limit: usize,
    total: usize,
}

impl Tally {
    /// `what` follows the limit in a message, as in "the limit of 10 triangles".
    pub fn new(limit: usize, what: &'static str) -> Tally {
        Tally { what, limit, total: 0 }
    }

    /// For the meshes of one robot or world.
    pub fn of_triangles() -> Tally {
        Tally::new(100_000_000, "triangles")
    }

    pub(crate) fn of_shapes() -> Tally {
        Tally::new(2_000_000, "links and shapes")
    }

    /// Call it before making what it counts, wherever the count is known by then.
    pub fn add(&mut self, count: usize) -> Result<(), String> {
        self.total = self.total.saturating_add(count);
        if self.total > self.limit {
            return Err(format!("the total is over the limit of {} {}", self.limit, self.what));
        }
        Ok(())
    }

    pub fn add_triangles(&mut self, appearance: &Appearance) -> Result<(), String> {
        let counts = appearance.visuals.iter().map(|visual| match &visual.shape {
            Shape::Mesh(mesh) => mesh.triangles.len(),
            _ => 0,
        });
        self.add(counts.sum())
    }
}

/// The renderer keeps every triangle of an appearance, though only once for all its instances.
pub(crate) fn check_triangles<'a>(
    appearances: impl Iterator<Item = &'a Arc<Appearance>>,
) -> Result<(), String> {
    let (mut known, mut tally) = (HashSet::new(), Tally::of_triangles());
    appearances
        .filter(|it| known.insert(Arc::as_ptr(it)))
        .try_for_each(|it| tally.add_triangles(it))
}

//! What the soil remembers of the robots that drove on it.
//!
//! The ground's surface at a point is the world's `Relief` there, less the depth of its [`Ruts`].

mod ruts;

pub use ruts::{Cell, Ruts, TILE_CELLS, Tile};

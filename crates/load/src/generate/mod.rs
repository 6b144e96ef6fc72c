//! Seeded, procedural parts of a world. The same spec and stream always give the same result.

mod foliage;
mod modelling;
mod obstacles;
mod orchard;
mod person;
mod planting;
mod rocks;
mod roughness;
mod scatter;
mod vine;
mod vineyard;
mod wood;

pub use obstacles::{ObstacleFieldSpec, obstacle_field};
pub use orchard::{OrchardSpec, orchard};
pub(crate) use person::{Person, USUAL_HEIGHT_M};
pub use rocks::{RocksSpec, rocks};
pub use roughness::roughness;
pub use scatter::{KeepOut, TooCrowded};
pub use vineyard::{VineyardSpec, vineyard};

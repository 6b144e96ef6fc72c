//! The mechanics of one robot on the ground. `docs/physics.md` states every equation.
//!
//! A [`Machine`] is what never changes about a robot, and a [`State`] all that does.
//! [`Machine::step`] reads on one screen and is the place to start.

mod contact;
mod drive;
mod energy;
mod kinematic;
mod machine;
mod multibody;
mod placement;
mod quads;
mod step;
mod suspension;

pub use contact::{Footing, Hit, Obstacle, Obstacles, Traffic};
pub use drive::{Charge, Efforts, GearSize, Impairment, JointGoal, Target, Twist};
pub use energy::{Ledger, Term};
pub use machine::{JointReading, Machine, State};
pub use step::{Coordinate, Environment, Guide, Workspace};

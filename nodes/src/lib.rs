//! Headland's ROS 2 nodes. This is the only crate that links r2r.

mod arguments;
mod ground_filter;
mod parameters;
mod pilot;
mod provenance;
mod rcl;
mod recorder;
mod remapping;
mod ros;
mod simulator;
mod topics;
mod transport;
mod twin;
mod usual;

pub use ground_filter::ground_filter;
pub use headland_session::Registry;
pub use pilot::{obstacle_avoider, route_follower, row_follower};
pub use recorder::recorder;
pub use simulator::{cosim_node, native_node};
pub use twin::twin_node;

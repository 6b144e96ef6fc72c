//! Each page is one file that needs no other, and no network.

#[macro_use]
mod kit;

mod bag;
mod calibration;
mod rig;
mod sweep;

pub(crate) use bag::bag_page;
pub use calibration::calibration_page;
pub use rig::rig_page;
pub use sweep::sweep_page;

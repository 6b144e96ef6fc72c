//! A simulation under outside control: it takes requests, and tells what it has.

mod interface;
mod layout;
mod local;
mod options;

pub use interface::Backend;
pub use local::LocalBackend;
pub use options::{is_changeable, parameter_descriptions, record_folder};

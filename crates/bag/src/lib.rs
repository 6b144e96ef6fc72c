//! rosbag2 folders, written and read.
//!
//! [`Writer`] makes MCAP bags that rosbag2 reads from Humble on. [`Reader`] streams any ROS 2 bag:
//! MCAP or SQLite, compressed, split or cut short.

mod metadata;
mod read;
mod topic;
mod write;

use std::path::{Path, PathBuf};

pub use read::{Reader, Record, TopicInfo};
pub use topic::{Qos, Topic};
pub use write::{Compression, Options, TopicId, Writer};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} already exists, and a bag is never overwritten", .0.display())]
    Exists(PathBuf),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
}

/// Gives any failure the name of the file that it concerns.
trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: std::fmt::Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File { path: path.into(), cause: cause.to_string() })
    }
}

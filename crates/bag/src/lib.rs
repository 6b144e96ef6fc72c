//! rosbag2 folders, written and read.
//!
//! [`Writer`] makes MCAP bags that rosbag2 reads from Humble on. [`Reader`] streams any ROS 2 bag in
//! order of time: MCAP or SQLite, compressed, split or cut short. [`repair`] indexes a bag that was
//! cut short.

pub mod choice;
pub mod clouds;
mod disk;
mod draft;
mod error;
mod fix;
mod folder;
mod metadata;
mod read;
mod repair;
mod scratch;
mod topic;
mod write;

pub use disk::Compression;
pub use draft::{Draft, DraftError};
pub use error::{Error, NoSuchTopic};
pub use fix::place_of;
pub use metadata::{AT_GOAL_KEY, DROPPED_KEY, DURATION_KEY, STOPPED_KEY};
pub use read::files::is_bag;
pub use read::{Reader, Record};
pub use repair::{Repaired, repair};
pub use scratch::Scratch;
pub use topic::{Qos, Topic, TopicInfo};
pub use write::{Options, TopicId, Writer};

//! `metadata.yaml`, as in rosbag2_storage's `yaml.hpp`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) const FILE_NAME: &str = "metadata.yaml";

/// The last version that stores QoS as a string. Humble reads no other, and later releases read it.
pub(crate) const VERSION: u32 = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct Document<T> {
    pub rosbag2_bagfile_information: T,
}

#[derive(Serialize)]
pub(crate) struct Metadata<'a> {
    pub version: u32,
    pub storage_identifier: &'a str,
    pub duration: Duration,
    pub starting_time: Instant,
    pub message_count: u64,
    pub topics_with_message_count: Vec<CountedTopic<'a>>,
    pub compression_format: &'a str,
    pub compression_mode: &'a str,
    pub relative_file_paths: Vec<&'a str>,
    pub files: Vec<File<'a>>,
    pub custom_data: &'a BTreeMap<String, String>,
    pub ros_distro: &'a str,
}

/// The part that reading needs. All else is in the storage files, which a crash cannot make stale.
#[derive(Default, Deserialize)]
pub(crate) struct Contents {
    pub relative_file_paths: Vec<String>,
    #[serde(default)]
    pub custom_data: Option<BTreeMap<String, String>>,
}

#[derive(Serialize)]
pub(crate) struct Duration {
    pub nanoseconds: u64,
}

#[derive(Serialize)]
pub(crate) struct Instant {
    pub nanoseconds_since_epoch: u64,
}

#[derive(Serialize)]
pub(crate) struct CountedTopic<'a> {
    pub topic_metadata: TopicMetadata<'a>,
    pub message_count: u64,
}

#[derive(Serialize)]
pub(crate) struct TopicMetadata<'a> {
    pub name: &'a str,
    pub r#type: &'a str,
    pub serialization_format: &'a str,
    pub offered_qos_profiles: String,
    pub type_description_hash: &'a str,
}

#[derive(Serialize)]
pub(crate) struct File<'a> {
    pub path: &'a str,
    pub starting_time: Instant,
    pub duration: Duration,
    pub message_count: u64,
}

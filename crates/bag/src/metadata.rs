//! `metadata.yaml`, as in rosbag2_storage's `yaml.hpp`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Scratch;
use crate::error::{Error, InFile};

/// The key of the custom data under which a recorder says what it dropped.
pub const DROPPED_KEY: &str = "dropped_messages";
/// The key under which a simulator says how long its run was to last.
pub const DURATION_KEY: &str = "duration_s";
/// In the custom data of a run that ends before that once its robots have arrived.
pub const AT_GOAL_KEY: &str = "end_at_goal";
/// The key under which it says why the run ended before that.
pub const STOPPED_KEY: &str = "stopped_early";
/// The one that a repair adds to a bag that it has changed.
pub(crate) const REPAIRED_KEY: &str = "repaired";

pub(crate) const FILE_NAME: &str = "metadata.yaml";
/// The MCAP metadata record that holds a copy, and that copy's key.
pub(crate) const RECORD_NAME: &str = "rosbag2";
const RECORD_KEY: &str = "serialized_metadata";
/// The keys of an MCAP channel's metadata.
pub(crate) const QOS_KEY: &str = "offered_qos_profiles";
pub(crate) const HASH_KEY: &str = "topic_type_hash";

/// The last version that stores QoS as a string. Humble reads no other, and later releases read it.
const VERSION: u32 = 8;

/// What a bag holds.
#[derive(Default)]
pub(crate) struct Inventory {
    pub topics: Vec<CountedTopic>,
    pub files: Vec<Tally>,
    pub custom_data: BTreeMap<String, String>,
    /// rosbag2 compressed each message on its own.
    pub has_packed_messages: bool,
}

#[derive(Serialize)]
pub(crate) struct CountedTopic {
    pub topic_metadata: TopicMetadata,
    pub message_count: u64,
}

#[derive(Serialize)]
pub(crate) struct TopicMetadata {
    pub name: String,
    pub r#type: String,
    pub serialization_format: String,
    pub offered_qos_profiles: String,
    pub type_description_hash: String,
}

/// What one file holds.
pub(crate) struct Tally {
    name: String,
    pub count: u64,
    span: Option<(u64, u64)>,
}

#[derive(Serialize, Deserialize)]
struct Document<T> {
    rosbag2_bagfile_information: T,
}

#[derive(Serialize)]
struct Metadata<'a> {
    version: u32,
    storage_identifier: &'a str,
    duration: Duration,
    starting_time: Instant,
    message_count: u64,
    topics_with_message_count: &'a [CountedTopic],
    compression_format: &'a str,
    compression_mode: &'a str,
    relative_file_paths: Vec<&'a str>,
    files: Vec<FileMetadata<'a>>,
    custom_data: &'a BTreeMap<String, String>,
    ros_distro: &'a str,
}

/// The part that reading needs. A crash leaves it stale, so the storage files count for more.
#[derive(Default, Deserialize)]
pub(crate) struct Contents {
    pub relative_file_paths: Vec<String>,
    #[serde(default)]
    pub message_count: Option<u64>,
    #[serde(default)]
    pub custom_data: Option<BTreeMap<String, String>>,
}

#[derive(Serialize)]
struct Duration {
    nanoseconds: u64,
}

#[derive(Serialize)]
struct Instant {
    nanoseconds_since_epoch: u64,
}

#[derive(Serialize)]
struct FileMetadata<'a> {
    path: &'a str,
    starting_time: Instant,
    duration: Duration,
    message_count: u64,
}

impl Contents {
    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE_NAME);
        let text = fs::read_to_string(&path).in_file(&path)?;
        let document: Document<Self> = serde_saphyr::from_str(&text).in_file(&path)?;
        Ok(document.rosbag2_bagfile_information)
    }
}

/// The custom data in an MCAP metadata record, if it is the copy of `metadata.yaml`.
pub(crate) fn custom_data_in(record: &mcap::records::Metadata) -> Option<BTreeMap<String, String>> {
    let yaml = record.metadata.get(RECORD_KEY).filter(|_| record.name == RECORD_NAME)?;
    serde_saphyr::from_str::<Contents>(yaml).ok()?.custom_data
}

impl Inventory {
    pub(crate) fn mark_repaired(&mut self) {
        self.custom_data.insert(REPAIRED_KEY.into(), "true".into());
    }

    /// Counts a message of this topic in the last file.
    pub(crate) fn count(&mut self, topic: usize, time: u64) {
        self.topics[topic].message_count += 1;
        if let Some(tally) = self.files.last_mut() {
            tally.count += 1;
            tally.span = Some(join(tally.span.unwrap_or((time, time)), (time, time)));
        }
    }

    pub(crate) fn message_count(&self) -> u64 {
        self.files.iter().map(|tally| tally.count).sum()
    }

    /// The copy that goes into the MCAP file at `path`.
    pub(crate) fn record(&self, path: &Path) -> Result<mcap::records::Metadata, Error> {
        let yaml = serde_saphyr::to_string(&self.metadata()).in_file(path)?;
        let metadata = [(RECORD_KEY.into(), yaml)].into();
        Ok(mcap::records::Metadata { name: RECORD_NAME.into(), metadata })
    }

    /// Replaces `metadata.yaml` in one step, so that a crash leaves the old one or the new.
    pub(crate) fn save(&self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(FILE_NAME);
        let document = Document { rosbag2_bagfile_information: self.metadata() };
        let yaml = serde_saphyr::to_string(&document).in_file(&path)?;
        let saved = Scratch::beside(&path).and_then(|(mut file, draft)| {
            file.write_all(yaml.as_bytes())?;
            file.sync_data()?;
            draft.rename(&path)
        });
        // The names in the folder must outlast a power cut too. Not every file system can say so.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        saved.in_file(&path)
    }

    fn metadata(&self) -> Metadata<'_> {
        let whole = self.files.iter().filter_map(|tally| tally.span).reduce(join);
        let (starting_time, duration) = start_and_duration(whole);
        Metadata {
            version: VERSION,
            storage_identifier: "mcap",
            duration,
            starting_time,
            message_count: self.message_count(),
            topics_with_message_count: &self.topics,
            compression_format: if self.has_packed_messages { "zstd" } else { "" },
            compression_mode: if self.has_packed_messages { "MESSAGE" } else { "" },
            relative_file_paths: self.names().collect(),
            files: self.files.iter().map(Tally::metadata).collect(),
            custom_data: &self.custom_data,
            ros_distro: "jazzy",
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|tally| tally.name.as_str())
    }
}

impl Tally {
    pub(crate) fn new(name: String) -> Self {
        Self { name, count: 0, span: None }
    }

    fn metadata(&self) -> FileMetadata<'_> {
        let (starting_time, duration) = start_and_duration(self.span);
        FileMetadata { path: &self.name, starting_time, duration, message_count: self.count }
    }
}

fn join(a: (u64, u64), b: (u64, u64)) -> (u64, u64) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn start_and_duration(span: Option<(u64, u64)>) -> (Instant, Duration) {
    let (first, last) = span.unwrap_or_default();
    (Instant { nanoseconds_since_epoch: first }, Duration { nanoseconds: last - first })
}

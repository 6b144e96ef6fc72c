//! Writes a rosbag2 folder. Its bytes depend only on the calls made, never on the wall clock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use crate::metadata::{self, CountedTopic, Document, Metadata, TopicMetadata};
use crate::{Error, InFile, Topic};

const CHUNK_BYTES: u64 = 1 << 20;
/// A chunk goes to the operating system when it spans this long, however small it is.
const CHUNK_NANOS: u64 = 500_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Compression {
    #[default]
    None,
    Lz4,
    Zstd,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Of each MCAP chunk, so that the files stay indexed and need no unpacking.
    pub compression: Compression,
    /// A new file is started once one has reached this size.
    pub split_bytes: Option<u64>,
    /// Stored as rosbag2's `custom_data`.
    pub custom_data: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TopicId(usize);

/// A bag being written. If the process dies, every whole chunk stays readable by [`crate::Reader`].
pub struct Writer {
    folder: PathBuf,
    options: Options,
    topics: Vec<(Topic, u64)>,
    closed: Vec<Tally>,
    storage: Storage,
}

/// What one file holds.
struct Tally {
    name: String,
    count: u64,
    span: Option<(u64, u64)>,
}

/// The MCAP file that is open.
struct Storage {
    path: PathBuf,
    file: File,
    mcap: mcap::Writer<BufWriter<File>>,
    /// The MCAP channel of each topic.
    channels: Vec<u16>,
    tally: Tally,
    flushed_at: u64,
}

impl Writer {
    /// Makes the folder, which must not exist, and any missing folders above it.
    pub fn create(folder: &Path, options: Options) -> Result<Self, Error> {
        if let Some(parent) = folder.parent() {
            fs::create_dir_all(parent).in_file(parent)?;
        }
        match fs::create_dir(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::Exists(folder.into()));
            }
            other => other.in_file(folder)?,
        }
        let storage = Storage::create(folder, 0, options.compression)?;
        let writer =
            Self { folder: folder.into(), options, topics: vec![], closed: vec![], storage };
        writer.write_metadata()?;
        Ok(writer)
    }

    pub fn add_topic(&mut self, topic: Topic) -> Result<TopicId, Error> {
        self.storage.add_topic(&topic)?;
        self.topics.push((topic, 0));
        Ok(TopicId(self.topics.len() - 1))
    }

    /// Appends a message as CDR, received at `time_nanos`. Times before zero are stored as zero.
    pub fn write(&mut self, topic: TopicId, time_nanos: i64, cdr: &[u8]) -> Result<(), Error> {
        if let Some(limit) = self.options.split_bytes
            && self.storage.tally.count > 0
            && self.storage.size()? >= limit
        {
            self.split()?;
        }
        self.storage.write(topic, time_nanos.max(0) as u64, cdr)?;
        self.topics[topic.0].1 += 1;
        Ok(())
    }

    /// Puts everything written so far on the disk itself, where it outlasts a power cut.
    pub fn sync(&mut self) -> Result<(), Error> {
        let Storage { mcap, file, path, .. } = &mut self.storage;
        mcap.flush().in_file(path)?;
        file.sync_data().in_file(path)?;
        self.write_metadata()
    }

    /// Writes the index and the final counts.
    pub fn finish(mut self) -> Result<(), Error> {
        self.close_storage()?;
        self.write_metadata()
    }

    fn split(&mut self) -> Result<(), Error> {
        self.close_storage()?;
        let mut next =
            Storage::create(&self.folder, self.closed.len() + 1, self.options.compression)?;
        self.topics.iter().try_for_each(|(topic, _)| next.add_topic(topic))?;
        self.closed.push(std::mem::replace(&mut self.storage, next).tally);
        self.write_metadata()
    }

    fn close_storage(&mut self) -> Result<(), Error> {
        let path = self.storage.path.clone();
        let yaml = serde_saphyr::to_string(&self.metadata()).in_file(&path)?;
        let record = mcap::records::Metadata {
            name: "rosbag2".into(),
            metadata: [("serialized_metadata".into(), yaml)].into(),
        };
        self.storage.mcap.write_metadata(&record).in_file(&path)?;
        self.storage.mcap.finish().map(drop).in_file(&path)
    }

    /// Replaces `metadata.yaml` in one step, so that a crash leaves the old one or the new.
    fn write_metadata(&self) -> Result<(), Error> {
        let path = self.folder.join(metadata::FILE_NAME);
        let draft = path.with_extension("yaml.new");
        let document = Document { rosbag2_bagfile_information: self.metadata() };
        fs::write(&draft, serde_saphyr::to_string(&document).in_file(&path)?).in_file(&draft)?;
        fs::rename(&draft, &path).in_file(&path)
    }

    fn metadata(&self) -> Metadata<'_> {
        let tallies = || self.closed.iter().chain([&self.storage.tally]);
        let whole = tallies().filter_map(|tally| tally.span).reduce(join);
        let (starting_time, duration) = start_and_duration(whole);
        Metadata {
            version: metadata::VERSION,
            storage_identifier: "mcap",
            duration,
            starting_time,
            message_count: tallies().map(|tally| tally.count).sum(),
            topics_with_message_count: self.topics.iter().map(counted_topic).collect(),
            compression_format: "",
            compression_mode: "",
            relative_file_paths: tallies().map(|tally| tally.name.as_str()).collect(),
            files: tallies().map(Tally::metadata).collect(),
            custom_data: &self.options.custom_data,
            ros_distro: "jazzy",
        }
    }
}

fn join(a: (u64, u64), b: (u64, u64)) -> (u64, u64) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn start_and_duration(span: Option<(u64, u64)>) -> (metadata::Instant, metadata::Duration) {
    let (first, last) = span.unwrap_or_default();
    (
        metadata::Instant { nanoseconds_since_epoch: first },
        metadata::Duration { nanoseconds: last - first },
    )
}

fn counted_topic((topic, count): &(Topic, u64)) -> CountedTopic<'_> {
    let topic_metadata = TopicMetadata {
        name: &topic.name,
        r#type: &topic.type_name,
        serialization_format: "cdr",
        offered_qos_profiles: topic.offered_yaml(),
        type_description_hash: &topic.type_hash,
    };
    CountedTopic { topic_metadata, message_count: *count }
}

impl Tally {
    fn metadata(&self) -> metadata::File<'_> {
        let (starting_time, duration) = start_and_duration(self.span);
        metadata::File { path: &self.name, starting_time, duration, message_count: self.count }
    }
}

impl Storage {
    fn create(folder: &Path, index: usize, compression: Compression) -> Result<Self, Error> {
        // Not named after the folder, so that equal runs give equal files wherever they are put.
        let name = format!("bag_{index}.mcap");
        let path = folder.join(&name);
        let file = File::create_new(&path).in_file(&path)?;
        let mcap = mcap::WriteOptions::new()
            .profile("ros2")
            .compression(match compression {
                Compression::None => None,
                Compression::Lz4 => Some(mcap::Compression::Lz4),
                Compression::Zstd => Some(mcap::Compression::Zstd),
            })
            .compression_level(1)
            .compression_threads(0)
            .chunk_size(Some(CHUNK_BYTES))
            // The file only ever grows by whole chunks, each with its own checksum.
            .disable_seeking(true)
            .calculate_data_section_crc(false)
            .create(BufWriter::new(file.try_clone().in_file(&path)?))
            .in_file(&path)?;
        let tally = Tally { name, count: 0, span: None };
        Ok(Self { path, file, mcap, channels: vec![], tally, flushed_at: 0 })
    }

    fn add_topic(&mut self, topic: &Topic) -> Result<(), Error> {
        let schema = self.mcap.add_schema(&topic.type_name, "ros2msg", topic.definition.as_bytes());
        let metadata = BTreeMap::from([
            ("offered_qos_profiles".into(), topic.offered_yaml()),
            ("topic_type_hash".into(), topic.type_hash.clone()),
        ]);
        let channel =
            schema.and_then(|id| self.mcap.add_channel(id, &topic.name, "cdr", &metadata));
        self.channels.push(channel.in_file(&self.path)?);
        Ok(())
    }

    fn write(&mut self, topic: TopicId, time: u64, cdr: &[u8]) -> Result<(), Error> {
        if time.abs_diff(self.flushed_at) >= CHUNK_NANOS {
            self.mcap.flush().in_file(&self.path)?;
            self.flushed_at = time;
        }
        let channel_id = self.channels[topic.0];
        let header = mcap::records::MessageHeader {
            channel_id,
            sequence: 0,
            log_time: time,
            publish_time: time,
        };
        self.mcap.write_to_known_channel(&header, cdr).in_file(&self.path)?;
        self.tally.count += 1;
        self.tally.span = Some(join(self.tally.span.unwrap_or((time, time)), (time, time)));
        Ok(())
    }

    fn size(&self) -> Result<u64, Error> {
        Ok(self.file.metadata().in_file(&self.path)?.len())
    }
}

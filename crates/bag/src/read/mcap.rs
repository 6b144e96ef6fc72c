//! Reads one MCAP file: by its index where it has one, else from start to end.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use mcap::Summary;
use mcap::records::{ChunkIndex, Record};
use mcap::sans_io::{
    LinearReadEvent, LinearReader, LinearReaderOptions, SummaryReadEvent, SummaryReader,
    SummaryReaderOptions,
};

use super::{Damage, LONGEST_RECORD_BYTES, Pick, TopicInfo, Visit, index, picking};

pub(super) fn topics(path: &Path) -> Result<(BTreeMap<i64, TopicInfo>, Option<Damage>), Damage> {
    let mut file = File::open(path)?;
    if let Ok(Some(Summary { stats: Some(stats), channels, .. })) = summary(&mut file)
        && channels.len() == stats.channel_count as usize
    {
        let topics = channels.iter().map(|(id, channel)| {
            let type_name = channel.schema.as_ref().map(|schema| schema.name.clone());
            let count = stats.channel_message_counts.get(id).copied().unwrap_or(0);
            let name = channel.topic.clone();
            (i64::from(*id), TopicInfo { name, type_name: type_name.unwrap_or_default(), count })
        });
        return Ok((topics.collect(), None));
    }

    let mut type_names = HashMap::new();
    let mut topics = BTreeMap::new();
    file.rewind()?;
    let scanned = scan(&file, LinearReaderOptions::default(), &mut |record| {
        match record {
            Record::Schema { header, .. } => drop(type_names.insert(header.id, header.name)),
            Record::Channel(channel) => {
                let type_name = type_names.get(&channel.schema_id).cloned().unwrap_or_default();
                let topic = TopicInfo { name: channel.topic, type_name, count: 0 };
                topics.entry(i64::from(channel.id)).or_insert(topic);
            }
            Record::Message { header, .. } => {
                topics.entry(header.channel_id.into()).and_modify(|topic| topic.count += 1);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    });
    Ok((topics, scanned.err()))
}

pub(super) fn read(
    path: &Path,
    wanted: &[i64],
    mut pick: Option<Pick>,
    visit: Visit,
) -> Result<(), Damage> {
    let mut file = File::open(path)?;
    let mut chunks = summary(&mut file).ok().flatten().unwrap_or_default().chunk_indexes;
    if chunks.is_empty() {
        file.rewind()?;
        let mut visit = picking(&mut pick, visit);
        return scan(&file, LinearReaderOptions::default(), &mut messages(&mut visit)).map(drop);
    }

    chunks.sort_by_key(|chunk| chunk.chunk_start_offset);
    chunks.retain(|chunk| {
        let held = &chunk.message_index_offsets;
        held.is_empty() || held.keys().any(|&id| wanted.contains(&id.into()))
    });
    // With an index, a damaged chunk costs only its own messages.
    let (mut result, mut buffer) = (Ok(()), Vec::new());
    for chunk in chunks {
        let outcome = if let Some(pick) = &mut pick
            && let Some(mut entries) = index::entries(&file, &chunk)
        {
            entries.retain(|entry| pick(entry.id, entry.time_nanos));
            read_picked(&file, &chunk, &entries, &mut buffer, visit)
        } else {
            read_chunk(&file, &chunk, &mut picking(&mut pick, visit))
        };
        match outcome {
            Ok(ControlFlow::Break(())) => break,
            Ok(ControlFlow::Continue(())) => {}
            Err(damage) => result = Err(damage),
        }
    }
    result
}

fn read_picked(
    file: &File,
    chunk: &ChunkIndex,
    picked: &[index::Entry],
    buffer: &mut Vec<u8>,
    visit: Visit,
) -> Result<ControlFlow<()>, Damage> {
    if picked.is_empty() || index::is_sparse(chunk, picked) {
        return index::read(file, chunk, picked, buffer, visit);
    }
    let mut picked = picked.iter().peekable();
    let flow = read_chunk(file, chunk, &mut |id, time_nanos, bytes| {
        let next = picked.next_if(|entry| (entry.id, entry.time_nanos) == (id, time_nanos));
        next.map_or(ControlFlow::Continue(()), |_| visit(id, time_nanos, bytes))
    })?;
    match picked.next() {
        Some(_) if flow.is_continue() => Err("a chunk does not match its index".into()),
        _ => Ok(flow),
    }
}

fn read_chunk(file: &File, chunk: &ChunkIndex, visit: Visit) -> Result<ControlFlow<()>, Damage> {
    scan_chunk(file, chunk.chunk_start_offset, chunk.chunk_length, &mut messages(visit))
}

/// The records in one part of a file.
pub(super) fn scan_chunk(
    mut file: &File,
    start: u64,
    length: u64,
    visit: &mut dyn FnMut(Record) -> ControlFlow<()>,
) -> Result<ControlFlow<()>, Damage> {
    file.seek(SeekFrom::Start(start))?;
    let options =
        LinearReaderOptions::default().with_skip_start_magic(true).with_skip_end_magic(true);
    scan(file.take(length), options, visit)
}

fn messages(visit: Visit) -> impl FnMut(Record) -> ControlFlow<()> {
    |record| match record {
        Record::Message { header, data } => {
            visit(header.channel_id.into(), header.log_time as i64, &data)
        }
        _ => ControlFlow::Continue(()),
    }
}

pub(super) fn summary(file: &mut File) -> Result<Option<Summary>, Damage> {
    let options = SummaryReaderOptions::default()
        .with_file_size(file.metadata()?.len())
        .with_record_length_limit(LONGEST_RECORD_BYTES);
    let mut reader = SummaryReader::new_with_options(options);
    let mut file = BufReader::new(file);
    while let Some(event) = reader.next_event() {
        match event? {
            SummaryReadEvent::ReadRequest(count) => {
                let read = file.read(reader.insert(count))?;
                reader.notify_read(read);
            }
            SummaryReadEvent::SeekRequest(to) => reader.notify_seeked(file.seek(to)?),
        }
    }
    Ok(reader.finish())
}

pub(super) fn scan(
    source: impl Read,
    options: LinearReaderOptions,
    visit: &mut dyn FnMut(Record) -> ControlFlow<()>,
) -> Result<ControlFlow<()>, Damage> {
    let options =
        options.with_prevalidate_chunk_crcs(true).with_record_length_limit(LONGEST_RECORD_BYTES);
    let mut reader = LinearReader::new_with_options(options);
    let mut source = BufReader::with_capacity(1 << 16, source);
    while let Some(event) = reader.next_event() {
        match event? {
            LinearReadEvent::ReadRequest(count) => {
                let read = source.read(reader.insert(count.min(1 << 22)))?;
                reader.notify_read(read);
            }
            LinearReadEvent::Record { opcode, data } => {
                if visit(mcap::parse_record(opcode, data)?).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

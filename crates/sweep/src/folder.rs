//! The results folder. Each shard only appends to a journal of its own, a line for each run, so a
//! kill costs no more than the runs under way. The table and the page are made from the journals.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use headland_report::Draft;
use headland_runner::BadInput;
use serde::{Deserialize, Serialize};

use crate::table::{Summary, Table};
use crate::{Row, Sweep, page};

/// Raised when an older release could not read the folder.
const FORMAT: u32 = 1;
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MANIFEST: &str = "sweep.json";
const JOURNALS: &str = "runs";
const LOCK: &str = ".lock";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(default)]
    headland_version: String,
    #[serde(default)]
    fingerprint: String,
    /// The sweep file's text when the folder was last opened.
    #[serde(default)]
    sweep: String,
}

/// Every `count`th run. Counting shards from 0 and from 1 both cover the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.parse::<u64>().ok().zip(n.parse::<u64>().ok()));
        match numbers {
            Some((index, count @ 1..)) if index <= count => {
                Ok(Shard { index: index % count, count })
            }
            _ => Err("write I/N, such as 3/8, with I from 0 to N - 1 or from 1 to N"),
        }
    }
}

pub struct Folder {
    path: PathBuf,
    shard: Shard,
    runs: u64,
    journal: File,
    /// When the folder was opened.
    done: BTreeSet<u64>,
    /// Each run reads the scenario's files again.
    files_are_unchanged: Box<dyn Fn() -> bool + Send + Sync>,
    /// The version of Headland that began the sweep.
    version: String,
}

/// Where each run's line starts: the journal's number, and the offset in it.
type Places = BTreeMap<u64, (u32, u64)>;

impl Folder {
    /// Makes the folder, or goes on with one that this same sweep began.
    pub fn open(sweep: &Sweep, path: &Path, shard: Shard) -> Result<Folder> {
        let cannot = |cause| BadInput::new(format!("cannot write to {}: {cause}", path.display()));
        fs::create_dir_all(path).map_err(cannot)?;
        let is_own = |name: &str| name == LOCK || name.starts_with(MANIFEST);
        let mut names = fs::read_dir(path).map_err(cannot)?.flatten().map(|it| it.file_name());
        if !names.all(|name| is_own(&name.to_string_lossy())) && !path.join(MANIFEST).exists() {
            bail!(BadInput::new(format!(
                "{} is neither empty nor a sweep's folder",
                path.display()
            )));
        }
        let _lock = lock(path).map_err(cannot)?;
        let version = claim(sweep, path)?;

        fs::create_dir_all(path.join(JOURNALS)).map_err(cannot)?;
        let name = format!("{JOURNALS}/{}-of-{}.jsonl", shard.index, shard.count);
        let journal = File::options().read(true).append(true).create(true).open(path.join(name));
        let mut journal = journal.map_err(cannot)?;
        if let Err(TryLockError::WouldBlock) = journal.try_lock() {
            bail!(BadInput::new(format!("this sweep is already running in {}", path.display())));
        }
        end_torn_line(&mut journal).map_err(cannot)?;
        let done = index(path, sweep.runs())?.1.into_keys().collect();
        Ok(Folder {
            path: path.into(),
            shard,
            runs: sweep.runs(),
            journal,
            done,
            files_are_unchanged: sweep.witness(),
            version,
        })
    }

    /// The runs of this shard that no journal had when the folder was opened.
    pub fn pending(&self) -> impl Iterator<Item = u64> + Send + use<> {
        let done = self.done.clone();
        let own = (self.shard.index..self.runs).step_by(self.shard.count as usize);
        own.filter(move |run| !done.contains(run))
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        let changed = "the scenario's files changed while the sweep ran; undo that to go on";
        ensure!((self.files_are_unchanged)(), BadInput::new(changed));
        let line = serde_json::to_string(row)? + "\n";
        let stored = self.journal.write_all(line.as_bytes());
        stored.with_context(|| format!("cannot write to {}", self.path.display()))
    }

    /// Writes the table, the summary and the page from every shard's runs so far.
    pub fn conclude(&self, sweep: &Sweep) -> Result<Summary> {
        // So that of two shards that end together, the one that has seen more writes last.
        let _lock = lock(&self.path)?;
        let (journals, places) = index(&self.path, self.runs)?;
        let mut csv = Draft::create(&self.path.join("results.csv"))?;
        let (mut table, mut line) = (Table::new(sweep), Vec::new());
        csv.write(&table.csv_header())?;
        for (journal, offset) in places.into_values() {
            // Opened anew for each line, as there may be more shards than a process can have open.
            let mut journal = BufReader::new(File::open(&journals[journal as usize])?);
            journal.seek(SeekFrom::Start(offset))?;
            line.clear();
            journal.read_until(b'\n', &mut line)?;
            let row = sweep.judged(serde_json::from_slice(&line)?);
            csv.write(&table.csv_line(&row))?;
            table.add(&row);
        }
        csv.finish()?;
        let mut summary = table.summary();
        if self.version != VERSION {
            summary.warnings.push(format!(
                "Headland {} began this sweep. Its runs are kept, and may differ from those of {VERSION}",
                self.version
            ));
        }
        replace(&self.path.join("summary.json"), &serde_json::to_string_pretty(&summary)?)?;
        replace(&self.path.join("report.html"), &page::html(&table, &summary))?;
        Ok(summary)
    }
}

/// Held until it is dropped. Some clusters' file systems have no locks, and go without.
fn lock(folder: &Path) -> std::io::Result<File> {
    let file = File::options().append(true).create(true).open(folder.join(LOCK))?;
    let _ = file.lock();
    Ok(file)
}

fn replace(path: &Path, text: &str) -> Result<()> {
    let mut draft = Draft::create(path)?;
    draft.write(text.as_bytes())?;
    draft.finish()?;
    Ok(())
}

/// Refuses a folder whose runs would not be this sweep's. Returns the version that began it.
fn claim(sweep: &Sweep, folder: &Path) -> Result<String> {
    let path = folder.join(MANIFEST);
    let mut own = Manifest {
        format: FORMAT,
        headland_version: VERSION.into(),
        fingerprint: sweep.fingerprint(),
        sweep: sweep.text.clone(),
    };
    if path.exists() {
        let refusal = |cause: String| BadInput::new(format!("{}: {cause}", path.display()));
        let text = fs::read_to_string(&path).map_err(|it| refusal(it.to_string()))?;
        let found: Manifest = serde_json::from_str(&text).map_err(|it| refusal(it.to_string()))?;
        let format = found.format;
        ensure!(
            format <= FORMAT,
            refusal(format!("it has format {format}, and this release reads up to {FORMAT}"))
        );
        let changed = "the sweep or its scenario's files have changed; use a new folder. \
            Only `samples`, `require` and `limit` can change";
        ensure!(found.fingerprint == own.fingerprint, refusal(changed.into()));
        own.headland_version = found.headland_version;
        if found.sweep == own.sweep {
            return Ok(own.headland_version);
        }
    }
    replace(&path, &serde_json::to_string_pretty(&own)?)?;
    Ok(own.headland_version)
}

/// A kill can leave half a line, which must not spoil the next.
fn end_torn_line(journal: &mut File) -> std::io::Result<()> {
    let mut last = [b'\n'];
    if journal.seek(SeekFrom::End(-1)).is_ok() {
        journal.read_exact(&mut last)?;
    }
    if last == [b'\n'] { Ok(()) } else { journal.write_all(b"\n") }
}

/// The journals, and each run's place in them. A line that is torn counts as not run.
fn index(folder: &Path, runs: u64) -> Result<(Vec<PathBuf>, Places)> {
    let (mut journals, mut places, mut line) = (Vec::new(), Places::new(), Vec::new());
    for entry in fs::read_dir(folder.join(JOURNALS))? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "jsonl") {
            continue;
        }
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let (mut journal, mut offset) = (BufReader::new(file), 0);
        while journal.read_until(b'\n', &mut line)? > 0 {
            if let Some(row) = serde_json::from_slice::<Row>(&line).ok().filter(|it| it.run < runs)
            {
                places.insert(row.run, (journals.len() as u32, offset));
            }
            offset += line.len() as u64;
            line.clear();
        }
        journals.push(path);
    }
    Ok((journals, places))
}

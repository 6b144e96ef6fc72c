//! The recorder's parameters.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use headland_bag::Compression;
use headland_session::{BadInput, qualified};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parameters::{Values, check_known, flat, laid_over};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Options {
    /// A new folder. Empty is one named after the time.
    pub output: String,
    /// Names, in which `*` stands for anything. None is all but the hidden ones.
    pub topics: Vec<String>,
    /// Names to leave out, in which `*` stands for anything.
    pub exclude: Vec<String>,
    /// `none`, `lz4` or `zstd`.
    #[schemars(with = "String")]
    pub compression: Compression,
    /// The size at which a new file is begun. 0 never splits.
    pub split_mb: f64,
    /// The most that waits for the disk.
    pub queue_mb: f64,
    /// The most messages of a topic that the middleware holds.
    pub queue_depth: NonZeroUsize,
    /// False waits for the service `start`.
    pub autostart: bool,
    /// Whether messages are stored under the time on `/clock`.
    pub use_sim_time: bool,
}

impl Options {
    pub(super) fn new(given: &Values, namespace: &str) -> Result<Self> {
        let defaults = Self {
            output: String::new(),
            topics: Vec::new(),
            exclude: Vec::new(),
            compression: Compression::None,
            split_mb: 0.0,
            queue_mb: 256.0,
            queue_depth: NonZeroUsize::new(1000).expect("it is not 0"),
            autostart: true,
            use_sim_time: false,
        };
        check_known(given, &flat(&defaults))?;
        let mut options = laid_over(&defaults, "", given)?;
        ensure!(options.split_mb >= 0.0, BadInput::new("parameter split_mb must be 0 or more"));
        ensure!(options.queue_mb > 0.0, BadInput::new("parameter queue_mb must be over 0"));
        let is_deep = options.queue_depth.get() > 100_000;
        ensure!(!is_deep, BadInput::new("parameter queue_depth must be at most 100000"));
        for name in options.topics.iter_mut().chain(&mut options.exclude) {
            if !name.starts_with('*') {
                *name = qualified(namespace, name);
            }
        }
        Ok(options)
    }

    pub(super) fn wants(&self, topic: &str) -> bool {
        let is_hidden = topic.contains("/_");
        let is_chosen = match self.topics.as_slice() {
            [] => !is_hidden,
            names => {
                names.iter().any(|name| fits(name, topic) && (!is_hidden || name.contains("/_")))
            }
        };
        is_chosen && !self.exclude.iter().any(|name| fits(name, topic))
    }

    /// The folder of the next recording. A name that this node has `used` gets a number.
    pub(super) fn folder(&self, used: &[PathBuf]) -> PathBuf {
        let name = match self.output.trim_end_matches('/') {
            // As rosbag2 names its folders, but in UTC.
            "" => chrono::Utc::now().format("headland_%Y_%m_%d-%H_%M_%S").to_string(),
            name => name.into(),
        };
        if !used.contains(&PathBuf::from(&name)) {
            return name.into();
        }
        let mut numbered = (2..).map(|number| PathBuf::from(format!("{name}_{number}")));
        numbered.find(|folder| !folder.exists()).expect("the numbers never end")
    }
}

/// Whether the text fits a pattern in which `*` stands for anything.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let skip = |text: &'_ str, part| text.find(part).map(|at| at + str::len(part));
    between.is_some_and(|text| {
        middle.split('*').try_fold(0, |at, part| Some(at + skip(&text[at..], part)?)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_anything() {
        for pattern in ["/a/b/c", "*", "/a/*", "*/c", "/*/b/*", "/a**c", "*a*b*c*"] {
            assert!(fits(pattern, "/a/b/c"), "{pattern}");
        }
        for pattern in ["/a/b", "/b*", "*b", "/a/b*/b/c", "*b*a*"] {
            assert!(!fits(pattern, "/a/b/c"), "{pattern}");
        }
    }
}

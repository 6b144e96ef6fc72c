//! An output file that replaces an older one only once it is complete.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Error;

pub struct Draft {
    target: PathBuf,
    path: PathBuf,
    file: BufWriter<File>,
}

impl Draft {
    /// Makes any missing folders.
    pub fn create(target: &Path) -> Result<Draft, Error> {
        let path = target.with_added_extension(format!("{}.part", std::process::id()));
        let file = (target.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create(&path))
            .map_err(|cause| Error::Input(format!("cannot write {}: {cause}", target.display())))?;
        Ok(Draft { target: target.into(), path, file: BufWriter::with_capacity(1 << 16, file) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.file
            .write_all(bytes)
            .map_err(|cause| Error::Write { path: self.target.clone(), cause })
    }

    pub fn finish(self) -> Result<PathBuf, Error> {
        let target = self.target.clone();
        self.finish_as(target)
    }

    pub(crate) fn finish_as(mut self, target: PathBuf) -> Result<PathBuf, Error> {
        match self.file.flush().and_then(|()| fs::rename(&self.path, &target)) {
            Ok(()) => Ok(target),
            Err(cause) => Err(Error::Write { path: target, cause }),
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // A finished draft is already gone.
        let _ = fs::remove_file(&self.path);
    }
}

//! An output file that takes its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::Error;

/// Until it is finished, it has the ending `.part`. Dropping it removes it.
pub struct Draft {
    target: PathBuf,
    path: TempPath,
    file: BufWriter<File>,
}

impl Draft {
    /// Makes any missing folders.
    pub fn create(target: &Path) -> Result<Draft, Error> {
        let open = || {
            let folder = target.parent().unwrap_or(Path::new(""));
            fs::create_dir_all(folder)?;
            let mut prefix = target.file_name().unwrap_or_default().to_owned();
            prefix.push(".");
            let mut name = tempfile::Builder::new();
            name.prefix(&prefix).suffix(".part").make_in(folder, |path| File::create_new(path))
        };
        let refusal = |cause| Error::Input(format!("cannot write {}: {cause}", target.display()));
        let (file, path) = open().map_err(refusal)?.into_parts();
        Ok(Draft { target: target.into(), path, file: BufWriter::with_capacity(1 << 16, file) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.file.write_all(bytes).map_err(failure(&self.target))
    }

    /// Replaces any older file.
    pub fn finish(self) -> Result<PathBuf, Error> {
        let target = self.target.clone();
        self.finish_as(target)
    }

    pub(crate) fn finish_as(mut self, target: PathBuf) -> Result<PathBuf, Error> {
        // Waiting for the disk is slow, and worth it only where an older file is at stake.
        let stored = if target.exists() { self.sync() } else { self.file.flush() };
        stored.and_then(|()| Ok(self.path.persist(&target)?)).map_err(failure(&target))?;
        Ok(target)
    }

    /// Writes files that belong together: all or none, in this order, and never over another.
    pub fn write_all_new(files: &[(&Path, &[u8])]) -> Result<(), Error> {
        let mut drafts = Vec::new();
        for &(target, bytes) in files {
            let mut draft = Draft::create(target)?;
            draft.write(bytes)?;
            draft.sync().map_err(failure(target))?;
            drafts.push(draft);
        }
        for (index, Draft { target, path, .. }) in drafts.into_iter().enumerate() {
            if let Err(refusal) = path.persist_noclobber(&target) {
                files[..index].iter().for_each(|(written, _)| drop(fs::remove_file(written)));
                return Err(failure(&target)(refusal.error));
            }
        }
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().sync_all()
    }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Write { path: path.into(), cause }
}

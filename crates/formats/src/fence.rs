//! Keeps this process's readers inside some folders, for a server that loads what its clients name.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

enum Fence {
    Open,
    /// Each file that is read joins the list.
    Surveying(Vec<PathBuf>),
    Closed(Vec<PathBuf>),
}

static FENCE: Mutex<Fence> = Mutex::new(Fence::Open);

fn fence() -> MutexGuard<'static, Fence> {
    FENCE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `load`. From then on, only the files that it read and those under `folders` can be read.
pub fn close_after<T>(folders: &[PathBuf], load: impl FnOnce() -> T) -> T {
    *fence() = Fence::Surveying(folders.iter().flat_map(fs::canonicalize).collect());
    let loaded = load();
    let mut fence = fence();
    if let Fence::Surveying(paths) = &mut *fence {
        *fence = Fence::Closed(std::mem::take(paths));
    }
    loaded
}

/// Refuses a path that lies outside the fence once its links are followed.
pub fn check(path: &Path) -> Result<()> {
    match &mut *fence() {
        Fence::Open => {}
        Fence::Surveying(paths) => paths.extend(fs::canonicalize(path)),
        Fence::Closed(paths) => {
            let is_inside = |real: PathBuf| paths.iter().any(|path| real.starts_with(path));
            if !fs::canonicalize(path).is_ok_and(is_inside) {
                return Err(Error::new(path, "is not in a folder that the server may read"));
            }
        }
    }
    Ok(())
}

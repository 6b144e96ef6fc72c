//! Output files, which never replace one that is there.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use headland_formats::text;
use headland_runner::BadInput;

/// Refuses a path before any work is done for it.
pub(crate) fn check_new(path: &Path, extension: &str) -> Result<()> {
    let refusal = |cause: &str| BadInput::new(format!("{} {cause}", path.display()));
    ensure!(text::extension(path) == extension, refusal(&format!("must end in .{extension}")));
    ensure!(!path.exists(), refusal("already exists"));
    let folder = path.parent().filter(|folder| *folder != "");
    ensure!(folder.is_none_or(Path::is_dir), refusal("is in a folder that does not exist"));
    Ok(())
}

pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    let mut file = File::create_new(path).map_err(BadInput::new).with_context(cannot)?;
    file.write_all(bytes).with_context(cannot)
}

//! Fast DDS settings that suit images. Other middleware ignores them.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

const PROFILES_VARIABLE: &str = "FASTRTPS_DEFAULT_PROFILES_FILE";
const USERS_VARIABLES: [&str; 3] =
    [PROFILES_VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS"];

/// Points Fast DDS at Headland's profile, unless the user has settings of their own.
///
/// Call it before any thread starts, and keep the file until the first node exists.
pub(crate) fn configure() -> Result<Option<NamedTempFile>> {
    if USERS_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
        || Path::new("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    {
        return Ok(None);
    }
    let mut file = NamedTempFile::new().context("cannot make a temporary file")?;
    file.write_all(include_bytes!("../fastdds.xml")).context("cannot write a temporary file")?;
    #[expect(unsafe_code, reason = "by default up to a quarter of the images were lost under load")]
    // SAFETY: this is the first thing that a node does, so no other thread reads the environment.
    unsafe {
        std::env::set_var(PROFILES_VARIABLE, file.path());
    }
    Ok(Some(file))
}

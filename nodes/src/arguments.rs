//! A node's command line, as rcl reads it.
#![expect(unsafe_code, reason = "rcl is a C library, and r2r does not wrap this part of it")]

use std::ffi::CString;
use std::os::unix::process::CommandExt;

use anyhow::{Context, Result};
use r2r_rcl::*;

use crate::rcl::{check, items};

const ROS: &str = "--ros-args";

/// With the program's name.
pub(crate) fn all() -> Vec<String> {
    std::env::args_os().map(|word| word.to_string_lossy().into()).collect()
}

/// For each word, whether it stands after a `--ros-args` and before the next `--`.
fn are_for_ros(words: &[String]) -> impl Iterator<Item = bool> {
    words.iter().scan(false, |is_within, word| {
        *is_within = word == ROS || *is_within && word != "--";
        Some(*is_within)
    })
}

/// Where the remapping rules stand. rcl also takes a bare `from:=to` outside `--ros-args`.
pub(crate) fn rules(words: &[String]) -> impl Iterator<Item = usize> {
    let is_rule = move |&(at, is_for_ros): &(usize, bool)| {
        words[at].contains(":=") && (!is_for_ros || matches!(&*words[at - 1], "-r" | "--remap"))
    };
    are_for_ros(words).enumerate().filter(is_rule).map(|(at, _)| at)
}

/// Each `-p` and each `--params-file`, as a command line of its own.
pub(crate) fn parameter_sources(words: &[String]) -> Vec<[String; 3]> {
    let pairs = words.windows(2).zip(are_for_ros(words)).filter(|(pair, is_for_ros)| {
        *is_for_ros && matches!(&*pair[0], "-p" | "--param" | "--params-file")
    });
    pairs.map(|(pair, _)| [ROS.into(), pair[0].clone(), pair[1].clone()]).collect()
}

/// Restarts the program, if need be, so that `__node:=NAME` renames only `node` and not its hidden
/// nodes too. r2r has no way to keep the command line from a node.
pub(crate) fn confine_renaming(node: &str) -> Result<()> {
    let mut words = all();
    let is_renaming = |word: &str| word.starts_with("__node:=") || word.starts_with("__name:=");
    let renamings: Vec<usize> = rules(&words).filter(|&at| is_renaming(&words[at])).collect();
    if renamings.is_empty() {
        return Ok(());
    }
    renamings.into_iter().for_each(|at| words[at].insert_str(0, &format!("{node}:")));
    let mut again = std::process::Command::new(std::env::current_exe()?);
    Err(again.arg0(&words[0]).args(&words[1..]).exec()).context("cannot start under that name")
}

pub(crate) struct Parsed(rcl_arguments_t);

impl Parsed {
    pub(crate) fn new(words: &[String]) -> Result<Parsed> {
        let words =
            words.iter().map(|word| CString::new(&**word)).collect::<Result<Vec<_>, _>>()?;
        let starts: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        let count = starts.len().try_into()?;
        // SAFETY: the words outlive the parsing, and the result is zero-initialised as rcl asks.
        unsafe {
            let mut parsed = rcl_get_zero_initialized_arguments();
            let allocator = rcutils_get_default_allocator();
            check(rcl_parse_arguments(count, starts.as_ptr(), allocator, &mut parsed))?;
            Ok(Parsed(parsed))
        }
    }

    pub(crate) fn handle(&self) -> &rcl_arguments_t {
        &self.0
    }

    /// Where the words stand that are meant for ROS, and that it does not know.
    pub(crate) fn unknown(&self) -> Result<Vec<usize>> {
        // SAFETY: rcl gives null or an array of that count, from the allocator that frees it here.
        unsafe {
            let (allocator, mut places) = (rcutils_get_default_allocator(), std::ptr::null_mut());
            check(rcl_arguments_get_unparsed_ros(&self.0, allocator, &mut places))?;
            let count = rcl_arguments_get_count_unparsed_ros(&self.0).try_into()?;
            let found = items(places, count).iter().map(|&at| at as usize).collect();
            allocator.deallocate.inspect(|free| free(places.cast(), allocator.state));
            Ok(found)
        }
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        // SAFETY: the parsing succeeded, and nothing uses its result afterwards.
        unsafe { rcl_arguments_fini(&mut self.0) };
    }
}

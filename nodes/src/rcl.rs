//! What the calls past r2r, straight into ROS's C library, share.
#![expect(unsafe_code, reason = "rcl is a C library")]

use std::ffi::{CStr, c_char};

use anyhow::{Result, bail};
use r2r_rcl::*;

pub(crate) fn check(status: rcl_ret_t) -> Result<()> {
    if status == RCL_RET_OK as rcl_ret_t {
        return Ok(());
    }
    // SAFETY: the error string is returned by value, and ends in a zero.
    unsafe {
        let error = rcutils_get_error_string();
        rcutils_reset_error();
        bail!("{}", text(error.str_.as_ptr()))
    }
}

/// # Safety
/// `start` points to a string that ends in a zero.
pub(crate) unsafe fn text(start: *const c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into()
}

/// # Safety
/// `start` is null, or points to `count` items that outlive the result.
pub(crate) unsafe fn items<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// # Safety
/// rcl has filled in the array.
pub(crate) unsafe fn texts(array: &rcutils_string_array_t) -> Vec<String> {
    // SAFETY: such an array has `size` strings.
    unsafe { items(array.data, array.size).iter().map(|&start| text(start)).collect() }
}

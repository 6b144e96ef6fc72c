//! Text files as people save them.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result, quoted};

/// The largest description (YAML, URDF, xacro, SDF) or table that [`read`] takes.
const MAX_TEXT_BYTES: u64 = 256 << 20;
/// The largest mesh, image, elevation model or cloud.
pub(crate) const MAX_DATA_BYTES: u64 = 4 << 30;

/// Reads UTF-8, UTF-16 or Latin-1, with or without a byte order mark. Every line ends in `\n`.
pub fn read(path: &Path) -> Result<String> {
    decode(read_limited(path, MAX_TEXT_BYTES)?, path)
}

/// Reads a file of bulk data, which may be text or binary.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_limited(path, MAX_DATA_BYTES)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Error::new(path, "is a Git LFS pointer, not the data: run `git lfs pull`"));
    }
    Ok(bytes)
}

fn read_limited(path: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    crate::fence::check(path)?;
    let unreadable = |error| Error::new(path, format!("cannot be read: {error}"));
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a device or a pipe" };
        return Err(Error::new(path, format!("is {kind}, not a file")));
    }
    if metadata.len() > limit_bytes {
        let (size, limit) = (metadata.len().div_ceil(1 << 20), limit_bytes >> 20);
        return Err(Error::new(path, format!("has {size} MiB; the limit is {limit} MiB")));
    }
    fs::read(path).map_err(unreadable)
}

/// Decodes the bytes of a file as [`read`] does. `path` only names it in errors.
pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<String> {
    let mut text = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(Error::new(path, "is in UTF-32: save it as UTF-8"));
        }
        [0xff, 0xfe, ..] | [1..=127, 0, _, 0, ..] => utf16(&bytes, u16::from_le_bytes, path)?,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, _, ..] => utf16(&bytes, u16::from_be_bytes, path)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|error| latin1(error.as_bytes())),
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    match text.find('\0') {
        Some(at) => Err(Error::at(path, line_at(&text, at), "holds binary data, not text")),
        None => Ok(text),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, path: &Path) -> Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect();
    match text {
        Ok(text) if rest.is_empty() => Ok(text),
        _ => Err(Error::new(path, "starts as UTF-16 but is damaged or cut short")),
    }
}

fn latin1(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    bytes.iter().map(|&byte| char::from(byte)).collect()
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}

/// The lines that are not blank, trimmed, each with its number.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// A finite number, or the reason why the word is not one.
pub(crate) fn number(word: &str) -> std::result::Result<f64, String> {
    match word.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("{} is not a finite number", quoted(word))),
        Err(_) if word.replacen(',', ".", 1).parse::<f64>().is_ok() => {
            Err(format!("{} is not a number: write a decimal point, not a comma", quoted(word)))
        }
        Err(_) => Err(format!("{} is not a number", quoted(word))),
    }
}

/// The next `N` words as finite numbers.
pub(crate) fn take_numbers<'a, const N: usize>(
    words: &mut impl Iterator<Item = &'a str>,
) -> std::result::Result<[f64; N], String> {
    let mut numbers = [0.0; N];
    for (found, slot) in numbers.iter_mut().enumerate() {
        *slot =
            number(words.next().ok_or_else(|| format!("expected {N} numbers, found {found}"))?)?;
    }
    Ok(numbers)
}

/// Exactly `N` finite numbers, parted by white space.
pub(crate) fn numbers<const N: usize>(text: &str) -> std::result::Result<[f64; N], String> {
    let mut words = text.split_whitespace();
    let numbers = take_numbers(&mut words)?;
    match words.count() {
        0 => Ok(numbers),
        more => Err(format!("expected {N} numbers, found {}", N + more)),
    }
}

/// A file's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

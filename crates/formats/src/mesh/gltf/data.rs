//! The GLB container, buffers and accessors.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::schema::{Document, item};
use crate::scalar::Scalar;
use crate::{Resolver, Tally, text};

/// Splits a file into its JSON and, for GLB, its binary chunk.
pub(super) fn split(mut bytes: Vec<u8>) -> Result<(Vec<u8>, Vec<u8>), String> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, Vec::new()));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    if word(4) != Some(2) {
        return Err("is not GLB of version 2".into());
    }
    let json_end = 20 + word(12).unwrap_or(0);
    let json = bytes.get(20..json_end).ok_or("is cut short")?.to_vec();
    bytes.drain(..bytes.len().min(json_end + 8));
    Ok((json, bytes))
}

/// The bytes of a `data:` address, or `None` for the name of a file.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let (_, encoded) = uri.strip_prefix("data:")?.split_once(',')?;
    Some(STANDARD.decode(encoded).map_err(|error| format!("embedded data is damaged: {error}")))
}

pub(super) struct Data<'a> {
    document: &'a Document,
    buffers: Vec<Vec<u8>>,
}

impl<'a> Data<'a> {
    pub(super) fn new(
        document: &'a Document,
        mut chunk: Vec<u8>,
        path: &Path,
    ) -> Result<Self, String> {
        let locate = |uri: &str| Resolver::default().resolve(uri, path);
        let mut tally = Tally::new(text::MAX_DATA_BYTES as usize, "bytes of buffers");
        let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        for uri in uris.filter(|uri| !uri.starts_with("data:")) {
            tally.add(locate(uri)?.metadata().map_or(0, |file| file.len() as usize))?;
        }
        let file = |uri| text::read_bytes(&locate(uri)?).map_err(|error| error.to_string());
        let buffers = document.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => embedded(uri).unwrap_or_else(|| file(uri)),
            None => Ok(std::mem::take(&mut chunk)),
        });
        Ok(Data { document, buffers: buffers.collect::<Result<_, _>>()? })
    }

    pub(super) fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| format!("buffer view {index} reaches past its buffer's end"))
    }

    /// How many items an accessor has. One that claims more than its view's bytes is refused
    /// when it is read.
    pub(super) fn count(&self, index: usize) -> usize {
        let accessor = self.document.accessors.get(index);
        let held =
            accessor.and_then(|it| Some(it.count.min(self.view(it.buffer_view?).ok()?.len())));
        held.unwrap_or(0)
    }

    /// The first `N` components of each of an accessor's items, made into a `T`.
    pub(super) fn items<const N: usize, T>(
        &self,
        index: usize,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        let fail = |cause: &str| format!("accessor {index} {cause}");
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let view = accessor.buffer_view.filter(|_| accessor.sparse.is_none());
        let view = view.ok_or_else(|| fail("is sparse or compressed, which is not supported"))?;
        let (scalar, full) = match accessor.component_type {
            5120 => (Scalar::I8, 127.0),
            5121 => (Scalar::U8, 255.0),
            5122 => (Scalar::I16, 32_767.0),
            5123 => (Scalar::U16, 65_535.0),
            5125 => (Scalar::U32, 1.0),
            5126 => (Scalar::F32, 1.0),
            _ => return Err(fail("has an unknown component type")),
        };
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&k| k == accessor.r#type);
        let width = width.map(|place| place + 1).filter(|&width| width >= N);
        let size = width.ok_or_else(|| fail("has the wrong type"))? * scalar.size();
        let bytes = self.view(view)?.get(accessor.byte_offset..).unwrap_or_default();
        let stride = self.document.buffer_views[view].byte_stride.unwrap_or(size).max(size);
        let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        if accessor.count > room {
            return Err(fail(&format!("claims {} items, but holds {room}", accessor.count)));
        }
        let unit = if accessor.normalized { 1.0 / full } else { 1.0 };
        let read = |row: &[u8]| {
            make(std::array::from_fn(|i| scalar.read(&row[i * scalar.size()..]) * unit))
        };
        Ok(bytes.chunks(stride).take(accessor.count).map(read).collect())
    }
}

//! Any known message as rows of CSV (RFC 4180), straight from its CDR and its schema.
//!
//! A message that lists things, such as joints or transforms, gives a row for each. Any other
//! sequence is one cell, with spaces between its values.

use std::ops::Range;

use headland_bag::Record;
use headland_messages::{DecodeError, Element, Field, Repeat, Schema, Time};

use super::write_seconds;

const CDR_HEADER_BYTES: usize = 4;

pub(super) struct Table {
    schema: &'static Schema,
    /// For each field: whether its items are rows, and how many cells an item has.
    layout: Vec<(bool, usize)>,
    heading: Vec<String>,
    /// The cells of one message, each led by a comma, and each field's items among them.
    cells: Vec<u8>,
    items: Vec<Vec<Range<usize>>>,
}

impl Table {
    pub(super) fn new(schema: &'static Schema) -> Table {
        let is_sequence = |field: &Field| field.repeat == Repeat::Sequence;
        let has_names = schema.fields.iter().any(|it| is_sequence(it) && is_text(it.element));
        let (mut heading, mut layout) = (vec!["time_s".into()], Vec::new());
        for field in schema.fields {
            let is_rows =
                is_sequence(field) && (has_names || matches!(field.element, Element::Nested(_)));
            let before = heading.len();
            let repeat = if is_rows { Repeat::Once } else { field.repeat };
            name_columns(field.name(), field.element, repeat, &mut heading);
            layout.push((is_rows, heading.len() - before));
        }
        Table { schema, items: vec![Vec::new(); layout.len()], layout, heading, cells: Vec::new() }
    }

    pub(super) fn heading(&self) -> String {
        self.heading.join(",") + "\n"
    }

    pub(super) fn rows(&mut self, record: Record, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let mut source = Source::new(record.cdr)?;
        self.cells.clear();
        for ((field, &(is_rows, _)), items) in
            self.schema.fields.iter().zip(&self.layout).zip(&mut self.items)
        {
            items.clear();
            let (count, repeat) =
                if is_rows { (source.count()?, Repeat::Once) } else { (1, field.repeat) };
            for _ in 0..count {
                let start = self.cells.len();
                source.field(field.element, repeat, Place::Cell, &mut self.cells)?;
                items.push(start..self.cells.len());
            }
        }
        for row in 0..self.items.iter().map(Vec::len).max().unwrap_or(0).max(1) {
            write_seconds(record.time_nanos, out);
            for (items, &(is_rows, width)) in self.items.iter().zip(&self.layout) {
                match items.get(if is_rows { row } else { 0 }) {
                    Some(item) => out.extend_from_slice(&self.cells[item.clone()]),
                    None => out.extend(std::iter::repeat_n(b',', width)),
                }
            }
            out.push(b'\n');
        }
        Ok(())
    }
}

fn is_text(element: Element) -> bool {
    matches!(element, Element::Primitive("string"))
}

fn name_columns(name: &str, element: Element, repeat: Repeat, names: &mut Vec<String>) {
    match (repeat, element) {
        (Repeat::Array(length), _) => (0..length)
            .for_each(|at| name_columns(&format!("{name}.{at}"), element, Repeat::Once, names)),
        (Repeat::Once, Element::Nested(schema)) if schema.name != Time::TYPE_NAME => {
            for field in schema.fields {
                let name = format!("{name}.{}", field.name());
                name_columns(&name, field.element, field.repeat, names);
            }
        }
        _ => names.push(name.into()),
    }
}

/// Where a value goes.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Cell,
    InSequence,
}

struct Source<'a> {
    cdr: &'a [u8],
    at: usize,
    is_big_endian: bool,
}

impl<'a> Source<'a> {
    fn new(cdr: &'a [u8]) -> Result<Self, DecodeError> {
        let mut source = Source { cdr, at: 0, is_big_endian: false };
        match source.take(CDR_HEADER_BYTES)? {
            &[0, order @ (0 | 1), ..] => Ok(Source { is_big_endian: order == 0, ..source }),
            other => Err(DecodeError::Representation([other[0], other[1]])),
        }
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        let taken = self.cdr.get(self.at..self.at + count);
        self.at += count;
        taken.ok_or(DecodeError::Truncated(self.cdr.len()))
    }

    /// Least significant byte first.
    fn number<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        self.at = CDR_HEADER_BYTES + (self.at - CDR_HEADER_BYTES).next_multiple_of(N);
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N)?);
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn count(&mut self) -> Result<usize, DecodeError> {
        Ok(u32::from_le_bytes(self.number()?) as usize)
    }

    fn field(
        &mut self,
        element: Element,
        repeat: Repeat,
        place: Place,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        match repeat {
            Repeat::Once => self.value(element, place, out),
            Repeat::Array(length) => (0..length).try_for_each(|_| self.value(element, place, out)),
            Repeat::Sequence if place == Place::InSequence => {
                (0..self.count()?).try_for_each(|_| self.value(element, place, out))
            }
            Repeat::Sequence => {
                let mut joined = Vec::new();
                self.field(element, repeat, Place::InSequence, &mut joined)?;
                let joined = joined.get(1..).unwrap_or_default();
                out.push(b',');
                match element {
                    Element::Primitive(_) if !is_text(element) => out.extend_from_slice(joined),
                    _ => write_csv_text(joined, out),
                }
                Ok(())
            }
        }
    }

    fn value(&mut self, of: Element, place: Place, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let name = match of {
            Element::Nested(schema) if schema.name != Time::TYPE_NAME => {
                let mut fields = schema.fields.iter();
                return fields.try_for_each(|it| self.field(it.element, it.repeat, place, out));
            }
            Element::Nested(schema) => schema.name,
            Element::Primitive(name) => name,
        };
        out.push(if place == Place::Cell { b',' } else { b' ' });
        let (mut float, mut integer) = (zmij::Buffer::new(), itoa::Buffer::new());
        let text = match name {
            "float64" => match f64::from_le_bytes(self.number()?) {
                // Covariances are mostly zeros.
                0.0 => "0",
                number => float.format(number),
            },
            "float32" => float.format(f32::from_le_bytes(self.number()?)),
            "bool" | "byte" | "uint8" => integer.format(u8::from_le_bytes(self.number()?)),
            "int8" => integer.format(i8::from_le_bytes(self.number()?)),
            "uint16" => integer.format(u16::from_le_bytes(self.number()?)),
            "int32" => integer.format(i32::from_le_bytes(self.number()?)),
            "uint32" => integer.format(u32::from_le_bytes(self.number()?)),
            Time::TYPE_NAME => {
                let sec = i32::from_le_bytes(self.number()?);
                let nanosec = u32::from_le_bytes(self.number()?);
                write_seconds(Time { sec, nanosec }.nanos(), out);
                return Ok(());
            }
            "string" => return self.text(place, out),
            other => return Err(DecodeError::UnknownType(other.into())),
        };
        out.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn text(&mut self, place: Place, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let length = self.count()?;
        let bytes = self.take(length)?;
        let bytes = bytes.strip_suffix(&[0]).unwrap_or(bytes);
        std::str::from_utf8(bytes).map_err(|_| DecodeError::NotUtf8(self.at))?;
        match place {
            Place::Cell => write_csv_text(bytes, out),
            Place::InSequence => out.extend_from_slice(bytes),
        }
        Ok(())
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula (OWASP, "CSV Injection").
pub fn write_csv_text(text: &[u8], out: &mut Vec<u8>) {
    let is_formula = text.trim_ascii_start().first().is_some_and(|it| b"=+-@".contains(it));
    let is_quoted = is_formula || text.iter().any(|it| b"\",;\t\r\n".contains(it));
    out.extend(is_quoted.then_some(b'"'));
    out.extend(is_formula.then_some(b'\''));
    for &byte in text {
        out.extend((byte == b'"').then_some(b'"'));
        out.push(byte);
    }
    out.extend(is_quoted.then_some(b'"'));
}

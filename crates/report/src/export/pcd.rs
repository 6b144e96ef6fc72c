//! A cloud or a scan in PCL's binary PCD format, version 0.7.

use std::ops::Range;

use headland_messages::{LaserScan, Message, PointCloud2, PointField};

const MOST_VALUES: u64 = 1 << 16;

pub(super) fn file(message: &Message, out: &mut Vec<u8>) -> Result<(), String> {
    match message {
        Message::PointCloud2(cloud) => write(cloud, out),
        Message::LaserScan(scan) => write(&cloud_of(scan), out),
        other => Err(format!("{} is not a cloud", other.type_name())),
    }
}

/// A field's size and kind in PCD's terms.
fn size_and_kind(field: &PointField) -> Result<(usize, char), String> {
    Ok(match field.datatype {
        PointField::INT8 => (1, 'I'),
        PointField::UINT8 => (1, 'U'),
        PointField::INT16 => (2, 'I'),
        PointField::UINT16 => (2, 'U'),
        PointField::INT32 => (4, 'I'),
        PointField::UINT32 => (4, 'U'),
        PointField::FLOAT32 => (4, 'F'),
        PointField::FLOAT64 => (8, 'F'),
        other => return Err(format!("the field `{}` has the unknown type {other}", field.name)),
    })
}

fn write(cloud: &PointCloud2, out: &mut Vec<u8>) -> Result<(), String> {
    let PointCloud2 { width, height, .. } = *cloud;
    let (point_step, row_step) = (cloud.point_step as usize, cloud.row_step as usize);
    if cloud.fields.iter().map(|it| u64::from(it.count.max(1))).sum::<u64>() > MOST_VALUES {
        return Err(format!("a point has over {MOST_VALUES} values"));
    }
    let mut lines = ["FIELDS", "SIZE", "TYPE", "COUNT"].map(String::from);
    // The bytes of a point that are copied at once. PCD has no padding, and is little-endian.
    let mut spans: Vec<Range<usize>> = Vec::new();
    for field in &cloud.fields {
        let ((size, kind), count) = (size_and_kind(field)?, field.count.max(1) as usize);
        let (start, end) = (field.offset as usize, field.offset as usize + size * count);
        if end > point_step {
            return Err(format!("the field `{}` does not fit in its point", field.name));
        }
        let name = field.name.replace(|it: char| !it.is_ascii_graphic(), "_");
        let name = if name.is_empty() { "_".into() } else { name };
        let words = [name, size.to_string(), kind.into(), count.to_string()];
        lines.iter_mut().zip(words).for_each(|(line, word)| line.extend([" ", &word]));
        match spans.last_mut() {
            _ if cloud.is_bigendian => {
                spans.extend((start..end).step_by(size).map(|at| at..at + size))
            }
            Some(last) if last.end == start => last.end = end,
            _ => spans.push(start..end),
        }
    }
    let (row_bytes, rows) = (width as usize * point_step, height as usize);
    // Some drivers leave `row_step` at 0.
    let row_step = row_step.max(row_bytes);
    if spans.is_empty() || row_step.checked_mul(rows).is_none_or(|size| size > cloud.data.len()) {
        return Err(format!("{} bytes do not make {width} × {height} points", cloud.data.len()));
    }

    let (fields, points) = (lines.join("\n"), u64::from(width) * u64::from(height));
    let header = format!(
        "VERSION 0.7\n{fields}\nWIDTH {width}\nHEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\n\
         POINTS {points}\nDATA binary\n"
    );
    out.extend(header.as_bytes());
    let is_packed = !cloud.is_bigendian && spans.len() == 1 && spans[0] == (0..point_step);
    for row in cloud.data.chunks_exact(row_step.max(1)).take(rows).map(|row| &row[..row_bytes]) {
        if is_packed {
            out.extend_from_slice(row);
            continue;
        }
        for point in row.chunks_exact(point_step) {
            for bytes in spans.iter().map(|span| &point[span.clone()]) {
                match cloud.is_bigendian {
                    true => out.extend(bytes.iter().rev()),
                    false => out.extend_from_slice(bytes),
                }
            }
        }
    }
    Ok(())
}

/// The rays that had a return.
fn cloud_of(scan: &LaserScan) -> PointCloud2 {
    const NAMES: [&str; 4] = ["x", "y", "z", "intensity"];
    const POINT_BYTES: u32 = 16;
    let rays = scan.ranges.iter().enumerate();
    let returns = rays.filter(|(_, range_m)| (scan.range_min..=scan.range_max).contains(range_m));
    let point = |(index, range_m): (usize, &f32)| {
        let (sin, cos) = (scan.angle_min + index as f32 * scan.angle_increment).sin_cos();
        [range_m * cos, range_m * sin, 0.0, scan.intensities.get(index).copied().unwrap_or(0.0)]
    };
    let data: Vec<u8> = returns.flat_map(point).flat_map(f32::to_le_bytes).collect();
    let field = |(name, at): (&str, u32)| PointField {
        name: name.into(),
        offset: 4 * at,
        datatype: PointField::FLOAT32,
        count: 1,
    };
    PointCloud2 {
        height: 1,
        width: data.len() as u32 / POINT_BYTES,
        fields: NAMES.into_iter().zip(0..).map(field).collect(),
        point_step: POINT_BYTES,
        data,
        ..Default::default()
    }
}

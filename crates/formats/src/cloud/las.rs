//! ASPRS LAS 1.0 to 1.4, point formats 0 to 10.

use super::Cloud;
use super::fields::{Gatherer, check_count};
use crate::scalar::Scalar;

/// The classes of low and high noise.
const NOISE: [u8; 2] = [7, 18];

pub(super) fn parse(bytes: &[u8]) -> Result<Cloud, String> {
    if !bytes.starts_with(b"LASF") || bytes.len() < 227 {
        return Err("does not start with a LAS header".into());
    }
    let header = |scalar: Scalar, at: usize| scalar.read(bytes.get(at..).unwrap_or_default());
    let (minor_version, format) = (bytes[25], bytes[104]);
    let (least_size, colour_at) = match format {
        0 | 1 | 4 | 6 | 9 => (20, None),
        2 => (26, Some(20)),
        3 | 5 => (34, Some(28)),
        7 | 8 | 10 => (36, Some(30)),
        64.. => {
            return Err("is compressed (LAZ): unpack it with `laszip` or `pdal translate`".into());
        }
        _ => return Err(format!("its point format {format} is unknown")),
    };
    let size = header(Scalar::U16, 105) as usize;
    if size < least_size {
        return Err(format!("a point of format {format} cannot fit in {size} bytes"));
    }
    let count = match header(Scalar::U32, 107) {
        0.0 if minor_version >= 4 => header(Scalar::U64, 247),
        count => count,
    } as usize;
    let records = bytes.get(header(Scalar::U32, 96) as usize..).unwrap_or_default();
    check_count(count, records.len() / size)?;
    let doubles = |at: usize| [0, 8, 16].map(|offset| header(Scalar::F64, at + offset));
    let (scale_m, offset_m) = (doubles(131), doubles(155));
    let names = ["x", "y", "z", "red", "green", "blue"];
    let mut gatherer =
        Gatherer::new(names.into_iter().take(if colour_at.is_some() { 6 } else { 3 }))?;
    let class = |record: &[u8]| if format < 6 { record[15] & 31 } else { record[16] };
    for record in records.chunks_exact(size).take(count).filter(|r| !NOISE.contains(&class(r))) {
        gatherer.add(|field| match field {
            0..3 => Scalar::I32.read(&record[4 * field..]) * scale_m[field] + offset_m[field],
            _ => Scalar::U16.read(&record[colour_at.unwrap_or(0) + 2 * (field - 3)..]),
        });
    }
    Ok(gatherer.finish())
}

//! Where a robot is among the crop's rows.

use glamx::DVec2;
use headland_messages::FieldMap;

/// A row that is farther to the side is not being followed.
const FARTHEST_M: f64 = 6.0;
/// The cosine of 30°: a robot that is turned more than that is not driving along the row.
const LEAST_ALIGNMENT: f64 = 0.866;

/// How far to the left of its alley's middle a robot is, if it is driving along one.
pub fn row_offset_m(field: &FieldMap, at_m: DVec2, heading: DVec2) -> Option<f64> {
    offset_m(beside(field, at_m, heading))
}

pub(super) fn offset_m([left_m, right_m]: [Option<f64>; 2]) -> Option<f64> {
    Some((right_m? - left_m?) / 2.0)
}

/// The distance to the nearest line of trunks on the left, and on the right.
pub(super) fn beside(field: &FieldMap, at_m: DVec2, heading: DVec2) -> [Option<f64>; 2] {
    let mut nearest_m = [None::<f64>; 2];
    for row in &field.rows {
        let [start_m, end_m] = [row.start, row.end].map(|point| DVec2::new(point.x, point.y));
        let (along, length_m) = (end_m - start_m).normalize_and_length();
        let alignment = along.dot(heading);
        let left_m = along.perp_dot(start_m - at_m) * alignment.signum();
        if (0.0..=length_m).contains(&along.dot(at_m - start_m))
            && alignment.abs() >= LEAST_ALIGNMENT
            && left_m.abs() <= FARTHEST_M
        {
            let side = &mut nearest_m[usize::from(left_m < 0.0)];
            *side = Some(side.map_or(left_m.abs(), |known_m| known_m.min(left_m.abs())));
        }
    }
    nearest_m
}

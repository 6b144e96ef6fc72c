//! Parallel passes over an area.

use headland_model::geometry::DVec2;
use headland_model::mission::Area;

/// The directions of this many of the longest edges are tried.
const DIRECTIONS: usize = 12;

/// Where a pass's strip should lie.
#[derive(Clone, Copy)]
pub(super) struct Strips {
    pub(super) width_m: f64,
    /// At most this from one to the next.
    pub(super) step_m: f64,
}

impl Strips {
    /// Along whichever of a field's edges gives the fewest, unless there is a `direction`.
    pub(super) fn best(
        self,
        field: &Area,
        [left, room]: [&Area; 2],
        direction: Option<DVec2>,
    ) -> Vec<[DVec2; 2]> {
        let mut edges_m: Vec<DVec2> = field.edges().map(|[from_m, to_m]| to_m - from_m).collect();
        edges_m.sort_by(|a, b| b.length().total_cmp(&a.length()));
        let directions = direction.map_or(edges_m, |it| vec![it]).into_iter().take(DIRECTIONS);
        directions
            .map(|it| self.along(it.normalize(), left, room))
            .min_by_key(Vec::len)
            .unwrap_or_default()
    }

    /// The ends of the passes that cover `left` and stay in `room`, from one side to the other.
    fn along(self, direction: DVec2, left: &Area, room: &Area) -> Vec<[DVec2; 2]> {
        let Strips { width_m, step_m } = self;
        let [left, room] = [left, room].map(|it| it.turned(direction * DVec2::new(1.0, -1.0)));
        if left.rings_m().is_empty() {
            return Vec::new();
        }
        let [least_m, most_m] = room.bounds_m().map(|it| it.y);
        let [low_m, high_m] = left.bounds_m().map(|it| it.y);
        let first_m = (low_m + step_m / 2.0).min(low_m.midpoint(high_m)).max(least_m + 0.01);
        let last_m = (high_m - step_m / 2.0).max(first_m).min(most_m - 0.01);
        let gaps = ((last_m - first_m) / step_m - 0.05).ceil().max(0.0);
        let mut passes = Vec::new();
        for y_m in
            (0..=gaps as u32).map(|it| first_m + (last_m - first_m) * f64::from(it) / gaps.max(1.0))
        {
            let mut wanted_m: Vec<_> =
                [-0.45, 0.0, 0.45].iter().flat_map(|it| left.spans_m(y_m + it * step_m)).collect();
            wanted_m.sort_by(|a, b| a[0].total_cmp(&b[0]));
            for [start_m, end_m] in room.spans_m(y_m) {
                // Driving on over what is already covered costs less than two more turns.
                let within = wanted_m.iter().filter(|it| it[1] > start_m && it[0] < end_m);
                let mut spans_m: Vec<[f64; 2]> = Vec::new();
                for &[from_m, to_m] in within {
                    match spans_m.last_mut().filter(|last| from_m - last[1] < 10.0 * width_m) {
                        Some(last) => last[1] = last[1].max(to_m),
                        None => spans_m.push([from_m, to_m]),
                    }
                }
                let ends_m = spans_m.into_iter().map(|it| it.map(|x_m| x_m.clamp(start_m, end_m)));
                let long_m = ends_m.filter(|it| it[1] - it[0] > width_m / 2.0);
                passes
                    .extend(long_m.map(|it| it.map(|x_m| direction.rotate(DVec2::new(x_m, y_m)))));
            }
        }
        passes
    }
}

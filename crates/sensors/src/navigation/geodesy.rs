//! The model's conversions, under the names that released programs call.

use headland_model::geometry::DVec3;
use headland_model::world::Geodetic;

pub fn geodetic_from_enu(origin: &Geodetic, position_m: DVec3) -> Geodetic {
    Geodetic::from_enu(position_m, *origin)
}

pub fn enu_from_geodetic(origin: &Geodetic, point: &Geodetic) -> DVec3 {
    point.enu_m(*origin)
}

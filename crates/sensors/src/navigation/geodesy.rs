//! The world's frame is the plane that touches WGS 84 at the origin: east, north, up.

use headland_model::geometry::DVec3;
use headland_model::world::Geodetic;
use map_3d::Ellipsoid::WGS84;

pub fn geodetic_from_enu(origin: &Geodetic, position_m: DVec3) -> Geodetic {
    let (latitude, longitude, altitude_m) = radians(origin);
    let DVec3 { x, y, z } = position_m;
    let (latitude, longitude, altitude_m) =
        map_3d::enu2geodetic(x, y, z, latitude, longitude, altitude_m, WGS84);
    Geodetic {
        latitude_deg: latitude.to_degrees(),
        longitude_deg: longitude.to_degrees(),
        altitude_m,
    }
}

pub fn enu_from_geodetic(origin: &Geodetic, point: &Geodetic) -> DVec3 {
    let (point, origin) = (radians(point), radians(origin));
    map_3d::geodetic2enu(point.0, point.1, point.2, origin.0, origin.1, origin.2, WGS84).into()
}

fn radians(point: &Geodetic) -> (f64, f64, f64) {
    (point.latitude_deg.to_radians(), point.longitude_deg.to_radians(), point.altitude_m)
}

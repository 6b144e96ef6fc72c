//! GNSS fixes in metres.

use glamx::DVec3;
use headland_messages::{NavSatFix, NavSatStatus};

/// A point on WGS 84.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geodetic {
    pub latitude_deg: f64,
    pub longitude_deg: f64,
    pub altitude_m: f64,
}

impl Geodetic {
    /// `None` where the receiver has no position. A fix without an altitude is put at 0.
    pub(crate) fn of(fix: &NavSatFix) -> Option<Geodetic> {
        let is_fix = fix.status.status != NavSatStatus::STATUS_NO_FIX
            && fix.latitude.abs() <= 90.0
            && fix.longitude.is_finite()
            && (fix.latitude, fix.longitude) != (0.0, 0.0);
        let altitude_m = if fix.altitude.is_finite() { fix.altitude } else { 0.0 };
        is_fix.then_some(Geodetic {
            latitude_deg: fix.latitude,
            longitude_deg: fix.longitude,
            altitude_m,
        })
    }

    /// East, north and up from `origin`.
    pub(crate) fn enu_m(self, origin: Geodetic) -> DVec3 {
        map_3d::geodetic2enu(
            self.latitude_deg.to_radians(),
            self.longitude_deg.to_radians(),
            self.altitude_m,
            origin.latitude_deg.to_radians(),
            origin.longitude_deg.to_radians(),
            origin.altitude_m,
            map_3d::Ellipsoid::WGS84,
        )
        .into()
    }
}

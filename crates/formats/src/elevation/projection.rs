//! The few map projections that a field's survey is likely to use, all on WGS 84.

use headland_model::geometry::DVec2;
use headland_model::world::Geodetic;

const RADIUS_M: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

#[derive(Clone, Copy)]
pub(super) enum Projection {
    Degrees,
    Utm {
        zone: u16,
        is_south: bool,
    },
    WebMercator,
    /// Any other, taken as true to scale.
    Plane {
        unit_m: f64,
    },
}

impl Projection {
    pub(super) fn from_epsg(code: u16) -> Option<Projection> {
        match code {
            3857 => Some(Projection::WebMercator),
            // WGS 84, and ETRS89 and NAD83, which lie within two metres of it.
            32601..=32660 | 25828..=25838 | 26901..=26923 | 32701..=32760 => {
                Some(Projection::Utm { zone: code % 100, is_south: code > 32700 })
            }
            _ => None,
        }
    }

    /// The metres on the ground to one unit east and north.
    pub(super) fn unit_m(self, at: DVec2) -> DVec2 {
        let latitude_rad = self.geodetic(at).map_or(f64::NAN, |at| at.latitude_deg.to_radians());
        let eccentricity2 = FLATTENING * (2.0 - FLATTENING);
        let squeeze = 1.0 - eccentricity2 * latitude_rad.sin().powi(2);
        // The radii of the parallel and of the meridian.
        let radii_m = DVec2::new(latitude_rad.cos(), (1.0 - eccentricity2) / squeeze) * RADIUS_M
            / squeeze.sqrt();
        match self {
            Projection::Degrees => radii_m * 1f64.to_radians(),
            Projection::WebMercator => radii_m * DVec2::new(1.0, latitude_rad.cos()) / RADIUS_M,
            Projection::Utm { .. } => DVec2::ONE,
            Projection::Plane { unit_m } => DVec2::splat(unit_m),
        }
    }

    pub(super) fn geodetic(self, at: DVec2) -> Option<Geodetic> {
        let (latitude_deg, longitude_deg) = match self {
            Projection::Degrees => (at.y, at.x),
            Projection::WebMercator => {
                ((at.y / RADIUS_M).sinh().atan().to_degrees(), (at.x / RADIUS_M).to_degrees())
            }
            Projection::Utm { zone, is_south } => {
                let (latitude_deg, east_deg) =
                    from_utm(at - DVec2::new(5e5, if is_south { 1e7 } else { 0.0 }));
                (latitude_deg, f64::from(zone) * 6.0 - 183.0 + east_deg)
            }
            Projection::Plane { .. } => return None,
        };
        let is_valid = latitude_deg.abs() <= 90.0 && longitude_deg.abs() <= 360.0;
        let longitude_deg = longitude_deg - 360.0 * (longitude_deg / 360.0).round_ties_even();
        is_valid.then_some(Geodetic { latitude_deg, longitude_deg, altitude_m: 0.0 })
    }
}

/// Latitude, and longitude from the central meridian, by Krüger's series to the third order.
fn from_utm(at_m: DVec2) -> (f64, f64) {
    let n = FLATTENING / (2.0 - FLATTENING);
    let (n2, n3) = (n * n, n * n * n);
    let betas =
        [n / 2.0 - 2.0 * n2 / 3.0 + 37.0 * n3 / 96.0, n2 / 48.0 + n3 / 15.0, 17.0 * n3 / 480.0];
    let deltas =
        [2.0 * n - 2.0 * n2 / 3.0 - 2.0 * n3, 7.0 * n2 / 3.0 - 8.0 * n3 / 5.0, 56.0 * n3 / 15.0];
    let on_ellipsoid = at_m / (0.9996 * RADIUS_M / (1.0 + n) * (1.0 + n2 / 4.0));
    let mut on_sphere = on_ellipsoid;
    for (order, beta) in [2.0, 4.0, 6.0].into_iter().zip(betas) {
        let DVec2 { x: eta, y: xi } = on_ellipsoid * order;
        on_sphere -= DVec2::new(xi.cos() * eta.sinh(), xi.sin() * eta.cosh()) * beta;
    }
    let conformal = (on_sphere.y.sin() / on_sphere.x.cosh()).asin();
    let terms = [2.0, 4.0, 6.0].into_iter().zip(deltas);
    let latitude = conformal + terms.map(|(k, delta)| delta * (k * conformal).sin()).sum::<f64>();
    (latitude.to_degrees(), on_sphere.x.sinh().atan2(on_sphere.y.cos()).to_degrees())
}

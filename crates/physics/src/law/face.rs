//! A wheel's or a track's face, as the ground meets it.

use std::f64::consts::{PI, TAU};

use headland_model::robot::{Casing, Construction, Tread, Tyre, Wheel};

/// The share of the face that the tips take: of lugs, as on a farm tyre, and of thin blades.
const LUG_TIPS: f64 = 0.3;
const BLADE_TIPS: f64 = 0.1;
/// Lugs that are lower than this grip only in part.
const FULL_LUG_M: f64 = 0.005;
/// A blade shears the soil for this many times its height ahead of it.
const BLADE_REACH: f64 = 3.0;
/// A wheel's patch in soil is about this share of its radius long.
const PATCH_RADII: f64 = 0.6;
/// A tyre meets its rim when it is pressed in by this share of its section's height.
const BOTTOMING: f64 = 0.8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub(super) tread: Tread,
    /// The share of it that its grousers' tips take.
    pub(super) tips: f64,
    /// The share of it under which soil shears on soil, and not on the tread.
    pub(super) bite: f64,
    /// The side of a square with its patch's area.
    pub(super) size_m: f64,
    /// Its side meets a rut's wall for this many times the length that bears its load.
    pub(super) flank: f64,
    pub(crate) carcass: Option<Carcass>,
}

/// A tyre as a membrane.
///
/// Pressed in by δ, its crown touches over a width of 2 √(b δ). So across its whole width b the mean
/// pressure goes with √δ, and on hard ground its load goes with δ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carcass {
    /// That pressure over √δ.
    pub(super) pa_per_root_m: f64,
    /// The deflection at which the rim bears.
    pub(crate) bottom_m: f64,
    /// Its load over its deflection.
    pub(crate) stiffness_npm: f64,
    /// What its twisting adds to the ground's shear modulus, over the ground's friction.
    pub(super) twist_m: f64,
    /// Its rolling resistance over the root of its deflection as a share of its diameter.
    pub(crate) hysteresis: f64,
}

impl Carcass {
    fn new(tyre: Tyre, radius_m: f64, width_m: f64, load_n: f64) -> Carcass {
        // The pressure that its cords add, its side force over its load for each degree of slip
        // angle, and its hysteresis.
        let (own_pa, cornering, hysteresis) = match tyre.construction {
            Construction::Bias => (25e3, 0.12, 0.075),
            Construction::Radial => (15e3, 0.16, 0.05),
        };
        let pressure_pa = tyre.pressure_pa + own_pa;
        let stiffness_npm = PI * pressure_pa * (2.0 * radius_m * width_m).sqrt();
        let half_patch_m = (2.0 * radius_m * load_n / stiffness_npm).sqrt().min(radius_m);
        Carcass {
            pa_per_root_m: 2.0 * pressure_pa / width_m.sqrt(),
            bottom_m: BOTTOMING * tyre.section_height_m,
            stiffness_npm,
            twist_m: half_patch_m / f64::to_degrees(cornering),
            hysteresis,
        }
    }
}

impl Face {
    pub(crate) fn of_track(tread: Tread) -> Face {
        let bite = (tread.grouser_height_m / FULL_LUG_M).min(1.0);
        Face { tread, tips: LUG_TIPS, bite, size_m: tread.width_m, flank: 1.0, carcass: None }
    }

    /// `load_n` is about what it carries.
    pub(crate) fn of_wheel(wheel: &Wheel, load_n: f64) -> Face {
        let (tread, radius_m) = (wheel.tread, wheel.outer_radius_m());
        let carcass = match wheel.casing {
            Casing::Tyre(tyre) => Some(Carcass::new(tyre, radius_m, tread.width_m, load_n)),
            Casing::Rubber | Casing::Metal => None,
        };
        let size_m = (tread.width_m * PATCH_RADII * radius_m).sqrt();
        let lugged = Face { size_m, flank: 2.0, carcass, ..Face::of_track(tread) };
        wheel.grousers.map_or(lugged, |count| {
            let reach_m = f64::from(count) * BLADE_REACH * tread.grouser_height_m;
            Face { tips: BLADE_TIPS, bite: (reach_m / (TAU * radius_m)).min(1.0), ..lugged }
        })
    }
}

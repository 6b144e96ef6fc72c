//! What the ground is made of, and where.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{DVec2, Vec3};

/// On Earth, by convention.
pub const STANDARD_GRAVITY_MPS2: f64 = 9.80665;

/// One kind of ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Soil {
    /// As a scenario calls it.
    pub name: String,
    /// `None` for hard ground, which is only elastic.
    pub bekker: Option<Bekker>,
    /// The slope of unloading and reloading, kₑ.
    pub elastic_stiffness_papm: f64,
    /// The shear strength under no pressure, c.
    pub cohesion_pa: f64,
    /// tan φ, or the coefficient of friction on hard ground.
    pub friction: f64,
    /// Janosi and Hanamoto's K.
    pub shear_modulus_m: f64,
    /// From which its figures follow, if it is given by its texture.
    pub cone_index_kpa: Option<f64>,
    /// In bulk, pores included.
    pub density_kgpm3: f64,
    /// It is loose grains, such as dry sand, which flow round a tread and are held by their weight.
    pub flows: bool,
    /// Under which its figures were measured. The stiffness of a soil that flows goes with gravity.
    pub gravity_mps2: f64,
    /// What lies under it, if that is near enough to matter.
    pub subsoil: Option<Box<Subsoil>>,
    /// Linear RGB.
    pub colour: Vec3,
}

/// The ground under a layer of soft soil.
#[derive(Clone, Debug, PartialEq)]
pub struct Subsoil {
    /// How thick the layer above it is.
    pub depth_m: f64,
    /// Soft or hard, and with no subsoil of its own.
    pub soil: Soil,
}

/// Bekker's pressure p = (kc / b + kφ) zⁿ under a plate of width b sunk by z, in SI units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bekker {
    /// The exponent of sinkage.
    pub n: f64,
    /// The cohesive modulus, in N/mⁿ⁺¹.
    pub kc: f64,
    /// The frictional modulus, in N/mⁿ⁺².
    pub kphi: f64,
}

impl Bekker {
    /// kc / b + kφ, in N/mⁿ⁺².
    pub fn modulus(&self, width_m: f64) -> f64 {
        self.kc / width_m + self.kphi
    }
}

impl Soil {
    /// Hard ground with this coefficient of friction.
    pub fn rigid(friction: f64) -> Soil {
        Soil {
            name: "rigid".into(),
            bekker: None,
            elastic_stiffness_papm: 1e8,
            cohesion_pa: 0.0,
            friction,
            shear_modulus_m: 0.0005,
            cone_index_kpa: None,
            density_kgpm3: 0.0,
            flows: false,
            gravity_mps2: STANDARD_GRAVITY_MPS2,
            subsoil: None,
            colour: Vec3::new(0.27, 0.17, 0.10),
        }
    }
}

/// The additions to Bekker's and Janosi's model. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SoilEffects {
    /// The wall of a rut resists a wheel or track that slides sideways.
    pub bulldozing: bool,
    /// Grousers sink in, and shear the soil at their tips and sides, where a smooth tread slides on it.
    pub grousers: bool,
    /// Soil that is sheared bears less, and a tread that slips digs it out from under itself.
    pub slip_sinkage: bool,
    /// A small patch takes hold within less slip than a large one.
    pub patch_size: bool,
    /// Soft soil carries and drags a hull that sinks to it.
    pub hull_drag: bool,
}

impl Default for SoilEffects {
    fn default() -> Self {
        SoilEffects {
            bulldozing: true,
            grousers: true,
            slip_sinkage: true,
            patch_size: true,
            hull_drag: true,
        }
    }
}

/// The soil at each point of the field.
#[derive(Clone, Debug, PartialEq)]
pub struct SoilMap {
    /// The first lies wherever no patch does.
    pub soils: Vec<Soil>,
    /// Later patches cover earlier ones.
    pub patches: Vec<Patch>,
}

/// A part of the field with other soil. Indices are into [`SoilMap::soils`].
#[derive(Clone, Debug, PartialEq)]
pub enum Patch {
    /// One soil within an outline.
    Polygon {
        /// In the world's x and y. The last is joined to the first.
        corners_m: Vec<DVec2>,
        /// What lies inside.
        soil: usize,
    },
    /// Cells go row by row from the north, as in an image; `None` leaves what lies below.
    Raster {
        /// The south-west corner.
        min_m: DVec2,
        /// The north-east corner.
        max_m: DVec2,
        /// Cells in a row.
        columns: usize,
        /// The soil of each.
        cells: Vec<Option<u8>>,
    },
}

impl SoilMap {
    /// The same soil everywhere.
    pub fn uniform(soil: Soil) -> SoilMap {
        SoilMap { soils: vec![soil], patches: Vec::new() }
    }

    /// Whether any of its soils can be rutted.
    pub fn has_soft_soil(&self) -> bool {
        self.soils.iter().any(|soil| soil.bekker.is_some())
    }

    /// Which of `soils` lies at a point. A later patch covers an earlier one.
    #[inline]
    pub fn index_at(&self, at_m: DVec2) -> usize {
        self.patches.iter().rev().find_map(|patch| patch.index_at(at_m)).unwrap_or(0)
    }

    /// The soil at a point of the world's x and y.
    #[inline]
    pub fn at(&self, at_m: DVec2) -> &Soil {
        &self.soils[self.index_at(at_m)]
    }
}

impl Patch {
    fn index_at(&self, at_m: DVec2) -> Option<usize> {
        match self {
            Patch::Polygon { corners_m, soil } => {
                let edges = corners_m.iter().zip(corners_m.iter().cycle().skip(1));
                let crossings = edges.filter(|(a, b)| {
                    (a.y > at_m.y) != (b.y > at_m.y)
                        && at_m.x < a.x + (at_m.y - a.y) / (b.y - a.y) * (b.x - a.x)
                });
                (crossings.count() % 2 == 1).then_some(*soil)
            }
            Patch::Raster { min_m, max_m, columns, cells } => {
                let share = DVec2::new(at_m.x - min_m.x, max_m.y - at_m.y) / (max_m - min_m);
                if share.min_element() < 0.0 || share.max_element() >= 1.0 {
                    return None;
                }
                let row = (share.y * (cells.len() / columns) as f64) as usize;
                let column = (share.x * *columns as f64) as usize;
                cells.get(row * columns + column)?.map(usize::from)
            }
        }
    }
}

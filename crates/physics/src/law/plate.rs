//! One soil under a flat plate.

use headland_model::soil::Soil;
use headland_model::world::World;

use super::shear::ShearLaw;

/// The ground is a Kelvin-Voigt solid: its damping is its stiffness times this.
pub(super) const RELAXATION_S: f64 = 0.005;
/// What has not sunk in touches the soil in spots, which bear Prandtl's 5.14 times its cohesion. So
/// cohesion gives it only this share of its pressure.
pub(super) const ADHESION: f64 = 1.0 / 5.14;
/// The rest comes as a smooth face beds in by this much, an estimate, or as grousers go in.
pub(super) const BEDDING_M: f64 = 0.005;
/// A soft layer can be pressed aside, or together, by this share of its depth. An estimate.
const LAYER_GIVE: f64 = 0.8;
/// Grains in free fall would bear nothing at all.
const LEAST_GRAVITY_SHARE: f64 = 0.01;

/// One soil under a plate of one width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Law {
    /// `None` on hard ground.
    plastic: Option<Yield>,
    /// The sinkage at which the subsoil begins to bear, and how that yields unless it is hard.
    subsoil: Option<(f64, Option<Yield>)>,
    pub(super) elastic_papm: f64,
    cohesion_pa: f64,
    pub(crate) friction: f64,
    pub(crate) shear: ShearLaw,
}

/// Bekker's kc / b + kφ, and n.
#[derive(Clone, Copy, Debug)]
struct Yield(f64, f64);

/// A pressure that falls by `impedance` for each m/s by which the approach slows in this step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pressure {
    pub(crate) pa: f64,
    pub(crate) impedance: f64,
}

impl Law {
    /// The law for each of the world's soils.
    pub(crate) fn for_each_soil(world: &World, width_m: f64) -> Vec<Law> {
        world.soils.soils.iter().map(|soil| Law::new(soil, world.gravity_mps2, width_m)).collect()
    }

    pub(crate) fn new(soil: &Soil, gravity_mps2: f64, width_m: f64) -> Law {
        // Reece (1965): the stiffness of grains is their weight's.
        let weight = |soil: &Soil| match soil.flows {
            true => (gravity_mps2 / soil.gravity_mps2).max(LEAST_GRAVITY_SHARE),
            false => 1.0,
        };
        let plastic =
            |soil: &Soil| soil.bekker.map(|it| Yield(it.modulus(width_m) * weight(soil), it.n));
        Law {
            plastic: plastic(soil),
            subsoil: soil.subsoil.as_ref().map(|it| (LAYER_GIVE * it.depth_m, plastic(&it.soil))),
            elastic_papm: soil.elastic_stiffness_papm * weight(soil),
            cohesion_pa: soil.cohesion_pa,
            friction: soil.friction,
            shear: ShearLaw::new(soil.shear_modulus_m, soil.friction),
        }
    }

    pub(crate) fn with_friction(self, friction: f64) -> Law {
        Law { friction, ..self }
    }

    #[inline]
    pub(crate) fn is_soft(&self) -> bool {
        self.plastic.is_some()
    }

    /// The force with which cohesion holds a face that has this load and this sinkage.
    #[inline]
    pub(crate) fn cohesion_n(&self, area_m2: f64, load_n: f64, sinkage_m: f64) -> f64 {
        let whole_n = self.cohesion_pa * area_m2;
        whole_n.min(ADHESION * load_n + whole_n * sinkage_m.max(0.0) / BEDDING_M)
    }

    /// The sinkage at which a plate meets the subsoil.
    pub(super) fn subsoil_m(&self) -> f64 {
        self.subsoil.map_or(f64::INFINITY, |(depth_m, _)| depth_m)
    }

    /// The pressure on first loading, and its slope.
    #[inline]
    pub(crate) fn first_loading(&self, sinkage_m: f64) -> (f64, f64) {
        match self.subsoil {
            Some((depth_m, below)) if sinkage_m > depth_m => {
                let (pa, slope) = self.of_layer(below, sinkage_m - depth_m);
                (self.of_layer(self.plastic, depth_m).0 + pa, slope)
            }
            _ => self.of_layer(self.plastic, sinkage_m),
        }
    }

    /// The lesser of Bekker's pressure and the elastic one.
    #[inline]
    fn of_layer(&self, plastic: Option<Yield>, sinkage_m: f64) -> (f64, f64) {
        let elastic_pa = self.elastic_papm * sinkage_m;
        if let Some(Yield(modulus, n)) = plastic {
            let plastic_pa = modulus * (n * sinkage_m.ln()).exp();
            if plastic_pa < elastic_pa {
                return (plastic_pa, n * plastic_pa / sinkage_m);
            }
        }
        (elastic_pa, self.elastic_papm)
    }

    /// The pressure at the end of a step is the lesser of these two, elastic and plastic, and never
    /// under zero. `pressed_m` is the deepest sinkage so far.
    pub(crate) fn branches(
        &self,
        sinkage_m: f64,
        pressed_m: f64,
        approach_mps: f64,
        step_s: f64,
    ) -> [Pressure; 2] {
        let (lead_s, (peak_pa, slope)) = (RELAXATION_S + step_s, self.first_loading(pressed_m));
        let line = |start_pa: f64, slope: f64| Pressure {
            pa: start_pa + slope * lead_s * approach_mps,
            impedance: slope * lead_s,
        };
        let unloaded_pa = peak_pa - self.elastic_papm * (pressed_m - sinkage_m);
        [line(unloaded_pa, self.elastic_papm), line(peak_pa, slope)]
    }
}

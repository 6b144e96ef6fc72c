//! What a wheel or track reports of the ground under it.

use headland_model::world::World;
use serde::{Deserialize, Serialize};

/// Soil flows rather than shears at more slip than this, and the classic model no longer holds.
const MAX_VALID_SLIP: f64 = 0.6;
/// Slip is a ratio of speeds, and means nothing below this one.
const MIN_SLIP_SPEED_MPS: f64 = 0.01;

/// How one wheel or track stands on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    /// Along the ground's normal.
    pub load_n: f64,
    /// The deepest point below the virgin surface. Blades that stand out from a rim do not count.
    pub sinkage_m: f64,
    /// How far a tyre is pressed in.
    #[serde(default)]
    pub deflection_m: f64,
    /// From -1, locked and sliding, through 0, rolling, to 1, spinning on the spot.
    pub slip: f64,
    /// The net forward force: thrust less resistance.
    pub pull_n: f64,
    /// An index into the world's soils.
    pub soil: usize,
    /// The soil is soft and the slip beyond what the model holds for.
    pub slips_too_much: bool,
    /// The soil is soft and the sinkage beyond what the model holds for.
    pub sinks_too_deep: bool,
}

impl Footing {
    /// Fills in the slip, and whether the model holds.
    pub(crate) fn judge(
        &mut self,
        world: &World,
        tread_mps: f64,
        ground_mps: f64,
        max_sinkage_m: f64,
    ) {
        let faster_mps = if tread_mps.abs() > ground_mps.abs() { tread_mps } else { ground_mps };
        if faster_mps.abs() > MIN_SLIP_SPEED_MPS {
            self.slip = ((tread_mps - ground_mps) / faster_mps).clamp(-1.0, 1.0);
        }
        let on_soil = self.sinkage_m > 0.0 && world.soils.soils[self.soil].bekker.is_some();
        self.slips_too_much = on_soil && self.slip.abs() > MAX_VALID_SLIP;
        self.sinks_too_deep = on_soil && self.sinkage_m > max_sinkage_m;
    }
}

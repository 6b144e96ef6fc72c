//! The twin's results as messages.

use std::collections::BTreeMap;

use headland_messages::{self as msg, Estimate, Estimates, Header, PointCloud2, PointField};
use headland_model::geometry::DVec3;
use headland_model::soil::Soil;
use headland_model::time::Nanos;
use headland_physics::Replica;

use crate::Forecast;
use crate::belief::{Belief, ELECTRONICS, LOSSES, MASS, SHEAR_MODULUS, STIFFNESS, STRENGTH, unit};

const CELL_M: f64 = 0.5;
/// The robot feels neither Bekker's exponent nor how the strength is shared between cohesion and
/// friction. That leaves kφ, the cohesion and tan φ in doubt by these shares, which are estimates.
const ASSUMED_SD: [f64; 3] = [0.5, 1.0, 0.3];

fn estimate(name: &str, value: f64, sd: f64, observed: bool) -> Estimate {
    Estimate { name: name.into(), value, sd, observed }
}

/// `soil` is the replica's, and `footing` its slip, rolling resistance and sinkage with their `sd`s.
/// `holds` is whether that soil explains what the robot did.
pub(crate) fn ground_estimates(
    belief: &Belief,
    soil: &Soil,
    footing: Option<[DVec3; 2]>,
    holds: bool,
) -> Vec<Estimate> {
    let [values, sds] = footing.unwrap_or_default();
    let parameter = |name, value: f64, sd: f64, unknowns: &[usize]| {
        estimate(name, value, sd.abs(), holds && unknowns.iter().all(|&it| belief.is_observed(it)))
    };
    // The soil that bears a heavier robot as it does the replica is stiffer and stronger.
    let mass = 1.0 + belief.mean[MASS];
    let stress = |name, value: f64, assumed_sd: f64, unknowns: &[usize]| {
        let gradient = unknowns.iter().fold(unit(MASS), |sum, &it| sum + unit(it) * mass);
        parameter(
            name,
            value * mass,
            value * belief.sd_along(&gradient).hypot(assumed_sd * mass),
            unknowns,
        )
    };
    let (tangent, modulus_m) = (soil.friction, soil.shear_modulus_m);
    let angle_sd_rad =
        belief.sd(STRENGTH).hypot(ASSUMED_SD[2]) * tangent / (1.0 + tangent * tangent);
    vec![
        estimate("slip", values.x, sds.x, footing.is_some()),
        estimate("rolling_resistance", values.y, sds.y, holds),
        estimate("sinkage_m", values.z, sds.z, holds),
        stress("kphi_kn", soil.bekker.map_or(0.0, |it| it.kphi / 1e3), ASSUMED_SD[0], &[STIFFNESS]),
        stress("cohesion_kpa", soil.cohesion_pa / 1e3, ASSUMED_SD[1], &[STIFFNESS, STRENGTH]),
        parameter(
            "friction_angle_deg",
            tangent.atan().to_degrees(),
            angle_sd_rad.to_degrees(),
            &[STRENGTH],
        ),
        parameter(
            "shear_modulus_m",
            modulus_m,
            modulus_m * belief.sd(SHEAR_MODULUS),
            &[SHEAR_MODULUS],
        ),
    ]
}

/// `losses` are the replica's, over its weight.
pub(crate) fn robot_estimates(belief: &Belief, replica: &Replica, losses: f64) -> [Estimate; 3] {
    let assumed = [
        ("running_losses", losses, LOSSES),
        ("mass_kg", replica.mass_kg(), MASS),
        ("electronics_w", replica.robot().battery.electronics_w, ELECTRONICS),
    ];
    assumed.map(|(name, value, unknown)| {
        let (factor, sd) = (1.0 + belief.mean[unknown], belief.sd(unknown));
        estimate(name, value * factor, value * sd, belief.is_observed(unknown))
    })
}

impl Forecast {
    fn header(&self, frame: &str) -> Header {
        Header::new(self.path[0].0, frame)
    }

    /// Each pose has the time at which it is expected.
    pub fn path_message(&self, frame: &str) -> msg::Path {
        let poses = self.path.iter().map(|(time, pose)| msg::PoseStamped {
            header: Header::new(*time, frame),
            pose: msg::Pose {
                position: pose.translation.to_array().into(),
                orientation: pose.rotation.to_array().into(),
            },
        });
        msg::Path { header: self.header(frame), poses: poses.collect() }
    }

    /// The distance, the energy and the risk of being stuck.
    pub fn figures_message(&self, frame: &str) -> Estimates {
        let steps =
            self.path.windows(2).map(|it| it[0].1.translation.distance(it[1].1.translation));
        let estimates = vec![
            estimate("distance_m", steps.sum(), self.position_sd_m, true),
            estimate("energy_j", self.energy_j, self.energy_sd_j, true),
            estimate("stuck_risk", self.stuck_risk, 0.0, true),
        ];
        Estimates { header: self.header(frame), estimates }
    }
}

/// The latest estimates in each cell that the robot has crossed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Map {
    names: Vec<String>,
    cells: BTreeMap<[i32; 2], Vec<f32>>,
}

impl Map {
    pub(crate) fn mark(&mut self, [from_m, to_m]: [DVec3; 2], estimates: &[Estimate]) {
        let names = estimates.iter().flat_map(|it| [it.name.clone(), format!("{}_sd", it.name)]);
        self.names = ["x", "y", "z"].map(String::from).into_iter().chain(names).collect();
        let steps = (2.0 * from_m.distance(to_m) / CELL_M).clamp(1.0, 100.0) as u32;
        for step in 1..=steps {
            let at_m = from_m.lerp(to_m, f64::from(step) / f64::from(steps));
            let cell = (at_m.truncate() / CELL_M).floor();
            let centre_m = ((cell + 0.5) * CELL_M).extend(at_m.z);
            let values = estimates.iter().flat_map(|it| [it.value, it.sd]);
            let row = centre_m.to_array().into_iter().chain(values).map(|value| value as f32);
            self.cells.insert(cell.as_ivec2().to_array(), row.collect());
        }
    }

    pub(crate) fn cloud(&self, time: Nanos, frame: &str) -> PointCloud2 {
        let field = |(index, name): (u32, &String)| PointField {
            name: name.clone(),
            offset: 4 * index,
            datatype: PointField::FLOAT32,
            count: 1,
        };
        let (width, point_step) = (self.cells.len() as u32, 4 * self.names.len() as u32);
        PointCloud2 {
            header: Header::new(time, frame),
            height: 1,
            width,
            fields: (0..).zip(&self.names).map(field).collect(),
            is_bigendian: false,
            point_step,
            row_step: width * point_step,
            data: self.cells.values().flatten().flat_map(|value| value.to_le_bytes()).collect(),
            is_dense: true,
        }
    }
}

//! The passive forces in joints: springs, dampers, dry friction and end stops.

use headland_model::id::JointId;
use headland_model::robot::Robot;
use headland_model::world::STANDARD_GRAVITY_MPS2;

use crate::energy::Term;
use crate::multibody::{Configuration, Coupling, Multibody, Spring, System};

/// An end stop gives this much, in rad or m, under the robot's weight on a lever of 1 m.
const STOP_TRAVEL: f64 = 0.01;
const STOP_RELAXATION_S: f64 = 0.01;
/// Dry friction turns viscous below this speed, in rad/s or m/s.
const CREEP_SPEED: f64 = 0.02;

#[derive(Debug, Default)]
pub(crate) struct Suspension {
    springs: Vec<Linkage>,
    joints: Vec<Bearing>,
    stop_stiffness: f64,
}

#[derive(Debug)]
struct Linkage {
    row: Vec<(usize, f64)>,
    stiffness_npm: f64,
    damping_nspm: f64,
    preload_n: f64,
}

#[derive(Debug)]
struct Bearing {
    coupling: Coupling,
    range: Option<[f64; 2]>,
    damping: f64,
    friction: f64,
}

/// The damping with which dry friction of this size opposes this speed.
pub(crate) fn dry_friction_damping(friction: f64, speed: f64) -> f64 {
    friction / speed.abs().max(CREEP_SPEED)
}

/// Dry friction of this size, as a damper.
#[inline]
pub(crate) fn dry_friction(friction: f64, speed: f64) -> Spring {
    Spring { speed, damping: dry_friction_damping(friction, speed), ..Spring::default() }
}

impl Suspension {
    pub(crate) fn new(robot: &Robot, multibody: &Multibody) -> Suspension {
        let springs = robot.springs.iter().map(|spring| {
            let entry = |&(joint, lever): &(JointId, f64)| {
                multibody.couplings[joint].map(|coupling| (coupling.dof, coupling.ratio * lever))
            };
            Linkage {
                row: spring.joints.iter().filter_map(entry).collect(),
                stiffness_npm: spring.stiffness_npm,
                damping_nspm: spring.damping_nspm,
                preload_n: spring.preload_n,
            }
        });
        let joints = robot.tree.joints().filter_map(|(id, joint)| {
            let (range, damping, friction) = (joint.range, joint.damping, joint.friction);
            Some(Bearing { coupling: multibody.couplings[id]?, range, damping, friction })
        });
        Suspension {
            springs: springs.filter(|spring| !spring.row.is_empty()).collect(),
            joints: joints.collect(),
            stop_stiffness: multibody.mass_kg() * STANDARD_GRAVITY_MPS2 / STOP_TRAVEL,
        }
    }

    pub(crate) fn apply(&self, configuration: &Configuration, system: &mut System) {
        for spring in &self.springs {
            let row = spring.row.iter().copied();
            let stretch_m: f64 = row.clone().map(|(dof, w)| w * configuration.positions[dof]).sum();
            let moving =
                Spring { speed: configuration.speed_along(row.clone()), ..Spring::default() };
            let tension = spring.preload_n + spring.stiffness_npm * stretch_m;
            let elastic = Spring { tension, stiffness: spring.stiffness_npm, ..moving };
            system.push_spring(Term::Springs, row.clone(), elastic);
            system.push_spring(
                Term::Dampers,
                row,
                Spring { damping: spring.damping_nspm, ..moving },
            );
        }
        for joint in &self.joints {
            let speed = joint.coupling.speed(configuration);
            let damping = joint.damping + dry_friction_damping(joint.friction, speed);
            if damping > 0.0 {
                let damper = Spring { speed, damping, ..Spring::default() };
                system.push_spring(Term::Dampers, joint.coupling.row(), damper);
            }
            if let Some(range) = joint.range {
                self.apply_stop(joint.coupling, range, configuration, system);
            }
        }
    }

    /// The speed of the fastest joint that has a spring or end stops.
    pub(crate) fn fastest_swing(&self, configuration: &Configuration) -> f64 {
        let sprung = self.springs.iter().flat_map(|spring| &spring.row).map(|&(dof, _)| dof);
        let stopped = self.joints.iter().filter_map(|it| it.range.and(Some(it.coupling.dof)));
        sprung.chain(stopped).map(|dof| configuration.velocities[dof].abs()).fold(0.0, f64::max)
    }

    fn apply_stop(
        &self,
        coupling: Coupling,
        [low, high]: [f64; 2],
        configuration: &Configuration,
        system: &mut System,
    ) {
        let (position, speed) = (coupling.position(configuration), coupling.speed(configuration));
        let beyond = position - position.max(low).min(high);
        // A stop pushes and never pulls.
        if beyond * (beyond + speed * (STOP_RELAXATION_S + system.step_s())) > 0.0 {
            let stiffness = self.stop_stiffness;
            let damping = stiffness * STOP_RELAXATION_S;
            let stop = Spring { tension: stiffness * beyond, speed, stiffness, damping };
            system.push_spring(Term::Dampers, coupling.row(), stop);
        }
    }
}

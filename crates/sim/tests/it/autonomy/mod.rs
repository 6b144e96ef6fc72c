//! The pilots, driving the shipped scenarios and judged by the truth, which they never see.

mod courses;
mod obstacles;
mod plans;
mod rows;

use headland_model::geometry::DVec2;
use headland_model::scenario::Model;
use headland_model::time::nanos;
use headland_sim::{RobotSummary, Simulation};

const ROBOTS: [&str; 2] = ["polibot", "cnrbot"];
/// For claims that do not depend on forces.
const KINEMATIC: [&str; 2] = ["robots.0.fidelity=kinematic", "step_s=0.01"];

fn load(scenario: &str, overrides: &[&[&str]]) -> Model {
    let overrides: Vec<_> = overrides.concat().iter().map(|it| it.parse().unwrap()).collect();
    headland_load::scenario(scenario, &overrides, &headland_components::Registry::built_in())
        .unwrap()
        .model
}

/// A run in which only what the pilot reads is rendered.
struct Run {
    simulation: Simulation,
    /// Where the base has been, every tenth of a second.
    path_m: Vec<DVec2>,
}

impl Run {
    fn new(model: Model) -> Run {
        let mut simulation = Simulation::new(model, 1).unwrap();
        simulation.want(|_| false);
        Run { simulation, path_m: Vec::new() }
    }

    fn at_m(&self) -> DVec2 {
        self.simulation.physics().vehicles()[0].pose().translation.truncate()
    }

    fn summary(&self) -> RobotSummary {
        self.simulation.summary().remove(0)
    }

    /// Goes on until that time, or until the pilot has arrived.
    fn until(&mut self, time_s: f64) -> RobotSummary {
        while self.simulation.time() < nanos(time_s) && self.summary().time_to_goal_s.is_none() {
            self.pass(0.1);
        }
        self.summary()
    }

    /// Returns how far the robot has got from where it was.
    fn pass(&mut self, duration_s: f64) -> f64 {
        let (from_m, end) = (self.at_m(), self.simulation.time() + nanos(duration_s));
        while self.simulation.time() < end {
            self.simulation.step().unwrap();
            self.simulation.drain().for_each(drop);
            if self.simulation.time() % nanos(0.1) == 0 {
                self.path_m.push(self.at_m());
            }
        }
        self.at_m().distance(from_m)
    }

    fn has_warned(&mut self, text: &str) -> bool {
        self.simulation.take_warnings().iter().any(|warning| warning.contains(text))
    }
}

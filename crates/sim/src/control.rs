//! Changing a run from outside: resets, spawning and deleting, and moving a robot by hand.

use headland_model::edit::Edit;
use headland_model::geometry::Motion;
use headland_model::scenario::Model;
use headland_physics::Traffic;

use crate::plant::Plant;
use crate::post::Letters;
use crate::simulation::{Simulation, StartError};
use crate::state::State;

/// What a reset puts back, besides every robot's state and the soil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset {
    /// The clock. Without it time runs on, and the scenario's commands and faults keep their times.
    pub time: bool,
    /// What was spawned, deleted or moved.
    pub edits: bool,
}

impl Reset {
    /// The run repeats exactly.
    pub const ALL: Reset = Reset { time: true, edits: true };
}

/// After each of these calls [`Simulation::channels`] may differ, and every channel is wanted
/// again. Drain the simulation first: what has not been drained is dropped.
impl Simulation {
    pub fn reset(&mut self, scope: Reset) -> Result<(), StartError> {
        let model = if scope.edits { &self.original } else { &self.plant.model };
        self.restart(model.clone(), scope.time)
    }

    /// Starts again with another scenario.
    pub fn load(&mut self, model: Model) -> Result<(), StartError> {
        self.restart(model.clone(), true)?;
        self.original = model;
        Ok(())
    }

    /// Spawns, deletes or moves something. If that fails, nothing has changed.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), StartError> {
        let plant = self.plant.rebuilt(self.plant.model.edited(edit).map_err(StartError::Edit)?);
        self.post.await_renders(&mut self.state.mail);
        let mut state = self.state.clone();
        if let Edit::Remove { name } = edit {
            if let Some(robot) = self.plant.model.actor_named(name) {
                remove_robot(&mut state, robot, &self.plant, &plant);
            }
            for robot in &mut state.robots {
                robot.score.interrupt(robot.body.world_from_base().translation);
            }
        }
        state.set_down_newcomers(&plant)?;
        self.install(plant, state);
        self.open();
        Ok(())
    }

    fn restart(&mut self, model: Model, from_zero: bool) -> Result<(), StartError> {
        let plant = self.plant.rebuilt(model);
        let mut state = State::new(&plant, if from_zero { 0 } else { self.state.time })?;
        state.faults.forget_those_over_by(state.time);
        self.install(plant, state);
        self.open();
        Ok(())
    }

    pub(crate) fn install(&mut self, plant: Plant, state: State) {
        self.post.await_renders(&mut self.state.mail);
        self.post.outbox.clear();
        self.post.wanted = vec![true; plant.channels.list.len()];
        self.traffic = plant.robots.iter().map(|_| Traffic::default()).collect();
        (self.plant, self.state) = (plant, state);
    }
}

impl Simulation {
    /// Gives a robot's base a pose and velocities at once.
    pub fn set_motion(&mut self, robot: usize, motion: &Motion) {
        let state = &mut self.state.robots[robot];
        self.plant.robots[robot].machine.teleport(&mut state.body, motion, &self.plant.model.world);
        state.score.interrupt(motion.world_from_frame.translation);
    }

    /// Publishes the clock and what waits for it now, as is wanted before a pause.
    pub fn flush(&mut self) {
        self.post.release(&self.plant.channels, &mut self.state.mail, self.state.time);
    }
}

fn remove_robot(state: &mut State, removed: usize, old: &Plant, new: &Plant) {
    let new_channel = |channel: usize| {
        let channel = old.channels.list[channel];
        let robot = channel.robot.map(|robot| robot - usize::from(robot > removed));
        new.channels.index(robot, channel.kind).filter(|_| channel.robot != Some(removed))
    };
    let renumber = |letters: &mut Letters| {
        letters
            .retain_mut(|(channel, _)| new_channel(*channel).map(|new| *channel = new).is_some());
    };
    state.robots.remove(removed);
    state.faults.remove_robot(removed);
    state.mail.remove_robot(removed, renumber);
    for robot in &mut state.robots {
        robot.instruments.iter_mut().for_each(|instrument| renumber(&mut instrument.frozen));
        robot.pilot.iter_mut().for_each(|pilot| pilot.renumber(new_channel));
    }
}

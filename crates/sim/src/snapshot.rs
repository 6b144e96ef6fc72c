//! A run's whole state as bytes.
//!
//! The format is eight bytes of magic, a little-endian `u32` version, and a checksummed zstd frame
//! of MessagePack. Its fields are named, so a later release can add one with a default and still
//! read what this one wrote.

use std::io::{BufReader, Read, Write};

use headland_model::edit::Edit;
use headland_model::fault::Fault;
use headland_model::pilot::Pilot;
use headland_model::scenario::Model;
use headland_model::time::Nanos;
use serde::{Deserialize, Serialize};

use crate::control::edited;
use crate::plant::Plant;
use crate::simulation::{Simulation, StartError};
use crate::state::State;

const MAGIC: &[u8; 8] = b"HEADSNAP";
const VERSION: u32 = 1;
/// The most that a snapshot may unpack to.
const MAX_BYTES: u64 = 4 << 30;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is not a Headland snapshot")]
    NotASnapshot,
    #[error("it has format version {0}, and this release reads up to version {VERSION}")]
    TooNew(u32),
    #[error("it is damaged or cut short: {0}")]
    Damaged(String),
    #[error("it was saved from another scenario: {0} differs")]
    OtherScenario(&'static str),
    #[error(transparent)]
    Start(#[from] StartError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// The front end's note of how to load the scenario again.
    pub recipe: String,
    outline: Outline,
    #[serde(default)]
    plans: Option<Plans>,
    state: State,
}

/// What the state took over from its scenario at the start, and so does not take from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plans {
    faults: Vec<Fault>,
    pilots: Vec<Option<Pilot>>,
}

impl Plans {
    fn of(model: &Model) -> Plans {
        let pilots = model.actors.iter().map(|actor| actor.pilot).collect();
        Plans { faults: model.faults.clone(), pilots }
    }
}

/// What a state must agree with its model on, for its indices to mean the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Outline {
    seed: u64,
    step: Nanos,
    entities: Vec<String>,
    soils: Vec<String>,
    /// Each robot's fidelity, links and sensors.
    robots: Vec<Vec<String>>,
    channels: usize,
    /// Each channel's robot and type of message. Empty in the first release's snapshots.
    #[serde(default)]
    types: Vec<(Option<usize>, String)>,
}

impl Outline {
    fn of(plant: &Plant) -> Outline {
        let model = &plant.model;
        let robots = model.actors.iter().zip(&plant.robots).map(|(actor, vehicle)| {
            let sensors = actor.sensors.iter().map(|sensor| sensor.name.clone());
            let shape =
                format!("{:?} {:?}", actor.fidelity, vehicle.machine.state_shape(&model.world));
            vehicle.frames.iter().cloned().chain(sensors).chain([shape]).collect()
        });
        Outline {
            seed: model.seed,
            step: model.step,
            entities: model.entity_names().map(String::from).collect(),
            soils: model.world.soils.soils.iter().map(|soil| soil.name.clone()).collect(),
            robots: robots.collect(),
            channels: plant.channels.list.len(),
            types: plant.channels.list.iter().map(|it| (it.robot, it.type_name.into())).collect(),
        }
    }

    fn difference(&self, other: &Outline) -> Option<&'static str> {
        let differences = [
            (self.seed != other.seed, "the seed"),
            (self.step != other.step, "the step"),
            (self.entities != other.entities, "the list of robots and objects"),
            (self.soils != other.soils, "the list of soils"),
            (self.robots != other.robots, "a robot's fidelity, joints or sensors"),
            (self.channels != other.channels, "the list of topics"),
            (!self.types.is_empty() && self.types != other.types, "the list of topics"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

impl Snapshot {
    pub fn time(&self) -> Nanos {
        self.state.time
    }

    pub fn write(&self, mut writer: impl Write) -> std::io::Result<()> {
        self.pack(&mut writer)
    }

    /// Neither this nor [`Self::unpack`] is generic, so that their megabytes of code are compiled once.
    fn pack(&self, writer: &mut dyn Write) -> std::io::Result<()> {
        writer.write_all(MAGIC)?;
        writer.write_all(&VERSION.to_le_bytes())?;
        let mut encoder = zstd::Encoder::new(writer, 1)?;
        encoder.include_checksum(true)?;
        encoder.write_all(&rmp_serde::to_vec_named(self).map_err(std::io::Error::other)?)?;
        encoder.finish()?.flush()
    }

    pub fn read(mut reader: impl Read) -> Result<Snapshot, SnapshotError> {
        let (mut magic, mut version) = ([0; 8], [0; 4]);
        if reader.read_exact(&mut magic).and_then(|()| reader.read_exact(&mut version)).is_err()
            || magic != *MAGIC
        {
            return Err(SnapshotError::NotASnapshot);
        }
        let version = u32::from_le_bytes(version);
        if version > VERSION {
            return Err(SnapshotError::TooNew(version));
        }
        Snapshot::unpack(&mut reader).map_err(|error| SnapshotError::Damaged(error.to_string()))
    }

    /// Decodes while unpacking, so that nonsense is refused before it fills the memory.
    fn unpack(reader: &mut dyn Read) -> Result<Snapshot, Box<dyn std::error::Error>> {
        let mut unpacked = BufReader::new(zstd::Decoder::new(reader)?.take(MAX_BYTES));
        let snapshot = rmp_serde::from_read(&mut unpacked)?;
        // Reaching the end checks the checksum.
        match unpacked.read(&mut [0])? {
            0 => Ok(snapshot),
            _ => Err("more follows its end".into()),
        }
    }
}

impl Simulation {
    /// The whole state, with the samples that are still on their way. Taking it changes no output.
    pub fn snapshot(&mut self, recipe: String) -> Snapshot {
        self.post.await_renders(&mut self.state.mail);
        let plans = Some(Plans::of(&self.plant.model));
        Snapshot { recipe, outline: Outline::of(&self.plant), plans, state: self.state.clone() }
    }

    /// Goes on from a snapshot of this scenario, which had been given these edits by then. Only
    /// the latched channels are published again.
    pub fn restore(&mut self, snapshot: Snapshot, edits: &[Edit]) -> Result<(), SnapshotError> {
        self.restore_in(self.original.clone(), snapshot, edits)
    }

    /// Like [`Self::restore`], for a snapshot of the scenario `original`.
    pub fn restore_in(
        &mut self,
        original: Model,
        snapshot: Snapshot,
        edits: &[Edit],
    ) -> Result<(), SnapshotError> {
        let plant = self.plant.rebuilt(edited(original.clone(), edits)?);
        if let Some(what) = snapshot.outline.difference(&Outline::of(&plant)) {
            return Err(SnapshotError::OtherScenario(what));
        }
        self.install(plant, snapshot.state);
        self.original = original;
        if snapshot.plans.is_some_and(|plans| plans != Plans::of(&self.plant.model)) {
            self.state.warnings.once(self.state.time, "snapshot", "plans", || {
                "the scenario's faults or pilots differ, and those of the snapshot go on".into()
            });
        }
        self.publish_latched();
        Ok(())
    }
}

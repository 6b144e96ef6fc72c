//! The robot and its ground, loaded with trial values just as `headland run` would load them.

use std::path::Path;

use headland_formats::{Error, Result};
use headland_load::{Kind, Kinds, Loaded, Override};
use headland_model::robot::Fidelity;
use headland_model::scenario::Model;
use headland_model::soil::Soil;
use headland_physics::{Replica, Vehicle};
use serde_json::{Value, json};

use crate::Request;
use crate::log::{Input, Log};
use crate::meter::Meter;
use crate::parameter::{
    COMMAND_AGE, CONE_INDEX, FRICTION, HEADING_BIAS, MASS, Owner, PARAMETERS, Parameter, Spread,
    Unknown, View,
};

/// Among the names to fit, this stands for the usual ones.
const DEFAULT: &str = "default";

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) robot: String,
    pub(crate) world: String,
    pub(crate) soil: Option<String>,
    pub(crate) fidelity: Fidelity,
    tracks: usize,
    /// The ground is hard, and has a friction of its own, as `rigid` has not.
    is_paved: bool,
    /// The world's own file gives the soil's moisture, which a cone index cannot stand beside.
    pub(crate) has_moisture: bool,
    kinds: Kinds,
}

/// A robot that is given as its keys, and not as a name or a file.
pub(crate) fn is_inline(robot: &str) -> bool {
    robot.starts_with("drive:")
}

/// And not a built-in name.
pub(crate) fn is_path(source: &str) -> bool {
    source.contains(['.', '/'])
}

impl Subject {
    pub(crate) fn new(request: &Request) -> Result<(Subject, Loaded)> {
        let Request { robot, world, soil, fidelity, kinds, .. } = request.clone();
        let kind = if is_inline(&robot) { Kind::Robot } else { headland_load::kind(&robot)? };
        if kind != Kind::Robot {
            return Err(Error::new(
                Path::new(&robot),
                format!("is a {}, not a robot", kind.noun()),
            ));
        }
        if !fidelity.has_forces() && soil.is_some() {
            return Err(Error::new(Path::new("--soil"), "acts only with --fidelity rigid or full"));
        }
        let mut subject = Subject {
            robot,
            world,
            soil,
            fidelity,
            tracks: 0,
            is_paved: false,
            has_moisture: false,
            kinds,
        };
        let loaded = subject.load(&[])?;
        let refuse = |cause| Error::new(Path::new(&subject.robot), cause);
        Replica::new(&loaded.model.robots[0], fidelity, loaded.model.world.clone())
            .map_err(refuse)?;
        let soil = &loaded.model.world.soils.soils[0];
        subject.tracks = loaded.model.robots[0].robot.drive.tracks.len();
        subject.is_paved = soil.bekker.is_none() && soil.name != Soil::rigid(0.0).name;
        let cone_index =
            PARAMETERS.iter().find(|it| it.name == CONE_INDEX).zip(soil.cone_index_kpa);
        subject.has_moisture = fidelity.has_forces()
            && cone_index.is_some_and(|(it, _)| subject.load(&[(it, it.range[0])]).is_err());
        Ok((subject, loaded))
    }

    /// A parameter's keys in its owner's file.
    pub(crate) fn keys(&self, parameter: &Parameter) -> Vec<String> {
        if parameter.name == FRICTION && self.is_paved {
            return vec!["terrain.soil.friction".into()];
        }
        let count = match parameter.owner {
            Owner::Log => 0,
            _ if parameter.key.contains('*') => self.tracks,
            _ => 1,
        };
        (0..count).map(|track| parameter.key.replace('*', &track.to_string())).collect()
    }

    /// The world of this name, as a base. Where another soil takes the place of a file's own, that
    /// is cleared away, or its figures would be laid over the other's.
    pub(crate) fn ground(&self, world: &Value) -> String {
        match self.soil.is_some() && is_path(&self.world) {
            true => format!("{{base: {world}, terrain: {{soil: rigid}}}}"),
            false => world.to_string(),
        }
    }

    pub(crate) fn load(&self, values: &[(&Parameter, f64)]) -> Result<Loaded> {
        let robot = if is_inline(&self.robot) {
            format!("{{{}}}", self.robot)
        } else {
            json!(self.robot).to_string()
        };
        // Said of no file, so that an error names only the user's own.
        let mut keys = vec![
            format!("world={{base: {}}}", self.ground(&json!(self.world))),
            format!("robots=[{{model: {robot}, fidelity: {}}}]", json!(self.fidelity)),
        ];
        keys.extend(self.soil.iter().map(|soil| format!("world.terrain.soil={}", json!(soil))));
        for (parameter, value) in values {
            if parameter.name == CONE_INDEX && self.has_moisture {
                keys.push("world.terrain.soil.moisture=null".into());
            }
            let owner = if parameter.owner == Owner::World { "world" } else { "robots.0" };
            keys.extend(self.keys(parameter).iter().map(|key| format!("{owner}.{key}={value:e}")));
        }
        let overrides = keys.iter().map(|key| key.parse()).collect::<Result<Vec<Override>>>()?;
        headland_load::scenario_from_text(
            "{transforms: {odom_to_base: false}}",
            &overrides,
            &self.kinds,
        )
    }

    /// The parameters that are named, or the usual ones.
    pub(crate) fn unknowns(
        &self,
        Loaded { model, assumptions, .. }: &Loaded,
        names: &[String],
        input: Input,
        logs: &[Log],
    ) -> Result<Vec<Unknown>> {
        let has_compass = logs.iter().all(|log| log.has_compass);
        let has_reports = logs.iter().flat_map(|log| &log.takes).any(|it| it.report_period_s > 0.0);
        let meters: Vec<_> =
            Meter::ALL.into_iter().filter(|&it| logs.iter().any(|log| log.reads(it))).collect();
        // The losses would make up for a mass that is only guessed from the robot's size.
        let needs_mass =
            !meters.is_empty() && assumptions.iter().any(|it| it.contains(&format!("`{MASS}`")));
        let refuse = |cause: String| Error::new(Path::new("--fit"), cause);
        let mut unknowns = Vec::new();
        let wants_usual = names.is_empty() || names.iter().any(|name| name == DEFAULT);
        for parameter in PARAMETERS {
            let is_named = names.iter().any(|name| name == parameter.name);
            let is_usual = parameter.is_usual(&model.world.soils.soils[0], &meters)
                || has_compass && parameter.name == HEADING_BIAS
                || needs_mass && parameter.name == MASS;
            // Whatever else is fitted would make up for it.
            let is_needed = has_reports && parameter.name == COMMAND_AGE;
            if is_named || is_needed || wants_usual && is_usual {
                match self.unknown(parameter, model, input) {
                    Ok(unknown) => unknowns.push(unknown),
                    Err(cause) if is_named => {
                        return Err(refuse(format!("`{}` {cause}", parameter.name)));
                    }
                    Err(_) => {}
                }
            }
        }
        let is_known =
            |name: &&String| *name == DEFAULT || PARAMETERS.iter().any(|it| it.name == *name);
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let usable = PARAMETERS.iter().filter(|it| self.unknown(it, model, input).is_ok());
            let usable: Vec<_> = usable.map(|it| it.name).collect();
            return Err(refuse(format!(
                "there is no parameter `{name}`; these can be fitted here: {}",
                usable.join(", ")
            )));
        }
        Ok(unknowns)
    }

    fn unknown(
        &self,
        parameter: &'static Parameter,
        model: &Model,
        input: Input,
    ) -> std::result::Result<Unknown, &'static str> {
        if let Some(cause) = parameter.is_idle(self.fidelity.has_forces(), input) {
            return Err(cause);
        }
        let initial = read(parameter, model).ok_or("is not a figure of this robot or ground")?;
        if initial <= 0.0 && matches!(parameter.spread, Spread::Factor(_)) {
            return Err("is 0 in the files: give it a first guess");
        }
        let unknown = Unknown { parameter, initial };
        // A URDF overrules some keys. Only trying tells.
        let moves = |offset: f64| {
            let tried = self.load(&[(parameter, unknown.value(offset))]).ok();
            tried.and_then(|it| read(parameter, &it.model)).is_some_and(|it| it != initial)
        };
        if parameter.owner == Owner::Log || moves(0.1) || moves(-0.1) {
            Ok(unknown)
        } else {
            Err("is set by the robot's URDF")
        }
    }
}

fn read(parameter: &Parameter, model: &Model) -> Option<f64> {
    let robot = &model.robots[0].robot;
    let size = Vehicle::new("", robot.clone(), Fidelity::Kinematic, &model.world).gear_size();
    let (soil, gravity_mps2) = (&model.world.soils.soils[0], model.world.gravity_mps2);
    (parameter.read)(View { robot, size, soil, gravity_mps2 })
}

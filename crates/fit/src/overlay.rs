//! The fitted values as files that `headland run` loads.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::parameter::{CONE_INDEX, Owner};
use crate::subject::{is_inline, is_path};
use crate::{Calibration, Log};

impl Calibration {
    /// The robot file, to be saved in `folder`.
    pub fn robot_overlay(&self, folder: &Path) -> String {
        let robot = &self.subject.robot;
        let base = if is_inline(robot) {
            format!("{{{robot}}}")
        } else {
            seen_from(folder, robot).to_string()
        };
        let mut keys =
            json!({"base": base, "fidelity": json!(self.subject.fidelity).as_str(), "drive": {}});
        self.add_values(Owner::Robot, &mut keys);
        self.heading() + &block(&keys, 0)
    }

    /// The world file, to be saved in `folder`, where the fit had forces and so a ground.
    pub fn world_overlay(&self, folder: &Path) -> Option<String> {
        let base = self.subject.ground(&seen_from(folder, &self.subject.world));
        let mut keys = json!({"base": base, "terrain": {}});
        self.add_values(Owner::World, &mut keys);
        if self.subject.has_moisture && self.fitted.iter().any(|it| it.name == CONE_INDEX) {
            keys["terrain"]["soil"]["moisture"] = "null".into();
        }
        if let Some(soil) = &self.subject.soil {
            let (name, soil) = (seen_from(folder, soil).to_string(), &mut keys["terrain"]["soil"]);
            match soil.as_object_mut() {
                Some(own) => drop(own.shift_insert(0, "base".into(), name.into())),
                None => *soil = name.into(),
            }
        }
        self.subject.fidelity.has_forces().then(|| self.heading() + &block(&keys, 0))
    }

    fn heading(&self) -> String {
        let mut text = "# Written by `headland calibrate`.\n".to_owned();
        let names: Vec<_> = self.undetermined.iter().map(|it| it.0).collect();
        if !names.is_empty() {
            text += &format!(
                "# The logs do not determine these, which keep their values: {}.\n",
                names.join(", ")
            );
        }
        for it in self.fitted.iter().filter(|it| it.parameter.owner == Owner::Log) {
            text += &format!(
                "# The logs were taken to have a {} of {} ± {}.\n",
                it.name, it.value, it.sd
            );
        }
        text
    }

    fn add_values(&self, owner: Owner, keys: &mut Value) {
        let logs = self.logs.iter().map(Log::name).collect::<Vec<_>>().join(", ");
        for it in self.fitted.iter().filter(|it| it.parameter.owner == owner) {
            let given = it.leans_on.map_or(String::new(), |name| format!("; depends on {name}"));
            let source = json!(format!("{logs}{given}"));
            let entry =
                format!("{{value: {}, basis: fitted, source: {source}, sd: {}}}", it.value, it.sd);
            for key in self.subject.keys(it.parameter) {
                *key.split('.').fold(&mut *keys, |node, key| &mut node[key]) = entry.clone().into();
            }
        }
    }
}

/// Nested keys, whose leaves are already YAML.
fn block(keys: &Value, depth: usize) -> String {
    let entry = |(key, value): (&String, &Value)| {
        let value = match value {
            Value::String(text) => format!(" {text}\n"),
            _ if value.as_object().is_some_and(|it| it.is_empty()) => " {}\n".into(),
            _ => format!("\n{}", block(value, depth + 1)),
        };
        format!("{}{key}:{value}", "  ".repeat(depth))
    };
    keys.as_object().into_iter().flatten().map(entry).collect()
}

/// A file's path from a folder, or a built-in name as it is.
fn seen_from(folder: &Path, source: &str) -> Value {
    let file = Path::new(source).canonicalize().ok().filter(|_| is_path(source));
    let Some((file, folder)) = file.zip(Path::new(".").join(folder).canonicalize().ok()) else {
        return source.into();
    };
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| "..".as_ref());
    let relative: PathBuf = up.chain(file.iter().skip(shared)).collect();
    if shared > 1 { relative } else { file }.to_string_lossy().into()
}

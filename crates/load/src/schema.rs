//! JSON Schemas of the YAML files, for editors.

use headland_model::settings::Settings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::kinds::{ComponentKind, Kinds, Role};
use crate::rig::RigFile;
use crate::robot::RobotFile;
use crate::scenario::ScenarioFile;
use crate::sensors::Mount;
use crate::soil::SoilFile;
use crate::world::WorldFile;
use crate::yaml::{Both, ForceSlot, PilotSlot, SensorSlot};

/// The schema of each kind of file, by that kind's name.
pub fn schemas(kinds: &Kinds) -> [(&'static str, Value); 6] {
    [
        ("scenario", schema::<Both<ScenarioFile, Settings>>("scenario", kinds)),
        ("robot", schema::<RobotFile>("robot", kinds)),
        ("world", schema::<WorldFile>("world", kinds)),
        ("soil", schema::<SoilFile>("soil", kinds)),
        ("rig", schema::<RigFile>("rig", kinds)),
        ("sensor", schema::<Option<SensorSlot>>("sensor", kinds)),
    ]
}

/// A kind's entry: its own keys, and those that all of its role have.
fn entry(kind: &ComponentKind, generator: &mut SchemaGenerator) -> Value {
    let own = (kind.schema)(generator).to_value();
    let mut keys = match kind.role {
        Role::Controller => {
            let keyed = json!({"type": "object", "properties": {&kind.name: own}, "additionalProperties": false});
            return json!({"anyOf": [{"const": kind.name}, keyed]});
        }
        Role::Sensor(_) => Mount::json_schema(generator).to_value()["properties"].take(),
        Role::Force => json!({}),
    };
    keys["kind"] = json!({"const": kind.name});
    own["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, it)| keys[key] = it.clone());
    json!({"type": "object", "properties": keys, "additionalProperties": false})
}

fn schema<T: JsonSchema>(kind: &str, kinds: &Kinds) -> Value {
    let mut generator = SchemaGenerator::default();
    let mut schema = generator.root_schema_for::<T>().to_value();
    let slots = [
        (SensorSlot::schema_name(), Role::SENSOR),
        (PilotSlot::schema_name(), Role::Controller),
        (ForceSlot::schema_name(), Role::Force),
    ];
    for (name, role) in slots {
        if generator.definitions().contains_key(&*name) {
            let entries: Vec<_> = kinds.of(role).map(|kind| entry(kind, &mut generator)).collect();
            generator.definitions_mut()[&*name] = json!({"anyOf": entries});
        }
    }
    schema["$defs"] = generator.take_definitions(true).into();
    loosen(&mut schema);
    schema["title"] = format!("Headland {kind}").into();
    schema["$defs"]["Number"] = json!({
        "type": ["number", "object"],
        "properties": {
            "value": {"type": "number"},
            "basis": {"enum": ["published", "derived", "fitted", "estimate"]},
            "source": {"type": "string"},
            "sd": {"type": "number", "minimum": 0},
        },
        "additionalProperties": false,
    });
    schema
}

/// Any number may have the long form, and any key may come from the file underneath.
fn loosen(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(loosen),
        Value::Object(keys) => {
            keys.values_mut().for_each(loosen);
            if keys.get("properties").and_then(Value::as_object).is_some_and(|own| own.len() > 1) {
                keys.shift_remove("required");
            }
            let kind = keys.get("type").map(|kind| kind.get(0).unwrap_or(kind));
            if kind.is_some_and(|kind| kind == "number" || kind == "integer") {
                keys.retain(|key, _| key == "description" || key == "default");
                keys.insert("$ref".into(), "#/$defs/Number".into());
            }
        }
        _ => {}
    }
}

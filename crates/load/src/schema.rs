//! JSON Schemas of the YAML files, for editors.

use std::borrow::Cow;
use std::marker::PhantomData;

use headland_model::sensor::imaging::{CameraSpec, LidarSpec};
use headland_model::sensor::navigation::{GnssSpec, ImuSpec, WheelOdometrySpec};
use headland_model::settings::Settings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::robot::RobotFile;
use crate::scenario::ScenarioFile;
use crate::sensors::Mount;
use crate::soil::SoilFile;
use crate::world::WorldFile;

/// A name or a path, or the keys of `T`.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) enum Named<T> {
    Name(String),
    Keys(T),
}

/// The keys of `A` and of `B` in one map.
pub(crate) struct Both<A, B>(PhantomData<(A, B)>);

impl<A: JsonSchema, B: JsonSchema> JsonSchema for Both<A, B> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}With{}", A::schema_name(), B::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let keys = |schema: Schema| schema.get("properties").and_then(Value::as_object).cloned();
        let both = [keys(A::json_schema(generator)), keys(B::json_schema(generator))];
        let properties: serde_json::Map<_, _> = both.into_iter().flatten().flatten().collect();
        json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
    }
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) enum SensorFile {
    Imu(Both<Mount, ImuSpec>),
    Gnss(Both<Mount, GnssSpec>),
    WheelOdometry(Both<Mount, WheelOdometrySpec>),
    Lidar(Both<Mount, LidarSpec>),
    Camera(Both<Mount, CameraSpec>),
}

/// The schema of each kind of file, by that kind's name.
pub fn schemas() -> [(&'static str, Value); 5] {
    [
        ("scenario", schema::<Both<ScenarioFile, Settings>>("scenario")),
        ("robot", schema::<RobotFile>("robot")),
        ("world", schema::<WorldFile>("world")),
        ("soil", schema::<SoilFile>("soil")),
        ("sensor", schema::<SensorFile>("sensor")),
    ]
}

fn schema<T: JsonSchema>(kind: &str) -> Value {
    let mut schema = SchemaGenerator::default().into_root_schema_for::<T>().to_value();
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

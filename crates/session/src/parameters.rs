//! Parameter values, held as JSON so that any serde struct can be a set of parameters.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::error::BadInput;

/// By dotted name.
pub type Values = BTreeMap<String, Value>;

/// What each parameter means, by dotted name.
pub type Descriptions = BTreeMap<String, String>;

/// The doc comment of each field of `T`, after those of the fields that hold it.
pub fn descriptions<T: JsonSchema>() -> Descriptions {
    let generator = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let mut found = Descriptions::new();
    describe(generator.into_generator().into_root_schema_for::<T>().as_value(), "", "", &mut found);
    found
}

fn describe(schema: &Value, prefix: &str, above: &str, found: &mut Descriptions) {
    for (key, field) in schema["properties"].as_object().into_iter().flatten() {
        let own = field["description"].as_str().unwrap_or_default().replace('\n', " ");
        let text = format!("{above} {own}").trim().to_owned();
        describe(field, &format!("{prefix}{key}."), &text, found);
        found.insert(format!("{prefix}{key}"), text);
    }
}

/// Each leaf of `tree` under its dotted path.
pub fn flat(tree: &impl serde::Serialize) -> Values {
    let mut values = Values::new();
    flatten("", plain(tree), &mut values);
    values
}

fn plain(tree: &impl serde::Serialize) -> Value {
    serde_json::to_value(tree).expect("parameters are plain data")
}

fn flatten(prefix: &str, tree: Value, values: &mut Values) {
    let Value::Object(children) = tree else {
        values.insert(prefix.into(), tree);
        return;
    };
    for (key, child) in children {
        let name = if prefix.is_empty() { key } else { format!("{prefix}.{key}") };
        flatten(&name, child, values);
    }
}

/// `base` with those of `values` laid over it whose name is `prefix` and a path in `base`.
pub fn laid_over<T>(base: &T, prefix: &str, values: &Values) -> Result<T, BadInput>
where
    T: serde::Serialize + serde::de::DeserializeOwned,
{
    let mut tree = plain(base);
    for (name, value) in values {
        let Some(path) = name.strip_prefix(prefix) else { continue };
        let pointer =
            if prefix.is_empty() { format!(".{path}") } else { path.into() }.replace('.', "/");
        if let Some(leaf) = tree.pointer_mut(&pointer) {
            *leaf = value.clone();
            T::deserialize(&tree)
                .map_err(|error| BadInput::new(format!("parameter {name}: {error}")))?;
        }
    }
    T::deserialize(&tree).map_err(BadInput::new)
}

/// Says that there is no such parameter, and which of `known` is nearest.
pub fn unknown(name: &str, known: &Values) -> BadInput {
    let nearest = known.keys().min_by_key(|known| strsim::damerau_levenshtein(name, known));
    let nearest = nearest.map_or("none", String::as_str);
    BadInput::new(format!("there is no parameter {name}; the nearest is {nearest}"))
}

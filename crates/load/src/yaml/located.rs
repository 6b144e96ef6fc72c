//! Fields that keep their node, for errors that are found after reading.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, Visitor};

use super::Node;

thread_local! {
    /// Serde has no way to hand a visitor a foreign type, so the node passes through here.
    static OFFERED: Cell<Option<Node>> = const { Cell::new(None) };
}

pub(super) fn offer(node: &Node) {
    OFFERED.set(Some(node.clone()));
}

#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub value: T,
    pub node: Node,
}

impl<T> std::ops::Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

struct Receiver<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Receiver<T> {
    type Value = Located<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a node")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, reader: D) -> Result<Located<T>, D::Error> {
        let node = OFFERED.take().ok_or_else(|| D::Error::custom("only nodes have a place"))?;
        Ok(Located { value: T::deserialize(reader)?, node })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_newtype_struct("Located", Receiver(PhantomData))
    }
}

/// A part that is read later, once other keys have been laid over or under it.
impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Node, D::Error> {
        Located::<IgnoredAny>::deserialize(reader).map(|located| located.node)
    }
}

impl<T: JsonSchema> JsonSchema for Located<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// Most nodes are names or paths. A field that is something else says so with `schemars(with)`.
impl JsonSchema for Node {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

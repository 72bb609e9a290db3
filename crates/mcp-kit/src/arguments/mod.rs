//! A tool's arguments: the flat schema that clients see, and checking a call against it.
//!
//! `derived` reads the schema that schemars writes into a `shape::Shape`. That one value is both
//! published and enforced, so the two cannot disagree.

mod check;
mod derived;
mod shape;

use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use derived::derive_schema;
use shape::Parameter;

use crate::ToolError;

/// The arguments of a tool that takes none.
#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
pub struct NoArguments {}

/// What a tool accepts beyond its schema.
#[derive(Default)]
pub(crate) struct Conventions {
    /// Each alias with the argument that it stands for.
    pub(crate) aliases: Vec<(&'static str, &'static str)>,
    /// Each phrase with the argument whose absence it reports.
    pub(crate) when_missing: Vec<(&'static str, &'static str)>,
    pub(crate) zero_is_absent: Vec<&'static str>,
    pub(crate) empty_is_value: Vec<&'static str>,
    pub(crate) number_is_text: Vec<&'static str>,
    pub(crate) list_is_text: Vec<&'static str>,
    pub(crate) json_is_text: Vec<&'static str>,
    pub(crate) object_is_lines: Vec<&'static str>,
}

pub(crate) struct Signature {
    parameters: Vec<Parameter>,
    conventions: Conventions,
}

impl Signature {
    /// Fails if the schema cannot be made flat, or a convention names no argument.
    pub(crate) fn new(schema: &Value, conventions: Conventions) -> Result<Self, String> {
        let parameters = derived::parameters(schema)?;
        let unknown = (conventions.aliases.iter().map(|(_, argument)| argument))
            .chain(conventions.when_missing.iter().map(|(_, name)| name))
            .chain(&conventions.zero_is_absent)
            .chain(&conventions.empty_is_value)
            .chain(&conventions.number_is_text)
            .chain(&conventions.list_is_text)
            .chain(&conventions.json_is_text)
            .chain(&conventions.object_is_lines)
            .find(|name| parameters.iter().all(|parameter| parameter.name != **name));
        if let Some(name) = unknown {
            return Err(format!("it has no argument `{name}`"));
        }
        Ok(Self {
            parameters,
            conventions,
        })
    }

    pub(crate) fn schema(&self) -> JsonObject {
        shape::object_schema(&self.parameters)
    }

    /// The arguments under their listed names, in their listed types and order, without the
    /// absent ones.
    pub(crate) fn check(&self, given: JsonObject) -> Result<JsonObject, ToolError> {
        check::arguments(&self.parameters, &self.conventions, given)
    }
}

/// Checked arguments as the tool's own type, which may refuse more than its schema says.
pub(crate) fn deserialize<A: DeserializeOwned>(arguments: JsonObject) -> Result<A, ToolError> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        match error.path().iter().next() {
            Some(argument) => ToolError::argument(&argument.to_string(), error.inner()),
            None => ToolError::new(format!("invalid arguments: {}", error.inner())),
        }
    })
}

//! Reads the schema that schemars derives, with its type arrays, `anyOf` and `oneOf`.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::shape::{Parameter, Range, Shape};

pub(crate) fn derive_schema<A: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings
        .into_generator()
        .into_root_schema_for::<A>()
        .to_value()
}

pub(super) fn parameters(schema: &Value) -> Result<Vec<Parameter>, String> {
    let is_combined = ["anyOf", "oneOf", "allOf"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some());
    if schema["type"] != "object" || is_combined {
        return Err("its arguments must be a struct with named fields".to_owned());
    }
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, property)| {
            let shape = shape(property).ok_or_else(|| {
                format!("argument `{name}` must be a string, a number, a boolean, a plain enum or a list of those")
            })?;
            let description = property["description"].as_str().unwrap_or_default();
            Ok(Parameter {
                name: name.clone(),
                description: description.split_whitespace().collect::<Vec<_>>().join(" "),
                required: members(&schema["required"]).any(|required| required == name),
                default: property.get("default").filter(|default| is_informative(default)).cloned(),
                shape,
            })
        })
        .collect()
}

/// An empty default says only that the argument is optional.
fn is_informative(default: &Value) -> bool {
    !(default.is_null() || default == "" || default.as_array().is_some_and(Vec::is_empty))
}

fn shape(schema: &Value) -> Option<Shape> {
    if let Some(choices) = choices(schema) {
        return Some(Shape::Choice(choices));
    }
    if let Some(alternatives) = schema.get("anyOf") {
        return shape(only(
            members(alternatives).filter(|schema| !is_null(schema)),
        )?);
    }
    let range = |min: &str, max: &str| Range {
        min: schema[min].as_number().cloned(),
        max: schema[max].as_number().cloned(),
    };
    let kind = match &schema["type"] {
        Value::Array(kinds) => only(kinds.iter().filter(|kind| *kind != "null"))?,
        kind => kind,
    };
    Some(match kind.as_str()? {
        "boolean" => Shape::Boolean,
        "integer" => Shape::Integer(range("minimum", "maximum")),
        "number" => Shape::Number(range("minimum", "maximum")),
        "string" => Shape::Text(range("minLength", "maxLength")),
        "array" => Shape::List(
            Box::new(shape(&schema["items"])?),
            range("minItems", "maxItems"),
        ),
        _ => return None,
    })
}

/// The names of an enum's variants. One with doc comments is a `oneOf` of `const` and `enum`.
fn choices(schema: &Value) -> Option<Vec<String>> {
    let name = |value: &Value| value.as_str().map(str::to_owned);
    if let Some(constant) = schema.get("const") {
        return Some(vec![name(constant)?]);
    }
    if let Some(names) = schema.get("enum") {
        return members(names)
            .filter(|name| !name.is_null())
            .map(name)
            .collect();
    }
    let groups = members(schema.get("oneOf")?).filter(|schema| !is_null(schema));
    Some(groups.map(choices).collect::<Option<Vec<_>>>()?.concat())
}

fn is_null(schema: &Value) -> bool {
    schema["type"] == "null"
}

fn members(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

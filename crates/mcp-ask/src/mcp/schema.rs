//! Any JSON Schema, as one that every provider takes and a small model can read.
//!
//! Ollama keeps little but `type`, `description`, `enum`, `items`, `properties` and `required`, and
//! answers 400 to a bare `true`. So the result has only those, and says the rest in words.

use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// References that fan out would otherwise grow a schema exponentially.
const MOST_EXPANSIONS: usize = 500;
const MOST_DEPTH: usize = 32;

const FACTS: [(&str, &str); 11] = [
    ("minimum", "at least"),
    ("exclusiveMinimum", "more than"),
    ("maximum", "at most"),
    ("exclusiveMaximum", "less than"),
    ("minLength", "least length"),
    ("maxLength", "greatest length"),
    ("minItems", "fewest items"),
    ("maxItems", "most items"),
    ("format", "format"),
    ("pattern", "pattern"),
    ("default", "default"),
];

pub(super) fn flatten(schema: &Object) -> Value {
    let root = Value::Object(schema.clone());
    let mut flattener = Flattener {
        root: &root,
        expansions: 0,
    };
    let flat = flattener.flat(&root, vec!["#".to_owned()]);
    let properties = flat.get("properties").cloned().unwrap_or(json!({}));
    let mut object = json!({ "type": "object", "properties": properties });
    if let Some(required) = flat.get("required") {
        object["required"] = required.clone();
    }
    object
}

struct Flattener<'a> {
    root: &'a Value,
    expansions: usize,
}

impl Flattener<'_> {
    /// `path` has the references that led here.
    fn flat(&mut self, schema: &Value, mut path: Vec<String>) -> Value {
        let mut schema = Value::Object(self.merged(schema, &mut path));
        if let Some(only) = schema.get("const") {
            schema["enum"] = json!([only]);
        }
        let choices: Vec<&Value> = members(&schema["enum"])
            .filter(|it| !it.is_null())
            .collect();
        let mut kinds = kinds(&schema);
        kinds.extend(
            choices
                .first()
                .filter(|_| kinds.is_empty())
                .map(|it| kind_of(it)),
        );
        let kind = kinds.first().copied().unwrap_or("string");
        let mut flat = json!({ "type": kind });
        let description = description(&schema, &kinds);
        if !description.is_empty() {
            flat["description"] = description.into();
        }
        if !choices.is_empty() {
            flat["enum"] = json!(choices);
        }
        if kind == "array" {
            let item = members(&schema["prefixItems"])
                .chain(members(&schema["items"]))
                .next();
            flat["items"] = self.flat(item.unwrap_or(&schema["items"]), path);
        } else if kind == "object" {
            let properties: Object = (schema["properties"].as_object().into_iter().flatten())
                .filter(|(_, property)| **property != false)
                .map(|(name, property)| (name.clone(), self.flat(property, path.clone())))
                .collect();
            let required: Vec<&String> = (properties.keys())
                .filter(|name| members(&schema["required"]).any(|it| it == *name))
                .collect();
            let required = json!(required);
            flat["properties"] = properties.into();
            if members(&required).next().is_some() {
                flat["required"] = required;
            }
        }
        flat
    }

    /// One level of `schema`, without `$ref`, `allOf`, `anyOf` and `oneOf`.
    fn merged(&mut self, schema: &Value, path: &mut Vec<String>) -> Object {
        let mut merged = schema.as_object().cloned().unwrap_or_default();
        if let Some(Value::String(reference)) = merged.remove("$ref") {
            self.expansions += 1;
            let pointer = reference.strip_prefix('#');
            let target = pointer
                .and_then(|it| self.root.pointer(it))
                .unwrap_or(&Value::Null);
            if path.contains(&reference)
                || path.len() > MOST_DEPTH
                || self.expansions > MOST_EXPANSIONS
            {
                merged
                    .entry("type")
                    .or_insert(target.get("type").cloned().unwrap_or("object".into()));
            } else {
                path.push(reference);
                combine(&mut merged, self.merged(target, path));
            }
        }
        for part in members(&schema["allOf"]) {
            combine(&mut merged, self.merged(part, path));
        }
        let outer = path.clone();
        let mut alternatives = Vec::new();
        for alternative in members(&schema["anyOf"]).chain(members(&schema["oneOf"])) {
            let mut own_path = outer.clone();
            let alternative = self.merged(alternative, &mut own_path);
            path.extend(own_path.drain(outer.len()..));
            if alternative.get("type").is_none_or(|kind| kind != "null") {
                alternatives.push(alternative);
            }
        }
        combine(
            &mut merged,
            alternatives.into_iter().reduce(either).unwrap_or_default(),
        );
        merged
    }
}

/// Both schemas hold.
fn combine(schema: &mut Object, other: Object) {
    for (keyword, value) in other {
        match (keyword.as_str(), schema.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                for (name, property) in more {
                    known.entry(name).or_insert(property);
                }
            }
            ("required", Some(Value::Array(known)), Value::Array(more)) => known.extend(more),
            (_, Some(_), _) => {}
            (_, None, value) => drop(schema.insert(keyword, value)),
        }
    }
}

/// A schema that admits what either does.
fn either(one: Object, other: Object) -> Object {
    let (one, other) = (Value::Object(one), Value::Object(other));
    let mut union = one.as_object().cloned().unwrap_or_default();
    let mut all_kinds = kinds(&one);
    all_kinds.extend(
        kinds(&other)
            .into_iter()
            .filter(|kind| !kinds(&one).contains(kind)),
    );
    union.insert("type".into(), json!(all_kinds));
    let choices = |schema: &Value| -> Vec<Value> {
        members(&schema["enum"])
            .chain(schema.get("const"))
            .cloned()
            .collect()
    };
    union.remove("const");
    union.remove("enum");
    if !choices(&one).is_empty() && !choices(&other).is_empty() {
        union.insert(
            "enum".into(),
            [choices(&one), choices(&other)].concat().into(),
        );
    }
    let required =
        members(&one["required"]).filter(|it| members(&other["required"]).any(|name| name == *it));
    union.insert("required".into(), required.cloned().collect());
    let mut properties = one["properties"].as_object().cloned().unwrap_or_default();
    for (name, property) in other["properties"].as_object().into_iter().flatten() {
        match properties.get_mut(name) {
            Some(known) if known != property => *known = json!({ "anyOf": [known, property] }),
            _ => drop(properties.insert(name.clone(), property.clone())),
        }
    }
    if !properties.is_empty() {
        union.insert("properties".into(), properties.into());
    }
    union
}

fn description(schema: &Value, kinds: &[&str]) -> String {
    let given = schema["description"].as_str().unwrap_or_default().trim();
    let mut facts = match kinds {
        [] => vec!["any JSON value".to_owned()],
        [_] => Vec::new(),
        _ => vec![kinds.join(" or ")],
    };
    for (keyword, words) in FACTS {
        let value = &schema[keyword];
        let shown = value.as_str().map_or(value.to_string(), str::to_owned);
        let is_word = |c: char| c.is_alphanumeric();
        let is_said = given.match_indices(&shown).any(|(at, _)| {
            !given[..at].ends_with(is_word) && !given[at + shown.len()..].starts_with(is_word)
        });
        if !value.is_null() && !shown.is_empty() && !is_said {
            facts.push(format!("{words} {shown}"));
        }
    }
    if facts.is_empty() {
        return given.to_owned();
    }
    format!("{given} ({})", facts.join("; "))
        .trim_start()
        .to_owned()
}

fn kinds(schema: &Value) -> Vec<&str> {
    let named = members(&schema["type"])
        .chain([&schema["type"]])
        .filter_map(Value::as_str);
    let mut kinds: Vec<&str> = named.filter(|kind| *kind != "null").collect();
    for (keyword, kind) in [("properties", "object"), ("items", "array")] {
        if kinds.is_empty() && schema.get(keyword).is_some() {
            kinds.push(kind);
        }
    }
    kinds
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Null | Value::String(_) => "string",
    }
}

fn members(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat_property(property: Value, definitions: Value) -> Value {
        let schema =
            json!({ "type": "object", "properties": { "p": property }, "$defs": definitions });
        flatten(schema.as_object().unwrap())["properties"]["p"].take()
    }

    #[test]
    fn unions_become_one_type_and_the_rest_becomes_words() {
        for (property, expected) in [
            (
                json!({ "anyOf": [{ "type": "integer", "minimum": 1 }, { "type": "null" }], "default": 3 }),
                json!({ "type": "integer", "description": "(at least 1; default 3)" }),
            ),
            (
                json!({ "type": ["string", "number", "null"], "description": "Size" }),
                json!({ "type": "string", "description": "Size (string or number)" }),
            ),
            (
                json!({ "type": "integer", "maximum": 10, "minimum": 1, "description": "At most 10." }),
                json!({ "type": "integer", "description": "At most 10. (at least 1)" }),
            ),
            (
                json!({ "oneOf": [{ "const": "a" }, { "enum": ["b", null] }] }),
                json!({ "type": "string", "enum": ["a", "b"] }),
            ),
            (
                json!({ "type": "array", "items": true }),
                json!({ "type": "array", "items": { "type": "string", "description": "(any JSON value)" } }),
            ),
        ] {
            assert_eq!(flat_property(property, json!({})), expected);
        }
    }

    #[test]
    fn a_tagged_union_keeps_every_tag_and_requires_what_all_require() {
        let variant = |tag: &str, field: &str| {
            let properties = json!({ "kind": { "const": tag }, field: { "type": "number" } });
            json!({ "type": "object", "properties": properties, "required": ["kind", field] })
        };
        let definitions =
            json!({ "A": variant("circle", "radius"), "B": variant("square", "side") });
        let shape = json!({ "oneOf": [{ "$ref": "#/$defs/A" }, { "$ref": "#/$defs/B" }] });
        let properties = json!({
            "kind": { "type": "string", "enum": ["circle", "square"] },
            "radius": { "type": "number" },
            "side": { "type": "number" },
        });
        assert_eq!(
            flat_property(shape, definitions),
            json!({ "type": "object", "properties": properties, "required": ["kind"] })
        );
    }

    #[test]
    fn recursive_and_fanning_references_end() {
        let node = json!({ "type": "object", "properties": { "next": { "$ref": "#/$defs/0" } } });
        let list = flat_property(json!({ "$ref": "#/$defs/0" }), json!({ "0": node }));
        assert_eq!(
            list["properties"]["next"],
            json!({ "type": "object", "properties": {} })
        );

        let level = |number: usize| {
            let next = json!({ "$ref": format!("#/$defs/{}", number + 1) });
            (
                number.to_string(),
                json!({ "properties": { "a": next, "b": next } }),
            )
        };
        let tree = flat_property(json!({ "$ref": "#/$defs/0" }), (0..60).map(level).collect());
        assert!(tree.to_string().len() < 100_000);
    }
}

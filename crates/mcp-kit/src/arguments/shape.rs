//! The few kinds of argument that every client understands, and their schemas.

use rmcp::model::JsonObject;
use serde_json::{Number, Value, json};

pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) required: bool,
    pub(super) default: Option<Value>,
    pub(super) shape: Shape,
}

pub(super) enum Shape {
    Boolean,
    Integer(Range),
    Number(Range),
    /// With the range of its length in characters.
    Text(Range),
    Choice(Vec<String>),
    /// With the range of its length.
    List(Box<Shape>, Range),
}

/// Both ends are included.
#[derive(Default)]
pub(super) struct Range {
    pub(super) min: Option<Number>,
    pub(super) max: Option<Number>,
}

pub(super) fn object_schema(parameters: &[Parameter]) -> JsonObject {
    let properties = parameters
        .iter()
        .map(|parameter| (parameter.name.clone(), parameter.schema()));
    let required: Vec<_> = parameters
        .iter()
        .filter(|parameter| parameter.required)
        .map(|parameter| parameter.name.as_str())
        .collect();
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), Value::Object(properties.collect()));
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = self.shape.schema();
        if let Some(default) = &self.default {
            schema["default"] = default.clone();
        }
        let description = self.full_description();
        if !description.is_empty() {
            schema["description"] = description.into();
        }
        schema
    }

    /// Repeats the keywords that Ollama and some clients drop before a model sees the schema.
    fn full_description(&self) -> String {
        let facts: Vec<String> = [
            self.required.then(|| "required".to_owned()),
            self.shape.limits(),
            self.default
                .as_ref()
                .map(|default| format!("default {default}")),
        ]
        .into_iter()
        .flatten()
        .collect();
        if facts.is_empty() {
            return self.description.clone();
        }
        let text = self.description.trim_end_matches('.');
        format!("{text} ({}).", facts.join("; "))
            .trim_start()
            .to_owned()
    }
}

impl Shape {
    fn schema(&self) -> Value {
        match self {
            Self::Boolean => json!({ "type": "boolean" }),
            Self::Integer(range) => {
                range.added_to(json!({ "type": "integer" }), "minimum", "maximum")
            }
            Self::Number(range) => {
                range.added_to(json!({ "type": "number" }), "minimum", "maximum")
            }
            Self::Text(length) => {
                length.added_to(json!({ "type": "string" }), "minLength", "maxLength")
            }
            Self::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Self::List(item, length) => length.added_to(
                json!({ "type": "array", "items": item.schema() }),
                "minItems",
                "maxItems",
            ),
        }
    }

    fn limits(&self) -> Option<String> {
        match self {
            Self::Boolean | Self::Choice(_) => None,
            Self::Integer(range) | Self::Number(range) => range.in_words(),
            Self::Text(length) => Some(format!("{} characters", length.in_words()?)),
            Self::List(_, length) => Some(format!("{} items", length.in_words()?)),
        }
    }

    /// What a valid value is, to follow "give".
    pub(super) fn in_words(&self) -> String {
        let kind = match self {
            Self::Boolean => "true or false".to_owned(),
            Self::Integer(_) => "a whole number".to_owned(),
            Self::Number(_) => "a number".to_owned(),
            Self::Text(_) => "a string".to_owned(),
            Self::Choice(choices) => format!("one of: {}", choices.join(", ")),
            Self::List(item, _) => format!("an array, each item {}", item.in_words()),
        };
        match self.limits() {
            Some(limits) => format!("{kind} ({limits})"),
            None => kind,
        }
    }
}

impl Range {
    pub(super) fn contains(&self, value: f64) -> bool {
        let bound = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
        bound(&self.min).is_none_or(|min| value >= min)
            && bound(&self.max).is_none_or(|max| value <= max)
    }

    fn in_words(&self) -> Option<String> {
        match (&self.min, &self.max) {
            (Some(min), Some(max)) => Some(format!("{min} to {max}")),
            (Some(min), None) => Some(format!("at least {min}")),
            (None, Some(max)) => Some(format!("at most {max}")),
            (None, None) => None,
        }
    }

    fn added_to(&self, mut schema: Value, min_keyword: &str, max_keyword: &str) -> Value {
        for (keyword, bound) in [(min_keyword, &self.min), (max_keyword, &self.max)] {
            if let Some(bound) = bound {
                schema[keyword] = bound.clone().into();
            }
        }
        schema
    }
}

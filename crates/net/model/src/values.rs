//! What one poll measured.

use std::borrow::Cow;
use std::collections::BTreeMap;

use net_text::Text;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Integer(i64),
    /// A float is always finite.
    Float(f64),
    Text(String),
    /// The reason why a poll did not pass.
    Reason(Text),
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Value::Integer(integer) => Some(integer as f64),
            Value::Float(float) => Some(float),
            Value::Bool(_) | Value::Text(_) | Value::Reason(_) => None,
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Value {
        Value::Integer(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Value {
        // JSON has no number for these.
        if value.is_finite() {
            Value::Float(value)
        } else {
            Value::Text(value.to_string())
        }
    }
}

impl From<String> for Value {
    fn from(value: String) -> Value {
        Value::Text(value)
    }
}

impl From<Text> for Value {
    fn from(value: Text) -> Value {
        Value::Reason(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Value {
        Value::Text(value.to_owned())
    }
}

/// Named values, in order of name. They are a list, since every polling holds them and most have two entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(Vec<(Cow<'static, str>, Value)>);

impl Values {
    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0
            .binary_search_by(|(known, _)| known.as_ref().cmp(key))
    }

    pub fn set(&mut self, key: impl Into<Cow<'static, str>>, value: impl Into<Value>) {
        let key = key.into();
        // Left to itself, the list would begin with room for four.
        if self.0.is_empty() {
            self.0.reserve_exact(2);
        }
        match self.position(&key) {
            Ok(position) => self.0[position].1 = value.into(),
            Err(position) => self.0.insert(position, (key, value.into())),
        }
    }

    pub fn with(mut self, key: impl Into<Cow<'static, str>>, value: impl Into<Value>) -> Values {
        self.set(key, value);
        self
    }

    pub fn extend(&mut self, others: &Values) {
        for (key, value) in &others.0 {
            self.set(key.clone(), value.clone());
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(&self.0[self.position(key).ok()?].1)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_ref(), value))
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Values, D::Error> {
        let map = BTreeMap::<String, Value>::deserialize(deserializer)?;
        Ok(Values(
            map.into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        ))
    }
}

//! The JSON mapping: <https://protobuf.dev/programming-guides/json/>

mod parse;
mod read;
mod scalar;
mod time;
mod write;

use std::fmt;

use serde_json::Value;

pub use self::parse::parse_json;
pub(crate) use self::read::Reader;
pub(crate) use self::time::{duration, timestamp};
pub(crate) use self::write::Writer;

/// Holds the bytes of an `Any` that cannot be read, in base64. grpcurl has the same key.
const RAW_VALUE: &str = "@value";
const LEAST_SIMILARITY: f64 = 0.8;
const MOST_LISTED: usize = 12;

/// Text that is not JSON, or JSON that is no message of the type.
#[derive(Debug)]
pub struct JsonError {
    /// The field as the JSON spells it. It is empty for the whole.
    pub path: String,
    pub problem: String,
}

impl fmt::Display for JsonError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "{:.1000}: ", self.path)?;
        }
        formatter.write_str(&self.problem)
    }
}

impl std::error::Error for JsonError {}

fn expected(what: &str, found: &Value) -> String {
    let found = match found {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        _ => found.to_string(),
    };
    format!("expected {what}, not {found:.100}")
}

/// A sentence with the one of `names` that was probably meant, or else with the first of them.
fn advice(given: &str, names: &[&str]) -> String {
    let plain = |name: &str| {
        format!("{name:.200}")
            .replace(['_', '-'], "")
            .to_lowercase()
    };
    let given = plain(given);
    let scored = names.iter().map(|name| {
        // An enum's values often have its name in front, which people leave out.
        let is_end = given.len() > 1 && plain(name).ends_with(&given);
        let least = if is_end { 0.95 } else { 0.0 };
        (strsim::jaro_winkler(&given, &plain(name)).max(least), name)
    });
    match scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => "It has none.".into(),
        Some((score, name)) if score >= LEAST_SIMILARITY => format!("Did you mean {name}?"),
        _ if names.len() <= MOST_LISTED => format!("It has {}.", names.join(", ")),
        _ => {
            let (first, more) = (names[..MOST_LISTED].join(", "), names.len() - MOST_LISTED);
            format!("It has {first}, and {more} more.")
        }
    }
}

//! The values of protovalidate's `Ignore`, which have had several names and kept their numbers.

use crate::schema::options::Entries;

/// The number of a field's `ignore`. The built-in copy lacks the names of earlier versions.
pub(crate) fn number(rules: &Entries) -> Option<i128> {
    let value = rules.get("ignore")?;
    match value.as_str() {
        Some("IGNORE_IF_UNPOPULATED" | "IGNORE_EMPTY") => Some(1),
        Some("IGNORE_IF_DEFAULT_VALUE" | "IGNORE_DEFAULT") => Some(2),
        _ => value.as_integer(),
    }
}

//! The files that every project may import: `google/protobuf/*.proto`, which come with each
//! compiler, and common dependencies, which a real build has to fetch.

use std::sync::{Arc, OnceLock};

use crate::source::Source;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/well_known.rs"));

/// Declares the standard options.
pub(crate) const DESCRIPTOR: &str = "google/protobuf/descriptor.proto";

/// These can be asked about before any file imports them. They import nothing themselves.
pub(crate) const COMMON_TYPES: [&str; 7] = [
    "google/protobuf/any.proto",
    "google/protobuf/duration.proto",
    "google/protobuf/empty.proto",
    "google/protobuf/field_mask.proto",
    "google/protobuf/struct.proto",
    "google/protobuf/timestamp.proto",
    "google/protobuf/wrappers.proto",
];

/// Whether a file of this name comes with protoc.
pub(crate) fn contains(name: &str) -> bool {
    name.starts_with("google/protobuf/") && names().any(|known| known == name)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    FILES.iter().map(|(name, _)| *name)
}

/// The file that declares the type `google.protobuf.{name}`.
pub(crate) fn declaring(name: &str) -> Option<&'static str> {
    let heads = ["message", "enum"].map(|keyword| format!("\n{keyword} {name} {{"));
    let declares = |text: &str| {
        text.contains("\npackage google.protobuf;") && heads.iter().any(|head| text.contains(head))
    };
    FILES
        .iter()
        .find(|(_, text)| declares(text))
        .map(|(file, _)| *file)
}

/// Parses each file at most once.
pub(crate) struct WellKnown([OnceLock<Option<Arc<Source>>>; FILES.len()]);

impl Default for WellKnown {
    fn default() -> WellKnown {
        WellKnown([const { OnceLock::new() }; FILES.len()])
    }
}

impl WellKnown {
    pub(crate) fn source(&self, name: &str) -> Option<Arc<Source>> {
        let position = FILES.iter().position(|(known, _)| *known == name)?;
        let parse = || {
            Source::parse(FILES[position].1.to_owned(), false)
                .ok()
                .map(Arc::new)
        };
        self.0[position].get_or_init(parse).clone()
    }
}

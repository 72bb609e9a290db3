//! Our own export, and TWSNMP FK's map.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Format, Unreadable};
use crate::document::VERSION;
use crate::report::Findings;
use crate::{Document, twsnmp};

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// A list's title may begin with a bracket too.
pub(super) fn is_json(text: &str) -> bool {
    let mut characters = text.chars().filter(|it| !it.is_whitespace());
    matches!(
        (characters.next(), characters.next()),
        (Some('{'), _) | (Some('['), Some('{' | ']'))
    )
}

pub(super) fn read(text: &str, findings: &mut Findings) -> Result<(Format, Document), Unreadable> {
    let refusal = |what: &str| {
        let remedy = "import twsnmpfk.db, TWSNMP FK's JSON map, an export or a node list";
        Err(Unreadable(format!("it is {what}; {remedy}")))
    };
    if text.trim_start().starts_with('[') {
        return refusal("a JSON array, such as TWSNMP FK's port definitions");
    }
    let keys: HashMap<String, IgnoredAny> = parse(text)?;
    if keys.contains_key("version") {
        let Versioned { version } = parse(text)?;
        if version > VERSION {
            return Err(Unreadable(format!(
                "it is an export of version {version}, and this program knows only up to \
                 {VERSION}; run a newer one"
            )));
        }
        Ok((Format::Export, parse(text)?))
    } else if keys.contains_key("nodes") && keys.contains_key("lines") {
        let map: twsnmp::Map = parse(text)?;
        if !map.has_pollings() {
            let text = "its pollings, which only twsnmpfk.db has; each new node gets a ping";
            findings.leave_out("the map", text);
        }
        Ok((Format::TwsnmpMap, map.into_document(findings)))
    } else if keys.contains_key("AutoParam") {
        refusal("a polling template of TWSNMP FK, which names no node")
    } else {
        refusal("JSON, but with neither an export's `version` nor a map's `nodes` and `lines`")
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Unreadable> {
    serde_json::from_str(text).map_err(|error| Unreadable::damaged(problem(&error)))
}

/// Describes the error without the value that serde quotes, which may be a secret.
pub(crate) fn problem(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let quotes_a_value = message.starts_with("invalid") || message.starts_with("unknown variant");
    match message.rsplit_once(", expected ") {
        Some((_, expected)) if quotes_a_value => format!("expected {expected}"),
        _ => format!("{message:.400}"),
    }
}

//! From a file of any kind to a document. The kind is told from the content, not the name.

mod columns;
mod delimited;
mod json;
mod list;
mod xlsx;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use net_model::Charset;
use serde::{Deserialize, Serialize};

pub(crate) use self::columns::{COLUMNS, Column};
pub(crate) use self::json::problem as json_problem;
use crate::report::Findings;
use crate::{Document, twsnmp};

pub(crate) const MAX_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 500_000;

/// What files begin with that people may take for one that can be imported.
const OTHER_KINDS: [(&[u8], &str); 7] = [
    (b"SQLite format 3", BACKUP),
    (b"PGDMP", BACKUP),
    (
        b"\xd0\xcf\x11\xe0",
        "it is an .xls workbook, or one with a password; save it as .xlsx without one, or as CSV",
    ),
    (b"\x89PNG", PICTURE),
    (b"%PDF", PICTURE),
    (b"<svg", PICTURE),
    (b"<?xml", PICTURE),
];
const BACKUP: &str = "it is a database, such as `backup` writes; that is restored in place of the \
                      store, not imported into it";
const PICTURE: &str = "it is a picture or a drawing; import twsnmpfk.db, or the map as JSON";

/// This says why a file cannot be imported, and what to do. It quotes no secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(pub(crate) String);

impl Unreadable {
    pub(crate) fn damaged(problem: impl fmt::Display) -> Unreadable {
        Unreadable(format!("it is cut short or damaged: {problem}"))
    }

    pub(crate) fn too_large() -> Unreadable {
        let limit = MAX_BYTES >> 20;
        Unreadable(format!("it holds more than the limit of {limit} MiB"))
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Unreadable {
        Unreadable(error.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    TwsnmpDatabase,
    TwsnmpMap,
    Export,
    NodeList,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Format::TwsnmpDatabase => "TWSNMP FK's database",
            Format::TwsnmpMap => "TWSNMP FK's map",
            Format::Export => "an export",
            Format::NodeList => "a node list",
        })
    }
}

/// A file that has been read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) document: Document,
    pub(crate) findings: Findings,
}

impl Source {
    pub fn read(path: &Path, encoding: Charset) -> Result<Source, Unreadable> {
        let mut findings = Findings::default();
        let (format, document) = read(path, encoding, &mut findings)?;
        check_count(document.len())?;
        if document.is_empty() && format != Format::Export {
            return Err(Unreadable(format!("it is {format}, but has no nodes")));
        }
        let name = path.file_name().unwrap_or_default();
        Ok(Source {
            name: name.to_string_lossy().into_owned(),
            format,
            document,
            findings,
        })
    }
}

/// Takes bytes from what may still be read.
pub(crate) fn spend(room: &mut u64, bytes: u64) -> Result<(), Unreadable> {
    *room = room.checked_sub(bytes).ok_or_else(Unreadable::too_large)?;
    Ok(())
}

fn check_count(entries: usize) -> Result<(), Unreadable> {
    if entries > MAX_ENTRIES {
        return Err(Unreadable(format!(
            "it has more than the limit of {MAX_ENTRIES} nodes, networks, pollings and links"
        )));
    }
    Ok(())
}

fn read(
    path: &Path,
    encoding: Charset,
    findings: &mut Findings,
) -> Result<(Format, Document), Unreadable> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    (&file).take(64).read_to_end(&mut bytes)?;
    // Most of a database is logs, which are not read, and so do not count against the limit.
    if twsnmp::is_database(&bytes) {
        let document = twsnmp::read_database(&file, findings)?;
        return Ok((Format::TwsnmpDatabase, document));
    }
    if let Some((_, what)) = OTHER_KINDS.iter().find(|(it, _)| bytes.starts_with(it)) {
        return Err(Unreadable((*what).to_owned()));
    }
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("spm") {
        return Err(Unreadable(
            "it is a map of TWSNMP v4; import it into TWSNMP FK, and then import that twsnmpfk.db"
                .to_owned(),
        ));
    }
    if file.metadata()?.len() > MAX_BYTES {
        return Err(Unreadable::too_large());
    }
    // A pipe has no length.
    (&file).take(MAX_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Unreadable::too_large());
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Ok((Format::NodeList, xlsx::read(&bytes, findings)?));
    }

    let (text, used, is_malformed) = encoding.0.decode(&bytes);
    if is_malformed || text.contains('\0') {
        let good = text.split(['\u{fffd}', '\0']).next().unwrap_or_default();
        return Err(Unreadable(format!(
            "line {} is not {} text; unless the file is damaged, name its encoding, as in \
             --encoding Shift_JIS, windows-1252 or UTF-16LE",
            good.matches('\n').count() + 1,
            used.name()
        )));
    }
    if text.trim().is_empty() {
        Err(Unreadable("it is empty".to_owned()))
    } else if json::is_json(&text) {
        json::read(&text, findings)
    } else {
        Ok((Format::NodeList, delimited::read(&text, findings)?))
    }
}

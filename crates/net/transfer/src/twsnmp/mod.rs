//! TWSNMP FK's database and JSON map.

mod bolt;
mod map;
mod polling;
mod records;
mod script;

use std::fs::{File, TryLockError};

use serde::de::DeserializeOwned;

use self::bolt::Bolt;
pub(crate) use self::bolt::is_bolt as is_database;
pub(crate) use self::records::Map;
use crate::read::json_problem;
use crate::report::Findings;
use crate::{Document, Unreadable};

pub(crate) fn read_database(file: &File, findings: &mut Findings) -> Result<Document, Unreadable> {
    // While it runs, pages are reused under a reader, and some edits are only in its memory.
    if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
        let problem = "TWSNMP FK has it open; quit that first, which also saves its latest changes";
        return Err(Unreadable(problem.to_owned()));
    }
    let mut bolt = Bolt::open(file)?;
    let map = Map {
        nodes: records(&mut bolt, "nodes")?,
        networks: records(&mut bolt, "networks")?,
        lines: records(&mut bolt, "lines")?,
        pollings: records(&mut bolt, "pollings")?,
    };
    if map.nodes.is_none() || map.pollings.is_none() {
        let problem = "it is a bbolt database without `nodes` and `pollings`, so not TWSNMP FK's";
        return Err(Unreadable(problem.to_owned()));
    }
    let drawings = bolt.bucket("items")?.map_or(0, |items| items.len());
    if drawings > 0 {
        findings.leave_out("the map", format!("its drawing items ({drawings})"));
    }
    let rest = "its settings, logs, history and certificate list";
    findings.leave_out("the database", rest);
    Ok(map.into_document(findings))
}

fn records<T: DeserializeOwned>(
    bolt: &mut Bolt,
    bucket: &str,
) -> Result<Option<Vec<T>>, Unreadable> {
    let parse = |(key, value): bolt::Pair| {
        serde_json::from_slice(&value).map_err(|error| {
            let (key, problem) = (String::from_utf8_lossy(&key), json_problem(&error));
            Unreadable::damaged(format!("entry {key:.16} of `{bucket}`: {problem}"))
        })
    };
    let pairs = bolt.bucket(bucket)?;
    pairs
        .map(|pairs| pairs.into_iter().map(parse).collect())
        .transpose()
}

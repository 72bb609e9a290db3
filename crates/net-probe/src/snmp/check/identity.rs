//! Which port a polling is about. An ifIndex may change at a restart (RFC 2863, section 3.1.5), so
//! the port is known by the names that it had at the first poll.

use net_model::{Values, Verdict};

use super::interface::{basic, extended};
use super::{Object, Reader, text};
use crate::snmp::SnmpError;
use crate::snmp::ports::column;

const NAME: &str = "ifName";
const DESCRIPTION: &str = "ifDescr";
const ADDRESS: &str = "ifPhysAddress";
pub(super) const KEYS: [&str; 3] = [NAME, DESCRIPTION, ADDRESS];

pub(super) fn objects(index: u32) -> [Object; 3] {
    [
        extended(NAME, 1, index),
        basic(DESCRIPTION, 2, index),
        basic(ADDRESS, 6, index),
    ]
}

/// Fills in what `result` does not say of the port from `previous`.
pub(super) fn keep(result: &mut Values, previous: &Values) {
    for key in KEYS {
        if text(result, key).is_empty() && !text(previous, key).is_empty() {
            result.set(key, text(previous, key));
        }
    }
}

pub(super) fn name(result: &Values) -> &str {
    match text(result, NAME) {
        "" => text(result, DESCRIPTION),
        name => name,
    }
}

/// Whether `read` has every name that the port had.
pub(super) fn is_same(port: &Values, read: &Values) -> bool {
    [NAME, DESCRIPTION]
        .iter()
        .all(|key| ["", text(read, key)].contains(&text(port, key)))
}

/// The index that `port` has now, or `None` if it is gone. `read` is what stands at its last `index`.
pub(super) async fn find(
    reader: &Reader<'_>,
    port: &Values,
    index: u32,
    read: &Values,
) -> Result<Option<u32>, SnmpError> {
    let mut candidates: Option<Vec<u32>> = None;
    // The first key that the agent has must match. The others only choose among namesakes.
    for object in objects(0) {
        let is_decided = candidates.as_ref().is_some_and(|it| it.len() < 2);
        if is_decided || text(port, &object.key).is_empty() {
            continue;
        }
        let Some(matches) = matching(reader, &object, port).await? else {
            continue;
        };
        match &mut candidates {
            Some(candidates) => candidates.retain(|it| matches.contains(it)),
            None => candidates = Some(matches),
        }
    }
    Ok(match candidates.as_deref() {
        // The agent names no port at all, so nothing speaks against the index.
        None => Some(index),
        Some([only]) => Some(*only),
        Some([]) if text(read, ADDRESS) == text(port, ADDRESS) => {
            // It was only renamed, if no other port shares its address.
            let [.., address] = objects(0);
            (matching(reader, &address, port).await? == Some(vec![index])).then_some(index)
        }
        Some(several) => several.contains(&index).then_some(index),
    })
}

/// The indexes at which the column of `object` has the port's value; `None` if the column is blank.
async fn matching(
    reader: &Reader<'_>,
    object: &Object,
    port: &Values,
) -> Result<Option<Vec<u32>>, SnmpError> {
    let (wanted, root) = (text(port, &object.key), &object.oid[..object.oid.len() - 1]);
    let cells = column(&reader.session, root).await?.into_iter();
    let mut cells = cells
        .map(|(index, value)| (index, reader.render(&object.oid, &value)))
        .filter(|(_, shown)| !shown.is_empty())
        .peekable();
    let is_blank = cells.peek().is_none();
    let matches = cells.filter(|(_, shown)| shown == wanted);
    Ok((!is_blank).then(|| matches.map(|(index, _)| index).collect()))
}

pub(super) fn gone(port: &Values, index: u32, read: &Values) -> Verdict {
    let successor = match name(read) {
        "" => String::new(),
        other => format!(", and ifIndex {index} is now {other}"),
    };
    Verdict::Failed(format!(
        "the agent no longer has the interface {}{successor}; if that is meant, change or remove the polling",
        name(port)
    ))
}

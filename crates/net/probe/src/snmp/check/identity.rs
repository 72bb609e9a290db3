//! Which port or disk a polling is about. Its index may change at a restart (RFC 2863, section
//! 3.1.5), so it is known by the names that it had at the first poll.

use net_model::{Values, Verdict};
use net_text::catalogue;

use super::tables::{Column, INTERFACES, Table};
use super::{Object, Reader, missing, text};

use crate::snmp::SnmpError;

impl Table {
    fn columns(&self) -> impl Iterator<Item = Column> {
        self.names.iter().copied().chain(self.address)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.columns().map(|(key, _)| key)
    }

    pub(super) fn objects(&self, index: u32) -> impl Iterator<Item = Object> {
        self.columns()
            .map(move |(key, column)| Object::new(key, [column, &[index]].concat()))
    }

    /// Fills in what `result` does not say of the row from `previous`.
    pub(super) fn keep(&self, result: &mut Values, previous: &Values) {
        for key in self.keys() {
            if text(result, key).is_empty() && !text(previous, key).is_empty() {
                result.set(key, text(previous, key));
            }
        }
    }

    fn name<'a>(&self, row: &'a Values) -> Option<&'a str> {
        let mut names = self.names.iter().map(|(key, _)| text(row, key));
        names.find(|name| !name.is_empty())
    }

    /// The index that `row` has now, or `None` if it is gone. `read` is what stands at its last `index`.
    pub(super) async fn follow(
        &self,
        reader: &Reader<'_>,
        row: &Values,
        index: u32,
        read: &Values,
    ) -> Result<Option<u32>, SnmpError> {
        let is_kept = |(key, _): &Column| ["", text(read, key)].contains(&text(row, key));
        // Only its address tells a port from a namesake.
        let has_its_address = |it: Column| text(read, it.0).is_empty() || is_kept(&it);
        if self.names.iter().all(is_kept) && self.address.is_none_or(has_its_address) {
            return Ok(Some(index));
        }
        // A search is rare and its future is large, so it is boxed.
        Box::pin(self.search(reader, row, index, read)).await
    }

    async fn search(
        &self,
        reader: &Reader<'_>,
        row: &Values,
        index: u32,
        read: &Values,
    ) -> Result<Option<u32>, SnmpError> {
        let mut candidates: Option<Vec<u32>> = None;
        // The first column that the agent has must match. The others only choose among namesakes.
        for column in self.columns() {
            let is_decided = candidates.as_ref().is_some_and(|it| it.len() < 2);
            if is_decided || text(row, column.0).is_empty() {
                continue;
            }
            let Some(matches) = matching(reader, column, row).await? else {
                continue;
            };
            match &mut candidates {
                Some(candidates) => candidates.retain(|it| matches.contains(it)),
                None => candidates = Some(matches),
            }
        }
        Ok(match (candidates.as_deref(), self.address) {
            // The agent names no row at all, so nothing speaks against the index.
            (None, _) => Some(index),
            (Some([only]), _) => Some(*only),
            (Some([]), Some(address @ (key, _))) if text(read, key) == text(row, key) => {
                // It was only renamed, if no other row shares its address.
                (matching(reader, address, row).await? == Some(vec![index])).then_some(index)
            }
            (Some(several), _) => several.contains(&index).then_some(index),
        })
    }
}

/// The indexes at which a column has the row's value; `None` if the column is blank.
async fn matching(
    reader: &Reader<'_>,
    (key, oid): Column,
    row: &Values,
) -> Result<Option<Vec<u32>>, SnmpError> {
    let mut walk = reader.session.walk_after(oid, oid);
    let mut matches = None;
    while let Some(cell) = walk.next_until_repeat().await? {
        let shown = reader.render(&cell.oid, &cell.value);
        if let [index] = cell.oid[oid.len()..]
            && !shown.is_empty()
        {
            let matches: &mut Vec<_> = matches.get_or_insert_default();
            matches.extend((shown == text(row, key)).then_some(index));
        }
    }
    Ok(matches)
}

pub(super) fn port_is_gone(port: &Values, index: u32, read: &Values) -> Verdict {
    let name = INTERFACES.name(port).unwrap_or_default();
    missing::failure(match INTERFACES.name(read) {
        Some(other) => catalogue::the_replaced_interface(name, index, other),
        None => catalogue::the_interface(name),
    })
}

//! What an edit changed, with all that it takes to change that back.
//!
//! A record is stored as JSON, so its fields are a part of the format. It holds secrets.

use std::collections::{BTreeMap, HashSet};

use net_model::{DeviceId, LostComponent, PollingId};
use serde::{Deserialize, Serialize};

use super::rows::{Cell, Image, unreadable};
use super::tables::{DEVICES, MAINTENANCE, POLLINGS, Table};
use crate::Fault;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub(super) rows: Vec<RowChange>,
    /// The IDs of the events that went to another device, by the device that they were of.
    pub(super) events: BTreeMap<DeviceId, Vec<i64>>,
    /// What each polling had learnt of its target, such as its port, as the JSON of a result.
    pub(super) identities: BTreeMap<PollingId, String>,
    pub(super) component: Option<ComponentEdit>,
}

/// A component is no row, so the monitor says what it did to one, and undoes that itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentEdit {
    pub device: DeviceId,
    pub lost: LostComponent,
    /// Otherwise it was brought back.
    pub is_removal: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RowChange {
    pub(super) table: String,
    pub(super) effect: Effect,
    /// The row as it was. Of one that was added, only the key and the parents are kept. Of a device that
    /// stays where it is, only what changed and what tells it from others.
    pub(super) row: Image,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    Added,
    /// These columns got other values.
    Changed(Vec<String>),
    Removed,
}

/// Rows by their table and key.
pub(super) type Snapshot = BTreeMap<(&'static str, Vec<Cell>), Image>;

impl RowChange {
    pub(super) fn table(&self) -> &'static Table {
        Table::named(&self.table).expect("unpacking has checked it")
    }

    pub(super) fn key(&self) -> (&'static str, Vec<Cell>) {
        let table = self.table();
        (table.name, table.key_of(&self.row))
    }

    /// The name under which other rows go with this one.
    pub(super) fn as_parent(&self) -> (&'static str, u64) {
        (self.table().name, self.row.id("id"))
    }

    pub(super) fn parents(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.table().parents_of(&self.row)
    }

    pub(super) fn changed(&self) -> &[String] {
        match &self.effect {
            Effect::Changed(columns) => columns,
            _ => &[],
        }
    }

    pub(super) fn changes_any(&self, columns: &[&str]) -> bool {
        (self.changed().iter()).any(|it| columns.contains(&it.as_str()))
    }

    pub(super) fn is_move(&self) -> bool {
        self.table == DEVICES && self.changes_any(&["host", "site"])
    }

    /// Whether a device's address or credentials changed, and so perhaps the agent that is read.
    pub(super) fn may_change_endpoint(&self) -> bool {
        let is_of_endpoint = |it: &String| self.table().group_of(it).is_none();
        self.table == DEVICES && self.changed().iter().any(is_of_endpoint)
    }

    /// Whether a device was removed, from one of the lists or from both.
    pub(super) fn is_removal_of_device(&self) -> bool {
        let was_node = self.row.integer("is_node") == Some(1);
        self.table == DEVICES
            && (self.effect == Effect::Removed || was_node && self.changes_any(&["is_node"]))
    }

    /// A bulk edit changes one column of thousands of devices, and the list of edits reads every record.
    fn trimmed(mut self) -> RowChange {
        const TELLING: [&str; 6] = ["id", "site", "name", "host", "is_node", "network_name"];
        if self.table == DEVICES
            && !self.may_change_endpoint()
            && let Effect::Changed(changed) = &self.effect
        {
            (self.row.0).retain(|it, _| TELLING.contains(&it.as_str()) || changed.contains(it));
        }
        self
    }

    /// The row as it is to be after the undo. What others have changed since stays.
    pub(super) fn undone_in(&self, mut current: Image) -> Image {
        // A MAC address that was learnt since is that of the other address.
        let learnt = self.is_move().then_some("mac");
        for column in self.changed().iter().map(String::as_str).chain(learnt) {
            if let Some(value) = current.0.get_mut(column) {
                *value = self.row.get(column).clone();
            }
        }
        current
    }
}

impl Record {
    /// Adds the difference. A new row is left out if its parent is new too, since it goes with that.
    pub(super) fn add_difference(&mut self, before: Snapshot, mut after: Snapshot) {
        let mut add = |table: &str, effect, row| {
            let table = table.to_owned();
            self.rows.push(RowChange { table, effect, row }.trimmed());
        };
        for (key, old) in before {
            match after.remove(&key) {
                None => add(key.0, Effect::Removed, old),
                Some(new) if new == old => {}
                Some(new) => {
                    let changed = old.0.keys().filter(|it| old.get(it) != new.get(it));
                    add(key.0, Effect::Changed(changed.cloned().collect()), old);
                }
            }
        }
        for ((name, _), mut new) in after {
            let table = Table::named(name).expect("it was read from there");
            let is_parent = |name: &str| table.parents.iter().any(|it| it.0 == name);
            if !table.key.is_empty() {
                (new.0).retain(|name, _| table.key.contains(&name.as_str()) || is_parent(name));
            }
            if !table.is_measured {
                add(name, Effect::Added, new);
            }
        }
        let added = self.parents_with(&Effect::Added);
        (self.rows)
            .retain(|it| it.effect != Effect::Added || !it.parents().any(|it| added.contains(&it)));
    }

    /// The IDs of its rows and of their parents, in order. Records with none in common share no row.
    pub(super) fn ids(&self) -> Vec<u64> {
        let rows = (self.rows.iter()).flat_map(|it| it.parents().chain([it.as_parent()]));
        let mut ids = Vec::from_iter(rows.map(|(_, id)| id));
        ids.sort_unstable();
        ids
    }

    /// The pollings without which its undo would leave something as it is.
    pub(super) fn needed_pollings(&self) -> Vec<u64> {
        let is_needed = |it: &&RowChange| match it.effect {
            Effect::Added => self.rows.len() == 1,
            Effect::Changed(_) => true,
            Effect::Removed => false,
        };
        let own = self
            .rows_of(POLLINGS)
            .filter(is_needed)
            .map(RowChange::as_parent);
        let returning = self.parents_with(&Effect::Removed);
        let of_windows = self.rows_of(MAINTENANCE).flat_map(RowChange::parents);
        let of_windows = of_windows.filter(|it| it.0 == POLLINGS && !returning.contains(it));
        own.chain(of_windows).map(|(_, id)| id).collect()
    }

    pub(super) fn parents_with(&self, effect: &Effect) -> HashSet<(&'static str, u64)> {
        let rows = self.rows.iter().filter(|it| it.effect == *effect);
        rows.map(RowChange::as_parent).collect()
    }

    pub(super) fn rows_of<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a RowChange> {
        self.rows.iter().filter(move |it| it.table == table)
    }

    pub(super) fn pack(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("every key is a string");
        lz4_flex::compress_prepend_size(&json)
    }

    /// No data stands for an edit that cannot be undone.
    pub(super) fn unpack(data: &[u8]) -> Result<Option<Record>, Fault> {
        Record::unpack_if_it_has(data, "")
    }

    pub(super) fn unpack_if_it_has(data: &[u8], text: &str) -> Result<Option<Record>, Fault> {
        if data.is_empty() {
            return Ok(None);
        }
        let json = lz4_flex::decompress_size_prepended(data).map_err(|_| unreadable())?;
        let json = String::from_utf8(json).map_err(|_| unreadable())?;
        if !json.contains(text) {
            return Ok(None);
        }
        // serde's message could quote a secret.
        let record: Record = serde_json::from_str(&json).map_err(|_| unreadable())?;
        let is_known = (record.rows.iter()).all(|it| Table::named(&it.table).is_some());
        is_known.then_some(Some(record)).ok_or_else(unreadable)
    }
}

//! The change that undoes an edit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use net_model::{DeviceId, EditNumber, PollingId, Values};
use net_text::{Text, catalogue};

use super::log::{self, LoggedEdit};
use super::obstacles::{Present, Undoable, takes_name};
use super::record::{ComponentEdit, Effect, Record, RowChange};
use super::rows::{self, Image};
use super::tables::{DEVICES, LINKS, POLLINGS, Reload, SERIES, SURVEYS, TABLES, Table};
use crate::load::select;
use crate::shared::Touched;
use crate::sql::{Row, Transaction, args};
use crate::{Fault, collected, devices, series};

/// Its commit fails as outdated if another edit has come since it was planned.
#[derive(Clone, PartialEq)]
pub struct Reversal {
    /// The edit that was asked for.
    pub edit: LoggedEdit,
    /// The last edit of its chain.
    pub(super) last: LoggedEdit,
    /// The latest edit of all, when this was planned.
    pub(super) latest: EditNumber,
    pub(super) record: Record,
    /// The links whose other end has been removed since, by the edit that did so. They come back with that end.
    waiting: BTreeMap<EditNumber, Vec<RowChange>>,
}

impl fmt::Debug for Reversal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the undo of edit {}", self.edit.number)
    }
}

impl Reversal {
    pub(super) fn new(
        edit: LoggedEdit,
        undoable: &Undoable<'_>,
        present: &Present,
        latest: EditNumber,
    ) -> Reversal {
        let returning = undoable.record.parents_with(&Effect::Removed);
        let mut removers = HashMap::<_, Vec<_>>::new();
        for it in &undoable.heads {
            for change in it.record.iter().flat_map(|it| it.rows_of(DEVICES)) {
                let device = change.as_parent();
                let is_away = !present.has_device(device.1) && !returning.contains(&device);
                if change.effect == Effect::Removed && is_away {
                    removers.entry(device).or_default().push(it.edit.number);
                }
            }
        }
        let (mut record, mut waiting) = (undoable.record.clone(), BTreeMap::<_, Vec<_>>::new());
        record.rows.retain(|row| {
            let edits = row.parents().find_map(|it| removers.get(&it));
            let edits = edits.filter(|_| row.table == LINKS);
            for edit in edits.into_iter().flatten() {
                waiting.entry(*edit).or_default().push(row.clone());
            }
            edits.is_none()
        });
        Reversal {
            edit,
            last: undoable.last.edit.clone(),
            latest,
            record,
            waiting,
        }
    }

    /// What the undo's event says.
    pub fn text(&self) -> Text {
        self.last.text_at(self.last.depth + 1)
    }

    pub fn notes(&self) -> Vec<Text> {
        let waiting = self.waiting.iter();
        let links = waiting.map(|(edit, links)| catalogue::links_wait_for_edit(links.len(), edit));
        let is_empty = self.record.rows.is_empty() && self.record.component.is_none();
        let nothing = is_empty.then(|| catalogue::undo_changed_nothing(self.edit.number));
        links.chain(nothing).collect()
    }

    /// What the edit did to a component, which is the caller's to undo.
    pub fn component(&self) -> Option<&ComponentEdit> {
        self.record.component.as_ref()
    }

    /// The devices that it adds, changes or removes.
    pub fn devices(&self) -> impl Iterator<Item = DeviceId> {
        (self.record.rows_of(DEVICES)).map(|it| DeviceId(it.row.id("id")))
    }

    /// The devices that go back to another address or site.
    pub fn moved_devices(&self) -> impl Iterator<Item = DeviceId> {
        let moved = self.record.rows.iter().filter(|it| it.is_move());
        moved.map(|it| DeviceId(it.row.id("id")))
    }

    /// The devices that get another name or address, each with any name that it gets.
    pub fn renamed_devices(&self) -> impl Iterator<Item = (DeviceId, Option<&str>)> {
        let rows = self.record.rows_of(DEVICES);
        rows.filter(|it| it.changes_any(&["name", "host"]))
            .map(|it| {
                let name = it.row.text("name").filter(|_| it.changes_any(&["name"]));
                (DeviceId(it.row.id("id")), name)
            })
    }

    /// The pollings that it adds, changes or removes, but for those of a device that it removes.
    pub fn pollings(&self) -> impl Iterator<Item = PollingId> {
        (self.record.rows_of(POLLINGS)).map(|it| PollingId(it.row.id("id")))
    }

    /// The pollings that come back or measure something else again, with what each knew of its target.
    pub fn restarted_pollings(&self) -> impl Iterator<Item = (PollingId, Values)> {
        let is_restarted =
            |it: &&RowChange| it.effect == Effect::Removed || it.changes_any(&["mode", "params"]);
        self.record
            .rows_of(POLLINGS)
            .filter(is_restarted)
            .map(|it| {
                let id = PollingId(it.row.id("id"));
                let known = self.record.identities.get(&id);
                let known = known.and_then(|json| serde_json::from_str(json).ok());
                (id, known.unwrap_or_default())
            })
    }

    pub(crate) fn touched(&self) -> BTreeSet<Touched> {
        let touched = |it: &RowChange| match &it.table().reload {
            Reload::Nothing => None,
            Reload::By(column, touched) => Some(touched(it.row.id(column))),
            Reload::Links => Some(Touched::Links),
            Reload::Whole(touched) => Some(touched.clone()),
        };
        let of_component = self.component().map(|it| Touched::Collected(it.device.0));
        let rows = self.record.rows.iter();
        rows.filter_map(touched).chain(of_component).collect()
    }

    pub(crate) async fn apply(&self, transaction: &mut Transaction) -> Result<(), Fault> {
        let rows = self.record.rows.iter();
        let ids = Vec::from_iter(
            rows.filter(|it| it.may_change_endpoint())
                .map(|it| it.row.id("id")),
        );
        let before = devices::load(transaction, Some(&ids)).await?;
        for table in TABLES.iter().rev() {
            self.delete_added(transaction, table).await?;
        }
        for table in TABLES {
            if table.name == SURVEYS {
                let after = devices::load(transaction, Some(&ids)).await?;
                for (old, new) in before.iter().zip(&after) {
                    if !old.is_at_endpoint_of(new) {
                        collected::forget(transaction, new.id).await?;
                    }
                }
            }
            let rows = self.former_rows(transaction, table).await?;
            let rows = with_parents(transaction, table, rows).await?;
            self.make_room(transaction, table, &rows).await?;
            rows::put(transaction, table, &rows).await?;
        }
        for (device, events) in &self.record.events {
            let node = device.0.cast_signed();
            let sql = format!("UPDATE events SET node = {node} WHERE id IN ({{rows}})");
            let ids = Vec::from_iter(events.iter().map(|id| args![*id]));
            transaction.execute_bulk(&sql, ids).await?;
        }
        for (edit, links) in &self.waiting {
            log::extend(transaction, *edit, links).await?;
        }
        Ok(())
    }

    async fn delete_added(
        &self,
        transaction: &mut Transaction,
        table: &Table,
    ) -> Result<(), Fault> {
        let mut added = Vec::new();
        for change in self.record.rows.iter() {
            if change.table == table.name && change.effect == Effect::Added {
                added.push(&change.row);
            }
        }
        if table.name == POLLINGS {
            series::remove_all(
                transaction,
                Vec::from_iter(added.iter().map(|it| it.id("id"))),
            )
            .await?;
        }
        rows::delete(transaction, table, &added).await
    }

    /// The rows that the edit removed or changed, as they are to be.
    async fn former_rows(
        &self,
        transaction: &mut Transaction,
        table: &Table,
    ) -> Result<Vec<Image>, Fault> {
        let (mut former, mut changed) = (Vec::new(), HashMap::new());
        for change in self.record.rows.iter() {
            match change.effect {
                _ if change.table != table.name => {}
                Effect::Added => {}
                Effect::Changed(_) if !table.is_measured => {
                    changed.insert(table.key_of(&change.row), change);
                }
                _ => former.push(change.row.clone()),
            }
        }
        if changed.is_empty() {
            return Ok(former);
        }
        let ids = BTreeSet::from_iter(changed.values().map(|it| it.row.id(table.key[0])));
        let ids = Vec::from_iter(ids);
        let among = (!matches!(table.reload, Reload::Whole(_))).then(|| (table.key[0], &ids[..]));
        for current in rows::select(transaction, table, among).await? {
            let change = changed.get(&table.key_of(&current));
            former.extend(change.map(|it| it.undone_in(current)));
        }
        Ok(former)
    }

    /// Frees the unique values that the rows are about to take from each other.
    async fn make_room(
        &self,
        transaction: &mut Transaction,
        table: &Table,
        rows: &[Image],
    ) -> Result<(), Fault> {
        if table.name == SERIES {
            series::remove_all(
                transaction,
                Vec::from_iter(rows.iter().map(|it| it.id("uid"))),
            )
            .await?;
        } else if table.name == DEVICES {
            let renamed = self.record.rows.iter().filter(|it| takes_name(it));
            let ids = Vec::from_iter(renamed.map(|it| args![it.row.integer("id")]));
            let sql = "UPDATE devices SET site = CAST(id AS TEXT) WHERE id IN ({rows})";
            transaction.execute_bulk(sql, ids).await?;
        }
        Ok(())
    }
}

/// Leaves out the rows whose parents the monitor has removed by itself.
async fn with_parents(
    transaction: &mut Transaction,
    table: &Table,
    mut rows: Vec<Image>,
) -> Result<Vec<Image>, Fault> {
    for (column, parent) in table.parents {
        let ids = BTreeSet::from_iter(rows.iter().map(|it| it.id(column)));
        let (sql, ids) = (format!("SELECT id FROM {parent}"), Vec::from_iter(ids));
        let found = select(transaction, &sql, "id", Some(&ids), Row::get).await?;
        let found = HashSet::<i64>::from_iter(found);
        rows.retain(|it| it.integer(column).is_none_or(|id| found.contains(&id)));
    }
    Ok(rows)
}

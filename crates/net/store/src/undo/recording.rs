//! Records an edit inside its transaction: reads what its changes can touch, before and after them.

use std::collections::{BTreeMap, BTreeSet};

use net_model::{DeviceId, EditNumber, Event, NumberedEdit, PollingId, Values};
use net_text::{Text, ToText};

use super::record::{ComponentEdit, Effect, Record, RowChange, Snapshot};
use super::rows::{self, Cell, Image};
use super::tables::{DEVICES, LINKS, MAINTENANCE, POLLINGS, Reload, SERIES, SURVEYS, TABLES};
use super::{Reversal, log, old_values};
use crate::metered::EVENTS;
use crate::sql::{Row, Transaction, args};
use crate::{Additions, Change, Fault, Updates, devices, events, shared, statuses};

/// What makes a commit an edit.
pub struct NewEdit {
    /// The store adds the number and the old values to its text.
    pub event: Event,
    /// What was done, without who did it.
    pub text: Text,
    pub caller: Text,
    /// Edits with the same identity are one caller's.
    pub identity: String,
    pub is_reversible: bool,
    /// The changes are the rest of that edit, and are undone with it.
    pub continues: Option<EditNumber>,
    /// What the pollings that it touches have learnt of their targets, which an undo gives back.
    pub identities: Vec<(PollingId, Values)>,
    pub component: Option<ComponentEdit>,
}

pub struct Committed {
    pub number: EditNumber,
    /// What an undo has changed. After any other edit, the caller knows that.
    pub updates: Updates,
}

/// The IDs by which rows are read, by table and column.
#[derive(Default)]
struct Scope(BTreeMap<(&'static str, &'static str), BTreeSet<u64>>);

impl Scope {
    fn add(&mut self, table: &'static str, column: &'static str, id: u64) {
        self.0.entry((table, column)).or_default().insert(id);
    }

    fn device(&mut self, id: DeviceId) {
        self.add(DEVICES, "id", id.0);
        self.add("ports", "device", id.0);
    }

    /// A row, and all that goes with it.
    fn whole(&mut self, (parent, id): (&'static str, u64)) {
        self.add(parent, "id", id);
        for table in TABLES {
            for (column, _) in table.parents.iter().filter(|it| it.1 == parent) {
                self.add(table.name, column, id);
            }
        }
        if parent == POLLINGS {
            self.add(SERIES, "uid", id);
        }
    }

    fn reversal(&mut self, reversal: &Reversal) {
        for it in &reversal.record.rows {
            let table = it.table();
            let column = match table.reload {
                Reload::Whole(_) => continue,
                Reload::By(column, _) => column,
                _ => table.key[0],
            };
            self.add(table.name, column, it.row.id(column));
            if it.effect == Effect::Added && [DEVICES, POLLINGS].contains(&table.name) {
                self.whole(it.as_parent());
            } else if it.may_change_endpoint() {
                self.add(SURVEYS, "device", it.row.id("id"));
            }
        }
    }

    async fn read(&self, transaction: &mut Transaction) -> Result<Snapshot, Fault> {
        let mut snapshot = Snapshot::new();
        for table in TABLES {
            let mut found = Vec::new();
            if let Reload::Whole(_) = table.reload {
                found = rows::select(transaction, table, None).await?;
            }
            for ((_, column), ids) in self.0.iter().filter(|(it, _)| it.0 == table.name) {
                let ids = Vec::from_iter(ids.iter().copied());
                found.extend(rows::select(transaction, table, Some((column, &ids))).await?);
            }
            let keyed = |row| ((table.name, table.key_of(&row)), row);
            snapshot.extend(found.into_iter().map(keyed));
        }
        Ok(snapshot)
    }
}

pub(crate) struct Recording<'a> {
    edit: &'a NewEdit,
    reversal: Option<&'a Reversal>,
    scope: Scope,
    before: Snapshot,
    record: Record,
}

impl<'a> Recording<'a> {
    /// Comes before the changes are applied.
    pub(crate) async fn begin(
        transaction: &mut Transaction,
        edit: &'a NewEdit,
        changes: &'a [Change],
    ) -> Result<Recording<'a>, Fault> {
        let mut recording = Recording {
            edit,
            reversal: None,
            scope: Scope::default(),
            before: Snapshot::new(),
            record: Record::default(),
        };
        if edit.is_reversible {
            shared::lock_edits(transaction).await?;
            for change in changes {
                recording.take_in(transaction, change).await?;
            }
            recording.before = recording.scope.read(transaction).await?;
        }
        Ok(recording)
    }

    async fn take_in(
        &mut self,
        transaction: &mut Transaction,
        change: &'a Change,
    ) -> Result<(), Fault> {
        let scope = &mut self.scope;
        match change {
            Change::PutDevice(device) => scope.device(device.id),
            Change::RemoveDevice(id) => scope.whole((DEVICES, id.0)),
            Change::ForgetCollected(id) => scope.add(SURVEYS, "device", id.0),
            Change::PutPolling(polling) => scope.add(POLLINGS, "id", polling.id.0),
            Change::RemovePolling(id) => scope.whole((POLLINGS, id.0)),
            Change::PutMaintenance(id, _) => scope.add(MAINTENANCE, "device", id.0),
            Change::AddAll(new) => self.take_in_additions(transaction, new).await?,
            Change::MergeDevice { network, node } => {
                scope.whole((DEVICES, network.0));
                scope.whole((DEVICES, node.0));
                let sql = "SELECT id FROM events WHERE node = $1";
                let ids = transaction.query(sql, &args![*network], Row::get).await?;
                self.record.events.insert(*network, ids);
            }
            Change::Revert(reversal) => {
                if log::latest(transaction).await? != reversal.latest {
                    return Err(Fault::Outdated);
                }
                scope.reversal(reversal);
                self.reversal = Some(reversal);
                let ids = reversal.record.events.values().flatten();
                let ids = Vec::from_iter(ids.map(|id| args![*id]));
                let sql = "SELECT node, id FROM events WHERE id IN ({rows})";
                for (node, id) in transaction.bulk(sql, &ids, Row::pair).await? {
                    self.record.events.entry(node).or_default().push(id);
                }
            }
            // The rest is measured, or is in a table that is compared whole.
            _ => {}
        }
        Ok(())
    }

    /// A new device is not read back, and nor is what goes with it, so that a large import stays quick.
    async fn take_in_additions(
        &mut self,
        transaction: &mut Transaction,
        new: &Additions,
    ) -> Result<(), Fault> {
        let ids = Vec::from_iter(new.devices.iter().map(|it| it.id));
        let known = devices::existing(transaction, ids.clone()).await?;
        let added = BTreeSet::from_iter(ids.into_iter().filter(|id| !known.contains(id)));
        self.record.rows.extend(added.iter().map(|id| RowChange {
            table: DEVICES.to_owned(),
            effect: Effect::Added,
            row: Image([("id".to_owned(), Cell::Integer(id.0.cast_signed()))].into()),
        }));
        let scope = &mut self.scope;
        known.into_iter().for_each(|id| scope.device(id));
        for polling in new.pollings.iter().filter(|it| !added.contains(&it.node)) {
            scope.add(POLLINGS, "id", polling.id.0);
        }
        for (device, _) in new.services.iter().filter(|it| !added.contains(&it.0)) {
            scope.add("services", "device", device.0);
        }
        let starts = new.links.iter().map(|it| it.ends[0].device);
        for device in starts.filter(|it| !added.contains(it)) {
            scope.add(LINKS, "device_a", device.0);
        }
        Ok(())
    }

    /// Comes after the changes. It numbers the edit, and adds its event.
    pub(crate) async fn finish(self, transaction: &mut Transaction) -> Result<Committed, Fault> {
        let (edit, mut record) = (self.edit, self.record);
        if edit.is_reversible {
            record.add_difference(self.before, self.scope.read(transaction).await?);
            let identities = edit.identities.iter();
            record.identities = identities
                .map(|(id, it)| (*id, statuses::json(it)))
                .collect();
            record.component.clone_from(&edit.component);
        }
        let old = old_values::describe(&record);
        // Every edit takes this lock last and holds it until its commit, so the numbers are in order.
        EVENTS.lock(transaction).await?;
        let continued = match edit.continues {
            Some(number) if log::extend(transaction, number, &record.rows).await? => Some(number),
            _ => None,
        };
        let number = match continued {
            Some(number) => number,
            None => EditNumber(log::latest(transaction).await?.0 + 1),
        };
        let numbered = NumberedEdit {
            number,
            text: edit.event.text.clone(),
            old,
            is_reversible: edit.is_reversible,
        };
        let event = Event {
            text: numbered.to_text(),
            ..edit.event.clone()
        };
        events::add(transaction, &[&event], false).await?;
        if continued.is_none() {
            log::add(transaction, edit, &numbered, self.reversal, &record).await?;
        }
        let updates = match self.reversal {
            Some(reversal) => shared::only(transaction, reversal.touched()).await?,
            None => Updates::default(),
        };
        Ok(Committed { number, updates })
    }
}

//! Lists the recent edits, and undoes one.

use jiff::Timestamp;
use net_model::{EditNumber, Event, PollingId, PollingStatus};
use net_store::{Change, Fault, LoggedEdit, Reversal, UndoTarget};
use net_text::{Text, catalogue};

use super::audit::Audit;
use super::{Edited, Editor};
use crate::Error;

/// Another monitor may commit an edit between the plan of an undo and its commit.
const TRIES: usize = 8;

#[derive(Clone, Debug)]
pub struct PastEdit {
    pub number: EditNumber,
    pub time: Timestamp,
    pub caller: Text,
    /// The name that its device had then, or empty. An undo returns the name that it has now.
    pub node_name: String,
    pub text: Text,
    /// The values that it replaced or removed, without secrets.
    pub old: Option<Text>,
    pub is_undone: bool,
    /// Why it cannot be undone now.
    pub obstacle: Option<Text>,
}

impl PastEdit {
    fn new(edit: LoggedEdit, is_undone: bool, obstacle: Option<Text>) -> PastEdit {
        PastEdit {
            text: edit.text(),
            number: edit.number,
            time: edit.time,
            caller: edit.caller,
            node_name: edit.node_name,
            old: edit.old,
            is_undone,
            obstacle,
        }
    }
}

impl Editor {
    /// The edits of the last 30 days, newest first.
    pub async fn recent_edits(
        &self,
        before: Option<EditNumber>,
        limit: usize,
    ) -> Result<Vec<PastEdit>, Error> {
        let edits = self.store.recent_edits(self.clock.now(), before, limit);
        let edits = edits.await?.into_iter();
        Ok(Vec::from_iter(edits.map(|it| {
            PastEdit::new(it.edit, it.is_undone, it.obstacle)
        })))
    }

    /// Undoes that edit, or else the caller's last one that is in force, and returns it. With
    /// `own_only`, it must be the caller's, and must have changed no device.
    pub async fn undo(
        &self,
        caller: &Text,
        edit: Option<EditNumber>,
        own_only: bool,
    ) -> Result<Edited<PastEdit>, Error> {
        let mut tries = 1;
        loop {
            match Box::pin(self.try_undo(caller, edit, own_only)).await {
                Err(Error::NotSaved(it)) if it.fault == Fault::Outdated && tries < TRIES => {}
                outcome => return outcome,
            }
            tries += 1;
        }
    }

    async fn try_undo(
        &self,
        caller: &Text,
        edit: Option<EditNumber>,
        own_only: bool,
    ) -> Result<Edited<PastEdit>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let identity = &self.identity(caller);
        let target = edit.map_or(UndoTarget::LastOf { identity, caller }, UndoTarget::Number);
        let planned = self.store.plan_undo(self.clock.now(), target).await?;
        let reversal = planned.map_err(Error::NotUndone)?;
        let number = reversal.edit.number;
        if own_only && reversal.edit.identity != *identity {
            return Err(Error::NotUndone(catalogue::edit_of_another(number)));
        } else if own_only && reversal.devices().next().is_some() {
            return Err(Error::NotUndone(catalogue::edit_of_devices(number)));
        }

        let (audit, renames) = self.undo_events(caller, &reversal);
        let statuses = self.statuses_after(&reversal);
        let component = reversal.component().map(|it| self.reverse_component(it));
        let (component, of_component) = component.transpose()?.unzip();
        let (mut undone, notes) = (reversal.edit.clone(), reversal.notes());
        let mut changes = vec![Change::Revert(Box::new(reversal))];
        changes.extend(of_component.into_iter().flatten());
        changes.extend(renames.into_iter().map(Change::AddEvent));
        let put = |(id, status): &(_, PollingStatus)| Change::PutStatus(*id, status.clone());
        changes.extend(statuses.iter().map(put));
        let mut edit = self.new_edit(&changes, audit);
        edit.component = component;
        let mut committed = self.commit_edit(changes, edit).await?;

        let statuses = statuses.into_iter().map(|(id, it)| (id.into(), it));
        committed.updates.statuses.extend(statuses);
        self.replication.follow(committed.updates);
        self.follow_tags().await;
        // The caller's next call needs the name that the device has now.
        if let Some(device) = undone.node.and_then(|id| self.inventory.device_with_id(id)) {
            undone.node_name.clone_from(&device.name);
        }
        Ok(Edited {
            item: PastEdit::new(undone, true, None),
            edit: committed.number,
            notes,
        })
    }

    /// The undo's own event, and one for each other device that it renames or moves.
    fn undo_events(&self, caller: &Text, reversal: &Reversal) -> (Audit, Vec<Event>) {
        let mut own = self.audit(caller, None, reversal.text());
        own.event.node = reversal.edit.node;
        own.event.node_name.clone_from(&reversal.edit.node_name);
        let mut renames = Vec::new();
        for (id, name) in reversal.renamed_devices() {
            let Some(device) = self.inventory.device_with_id(id) else {
                continue;
            };
            let rename = own.rename(
                id,
                name.unwrap_or(&device.name),
                [&device.name, &device.host],
            );
            match own.event.node == Some(id) {
                true => own.event = rename,
                false => renames.push(rename),
            }
        }
        (own, renames)
    }

    /// Nothing is known of a polling that comes back, or that goes back to another target, until its next poll.
    fn statuses_after(&self, reversal: &Reversal) -> Vec<(PollingId, PollingStatus)> {
        let inventory = self.inventory.lock();
        let moved = reversal.moved_devices();
        let moved = moved.flat_map(|device| inventory.pollings_of(device));
        let moved = moved.map(|it| (it.job.polling.id, it.job.blank_status(&it.status).values));
        let blank = |values| PollingStatus {
            values,
            ..PollingStatus::default()
        };
        let all = moved.chain(reversal.restarted_pollings());
        all.map(|(id, values)| (id, blank(values))).collect()
    }
}

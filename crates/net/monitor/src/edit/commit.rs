//! The one commit of every edit. The store numbers it, and keeps what it takes to undo it.

use net_model::{Device, EditNumber, PollingId, Values};
use net_store::{Change, Committed, NewEdit};
use net_text::{Text, caller_identity, catalogue};

use super::Editor;
use super::audit::Audit;
use crate::Error;

impl Editor {
    pub(super) async fn commit(
        &self,
        changes: Vec<Change>,
        audit: Audit,
    ) -> Result<EditNumber, Error> {
        let edit = self.new_edit(&changes, audit);
        Ok(self.commit_edit(changes, edit).await?.number)
    }

    /// Works as `commit`, for a write that cannot be undone.
    pub(super) async fn commit_irreversible(
        &self,
        changes: Vec<Change>,
        audit: Audit,
    ) -> Result<EditNumber, Error> {
        let edit = NewEdit {
            is_reversible: false,
            ..self.new_edit(&[], audit)
        };
        Ok(self.commit_edit(changes, edit).await?.number)
    }

    /// Logs a write that was made elsewhere than in the store, such as on a device.
    pub async fn log_write(&self, caller: &Text, target: Option<&Device>, text: Text) {
        let audit = self.audit(caller, target, text.clone());
        if let Err(error) = self.commit_irreversible(Vec::new(), audit).await {
            tracing::warn!("{text:?}, by {caller}, is not in the event log: {error}");
        }
    }

    pub(super) async fn commit_edit(
        &self,
        changes: Vec<Change>,
        edit: NewEdit,
    ) -> Result<Committed, Error> {
        let committed = self.store.commit_edit(changes, edit).await;
        committed.map_err(Error::NotSaved)
    }

    pub(super) fn new_edit(&self, changes: &[Change], audit: Audit) -> NewEdit {
        let Audit {
            caller,
            text,
            event,
        } = audit;
        NewEdit {
            text,
            identity: self.identity(&caller),
            identities: self.polling_identities(changes),
            caller,
            event,
            is_reversible: true,
            continues: None,
            component: None,
        }
    }

    /// A token's holder is the same everywhere, but `stdio` or `127.0.0.1` is someone else at each monitor.
    pub(super) fn identity(&self, caller: &Text) -> String {
        if self.store.is_shared() && !caller.is(&catalogue::called_from::ENTRY) {
            caller_identity(&catalogue::called_from(caller, self.cluster.own_name()))
        } else {
            caller_identity(caller)
        }
    }

    /// What the pollings that the changes may remove or restart have learnt of their targets.
    fn polling_identities(&self, changes: &[Change]) -> Vec<(PollingId, Values)> {
        let (mut devices, mut pollings) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::RemoveDevice(id) => devices.push(*id),
                Change::RemovePolling(id) => pollings.push(*id),
                Change::PutPolling(polling) => pollings.push(polling.id),
                Change::Revert(reversal) => {
                    devices.extend(reversal.devices());
                    pollings.extend(reversal.pollings());
                }
                _ => {}
            }
        }
        let inventory = self.inventory.lock();
        let of_devices = devices.iter().flat_map(|id| inventory.pollings_of(*id));
        let entries = pollings.iter().filter_map(|id| inventory.pollings.get(id));
        (entries.chain(of_devices))
            .map(|it| (it.job.polling.id, it.job.blank_status(&it.status).values))
            .filter(|(_, values)| *values != Values::default())
            .collect()
    }
}

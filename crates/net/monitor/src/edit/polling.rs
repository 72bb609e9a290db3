use std::sync::Arc;
use std::time::Duration;

use net_model::{
    Device, DeviceId, Level, Polling, PollingId, PollingKind, PollingStatus, valid_name, valid_text,
};
use net_probe::{NODE_HOST, PollingType};
use net_store::Change;
use net_text::{Text, catalogue};

use super::{Applied, Edited, Editor, new_id};
use crate::inventory::{Inventory, PollingEntry};
use crate::schedule::Work;
use crate::{Error, PollingView};

/// What is `None` stays as it is, or takes its default in a new polling.
#[derive(Clone, Debug, Default)]
pub struct PollingEdit {
    pub name: Option<String>,
    pub mode: Option<String>,
    pub params: Option<String>,
    pub level: Option<Level>,
    pub interval: Option<Duration>,
    pub timeout: Option<Duration>,
    pub retries: Option<u8>,
    pub expect: Option<String>,
}

pub fn with_defaults(node: DeviceId, kind: PollingKind) -> Polling {
    Polling {
        id: PollingId(new_id()),
        node,
        name: kind.as_str().to_uppercase(),
        kind,
        mode: String::new(),
        params: String::new(),
        level: Level::Low,
        interval: Duration::from_secs(60),
        timeout: Duration::from_secs(1),
        retries: 1,
        expect: String::new(),
    }
}

/// An HTTP polling may be given only a path, perhaps after a port, which are its node's.
fn whole_params(polling: &Polling, params: String) -> String {
    let given = params.trim();
    let is_path = given.starts_with(['/', ':']) && !given.starts_with("//");
    if polling.kind != PollingKind::HTTP || !is_path {
        return params;
    }
    let is_secure = polling.mode.eq_ignore_ascii_case("https");
    let scheme = if is_secure { "https" } else { "http" };
    format!("{scheme}://{NODE_HOST}{given}")
}

pub(super) fn checks_the_same(a: &Polling, b: &Polling) -> bool {
    (a.kind, &a.mode, &a.params, &a.expect) == (b.kind, &b.mode, &b.params, &b.expect)
}

/// The status that a polling starts from once it is `new`, unless its last one still holds.
pub(super) fn status_after_edit(entry: &PollingEntry, new: &Polling) -> Option<PollingStatus> {
    let old = &entry.job.polling;
    if new.params != old.params {
        return Some(PollingStatus::default());
    }
    (new.mode != old.mode || new.level == Level::Off).then(|| entry.job.blank_status(&entry.status))
}

impl Editor {
    /// Puts a polling in the inventory, in place of any with its ID, and runs it at once.
    pub(super) fn restart_polling(
        &self,
        inventory: &mut Inventory,
        polling: Polling,
        status: PollingStatus,
    ) {
        let work = Work::Poll(polling.id);
        inventory.put_polling(self.jobs.compile(polling), status);
        self.schedule.run_after(work, Duration::ZERO);
    }

    pub(super) fn apply_settings(
        &self,
        edit: PollingEdit,
        polling: &mut Polling,
    ) -> Result<Applied, Error> {
        let text = |argument, text: &str| valid_text(argument, text.trim().to_owned());
        let mut applied = Applied::default();
        let is_unnamed = edit.name.is_none() && polling.name == polling.automatic_name();
        applied.set_text("name", &mut polling.name, edit.name, valid_name)?;
        applied.set_text("mode", &mut polling.mode, edit.mode, text)?;
        let params = edit.params.map(|it| whole_params(polling, it));
        applied.set_text("params", &mut polling.params, params, text)?;
        applied.set("level", &mut polling.level, edit.level);
        applied.set("interval", &mut polling.interval, edit.interval);
        applied.set("timeout", &mut polling.timeout, edit.timeout);
        applied.set("retry", &mut polling.retries, edit.retries);
        applied.set_text("expect", &mut polling.expect, edit.expect, text)?;

        if is_unnamed {
            polling.name = polling.automatic_name();
        }
        self.jobs.compile(polling.clone()).plan?;
        Ok(applied)
    }

    fn apply_to_polling(
        &self,
        edit: PollingEdit,
        polling: &mut Polling,
        node: &Device,
    ) -> Result<Applied, Error> {
        let mut applied = self.apply_settings(edit, polling)?;
        if PollingType::of(polling.kind).uses_snmp && node.snmp.login.is_none() {
            let note = catalogue::no_credentials_yet(&node.name);
            applied.notes.push(note);
        }
        Ok(applied)
    }

    /// Adds a polling, which runs at once.
    pub async fn add_polling(
        &self,
        caller: &Text,
        node: &str,
        kind: PollingKind,
        edit: PollingEdit,
    ) -> Result<Edited<PollingView>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let node = self.inventory.node(node)?;
        let mut polling = with_defaults(node.id, kind);
        let mut applied = self.apply_to_polling(edit, &mut polling, &node)?;
        let is_twin = |other: &Polling| checks_the_same(other, &polling);
        if let Some(twin) =
            (self.inventory.lock().pollings_of(node.id)).find(|it| is_twin(&it.job.polling))
        {
            let Polling { name, id, .. } = &*twin.job.polling;
            applied.notes.push(catalogue::polling_has_twin(name, id));
        }
        let (text, status) = (
            catalogue::polling_added(&polling.name),
            PollingStatus::default(),
        );
        self.put_polling(caller, &node, polling, Some(status), text, applied.notes)
            .await
    }

    pub async fn update_polling(
        &self,
        caller: &Text,
        id: &str,
        edit: PollingEdit,
    ) -> Result<Edited<PollingView>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let PollingView { polling, node, .. } = self.inventory.polling(id)?;
        let mut polling = Arc::unwrap_or_clone(polling);
        let mut applied = self.apply_to_polling(edit, &mut polling, &node)?;
        let text = catalogue::polling_updated(&polling.name, applied.summary());
        let origin = self.inventory.origin_of(&polling);
        let differs = origin.filter(|it| it.copy_for(node.id) != polling);
        (applied.notes).extend(differs.map(|it| catalogue::copy_is_own(&it.tag, it.polling.id)));
        let new_status = (self.inventory.lock().pollings.get(&polling.id))
            .and_then(|entry| status_after_edit(entry, &polling));
        self.put_polling(caller, &node, polling, new_status, text, applied.notes)
            .await
    }

    async fn put_polling(
        &self,
        caller: &Text,
        node: &Arc<Device>,
        polling: Polling,
        new_status: Option<PollingStatus>,
        text: Text,
        notes: Vec<Text>,
    ) -> Result<Edited<PollingView>, Error> {
        let id = polling.id;
        let mut changes = vec![Change::PutPolling(polling.clone())];
        changes.extend(new_status.clone().map(|it| Change::PutStatus(id, it)));
        let audit = self.audit(caller, Some(node), text);
        let edit = self.commit(changes, audit).await?;

        let mut inventory = self.inventory.lock();
        let kept = || Some(PollingStatus::clone(&inventory.pollings.get(&id)?.status));
        let status = new_status.or_else(kept).unwrap_or_default();
        self.restart_polling(&mut inventory, polling, status);
        Ok(Edited {
            item: inventory.pollings[&id].view(node),
            edit,
            notes,
        })
    }

    /// Hides its history too.
    pub async fn remove_polling(
        &self,
        caller: &Text,
        id: &str,
    ) -> Result<Edited<Arc<Polling>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let PollingView { polling, node, .. } = self.inventory.polling(id)?;
        let audit = self.audit(
            caller,
            Some(&node),
            catalogue::polling_removed(&polling.name),
        );
        let edit = self
            .commit(vec![Change::RemovePolling(polling.id)], audit)
            .await?;
        self.inventory.lock().remove_polling(polling.id);
        self.schedule.cancel(Work::Poll(polling.id));
        self.follow_tags().await;
        Ok(Edited::new(polling, edit))
    }
}

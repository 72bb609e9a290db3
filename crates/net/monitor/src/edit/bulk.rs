//! Adding or changing many things in one transaction.

use std::sync::Arc;

use net_model::{
    Device, DeviceId, DeviceKind, EditNumber, Event, Invalid, Link, MaintenanceSchedule, Polling,
    PollingKind, PollingStatus, Rules, SnmpSettings, TagPolling,
};
use net_store::{Additions, Change, Inventory};
use net_text::Text;

use super::audit::Audit;
use super::device::{carry_over, check_moves_alone};
use super::{DeviceEdit, Editor, polling};
use crate::Error;
use crate::job::Job;

/// What a plan for additions starts from: what is stored, and this monitor's rules.
pub struct Planning {
    /// This inventory is read from the store, where the monitors of other sites write too.
    pub stored: Inventory,
    pub links: Vec<Link>,
    editor: Arc<Editor>,
}

pub struct BulkEdit {
    pub additions: Additions,
    /// The summary goes to the event log.
    pub summary: Text,
}

impl Planning {
    pub fn own_site(&self) -> &str {
        &self.editor.site
    }

    /// The one that [`Editor::put_device`] gives.
    pub fn first_polling(&self, node: DeviceId) -> Polling {
        polling::with_defaults(node, PollingKind::PING)
    }

    /// The device as an edit of one of its listings would leave it, and the notes of that edit.
    /// Its caller sees to it that a new name is free.
    pub fn edited(
        &self,
        old: &Device,
        kind: DeviceKind,
        edit: DeviceEdit,
    ) -> Result<(Device, Vec<Text>), Invalid> {
        let (part, applied) = self.editor.edited_part(kind, old.listed_as(kind), edit)?;
        check_moves_alone(old, kind, &part, &applied)?;
        Ok((carry_over(old, part, applied.moved, false)?, applied.notes))
    }

    pub fn check_polling(&self, polling: &Polling) -> Result<(), Invalid> {
        self.editor.jobs.compile(polling.clone()).plan.map(drop)
    }

    pub fn check_reaches_members(&self, polling: &Polling) -> Result<(), Invalid> {
        self.editor.check_reaches_members(polling)
    }

    pub fn tag_pollings(&self) -> Vec<Arc<TagPolling>> {
        self.editor.inventory.tag_pollings()
    }

    /// Ended ones come too.
    pub fn schedules(&self) -> Vec<Arc<MaintenanceSchedule>> {
        Vec::from_iter(self.editor.inventory.lock().groups.schedules().cloned())
    }

    pub fn rules(&self) -> Arc<Rules> {
        self.editor.inventory.rules()
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.editor.clock.now()
    }

    /// Returns why a device at this address could not be probed, as far as is known without a look-up.
    pub fn obstacle(&self, host: &str, snmp: &SnmpSettings) -> Option<String> {
        Some(self.editor.obstacle(host, snmp)?.to_string())
    }
}

impl Editor {
    /// Makes all the additions that `plan` asks for, or none, and starts to poll them. No other
    /// edit comes between the plan and its commit.
    pub async fn add_in_bulk<T: Send + 'static>(
        self: &Arc<Self>,
        plan: impl FnOnce(&Planning) -> (Option<BulkEdit>, T) + Send + 'static,
    ) -> Result<(T, Option<EditNumber>), Error> {
        let _editing = self.replication.begin_edit().await?;
        let (stored, links) = self.store.load_with_links().await?;
        let planning = Planning {
            stored,
            links,
            editor: Arc::clone(self),
        };
        // It may take seconds, which must not make polls late.
        let planned = tokio::task::spawn_blocking(move || {
            let (edit, outcome) = plan(&planning);
            let pollings = edit.iter().flat_map(|edit| &edit.additions.pollings);
            let jobs = Vec::from_iter(pollings.cloned().map(planning.editor.jobs.batch()));
            (edit, jobs, outcome)
        });
        let (edit, jobs, outcome) = planned.await.expect("a plan does not panic");
        let Some(BulkEdit { additions, summary }) = edit else {
            return Ok((outcome, None));
        };
        let audit = self.audit_import(summary);
        let edit = self.commit_additions(additions, jobs, audit, None).await?;
        Ok((outcome, Some(edit)))
    }

    /// Adds what discovery found, as a new edit or as the rest of one. The caller holds the lock on edits.
    pub(crate) async fn add_found(
        &self,
        caller: &Text,
        additions: Additions,
        text: Text,
        continues: Option<EditNumber>,
    ) -> Result<EditNumber, Error> {
        let jobs = Vec::from_iter(additions.pollings.iter().cloned().map(self.jobs.batch()));
        let audit = self.audit(caller, None, text);
        self.commit_additions(additions, jobs, audit, continues)
            .await
    }

    /// The caller holds the lock on edits. `jobs` are those of the new pollings.
    pub(super) async fn commit_additions(
        &self,
        additions: Additions,
        mut jobs: Vec<Job>,
        audit: Audit,
        continues: Option<EditNumber>,
    ) -> Result<EditNumber, Error> {
        let (devices, links) = (additions.devices.clone(), additions.links.clone());
        let (groups, memberships) = (additions.groups.clone(), additions.memberships.clone());
        let rules = additions.rules.clone();
        let mut changes = vec![Change::AddAll(additions)];
        let (mut replacements, mut restarted) = (Vec::with_capacity(devices.len()), Vec::new());
        {
            let inventory = self.inventory.lock();
            for new in devices {
                if let Some(old) = inventory.devices.get(new.id) {
                    changes.extend(rename_events(old, &new, &audit).map(Change::AddEvent));
                }
                let mut replacement = self.replacement(&inventory, new);
                changes.extend(replacement.changes());
                restarted.append(&mut replacement.restarted);
                replacements.push(replacement);
            }
        }
        let mut statuses = vec![PollingStatus::default(); jobs.len()];
        let (pollings, blank): (Vec<_>, Vec<_>) = restarted.into_iter().unzip();
        jobs.extend(pollings.into_iter().map(self.jobs.batch()));
        statuses.extend(blank);
        let mut edit = self.new_edit(&changes, audit);
        edit.continues = continues;
        let edit = self.commit_edit(changes, edit).await?.number;

        {
            let (mut inventory, mut unread) = (self.inventory.lock(), Vec::new());
            inventory.links.extend(links);
            inventory.add_groups(groups);
            if !rules.is_empty() {
                let all = inventory.rules.iter().cloned().chain(rules).collect();
                inventory.put_rules(all);
            }
            (memberships.into_iter()).for_each(|it| inventory.groups.put_membership(it));
            inventory.bump_edition();
            for replacement in replacements {
                if self.replace(&mut inventory, &replacement) {
                    unread.push(replacement.device);
                }
            }
            self.collector.collect_soon(&unread);
            let due = jobs.iter().map(|job| job.polling.id).collect();
            for (job, status) in jobs.into_iter().zip(statuses) {
                inventory.put_polling(job, status);
            }
            self.schedule.poll_soon(due);
        }
        self.follow_tags().await;
        Ok(edit)
    }
}

fn rename_events(old: &Device, new: &Device, audit: &Audit) -> impl Iterator<Item = Event> {
    DeviceKind::ALL.iter().filter_map(|&kind| {
        let ((_, was), (_, name)) = old.listing(kind).zip(new.listing(kind))?;
        let is_renamed = (was, &old.host) != (name, &new.host);
        is_renamed.then(|| audit.rename(new.id, name, [was, &old.host]))
    })
}

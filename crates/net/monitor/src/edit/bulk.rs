//! Adding many things in one transaction.

use std::sync::Arc;

use net_model::{
    DeviceId, EventKind, EventLevel, Invalid, Link, Node, Polling, PollingKind, PollingStatus,
    SnmpSettings,
};
use net_store::{Additions, Change, Inventory};

use super::{Editor, polling};
use crate::Error;
use crate::job::Job;
use crate::schedule::{CATCH_UP_STEP, Work};

/// What a plan for additions starts from: what is stored, and this monitor's rules.
pub struct Planning {
    /// From the store, where the monitors of other sites write too.
    pub stored: Inventory,
    pub links: Vec<Link>,
    editor: Arc<Editor>,
}

pub struct BulkEdit {
    pub additions: Additions,
    /// For the event log.
    pub summary: String,
}

impl Planning {
    pub fn own_site(&self) -> &str {
        &self.editor.site
    }

    /// The one that [`Editor::add_node`] gives.
    pub fn first_polling(&self, node: DeviceId) -> Polling {
        polling::with_defaults(node, PollingKind::Ping)
    }

    pub fn check_polling(&self, polling: &Polling) -> Result<(), Invalid> {
        self.job(polling).plan.map(drop)
    }

    /// Why a device at this address could not be probed, as far as is known without a look-up.
    pub fn obstacle(&self, host: &str, snmp: &SnmpSettings) -> Option<String> {
        let prober = &self.editor.prober;
        match prober.policy().permit(host.parse().ok()?) {
            Err(refusal) => Some(format!("it will not be polled: {refusal}")),
            Ok(_) if snmp.login.is_none() => None,
            Ok(target) => Some(prober.snmp_access(snmp, target).err()?.to_string()),
        }
    }

    fn job(&self, polling: &Polling) -> Job {
        self.editor.jobs.compile(polling.clone())
    }
}

impl Editor {
    /// Makes all the additions that `plan` asks for, or none, and starts to poll them. No other
    /// edit comes between the plan and its commit.
    pub async fn add_in_bulk<T: Send + 'static>(
        self: &Arc<Self>,
        plan: impl FnOnce(&Planning) -> (Option<BulkEdit>, T) + Send + 'static,
    ) -> Result<T, Error> {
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
            let jobs: Vec<_> = pollings.map(|polling| planning.job(polling)).collect();
            (edit, jobs, outcome)
        });
        let (edit, jobs, outcome) = planned.await.expect("a plan does not panic");
        let Some(BulkEdit { additions, summary }) = edit else {
            return Ok(outcome);
        };
        let event = self
            .events
            .event(EventKind::System, EventLevel::Info, None, "", summary);
        self.commit_additions(additions, Vec::new(), jobs, Change::AddEvent(event))
            .await?;
        Ok(outcome)
    }

    /// Adds what discovery found. The caller holds the lock on edits.
    pub(crate) async fn add_found(
        &self,
        caller: &str,
        additions: Additions,
        equipped: Vec<Node>,
        text: &str,
    ) -> Result<(), Error> {
        let jobs = additions
            .pollings
            .iter()
            .cloned()
            .map(self.jobs.batch())
            .collect();
        let event = self.write_event(caller, None, "", text);
        self.commit_additions(additions, equipped, jobs, event)
            .await
    }

    /// The caller holds the lock on edits. `equipped` are existing nodes with their first credentials, and
    /// `jobs` are those of the new pollings.
    async fn commit_additions(
        &self,
        additions: Additions,
        equipped: Vec<Node>,
        jobs: Vec<Job>,
        event: Change,
    ) -> Result<(), Error> {
        let (mut nodes, networks) = (additions.nodes.clone(), additions.networks.clone());
        let links = additions.links.clone();
        let mut changes = vec![Change::AddAll(additions), event];
        changes.extend(equipped.iter().cloned().map(Change::PutNode));
        self.commit(changes).await?;
        nodes.extend(equipped);

        let mut inventory = self.inventory.lock();
        inventory.links.extend(links);
        inventory
            .edition
            .fetch_add(1, std::sync::atomic::Ordering::Release);
        let mut due = Vec::new();
        let agents = networks.iter().map(|it| (it.id, &it.snmp));
        let agents = agents.chain(nodes.iter().map(|it| (it.id, &it.snmp)));
        self.collector.collect_soon(
            agents
                .filter(|(_, snmp)| snmp.login.is_some())
                .map(|(id, _)| id),
        );
        for node in nodes {
            inventory.put_node(Arc::new(node));
        }
        for network in networks {
            due.push(Work::ReadPorts(network.id));
            inventory.put_network(Arc::new(network));
        }
        for job in jobs {
            due.push(Work::Poll(job.polling.id));
            inventory.put_polling(job, PollingStatus::default());
        }
        for (work, position) in due.into_iter().zip(0..) {
            self.schedule.run_after(work, CATCH_UP_STEP * position);
        }
        Ok(())
    }
}

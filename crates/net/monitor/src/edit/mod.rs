//! Changes to the inventory. Each is committed together with an event that names its caller, its
//! number and the old values, and only then takes effect. This service owns no state.

mod acknowledge;
mod audit;
mod bulk;
mod commit;
mod component;
mod device;
mod maintenance;
mod maintenance_schedule;
mod many;
mod membership;
mod note;
mod place;
mod polling;
mod remove_many;
mod replacement;
mod rule;
mod tag_polling;
mod undo;

use std::sync::Arc;

use net_model::{EditNumber, Invalid, SnmpEdit, SnmpSettings, Tags};
use net_probe::Prober;
use net_store::Store;
use net_text::{Text, ToText, catalogue};

pub use self::acknowledge::{Acknowledged, Acknowledging};
pub use self::bulk::{BulkEdit, Planning};
pub use self::maintenance_schedule::MaintenanceEdit;
pub use self::many::{DevicesEdit, DevicesEdited};
pub use self::polling::{PollingEdit, with_defaults};
pub use self::rule::{RuleAction, RuleRequest};
pub use self::undo::PastEdit;
use crate::Error;
use crate::clock::Clock;
use crate::cluster::Cluster;
use crate::collect::Collector;
use crate::collected::SharedCollected;
use crate::event_log::EventLog;
use crate::handles::Handles;
use crate::inventory::SharedInventory;
use crate::job::JobCompiler;
use crate::problems::Problems;
use crate::replication::Replication;
use crate::schedule::Schedule;

/// An edit of a node or a network. What is `None` stays as it is, or takes its default in a new one.
#[derive(Clone, Debug, Default)]
pub struct DeviceEdit {
    pub name: Option<String>,
    pub host: Option<String>,
    pub site: Option<String>,
    /// Only nodes have an icon.
    pub icon: Option<String>,
    pub description: Option<String>,
    /// These take the place of all that were stored.
    pub tags: Option<Tags>,
    /// An empty one lets the agent's own show.
    pub location: Option<String>,
    pub x: Option<i32>,
    pub y: Option<i32>,
    pub snmp: SnmpEdit,
    /// A new node gets no ping polling.
    pub skips_ping: bool,
    /// A node's entry in the list of networks follows its new name and SNMP settings.
    pub is_of_both_listings: bool,
}

/// What an edit gave, with anything about it that its caller may not expect.
#[derive(Clone, Debug)]
pub struct Edited<T, Number = EditNumber> {
    pub item: T,
    /// It is an `Option` where a call may make no edit.
    pub edit: Number,
    pub notes: Vec<Text>,
}

impl<T> Edited<T> {
    fn new(item: T, edit: EditNumber) -> Edited<T> {
        let notes = Vec::new();
        Edited { item, edit, notes }
    }
}

#[derive(Default)]
struct Applied {
    /// The changed fields, by the names of the tools' arguments.
    changed: Vec<Text>,
    /// What was measured before was measured on another device.
    moved: bool,
    notes: Vec<Text>,
}

impl Applied {
    fn set<T: PartialEq>(&mut self, name: &'static str, field: &mut T, value: Option<T>) -> bool {
        let Some(value) = value.filter(|value| value != field) else {
            return false;
        };
        *field = value;
        self.changed.push(catalogue::field(name));
        true
    }

    fn set_text(
        &mut self,
        name: &'static str,
        field: &mut String,
        value: Option<String>,
        valid: fn(&'static str, &str) -> Result<String, Invalid>,
    ) -> Result<bool, Invalid> {
        let value = value.map(|text| valid(name, &text)).transpose()?;
        Ok(self.set(name, field, value))
    }

    fn summary(&self) -> Text {
        if self.changed.is_empty() {
            catalogue::no_change()
        } else {
            Text::list(self.changed.iter().cloned())
        }
    }
}

pub struct Editor {
    site: String,
    clock: Clock,
    store: Store,
    prober: Arc<Prober>,
    events: EventLog,
    inventory: Arc<SharedInventory>,
    collected: Arc<SharedCollected>,
    schedule: Arc<Schedule>,
    jobs: Arc<JobCompiler>,
    cluster: Arc<Cluster>,
    collector: Arc<Collector>,
    problems: Arc<Problems>,
    replication: Arc<Replication>,
}

impl Editor {
    pub(crate) fn new(
        handles: &Handles,
        cluster: &Arc<Cluster>,
        collector: &Arc<Collector>,
        problems: &Arc<Problems>,
        replication: &Arc<Replication>,
    ) -> Arc<Editor> {
        Arc::new(Editor {
            site: handles.site.clone(),
            clock: handles.clock.clone(),
            store: handles.store.clone(),
            prober: handles.prober.clone(),
            events: handles.events.clone(),
            inventory: handles.inventory.clone(),
            collected: handles.collected.clone(),
            schedule: handles.schedule.clone(),
            jobs: handles.jobs.clone(),
            cluster: cluster.clone(),
            collector: collector.clone(),
            problems: problems.clone(),
            replication: replication.clone(),
        })
    }

    /// Takes the lock on edits, for a service that plans an edit of its own.
    pub(crate) async fn begin_edit(&self) -> Result<tokio::sync::MutexGuard<'_, ()>, Error> {
        self.replication.begin_edit().await
    }

    /// Returns why a device at this address could not be probed, as far as is known without a look-up.
    fn obstacle(&self, host: &str, snmp: &SnmpSettings) -> Option<Text> {
        match self.prober.policy().permit(host.parse().ok()?) {
            Err(refusal) => Some(catalogue::will_not_be_polled(&refusal)),
            Ok(_) if snmp.login.is_none() => None,
            Ok(target) => Some(self.prober.snmp_access(snmp, target).err()?.to_text()),
        }
    }
}

pub(crate) fn new_id() -> u64 {
    fastrand::u64(..)
}

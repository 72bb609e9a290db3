//! Changes to the inventory. Each is committed together with an event that names its caller and
//! the fields that changed, never their values, and only then takes effect. This service owns no state.

mod acknowledge;
mod bulk;
mod maintenance;
mod network;
mod node;
mod note;
mod place;
mod polling;

use std::sync::Arc;

use net_model::{
    Aliases, DeviceId, EventKind, EventLevel, Invalid, SnmpEdit, SnmpLogin, SnmpSettings,
    valid_host, valid_name, valid_text,
};
use net_store::Change;

pub use self::bulk::{BulkEdit, Planning};
pub use self::node::DEFAULT_ICON;
pub use self::polling::PollingEdit;
pub(crate) use self::polling::with_defaults;
use crate::clock::Clock;
use crate::cluster::Cluster;
use crate::collect::Collector;
use crate::event_log::EventLog;
use crate::handles::Handles;
use crate::inventory::DEFAULT_POSITION;
use crate::inventory::SharedInventory;
use crate::job::JobCompiler;
use crate::replication::Replication;
use crate::schedule::Schedule;
use crate::surveys::SharedSurveys;
use crate::{Error, KnownTarget};
use net_probe::Prober;
use net_store::Store;

/// For a node or a network. What is `None` stays as it is, or takes its default in a new one.
#[derive(Clone, Debug, Default)]
pub struct DeviceEdit {
    pub name: Option<String>,
    pub host: Option<String>,
    pub site: Option<String>,
    /// Only nodes have one.
    pub icon: Option<String>,
    pub description: Option<String>,
    pub x: Option<i32>,
    pub y: Option<i32>,
    pub snmp: SnmpEdit,
}

/// What an edit gave, with anything about it that its caller may not expect.
#[derive(Clone, Debug)]
pub struct Edited<T> {
    pub item: T,
    pub notes: Vec<String>,
}

/// The fields that nodes and networks share.
struct Fields<'a> {
    name: &'a mut String,
    host: &'a mut String,
    site: &'a mut String,
    description: &'a mut String,
    position: [&'a mut i32; 2],
    snmp: &'a mut SnmpSettings,
}

#[derive(Default)]
struct Applied {
    /// By the names of the tools' arguments.
    changed: Vec<&'static str>,
    /// What was measured before was measured on another device.
    moved: bool,
    notes: Vec<String>,
}

impl Applied {
    fn set<T: PartialEq>(&mut self, name: &'static str, field: &mut T, value: Option<T>) -> bool {
        let Some(value) = value.filter(|value| value != field) else {
            return false;
        };
        *field = value;
        self.changed.push(name);
        true
    }

    fn summary(&self) -> String {
        if self.changed.is_empty() {
            "no change".to_owned()
        } else {
            self.changed.join(", ")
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
    surveys: Arc<SharedSurveys>,
    schedule: Arc<Schedule>,
    jobs: Arc<JobCompiler>,
    cluster: Arc<Cluster>,
    collector: Arc<Collector>,
    replication: Arc<Replication>,
}

impl Editor {
    pub(crate) fn new(
        handles: &Handles,
        cluster: &Arc<Cluster>,
        collector: &Arc<Collector>,
        replication: &Arc<Replication>,
    ) -> Arc<Editor> {
        Arc::new(Editor {
            site: handles.site.clone(),
            clock: handles.clock.clone(),
            store: handles.store.clone(),
            prober: handles.prober.clone(),
            events: handles.events.clone(),
            inventory: handles.inventory.clone(),
            surveys: handles.surveys.clone(),
            schedule: handles.schedule.clone(),
            jobs: handles.jobs.clone(),
            cluster: cluster.clone(),
            collector: collector.clone(),
            replication: replication.clone(),
        })
    }

    fn apply(&self, edit: DeviceEdit, fields: Fields) -> Result<Applied, Invalid> {
        let mut applied = Applied::default();
        applied.set(
            "name",
            fields.name,
            edit.name
                .map(|name| valid_name("name", &name))
                .transpose()?,
        );
        applied.moved = applied.set(
            "ip",
            fields.host,
            edit.host.map(|host| valid_host("ip", &host)).transpose()?,
        ) | applied.set(
            "site",
            fields.site,
            edit.site
                .map(|site| valid_name("site", &site))
                .transpose()?,
        );
        applied.set(
            "description",
            fields.description,
            edit.description
                .map(|text| valid_text("description", text))
                .transpose()?,
        );
        let [x, y] = fields.position;
        applied.set("x", x, edit.x);
        applied.set("y", y, edit.y);
        for (argument, text) in [("name", &fields.name), ("ip", &fields.host)] {
            if text.is_empty() {
                return Err(Invalid::new(argument, "it is required"));
            }
        }

        if let Some(name) = &edit.snmp.credential {
            self.check_profile(name)?;
        }
        let snmp = edit.snmp.apply(fields.snmp, applied.moved)?;
        if let Some(SnmpLogin::Own { user, secret, .. }) = &snmp.settings.login {
            valid_text("user", user.clone())?;
            valid_text(
                if user.is_empty() {
                    "community"
                } else {
                    "password"
                },
                secret.expose().to_owned(),
            )?;
        }
        applied.set("SNMP settings", fields.snmp, Some(snmp.settings));
        if snmp.dropped_login {
            applied.notes.push("the SNMP credentials were dropped, since the address, port or mode changed; give them again".to_owned());
        }

        if *fields.site != self.site {
            if !self.store.is_shared() {
                applied
                    .notes
                    .push(format!("this monitor polls only the site {}", self.site));
            } else if self
                .cluster
                .members()
                .iter()
                .all(|member| member.lease.site != *fields.site)
            {
                applied.notes.push(format!(
                    "no monitor is running at the site {}, so nothing polls it yet",
                    fields.site
                ));
            }
        } else if let Ok(address) = fields.host.parse() {
            match self.prober.policy().permit(address) {
                Err(refusal) => applied
                    .notes
                    .push(format!("it will not be polled: {refusal}")),
                Ok(target) if fields.snmp.login.is_some() => applied.notes.extend(
                    self.prober
                        .snmp_access(fields.snmp, target)
                        .err()
                        .map(|refusal| refusal.to_string()),
                ),
                Ok(_) => {}
            }
        }
        Ok(applied)
    }

    fn check_profile(&self, name: &str) -> Result<(), Invalid> {
        let known: Vec<_> = self
            .prober
            .profiles()
            .iter()
            .map(|profile| profile.name.as_str())
            .collect();
        if known.contains(&name) {
            return Ok(());
        }
        // The name is not repeated, since a community is easily given here by mistake.
        let choice = if known.is_empty() {
            "none".to_owned()
        } else {
            known.join(", ")
        };
        Err(Invalid::new(
            "credential",
            format!("network-mcp.toml has no such profile; it has {choice}"),
        ))
    }

    pub(crate) fn write_event(
        &self,
        caller: &str,
        node: Option<DeviceId>,
        name: &str,
        text: &str,
    ) -> Change {
        Change::AddEvent(self.events.event(
            EventKind::Mcp,
            EventLevel::Info,
            node,
            name,
            format!("{text}, by {caller}"),
        ))
    }

    /// As [`Editor::write_event`]. It keeps a former name and host, by which the logs' older rows
    /// are found.
    fn update_event(
        &self,
        caller: &str,
        node: Option<DeviceId>,
        former: [&str; 2],
        [name, host]: [&str; 2],
        text: &str,
    ) -> Change {
        let mut change = self.write_event(caller, node, name, text);
        if let Change::AddEvent(event) = &mut change
            && former != [name, host]
        {
            event.subject = Aliases::rename_subject(former);
        }
        change
    }

    pub(crate) async fn commit(&self, changes: Vec<Change>) -> Result<(), Error> {
        self.store.commit(changes).await.map_err(Error::NotSaved)
    }

    /// Logs a write that was made elsewhere than in the store, such as on a device.
    pub async fn log_write(&self, caller: &str, target: Option<&KnownTarget>, text: &str) {
        let (node, name) = target.map_or((None, ""), |target| (target.node, &target.name));
        if let Err(error) = self
            .store
            .commit(vec![self.write_event(caller, node, name, text)])
            .await
        {
            tracing::warn!("{text:?}, by {caller}, is not in the event log: {error}");
        }
    }
}

pub(crate) fn new_id() -> u64 {
    fastrand::u64(..)
}

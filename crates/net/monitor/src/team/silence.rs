//! A site that has devices and no live monitor. Nothing is known of its nodes, and that is a problem.
//!
//! Their states are `unknown` only in memory, so each monitor concludes that for itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use net_model::{
    ConditionId, Device, DeviceId, Event, EventKind, EventLevel, Network, PollingStatus, State,
};

use crate::conditions::Condition;
use crate::ports::with_reading;
use crate::{Monitor, Problem, Subject};

#[derive(Default)]
pub(crate) struct Silences {
    /// Since when each has been silent, if it ever had a monitor.
    sites: BTreeMap<String, Option<Timestamp>>,
    /// The sites with devices, as of that edition of the inventory.
    inhabited: (Option<u64>, BTreeSet<String>),
}

impl Silences {
    pub(super) fn covers(&self, site: &str) -> bool {
        self.sites.contains_key(site)
    }
}

const PREFIX: &str = "site ";

impl Monitor {
    pub(super) fn note_silences(&self) {
        let edition = Some(self.edition.load(Ordering::Acquire));
        if self.team.silences.lock().inhabited.0 != edition {
            let sites = self.sites();
            self.team.silences.lock().inhabited = (edition, sites);
        }
        let Some(members) = self
            .team
            .roster
            .lock()
            .as_ref()
            .map(|roster| roster.all().to_vec())
        else {
            return;
        };
        let inventory = &mut *self.inventory.lock();
        let mut silences = self.team.silences.lock();
        let silent_since = |site: &String| {
            let ends: Option<Vec<_>> = members
                .iter()
                .filter(|it| it.lease.site == *site)
                .map(|it| it.expired)
                .collect();
            Some((site.clone(), ends?.into_iter().max()))
        };
        let sites: BTreeMap<_, _> = silences
            .inhabited
            .1
            .iter()
            .filter(|site| *site != self.site())
            .filter_map(silent_since)
            .collect();
        let before = std::mem::replace(&mut silences.sites, sites);
        if before.keys().any(|site| !silences.covers(site)) {
            // The store has the states that were hidden.
            self.store.lose_track();
        }
        // One monitor tells of it, and none that has only just started.
        let first_alive = members.iter().find(|it| it.expired.is_none());
        if self.is_started() && first_alive.is_some_and(|it| it.id == self.store.member_id()) {
            let is_news = |(site, since): &(&String, &Option<Timestamp>)| {
                since.is_some() && !before.contains_key(*site)
            };
            for (site, _) in silences.sites.iter().filter(is_news) {
                let text = format!("the site {site} has no monitor, so its nodes are unknown");
                self.store.log(Event {
                    site: site.clone(),
                    ..self.event(EventKind::System, EventLevel::High, None, "", text)
                });
            }
        }
        if silences.sites.keys().all(|site| before.contains_key(site)) {
            return;
        }
        for entry in inventory.pollings.values_mut() {
            let node = inventory.nodes.get(entry.job.polling.node);
            if let Some(since) = node.and_then(|node| silences.sites.get(&node.site)) {
                entry.status = Arc::new(PollingStatus {
                    since: *since,
                    polled: entry.status.polled,
                    ..entry.job.blank_status(&entry.status)
                });
            }
        }
    }

    /// At a silent site, the stored states of its ports are not how they are now.
    pub(crate) fn unless_silent(&self, network: Arc<Network>) -> Arc<Network> {
        if !self.is_site_silent(&network.site) {
            return network;
        }
        let error = format!("no monitor is running at the site {}", network.site);
        Arc::new(with_reading(&network, Err(error)))
    }

    pub(crate) fn silent_sites(&self) -> Vec<Problem> {
        let sites = self.team.silences.lock().sites.clone();
        let problem = |(site, since): (String, _)| {
            let remedy = format!(
                "its nodes are unknown; start `network-mcp serve --site {site}` with this database"
            );
            let name = "no monitor is running there";
            let condition = Condition {
                since,
                ..Condition::new(ConditionId::DEVICE_SILENT, name, &remedy, State::High)
            };
            let inventory = self.inventory.lock();
            let nodes = inventory.nodes.iter().filter(|node| node.site == site);
            Some(Problem {
                reason: format!("{name}, so {remedy}"),
                affected: nodes.cloned().map(Device::Node).collect(),
                ..Problem::of_stand_in(Subject::Site, &site, vec![condition])?
            })
        };
        sites.into_iter().filter_map(problem).collect()
    }

    pub(crate) fn is_site_silent(&self, site: &str) -> bool {
        self.team.silences.lock().covers(site)
    }

    /// Whether the site that an incident is about is still silent. `None` if it is about a device,
    /// or about a site that has none left, which is then gone like any removed device.
    pub(crate) fn is_still_silent(&self, device: DeviceId, name: &str) -> Option<bool> {
        let site = name
            .strip_prefix(PREFIX)
            .filter(|site| device == Subject::Site.id_at(site))?;
        let silences = self.team.silences.lock();
        let is_inhabited = silences.inhabited.1.contains(site);
        is_inhabited.then(|| silences.covers(site))
    }
}

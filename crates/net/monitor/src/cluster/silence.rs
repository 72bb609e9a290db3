//! A site that has devices and no live monitor. Nothing is known of its nodes, and that is a problem.
//!
//! Their states are `unknown` only in memory, so each monitor concludes that for itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use net_model::{Event, EventKind, EventLevel, PollingStatus};
use net_text::catalogue;

use super::Cluster;

#[derive(Default)]
pub(super) struct Silences {
    /// The silent sites, each with the end of its last lease, if it ever had a monitor.
    sites: BTreeMap<String, Option<Timestamp>>,
    /// The sites with devices, as of that edition of the inventory.
    inhabited: (Option<u64>, BTreeSet<String>),
}

impl Silences {
    fn covers(&self, site: &str) -> bool {
        self.sites.contains_key(site)
    }
}

impl Cluster {
    /// A monitor that has only just started must not `announce` what it finds.
    pub(crate) fn note_silences(&self, announce: bool) {
        let edition = Some(self.inventory.edition());
        if self.silences.lock().inhabited.0 != edition {
            let sites = self.inventory.sites();
            self.silences.lock().inhabited = (edition, sites);
        }
        let Some(members) = self
            .roster
            .lock()
            .as_ref()
            .map(|roster| roster.all().to_vec())
        else {
            return;
        };
        let inventory = &mut *self.inventory.lock();
        let mut silences = self.silences.lock();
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
            .filter(|site| **site != self.site)
            .filter_map(silent_since)
            .collect();
        let before = std::mem::replace(&mut silences.sites, sites);
        if before.keys().any(|site| !silences.covers(site)) {
            // The store has the states that were hidden.
            self.store.lose_track();
        }
        // Only one monitor logs it.
        let first_alive = members.iter().find(|it| it.expired.is_none());
        if announce && first_alive.map(|it| it.id) == self.leases.own_id() {
            let is_new = |(site, since): &(&String, &Option<Timestamp>)| {
                since.is_some() && !before.contains_key(*site)
            };
            for (site, _) in silences.sites.iter().filter(is_new) {
                let text = catalogue::site_lost_monitor(site);
                self.store.log(Event {
                    site: site.clone(),
                    ..self
                        .events
                        .event(EventKind::System, EventLevel::High, None, "", text)
                });
            }
        }
        if silences.sites.keys().all(|site| before.contains_key(site)) {
            return;
        }
        for entry in inventory.pollings.values_mut() {
            let node = inventory.devices.get(entry.job.polling.node);
            if let Some(since) = node.and_then(|node| silences.sites.get(&node.site)) {
                entry.status = Arc::new(PollingStatus {
                    since: *since,
                    polled: entry.status.polled,
                    ..entry.job.blank_status(&entry.status)
                });
            }
        }
    }

    /// Each site comes with the time since when it is silent, if it ever had a monitor.
    pub fn silent_sites(&self) -> BTreeMap<String, Option<Timestamp>> {
        self.silences.lock().sites.clone()
    }

    pub(crate) fn is_inhabited(&self, site: &str) -> bool {
        self.silences.lock().inhabited.1.contains(site)
    }

    pub fn is_site_silent(&self, site: &str) -> bool {
        self.silences.lock().covers(site)
    }
}

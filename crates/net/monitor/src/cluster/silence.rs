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
    /// The sites with devices, as of `edition` of the inventory.
    inhabited: BTreeSet<String>,
    edition: Option<u64>,
}

impl Cluster {
    /// A monitor that has only just started must not `announce` what it finds.
    pub(crate) fn note_silences(&self, announce: bool) {
        let edition = Some(self.inventory.edition());
        let is_outdated = self.silences.lock().edition != edition;
        let inhabited = is_outdated.then(|| self.inventory.sites());
        let Some(members) = self.roster.lock().as_ref().map(|it| it.all().to_vec()) else {
            return;
        };
        let inventory = &mut *self.inventory.lock();
        let mut silences = self.silences.lock();
        if let Some(sites) = inhabited {
            (silences.edition, silences.inhabited) = (edition, sites);
        }
        let silent_since = |site: &String| {
            let there = members.iter().filter(|it| it.lease.site == *site);
            let ends: Option<Vec<_>> = there.map(|it| it.expired).collect();
            Some((site.clone(), ends?.into_iter().max()))
        };
        let others = silences.inhabited.iter().filter(|it| **it != self.site);
        let sites = others.filter_map(silent_since).collect();
        let before = std::mem::replace(&mut silences.sites, sites);
        if before.keys().any(|site| !silences.sites.contains_key(site)) {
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
                let (site, text) = (site.clone(), catalogue::site_lost_monitor(site));
                let event = (self.events).event(EventKind::System, EventLevel::High, None, text);
                self.store.log(Event { site, ..event });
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
    pub(crate) fn silent_sites(&self) -> BTreeMap<String, Option<Timestamp>> {
        self.silences.lock().sites.clone()
    }

    pub(crate) fn is_inhabited(&self, site: &str) -> bool {
        self.silences.lock().inhabited.contains(site)
    }

    pub(crate) fn is_site_silent(&self, site: &str) -> bool {
        self.silences.lock().sites.contains_key(site)
    }
}

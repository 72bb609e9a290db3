//! Every answer that a tool or a page gives, once.
//!
//! A [`Query`] answers from the monitor's memory, from the store, or by probing now. Its callers
//! only render those answers, and never see the store or the prober. It knows neither MCP nor HTML.
//!
//! A method that "may block" can take long at a large site, so call it only where blocking is allowed.

mod addresses;
mod alerts;
mod availability;
mod certificates;
mod changes;
mod details;
mod gauges;
mod health;
mod history;
mod identity;
mod interfaces;
mod inventory;
mod links;
mod live;
mod locate;
mod logs;
mod lookup;
mod mibs;
mod overview;
mod pattern;
mod ranking;
mod report;
mod rules;
mod selection;
mod status;
mod tags;
mod trends;

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use net_diagnose::Topology;
use net_monitor::{Discovery, Editor, Monitor, SharedInventory};
use net_store::Store;

pub use addresses::{IpFacts, MacFacts, SiteAddresses};
pub use alerts::{Alert, AlertRequest, Alerts, ChannelSummary};
pub use availability::{Availabilities, Availability};
pub use certificates::WatchedServer;
pub use changes::{ChangeQuery, Changes};
pub use details::{DeviceDetails, MaintenanceWindow};
pub use gauges::GaugeRequest;
pub use health::{Components, DeviceComponent, HealthRequest};
pub use history::{Histories, HistoryRequest};
pub use identity::{DeviceIdentity, Identities};
pub use interfaces::{BusyPort, DeviceInterface, Interfaces, Sort};
pub use inventory::{DeviceFilter, PollingFilter};
pub use links::Links;
pub use live::*;
pub use locate::{Located, Unlocated};
pub use logs::{LogFilter, LogPage, LogPaging};
pub use lookup::{GeoIp, GeoIpError, Geolocation, Lookup, Place};
pub use net_diagnose::Trends;
pub use net_model::{AlertKind, AlertState, DeliveryState};
pub use net_monitor::{Acknowledged, Acknowledging, Error, RuleAction, RuleRequest, RuleTally};
pub use net_store::{Acknowledgement, Delivered, Sample};
pub use overview::{MOST_DRAWN, MOST_HIGHLIGHTS, MapItem, Overview, SiteMap};
pub use pattern::Pattern;
pub use ranking::{RankedPort, Ranking};
pub use report::*;
pub use rules::{RuleOutcome, RuleView};
pub use status::{Status, Vitals};
pub use tags::{TagPollingView, TagView};

pub struct Query {
    monitor: Arc<Monitor>,
    lookup: Lookup,
    overviews: overview::Cache,
    trends: trends::Cache,
    reporting: tokio::sync::Semaphore,
}

impl Query {
    pub fn new(monitor: Arc<Monitor>, lookup: Lookup) -> Arc<Query> {
        Arc::new(Query {
            monitor,
            lookup,
            overviews: overview::Cache::default(),
            trends: trends::Cache::default(),
            reporting: tokio::sync::Semaphore::new(report::MOST_AT_ONCE),
        })
    }

    /// Returns the editor, to which callers pass their edits.
    pub fn edits(&self) -> &Arc<Editor> {
        &self.monitor.editor
    }

    /// The service that scans a subnet, and adopts the hosts that it found.
    pub fn discovery(&self) -> &Arc<Discovery> {
        &self.monitor.discovery
    }

    pub fn lookup(&self) -> &Lookup {
        &self.lookup
    }

    /// The site of this monitor.
    pub fn site(&self) -> &str {
        self.monitor.site()
    }

    /// This site, and those of the other monitors that share the store.
    pub fn monitored_sites(&self) -> BTreeSet<String> {
        let others = self.monitor.cluster.members().into_iter();
        others
            .map(|it| it.lease.site)
            .chain([self.site().to_owned()])
            .collect()
    }

    /// The name that tells this monitor from the others of its store.
    pub fn monitor_name(&self) -> &str {
        self.monitor.cluster.own_name()
    }

    /// The site, unless it is this monitor's, which answers leave unsaid.
    pub fn other_site<'a>(&self, site: &'a str) -> Option<&'a str> {
        (site != self.site()).then_some(site)
    }

    /// Finds devices and pollings in memory. Nothing that it offers changes them.
    pub fn inventory(&self) -> &SharedInventory {
        self.monitor.inventory()
    }

    fn topology(&self, site: &str) -> Arc<Topology> {
        self.monitor.topologies.topology(site)
    }

    fn store(&self) -> &Store {
        self.monitor.store()
    }

    fn now(&self) -> Timestamp {
        self.monitor.clock().now()
    }

    /// Runs the part of an answer that may block, on a thread of its own.
    async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Query) -> T + Send + 'static,
    ) -> T {
        let query = Arc::clone(self);
        let outcome = tokio::task::spawn_blocking(move || work(&query)).await;
        outcome.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }
}

//! The hosts that answer in a subnet.

use std::sync::Arc;

use net_diagnose::Topology;
use net_monitor::{Adoption, Scan, ScanError, ScanRequest};
use net_text::Text;
use tokio::time::Instant;

use crate::{Error, Query};

impl Query {
    /// Finds the hosts that answer, and stores nothing.
    pub async fn scan(
        &self,
        request: &ScanRequest,
        progress: &(dyn Fn(String) + Sync),
    ) -> Result<Scan, ScanError> {
        self.monitor.discovery().scan(request, progress).await
    }

    /// Monitors the new hosts of a scan.
    pub async fn adopt(
        &self,
        caller: &Text,
        scan: &Scan,
        deadline: Instant,
        progress: &(dyn Fn(String) + Sync),
    ) -> Result<Adoption, Error> {
        self.monitor
            .discovery()
            .adopt(caller, scan, deadline, progress)
            .await
    }

    /// The topology of this monitor's site, which names the addresses that a probe meets.
    pub async fn own_topology(self: &Arc<Self>) -> Arc<Topology> {
        self.compute(|query| query.monitor.topologies().topology(query.site()))
            .await
    }
}

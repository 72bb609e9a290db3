//! Finding hosts, adding them, and learning the paths that lead to them.

mod adopt;
mod equip;
mod neighbours;
mod overlap;
mod paths;
mod plan;
mod scan;
mod settle;
mod traces;

use std::num::NonZeroU32;
use std::time::Duration;

use net_probe::Pacer;

pub use self::adopt::{AddedHost, Adoption};
pub use self::scan::{FoundAgent, FoundHost, Scan, ScanError, ScanRequest};
use crate::Monitor;

#[derive(Clone, Copy, Debug)]
pub struct DiscoverySettings {
    /// Packets a second, of all scans and background traces together. `None` is no limit.
    pub rate: Option<NonZeroU32>,
    /// Between traces of a node. `None` is never.
    pub trace_interval: Option<Duration>,
}

impl Default for DiscoverySettings {
    fn default() -> DiscoverySettings {
        DiscoverySettings {
            rate: NonZeroU32::new(200),
            trace_interval: Some(Duration::from_secs(6 * 3600)),
        }
    }
}

pub(crate) struct Discovery {
    pacer: Pacer,
    trace_interval: Option<Duration>,
}

impl From<DiscoverySettings> for Discovery {
    fn from(settings: DiscoverySettings) -> Discovery {
        Discovery {
            pacer: Pacer::new(settings.rate),
            trace_interval: settings.trace_interval,
        }
    }
}

impl Monitor {
    /// It counts only before the monitor starts or scans.
    pub fn set_discovery(&self, settings: DiscoverySettings) {
        self.discovery.get_or_init(|| settings.into());
    }

    fn discovery(&self) -> &Discovery {
        self.discovery
            .get_or_init(|| DiscoverySettings::default().into())
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

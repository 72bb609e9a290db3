//! What runs all the time: it polls on schedule, keeps states, and writes both to the store.
//!
//! The [`Monitor`] holds the whole inventory in memory, so reading it costs no query. An edit is
//! committed to the store before anyone sees it. How to measure is left to `net-probe`, and how to
//! store to `net-store`. It knows nothing of MCP.

mod addresses;
mod agents;
mod alerts;
mod certificates;
mod changes;
mod clock;
mod collect;
mod conditions;
mod devices;
mod discovery;
mod edit;
mod error;
mod expect;
mod gaps;
mod history;
mod inventory;
mod maps;
mod monitor;
mod own_faults;
mod poll;
mod polling_names;
mod ports;
mod positions;
mod problems;
mod reach;
mod receive;
mod rescue;
mod resources;
mod schedule;
mod silence;
mod status;
mod surveys;
mod team;
mod unusual;
mod views;
mod vitals;
mod whereabouts;

pub use addresses::{ArpSettings, vendor};
pub use alerts::{AlertQueue, AlertSettings, AlertTiming};
pub use certificates::WatchedServer;
pub use changes::{ChangeQuery, Changes};
pub use collect::{CollectionSettings, InterfacesView};
pub use discovery::{
    AddedHost, Adoption, DiscoverySettings, FoundAgent, FoundHost, Scan, ScanError, ScanRequest,
};
pub use edit::{
    BulkEdit, DEFAULT_ICON, DEFAULT_POSITION, DeviceEdit, Edited, Planning, PollingEdit,
};
pub use error::Error;
pub use monitor::{Monitor, MonitorSettings};
pub use net_probe::{Destination, POLLING_TYPES, PollingType};
pub use problems::{Problem, Subject};
pub use receive::{BindError, ReceiverCounts, ReceiverSettings};
pub use resources::{ResourceSample, machine_name};
pub use status::Status;
pub use views::{KnownTarget, NodeView, PollingView};
pub use vitals::{Ailment, ProcessUsage, Workload};
pub use whereabouts::{GeoIp, GeoIpError, Place, Whereabouts};

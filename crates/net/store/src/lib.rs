//! The monitor's store, in SQLite or PostgreSQL. All SQL is here.
//!
//! It reads no clock for anything that it keeps: times come with the data, and `now` is passed in.
//! docs/network/storage.md says what is durable and what is kept.

mod acknowledgements;
mod additions;
mod addresses;
mod backup;
mod clock;
mod collected;
mod database;
mod deliveries;
mod devices;
mod error;
mod events;
mod format;
mod gaps;
mod gauges;
mod groups;
mod history;
mod incident_history;
mod incident_search;
mod incidents;
mod inventory;
mod journal;
mod links;
mod load;
mod logs;
mod maintenance;
mod marks;
mod metered;
mod migrate;
mod outbox;
mod queue;
mod restore;
mod retention;
mod rules;
mod series;
mod services;
mod shared;
mod space;
mod sql;
mod statuses;
mod store;
mod tokens;
mod undo;
mod upkeep;
mod writer;

pub use acknowledgements::Acknowledgement;
pub use additions::Additions;
pub use backup::BackupKind;
pub use clock::{ClockChange, Correction};
pub use collected::PackedPart;
pub use database::{Database, InvalidDatabase};
pub use deliveries::{Attempt, Delivered};
pub use error::{Fault, StoreError};
pub use events::{EventPage, EventQuery, EventSelection};
pub use format::FORMAT;
pub use gauges::{GaugeReader, GaugeTotals, Precision, Total, TotalsQuery, rollup_bytes_a_day};
pub use groups::{Groups, MembershipChanges};
pub use history::{OutageShare, Rollup, Sample, SeriesReader, StateRun, StateShare, Summary};
pub use incident_history::{Cause, IncidentRecord};
pub use incident_search::{
    IncidentHistory, IncidentOutline, IncidentQuery, IncidentStory, IncidentSubject,
};
pub use incidents::{Announcement, Audience, Incident, IncidentChange, Told};
pub use inventory::{Change, Inventory};
pub use logs::{LogKey, LogScan};
pub use outbox::{Delivery, Outgoing, Waiting};
pub use restore::CheckedCopy;
pub use retention::{Quota, Retention};
pub use shared::{Lease, Member, RemoteProbe, Scope, Updates};
pub use store::{Store, StoreHealth};
pub use undo::{
    Committed, ComponentEdit, JudgedEdit, LoggedEdit, NewEdit, RemovedDevice, Reversal, UndoTarget,
};

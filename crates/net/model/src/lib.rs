//! What the monitor is about: devices, pollings, states and secrets, with their pure rules.
//!
//! It does no I/O and reads no clock.

mod access;
mod address;
mod alert;
mod aliases;
mod certificate;
mod collected;
mod component;
mod concealer;
mod condition;
pub mod counters;
mod device;
mod edit;
mod event;
mod excerpt;
mod facts;
mod gauge;
mod go_duration;
mod health;
mod id;
mod interface;
mod interface_changes;
mod invalid;
mod link;
mod log;
mod maintenance;
mod maintenance_schedule;
mod masking;
mod measure;
mod membership;
mod news;
mod octet_samples;
mod pattern;
mod polling;
mod polling_kind;
mod remembered;
mod rule;
mod search;
mod secret;
mod secret_text;
mod series;
mod snmp;
mod snmp_edit;
mod state;
mod subject;
mod tag;
mod tag_polling;
mod text;
pub mod url_tokens;
mod values;
pub mod when;
mod word;
mod zone;

pub use access::{AccessRole, StoredToken};
pub use address::{
    InvalidMac, Mac, SeenAddress, address_from, global_unicast_from, is_global_unicast,
};
pub use alert::{AlertKind, AlertState, DeliveryState};
pub use aliases::Aliases;
pub use certificate::ServerCertificate;
pub use collected::{
    BridgePort, Collected, CollectedPart, Identity, Learned, Path, Peer, Shortfall, TableKind,
    Tables,
};
pub use component::{Component, ComponentKind, ComponentReading, ComponentStatus, Usage};
pub use concealer::{CONCEALED, Concealer, SecretOwners};
pub use condition::{AgentStatus, Condition, Nature};
pub use device::{
    DEFAULT_ICON, DEFAULT_POSITION, DEFAULT_SITE, Device, DeviceKind, EDGE_OF_MAP, NetworkEntry,
};
pub use edit::{EditNumber, NumberedEdit, UNDO_PERIOD};
pub use event::{Event, EventKind, EventLevel};
pub use excerpt::{first_of, names_of, some_of};
pub use facts::{DeviceFacts, Role};
pub use gauge::{Gauge, GaugeReading, GaugeSet};
pub use go_duration::GoDuration;
pub use health::{
    ComponentChange, FarEnd, FarStanding, HealthReading, Hold, KnownLink, Limits, LostComponent,
    Moment, PortReading, Removals, Tracked, TrackedPort,
};
pub use id::{ConditionId, DeviceId, InvalidId, PollingId, SeriesId, stable_id};
pub use interface::{
    Counters, Interface, InterfaceReading, InterfaceStatus, MAX_INTERFACES, MAX_INTERFACES_COUNTED,
    Tally,
};
pub use interface_changes::{InterfaceChanges, PortChange, Renumbering};
pub use invalid::{Invalid, valid_host, valid_location, valid_name, valid_text};
pub use link::{Link, LinkEnd, LinkSource};
pub use log::{Log, LogLine, Priority};
pub use maintenance::Maintenance;
pub use maintenance_schedule::{
    MaintenanceSchedule, MaintenanceTarget, Recurrence, Repeat, ScheduleId,
};
pub use masking::Masker;
pub use measure::{Alarming, Measure, Measures, Unit};
pub use membership::{GroupId, KeptCopy, Membership};
pub use news::News;
pub use octet_samples::OctetSamples;
pub use pattern::pattern;
pub use polling::{IF_INDEX, MISSING_KEYS, Measurement, Polling, PollingStatus, Verdict};
pub use polling_kind::PollingKind;
pub use remembered::{MAX_FORWARDING_ROWS, MAX_PEERS};
pub use rule::{DeviceRules, Rule, RuleKind, RuleScope, Rules};
pub use search::{folded, narrowed, natural_key, natural_order};
pub use secret::Secret;
pub use series::{Series, SeriesKey};
pub use snmp::{
    AuthProtocol, Charset, Credentials, PrivacyProtocol, Profile, SNMP_PORT, SnmpAccess, SnmpLogin,
    SnmpMode, SnmpSettings,
};
pub use snmp_edit::{EditedSnmp, SnmpEdit};
pub use state::{Level, State};
pub use subject::Subject;
pub use tag::{Tag, Tags};
pub use tag_polling::TagPolling;
pub use text::one_line;
pub use values::{Value, Values};
pub use word::UnknownWord;
pub use zone::Zone;

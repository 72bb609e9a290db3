//! Counts the datagrams that async-snmp's receiver cannot decode or authenticate. It tells of
//! most only in its log.

use std::sync::atomic::{AtomicU64, Ordering};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

#[derive(Default)]
pub(super) struct Unreadable(pub(super) AtomicU64);

impl Subscriber for Unreadable {
    /// Its other warnings, such as that for an inform's discovery, have no such field.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "async_snmp::notification"
            && *metadata.level() == Level::WARN
            && metadata.fields().field("error").is_some()
    }

    fn max_level_hint(&self) -> Option<tracing::level_filters::LevelFilter> {
        Some(Level::WARN.into())
    }

    fn event(&self, _: &Event<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}

//! Makes events with this monitor's site and the present time.

use net_model::{DeviceId, Event, EventKind, EventLevel};
use net_store::Store;
use net_text::Text;

use crate::clock::Clock;

#[derive(Clone)]
pub(crate) struct EventLog {
    site: String,
    clock: Clock,
    store: Store,
}

impl EventLog {
    pub(crate) fn new(site: String, clock: Clock, store: Store) -> EventLog {
        EventLog { site, clock, store }
    }

    pub(crate) fn event(
        &self,
        kind: EventKind,
        level: EventLevel,
        node: Option<DeviceId>,
        node_name: &str,
        text: Text,
    ) -> Event {
        Event {
            time: self.clock.now(),
            site: self.site.clone(),
            kind,
            level,
            node,
            node_name: node_name.to_owned(),
            subject: String::new(),
            text,
        }
    }

    pub(crate) fn log_system(&self, text: Text) {
        self.store
            .log(self.event(EventKind::System, EventLevel::Info, None, "", text));
    }
}

//! Makes events with this monitor's site and the present time.

use net_model::{Device, DeviceId, Event, EventKind, EventLevel};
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

    /// `subject` names the polling, port or address that the event is about.
    pub(crate) fn log(
        &self,
        kind: EventKind,
        level: EventLevel,
        device: Option<&Device>,
        subject: &str,
        text: Text,
    ) {
        let (id, name) = device.map_or((None, ""), |it| (Some(it.id), &it.name));
        let mut event = self.event(kind, level, id, name, text);
        event.subject = subject.to_owned();
        self.store.log(event);
    }

    pub(crate) fn log_system(&self, level: EventLevel, text: Text) {
        self.log(EventKind::System, level, None, "", text);
    }
}

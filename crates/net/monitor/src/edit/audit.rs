//! Who made an edit, and the events that say so.

use net_model::{Aliases, Device, DeviceId, Event, EventKind, EventLevel};
use net_text::{Text, catalogue};

use super::Editor;

pub(crate) struct Audit {
    pub(super) caller: Text,
    /// What was done, without who did it.
    pub(super) text: Text,
    pub(super) event: Event,
}

impl Audit {
    /// The event for a device that is now called `name`, and that had the `former` name and host. The
    /// logs' older rows are found by such events, which are looked for among those of this kind.
    pub(super) fn rename(&self, device: DeviceId, name: &str, former: [&str; 2]) -> Event {
        Event {
            kind: EventKind::Mcp,
            node: Some(device),
            node_name: name.to_owned(),
            subject: Aliases::rename_subject(former),
            ..self.event.clone()
        }
    }
}

impl Editor {
    pub(super) fn audit(&self, caller: &Text, device: Option<&Device>, text: Text) -> Audit {
        let logged = catalogue::edited_by(&text, caller);
        Audit {
            event: (self.events).event(EventKind::Mcp, EventLevel::Info, device, logged),
            caller: caller.clone(),
            text,
        }
    }

    pub(super) fn audit_import(&self, summary: Text) -> Audit {
        Audit {
            event: (self.events).event(EventKind::System, EventLevel::Info, None, summary.clone()),
            caller: catalogue::import_command(),
            text: summary,
        }
    }
}

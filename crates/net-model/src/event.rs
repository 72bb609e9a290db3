//! A line of the event log.

use jiff::Timestamp;

use crate::word::word_enum;
use crate::{NodeId, State};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub time: Timestamp,
    pub site: String,
    pub kind: EventKind,
    pub level: EventLevel,
    pub node: Option<NodeId>,
    /// The name that the node or network had then, or empty. An event outlives its subject.
    pub node_name: String,
    pub text: String,
}

word_enum! {
    EventKind {
        /// The monitor started, stopped or had trouble of its own.
        System = "system",
        /// A polling or a port changed its state.
        Polling = "polling",
        /// A write through MCP.
        Mcp = "mcp",
        /// An IP address is new, or has another MAC address.
        ArpWatch = "arpwatch",
    }
}

word_enum! {
    EventLevel {
        Info = "info",
        Unknown = "unknown",
        Normal = "normal",
        Repair = "repair",
        Warn = "warn",
        Low = "low",
        High = "high",
    }
}

impl From<State> for EventLevel {
    fn from(state: State) -> EventLevel {
        match state {
            State::Unknown => EventLevel::Unknown,
            State::Normal => EventLevel::Normal,
            State::Repair => EventLevel::Repair,
            State::Warn => EventLevel::Warn,
            State::Low => EventLevel::Low,
            State::High => EventLevel::High,
        }
    }
}

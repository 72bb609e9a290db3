//! A condition is one thing that is wrong: a failing polling, a silent agent, a fault of the monitor.

use jiff::Timestamp;
use net_text::Text;
use serde::{Deserialize, Serialize};

use crate::{ConditionId, PollingId, State};

/// Incidents store these IDs, so their values are a part of the store's format.
impl ConditionId {
    /// The cause of all that goes unanswered while a device is silent.
    pub const DEVICE_SILENT: ConditionId = ConditionId(0);
    /// The cause of the SNMP requests that go unanswered while the device itself answers.
    pub const SNMP_SILENT: ConditionId = ConditionId(1);
    pub const AGENT: ConditionId = ConditionId(2);
    pub const STORE: ConditionId = ConditionId(3);
    pub const OWN_LINK: ConditionId = ConditionId(4);
    pub const SCHEDULER: ConditionId = ConditionId(5);
    pub const ALERT_CHANNEL: ConditionId = ConditionId(6);
}

impl From<PollingId> for ConditionId {
    fn from(PollingId(id): PollingId) -> ConditionId {
        ConditionId(id)
    }
}

/// Whether a device's SNMP agent can be read. The store keeps it as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentStatus {
    /// `warn` if the agent fails, `low` if its device answers no ping either, and `unknown` if the monitor could not ask.
    pub state: State,
    /// When it entered that state.
    pub since: Timestamp,
    /// Later with each change, also if the clock was set back.
    pub changed: Timestamp,
    /// Empty while it is `normal`.
    #[serde(serialize_with = "net_text::stored::serialize")]
    pub error: Text,
}

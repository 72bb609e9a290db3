//! A simulated device for tests that are not async.

use std::ops::Deref;

use net_sim::Device;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::executable::eventually;

/// Each has a runtime of its own, so that a busy one does not blur another's rates.
pub(crate) struct Simulated {
    device: Device,
    _runtime: Runtime,
}

impl Simulated {
    pub(crate) fn start(spec: &str) -> Simulated {
        Simulated::try_start(spec).unwrap()
    }

    /// Waits for the port that `spec` names to be free.
    pub(crate) fn restart(spec: &str) -> Simulated {
        eventually(|| Simulated::try_start(spec).ok())
    }

    fn try_start(spec: &str) -> Result<Simulated, impl std::fmt::Debug> {
        let _runtime = Runtime::new().unwrap();
        let started = _runtime.block_on(Device::start(spec));
        started.map(|device| Simulated { device, _runtime })
    }

    pub(crate) fn port(&self) -> u16 {
        self.snmp_address().unwrap().port()
    }

    /// The arguments that add it as the node or network `sw`.
    pub(crate) fn as_sw(&self, community: &str) -> Value {
        let ip = self.snmp_address().unwrap().ip();
        json!({ "name": "sw", "ip": ip, "snmp_port": self.port(), "community": community })
    }
}

impl Deref for Simulated {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

//! What a switch's ports add to the picture of a silent node.

use net_diagnose::Location;
use net_model::{Device, InterfaceStatus};

use crate::{Monitor, Problem};

/// The worst problems. Each costs a search of the forwarding tables.
const MOST_PORTS_SOUGHT: usize = 200;

impl Monitor {
    fn is_silent(&self, device: &Device) -> bool {
        self.reach(&self.inventory.lock(), device).is_silent()
    }

    /// By the switch's latest reading, which is newer than the topology's.
    pub fn is_port_down(&self, location: &Location<'_>) -> bool {
        let view = self.interfaces_of(location.switch.clone());
        let reading = view.reading.as_ref().filter(|_| !view.is_stale);
        let port = reading.and_then(|it| it.interface(location.if_index?));
        port.is_some_and(|it| it.status == InterfaceStatus::Down)
    }

    pub(crate) fn name_down_ports(&self, problems: &mut [Problem]) {
        let silent = problems.iter_mut().filter(|it| self.is_silent(&it.device));
        for problem in silent.take(MOST_PORTS_SOUGHT) {
            let topology = self.topology(problem.device.site());
            let macs = topology.macs_of(problem.device.id());
            let edge = macs
                .iter()
                .filter_map(|mac| topology.locate(*mac).into_iter().next())
                .find(|it| !it.is_uplink);
            if let Some(edge) = edge.filter(|it| self.is_port_down(it)) {
                let switch = edge.switch.name();
                problem.reason += &format!("; its port {} on {switch} is down", edge.port);
            }
        }
    }
}

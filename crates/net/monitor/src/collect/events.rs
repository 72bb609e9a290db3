//! The events that a reading of interfaces gives.

use net_model::counters::Restart;
use net_model::{
    Device, DeviceId, Event, EventKind, EventLevel, InterfaceChanges, InterfaceReading,
    InterfaceStatus, PortChange,
};
use tokio::time::Instant;

use super::Collector;
use crate::schedule::Work;

/// For each reading. A router can lose thousands of subinterfaces at once.
const MOST_PORT_EVENTS: usize = 200;

impl Collector {
    pub(super) fn log_changes(
        &self,
        device: &Device,
        agent: DeviceId,
        reading: &InterfaceReading,
        changes: &InterfaceChanges,
    ) {
        let log = |kind, level, subject: &str, text| {
            let event = self.events.event(
                kind,
                level,
                device.node().map(|node| node.id),
                device.name(),
                text,
            );
            self.store.log(Event {
                subject: subject.to_owned(),
                ..event
            });
        };
        if changes.restart == Some(Restart::Device) {
            let booted = reading.booted.unwrap_or(reading.read);
            let seconds = reading.read.duration_since(booted).as_secs();
            log(
                EventKind::Reboot,
                EventLevel::Warn,
                "",
                format!("the device or its SNMP agent restarted {seconds} s ago"),
            );
        }
        // `ports` logs a network's plain changes. By its next turn a port may have changed back.
        let is_network = device.network().is_some_and(|it| it.id == agent);
        if is_network && !changes.ports.is_empty() {
            self.schedule
                .hasten_to(Work::ReadPorts(agent), Instant::now());
        }
        let is_news = |change| change == PortChange::Flapped || !is_network;
        let ports = changes.ports.iter().filter(|(_, change)| is_news(*change));
        let mut ports =
            ports.filter_map(|(index, change)| Some((reading.interface(*index)?, change)));
        for (port, change) in ports.by_ref().take(MOST_PORT_EVENTS) {
            let (level, what) = match change {
                PortChange::WentUp => (EventLevel::Normal, "went up"),
                PortChange::WentDown if port.is_disabled => (EventLevel::Warn, "was shut down"),
                PortChange::WentDown => (EventLevel::Warn, "went down"),
                PortChange::Flapped if port.status == InterfaceStatus::Up => {
                    (EventLevel::Warn, "went down and up again")
                }
                PortChange::Flapped => (EventLevel::Warn, "went up and down again"),
            };
            log(
                EventKind::Port,
                level,
                &port.name,
                format!("port {} {what}", port.name),
            );
        }
        if let untold @ 1.. = ports.count() {
            log(
                EventKind::Port,
                EventLevel::Info,
                "",
                format!("{untold} more ports went up or down"),
            );
        }
    }
}

//! A device's components as they stand now. What a silent device once said is `unknown`.

use std::sync::Arc;

use jiff::Timestamp;
use net_diagnose::Reach;
use net_model::{
    Component, ComponentStatus, Device, DeviceFacts, DeviceId, HealthReading, Interface, State,
    TrackedPort,
};
use net_text::{Text, catalogue};

use super::Health;
use super::ports::Ports;

#[derive(Clone, Debug)]
pub struct HealthView {
    pub device: Arc<Device>,
    /// The components, in order of kind and name. One that is stale is `unknown`, with its last value.
    pub components: Vec<Component>,
    /// The time of the last reading, if any has succeeded.
    pub read: Option<Timestamp>,
    /// The reading no longer says how they are now.
    pub is_stale: bool,
    /// The reason why the reading is stale, partial or missing.
    pub error: Option<Text>,
}

impl Health {
    pub fn facts(&self, device: &Device) -> Arc<DeviceFacts> {
        let health = self.collected.of(device).health;
        let mut facts = Arc::clone(health.as_ref().map_or(&self.no_facts, |it| &it.facts));
        // Without credentials, a device may still have the role from its former address.
        if health.is_none()
            && let role @ Some(_) = self.collected.role(device)
        {
            Arc::make_mut(&mut facts).role = role;
        }
        if !device.location.is_empty() {
            Arc::make_mut(&mut facts).location = device.location.to_string();
        }
        facts
    }

    pub fn of(&self, device: Arc<Device>) -> HealthView {
        self.follow_rules_of(&device);
        let health = self.collected.health(&device).unwrap_or_default();
        let reach = self.collector.reach(&self.inventory.lock(), &device);
        let doubt = (device.agent()).and_then(|_| self.doubt(&device, &health, reach));
        let unknown = |mut component: Component, why: Option<&Text>| {
            if let Some(why) = why {
                (component.status, component.reason) = (ComponentStatus::Unknown, why.clone());
            }
            component
        };
        let parts = health.components.iter().map(|it| {
            let shortfall = health.error.as_ref().filter(|_| it.is_unread);
            unknown(it.shown(), doubt.as_ref().or(shortfall))
        });
        let mut components = Vec::from_iter(parts);
        if !health.ports.is_empty() {
            let doubt = self.doubt_of_ports(&device, reach);
            let reading = self.collected.of(&device).interfaces.unwrap_or_default();
            let ports = Ports::of(&reading);
            let with_value = |port: &TrackedPort| Component {
                value: (ports.named(&port.component.name)).and_then(Interface::utilization),
                ..unknown(port.shown(), doubt.as_ref())
            };
            components.extend(
                health
                    .ports
                    .iter()
                    .filter(|it| it.is_shown())
                    .map(with_value),
            );
        }
        HealthView {
            components,
            read: health.read,
            is_stale: doubt.is_some(),
            error: doubt.or_else(|| health.error.clone()),
            device,
        }
    }

    pub(crate) fn failing_devices(&self) -> Vec<DeviceId> {
        (self.collected).devices_where(|it| it.health.as_ref().is_some_and(|it| it.has_failure()))
    }

    /// The device's health, unless nothing will read it again.
    pub(crate) fn watched(&self, device: &Device) -> Option<Arc<HealthReading>> {
        let health = self.collected.health(device);
        health.filter(|_| !self.is_off_for(device))
    }

    /// Returns why the reading of the components no longer says how they are.
    pub(crate) fn doubt(
        &self,
        device: &Device,
        health: &HealthReading,
        reach: Reach,
    ) -> Option<Text> {
        if self.is_off_for(device) {
            return Some(catalogue::health_not_collected());
        }
        let is_old = self.age(device.id, health) > Some(self.oldest());
        // One failure may be a lost packet, and is soon tried again.
        self.silence(device, health.read, reach)
            .or_else(|| health.error.clone().filter(|_| health.failures > 1))
            .or_else(|| is_old.then(catalogue::health_is_old))
    }

    /// Returns why the verdicts on the ports no longer hold.
    pub(crate) fn doubt_of_ports(&self, device: &Device, reach: Reach) -> Option<Text> {
        if self.is_off_for(device) {
            return Some(catalogue::health_not_collected());
        }
        let reading = self.collected.of(device).interfaces;
        let is_old = reading.as_ref().is_none_or(|it| self.collector.is_old(it));
        self.silence(device, reading.map(|it| it.read), reach)
            .or_else(|| is_old.then(catalogue::health_is_old))
    }

    pub(super) fn is_off_for(&self, device: &Device) -> bool {
        self.settings.health_interval.is_none() && device.site == self.site
    }

    /// Returns why the device has given no answer since it was `read`, if it has been asked.
    pub(crate) fn silence(
        &self,
        device: &Device,
        read: Option<Timestamp>,
        reach: Reach,
    ) -> Option<Text> {
        if self.cluster.is_site_silent(&device.site) {
            return Some(catalogue::no_monitor_at(&device.site));
        }
        if reach.is_silent() && !reach.was_silent_at(read) {
            return Some(catalogue::health_of_silent_device());
        }
        let agent = self.collector.agent_status(device)?;
        (agent.state != State::Normal && read <= Some(agent.since)).then(|| agent.error.clone())
    }
}

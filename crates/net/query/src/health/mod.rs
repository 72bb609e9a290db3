//! The components of one device or of many, ranked.

mod words;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use net_model::{Component, ComponentKind, ComponentStatus, Device, GaugeSet, Limits, names_of};
use net_text::{Text, catalogue};

use self::words::StatusFilter;
pub(crate) use self::words::rule_kind;
use crate::{Error, Interfaces, Query};

/// Next month ends within this many days.
pub(crate) const SOON_IN_DAYS: u32 = 62;
const LEADING_COMPONENTS: usize = 3;
const MOST_FAILING_CHARTED: usize = 6;

/// Each member is as the user wrote it. One that is `None` selects everything.
pub struct HealthRequest {
    pub node: Option<String>,
    pub tag: Option<String>,
    pub kind: Option<String>,
    pub status: Option<String>,
}

#[derive(Clone)]
pub struct DeviceComponent {
    pub device: Arc<Device>,
    pub component: Component,
    /// The days until a disk is full or a supply is empty, if its trend is steady.
    pub full_in_days: Option<u32>,
    /// The limit of a rule that those days count to, in place of the end.
    pub full_at: Option<f64>,
    /// It is `false` if a rule turns the component off.
    pub is_watched: bool,
}

#[derive(Default)]
pub struct Components {
    /// The worst comes first.
    pub ranked: Vec<DeviceComponent>,
    /// How many of the wanted kinds have each status, whichever status was asked for.
    pub counts: BTreeMap<ComponentStatus, usize>,
    /// How many of the wanted kinds will soon be full or empty.
    pub filling: usize,
    /// How many components of each other kind fail on the selected devices.
    pub other_failing: BTreeMap<ComponentKind, usize>,
    /// How many selected devices report nothing of the wanted kinds.
    pub devices_without: usize,
    /// The time of the oldest reading.
    pub read: Option<Timestamp>,
    /// What the answer cannot tell, and why.
    pub note: Option<Text>,
}

impl DeviceComponent {
    pub fn is_filling(&self) -> bool {
        self.full_in_days.is_some_and(|days| days <= SOON_IN_DAYS)
    }

    fn has(&self, filter: StatusFilter) -> bool {
        match filter {
            StatusFilter::Is(status) => self.component.status == status,
            StatusFilter::Filling => self.is_filling(),
        }
    }

    /// The lowest rank leads. What will soon fail comes right after what does.
    fn rank(&self) -> impl Ord + use<> {
        use ComponentKind::{Battery, Cpu, Disk, Memory, Optical, Port, Supply};
        let Component { kind, value, .. } = self.component;
        let (urgency, days) = match self.component.status {
            ComponentStatus::Critical => (0, None),
            ComponentStatus::Warning => (1, None),
            ComponentStatus::Ok if self.is_filling() => (2, self.full_in_days),
            ComponentStatus::Unknown => (3, None),
            ComponentStatus::Ok => (4, None),
            ComponentStatus::Absent => (5, None),
        };
        // Shares of a capacity can be compared across kinds. Other units cannot.
        let (group, room) = match kind {
            Cpu | Memory | Disk | Port => (None, value.map(|used| 100.0 - used)),
            Supply | Battery => (None, value),
            Optical => (Some(kind), value),
            _ => (Some(kind), value.map(|it| -it)),
        };
        let room = room.map_or(i64::MAX, |it| (it * 1e3) as i64);
        (urgency, days, group, room)
    }
}

/// Says which devices have a stale, partial or missing reading, and why if there is only one.
fn note(devices: &[Arc<Device>], unread: &[(&Arc<Device>, Option<Text>)]) -> Option<Text> {
    let names = names_of(unread.iter().map(|(device, _)| *device)).unwrap_or_default();
    match (unread, devices) {
        ([], []) => Some(catalogue::no_device_selected()),
        ([], _) if devices.iter().all(|it| it.agent().is_none()) => {
            Some(catalogue::health_needs_credentials())
        }
        ([], _) => None,
        ([(_, error)], _) => Some(catalogue::no_current_reading(names).then(error.clone())),
        _ => Some(catalogue::no_current_reading(names)),
    }
}

impl Query {
    pub async fn health(self: &Arc<Self>, request: HealthRequest) -> Result<Components, Error> {
        let kinds = words::kinds(request.kind.as_deref())?;
        let status_filters = words::status_filters(request.status.as_deref())?;
        let has_trends = self.await_trends().await;
        let this = Arc::clone(self);
        self.compute(move |_| {
            let devices = this.select(request.node.as_deref(), request.tag.as_deref())?;
            let mut found = this.components(devices, &kinds);
            let tag = request.tag.clone().map(net_model::Tag::from);
            if let Some(tag) = tag {
                let asked = match &request.node {
                    Some(given) => vec![this.device(given)?],
                    None => this.inventory().devices(),
                };
                let notes = found
                    .note
                    .take()
                    .into_iter()
                    .chain(this.monitor.collected().unread_roles(&tag, &asked));
                found.note = notes.reduce(catalogue::then);
            }
            // Without the trends, a disk that is filling would pass for a steady one.
            let can_fill = |it: &DeviceComponent| {
                matches!(
                    it.component.kind,
                    ComponentKind::Disk | ComponentKind::Supply
                )
            };
            if !has_trends && found.ranked.iter().any(can_fill) {
                found.note = Some(catalogue::trends_not_read().then(found.note.take()));
            }
            if !status_filters.is_empty() {
                (found.ranked).retain(|it| status_filters.iter().any(|filter| it.has(*filter)));
            }
            Ok(found)
        })
        .await
    }

    /// Names the histories that say most about a device: those that fail, the first of a few kinds, and its busiest port.
    pub fn leading_gauges(self: &Arc<Self>, device: &Arc<Device>) -> Vec<(GaugeSet, String)> {
        use ComponentKind::{Battery, Cpu, Disk, Memory, Supply, Temperature};
        let mut measured = self.components(vec![Arc::clone(device)], &[]).ranked;
        measured.retain(|it| it.component.value.is_some());
        let first = |kind| measured.iter().find(|it| it.component.kind == kind);
        let components = [Cpu, Memory, Disk, Supply, Battery, Temperature]
            .into_iter()
            .filter_map(first);
        let failing = measured.iter().filter(|it| it.component.is_failing());
        let sound = components
            .take(LEADING_COMPONENTS)
            .filter(|it| !it.component.is_failing());
        let components = failing.take(MOST_FAILING_CHARTED).chain(sound);
        let ports = Interfaces {
            devices: vec![self.monitor.collector.interfaces_of(Arc::clone(device))],
        };
        let port = ports.busiest(1).into_iter().next();
        let gauge = |it: &DeviceComponent| match it.component.kind {
            ComponentKind::Port => (GaugeSet::Interfaces, it.component.name.clone()),
            _ => (GaugeSet::Components, it.component.gauge_name()),
        };
        let mut gauges = Vec::from_iter(components.map(gauge));
        let port = port.map(|it| (GaugeSet::Interfaces, it.name()));
        gauges.extend(port.filter(|it| !gauges.contains(it)));
        gauges
    }

    /// Ranks every device's components of these kinds, or of all if none is given. This may block.
    pub fn all_components(self: &Arc<Self>, kinds: &[ComponentKind]) -> Vec<DeviceComponent> {
        let mut devices = self.inventory().devices();
        devices.retain(|it| it.agent().is_some());
        self.components(devices, kinds).ranked
    }

    pub(crate) fn components(
        self: &Arc<Self>,
        devices: Vec<Arc<Device>>,
        kinds: &[ComponentKind],
    ) -> Components {
        let trends = self.latest_trends();
        let (mut found, mut unread) = (Components::default(), Vec::new());
        for device in &devices {
            if device.agent().is_none() {
                found.devices_without += 1;
                continue;
            }
            let view = self.monitor.health.of(Arc::clone(device));
            found.read = found.read.into_iter().chain(view.read).min();
            if view.error.is_some() || view.read.is_none() {
                unread.push((device, view.error));
            }
            let before = found.ranked.len();
            let (all, tags) = self.monitor.health.rules_and_tags(device);
            let rules = all.reaching(Some(device.id), &tags);
            for component in view.components {
                if kinds.is_empty() || kinds.contains(&component.kind) {
                    *found.counts.entry(component.status).or_default() += 1;
                    let limits = Limits::of(&rules, component.kind, &component.name);
                    let goal = component.value.and_then(|it| limits.ruled_ahead_of(it));
                    let days = trends.full_in_days(view.device.id, &component, goal);
                    found.ranked.push(DeviceComponent {
                        device: Arc::clone(&view.device),
                        full_in_days: days.map(|days| days.round() as u32),
                        full_at: days.and(goal),
                        is_watched: limits.is_enabled,
                        component,
                    });
                } else if component.is_failing() {
                    *found.other_failing.entry(component.kind).or_default() += 1;
                }
            }
            found.devices_without += usize::from(found.ranked.len() == before);
        }
        found.note = note(&devices, &unread);
        found.filling = found.ranked.iter().filter(|it| it.is_filling()).count();
        found.ranked.sort_by_cached_key(DeviceComponent::rank);
        found
    }
}

#[cfg(test)]
mod tests {
    use net_model::ComponentKind::*;
    use net_model::ComponentStatus::*;
    use net_model::DeviceId;

    use super::*;

    #[test]
    fn what_will_soon_fail_follows_what_does_and_the_least_room_leads() {
        let expected = [
            (Fan, Critical, None, None),
            (Disk, Warning, Some(91.0), None),
            (Disk, Ok, Some(60.0), Some(12)),
            (Disk, Ok, Some(85.0), Some(40)),
            (Disk, Unknown, Some(10.0), None),
            (Supply, Ok, Some(11.0), None),
            (Disk, Ok, Some(88.0), Some(300)),
            (Battery, Ok, Some(100.0), None),
            (Temperature, Ok, Some(60.0), None),
            (Temperature, Ok, Some(20.0), None),
            (Fan, Ok, Some(9000.0), None),
            (Power, Absent, None, None),
        ];
        let ranks = expected.map(|(kind, status, value, full_in_days)| {
            let found = DeviceComponent {
                device: Arc::new(Device::new(DeviceId(1), "", "a", "")),
                component: Component {
                    kind,
                    name: String::new(),
                    value,
                    usage: None,
                    status,
                    reason: Text::default(),
                    since: Timestamp::UNIX_EPOCH,
                },
                full_in_days,
                full_at: None,
                is_watched: true,
            };
            found.rank()
        });
        assert_eq!(ranks.windows(2).position(|it| it[0] >= it[1]), None);
    }
}

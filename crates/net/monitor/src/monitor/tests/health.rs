use net_model::{
    AlertKind as Kind, ComponentKind, ComponentReading, ComponentStatus, Device, DeviceFacts,
    Interface, InterfaceReading, InterfaceStatus, SnmpEdit,
};
use net_profile::{Plan, Profiles, Reading};
use tokio::sync::Semaphore;

use super::alerts::{alerting, told_in};
use super::*;
use crate::CollectionSettings;
use crate::health_reader::{Answers, HealthReader, Outcome};
use crate::schedule::{Part, Work};

const MINUTE: Duration = Duration::from_secs(60);
const SERVER: &str = "server";
const PEER: &str = "192.0.2.9";

#[derive(Default)]
pub(super) struct Agent {
    pub(super) role: Option<net_model::Role>,
    reading: Reading,
    is_silent: bool,
    readings: usize,
    discoveries: usize,
    packets: u32,
}

impl HealthReader for Script {
    fn read<'a>(
        &'a self,
        device: &'a Device,
        _: &'a Profiles,
        _: &'a mut Option<Plan>,
        permits: Option<&'a Semaphore>,
    ) -> Outcome<'a, Answers> {
        let outcome = self.host(&device.host, |Host { agent, .. }| {
            agent.readings += 1;
            agent.discoveries += usize::from(permits.is_some());
            (!agent.is_silent).then(|| Answers {
                facts: DeviceFacts {
                    role: agent.role,
                    ..DeviceFacts::default()
                },
                reading: agent.reading.clone(),
                profiles: 0,
            })
        });
        futures::future::ready(outcome.ok_or_else(|| Text::verbatim("no answer"))).boxed()
    }

    fn packets<'a>(
        &'a self,
        device: &'a Device,
        _: &'a [u32],
    ) -> Outcome<'a, Vec<[Option<u32>; 2]>> {
        let packets = self.host(&device.host, |it| it.agent.packets);
        futures::future::ok(vec![[Some(packets); 2]]).boxed()
    }
}

impl Script {
    fn agent<T>(&self, visit: impl FnOnce(&mut Agent) -> T) -> T {
        self.host(SERVER, |it| visit(&mut it.agent))
    }

    /// Gives the server these components, and no other.
    fn set(&self, values: &[(ComponentKind, &str, f64)]) {
        let reading = |(kind, name, value): &(ComponentKind, &str, f64)| ComponentReading {
            kind: *kind,
            name: (*name).to_owned(),
            row: String::new(),
            is_temporary: false,
            value: Some(*value),
            usage: None,
            status: ComponentStatus::Ok,
            reason: Text::default(),
        };
        self.agent(|it| it.reading.components = values.iter().map(reading).collect());
    }

    /// Gives the server one peer of each kind.
    fn set_peers(&self, status: ComponentStatus) {
        self.set(&[ComponentKind::Bgp, ComponentKind::Ospf].map(|kind| (kind, PEER, 0.0)));
        self.agent(|it| (it.reading.components.iter_mut()).for_each(|it| it.status = status));
    }

    fn fill_disks(&self, percent: f64) {
        self.set(&["/", "/var"].map(|name| (ComponentKind::Disk, name, percent)));
    }
}

/// Starts a monitor that reads only health, since the rest would send packets.
pub(super) async fn start(world: &World) -> (Monitor, Arc<Script>) {
    let collection = CollectionSettings {
        interface_interval: None,
        table_interval: None,
        ..CollectionSettings::default()
    };
    let mut settings = MonitorSettings {
        collection,
        ..alerting(30 * SECOND)
    };
    settings.arp.snmp_interval = None;
    let (monitor, script) = world.start(settings, None).await;
    monitor
        .collector
        .collect_soon(&monitor.inventory().devices());
    (monitor, script)
}

async fn with_server(world: &World) -> (Monitor, Arc<Script>) {
    let (monitor, script) = start(world).await;
    add_agent(&monitor, SERVER).await;
    (monitor, script)
}

pub(super) async fn add_agent(monitor: &Monitor, name: &str) {
    let edit = DeviceEdit {
        name: Some(name.to_owned()),
        host: Some(name.to_owned()),
        snmp: SnmpEdit {
            community: Some(net_model::Secret::new("public")),
            ..SnmpEdit::default()
        },
        ..DeviceEdit::default()
    };
    let kind = net_model::DeviceKind::Node;
    monitor
        .editor
        .put_device(&caller(), kind, None, edit)
        .await
        .unwrap();
}

fn server(monitor: &Monitor) -> Arc<Device> {
    monitor.inventory().device(SERVER).unwrap()
}

fn statuses(monitor: &Monitor) -> Vec<ComponentStatus> {
    let components = monitor.health.of(server(monitor)).components;
    components.iter().map(|it| it.status).collect()
}

#[tokio::test]
async fn a_busy_processor_is_told_after_fifteen_minutes_however_the_clock_is_set() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.set(&[(ComponentKind::Cpu, "CPU", 99.0)]);
    for hours in [24, -48] {
        assert_eq!(told_in(&monitor, 7 * MINUTE).await, []);
        *world.date.lock() += jiff::SignedDuration::from_hours(hours);
        assert_eq!(statuses(&monitor), [ComponentStatus::Ok]);
    }
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, [Kind::Failure]);
    script.set(&[(ComponentKind::Cpu, "CPU", 20.0)]);
    assert_eq!(told_in(&monitor, 4 * MINUTE).await, [Kind::Recovery]);
}

#[tokio::test]
async fn a_restart_tells_nothing_again_and_remembers_what_has_vanished() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(50.0);
    pass(SECOND).await;
    assert_eq!(statuses(&monitor), [ComponentStatus::Ok; 2]);
    let only_root = [(ComponentKind::Disk, "/", 50.0)];
    script.set(&only_root);
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, [Kind::Failure]);
    monitor.stop().await;

    *world.date.lock() += 60 * MINUTE;
    let (monitor, script) = start(&world).await;
    assert_eq!(statuses(&monitor), [ComponentStatus::Unknown; 2]);
    script.set(&only_root);
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, []);
    assert_eq!(state(&monitor, SERVER), State::Low);

    let caller = caller();
    let remove = |name| monitor.editor.remove_component(&caller, Some(SERVER), name);
    assert!(matches!(
        remove("/").await,
        Err(crate::Error::StillThere(_))
    ));
    let removal = remove("/var").await.unwrap().edit;
    assert_eq!(statuses(&monitor), [ComponentStatus::Ok]);
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, [Kind::Closed]);

    // The readings since have forgotten it, and the later ones keep it.
    let undo = async |edit| monitor.editor.undo(&caller, Some(edit), false).await;
    let undone = undo(removal).await.unwrap().edit;
    assert_eq!(told_in(&monitor, 10 * MINUTE).await, [Kind::Failure]);
    assert_eq!(statuses(&monitor).len(), 2);
    undo(undone).await.unwrap();
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, [Kind::Closed]);
    assert_eq!(statuses(&monitor), [ComponentStatus::Ok]);
}

#[tokio::test]
async fn the_components_of_a_silent_agent_are_unknown_and_neither_recover_nor_fail_again() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(97.0);
    assert_eq!(told_in(&monitor, 2 * MINUTE).await, [Kind::Failure]);
    script.agent(|it| it.is_silent = true);
    assert_eq!(told_in(&monitor, 4 * MINUTE).await, []);
    assert_eq!(statuses(&monitor), [ComponentStatus::Unknown; 2]);
    assert_eq!(told_in(&monitor, 10 * MINUTE).await, [Kind::Worse]);
    script.agent(|it| it.is_silent = false);
    assert_eq!(told_in(&monitor, 4 * MINUTE).await, [Kind::Better]);
    assert_eq!(statuses(&monitor), [ComponentStatus::Critical; 2]);
}

#[tokio::test]
async fn an_agent_that_hides_a_table_is_one_alert_and_nothing_has_vanished() {
    use ComponentKind::{Battery, Disk, Memory};
    use ComponentStatus::{Ok, Unknown};
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    let parts = [(Memory, "RAM", 5.0), (Disk, "/", 5.0), (Battery, "B", 9.0)];
    script.set(&parts);
    pass(MINUTE).await;
    for (shown, expected) in [
        (&parts[2..], [Unknown, Unknown, Ok]),
        (&parts[..2], [Ok, Ok, Unknown]),
    ] {
        script.set(shown);
        assert_eq!(told_in(&monitor, 12 * MINUTE).await, [Kind::Failure]);
        assert_eq!(statuses(&monitor), expected);
        script.set(&parts);
        assert_eq!(told_in(&monitor, 4 * MINUTE).await, [Kind::Recovery]);
    }
}

#[tokio::test]
async fn an_outage_of_a_device_is_one_alert_and_one_recovery() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(50.0);
    pass(MINUTE).await;
    script.take_down(SERVER);
    script.agent(|it| it.is_silent = true);
    assert_eq!(told_in(&monitor, 12 * MINUTE).await, [Kind::Failure]);
    script.bring_up(SERVER);
    script.agent(|it| it.is_silent = false);
    assert_eq!(told_in(&monitor, 5 * MINUTE).await, [Kind::Recovery]);
}

#[tokio::test]
async fn a_trap_is_followed_by_two_readings_and_a_storm_by_few_more() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(50.0);
    pass(SECOND).await;
    let id = server(&monitor).id;
    monitor.health.note_trap(id, false);
    pass(SECOND).await;
    // The agent has answered from its cache.
    script.fill_disks(97.0);
    pass(8 * SECOND).await;
    assert_eq!(script.agent(|it| it.readings), 3);
    assert_eq!(state(&monitor, SERVER), State::Low);

    script.agent(|it| (it.readings, it.discoveries) = (0, 0));
    for _ in 0..10 * 60 * 4 {
        monitor.health.note_trap(id, false);
        pass(STEP).await;
    }
    let (readings, discoveries) = script.agent(|it| (it.readings, it.discoveries));
    assert!((60..=90).contains(&readings), "{readings}");
    assert!((10..=16).contains(&discoveries), "{discoveries}");
}

#[tokio::test]
async fn a_port_fails_by_its_share_of_errors_and_not_by_their_number() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    let (id, mut errors) = (server(&monitor).id, 0);
    for (packets, expected) in [(100_000, &[][..]), (10_000, &[ComponentStatus::Warning])] {
        for _ in 0..18 {
            errors += 200;
            let mut port = Interface {
                name: "eth0".to_owned(),
                status: InterfaceStatus::Up,
                errors: Some(errors.into()),
                ..Interface::default()
            };
            port.counters.errors = [Some(errors), Some(0)];
            let reading = InterfaceReading::new(world.clock.now(), None, vec![port]);
            (monitor.collected()).put_interfaces(id, reading.into(), &Default::default());
            script.agent(|it| it.packets += packets);
            let judging = Work::Collect(id, Part::Ports);
            monitor.handles.schedule.run_after(judging, Duration::ZERO);
            pass(MINUTE).await;
        }
        assert_eq!(statuses(&monitor), expected);
    }
}

async fn with_peer(world: &World, router: &str) -> (Monitor, Arc<Script>) {
    let (monitor, script) = with_server(world).await;
    add_agent(&monitor, router).await;
    script.set_peers(ComponentStatus::Ok);
    assert_eq!(told_in(&monitor, 2 * MINUTE).await, []);
    (monitor, script)
}

#[tokio::test]
async fn a_router_that_dies_is_one_alert_and_its_sessions_get_time_to_return() {
    let world = World::new();
    let (monitor, script) = with_peer(&world, "router").await;
    // The session is with another of its addresses.
    let mut tables = net_model::Tables::default();
    tables.identity.addresses = [PEER.parse().unwrap()].into();
    let id = monitor.inventory().device("router").unwrap().id;
    (monitor.collected()).update(id, net_model::CollectedPart::Tables, |it| {
        it.tables = Some(tables.into());
    });
    monitor.topologies.remap().await;
    script.take_down("router");
    script.set_peers(ComponentStatus::Critical);
    assert_eq!(told_in(&monitor, 15 * MINUTE).await, [Kind::Failure]);
    assert_eq!(statuses(&monitor), [ComponentStatus::Critical; 2]);
    assert!(!state(&monitor, SERVER).is_failure());
    script.bring_up("router");
    assert_eq!(told_in(&monitor, 3 * MINUTE).await, [Kind::Recovery]);
    // The sessions have stayed down.
    assert_eq!(told_in(&monitor, 6 * MINUTE).await, [Kind::Failure]);
    assert_eq!(state(&monitor, SERVER), State::Low);
}

#[tokio::test]
async fn a_session_is_told_if_its_router_answers_or_has_long_ignored_pings() {
    let world = World::new();
    let (monitor, script) = with_peer(&world, PEER).await;
    for ignores_pings in [false, true] {
        if ignores_pings {
            script.take_down(PEER);
            assert_eq!(told_in(&monitor, 15 * MINUTE).await, [Kind::Failure]);
        }
        script.set_peers(ComponentStatus::Critical);
        assert_eq!(told_in(&monitor, 4 * MINUTE).await, [Kind::Failure]);
        script.set_peers(ComponentStatus::Ok);
        assert_eq!(told_in(&monitor, 4 * MINUTE).await, [Kind::Recovery]);
    }
}

#[tokio::test]
async fn a_channel_that_selects_a_kind_of_component_is_told_only_of_that() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    let mut alerts = alerting(30 * SECOND).alerts;
    alerts.channels[0].selection.kinds = vec!["supply"];
    monitor.set_alerts(alerts);
    let told = async |toner| {
        let disk = (ComponentKind::Disk, "/", 99.0);
        script.set(&[disk, (ComponentKind::Supply, "black", toner)]);
        told_in(&monitor, 12 * MINUTE).await
    };
    assert_eq!(told(80.0).await, []);
    assert_eq!(told(2.0).await, [Kind::Failure]);
    assert_eq!(told(100.0).await, [Kind::Recovery]);
}

async fn set_disk_rule(monitor: &Monitor, warning: Option<f64>, enabled: Option<bool>) {
    let request = crate::RuleRequest {
        warning,
        enabled,
        ..Default::default()
    };
    let (caller, kind) = (caller(), ComponentKind::Disk.into());
    (monitor.editor.set_rule(&caller, kind, &request).await).unwrap();
}

#[tokio::test]
async fn a_rule_is_told_with_no_reading_and_outlasts_a_restart_and_turning_off_is_no_recovery() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(85.0);
    pass(SECOND).await;
    set_disk_rule(&monitor, Some(80.0), None).await;
    monitor.health.follow_rules();
    assert_eq!(state(&monitor, SERVER), State::Warn);
    assert_eq!(script.agent(|it| it.readings), 1);
    assert_eq!(told_in(&monitor, 2 * MINUTE).await, [Kind::Failure]);
    monitor.stop().await;

    let (monitor, script) = start(&world).await;
    script.fill_disks(85.0);
    assert_eq!(told_in(&monitor, 2 * MINUTE).await, []);
    set_disk_rule(&monitor, None, Some(false)).await;
    assert_eq!(told_in(&monitor, 2 * MINUTE).await, [Kind::Closed]);
    assert_eq!(statuses(&monitor), [ComponentStatus::Unknown; 2]);
    set_disk_rule(&monitor, None, Some(true)).await;
    assert_eq!(statuses(&monitor), [ComponentStatus::Warning; 2]);
}

#[tokio::test]
async fn less_room_for_the_same_history_is_noticed() {
    let world = World::new();
    let (monitor, script) = with_server(&world).await;
    script.fill_disks(10.0);
    pass(3 * MINUTE).await;
    let quota = net_store::Retention::default().rollups;
    let is_short = |bytes| {
        (monitor.housekeeping).tell_if_history_is_short(net_store::Quota { bytes, ..quota })
    };
    assert!(!is_short(quota.bytes).await);
    assert!(is_short(1000).await);
}

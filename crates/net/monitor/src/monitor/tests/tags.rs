use jiff::tz::TimeZone;
use jiff::{SignedDuration, Zoned};
use net_model::{AlertKind, DeviceKind, Level, PollingKind, Repeat, Role, Tags};

use super::alerts::{alerting, told_in};
use super::health::{add_agent, start};
use super::*;
use crate::{DevicesEdit, MaintenanceEdit, PollingEdit, PollingView};

const FLOOR: &str = "3階";

pub(super) async fn retag(monitor: &Monitor, node: &str, tags: &str) {
    let edit = DeviceEdit {
        tags: Some(Tags::parse("tags", [tags]).unwrap()),
        ..DeviceEdit::default()
    };
    let (caller, editor) = (caller(), &monitor.editor);
    let editing = editor.put_device(&caller, DeviceKind::Node, Some(node), edit);
    editing.await.unwrap();
}

/// Returns the ID of the tag's polling.
pub(super) async fn check_http(monitor: &Monitor, tag: &str) -> String {
    let (caller, edit) = (caller(), PollingEdit::default());
    let adding = (monitor.editor).add_tag_polling(&caller, tag, PollingKind::HTTP, edit);
    adding.await.unwrap().item.polling.id.to_string()
}

pub(super) fn copy(monitor: &Monitor, node: &str) -> Option<PollingView> {
    let node = monitor.inventory().device(node).unwrap();
    let mut pollings = monitor.inventory().pollings_of(node.id);
    pollings.retain(|it| it.polling.kind == PollingKind::HTTP);
    assert!(pollings.len() < 2, "{pollings:?}");
    pollings.pop()
}

pub(super) fn level(level: Level) -> PollingEdit {
    PollingEdit {
        level: Some(level),
        ..PollingEdit::default()
    }
}

pub(super) async fn tell_role(monitor: &Monitor, script: &Script, role: Option<Role>) {
    script.host("box", |it| it.agent.role = role);
    pass(2 * INTERVAL).await;
    let device = monitor.inventory().device("box").unwrap();
    assert_eq!(monitor.health.facts(&device).role, role);
    monitor.editor.follow_own_devices().await.unwrap();
}

#[tokio::test]
async fn a_role_brings_its_pollings_and_only_another_role_takes_them_away() {
    let world = World::new();
    let (monitor, script) = start(&world).await;
    check_http(&monitor, "servers").await;
    add_agent(&monitor, "box").await;
    assert!(copy(&monitor, "box").is_none());
    tell_role(&monitor, &script, Some(Role::Server)).await;
    let id = copy(&monitor, "box").unwrap().polling.id;
    monitor.stop().await;

    let (monitor, script) = start(&world).await;
    tell_role(&monitor, &script, None).await;
    assert_eq!(copy(&monitor, "box").unwrap().polling.id, id);
    tell_role(&monitor, &script, Some(Role::Switch)).await;
    assert!(copy(&monitor, "box").is_none());
}

#[tokio::test]
async fn a_copy_that_was_edited_or_removed_stays_so_through_updates_leaving_and_a_restart() {
    const NODES: [&str; 3] = ["plain", "edited", "removed"];
    let world = World::new();
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    for node in NODES {
        add_node(&monitor, node).await;
        retag(&monitor, node, FLOOR).await;
    }
    let (whole, caller, editor) = (check_http(&monitor, FLOOR).await, caller(), &monitor.editor);
    let [_, edited, removed] = NODES.map(|it| copy(&monitor, it).unwrap().polling.id.to_string());
    let own = editor.update_polling(&caller, &edited, level(Level::Warn));
    assert!(own.await.unwrap().notes[0].to_string().contains(&whole));
    editor.remove_polling(&caller, &removed).await.unwrap();
    for node in NODES {
        retag(&monitor, node, "").await;
        assert!(copy(&monitor, node).is_none());
    }
    let update = editor.update_tag_polling(&caller, &whole, level(Level::High));
    update.await.unwrap();
    monitor.stop().await;

    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    let edit = DevicesEdit {
        nodes: NODES.map(str::to_owned).into(),
        add_tags: Tags::parse("tags", ["３階"]).unwrap(),
        ..DevicesEdit::default()
    };
    monitor.editor.update_devices(&caller, edit).await.unwrap();
    let levels = || NODES.map(|it| copy(&monitor, it).map(|it| it.polling.level));
    assert_eq!(levels(), [Some(Level::High), Some(Level::Warn), None]);
    let update = (monitor.editor).update_tag_polling(&caller, &whole, level(Level::Low));
    assert_eq!(update.await.unwrap().notes.len(), 2);
    assert_eq!(levels(), [Some(Level::Low), Some(Level::Warn), None]);
    (monitor.editor.remove_tag_polling(&caller, &whole).await).unwrap();
    assert_eq!(levels(), [None; 3]);
}

/// New York's clocks go forward on the 14th, which is a Sunday.
fn march(day_and_time: &str) -> Zoned {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
    let time: jiff::civil::DateTime = format!("2100-03-{day_and_time}").parse().unwrap();
    time.to_zoned(zone).unwrap()
}

fn go_to(world: &World, day_and_time: &str) {
    let step: SignedDuration = (march(day_and_time).timestamp()).duration_since(world.clock.now());
    *world.date.lock() += step;
}

async fn mute(monitor: &Monitor, now: &str, edit: MaintenanceEdit<'_>) {
    let (caller, now) = (caller(), march(now));
    let planning = monitor.editor.plan_maintenance(&caller, edit, &now);
    planning.await.unwrap();
}

fn windows(monitor: &Monitor, node: &str) -> Vec<String> {
    let zone = march("01T00:00").time_zone().clone();
    let show = |it: Timestamp| it.to_zoned(zone.clone()).strftime("%d %R");
    let node = monitor.inventory().device(node).unwrap();
    let all = monitor.inventory().maintenance(node.id).into_iter();
    Vec::from_iter(all.map(|it| format!("{} - {}", show(it.from), show(it.until))))
}

const NIGHTS: MaintenanceEdit<'_> = MaintenanceEdit {
    node: None,
    tag: Some(FLOOR),
    polling: None,
    from: Some("2100/03/06 22:00"),
    until: "06:00",
    repeat: Some(Repeat::Weekly),
    windows: &[],
};

#[tokio::test]
async fn past_windows_are_those_of_the_time_when_a_node_had_the_tag() {
    let world = World::new();
    go_to(&world, "01T12:00");
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    for node in ["stays", "leaves", "joins"] {
        add_node(&monitor, node).await;
        retag(&monitor, node, if node == "joins" { "" } else { FLOOR }).await;
    }
    mute(&monitor, "01T12:00", NIGHTS).await;
    mute(&monitor, "01T12:00", NIGHTS).await;
    go_to(&world, "14T01:00");
    retag(&monitor, "leaves", "").await;
    retag(&monitor, "joins", FLOOR).await;
    go_to(&world, "20T23:00");
    let end = MaintenanceEdit {
        from: None,
        until: "now",
        ..NIGHTS
    };
    mute(&monitor, "20T23:00", end).await;
    monitor.stop().await;

    go_to(&world, "31T12:00");
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    let [first, second, last] = [
        "06 22:00 - 07 06:00",
        "13 22:00 - 14 06:00",
        "20 22:00 - 20 23:00",
    ];
    assert_eq!(windows(&monitor, "stays"), [first, second, last]);
    assert_eq!(windows(&monitor, "leaves"), [first, "13 22:00 - 14 01:00"]);
    assert_eq!(windows(&monitor, "joins"), ["14 01:00 - 14 06:00", last]);
    assert_eq!(monitor.inventory().schedules(), []);
    let node = monitor.inventory().device("joins").unwrap().id;
    let was_muted = |time| {
        !(monitor
            .inventory()
            .maintenance_at(node, march(time).timestamp()))
        .is_empty()
    };
    assert_eq!(
        ["14T00:59", "14T01:00", "14T06:00"].map(was_muted),
        [false, true, false]
    );
}

#[tokio::test]
async fn a_node_s_series_can_lose_one_night_and_keep_the_rest() {
    let world = World::new();
    go_to(&world, "01T12:00");
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    add_node(&monitor, "gw").await;
    let nights = MaintenanceEdit {
        node: Some("gw"),
        tag: None,
        ..NIGHTS
    };
    mute(&monitor, "01T12:00", nights).await;
    let spare = MaintenanceEdit {
        from: Some("2100/03/13 22:00"),
        until: "now",
        repeat: None,
        ..nights
    };
    mute(&monitor, "01T12:00", spare).await;
    go_to(&world, "15T12:00");
    assert_eq!(
        windows(&monitor, "gw"),
        ["06 22:00 - 07 06:00", "20 22:00 - 21 06:00"]
    );
}

#[tokio::test]
async fn an_outage_in_a_tag_s_window_is_told_only_when_the_window_ends() {
    let world = World::new();
    go_to(&world, "01T12:00");
    let (monitor, script) = world.start(alerting(30 * SECOND), None).await;
    add_node(&monitor, "gw").await;
    retag(&monitor, "gw", FLOOR).await;
    mute(&monitor, "01T12:00", NIGHTS).await;
    go_to(&world, "21T05:50");
    await_state(&monitor, "gw", State::Normal).await;
    script.take_down("gw");
    await_state(&monitor, "gw", State::Low).await;
    assert_eq!(told_in(&monitor, 5 * INTERVAL).await, []);
    assert_eq!(told_in(&monitor, 7 * INTERVAL).await, [AlertKind::Failure]);
}

#[tokio::test]
async fn work_that_ends_early_leaves_the_nights_to_come() {
    let world = World::new();
    go_to(&world, "01T12:00");
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    add_node(&monitor, "gw").await;
    retag(&monitor, "gw", FLOOR).await;
    mute(&monitor, "01T12:00", NIGHTS).await;
    let until = |until| MaintenanceEdit {
        tag: Some(FLOOR),
        until,
        ..MaintenanceEdit::default()
    };
    mute(&monitor, "01T12:00", until("2h")).await;
    for (time, note) in [
        ("01T13:00", "will come again"),
        ("13T23:00", "will come again"),
        ("22T12:00", "is ended for good"),
    ] {
        go_to(&world, time);
        let (caller, now) = (caller(), march(time));
        let ending = monitor.editor.plan_maintenance(&caller, until("now"), &now);
        assert!(ending.await.unwrap().notes[0].to_string().contains(note));
    }
    go_to(&world, "31T12:00");
    let expected = [
        "01 12:00 - 01 13:00",
        "06 22:00 - 07 06:00",
        "13 22:00 - 13 23:00",
        "20 22:00 - 21 06:00",
    ];
    assert_eq!(windows(&monitor, "gw"), expected);
}

#[tokio::test]
async fn taking_a_tag_away_says_which_checks_stop() {
    let world = World::new();
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    for node in ["one", "two"] {
        add_node(&monitor, node).await;
        retag(&monitor, node, "web, spare").await;
    }
    check_http(&monitor, "web").await;
    let (caller, editor) = (caller(), &monitor.editor);
    let said = |notes: Vec<net_text::Text>| Vec::from_iter(notes.iter().map(|it| it.to_string()));
    let expected = |node| {
        [format!(
            "without the tag `web`, this stops on {node}: the polling HTTP"
        )]
    };
    let edit = DeviceEdit {
        tags: Some(Tags::default()),
        ..DeviceEdit::default()
    };
    let editing = editor.put_device(&caller, DeviceKind::Node, Some("one"), edit);
    assert_eq!(said(editing.await.unwrap().notes), expected("one"));
    let edit = DevicesEdit {
        nodes: vec!["one".to_owned(), "two".to_owned()],
        remove_tags: Tags::parse("tags", ["web, spare"]).unwrap(),
        ..DevicesEdit::default()
    };
    let editing = editor.update_devices(&caller, edit);
    assert_eq!(said(editing.await.unwrap().notes), expected("two"));
}

#[tokio::test]
async fn a_tag_is_not_suggested_for_letters_in_the_middle_of_a_word() {
    let world = World::new();
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    let advice = |tag| monitor.inventory().tagged(tag).unwrap_err().to_string();
    assert!(!advice("all").contains("did you mean"));
    assert!(advice("all servers").contains("did you mean `server`"));
}

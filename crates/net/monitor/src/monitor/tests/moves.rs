//! What a device keeps when its address is mistyped, and mended.

use net_model::{AlertKind, DeviceKind, EditNumber, Role, SnmpEdit, Tag};

use super::alerts::{alerting, told_in};
use super::health::{add_agent, start};
use super::tags::tell_role;
use super::*;

async fn update(monitor: &Monitor, host: &str, snmp: SnmpEdit) -> (EditNumber, String) {
    let edit = DeviceEdit {
        host: Some(host.to_owned()),
        snmp,
        ..DeviceEdit::default()
    };
    let (caller, editor) = (caller(), &monitor.editor);
    let editing = editor.put_device(&caller, DeviceKind::Node, Some("box"), edit);
    let edited = editing.await.unwrap();
    (edited.edit, Text::list(edited.notes).to_string())
}

#[tokio::test]
async fn a_channel_for_a_role_hears_of_a_device_that_fails_at_a_mistyped_address() {
    let world = World::new();
    let (monitor, script) = start(&world).await;
    add_agent(&monitor, "box").await;
    tell_role(&monitor, &script, Some(Role::Switch)).await;
    let role = |it: &Monitor| it.health.facts(&it.inventory().device("box").unwrap()).role;
    let (moved, _) = update(&monitor, "typo", SnmpEdit::default()).await;
    assert_eq!(role(&monitor), Some(Role::Switch));
    let undone = monitor.editor.undo(&caller(), Some(moved), false).await;
    let redone = monitor
        .editor
        .undo(&caller(), Some(undone.unwrap().edit), false)
        .await;
    assert_eq!((redone.is_ok(), role(&monitor)), (true, Some(Role::Switch)));
    monitor.stop().await;

    let (monitor, script) = start(&world).await;
    let mut settings = alerting(30 * SECOND).alerts;
    settings.channels[0].selection.tags = [Tag::from(Role::Switch)].into_iter().collect();
    monitor.alerts.configure(settings);
    script.take_down("typo");
    await_state(&monitor, "box", State::Low).await;
    assert_eq!(told_in(&monitor, 2 * INTERVAL).await, [AlertKind::Failure]);

    update(&monitor, "box", SnmpEdit::default()).await;
    tell_role(&monitor, &script, Some(Role::Router)).await;
}

#[tokio::test]
async fn credentials_come_back_only_at_the_address_and_port_that_they_were_given_for() {
    let world = World::new();
    let (monitor, _) = start(&world).await;
    add_agent(&monitor, "box").await;
    let login = || {
        monitor
            .inventory()
            .device("box")
            .unwrap()
            .snmp
            .login
            .clone()
    };
    let (first, plain) = (login(), SnmpEdit::default);
    assert!(
        update(&monitor, "typo", plain())
            .await
            .1
            .contains("dropped")
    );
    update(&monitor, "another-typo", plain()).await;
    assert_eq!(login(), None);
    assert!(
        update(&monitor, "box", plain())
            .await
            .1
            .contains("credentials again that it had")
    );
    assert_eq!(login(), first);

    update(&monitor, "typo", plain()).await;
    let port = |port| SnmpEdit {
        port: Some(port),
        ..plain()
    };
    update(&monitor, "box", port(1161)).await;
    assert_eq!(login(), None);
    // It last left this address without any.
    update(&monitor, "typo", plain()).await;
    update(&monitor, "box", port(161)).await;
    assert_eq!(login(), None);
}

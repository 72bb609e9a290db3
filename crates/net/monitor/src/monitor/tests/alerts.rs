use net_model::when::Plan;
use net_model::{AlertKind as Kind, ConditionId, DeliveryState, stable_id};
use net_notify::{AlertChannel, AlertReceiver, Message};
use net_store::{Attempt, IncidentChange};
use net_text::catalogue;

use super::*;
use crate::{AlertSettings, AlertTiming};

const CHANNEL: &str = "operators";
/// The delay is longer than an interval, so a failure can begin and end within it.
const DELAY: Duration = Duration::from_secs(150);
const ROUND: Duration = Duration::from_secs(30);

/// The settings of a monitor with one channel. Its outbox is not started, so messages stay queued.
pub(super) fn alerting(delay: Duration) -> MonitorSettings {
    let channel = AlertChannel {
        name: CHANNEL.to_owned(),
        receiver: AlertReceiver::Webhook("http://127.0.0.1/".parse().unwrap()),
        min_level: State::Warn,
        language: Default::default(),
        selection: Default::default(),
    };
    let alerts = AlertSettings {
        timing: AlertTiming {
            delay: delay.try_into().unwrap(),
            ..AlertTiming::default()
        },
        channels: vec![channel],
    };
    MonitorSettings {
        alerts,
        ..MonitorSettings::default()
    }
}

/// Gives a monitor whose node `gw` has just failed.
async fn with_gw_down(world: &World) -> (Monitor, Arc<Script>) {
    let (monitor, script) = world.start(alerting(DELAY), None).await;
    add_node(&monitor, "gw").await;
    await_state(&monitor, "gw", State::Normal).await;
    script.take_down("gw");
    await_state(&monitor, "gw", State::Low).await;
    (monitor, script)
}

/// Runs rounds for that long, the first at once, and takes what they queued.
pub(super) async fn told_in(monitor: &Monitor, time: Duration) -> Vec<Kind> {
    for _ in 0..time.as_secs() / ROUND.as_secs() {
        monitor.alerts.round().await.unwrap();
        pass(ROUND).await;
    }
    let (store, mut kinds) = (monitor.store(), Vec::new());
    while let Some(delivery) = store.next_delivery(SITE, CHANNEL, &[]).await.unwrap() {
        let message: Message = serde_json::from_str(&delivery.message).unwrap();
        kinds.extend(message.notices.iter().map(|it| it.kind));
        let sent = Attempt {
            state: DeliveryState::Sent,
            time: delivery.due,
            error: None,
        };
        store.finish_delivery(&delivery, &sent).await.unwrap();
    }
    kinds
}

async fn open_incidents(monitor: &Monitor) -> usize {
    monitor.store().incidents(SITE).await.unwrap().len()
}

#[tokio::test]
async fn an_outage_is_told_once_after_the_delay_and_so_is_its_end() {
    let world = World::new();
    let (monitor, script) = with_gw_down(&world).await;
    assert_eq!(told_in(&monitor, DELAY).await, []);
    assert_eq!(told_in(&monitor, ROUND).await, [Kind::Failure]);
    assert_eq!(told_in(&monitor, 2 * DELAY).await, []);
    assert_eq!(open_incidents(&monitor).await, 1);

    script.bring_up("gw");
    await_state(&monitor, "gw", State::Repair).await;
    assert_eq!(told_in(&monitor, DELAY).await, []);
    assert_eq!(told_in(&monitor, ROUND).await, [Kind::Recovery]);
    assert_eq!(open_incidents(&monitor).await, 0);
}

#[tokio::test]
async fn a_failure_that_ends_within_the_delay_is_not_told() {
    let world = World::new();
    let (monitor, script) = with_gw_down(&world).await;
    script.bring_up("gw");
    assert_eq!(told_in(&monitor, 3 * DELAY).await, []);
    assert_eq!(state(&monitor, "gw"), State::Repair);
}

#[tokio::test]
async fn a_failure_in_maintenance_is_told_only_when_it_outlasts_the_window() {
    let world = World::new();
    let (monitor, _script) = with_gw_down(&world).await;
    let now = world.clock.now();
    let window = Plan::Period(now..now + 3 * DELAY);
    let caller = caller();
    let planning = monitor
        .editor
        .set_maintenance(&caller, "gw", None, window, &[]);
    planning.await.unwrap();
    assert_eq!(told_in(&monitor, 3 * DELAY).await, []);
    assert_eq!(told_in(&monitor, 2 * DELAY).await, [Kind::Failure]);
}

/// Leaves the one open incident as the upgrade does, with its cause under an ID that nothing has now.
async fn age_incident(monitor: &Monitor) {
    let (store, now) = (monitor.store(), monitor.clock().now());
    let mut with = store.incidents(SITE).await.unwrap().remove(0);
    *with.conditions.last_mut().unwrap() = ConditionId(stable_id("its first words"));
    with.conditions.insert(0, ConditionId::UNTYPED);
    with.audience = None;
    let revision = with.revision;
    with.revision = fastrand::i64(..);
    let aged = [IncidentChange::Replace { revision, with }];
    let changing = store.change_incidents(SITE, &aged, now, |_| Default::default());
    assert_eq!(changing.await.unwrap(), [true]);
}

/// Makes each poll of `gw` end so, and returns what is told of that.
async fn told_of(monitor: &Monitor, script: &Script, verdict: Verdict) -> Vec<Kind> {
    script.host("gw", |host| host.fault = Some(verdict));
    pass(2 * INTERVAL).await;
    told_in(monitor, 3 * DELAY).await
}

async fn check_upgrade(verdict: fn(Text) -> Verdict) {
    let world = World::new();
    let (monitor, script) = with_gw_down(&world).await;
    script.bring_up("gw");
    let told = async |verdict| told_of(&monitor, &script, verdict).await;
    let fault = catalogue::no_credentials("gw");
    assert_eq!(told(verdict(Text::verbatim(&fault))).await, [Kind::Failure]);
    age_incident(&monitor).await;
    assert_eq!(told(verdict(Text::verbatim(&fault))).await, []);
    assert_eq!(told(verdict(fault)).await, []);
    assert_eq!(told(verdict(catalogue::failed())).await, [Kind::Worse]);
    assert_eq!(told(Verdict::Passed).await, [Kind::Recovery]);
}

#[tokio::test]
async fn a_fault_that_was_told_before_the_upgrade_is_not_told_again() {
    check_upgrade(Verdict::Unmet).await;
}

#[tokio::test]
async fn what_could_not_be_measured_before_the_upgrade_is_not_told_again() {
    check_upgrade(Verdict::Unknown).await;
}

#[tokio::test]
async fn a_channel_that_is_put_back_hears_of_the_recovery_that_it_missed() {
    let world = World::new();
    let (monitor, script) = with_gw_down(&world).await;
    assert_eq!(told_in(&monitor, 2 * DELAY).await, [Kind::Failure]);
    monitor.alerts.configure(AlertSettings::default());
    script.bring_up("gw");
    await_state(&monitor, "gw", State::Repair).await;
    for _ in 0..2 {
        monitor.alerts.round().await.unwrap();
        pass(ROUND).await;
    }
    assert_eq!(open_incidents(&monitor).await, 0);
    monitor.alerts.configure(alerting(DELAY).alerts);
    assert_eq!(told_in(&monitor, ROUND).await, [Kind::Recovery]);
}

use net_model::{EventKind, EventLevel};
use net_store::EventQuery;

use super::*;

/// Gives a monitor whose node `gw` has just passed its first poll.
async fn watching_gw(world: &World) -> (Monitor, Arc<Script>) {
    let (monitor, script) = world.start(MonitorSettings::default(), None).await;
    add_node(&monitor, "gw").await;
    await_state(&monitor, "gw", State::Normal).await;
    script.take_tries("gw");
    (monitor, script)
}

/// The levels of the logged changes of state, oldest first.
async fn transitions(monitor: &Monitor) -> Vec<EventLevel> {
    let query = EventQuery::default();
    let page = monitor.store().events(&query).await.unwrap();
    let events = page.events.into_iter().rev().map(|(_, event)| event);
    events
        .filter(|it| it.kind == EventKind::Polling)
        .map(|it| it.level)
        .collect()
}

#[tokio::test]
async fn a_failure_is_followed_by_repair_until_it_is_acknowledged() {
    let world = World::new();
    let (monitor, script) = watching_gw(&world).await;
    script.take_down("gw");
    await_state(&monitor, "gw", State::Low).await;
    assert_eq!(script.take_tries("gw"), 2);

    script.bring_up("gw");
    await_state(&monitor, "gw", State::Repair).await;
    pass(3 * INTERVAL).await;
    assert_eq!(state(&monitor, "gw"), State::Repair);

    let acknowledged = monitor.editor.acknowledge(&caller(), None, None).await;
    assert_eq!(acknowledged.unwrap(), 1);
    pass(2 * INTERVAL).await;
    assert_eq!(state(&monitor, "gw"), State::Normal);
    let states = [State::Normal, State::Low, State::Repair, State::Normal];
    assert_eq!(transitions(&monitor).await, states.map(EventLevel::from));
}

#[tokio::test]
async fn a_retry_hides_one_lost_packet() {
    let world = World::new();
    let (monitor, script) = watching_gw(&world).await;
    script.lose("gw", 1);
    pass(2 * INTERVAL).await;
    assert_eq!(script.host("gw", |host| host.tries_to_lose), 0);
    assert_eq!(transitions(&monitor).await, [EventLevel::Normal]);
}

#[tokio::test]
async fn a_dead_host_keeps_its_pace_and_delays_no_other() {
    let world = World::new();
    let (monitor, script) = watching_gw(&world).await;
    script.take_down("nas");
    add_node(&monitor, "nas").await;
    pass(2 * INTERVAL).await;
    let tries = || ["gw", "nas"].map(|name| script.take_tries(name));
    tries();
    pass(10 * INTERVAL).await;
    assert_eq!(tries(), [10, 20]);
    assert_eq!(monitor.poller.workload().late_polls, 0);
}

#[tokio::test]
async fn a_failure_keeps_its_age_when_the_clock_is_set_back() {
    let world = World::new();
    let (monitor, script) = watching_gw(&world).await;
    monitor.store().load_clock("", SITE).await.unwrap();
    monitor.housekeeping.watch_clock();
    script.take_down("gw");
    await_state(&monitor, "gw", State::Low).await;
    pass(5 * INTERVAL).await;
    let gw = monitor.inventory().device("gw").unwrap().id;
    let since = || monitor.inventory().pollings_of(gw)[0].status.since.unwrap();
    let (before, step) = (since(), 60 * INTERVAL);

    *world.date.lock() -= step;
    pass(2 * INTERVAL).await;
    assert_eq!(state(&monitor, "gw"), State::Low);
    assert_eq!(since(), before - step);
}

#[tokio::test]
async fn a_restarted_monitor_goes_on_from_the_stored_state() {
    let world = World::new();
    let (monitor, script) = watching_gw(&world).await;
    script.take_down("gw");
    await_state(&monitor, "gw", State::Low).await;
    monitor.stop().await;

    pass(2 * INTERVAL).await;
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    assert_eq!(state(&monitor, "gw"), State::Low);
    // The poll that was missed is made up at once.
    pass(SECOND).await;
    assert_eq!(state(&monitor, "gw"), State::Repair);
}

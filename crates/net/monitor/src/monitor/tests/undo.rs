//! Undoing what the monitor has moved or taken away by itself since.

use net_model::Level;
use net_model::when::Plan;

use super::tags::{check_http, copy, level, retag};
use super::*;

#[tokio::test]
async fn a_window_that_a_corrected_clock_has_moved_is_undone() {
    let world = World::new();
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    add_node(&monitor, "gw").await;
    monitor.store().load_clock("first", SITE).await.unwrap();
    monitor.housekeeping.watch_clock();
    pass(5 * INTERVAL).await;
    let error = jiff::SignedDuration::from_hours(24 * 400);
    *world.date.lock() += error;
    pass(INTERVAL).await;
    let (caller, now) = (caller(), world.clock.now());
    let window = Plan::Period(now..now + 60 * INTERVAL);
    let planning = (monitor.editor).set_maintenance(&caller, "gw", None, window, &[]);
    planning.await.unwrap();
    pass(INTERVAL).await;
    *world.date.lock() -= error;

    let node = monitor.inventory().device("gw").unwrap().id;
    let starts = || {
        Vec::from_iter(
            monitor
                .inventory()
                .maintenance(node)
                .iter()
                .map(|it| it.from),
        )
    };
    for _ in 0..1000 {
        if starts() != [now] {
            break;
        }
        pass(SECOND).await;
        // This waits for the store, which the correction is written to.
        monitor.store().maintenance().await.unwrap();
    }
    assert!(starts()[0] < world.clock.now());
    let (moved, undone) = (starts(), monitor.editor.undo(&caller, None, false).await);
    assert_eq!(starts(), []);
    let redone = monitor
        .editor
        .undo(&caller, Some(undone.unwrap().edit), false);
    redone.await.unwrap();
    assert_eq!(starts(), moved);
}

#[tokio::test]
async fn an_edit_of_a_tag_s_copy_is_undone_only_while_the_node_has_the_copy() {
    let world = World::new();
    let (monitor, _) = world.start(MonitorSettings::default(), None).await;
    add_node(&monitor, "gw").await;
    retag(&monitor, "gw", "web").await;
    check_http(&monitor, "web").await;
    let (caller, editor) = (caller(), &monitor.editor);
    let first = copy(&monitor, "gw").unwrap().polling;
    let id = first.id.to_string();
    let editing = editor.update_polling(&caller, &id, level(Level::Warn));
    let edit = Some(editing.await.unwrap().edit);
    retag(&monitor, "gw", "").await;
    let refusal = editor.undo(&caller, edit, false).await.unwrap_err();
    assert!(refusal.to_string().contains("no longer gets from a tag"));
    retag(&monitor, "gw", "web").await;
    editor.undo(&caller, edit, false).await.unwrap();
    assert_eq!(copy(&monitor, "gw").unwrap().polling, first);
}

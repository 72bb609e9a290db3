use async_snmp::ErrorStatus::{GenErr, TooBig};
use net_sim::Value;

use crate::manager::*;

#[tokio::test]
async fn rows_out_of_order_are_all_there_once() {
    let manager = Manager::of_switch("out_of_order = true").await;
    assert_eq!(
        texts(&manager.ask(bulk(0, 3, &[IF_DESCR])).await),
        ["c", "b", "a"]
    );
    let walk = async || {
        Vec::from_iter(
            manager
                .ask(bulk(0, 200, &["1.3"]))
                .await
                .into_varbinds()
                .into_iter()
                .map(|value| value.oid),
        )
    };
    let mut shuffled = walk().await;
    shuffled.sort();
    manager.device.set_quirks("").unwrap();
    assert_eq!(shuffled, walk().await);
}

#[tokio::test]
async fn a_cycle_gives_the_same_oids_forever() {
    let manager =
        Manager::of_switch(&format!(r#"cycle = ["{IF_DESCR}.2", "{IF_DESCR}.10"]"#)).await;
    assert_eq!(
        texts(&manager.ask(bulk(0, 6, &[IF_DESCR])).await),
        ["a", "b", "c", "b", "c", "b"]
    );
}

#[tokio::test]
async fn replies_can_come_twice_and_from_another_address() {
    let manager =
        Manager::of_switch("duplicate_replies = true\nreply_from_other_address = true").await;
    manager.send(get(7, SYS_NAME)).await;
    for _ in 0..2 {
        let (reply, sender) = manager.receive().await;
        assert_eq!(reply.request_id(), 7);
        assert!(sender.ip().is_loopback() && sender.ip() != manager.device.address());
    }
}

#[tokio::test]
async fn a_late_reply_is_overtaken() {
    let manager = Manager::of_switch("delay_ms = 1000\ndelay_first = 1").await;
    manager.send(get(1, SYS_NAME)).await;
    manager.send(get(2, SYS_NAME)).await;
    assert_eq!(
        [
            manager.receive().await.0.request_id(),
            manager.receive().await.0.request_id()
        ],
        [2, 1]
    );
}

#[tokio::test]
async fn an_agent_can_fall_silent() {
    let manager = Manager::of_switch("silent_after = 1").await;
    manager.read(SYS_NAME).await;
    assert!(manager.ignores(get(1, SYS_NAME)).await);
}

#[tokio::test]
async fn a_large_getbulk_is_too_big_or_dropped() {
    let manager = Manager::of_switch("too_big_above = 2\ndrop_bulk_above = 3").await;
    assert_eq!(
        texts(&manager.ask(bulk(0, 2, &[IF_DESCR])).await),
        ["a", "b"]
    );
    assert_eq!(manager.status(bulk(0, 3, &[IF_DESCR])).await, TooBig);
    assert!(manager.ignores(bulk(0, 2, &[IF_DESCR, SYS_NAME])).await);
}

#[tokio::test]
async fn getbulk_can_be_empty_refused_or_ignored_while_getnext_works() {
    let manager = Manager::of_switch("bulk = 'empty'").await;
    let reply = manager.ask(bulk(0, 2, &[IF_DESCR])).await;
    assert!(!reply.is_error() && reply.varbinds().is_empty());
    manager.device.set_quirks("bulk = 'error'").unwrap();
    assert_eq!(manager.status(bulk(0, 2, &[IF_DESCR])).await, GenErr);
    manager.device.set_quirks("bulk = 'ignored'").unwrap();
    assert!(manager.ignores(bulk(0, 2, &[IF_DESCR])).await);
    assert_eq!(texts(&manager.ask(next(IF_DESCR)).await), ["a"]);
}

#[tokio::test]
async fn uptime_and_the_extended_table_can_be_absent() {
    let manager = Manager::of_switch("no_uptime = true\nno_if_x_table = true").await;
    assert_eq!(manager.read(SYS_UP_TIME).await, Value::NoSuchObject);
    assert_eq!(
        manager.successor("1.3.6.1.2.1.1.2.0").await,
        oid("1.3.6.1.2.1.1.4.0")
    );
    assert_eq!(
        manager.successor("1.3.6.1.2.1.31").await,
        oid("1.3.6.1.4.1.32473.1.0")
    );
}

#[tokio::test]
async fn only_text_gains_a_trailing_nul() {
    let manager = Manager::of_switch("trailing_nul = true").await;
    assert_eq!(manager.read(SYS_NAME).await, "switch\0".into());
    assert_eq!(manager.read("1.3.6.1.2.1.2.2.1.6.1").await, "".into());
}

use std::time::Duration;

use async_snmp::CommunityVersion;
use async_snmp::ErrorStatus::{BadValue, NoAccess, NoSuchName, NotWritable, WrongType};
use net_sim::{Requests, Value};

use crate::manager::*;

const IN_OCTETS: &str = "1.3.6.1.2.1.2.2.1.10.1";
const HC_IN_OCTETS: &str = "1.3.6.1.2.1.31.1.1.1.6.1";
const OPER_STATUS: &str = "1.3.6.1.2.1.2.2.1.8.1";
const HOUR: Duration = Duration::from_secs(3600);

#[tokio::test]
async fn getbulk_interleaves_its_repeaters_and_ends_with_the_view() {
    let manager = Manager::of_switch("").await;
    let reply = manager
        .ask(bulk(
            1,
            2,
            &["1.3.6.1.2.1.1.5", IF_DESCR, "1.3.6.1.2.1.31.1.1.1.1.1"],
        ))
        .await;
    assert_eq!(texts(&reply), ["switch", "a", "b", "b", "c"]);
    let all = manager
        .ask(bulk(0, i32::MAX as u32, &["1.3"]))
        .await
        .into_varbinds();
    assert_eq!(all.len(), 6 + 1 + 3 * (17 + 7) + 1 + 1);
    assert_eq!(all.last().unwrap().value, Value::EndOfMibView);
}

#[tokio::test]
async fn a_missing_instance_differs_from_a_missing_object() {
    let manager = Manager::of_switch("").await;
    assert_eq!(
        manager.read("1.3.6.1.2.1.2.2.1.2.7").await,
        Value::NoSuchInstance
    );
    assert_eq!(
        manager.read("1.3.6.1.2.1.2.2.1.99.1").await,
        Value::NoSuchObject
    );
}

#[tokio::test]
async fn version_1_has_no_counter64_and_no_exceptions() {
    let mut manager = Manager::of_switch("").await;
    (manager.version, manager.community) = (CommunityVersion::V1, "private");
    assert_eq!(manager.status(get(1, HC_IN_OCTETS)).await, NoSuchName);
    assert_eq!(
        manager.successor("1.3.6.1.2.1.31.1.1.1.6").await,
        oid("1.3.6.1.2.1.31.1.1.1.15.1")
    );
    assert_eq!(manager.status(set(&[(SYS_NAME, 1.into())])).await, BadValue);
}

#[tokio::test]
async fn a_counter32_wraps_where_its_counter64_goes_on_and_a_reboot_resets_both() {
    let manager = Manager::of_switch("").await;
    manager.device.advance(HOUR);
    assert!((3304..3400).contains(&manager.number(IN_OCTETS).await));
    assert!((4_294_970_600..4_294_970_700).contains(&manager.number(HC_IN_OCTETS).await));
    assert!((5060..5063).contains(&manager.number("1.3.6.1.4.1.32473.1.0").await));
    manager.device.reboot();
    for counter in [IN_OCTETS, HC_IN_OCTETS, "1.3.6.1.4.1.32473.1.0"] {
        assert!(manager.number(counter).await < 100, "{counter}");
    }
    assert!(manager.number(SYS_UP_TIME).await < 10_000);
}

#[tokio::test]
async fn uptime_wraps_after_497_days() {
    let manager = Manager::of_switch("").await;
    manager
        .device
        .advance(Duration::from_secs(42_949_673 - 1000));
    assert!(manager.number(SYS_UP_TIME).await < 10_000);
    assert!(manager.number(HC_IN_OCTETS).await > u32::MAX.into());
}

#[tokio::test]
async fn counters_stand_still_while_a_port_is_down() {
    let manager = Manager::of_switch("").await;
    manager.device.set_interface_up(1, false).unwrap();
    let before = manager.number(HC_IN_OCTETS).await;
    manager.device.advance(HOUR);
    assert_eq!(
        (
            manager.number(OPER_STATUS).await,
            manager.number(HC_IN_OCTETS).await
        ),
        (2, before)
    );
    manager.device.set_interface_up(1, true).unwrap();
    manager.device.advance(HOUR);
    assert!((3600..3700).contains(&(manager.number(HC_IN_OCTETS).await - before)));
    assert!(manager.device.set_interface_up(3, true).is_err());
}

#[tokio::test]
async fn a_set_needs_the_write_community_and_is_all_or_nothing() {
    let mut manager = Manager::of_switch("").await;
    let rename = (SYS_NAME, Value::from("new"));
    assert_eq!(
        manager.status(set(std::slice::from_ref(&rename))).await,
        NoAccess
    );
    manager.community = "private";
    for (refused, status) in [
        ((OPER_STATUS, 2.into()), NotWritable),
        ((SYS_NAME, 2.into()), WrongType),
    ] {
        let reply = manager.ask(set(&[rename.clone(), refused])).await;
        assert_eq!(
            (reply.error_status_enum(), reply.error_index()),
            (status, 2)
        );
    }
    assert_eq!(manager.read(SYS_NAME).await, "switch".into());
    manager
        .ask(set(&[rename, ("1.3.6.1.2.1.2.2.1.7.1", 2.into())]))
        .await;
    assert_eq!(manager.device.value(SYS_NAME).unwrap(), "new".into());
    assert_eq!(manager.number(OPER_STATUS).await, 2);
}

#[tokio::test]
async fn a_value_from_the_handle_replaces_a_moving_one() {
    let manager = Manager::of_switch("").await;
    manager
        .device
        .set_value(HC_IN_OCTETS, Value::Counter64(7))
        .unwrap();
    assert_eq!(manager.number(HC_IN_OCTETS).await, 7);
}

#[tokio::test]
async fn requests_are_counted_by_kind_and_bad_ones_get_no_reply() {
    let mut manager = Manager::of_switch("").await;
    manager.community = "wrong";
    manager.send(get(2, SYS_NAME)).await;
    manager.send_bytes(b"\x30\x82not SNMP").await;
    manager.community = "public";
    for request in [
        get(1, SYS_NAME),
        next(SYS_NAME),
        bulk(0, 9, &[SYS_NAME]),
        bulk(0, 4, &[SYS_NAME]),
    ] {
        assert_eq!(manager.ask(request).await.request_id(), 1);
    }
    let expected = Requests {
        get: 1,
        get_next: 1,
        get_bulk: 2,
        most_repetitions: 9,
        rejected: 1,
        ..Requests::default()
    };
    assert_eq!(manager.device.take_requests(), expected);
    assert_eq!(manager.device.take_requests(), Requests::default());
}

#[tokio::test]
async fn a_device_that_is_down_is_silent() {
    let manager = Manager::of_switch("").await;
    manager.device.set_up(false).unwrap();
    assert!(manager.ignores(get(1, SYS_NAME)).await);
    manager.device.set_up(true).unwrap();
    assert_eq!(manager.read(SYS_NAME).await, "switch".into());
}

#[tokio::test]
async fn a_v3_manager_must_resynchronise_after_a_reboot_and_rediscover_a_new_engine() {
    let user = r#"user = [{ name = "ops", auth = "SHA-1", privacy = "AES-128", password = "long enough" }]"#;
    let device = net_sim::Device::start(&format!("{SWITCH}{user}"))
        .await
        .unwrap();
    let (auth, privacy) = (
        async_snmp::AuthProtocol::Sha1,
        async_snmp::PrivProtocol::Aes128,
    );
    let login = async_snmp::UsmConfig::new("ops")
        .auth_priv(auth, "long enough", privacy, "long enough")
        .unwrap();
    let builder = async_snmp::Client::builder(device.snmp_address().unwrap().to_string(), login);
    let client = builder
        .request_timeout(Duration::from_secs(2))
        .retry(async_snmp::Retry::none())
        .connect()
        .await
        .unwrap();
    let name = oid(SYS_NAME);
    client.get(&name).await.unwrap();
    device.take_requests();

    device.reboot();
    client.get(&name).await.unwrap();
    assert_eq!(
        device.take_requests(),
        Requests {
            get: 1,
            out_of_time: 1,
            ..Requests::default()
        }
    );

    device.change_engine_id();
    assert!(client.get(&name).await.is_err());
    client.rediscover_engine().await.unwrap();
    client.get(&name).await.unwrap();
}

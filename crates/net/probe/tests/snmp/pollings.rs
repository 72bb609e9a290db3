use std::time::Duration;

use net_mib::Mibs;
use net_model::{Credentials, MISSING_KEYS, Measurement, Secret, Value, Values, Verdict};
use net_probe::snmp::SnmpCheck;
use net_sim::Value::{Counter32, Counter64, TimeTicks};

use crate::support::{BRIEF, Bench, PATIENT};

/// So long that the time which the test itself takes does not show in a rate.
const INTERVAL: Duration = Duration::from_secs(3000);

pub(crate) struct Polling {
    pub(crate) bench: Bench,
    pub(crate) check: SnmpCheck,
    previous: Values,
    timeout: Duration,
}

impl Polling {
    fn new(bench: Bench, mode: &str, params: &str) -> Polling {
        Polling {
            bench,
            check: SnmpCheck::parse(mode, params, &Mibs::built_in()).unwrap(),
            previous: Values::default(),
            timeout: PATIENT,
        }
    }

    pub(crate) async fn traffic(interface: &str, quirks: &str) -> Polling {
        let top = format!("uptime = 9000\ninterface = [{{ name = 'up', {interface} }}]");
        Polling::new(Bench::quirky(&top, quirks).await, "traffic", "1")
    }

    pub(crate) async fn poll(&mut self) -> Measurement {
        let Bench { snmp, access, .. } = &self.bench;
        let measurement = self
            .check
            .run(
                snmp,
                &Mibs::built_in(),
                self.bench.target(),
                access,
                self.timeout,
                &self.previous,
            )
            .await;
        let declared = self.check.keys();
        for (key, _) in measurement.values.iter() {
            assert!(
                key == MISSING_KEYS
                    || key.starts_with("row")
                    || key.ends_with("Twin")
                    || key == "exceedsSpeed"
                    || declared.iter().any(|(known, _)| known == key),
                "{key} is not declared"
            );
        }
        self.previous = measurement.values.clone();
        measurement
    }

    /// As if an interval had passed since the last poll, on the device and here.
    async fn poll_later(&mut self) -> Measurement {
        self.poll_after(INTERVAL).await
    }

    pub(crate) async fn poll_after(&mut self, interval: Duration) -> Measurement {
        self.bench.device.advance(interval);
        if let Some(&Value::Integer(time)) = self.previous.get("lastTime") {
            self.previous
                .set("lastTime", time - interval.as_nanos() as i64);
        }
        self.poll().await
    }
}

/// The first result of a polling in the mode `get`.
async fn get(bench: Bench, params: &str) -> Measurement {
    Polling::new(bench, "get", params).poll().await
}

fn number(measurement: &Measurement, key: &str) -> Option<f64> {
    measurement.values.get(key)?.as_number()
}

#[track_caller]
fn assert_rate(measurement: &Measurement, key: &str, expected: f64) {
    let rate = number(measurement, key);
    assert!(
        rate.is_some_and(|rate| (rate - expected).abs() <= expected / 50.0),
        "{key}: {measurement:?}"
    );
}

#[track_caller]
fn assert_no_rate(measurement: &Measurement, key: &str) {
    assert_eq!(
        (measurement.values.get(key), &measurement.verdict),
        (None, &Verdict::Passed)
    );
}

#[tokio::test]
async fn a_reboot_fails_one_uptime_poll() {
    let mut polling = Polling::new(Bench::new("uptime = 9000", "").await, "sysUpTime", "");
    assert_eq!(polling.poll().await.verdict, Verdict::Passed);
    polling.bench.device.reboot();
    let after = polling.poll().await;
    assert!(
        matches!(&after.verdict, Verdict::Unmet(reason) if reason.to_string().contains("restarted")),
        "{after:?}"
    );
    assert_eq!(after.values.get("rebooted"), Some(&Value::Bool(true)));
    assert_eq!(polling.poll_later().await.verdict, Verdict::Passed);
}

#[tokio::test]
async fn an_uptime_that_wraps_is_no_reboot() {
    let mut polling = Polling::new(Bench::new("uptime = 42949000", "").await, "", "");

    let (before, after) = (polling.poll().await, polling.poll_later().await);
    assert!(number(&after, "sysUpTime") < number(&before, "sysUpTime"));
    assert_eq!(after.verdict, Verdict::Passed);
}

#[tokio::test]
async fn an_absent_uptime_is_unknown() {
    let mut polling = Polling::new(Bench::switch("no_uptime = true").await, "sysUpTime", "");
    assert!(matches!(polling.poll().await.verdict, Verdict::Unknown(_)));
}

#[tokio::test]
async fn an_interface_fails_when_it_is_down_but_not_when_it_is_shut_down() {
    let top = "interface = [{ name = 'a' }, { name = 'b', state = 'down' }, { name = 'c', state = 'disabled' }]";
    let verdict = async |index| {
        let mut polling = Polling::new(Bench::new(top, "").await, "ifOperStatus", index);
        polling.poll().await.verdict
    };
    assert_eq!(verdict("1").await, Verdict::Passed);
    assert!(matches!(verdict("2").await, Verdict::Unmet(_)));
    assert_eq!(verdict("3").await, Verdict::Passed);
    assert!(matches!(verdict("4").await, Verdict::Unknown(_)));
}

#[tokio::test]
async fn traffic_uses_64_bit_counters_and_has_no_rate_at_first() {
    // A 32-bit counter would wrap many times in an interval.
    let mut polling = Polling::traffic(
        "in_bps = 800_000_000, out_bps = 8000, in_errors_per_minute = 120",
        "",
    )
    .await;
    assert_no_rate(&polling.poll().await, "bps");
    let second = polling.poll_later().await;
    assert_rate(&second, "bps", 8e8);
    assert_rate(&second, "obps", 8000.0);
    assert_rate(&second, "eps", 2.0);
    assert_rate(&second, "dps", 2.0);
    assert!(number(&second, "pps") > number(&second, "opps"));
}

#[tokio::test]
async fn a_counter32_wrap_is_corrected_without_ifxtable_and_in_v1() {
    let interface = "speed_bps = 10_000_000, in_bps = 8000, in_octets = 4294000000";
    let mut v1 = Polling::traffic(interface, "").await;
    v1.bench = v1.bench.v1();
    for mut polling in [
        Polling::traffic(interface, "no_if_x_table = true, no_uptime = true").await,
        v1,
    ] {
        polling.poll().await;
        assert_rate(&polling.poll_later().await, "bps", 8000.0);
    }
}

#[tokio::test]
async fn a_counter32_decrease_that_the_link_could_not_carry_drops_the_sample() {
    let mut polling = Polling::traffic(
        "speed_bps = 64000, in_octets = 1000000",
        "no_if_x_table = true",
    )
    .await;
    polling.poll().await;
    polling.bench.set("1.3.6.1.2.1.2.2.1.10.1", Counter32(5));
    assert_no_rate(&polling.poll_later().await, "bps");
}

#[tokio::test]
async fn a_counter64_decrease_drops_one_sample() {
    let mut polling = Polling::traffic("in_octets = 1000000, out_bps = 8000", "").await;
    polling.poll().await;
    polling.bench.set("1.3.6.1.2.1.31.1.1.1.6.1", Counter64(5));
    let after = polling.poll_later().await;
    assert_no_rate(&after, "bps");
    assert_rate(&after, "obps", 8000.0);
    assert_rate(&polling.poll_later().await, "bps", 0.0);
}

#[tokio::test]
async fn a_reboot_drops_one_sample_though_it_looks_like_a_wrap() {
    let mut polling = Polling::traffic(
        "speed_bps = 10_000_000, in_bps = 8000, in_octets = 4000000000",
        "no_if_x_table = true",
    )
    .await;
    polling.poll().await;
    polling.bench.device.reboot();
    assert_no_rate(&polling.poll_later().await, "bps");
    assert_rate(&polling.poll_later().await, "bps", 8000.0);
}

#[tokio::test]
async fn a_fast_port_with_32_bit_counters_has_a_rate_only_if_it_is_read_as_often_as_it_asks() {
    let port = "speed_bps = 1_000_000_000, in_bps = 900_000_000";
    let mut polling = Polling::traffic(port, "no_if_x_table = true").await;
    polling.poll().await;
    let late = polling.poll_after(Duration::from_secs(60)).await;
    assert_no_rate(&late, "bps");
    let interval = polling.check.longest_interval(&late.values).unwrap();
    assert_eq!(interval, Duration::from_secs(20));
    assert_rate(&polling.poll_after(interval).await, "bps", 9e8);

    let mut wide = Polling::traffic(port, "").await;
    let result = wide.poll().await.values;
    assert_eq!(wide.check.longest_interval(&result), None);
}

#[tokio::test]
async fn each_counter64_that_is_stuck_at_0_gives_way_to_its_twin() {
    let port = "speed_bps = 10_000_000, in_bps = 800_000, out_bps = 80_000";
    let mut healthy = Polling::traffic(port, "").await;
    healthy.poll().await;
    let healthy = healthy.poll_later().await.values;
    for (column, key) in [(6, "bps"), (10, "obps"), (7, "pps"), (11, "opps")] {
        let mut polling = Polling::traffic(port, "").await;
        let oid = format!("1.3.6.1.2.1.31.1.1.1.{column}.1");
        polling.bench.set(&oid, Counter64(0));
        polling.bench.device.advance(INTERVAL);
        polling.poll().await;
        let expected = healthy.get(key).and_then(Value::as_number).unwrap();
        assert_rate(&polling.poll_later().await, key, expected);
    }
}

const PORTS: &str = "interface = [
    { name = 'wan', in_bps = 8000, speed_bps = 10_000_000, mac = '02:00:00:00:00:01' },
    { name = 'lan', in_bps = 800_000, state = 'down', mac = '02:00:00:00:00:02' },
]";

#[track_caller]
fn assert_gone(measurement: &Measurement, what: &str) {
    let expected = format!("the agent no longer has {what};");
    assert!(
        matches!(&measurement.verdict, Verdict::Failed(reason) if reason.to_string().starts_with(&expected)),
        "{measurement:?}"
    );
}

#[tokio::test]
async fn a_polling_follows_its_port_to_another_index() {
    for (quirks, other) in [("", 2), ("", 7), ("no_if_x_table = true", 2)] {
        for mode in ["traffic", "ifOperStatus"] {
            let bench = Bench::quirky(PORTS, quirks).await;
            let mut polling = Polling::new(bench, mode, "1");
            polling.poll().await;
            polling.bench.device.swap_interfaces(1, other);
            let moved = polling.poll_later().await;
            assert_no_rate(&moved, "bps");
            assert_eq!(
                moved.values.get("ifIndex"),
                Some(&Value::Integer(other.into()))
            );
            if mode == "traffic" {
                assert_rate(&polling.poll_later().await, "bps", 8000.0);
            }
        }
    }
}

#[tokio::test]
async fn a_renamed_port_is_still_polled_but_another_in_its_place_is_not() {
    let mut polling = Polling::new(Bench::new(PORTS, "").await, "traffic", "1");

    polling.poll().await;
    polling.bench.set("1.3.6.1.2.1.31.1.1.1.1.1", "uplink");
    assert_rate(&polling.poll_later().await, "bps", 8000.0);

    polling.bench.set("1.3.6.1.2.1.31.1.1.1.1.1", "guest");
    polling.bench.set("1.3.6.1.2.1.2.2.1.6.1", "others");
    for _ in 0..2 {
        let replaced = polling.poll_later().await;
        assert_gone(
            &replaced,
            "the interface uplink, and ifIndex 1 is now guest",
        );
        assert_eq!(replaced.values.get("bps"), None);
    }
}

#[tokio::test]
async fn what_was_there_and_is_gone_has_failed_until_it_is_back() {
    for (mode, params, object, what) in [
        (
            "get",
            "sysName,ifDescr.2,ifDescr.99",
            "2.2.1.2.2",
            "ifDescr.2",
        ),
        ("sysUpTime", "", "1.3.0", "sysUpTime.0"),
        ("ifOperStatus", "1", "2.2.1.8.1", "ifOperStatus.1"),
        (
            "traffic",
            "1",
            "2.2.1.10.1",
            "the counters for bps of ifIndex 1",
        ),
    ] {
        let quirks = "quirks = { no_if_x_table = true }";
        for bench in [
            Bench::new(PORTS, quirks).await,
            Bench::new(PORTS, quirks).await.v1(),
        ] {
            let oid = format!("1.3.6.1.2.1.{object}");
            let value = bench.device.value(&oid).unwrap();
            let mut polling = Polling::new(bench, mode, params);
            let at_first = polling.poll().await.verdict;
            polling.bench.device.remove_value(&oid).unwrap();
            assert_gone(&polling.poll().await, what);
            // This is all that a status holds after a poll with no answer.
            polling.previous = polling.check.memory(&polling.previous);
            assert_gone(&polling.poll().await, what);
            polling.bench.set(&oid, value);
            assert_eq!(polling.poll().await.verdict, at_first);
        }
    }
}

#[tokio::test]
async fn get_follows_a_renumbered_port_and_disk_and_fails_if_another_disk_takes_the_place() {
    let bench = Bench::new(PORTS, "").await;
    let mut polling = Polling::new(
        bench,
        "get",
        "hrStorageUsed.31,ifOperStatus.1,ifOperStatus.2",
    );
    let mount = |polling: &Polling, index: u32, path: &str, used: i32| {
        let cell = |column| format!("1.3.6.1.2.1.25.2.3.1.{column}.{index}");
        polling.bench.set(&cell(3), path);
        polling.bench.set(&cell(6), used);
    };
    mount(&polling, 31, "/data", 97);
    polling.poll().await;
    mount(&polling, 31, "/boot", 5);
    mount(&polling, 32, "/data", 98);
    polling.bench.device.swap_interfaces(1, 2);
    for _ in 0..2 {
        let values = polling.poll().await.values;
        let read = ["hrStorageUsed_31", "ifOperStatus_1", "ifOperStatus_2"]
            .map(|key| values.get(key).cloned());
        assert_eq!(read, [98, 1, 2].map(|it| Some(Value::Integer(it))));
        polling.previous = polling.check.memory(&values);
    }
    mount(&polling, 32, "/tmp", 1);
    for _ in 0..2 {
        assert_gone(&polling.poll().await, "hrStorageUsed.31");
    }
}

#[tokio::test]
async fn a_port_is_told_from_its_namesake_by_its_address() {
    let ports = PORTS.replace("wan", "lan");
    let mut polling = Polling::new(Bench::new(&ports, "").await, "traffic", "1");
    polling.poll().await;
    polling.bench.device.swap_interfaces(1, 2);
    polling.poll_later().await;
    assert_rate(&polling.poll_later().await, "bps", 8000.0);
}

#[tokio::test]
async fn get_follows_a_port_in_any_table_that_it_indexes_and_a_disk_of_net_snmp() {
    let values = "values = { '1.3.6.1.2.1.10.7.2.1.3.1' = 11, '1.3.6.1.2.1.10.7.2.1.3.2' = 22, \
        '1.3.6.1.4.1.2021.9.1.2.1' = '/data', '1.3.6.1.4.1.2021.9.1.9.1' = 97 }";
    let bench = Bench::new(PORTS, values).await;
    let mut polling = Polling::new(bench, "get", "dot3StatsFCSErrors.1,dskPercent.1");
    polling.poll().await;
    polling.bench.device.swap_interfaces(1, 2);
    polling.bench.set("1.3.6.1.4.1.2021.9.1.2.1", "/boot");
    let after = polling.poll().await;
    assert_gone(&after, "dskPercent.1");
    assert_eq!(
        after.values.get("dot3StatsFCSErrors_1"),
        Some(&Value::Integer(22))
    );
}

#[tokio::test]
async fn a_size_beyond_31_bits_is_not_negative_but_a_temperature_is() {
    let size = 2_200_000_000_u32.cast_signed();
    let values = format!(
        "values = {{ '1.3.6.1.2.1.25.2.3.1.5.1' = {size}, '1.3.6.1.2.1.25.2.2.0' = {size}, '1.3.6.1.2.1.99.1.1.1.4.1' = -5 }}"
    );
    let params = "hrStorageSize.1,hrMemorySize,entPhySensorValue.1";
    let values = get(Bench::new("", &values).await, params).await.values;
    let read = ["hrStorageSize_1", "hrMemorySize", "entPhySensorValue_1"]
        .map(|key| values.get(key).cloned());
    assert_eq!(
        read,
        [2_200_000_000, 2_200_000_000, -5].map(|it| Some(Value::Integer(it)))
    );
}

#[tokio::test]
async fn a_short_community_is_hidden_inside_a_value_and_in_a_malformed_one() {
    let values = "values = { '1.3.6.1.4.1.9.1' = '-c s3cr3t -v2c', '1.3.6.1.4.1.9.2' = { opaque = '73 33 63 72 33 74' } }";
    let spec = format!("name = 'a'\n[snmp]\ncommunity = 's3cr3t'\n{values}");
    let mut bench = Bench::new("", "").await;
    bench.device = net_sim::Device::start(&spec).await.unwrap();
    bench.access.port = bench.device.snmp_address().unwrap().port();
    bench.access.credentials = Credentials::V2c(Secret::new("s3cr3t"));
    let values = get(bench, "1.3.6.1.4.1.9.1,1.3.6.1.4.1.9.2").await.values;
    for key in ["oid_1_3_6_1_4_1_9_1", "oid_1_3_6_1_4_1_9_2"] {
        assert_eq!(values.get(key), Some(&"<secret>".into()));
    }
}

const HOST_UPTIME: &str = "1.3.6.1.2.1.25.1.1.0";

#[tokio::test]
async fn a_restart_is_a_reboot_only_if_the_hosts_clock_started_again_too() {
    // The second case is the wrap of the host's clock.
    for (before, after, is_reboot) in [
        (345_600_000, 345_900_000, false),
        (u32::MAX - 100_000, 200_000, false),
        (345_600_000, 290_000, true),
    ] {
        let mut polling = Polling::new(Bench::new("uptime = 9000", "").await, "sysUpTime", "");

        polling.bench.set(HOST_UPTIME, TimeTicks(before));
        polling.poll().await;
        polling.bench.device.reboot();
        polling.bench.set(HOST_UPTIME, TimeTicks(after));
        let Measurement { values, verdict } = polling.poll_later().await;
        assert_eq!(values.get("rebooted"), Some(&Value::Bool(is_reboot)));
        assert_eq!(verdict == Verdict::Passed, !is_reboot);
    }
}

#[tokio::test]
async fn an_agent_that_fails_on_the_hosts_clock_is_still_up() {
    for quirk in ["failing", "ignored"] {
        let bench = Bench::switch(&format!("{quirk} = '{HOST_UPTIME}'")).await;
        let mut polling = Polling::new(bench, "sysUpTime", "");
        polling.timeout = BRIEF;
        assert_eq!(polling.poll().await.verdict, Verdict::Passed, "{quirk}");
    }
}

#[tokio::test]
async fn get_gives_numbers_and_text_under_keys_that_are_identifiers() {
    let params = "sysName, IF-MIB::ifOperStatus.2 .1.3.6.1.2.1.2.1.0,1.3.6.1.4.1.9.1";
    let bench = Bench::switch("trailing_nul = true").await;
    bench.set("1.3.6.1.4.1.9.1", "reader");
    let measurement = get(bench, params).await;
    let values: Vec<_> = measurement
        .values
        .iter()
        .filter(|(key, _)| *key != "rtt" && !key.starts_with("row"))
        .map(|(key, value)| (key, value.clone()))
        .collect();
    let expected = [
        ("ifOperStatus_2", Value::Integer(1)),
        ("oid_1_3_6_1_2_1_2_1_0", Value::Integer(60)),
        ("oid_1_3_6_1_4_1_9_1", "<secret>".into()),
        ("sysName", "switch".into()),
    ];
    assert_eq!(
        (values, measurement.verdict),
        (expected.to_vec(), Verdict::Passed)
    );
}

#[tokio::test]
async fn get_names_an_absent_object() {
    let verdict = get(Bench::switch("").await, "sysName.0,ifDescr.99")
        .await
        .verdict;
    assert!(
        matches!(&verdict, Verdict::Unknown(reason) if reason.to_string().contains("ifDescr.99")),
        "{verdict:?}"
    );
}

#[test]
fn a_bad_definition_names_its_argument() {
    let cases = [
        ("process", "", "mode"),
        ("traffic", "Gi0/1", "params"),
        ("ifOperStatus", "", "params"),
        ("sysUpTime", "3", "params"),
        ("get", "", "params"),
        ("get", "ifDescr", "params"),
        ("get", "noSuchThing.0", "params"),
        ("get", "sysName,sysName.0", "params"),
    ];
    for (mode, params, argument) in cases {
        let invalid = SnmpCheck::parse(mode, params, &Mibs::built_in()).unwrap_err();
        assert_eq!(invalid.argument, argument, "{mode} {params}");
    }
}

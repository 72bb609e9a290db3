use std::time::Duration;

use net_mib::Mibs;
use net_model::{Measurement, Value, Values, Verdict};
use net_probe::snmp::SnmpCheck;

use crate::support::{Bench, PATIENT};

/// So long that the time which the test itself takes does not show in a rate.
const INTERVAL: Duration = Duration::from_secs(3000);

struct Polling {
    bench: Bench,
    check: SnmpCheck,
    previous: Values,
}

impl Polling {
    fn new(bench: Bench, mode: &str, params: &str) -> Polling {
        Polling {
            bench,
            check: SnmpCheck::parse(mode, params, &Mibs::built_in()).unwrap(),
            previous: Values::default(),
        }
    }

    async fn traffic(interface: &str, quirks: &str) -> Polling {
        let top = format!("uptime = 9000\ninterface = [{{ name = 'up', {interface} }}]");
        Polling::new(
            Bench::new(&top, &format!("quirks = {{ {quirks} }}")).await,
            "traffic",
            "1",
        )
    }

    async fn poll(&mut self) -> Measurement {
        let Bench { snmp, access, .. } = &self.bench;
        let measurement = self
            .check
            .run(
                snmp,
                &Mibs::built_in(),
                self.bench.target(),
                access,
                PATIENT,
                &self.previous,
            )
            .await;
        let declared = self.check.keys();
        for (key, _) in measurement.values.iter() {
            assert!(
                declared.iter().any(|(known, _)| known == key),
                "{key} is not declared"
            );
        }
        self.previous = measurement.values.clone();
        measurement
    }

    /// As if an interval had passed since the last poll, on the device and here.
    async fn poll_later(&mut self) -> Measurement {
        self.bench.device.advance(INTERVAL);
        if let Some(&Value::Integer(time)) = self.previous.get("lastTime") {
            self.previous
                .set("lastTime", time - INTERVAL.as_nanos() as i64);
        }
        self.poll().await
    }
}

#[track_caller]
fn assert_rate(measurement: &Measurement, key: &str, expected: f64) {
    let rate = measurement.values.get(key).and_then(Value::as_number);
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
        matches!(&after.verdict, Verdict::Unmet(reason) if reason.contains("restarted")),
        "{after:?}"
    );
    assert_eq!(after.values.get("rebooted"), Some(&Value::Bool(true)));
    assert_eq!(polling.poll_later().await.verdict, Verdict::Passed);
}

#[tokio::test]
async fn an_uptime_that_wraps_is_no_reboot() {
    let mut polling = Polling::new(Bench::new("uptime = 42949000", "").await, "", "");
    let uptime = |measurement: &Measurement| {
        measurement
            .values
            .get("sysUpTime")
            .and_then(Value::as_number)
    };
    let (before, after) = (polling.poll().await, polling.poll_later().await);
    assert!(uptime(&after) < uptime(&before));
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
    let mut verdicts = Vec::new();
    for index in ["1", "2", "3", "4"] {
        verdicts.push(
            Polling::new(Bench::new(top, "").await, "ifOperStatus", index)
                .poll()
                .await
                .verdict,
        );
    }
    assert!(
        matches!(
            verdicts[..],
            [
                Verdict::Passed,
                Verdict::Unmet(_),
                Verdict::Passed,
                Verdict::Unknown(_)
            ]
        ),
        "{verdicts:?}"
    );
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
    assert!(
        second.values.get("pps").and_then(Value::as_number)
            > second.values.get("opps").and_then(Value::as_number)
    );
}

#[tokio::test]
async fn a_counter32_wrap_is_corrected_without_ifxtable_and_in_v1() {
    let interface = "in_bps = 8000, in_octets = 4294000000";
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
    polling
        .bench
        .device
        .set_value("1.3.6.1.2.1.2.2.1.10.1", net_sim::Value::Counter32(5))
        .unwrap();
    assert_no_rate(&polling.poll_later().await, "bps");
}

#[tokio::test]
async fn a_counter64_decrease_drops_one_sample() {
    let mut polling = Polling::traffic("in_octets = 1000000, out_bps = 8000", "").await;
    polling.poll().await;
    polling
        .bench
        .device
        .set_value("1.3.6.1.2.1.31.1.1.1.6.1", net_sim::Value::Counter64(5))
        .unwrap();
    let after = polling.poll_later().await;
    assert_no_rate(&after, "bps");
    assert_rate(&after, "obps", 8000.0);
    assert_rate(&polling.poll_later().await, "bps", 0.0);
}

#[tokio::test]
async fn a_reboot_drops_one_sample_though_it_looks_like_a_wrap() {
    let mut polling = Polling::traffic(
        "in_bps = 8000, in_octets = 4000000000",
        "no_if_x_table = true",
    )
    .await;
    polling.poll().await;
    polling.bench.device.reboot();
    assert_no_rate(&polling.poll_later().await, "bps");
    assert_rate(&polling.poll_later().await, "bps", 8000.0);
}

#[tokio::test]
async fn get_gives_numbers_and_text_under_keys_that_are_identifiers() {
    let params = "sysName, IF-MIB::ifOperStatus.2 .1.3.6.1.2.1.2.1.0,1.3.6.1.4.1.9.1";
    let bench = Bench::switch("trailing_nul = true").await;
    bench.device.set_value("1.3.6.1.4.1.9.1", "reader").unwrap();
    let measurement = Polling::new(bench, "get", params).poll().await;
    let values: Vec<_> = measurement
        .values
        .iter()
        .filter(|(key, _)| *key != "rtt")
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
    let verdict = Polling::new(Bench::switch("").await, "get", "sysName.0,ifDescr.99")
        .poll()
        .await
        .verdict;
    assert!(
        matches!(&verdict, Verdict::Unknown(reason) if reason.contains("ifDescr.99")),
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
        assert_eq!(
            SnmpCheck::parse(mode, params, &Mibs::built_in())
                .unwrap_err()
                .argument,
            argument,
            "{mode} {params}"
        );
    }
}

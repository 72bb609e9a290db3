use net_store::PackedPart;
use net_text::{Text, catalogue};
use serde_json::json;

use super::*;
use crate::json::{fields, rows};

impl Script {
    fn log(
        &self,
        second: i64,
        id: u64,
        (kind, level): (EventKind, EventLevel),
        subject: &str,
        text: Text,
    ) {
        self.store.log(Event {
            time: self.at(second),
            site: DEFAULT_SITE.to_owned(),
            kind,
            level,
            node: Some(DeviceId(id)),
            node_name: format!("n{id}"),
            subject: subject.to_owned(),
            text,
        });
    }

    fn outage(&self, id: u64, span: Range<i64>) {
        let changed = |before: State, after: State| {
            catalogue::polling_event("ping", "ping", catalogue::state_changed(before, after))
        };
        self.log(
            span.start,
            id,
            (EventKind::Polling, EventLevel::Low),
            "ping",
            catalogue::labelled(
                changed(State::Normal, State::Low),
                Text::verbatim("no reply"),
            ),
        );
        self.log(
            span.end,
            id,
            (EventKind::Polling, EventLevel::Repair),
            "ping",
            changed(State::Low, State::Repair),
        );
    }

    fn syslog(&self, second: i64, text: &str) {
        let line = LogLine {
            time: self.at(second),
            sender: [127, 0, 7, 3].into(),
            priority: Priority::default(),
            host: "",
            tag: "app",
            text,
        };
        self.store.append(Log::Syslog, DEFAULT_SITE, &line);
        self.commit(Vec::new());
    }
}

/// 200 nodes, of which 2 to 150 are behind the first.
fn bad_night() -> Script {
    let script = Script::new();
    for id in 1..=200 {
        script.add(id, PollingKind::PING, "", 60);
        let hops = Vec::from_iter(
            (2..=150)
                .contains(&id)
                .then_some(Some([127, 0, 7, 1].into())),
        );
        let collected = Collected {
            paths: Some(
                [Path {
                    hops,
                    last_seen: script.at(0),
                }]
                .into(),
            ),
            ..Collected::default()
        };
        script.commit(vec![Change::PutCollected(vec![PackedPart::new(
            DeviceId(id),
            CollectedPart::Paths,
            &collected,
        )])]);
        let start = if id <= 150 {
            -9 * HOUR + (id as i64 * 7) % 60
        } else {
            -7 * HOUR + (id as i64 - 150) * 400
        };
        script.outage(id, start..start + 600);
        script.log(
            start + 650,
            id,
            (EventKind::Reboot, EventLevel::Warn),
            "",
            Text::verbatim("it restarted"),
        );
    }
    for flap in 0..300 {
        for (delay, level, word) in [(0, EventLevel::Warn, "down"), (1, EventLevel::Normal, "up")] {
            let text = Text::verbatim(format!("port Gi0/7 went {word}"));
            let second = -HOUR + flap * 2 + delay;
            script.log(second, 2, (EventKind::Port, level), "Gi0/7", text);
        }
    }
    script.log(
        -HOUR,
        2,
        (EventKind::Move, EventLevel::Info),
        "00:00:00:00:00:09",
        Text::verbatim("moved to Gi0/2"),
    );
    let seen = |host, time| SeenAddress {
        ip: [127, 0, 7, host].into(),
        mac: Mac([0, 0, 0, 0, 0, host]),
        first_seen: script.at(time),
        last_seen: script.at(0),
    };
    let addresses = vec![seen(240, -3 * DAY), seen(5, -HOUR), seen(241, -HOUR)];
    script.commit(vec![Change::PutAddresses {
        site: DEFAULT_SITE.to_owned(),
        addresses,
    }]);
    script.log(
        -3 * DAY,
        1,
        (EventKind::ArpWatch, EventLevel::Info),
        "127.0.7.240",
        Text::verbatim("new address"),
    );
    script.syslog(-3 * DAY, "login from 10.0.0.1");
    script.syslog(-HOUR, "login from 10.0.0.2");
    script.syslog(-600, "ファン 1 が停止");
    script.syslog(-500, "ファン 2 が停止");
    script.finish();
    script
}

#[test]
fn a_bad_night_fits_in_8_kb_with_its_cause_first_and_every_kind_shown() {
    let script = bad_night();
    let night = script.machine.stdio(&[]).get("get_changes");
    assert!(night.to_string().len() < 8000, "{night}");
    let of_kind = |kind: &str| {
        Vec::from_iter(
            rows(&night["changes"])
                .iter()
                .filter(|it| it["kind"] == kind),
        )
    };
    let only = |kind: &str, keys: &[&str]| {
        assert_eq!(of_kind(kind).len(), 1, "{night}");
        fields(of_kind(kind)[0], keys)
    };
    let first = &night["changes"][0];
    assert_eq!(
        (&first["node"], &first["affected_count"]),
        (&json!("n1"), &json!(149))
    );
    assert_eq!(
        first["text"],
        "ping had an outage of 10m, and no longer fails: no reply"
    );
    assert!(of_kind("state").iter().all(|it| it.get("cause").is_none()));
    assert_eq!(
        [&night["counts"]["state"], &night["counts"]["reboot"]],
        [200, 200]
    );
    assert!(!of_kind("reboot").is_empty());
    assert!(
        rows(&night["notes"]).contains(&json!(
            "149 of the `state` changes are folded into the `affected` of their cause"
        )),
        "{night}"
    );
    assert_eq!(
        only("flap", &["node", "port", "count"]),
        json!(["n2", "Gi0/7", 300])
    );
    assert_eq!(only("move", &["mac"]), json!(["00:00:00:00:00:09"]));
    assert_eq!(
        only("new_device", &["ip", "vendor"]),
        json!(["127.0.7.241", "XEROX CORPORATION"])
    );
    assert_eq!(
        only("syslog", &["node", "count", "text"]),
        json!(["n3", 2, "notice:user app ファン #NUM# が停止"])
    );
}

#[test]
fn a_kind_or_a_node_unfolds_the_night() {
    let script = bad_night();
    let mut monitor = script.machine.stdio(&[]);
    let (mut arguments, mut causes) = (json!({"kind": "state"}), Vec::new());
    for _ in 0..10 {
        let page = monitor.success("get_changes", arguments.clone());
        causes.extend(rows(&page["changes"]).iter().map(|it| it["cause"] == "n1"));
        arguments["cursor"] = page["next_cursor"].clone();
    }
    assert_eq!(arguments["cursor"], Json::Null);
    assert_eq!(
        (causes.len(), causes.iter().filter(|it| **it).count()),
        (200, 149)
    );
    let one = monitor.success("get_changes", json!({"node": "n3"}));
    assert_eq!(one["counts"], json!({"state": 1, "reboot": 1, "syslog": 1}));
    monitor.assert_refuses("get_changes", json!({"kind": "flaps"}), "flap");
}

#[test]
fn a_run_of_slow_hours_is_told_once_and_not_if_it_was_planned() {
    let script = Script::new();
    for (id, slow) in [(1, 80), (2, 6), (3, 80)] {
        script.add(id, PollingKind::PING, "", 900);
        script.polls(id, -3 * DAY..0, 900, |second| {
            match second.div_euclid(HOUR) {
                -6..-3 => answered(slow),
                hour => answered(2 + hour.rem_euclid(2)),
            }
        });
    }
    script.mute(3, -6 * HOUR..-3 * HOUR);
    script.finish();
    for _ in 0..2 {
        let mut monitor = script.machine.stdio(&[]);
        let answer = monitor.await_answer("get_changes", json!({"kind": "unusual"}), |it| {
            !rows(&it["changes"]).is_empty()
        });
        let found = &answer["changes"];
        assert_eq!(rows(found).len(), 1, "{found}");
        assert_eq!(
            (&found[0]["node"], &found[0]["count"]),
            (&json!("n1"), &json!(1))
        );
        assert_eq!(script.second(&found[0]["time"]), -6 * HOUR);
        assert_eq!(
            found[0]["text"],
            "ping (ping): rtt_ms averaged 80 for an hour; 2 to 3 is usual"
        );
    }
}

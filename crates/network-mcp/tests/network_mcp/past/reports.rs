//! Last month on a campus of 300 devices, by one call and by `report`.

use net_store::Additions;
use serde_json::json;

use super::campus::{bad_month, link};
use super::*;
use crate::json::rows;

impl Script {
    fn report(&self, flags: &[&str]) -> String {
        (self.machine).output(&[&["report", "--since", "last month"], flags].concat())
    }

    fn json_report(&self, flags: &[&str]) -> Json {
        serde_json::from_str(&self.report(&[flags, &["--format", "json"]].concat())).unwrap()
    }
}

fn brief(outages: &Json) -> Vec<(&str, i64, usize)> {
    let row = |it: &'_ Json| {
        (
            it["seconds"].as_i64().unwrap() / HOUR,
            rows(&it["affected"]).len(),
        )
    };
    let outages = outages.as_array().unwrap().iter();
    outages
        .map(|it| (it["node"].as_str().unwrap(), row(it).0, row(it).1))
        .collect()
}

#[test]
fn last_month_of_300_devices_is_one_brief_call_and_one_report() {
    let (script, month) = bad_month();
    let stored = script.json_report(&[]);
    check_report(&script, &stored);
    check_files(&script);

    let mut monitor = script.machine.stdio(&[]);
    let all = monitor.success("get_history", json!({"since": "last month"}));
    assert!(all.to_string().len() < 3500, "{all}");
    assert_eq!(
        [&all["since"], &all["until"]].map(|it| script.second(it)),
        [month.start, month.end]
    );
    // Floor 3 has 48 hosts and the one that was never polled, and floor 5 has 48.
    let down = (2 * 49 + 5 + 48) * HOUR;
    let counts = [
        "total",
        "nodes_with_outages",
        "nodes_not_watched",
        "down_seconds",
        "maintenance_seconds",
    ];
    assert_eq!(
        counts.map(|it| &all[it]),
        [300, 98, 1, down, (49 * 4 * 3 + 4) * HOUR]
    );
    assert_eq!(
        [&all["nodes"][0]["node"], &all["nodes"][0]["down_seconds"]],
        [&json!("n10"), &json!(5 * HOUR)]
    );
    for field in ["availability", "coverage", "since", "until"] {
        assert_eq!(all[field], stored[field], "{field}");
    }
    let muted = monitor.success("get_history", json!({"tag": "floor-4", "since": "先月"}));
    assert_eq!(
        [&muted["availability"], &muted["total"]],
        [&json!(100.0), &json!(49)]
    );

    let running = script.json_report(&[]);
    for field in ["nodes", "outages", "planned_outages", "parts", "services"] {
        assert_eq!(running[field], stored[field], "{field}");
    }
    let refusal = script.machine.refusal(&["report", "--tag", "flor-4"]);
    assert!(
        refusal.contains("--tag") && refusal.contains("floor-4"),
        "{refusal}"
    );
}

fn check_report(script: &Script, report: &Json) {
    assert_eq!(
        brief(&report["outages"]),
        [("n3", 2, 48), ("n5", 1, 48), ("n10", 5, 0)]
    );
    assert_eq!(brief(&report["planned_outages"]), [("n4", 1, 48); 2]);
    let [switch, planned, _] = rows(&report["outages"]) else {
        unreachable!()
    };
    assert_eq!(
        [&switch["reason"], &switch["restarted"]],
        [&json!("no answer in 2 s"), &json!(true)]
    );
    assert_eq!(
        [&planned["maintenance_seconds"], &planned["lost_seconds"]],
        [HOUR, 48 * HOUR]
    );
    let service = &report["services"][0];
    assert_eq!(
        [&service["polling"], &service["seconds"]["down"]],
        [&json!("intranet"), &json!(3 * HOUR)]
    );
    let down = rows(&report["parts"])
        .iter()
        .map(|it| it["seconds"]["down"].as_i64().unwrap());
    assert_eq!(down.sum::<i64>(), report["seconds"]["down"]);

    // The switch is named as the cause, though it is no server.
    let servers = script.json_report(&["--tag", "servers"]);
    assert_eq!(
        brief(&servers["outages"]),
        [("n3", 2, 9), ("n5", 1, 10), ("n10", 5, 0)]
    );
}

fn check_files(script: &Script) {
    let csv = script.report(&["--format", "csv", "--language", "ja"]);
    assert!(
        csv.starts_with("\u{feff}ノード,アドレス,サイト,稼働率 (%),監視率 (%),"),
        "{csv:.200}"
    );
    assert!(
        csv.contains("\n'=1+1<script>,127.7.9.9,default,,0,,,,0,") && csv.lines().count() == 301
    );
    let file = script.machine.path("report.html");
    assert_eq!(
        script.report(&["--language", "en", "-o", file.to_str().unwrap()]),
        ""
    );
    let html = std::fs::read_to_string(file).unwrap();
    for part in [
        "It cut off 48 devices",
        "Nothing was measured of 1 device.",
        "those behind it were not",
        "=1+1&lt;script&gt;",
    ] {
        assert!(html.contains(part), "{part}");
    }
    for part in ["<script", "href=", "src=", "url("] {
        assert!(!html.contains(part), "{part}");
    }
    // Gmail cuts a longer mail short.
    assert!(html.len() < 100_000, "{}", html.len());
}

#[test]
fn an_outage_does_not_seem_to_end_when_the_monitor_stops() {
    let script = Script::new();
    script.add(1, PollingKind::PING, "", 60);
    script.polls(1, -6 * HOUR..0, 60, |second| {
        match second.div_euclid(HOUR) {
            -4 => None,
            -5 | -3 => failed(),
            _ => answered(1),
        }
    });
    script.finish();
    let report = |format| {
        let flags = ["report", "--language", "en", "--format", format];
        script.machine.output(&flags)
    };
    let stored: Json = serde_json::from_str(&report("json")).unwrap();
    let edges = |it: &Json| {
        json!([
            script.second(&it["from"]),
            it["start_unseen"],
            it["end_unseen"]
        ])
    };
    assert_eq!(
        Json::from_iter(rows(&stored["outages"]).iter().map(edges)),
        json!([[-5 * HOUR, false, true], [-3 * HOUR, true, false]])
    );
    let html = report("html");
    assert!(html.contains("end not seen") && html.contains("or earlier"));
    let history = (script.machine.stdio(&[])).success("get_history", json!({"node": "n1"}));
    let ends = rows(&history["outages"])
        .iter()
        .map(|it| it["end_unseen"].clone());
    assert_eq!(Json::from_iter(ends), json!([true, null]));
}

#[test]
fn a_switch_that_fails_twice_in_minutes_has_all_its_hosts_in_both_outages() {
    let script = Script::new();
    // No device is this machine, so only the one that answers shows which side the monitor is on.
    for id in 1..=4 {
        script.add(id, PollingKind::PING, "", 60);
        script.polls(id, -HOUR..0, 60, |second| match (id, -second / 60) {
            (1 | 2 | 4, 30 | 29 | 27) => failed(),
            _ => answered(1),
        });
    }
    script.commit(vec![Change::AddAll(Additions {
        links: vec![link(3, 2), link(2, 1), link(2, 4)],
        ..Additions::default()
    })]);
    script.finish();
    let report = script.machine.output(&["report", "--format", "json"]);
    let report: Json = serde_json::from_str(&report).unwrap();
    let cost = |it: &Json| json!([it["node"], it["lost_seconds"], it["affected"]]);
    assert_eq!(
        Json::from_iter(rows(&report["outages"]).iter().map(cost)),
        json!([["n2", 360, ["n1", "n4"]], ["n2", 180, ["n1", "n4"]]])
    );
}

#[test]
fn a_period_that_nobody_watched_is_not_known_and_a_missing_store_is_refused() {
    let script = Script::new();
    script.add(1, PollingKind::PING, "", 60);
    script.finish();
    let html = script.report(&["--language", "en"]);
    assert!(
        html.contains("Nothing was measured in this period")
            && !html.contains("No outage:")
            && !html.contains(">100%")
    );
    assert!(
        script
            .machine
            .refusal(&["report", "--since", "soon"])
            .contains("--since")
    );
    assert!(Machine::new().refusal(&["report"]).contains("has no store"));
}

//! Availability and outages over long periods, and how a period is named.

use net_diagnose::history;
use serde_json::json;

use super::campus::ping;
use super::*;
use crate::json::rows;

#[test]
fn many_series_read_together_have_the_figures_that_each_has_alone() {
    let script = Script::new();
    let span = -18 * DAY..-10 * DAY;
    for id in 1..=6 {
        let step = [300, 600, 1800][id as usize % 3];
        script.add(id, PollingKind::PING, "", step);
        script.polls(
            id,
            span.start + 7 * id as i64..span.end,
            step as usize,
            |second| {
                let spell = second.div_euclid(1000 * (id * id) as i64);
                match stable_id(&format!("{spell} {id}")).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60
                {
                    0 | 1 => failed(),
                    2 => None,
                    3 => Some((State::Unknown, Values::default())),
                    _ => answered(1),
                }
            },
        );
    }
    let pollings = script
        .runtime
        .block_on(script.store.load())
        .unwrap()
        .pollings;
    let series = pollings
        .into_iter()
        .map(|it| Series::of_polling(&it.0.into(), Measures::only(&[])));
    let series = Vec::from_iter(series);
    let maintenance = [-17 * DAY + 100, -12 * DAY + 1000].map(|from| Maintenance {
        device: DeviceId(1),
        polling: None,
        from: script.at(from),
        until: script.at(from + 5 * HOUR),
    });
    let retention = Retention::default();
    script
        .runtime
        .block_on(script.store.maintain(Timestamp::now(), &retention))
        .unwrap();
    for window in [
        -19 * DAY..0,
        -17 * DAY + 777..-11 * DAY - 55,
        -13 * DAY..-12 * DAY,
    ] {
        let questions = Vec::from_iter(series.iter().map(|series| history::Question {
            series,
            maintenance: &maintenance,
            window: script.at(window.start)..script.at(window.end),
            now: script.at(0),
            most_buckets: |_| 0,
            offset: jiff::tz::Offset::UTC,
            effort: history::DEFAULT_EFFORT,
        }));
        let together =
            script
                .runtime
                .block_on(history::read_uptimes(&script.store, &questions, &[]));
        for (question, uptime) in questions.iter().zip(together.unwrap()) {
            let alone = script
                .runtime
                .block_on(history::read(&script.store, question))
                .unwrap();
            assert_eq!(
                (uptime.seconds, uptime.outages),
                (alone.seconds, alone.outages)
            );
        }
    }
}

#[test]
fn every_outage_can_be_listed_and_a_failed_polling_is_among_the_others() {
    let script = Script::new();
    script.add(1, PollingKind::PING, "", 60);
    let other = |id: u64| {
        Change::PutPolling(Polling {
            id: PollingId(id),
            name: format!("port {id}"),
            kind: "tcp".parse().unwrap(),
            params: id.to_string(),
            ..ping(1)
        })
    };
    script.commit((10..22).map(other).collect());
    script.polls(1, -HOUR..0, 60, |second| {
        if second % 120 == 0 {
            failed()
        } else {
            answered(1)
        }
    });
    script.polls(21, -2 * HOUR..0, HOUR as usize, |_| failed());
    script.finish();
    let mut monitor = script.machine.stdio(&[]);
    let longest = monitor.success("get_history", json!({"node": "n1"}));
    assert_eq!(
        [
            rows(&longest["outages"]).len(),
            rows(&longest["other_pollings"]).len()
        ],
        [10, 8]
    );
    assert_eq!(longest["other_pollings"][0]["polling"], "port 21");
    let all = monitor.success("get_history", json!({"node": "n1", "all_outages": true}));
    assert_eq!(rows(&all["outages"]).len(), 30);
}

#[test]
fn every_tool_takes_a_month_in_words_and_includes_the_day_of_until() {
    let machine = Machine::new();
    let mut monitor = machine.stdio(&[]);
    monitor.add_node("web");
    let mut count = |since: &str, until: Option<&str>| {
        let range = json!({"start_time": since, "end_time": until, "event_filter": "added"});
        monitor.events(range).len()
    };
    assert_eq!(
        [
            count("昨日", Some("今日")),
            count("－１．５ｄ", None),
            count("先々月", None)
        ],
        [1, 1, 0]
    );
    for tool in ["get_history", "get_changes", "get_interfaces"] {
        for since in ["last month", "先週", "-1.5d", "３日前"] {
            monitor.success(tool, json!({"since": since}));
        }
    }
}

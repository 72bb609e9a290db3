use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{DEFAULT_SITE, Log, LogLine, Priority};
use net_store::{LogKey, LogScan, Quota, Retention, Store};
use tokio::time::Instant;

use crate::examples::*;
use crate::place::{Place, eventually};

on_both!(
    a_line_comes_back_whole_whatever_it_holds,
    the_window_includes_both_ends_also_inside_a_block,
    pages_miss_and_repeat_nothing_across_blocks,
    a_scan_out_of_time_says_how_far_it_got_and_goes_on,
    an_outage_fills_a_bounded_queue_counts_the_rest_and_catches_up,
    a_flood_evicts_only_the_oldest_of_its_own_log,
    a_damaged_block_is_named_by_its_time,
    a_scan_at_a_site_has_only_what_was_received_there,
);

pub(crate) fn line(time: Timestamp, text: &str) -> LogLine<'_> {
    LogLine {
        time,
        sender: "2001:db8::1".parse().unwrap(),
        priority: Priority::new(191).unwrap(),
        host: "web",
        tag: "試験",
        text,
    }
}

fn scan(log: Log, window: RangeInclusive<Timestamp>) -> LogScan<'static> {
    LogScan {
        log,
        site: None,
        since: *window.start(),
        until: *window.end(),
        before: None,
        deadline: Instant::now() + Duration::from_secs(600),
    }
}

/// At most `limit` texts with their keys, and where time ran out.
async fn page(
    store: &Store,
    scan: LogScan<'_>,
    limit: usize,
) -> (Vec<(LogKey, String)>, Option<LogKey>) {
    let mut found = Vec::new();
    let visit = |key, seen: &LogLine| {
        assert_eq!(*seen, line(seen.time, seen.text));
        found.push((key, seen.text.to_owned()));
        if found.len() == limit {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let reached = store.scan(scan, visit).await.unwrap();
    (found, reached)
}

pub(crate) async fn texts(
    store: &Store,
    log: Log,
    window: RangeInclusive<Timestamp>,
) -> Vec<String> {
    page(store, scan(log, window), usize::MAX)
        .await
        .0
        .into_iter()
        .map(|(_, text)| text)
        .collect()
}

fn tenth(number: i64) -> Timestamp {
    at(0) + SignedDuration::from_millis(100 * number)
}

/// Ten to a block. Returns their texts, newest first.
fn append_numbers(store: &Store, count: i64) -> Vec<String> {
    for number in 0..count {
        store.append(
            Log::Syslog,
            DEFAULT_SITE,
            &line(tenth(number), &number.to_string()),
        );
    }
    (0..count).rev().map(|number| number.to_string()).collect()
}

/// 60 KB that do not compress.
fn noise() -> String {
    let next = |state: &u64| {
        Some(
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1),
        )
    };
    std::iter::successors(Some(1), next)
        .map(|state| char::from((state >> 57) as u8))
        .take(60_000)
        .collect()
}

async fn a_line_comes_back_whole_whatever_it_holds(place: &Place) {
    let (store, noise) = (place.open().await, noise());
    let sent = ["a\0b", "", "\u{fffd}\u{ffff}0\n'; --", &noise];
    // The last is earlier, as after the clock has been set back.
    for (seconds, text) in [1, 1, 2, 0].into_iter().zip(sent) {
        store.append(Log::Traps, DEFAULT_SITE, &line(at(seconds), text));
    }
    store.close().await;
    let store = place.open().await;
    assert!(texts(&store, Log::Traps, ALWAYS).await == [sent[2], sent[1], sent[0], sent[3]]);
    assert!(texts(&store, Log::Syslog, ALWAYS).await.is_empty());
}

async fn the_window_includes_both_ends_also_inside_a_block(place: &Place) {
    let store = place.open().await;
    append_numbers(&store, 50);
    assert_eq!(
        texts(&store, Log::Syslog, tenth(19)..=tenth(21)).await,
        ["21", "20", "19"]
    );
    let nanosecond = SignedDuration::from_nanos(1);
    assert_eq!(
        texts(
            &store,
            Log::Syslog,
            tenth(19) + nanosecond..=tenth(21) - nanosecond
        )
        .await,
        ["20"]
    );
}

async fn pages_miss_and_repeat_nothing_across_blocks(place: &Place) {
    let store = place.open().await;
    let expected = append_numbers(&store, 205);
    for limit in [5, 7, 150] {
        let (mut scan, mut found) = (scan(Log::Syslog, ALWAYS), Vec::new());
        while let (lines, None) = page(&store, scan, limit).await
            && let Some((last, _)) = lines.last()
        {
            scan.before = Some(last.to_string().parse().unwrap());
            found.extend(lines.into_iter().map(|(_, text)| text));
        }
        assert_eq!(found, expected);
    }
}

async fn a_scan_out_of_time_says_how_far_it_got_and_goes_on(place: &Place) {
    let store = place.open().await;
    let expected = append_numbers(&store, 30);
    let mut scan = LogScan {
        deadline: Instant::now(),
        ..scan(Log::Syslog, ALWAYS)
    };
    for (block, start) in expected.chunks(10).zip([20, 10, 0]) {
        let (lines, reached) = page(&store, scan, usize::MAX).await;
        assert_eq!(
            Vec::from_iter(lines.into_iter().map(|(_, text)| text)),
            block
        );
        assert_eq!(reached.map(LogKey::time), Some(tenth(start)));
        scan.before = reached;
    }
    assert_eq!(page(&store, scan, usize::MAX).await, (Vec::new(), None));
}

async fn an_outage_fills_a_bounded_queue_counts_the_rest_and_catches_up(place: &Place) {
    let (store, noise) = (place.open().await, noise());
    place.run("ALTER TABLE syslog RENAME TO away").await;
    for seconds in 0..500 {
        store.append(Log::Syslog, DEFAULT_SITE, &line(at(seconds), &noise));
    }
    store.append(Log::Traps, DEFAULT_SITE, &line(at(0), "kept"));
    let dropped = store.dropped_from(Log::Syslog) as usize;
    assert!(
        (50..100).contains(&dropped) && !store.has_room_for(Log::Syslog),
        "{dropped}"
    );
    assert_eq!(texts(&store, Log::Traps, ALWAYS).await, ["kept"]);
    eventually(async || store.health().error.is_some()).await;

    place.run("ALTER TABLE away RENAME TO syslog").await;
    assert_eq!(
        texts(&store, Log::Syslog, ALWAYS).await.len(),
        500 - dropped
    );
    assert!(store.has_room_for(Log::Syslog) && store.health().error.is_none());
}

async fn a_flood_evicts_only_the_oldest_of_its_own_log(place: &Place) {
    let store = place.open().await;
    store.log(event(0, "kept"));
    store.append(Log::Traps, DEFAULT_SITE, &line(at(0), "kept"));
    let all = append_numbers(&store, 1000);
    let retention = Retention {
        syslog: Quota {
            age: Duration::MAX,
            bytes: 2000,
        },
        ..Retention::default()
    };
    store.maintain(at(HOUR), &retention).await.unwrap();
    let kept = texts(&store, Log::Syslog, ALWAYS).await;
    assert!(
        (50..200).contains(&kept.len()) && all.starts_with(&kept),
        "{kept:?}"
    );
    assert_eq!(
        (
            texts(&store, Log::Traps, ALWAYS).await.len(),
            all_events(&store).await.len()
        ),
        (1, 1)
    );
}

async fn a_damaged_block_is_named_by_its_time(place: &Place) {
    let store = place.open().await;
    append_numbers(&store, 5);
    assert_eq!(texts(&store, Log::Syslog, ALWAYS).await.len(), 5);
    place
        .run("UPDATE syslog SET data = substr(data, 1, 20)")
        .await;
    let error = store
        .scan(scan(Log::Syslog, ALWAYS), |_, _| ControlFlow::Continue(()))
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(&format!("the syslog received at {} cannot be read", at(0))),
        "{error}"
    );
}

async fn a_scan_at_a_site_has_only_what_was_received_there(place: &Place) {
    let store = place.open().await;
    for (number, site) in (0..).zip(["east", "west", "east"]) {
        store.append(Log::Syslog, site, &line(tenth(number), site));
    }
    for (site, expected) in [
        (Some("east"), 2),
        (Some("west"), 1),
        (Some("north"), 0),
        (None, 3),
    ] {
        let scan = LogScan {
            site,
            ..scan(Log::Syslog, ALWAYS)
        };
        let (found, _) = page(&store, scan, usize::MAX).await;
        assert_eq!(found.len(), expected);
        assert!(
            found
                .iter()
                .all(|(_, text)| site.is_none_or(|site| site == text))
        );
    }
}

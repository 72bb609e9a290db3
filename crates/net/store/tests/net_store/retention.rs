use std::time::{Duration, Instant};

use net_model::{DEFAULT_SITE, PollingId};
use net_store::{Quota, Retention, Store};

use crate::examples::*;
use crate::place::Place;

on_both!(
    by_default_samples_stay_14_days_and_rollups_and_events_400,
    samples_over_their_size_lose_their_oldest_hours_and_evict_nothing_else,
    a_flood_of_events_loses_its_oldest_and_evicts_nothing_else,
    the_largest_quotas_keep_everything,
    after_a_leap_of_the_clock_data_goes_only_when_the_timer_has_aged_it,
);

async fn counts(store: &Store) -> [usize; 3] {
    let rollups = store.rollups(PollingId(1), ALWAYS).await.unwrap();
    [
        sample_times(store, 1).await.len(),
        rollups.len(),
        all_events(store).await.len(),
    ]
}

/// One poll and one event in each hour.
async fn store_with_hours(place: &Place, hours: i64) -> Store {
    let store = place.open().await;
    add_pollings(&store, 1).await;
    for hour in 0..hours {
        store.record(PollingId(1), passed(hour * HOUR, 500));
        store.log(event(hour * HOUR, "hourly"));
    }
    store
}

async fn by_default_samples_stay_14_days_and_rollups_and_events_400(place: &Place) {
    let store = store_with_hours(place, 2).await;
    for (now, expected) in [
        (14 * DAY + HOUR - 1, [2, 2, 2]),
        (14 * DAY + HOUR, [1, 2, 2]),
        (400 * DAY, [0, 2, 2]),
        (400 * DAY + HOUR, [0, 1, 1]),
        (401 * DAY, [0, 0, 0]),
    ] {
        maintain(&store, now).await;
        assert_eq!(counts(&store).await, expected, "at {}", at(now));
    }
    assert_eq!(place.rows("usage WHERE bytes <> 0").await, 0);
}

async fn samples_over_their_size_lose_their_oldest_hours_and_evict_nothing_else(place: &Place) {
    let store = store_with_hours(place, 10).await;
    let mut retention = Retention::default();
    store.maintain(at(DAY), &retention).await.unwrap();
    let used = async |table| {
        place
            .number(&format!("SELECT bytes FROM usage WHERE name = '{table}'"))
            .await
    };

    retention.samples.bytes = used("chunks").await * 3 / 10;
    store.maintain(at(DAY), &retention).await.unwrap();
    assert_eq!(
        sample_times(&store, 1).await,
        [9 * HOUR, 8 * HOUR, 7 * HOUR]
    );
    assert_eq!(counts(&store).await, [3, 10, 10]);

    retention.rollups.bytes = used("rollups").await / 2;
    store.maintain(at(DAY), &retention).await.unwrap();
    assert_eq!(counts(&store).await, [3, 5, 10]);
}

async fn a_flood_of_events_loses_its_oldest_and_evicts_nothing_else(place: &Place) {
    let store = store_with_hours(place, 2).await;
    for number in 0..3000 {
        store.log(event(DAY, &format!("{number:04}{}", "x".repeat(1000))));
    }
    let mut retention = Retention::default();
    retention.events.bytes = 100_000;
    store.maintain(at(DAY), &retention).await.unwrap();

    let events = all_events(&store).await;
    assert!((85..100).contains(&events.len()), "{}", events.len());
    assert!(events[0].text.to_string().starts_with("2999"));
    assert_eq!(counts(&store).await[..2], [2, 2]);
    store.close().await;
    if let Place::Sqlite(_) = place {
        let size = place.path().metadata().unwrap().len();
        assert!(size < 2_000_000, "the file kept {size} bytes");
    }
}

async fn the_largest_quotas_keep_everything(place: &Place) {
    let store = store_with_hours(place, 2).await;
    let all = Quota {
        age: Duration::MAX,
        bytes: u64::MAX,
    };
    let retention = Retention {
        samples: all,
        rollups: all,
        events: all,
        syslog: all,
        traps: all,
    };
    store.maintain(at(9000 * DAY), &retention).await.unwrap();
    assert_eq!(counts(&store).await, [2, 2, 2]);
}

async fn after_a_leap_of_the_clock_data_goes_only_when_the_timer_has_aged_it(place: &Place) {
    let store = store_with_hours(place, 2).await;
    store.load_clock("monitor", DEFAULT_SITE).await.unwrap();
    let started = Instant::now();
    for (running, expected) in [(0, [2, 2, 2]), (13 * DAY, [2, 2, 2]), (15 * DAY, [0, 2, 2])] {
        let now = at(3000 * DAY + running);
        store.note_time(now, started + Duration::from_secs(running as u64));
        store.maintain(now, &Retention::default()).await.unwrap();
        assert_eq!(counts(&store).await, expected, "after {running} s");
    }
}

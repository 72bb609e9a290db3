use net_model::{AlertKind, AlertState, DeliveryState, DeviceId, State};
use net_store::{
    Acknowledgement, Announcement, Cause, Change, IncidentChange, IncidentQuery, IncidentRecord,
    IncidentStory, IncidentSubject, Outgoing, Store,
};
use net_text::catalogue;

use crate::alerts::{attempt, incident};
use crate::examples::{DAY, at, commit, maintain};
use crate::place::Place;

on_both!(
    a_page_has_its_own_stories_and_the_outlines_of_all_within_the_limit,
    an_incident_keeps_its_worst_level_and_its_cause_and_is_found_by_what_it_cut_off,
    each_delivery_has_its_outcome_and_reminders_are_counted_in_one,
    past_incidents_expire_with_the_events_and_open_ones_stay,
    a_job_that_two_sites_run_queues_one_message,
    what_a_channel_missed_follows_its_name_until_a_message_tells_of_it,
);

const ROUTER: DeviceId = DeviceId(u64::MAX);
const BEHIND: DeviceId = DeviceId(7);

fn record(id: &str, until: Option<i64>) -> IncidentRecord {
    IncidentRecord {
        id: id.to_owned(),
        site: "tokyo".to_owned(),
        device: ROUTER,
        name: "本社ルーター".to_owned(),
        host: "10.0.0.1".to_owned(),
        level: State::Low,
        state: until.map_or(AlertState::Open, |_| AlertState::Recovered),
        since: at(0),
        until: until.map(at),
        cause: Some(Cause {
            reason: catalogue::failed(),
            affected: vec!["printer".to_owned()],
            affected_total: 1,
            cut_off: vec![BEHIND],
        }),
        missed_by: Vec::new(),
    }
}

fn message(id: &str, incident: &str, kind: AlertKind) -> Outgoing {
    Outgoing {
        id: id.to_owned(),
        channel: "mail".to_owned(),
        notices: vec![(incident.to_owned(), kind); 2],
        ..Outgoing::default()
    }
}

async fn announce(store: &Store, time: i64, records: Vec<IncidentRecord>, messages: Vec<Outgoing>) {
    let announcing = store.change_incidents("tokyo", &[], at(time), |_| Announcement {
        messages,
        records,
    });
    announcing.await.unwrap();
}

fn acknowledgement(stage: i64) -> Acknowledgement {
    Acknowledgement {
        stage,
        device: ROUTER,
        since: at(0),
        time: at(5),
        caller: catalogue::the_monitor(),
        note: "対応中".to_owned(),
    }
}

async fn stories(
    store: &Store,
    since: i64,
    subject: Option<IncidentSubject>,
) -> Vec<IncidentStory> {
    let query = IncidentQuery {
        since: at(since),
        until: jiff::Timestamp::MAX,
        subject,
        limit: 10,
        page: 0..10,
    };
    let found = store.incident_history(&query).await.unwrap();
    assert_eq!(
        [found.total, found.outlines.len()],
        [found.stories.len(); 2]
    );
    found.stories
}

/// Adds a past incident that was told and acknowledged, for the store of each format from 7 on.
pub(crate) async fn fill(store: &Store) {
    let told = message("1", "past", AlertKind::Failure);
    announce(store, 1, vec![record("past", Some(9))], vec![told]).await;
    commit(store, vec![Change::Acknowledge(vec![acknowledgement(-1)])]).await;
}

pub(crate) async fn check(store: &Store, format: usize) {
    let found = stories(store, 0, Some(IncidentSubject::Device(BEHIND))).await;
    let parts = |it: &IncidentStory| (it.acknowledgements.clone(), it.deliveries.len());
    let expected = (format >= 7).then(|| (vec![acknowledgement(-1)], 1));
    assert_eq!(found.first().map(parts), expected);
    if (3..7).contains(&format) {
        let [carried] = &stories(store, 0, None).await[..] else {
            panic!("the open incident is not in the history");
        };
        assert!(carried.open.is_some() && carried.record.state == AlertState::Open);
    }
}

async fn an_incident_keeps_its_worst_level_and_its_cause_and_is_found_by_what_it_cut_off(
    place: &Place,
) {
    let store = place.open().await;
    announce(&store, 1, vec![record("a", None)], Vec::new()).await;
    let end = IncidentRecord {
        level: State::Warn,
        cause: None,
        ..record("a", Some(9))
    };
    announce(&store, 9, vec![end], Vec::new()).await;
    let name = IncidentSubject::Name("本社ルーター".to_owned());
    let mut expected = record("a", Some(9));
    expected.cause.as_mut().unwrap().cut_off.clear();
    for subject in [
        IncidentSubject::Device(ROUTER),
        IncidentSubject::Device(BEHIND),
        name,
    ] {
        assert_eq!(stories(&store, 9, Some(subject)).await[0].record, expected);
    }
    assert!(stories(&store, 10, None).await.is_empty());
    let other = IncidentSubject::Device(DeviceId(8));
    assert!(stories(&store, 0, Some(other)).await.is_empty());
}

async fn each_delivery_has_its_outcome_and_reminders_are_counted_in_one(place: &Place) {
    use AlertKind::{Failure, Recovery, Reminder, Worse};
    use DeliveryState::{Failed, Sent, Waiting};
    let store = place.open().await;
    let from_memory = Outgoing {
        outcome: Some(attempt(Sent, 0)),
        ..message("0", "a", Failure)
    };
    announce(&store, 1, vec![record("a", None)], vec![from_memory; 2]).await;
    assert_eq!(store.outbox("tokyo").await.unwrap(), []);
    let later = [
        (Worse, Waiting),
        (Reminder, Sent),
        (Reminder, Sent),
        (Recovery, Waiting),
    ];
    for (time, (kind, state)) in (2..).zip(later) {
        let id = time.to_string();
        announce(&store, time, Vec::new(), vec![message(&id, "a", kind)]).await;
        store
            .note_attempt(&id, &attempt(state, time))
            .await
            .unwrap();
    }
    let dropped = attempt(Failed, 9);
    let trimming = store.trim_outbox("tokyo", "mail", 1, at(0), &dropped);
    assert_eq!(trimming.await.unwrap(), 3);
    let found = stories(&store, 0, None)
        .await
        .remove(0)
        .deliveries
        .into_iter();
    assert_eq!(
        Vec::from_iter(found.map(|it| (it.kind, it.state, it.count, it.error.is_some()))),
        [
            (Failure, Sent, 1, false),
            (Worse, Failed, 0, true),
            (Reminder, Sent, 2, false),
            (Recovery, Waiting, 0, true)
        ]
    );
}

async fn past_incidents_expire_with_the_events_and_open_ones_stay(place: &Place) {
    let store = place.open().await;
    fill(&store).await;
    crate::alerts::change(&store, &[IncidentChange::Open(incident(1, ROUTER))]).await;
    announce(&store, 1, vec![record("incident", None)], Vec::new()).await;
    commit(&store, vec![Change::Acknowledge(vec![acknowledgement(1)])]).await;
    maintain(&store, 399 * DAY).await;
    assert_eq!(stories(&store, 0, None).await.len(), 2);
    maintain(&store, 401 * DAY).await;
    let [left] = &stories(&store, 0, None).await[..] else {
        panic!("not only the open incident is left");
    };
    assert_eq!(left.record.id, "incident");
    assert_eq!(
        store.acknowledgements(&[1, 2]).await.unwrap(),
        [acknowledgement(1)]
    );
}

async fn a_job_that_two_sites_run_queues_one_message(place: &Place) {
    let store = place.open().await;
    for (site, due, is_queued) in [
        ("tokyo", 5, true),
        ("osaka", 5, false),
        ("osaka", 6, true),
        ("tokyo", 5, false),
    ] {
        let queueing = store.queue_once(site, "report", at(due), Outgoing::default(), at(9));
        assert_eq!(queueing.await.unwrap(), is_queued);
        assert_eq!(store.outbox("tokyo").await.unwrap()[0].count, 1);
    }
    assert_eq!(store.last_queued("report").await.unwrap(), Some(at(6)));
}

async fn what_a_channel_missed_follows_its_name_until_a_message_tells_of_it(place: &Place) {
    let store = place.open().await;
    let past = IncidentRecord {
        missed_by: vec!["old".to_owned()],
        ..record("a", Some(9))
    };
    announce(&store, 9, vec![past], Vec::new()).await;
    let missed = async |channel| {
        store
            .missed_incidents("tokyo", channel, 9)
            .await
            .unwrap()
            .len()
    };
    store.rename_channel("osaka", "old", "mail").await.unwrap();
    assert_eq!([missed("old").await, missed("mail").await], [1, 0]);
    store.rename_channel("tokyo", "old", "mail").await.unwrap();
    assert_eq!([missed("old").await, missed("mail").await], [0, 1]);
    let told = message("1", "a", AlertKind::PastOutage);
    announce(&store, 20, Vec::new(), vec![told]).await;
    assert_eq!(missed("mail").await, 0);
    assert_eq!(stories(&store, 0, None).await[0].deliveries.len(), 1);
}

async fn a_page_has_its_own_stories_and_the_outlines_of_all_within_the_limit(place: &Place) {
    let store = place.open().await;
    let records = ["a", "b", "c", "d"].map(|id| record(id, Some(9)));
    let told = ["c", "d"].map(|id| message(id, id, AlertKind::Failure));
    announce(&store, 9, records.into(), told.into()).await;
    let query = IncidentQuery {
        since: at(0),
        until: at(9),
        subject: None,
        limit: 3,
        page: 1..2,
    };
    let found = store.incident_history(&query).await.unwrap();
    let ids = Vec::from_iter(found.stories.iter().map(|it| it.record.id.as_str()));
    let sent = found
        .outlines
        .iter()
        .map(|it| it.deliveries.len())
        .sum::<usize>();
    assert_eq!(
        (ids, found.outlines.len(), sent, found.total),
        (vec!["b"], 3, 1, 4)
    );
}

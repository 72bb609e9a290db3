use net_model::{ConditionId, DeliveryState, DeviceId, State};
use net_store::IncidentChange::{Close, Open, Replace};
use net_store::{Announcement, Attempt, Incident, IncidentChange, Outgoing, Store};

use crate::examples::at;
use crate::place::Place;

on_both!(
    of_two_monitors_that_decide_alike_one_announces,
    a_delivery_is_claimed_once_and_holds_up_only_its_own_channel,
    trimming_drops_the_oldest_and_counts_them,
);

pub(crate) fn incident(revision: i64, device: DeviceId) -> Incident {
    Incident {
        revision,
        device,
        id: "incident".to_owned(),
        name: "本社ルーター".to_owned(),
        host: "10.0.0.1".to_owned(),
        level: State::Low,
        since: at(0),
        is_flapping: true,
        conditions: vec![ConditionId(1), ConditionId(u64::MAX)],
        stage: revision,
        audience: None,
    }
}

pub(crate) fn attempt(state: DeliveryState, time: i64) -> Attempt {
    Attempt {
        state,
        time: at(time),
        error: (state != DeliveryState::Sent).then(net_text::catalogue::failed),
    }
}

fn outgoing(channel: &str, message: impl ToString) -> Outgoing {
    Outgoing {
        channel: channel.to_owned(),
        message: message.to_string(),
        ..Outgoing::default()
    }
}

pub(crate) async fn change(store: &Store, changes: &[IncidentChange]) -> Vec<bool> {
    let announce = |took_effect: &[bool]| {
        let effective = took_effect.iter().filter(|it| **it);
        Announcement {
            messages: effective.map(|_| outgoing("ops", "news")).collect(),
            records: Vec::new(),
        }
    };
    store
        .change_incidents("tokyo", changes, at(0), announce)
        .await
        .unwrap()
}

async fn queue(store: &Store, channel: &str, time: i64) {
    let announce = |_: &[bool]| Announcement {
        messages: vec![outgoing(channel, time)],
        records: Vec::new(),
    };
    store
        .change_incidents("tokyo", &[], at(time), announce)
        .await
        .unwrap();
}

async fn of_two_monitors_that_decide_alike_one_announces(place: &Place) {
    let (node, network) = (DeviceId(u64::MAX), DeviceId(1));
    let (one, other) = (place.open().await, place.open().await);
    assert_eq!(change(&one, &[Open(incident(1, node))]).await, [true]);
    let both = [Open(incident(2, node)), Open(incident(3, network))];
    assert_eq!(change(&other, &both).await, [false, true]);

    let end = |new| {
        [
            Replace {
                revision: 1,
                with: incident(new, node),
            },
            Close { revision: 3 },
        ]
    };
    let (first, second) = (end(4), end(5));
    let (first, second) = tokio::join!(change(&one, &first), change(&other, &second));
    assert_eq!([first[0] ^ second[0], first[1] ^ second[1]], [true, true]);

    let left = incident(if first[0] { 4 } else { 5 }, node);
    let changed = async |known: &[i64]| one.changed_incidents("tokyo", known).await.unwrap();
    assert_eq!(changed(&[left.revision]).await, None);
    for known in [&[][..], &[left.revision + 1], &[left.revision, 0]] {
        assert_eq!(changed(known).await, Some(vec![left.clone()]));
    }
    assert_eq!(one.incidents("tokyo").await.unwrap(), [left]);
    assert_eq!(one.incidents("osaka").await.unwrap(), []);
    assert_eq!(one.outbox("tokyo").await.unwrap()[0].count, 4);
}

async fn a_delivery_is_claimed_once_and_holds_up_only_its_own_channel(place: &Place) {
    let store = place.open().await;
    for (channel, time) in [("mail", 1), ("mail", 2), ("chat", 3)] {
        queue(&store, channel, time).await;
    }
    let next = async |channel| {
        store
            .next_delivery("tokyo", channel, &[])
            .await
            .unwrap()
            .unwrap()
    };
    let first = next("mail").await;
    let claimed = store
        .postpone_delivery(&first, at(30), 1)
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        store.postpone_delivery(&first, at(31), 1).await.unwrap(),
        None
    );
    assert_eq!(next("mail").await, claimed);
    assert_eq!(next("chat").await.message, "3");
    let behind = store.next_delivery("tokyo", "mail", std::slice::from_ref(&first));
    assert_eq!(behind.await.unwrap().unwrap().message, "2");
    let sent = attempt(DeliveryState::Sent, 9);
    store.finish_delivery(&claimed, &sent).await.unwrap();
    assert_eq!(next("mail").await.message, "2");
}

async fn trimming_drops_the_oldest_and_counts_them(place: &Place) {
    let store = place.open().await;
    queue(&store, "chat", 0).await;
    for time in 1..=6 {
        queue(&store, "mail", time).await;
    }
    assert_eq!(
        store
            .trim_outbox(
                "tokyo",
                "mail",
                9,
                at(2),
                &attempt(DeliveryState::Failed, 9)
            )
            .await
            .unwrap(),
        1
    );
    assert_eq!(
        store
            .trim_outbox(
                "tokyo",
                "mail",
                2,
                at(0),
                &attempt(DeliveryState::Failed, 9)
            )
            .await
            .unwrap(),
        3
    );
    let left = store.outbox("tokyo").await.unwrap();
    let left: Vec<_> = left.iter().map(|it| (it.count, it.oldest)).collect();
    assert_eq!(left, [(1, at(0)), (2, at(5))]);
}

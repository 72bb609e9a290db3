use std::net::IpAddr;

use hickory_proto::op::{Message, ResponseCode};
use hickory_proto::rr::{RData, Record};
use net_model::Verdict::{Failed, Passed, Unmet};

use crate::support::{DNS, Node, assert_silent, assert_value, assert_verdict, poll, udp_server};

fn reply(request: &[u8], addresses: &[&str]) -> Message {
    let mut reply = Message::from_vec(request).unwrap().into_response();
    let name = reply.queries[0].name.clone();
    for address in addresses {
        let data = RData::from(address.parse::<IpAddr>().unwrap());
        reply.add_answer(Record::from_rdata(name.clone(), 60, data));
    }
    reply
}

async fn serving(addresses: &'static [&str]) -> String {
    let port = udp_server(move |request| vec![reply(request, addresses).to_vec().unwrap()]);
    format!("a.test@{}", port.await)
}

#[tokio::test]
async fn an_address_has_changed_only_when_it_is_no_longer_among_the_answers() {
    let mut node = Node::default();
    assert_value(
        &node.poll(DNS, "", &serving(&["10.0.0.5"]).await).await,
        "ip",
        "10.0.0.5",
    );

    let rotated = node
        .poll(DNS, "", &serving(&["10.0.0.1", "10.0.0.5"]).await)
        .await;
    assert_eq!(rotated.verdict, Passed);
    assert_value(&rotated, "ip", "10.0.0.5");

    let moved = serving(&["10.0.0.7"]).await;
    assert_verdict(
        &node.poll(DNS, "", &moved).await,
        Unmet,
        "from 10.0.0.5 to 10.0.0.7",
    );
    assert_eq!(node.poll(DNS, "", &moved).await.verdict, Passed);
}

#[tokio::test]
async fn noise_and_answers_to_other_questions_are_passed_over() {
    let port = udp_server(|request| {
        let mut other_id = reply(request, &["10.0.0.1"]);
        other_id.metadata.id ^= 1;
        let mut other_name = reply(request, &["10.0.0.2"]);
        other_name.queries[0].name = "b.test.".parse().unwrap();
        let replies = [other_id, other_name, reply(request, &["10.0.0.3"])];
        let replies = replies.map(|reply| reply.to_vec().unwrap());
        [b"noise".to_vec(), request.to_vec()]
            .into_iter()
            .chain(replies)
            .collect()
    });
    assert_value(
        &poll(DNS, "", &format!("a.test@{}", port.await)).await,
        "ip",
        "10.0.0.3",
    );
}

#[tokio::test]
async fn a_failing_or_silent_server_is_a_failure() {
    let failing = udp_server(|request| {
        let mut reply = reply(request, &[]);
        reply.metadata.response_code = ResponseCode::ServFail;
        vec![reply.to_vec().unwrap()]
    });
    assert_verdict(
        &poll(DNS, "mx", &format!("a.test@{}", failing.await)).await,
        Failed,
        "Server Failure",
    );

    let silent = format!("a.test@{}", udp_server(|_| Vec::new()).await);
    assert_silent(DNS, "", &silent, "no DNS answer").await;
}

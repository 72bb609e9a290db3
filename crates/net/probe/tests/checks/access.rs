use net_model::Verdict::Unknown;
use net_model::{Credentials, Profile, Secret, SnmpLogin};

use crate::support::{DNS, HTTP, NTP, Node, PING, SNMP, TCP, TLS, assert_verdict};

#[tokio::test]
async fn a_target_that_the_policy_refuses_is_unknown_in_every_kind() {
    let mut node = Node {
        host: "127.0.0.9",
        denied: Some("127.0.0.0/8"),
        ..Node::default()
    };
    for (kind, mode, params) in [
        (PING, "", ""),
        (PING, "smoke", ""),
        (TCP, "", "9"),
        (TLS, "", "[::ffff:127.0.0.9]:9"),
        (HTTP, "", ""),
        (HTTP, "", "http://0x7f.9:9/"),
        (TLS, "", "9"),
        (DNS, "", "a.test@9"),
        (NTP, "", "9"),
        (SNMP, "sysUpTime", ""),
    ] {
        let measurement = node.poll(kind, mode, params).await;
        assert_verdict(
            &measurement,
            Unknown,
            "127.0.0.9 is refused by the rule --deny-target",
        );
    }
}

fn with_profile(wanted: &str) -> Node {
    let mut node = Node::default();
    node.profiles.push(Profile {
        name: "core".to_owned(),
        credentials: Credentials::V2c(Secret::new("hunter2")),
        networks: vec!["127.0.1.0/24".parse().unwrap()],
    });
    node.snmp.login = Some(SnmpLogin::Profile(wanted.to_owned()));
    node
}

#[tokio::test]
async fn credentials_that_are_missing_or_not_for_this_address_are_unknown() {
    for (mut node, words) in [
        (Node::default(), "no SNMP credentials for 127.0.0.1"),
        (
            with_profile("edge"),
            "no credential profile `edge`; add it there, or use one of core",
        ),
        (with_profile("core"), "`core` may not be sent to 127.0.0.1"),
    ] {
        assert_verdict(&node.poll(SNMP, "sysUpTime", "").await, Unknown, words);
        let prober = node.prober();
        let agent = prober.agent(node.host, &node.snmp, net_probe::snmp::DEFAULT_TIMEOUT);
        let refusal = agent.await.err().unwrap().to_string();
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
}

#[tokio::test]
async fn a_profile_serves_within_its_networks() {
    let node = with_profile("core");
    let prober = node.prober();
    let access = prober.snmp_access(&node.snmp, prober.target("127.0.1.7").await.unwrap());
    assert_eq!(access.unwrap().credentials, node.profiles[0].credentials);
}

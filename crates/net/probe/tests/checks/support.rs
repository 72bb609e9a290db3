use std::sync::Arc;
use std::time::Duration;

use net_mib::MibLibrary;
use net_model::{Measurement, PollingKind, Profile, SnmpSettings, Value, Values, Verdict};
use net_probe::{Check, Poll, Prober, TargetPolicy};
use net_text::Text;
use tokio::net::UdpSocket;

pub(crate) const PING: PollingKind = PollingKind::PING;
pub(crate) const HTTP: PollingKind = PollingKind::HTTP;
pub(crate) const SNMP: PollingKind = PollingKind::SNMP;
pub(crate) const TCP: PollingKind = PollingKind::new("tcp");
pub(crate) const TLS: PollingKind = PollingKind::new("tls");
pub(crate) const DNS: PollingKind = PollingKind::new("dns");
pub(crate) const NTP: PollingKind = PollingKind::new("ntp");

/// The circumstances of a poll, which a test changes where it matters.
pub(crate) struct Node {
    pub(crate) host: &'static str,
    pub(crate) denied: Option<&'static str>,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) snmp: SnmpSettings,
    pub(crate) timeout: Duration,
    pub(crate) previous: Values,
}

impl Default for Node {
    fn default() -> Node {
        Node {
            host: "127.0.0.1",
            denied: None,
            profiles: Vec::new(),
            snmp: SnmpSettings::default(),
            timeout: Duration::from_secs(20),
            previous: Values::default(),
        }
    }
}

impl Node {
    pub(crate) fn prober(&self) -> Prober {
        let deny = self
            .denied
            .iter()
            .map(|rule| rule.parse().unwrap())
            .collect();
        let policy = TargetPolicy {
            deny,
            ..TargetPolicy::default()
        };
        Prober::new(
            policy,
            self.profiles.clone(),
            Arc::new(MibLibrary::built_in()),
        )
    }

    pub(crate) fn circumstances(&self) -> Poll<'_> {
        Poll {
            host: self.host,
            snmp: &self.snmp,
            timeout: self.timeout,
            previous: &self.previous,
            has_expect: false,
        }
    }

    /// Also holds every result to the keys and types that its check declares.
    pub(crate) async fn poll(
        &mut self,
        kind: PollingKind,
        mode: &str,
        params: &str,
    ) -> Measurement {
        let prober = self.prober();
        let check = Check::parse(kind, mode, params, &prober.mibs()).unwrap();
        let measurement = prober.run(&check, self.circumstances()).await;
        let declared = check.keys();
        for (key, value) in measurement.values.iter() {
            let sample = declared
                .iter()
                .find(|(name, _)| name == key)
                .and_then(|(_, sample)| sample.as_ref());
            assert_eq!(
                sample.map(std::mem::discriminant),
                Some(std::mem::discriminant(value)),
                "{key}"
            );
        }
        self.previous = measurement.values.clone();
        measurement
    }
}

pub(crate) async fn poll(kind: PollingKind, mode: &str, params: &str) -> Measurement {
    Node::default().poll(kind, mode, params).await
}

/// Polls a server that gives no usable answer, and holds the reason to `words`.
pub(crate) async fn assert_silent(kind: PollingKind, mode: &str, params: &str, words: &str) {
    let mut node = Node {
        timeout: Duration::from_millis(250),
        ..Node::default()
    };
    assert_verdict(&node.poll(kind, mode, params).await, Verdict::Failed, words);
}

#[track_caller]
pub(crate) fn assert_verdict(measurement: &Measurement, verdict: fn(Text) -> Verdict, words: &str) {
    let reason = measurement.verdict.reason().cloned().unwrap_or_default();
    assert!(
        measurement.verdict == verdict(reason.clone()) && reason.to_string().contains(words),
        "{measurement:?}"
    );
}

#[track_caller]
pub(crate) fn assert_value(measurement: &Measurement, key: &str, value: impl Into<Value>) {
    assert_eq!(
        measurement.values.get(key),
        Some(&value.into()),
        "{measurement:?}"
    );
}

/// Answers each datagram with any number of others. Returns its port.
pub(crate) async fn udp_server(answer: impl Fn(&[u8]) -> Vec<Vec<u8>> + Send + 'static) -> u16 {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let port = socket.local_addr().unwrap().port();
    tokio::spawn(async move {
        let mut buffer = [0; 2048];
        while let Ok((length, client)) = socket.recv_from(&mut buffer).await {
            for datagram in answer(&buffer[..length]) {
                socket.send_to(&datagram, client).await.unwrap();
            }
        }
    });
    port
}

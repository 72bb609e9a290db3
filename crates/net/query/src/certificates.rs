//! The servers that `tls` pollings watch, with their certificates.

use std::cmp::Reverse;

use jiff::Timestamp;
use net_model::{EventLevel, ServerCertificate};
use net_monitor::PollingView;

use crate::Query;

const UNVERIFIED: &str = "the certificate is expired, untrusted or for another name";

#[derive(Clone, Debug)]
pub struct WatchedServer {
    pub host: String,
    pub port: u16,
    pub site: String,
    /// How urgent the certificate is, whatever the polling's own rule and level.
    pub level: EventLevel,
    /// While the server does not answer, this is the last certificate that it showed.
    pub certificate: Option<ServerCertificate>,
    /// The reason why there is no verified certificate, or which of its issuers is about to expire.
    /// Otherwise it is empty.
    pub error: String,
    pub first_polled: Option<Timestamp>,
    pub last_polled: Option<Timestamp>,
}

impl Query {
    /// The servers in order of host and port. A server with several pollings comes once, from the latest poll.
    pub fn watched_servers(&self, now: Timestamp) -> Vec<WatchedServer> {
        let pollings = self.inventory().tls_pollings().into_iter();
        let mut servers: Vec<_> = pollings
            .map(|(view, host, port)| watched(&view, host, port, now))
            .collect();
        let key = |server: &WatchedServer| (server.host.clone(), server.port, server.site.clone());
        servers.sort_by_cached_key(|server| (key(server), Reverse(server.last_polled)));
        servers.dedup_by(|older, kept| {
            let is_same = key(older) == key(kept);
            if is_same && older.first_polled.is_some() {
                kept.first_polled = kept.first_polled.min(older.first_polled);
            }
            is_same
        });
        servers
    }
}

fn watched(view: &PollingView, host: String, port: u16, now: Timestamp) -> WatchedServer {
    let status = &view.status;
    let current = ServerCertificate::in_result(&status.values);
    let level = match &current {
        Some(certificate) => certificate.level(now),
        None if status.state.is_failure() => EventLevel::High,
        None => EventLevel::Unknown,
    };
    let error = match (&current, status.error()) {
        (Some(certificate), _) if certificate.is_verified => String::new(),
        (_, Some(error)) => error.to_string(),
        (Some(_), _) => UNVERIFIED.to_owned(),
        (None, _) => String::new(),
    };
    let error = match current.as_ref().and_then(|it| it.issuer_to_renew(now)) {
        Some((issuer, expiry)) if error.is_empty() => {
            let day = expiry.strftime("%Y/%m/%d");
            format!("the certificate depends on {issuer}, which expires on {day}")
        }
        _ => error,
    };
    let certificate = current.or_else(|| ServerCertificate::in_memory(&status.values));
    let first_seen = certificate.as_ref().map(|it| it.first_seen);
    WatchedServer {
        host,
        port,
        site: view.node.site.clone(),
        level,
        error,
        first_polled: first_seen.into_iter().chain(status.since).min(),
        last_polled: status.polled,
        certificate,
    }
}

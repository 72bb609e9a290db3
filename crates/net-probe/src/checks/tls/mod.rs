//! `tls`: a port completes a handshake, and its certificate is in order.

mod certificate;
mod client;
mod verifier;

use std::time::Duration;

use jiff::Timestamp;
use net_model::{Measurement, PollingKind};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::{CipherSuite, ProtocolVersion};

use super::endpoint::Endpoint;
use super::{
    BOOLEAN, INTEGER, Key, TEXT, answered, invalid_params, parse_mode, previous_text, timed,
};
use crate::fault::Fault;
use crate::transport::Peer;
use crate::{InvalidCheck, Poll, Prober};
use certificate::{Certificate, date};

pub(crate) use client::TlsClient;
pub(crate) use client::TlsClients;

pub(super) const KEYS: [Key; 12] = [
    ("version", TEXT),
    ("cipherSuite", TEXT),
    ("issuer", TEXT),
    ("subject", TEXT),
    ("valid", BOOLEAN),
    ("name_matches", BOOLEAN),
    ("notAfter", TEXT),
    ("days_left", INTEGER),
    ("serial", TEXT),
    ("valid_from", TEXT),
    ("valid_until", TEXT),
    ("first_seen", TEXT),
];

const PORT: u16 = 443;
const MIN_DAYS_LEFT: i64 = 30;

#[derive(Clone, Debug)]
pub(super) struct TlsCheck {
    mode: Mode,
    pub(super) endpoint: Endpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Verify,
    Version,
    Expire,
}

/// What a completed handshake showed.
struct Session {
    version: &'static str,
    cipher_suite: Option<CipherSuite>,
    chain: Vec<CertificateDer<'static>>,
}

impl TlsCheck {
    pub(super) fn parse(mode: &str, params: &str) -> Result<TlsCheck, InvalidCheck> {
        let modes = [
            ("verify", Mode::Verify),
            ("version", Mode::Version),
            ("expire", Mode::Expire),
        ];
        let mode = parse_mode(PollingKind::Tls, mode, &modes)?;
        let endpoint = Endpoint::parse(params, PORT).ok_or_else(|| {
            invalid_params("tls takes nothing (the node's port 443), a port, `host` or `host:port`")
        })?;
        Ok(TlsCheck { mode, endpoint })
    }

    pub(super) async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let host = self.endpoint.host(poll);
        let peer = self.endpoint.peer(prober, poll).await?;
        let verifying = prober.tls.verifying().await;
        let shake = |client| handshake(prober, poll, client, peer, host);

        let ((session, round_trip), valid, rejection) = if self.mode == Mode::Verify {
            match shake(verifying?).await? {
                Ok(completed) => (completed, true, None),
                // Once more without verifying, to show which certificate it is.
                Err(rejection) => match shake(prober.tls.accepting()).await {
                    Ok(Ok(completed)) => (completed, false, Some(rejection)),
                    _ => return Err(rejection),
                },
            }
        } else {
            let completed = shake(prober.tls.accepting()).await??;
            let valid = verifying.is_ok_and(|client| client.trusts(&completed.0.chain, host));
            (completed, valid, None)
        };

        let certificate = session.chain.first().and_then(Certificate::parse);
        let certificate = certificate
            .ok_or_else(|| Fault::Target(format!("the certificate of {peer} is malformed")))?;
        let days_left = certificate.days_left(Timestamp::now());
        let not_after = date(certificate.not_after);
        let unmet = match (self.mode, days_left) {
            (Mode::Expire, ..0) => Some(format!(
                "the certificate of {host} expired on {not_after}; renew it"
            )),
            (Mode::Expire, ..MIN_DAYS_LEFT) => Some(format!(
                "the certificate of {host} expires in {days_left} days, on {not_after}; renew it"
            )),
            _ => None,
        };
        let cipher_suite = session
            .cipher_suite
            .and_then(|suite| suite.as_str())
            .unwrap_or_default();
        let first_seen = previous_text(poll, "first_seen")
            .map_or_else(|| Timestamp::now().to_string(), str::to_owned);
        let values = timed(round_trip)
            .with("version", session.version)
            // IANA's names lack the prefix that rustls gives to the suites of TLS 1.3.
            .with("cipherSuite", cipher_suite.replace("TLS13_", "TLS_"))
            .with("issuer", certificate.issuer)
            .with("subject", certificate.subject)
            .with("valid", valid)
            .with("name_matches", verifier::is_for(&session.chain[0], host))
            .with("notAfter", not_after)
            .with("days_left", days_left)
            .with("serial", certificate.serial)
            .with("valid_from", certificate.not_before.to_string())
            .with("valid_until", certificate.not_after.to_string())
            .with("first_seen", first_seen);
        Ok(match rejection {
            // Not merely unmet, or an `expect` about the days left would switch verification off.
            Some(rejection) => rejection.with(values),
            None => answered(values, unmet),
        })
    }
}

/// The inner error is a rejection of the certificate.
async fn handshake(
    prober: &Prober,
    poll: Poll<'_>,
    client: &TlsClient,
    peer: Peer,
    host: &str,
) -> Result<Result<(Session, Duration), Fault>, Fault> {
    let shake = || async move {
        Ok(client.connect(peer, host).await?.map(|mut stream| {
            let (socket, connection) = stream.get_mut();
            // Servers log a connection that ends without this alert. It is not worth waiting for.
            connection.send_close_notify();
            let mut alert = Vec::new();
            let _ = connection
                .write_tls(&mut alert)
                .and_then(|_| socket.try_write(&alert));
            Session {
                version: match connection.protocol_version() {
                    Some(ProtocolVersion::TLSv1_3) => "TLSv1.3",
                    _ => "TLSv1.2",
                },
                cipher_suite: connection
                    .negotiated_cipher_suite()
                    .map(|suite| suite.suite()),
                chain: connection.peer_certificates().unwrap_or_default().to_vec(),
            }
        }))
    };
    let exchange = || peer.within("TLS", poll.timeout, shake());
    let (session, round_trip) = prober.sockets.run(poll.previous, exchange).await?;
    Ok(session.map(|session| (session, round_trip)))
}

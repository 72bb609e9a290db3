//! A client for the TLS 1.0 to 1.2 of printers and management cards, which rustls does not speak:
//! CBC, and RSA key exchange (RFC 2246, 4346, 5246 and 8422).
//!
//! Only pollings use it, and only after rustls has failed. It makes one request on a connection, and
//! never resumes or renegotiates. Its ciphers, hashes and signatures are those of libraries.

mod exchange;
mod handshake;
mod hello;
mod keys;
mod protection;
mod record;
mod suite;
mod wire;

use std::io;

use net_text::{Text, ToText, catalogue};
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{AlertDescription, CertificateError};

use self::hello::{OFFERS, ServerHello};
pub(crate) use self::record::Connection;
use super::session::Session;
use super::verifier::Verifier;
use crate::transport::Peer;

#[derive(Debug, thiserror::Error)]
#[error("{}", self.to_text())]
pub(crate) enum Error {
    Io(#[from] io::Error),
    Alert(AlertDescription),
    Closed,
    Renegotiation,
    Protocol(fn() -> Text),
    Certificate(CertificateError),
}

impl ToText for Error {
    fn to_text(&self) -> Text {
        match self {
            Self::Io(error) => Text::verbatim(error),
            Self::Alert(alert) => catalogue::tls_alert(format_args!("{alert:?}")),
            Self::Closed => catalogue::tls_closed(),
            Self::Renegotiation => catalogue::tls_renegotiation(),
            Self::Protocol(breach) => breach(),
            Self::Certificate(cause) => catalogue::tls_certificate_refused(cause),
        }
    }
}

const MALFORMED: Error = Error::Protocol(catalogue::tls_malformed);
const UNEXPECTED: Error = Error::Protocol(catalogue::tls_out_of_turn);

/// Returns `None` if the server takes none of the offers. Each offer needs a connection of its own.
pub(super) async fn negotiate(
    peer: Peer,
    name: &ServerName<'static>,
    verifier: &Verifier,
) -> Option<Result<Session, Error>> {
    for offer in OFFERS {
        let mut connection = Connection::new(peer.connect().await.ok()?);
        if let Ok(hello) = ServerHello::ask(&mut connection, offer, name).await {
            return Some(handshake::finish(connection, &hello, name, verifier).await);
        }
    }
    None
}

fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    let filled = ring::rand::SecureRandom::fill(&ring::rand::SystemRandom::new(), &mut bytes);
    filled.map_err(|_| Error::Protocol(catalogue::no_random_bytes))?;
    Ok(bytes)
}

//! What a handshake showed, and the connection that it left.

use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::{CipherSuite, ProtocolVersion};

use super::legacy;

pub(crate) struct Session {
    pub(super) version: ProtocolVersion,
    pub(crate) cipher_suite: String,
    pub(super) chain: Vec<CertificateDer<'static>>,
    /// The server asked for a client certificate. It may still do without one.
    pub(crate) asked_for_certificate: bool,
    pub(crate) channel: Channel,
}

pub(crate) enum Channel {
    Current(Box<TlsStream<TcpStream>>),
    Legacy(Box<legacy::Connection>),
    /// The server showed its certificate, and then insisted on the client's.
    NeedsCertificate,
    /// The server showed its certificate, and chose a version or a cipher that the monitor lacks.
    Unsupported,
}

impl Session {
    pub(super) fn of(stream: TlsStream<TcpStream>, asked_for_certificate: bool) -> Session {
        let (_, connection) = stream.get_ref();
        let suite = connection.negotiated_cipher_suite();
        Session {
            version: connection
                .protocol_version()
                .unwrap_or(ProtocolVersion::TLSv1_2),
            cipher_suite: suite.map(|it| suite_name(it.suite())).unwrap_or_default(),
            chain: connection.peer_certificates().unwrap_or_default().to_vec(),
            asked_for_certificate,
            channel: Channel::Current(Box::new(stream)),
        }
    }

    /// Whether rustls would decline a second handshake, which TLS 1.3 does not have.
    pub(crate) fn may_decline_renegotiation(&self) -> bool {
        matches!(self.channel, Channel::Current(_)) && self.version == ProtocolVersion::TLSv1_2
    }

    pub(crate) fn version_name(&self) -> &'static str {
        match self.version {
            ProtocolVersion::TLSv1_3 => "TLSv1.3",
            ProtocolVersion::TLSv1_2 => "TLSv1.2",
            ProtocolVersion::TLSv1_1 => "TLSv1.1",
            ProtocolVersion::TLSv1_0 => "TLSv1.0",
            _ => "SSLv3",
        }
    }

    /// Servers log a connection that ends without the closing alert. It is not worth waiting for.
    pub(super) fn close(&mut self) {
        match std::mem::replace(&mut self.channel, Channel::Unsupported) {
            Channel::Current(mut stream) => {
                let (socket, connection) = stream.get_mut();
                connection.send_close_notify();
                let mut alert = Vec::new();
                let _ = connection
                    .write_tls(&mut alert)
                    .and_then(|_| socket.try_write(&alert));
            }
            Channel::Legacy(connection) => connection.close(),
            Channel::NeedsCertificate | Channel::Unsupported => {}
        }
    }
}

/// IANA's names lack the prefix that rustls gives to the suites of TLS 1.3.
pub(super) fn suite_name(suite: CipherSuite) -> String {
    let name = suite.as_str().map(|name| name.replace("TLS13_", "TLS_"));
    name.unwrap_or_else(|| format!("0x{:04X}", u16::from(suite)))
}

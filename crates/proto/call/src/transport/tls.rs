//! TLS, always verified.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::client::{WebPkiServerVerifier, verify_server_name};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use crate::Address;
use crate::address::Host;

const HOW_TO_TRUST: &str =
    "start protobuf-mcp with SSL_CERT_FILE set to the PEM file of the certificate's CA";

pub(super) async fn connect(
    stream: TcpStream,
    address: &Address,
) -> Result<TlsStream<TcpStream>, String> {
    let name = match &address.host {
        Host::Ip(ip) => ServerName::from(*ip),
        host => ServerName::try_from(host.to_string()).map_err(|error| error.to_string())?,
    };
    let mut config = trusting_config()?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let connector = TlsConnector::from(Arc::new(config));
    let connected = connector.connect(name, stream).await;
    connected.map_err(|error| match tls_error(&error) {
        Some(Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature,
        )) => format!("The certificate of {address} is not trusted; {HOW_TO_TRUST}"),
        Some(Error::InvalidCertificate(problem)) => {
            format!("The certificate of {address} is refused: {problem}")
        }
        Some(Error::InvalidMessage(_)) => {
            format!("{address} does not speak TLS; for plaintext, call http://{address}")
        }
        Some(error) => format!("TLS with {address} failed: {error}"),
        None => format!("{address} hung up on TLS; if it is plaintext, call http://{address}"),
    })
}

/// Whether the server answers a handshake. With no roots, none is ever completed.
pub(super) async fn is_spoken_at(peer: SocketAddr) -> bool {
    let builder = ClientConfig::builder_with_provider(provider());
    let (Ok(builder), Ok(stream)) = (
        builder.with_safe_default_protocol_versions(),
        TcpStream::connect(peer).await,
    ) else {
        return false;
    };
    let config = builder.with_root_certificates(RootCertStore::empty());
    let connector = TlsConnector::from(Arc::new(config.with_no_client_auth()));
    let name = ServerName::from(peer.ip());
    connector.connect(name, stream).await.is_err_and(|error| {
        matches!(
            tls_error(&error),
            Some(Error::InvalidCertificate(_) | Error::AlertReceived(_))
        )
    })
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far lighter to build"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn tls_error(error: &io::Error) -> Option<&Error> {
    error.get_ref()?.downcast_ref()
}

fn trusting_config() -> Result<ClientConfig, String> {
    let found = rustls_native_certs::load_native_certs();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs.iter().cloned());
    let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), provider());
    let chains = chains.build().map_err(|_| match found.errors.first() {
        Some(error) => format!("No trusted certificate could be read: {error}"),
        None => format!("No trusted certificate was found; {HOW_TO_TRUST}"),
    })?;
    let trusted = found.certs;
    Ok(ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { chains, trusted }))
        .with_no_client_auth())
}

/// webpki's verdict, but for a server that presents a trusted certificate itself. `openssl req
/// -x509` marks such a certificate as a CA, which webpki alone refuses in a server.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match (self.chains).verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // webpki has checked the dates by the time that it finds this.
            Err(Error::InvalidCertificate(CertificateError::Other(other)))
                if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
            {
                if !self.trusted.iter().any(|it| it == certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        (self.chains).verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        (self.chains).verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

//! The TLS handshake. The files are read for each connection, so that renewed ones take effect.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use net_tls::{PROVIDER, flaw_in_words};
use sqlx::postgres::PgSslMode;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, ServerName};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::rustls::{self, AlertDescription, ClientConfig};

use super::Server;
use super::chain::{Refusal, Trust};
use super::server::Roots;
use super::verifier::Verifier;

pub(super) struct HandshakeFailure {
    pub(super) message: String,
    /// One side has judged the other's certificate, so libpq would fail too.
    pub(super) is_verdict: bool,
}

impl From<String> for HandshakeFailure {
    fn from(message: String) -> HandshakeFailure {
        let is_verdict = false;
        HandshakeFailure {
            message,
            is_verdict,
        }
    }
}

impl From<io::Error> for HandshakeFailure {
    fn from(error: io::Error) -> HandshakeFailure {
        use AlertDescription::{BadCertificate, CertificateExpired, CertificateRevoked, UnknownCA};
        let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
        let (message, is_verdict) = match cause {
            Some(rustls::Error::Other(other)) => {
                let is_verdict = matches!(other.0.downcast_ref(), Some(Refusal::Invalid(_)));
                (other.to_string(), is_verdict)
            }
            Some(rustls::Error::InvalidCertificate(flaw)) => {
                let flaw = flaw_in_words(flaw);
                (
                    format!("the server's certificate cannot be used: {flaw}"),
                    false,
                )
            }
            Some(rustls::Error::AlertReceived(
                BadCertificate | CertificateExpired | CertificateRevoked | UnknownCA,
            )) => (format!("the server refuses `sslcert`: {error}"), true),
            _ => (format!("TLS failed: {error}"), false),
        };
        HandshakeFailure {
            message,
            is_verdict,
        }
    }
}

pub(super) async fn handshake(
    server: &Server,
    tcp: TcpStream,
) -> Result<TlsStream<TcpStream>, HandshakeFailure> {
    let verifier = Verifier {
        trust: trust(server)?,
        host: matches!(server.mode, PgSslMode::VerifyFull).then(|| server.host().to_owned()),
        algorithms: PROVIDER.signature_verification_algorithms,
    };
    let identity = identity(server)?;
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone().into())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let config = match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(identity)),
        None => builder.with_no_client_auth(),
    };
    // It only serves SNI, which an address turns off.
    let name = ServerName::try_from(server.host().to_owned())
        .unwrap_or_else(|_| std::net::Ipv4Addr::UNSPECIFIED.into());
    let connected = TlsConnector::from(Arc::new(config)).connect(name, tcp);
    Ok(connected.await?)
}

/// libpq goes on without a word, though the path is likely a mistake.
pub(super) fn warn_of_missing_roots(server: &Server) {
    if let Roots::File { path, is_named } = &server.roots
        && *is_named
        && !path.exists()
    {
        let path = path.display();
        tracing::warn!("the database's certificate cannot be checked: there is no {path}");
    }
}

/// A file of roots is used in every mode if it exists, and nothing is trusted beside it.
fn trust(server: &Server) -> Result<Option<Trust>, String> {
    let roots = match &server.roots {
        Roots::System => rustls_native_certs::load_native_certs().certs,
        Roots::File { path, .. } if path.exists() => read_all(path)?,
        Roots::File { path, .. } => {
            return match server.mode {
                PgSslMode::VerifyCa | PgSslMode::VerifyFull => Err(format!(
                    "there is no {} to check the server's certificate by (`sslrootcert=system` \
                     takes this machine's roots)",
                    path.display()
                )),
                _ => Ok(None),
            };
        }
    };
    let has_lists = fs::metadata(&server.crl).is_ok_and(|file| file.len() > 0);
    let crls = has_lists.then(|| read_all(&server.crl));
    let mut crls = crls.transpose()?.unwrap_or_default();
    // Once libpq checks revocations, the lists among the roots count too.
    if let (true, Roots::File { path, .. }) = (has_lists, &server.roots) {
        crls.extend(read_all(path).unwrap_or_default());
    }
    Ok(Some(Trust { roots, crls }))
}

fn identity(server: &Server) -> Result<Option<SingleCertAndKey>, String> {
    if !server.certificate.exists() {
        return Ok(None);
    }
    // The error of a malformed file could quote the key.
    let bytes = fs::read(&server.key).map_err(|error| unusable(&server.key, error))?;
    let key = PrivateKeyDer::from_pem_slice(&bytes).ok();
    let key = key.or_else(|| bytes.try_into().ok());
    let key = key.and_then(|key| PROVIDER.key_provider.load_private_key(key).ok());
    let kinds = "it must be an unencrypted RSA, P-256, P-384 or Ed25519 key";
    let key = key.ok_or_else(|| unusable(&server.key, kinds))?;
    // rustls's checked constructor refuses an X.509 v1 certificate.
    let certified = CertifiedKey::new(read_all(&server.certificate)?, key);
    Ok(Some(certified.into()))
}

fn read_all<T: PemObject>(path: &Path) -> Result<Vec<T>, String> {
    let items = T::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match items.map_err(|error| unusable(path, error))? {
        items if items.is_empty() => Err(unusable(path, "it has nothing of that kind in PEM")),
        items => Ok(items),
    }
}

fn unusable(path: &Path, problem: impl Display) -> String {
    format!("cannot use {}: {problem}", path.display())
}

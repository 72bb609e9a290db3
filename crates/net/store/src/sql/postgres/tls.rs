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
use super::tunnel::Failure;
use super::verifier::Verifier;

/// An error is a refusal if one side has judged the other's certificate, since libpq would fail too.
pub(super) fn failure(error: io::Error) -> Failure {
    use AlertDescription::{BadCertificate, CertificateExpired, CertificateRevoked, UnknownCA};
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::Other(other)) => Failure {
            is_refusal: matches!(other.0.downcast_ref(), Some(Refusal::Invalid(_))),
            ..Failure::of_tls(other)
        },
        Some(rustls::Error::InvalidCertificate(flaw)) => {
            let flaw = flaw_in_words(flaw);
            Failure::of_tls(format!("the server's certificate cannot be used: {flaw}"))
        }
        Some(rustls::Error::AlertReceived(
            BadCertificate | CertificateExpired | CertificateRevoked | UnknownCA,
        )) => Failure {
            is_refusal: true,
            ..Failure::of_tls(format!("the server refuses `sslcert`: {error}"))
        },
        _ => Failure::of_tls(format!("TLS failed: {error}")),
    }
}

pub(super) async fn handshake(
    server: &Server,
    tcp: TcpStream,
) -> Result<TlsStream<TcpStream>, Failure> {
    let verifier = Verifier {
        trust: trust(server).map_err(Failure::of_tls)?,
        host: matches!(server.mode, PgSslMode::VerifyFull).then(|| server.host().to_owned()),
        algorithms: PROVIDER.signature_verification_algorithms,
    };
    let identity = identity(server).map_err(Failure::of_tls)?;
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone().into())
        .with_safe_default_protocol_versions()
        .map_err(Failure::of_tls)?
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
    connected.await.map_err(failure)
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

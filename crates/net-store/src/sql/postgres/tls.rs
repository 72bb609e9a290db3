//! The TLS handshake. The files are read for each connection, so that renewed ones take effect.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use sqlx::postgres::PgSslMode;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, ServerName};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::rustls::{self, ClientConfig};

use super::Server;
use super::chain::Trust;
use super::server::Roots;
use super::verifier::Verifier;

pub(super) async fn handshake(
    server: &Server,
    tcp: TcpStream,
) -> Result<TlsStream<TcpStream>, String> {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier {
        trust: trust(server)?,
        host: matches!(server.mode, PgSslMode::VerifyFull).then(|| server.host().to_owned()),
        algorithms: provider.signature_verification_algorithms,
    };
    let identity = identity(server, &provider)?;
    let builder = ClientConfig::builder_with_provider(provider)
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
    connected.await.map_err(
        |error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(rustls::Error::General(problem)) => problem.clone(),
            _ => format!("TLS failed: {error}"),
        },
    )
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
    let crls = server.crl.exists().then(|| read_all(&server.crl));
    let crls = crls.transpose()?.unwrap_or_default();
    Ok(Some(Trust { roots, crls }))
}

fn identity(
    server: &Server,
    provider: &CryptoProvider,
) -> Result<Option<SingleCertAndKey>, String> {
    if !server.certificate.exists() {
        return Ok(None);
    }
    // The error of a malformed file could quote the key.
    let key = PrivateKeyDer::from_pem_file(&server.key).ok();
    let key = key.and_then(|key| provider.key_provider.load_private_key(key).ok());
    let key = key.ok_or_else(|| unusable(&server.key, "it must be an unencrypted PEM key"))?;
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

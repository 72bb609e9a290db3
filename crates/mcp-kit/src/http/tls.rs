//! Loading the certificate and its key.

use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::{AccessSettings, ServeError};

/// `None` only if the settings name neither file.
pub(super) fn acceptor(settings: &AccessSettings) -> Result<Option<TlsAcceptor>, ServeError> {
    let (chain_path, key_path) = match (&settings.tls_cert, &settings.tls_key) {
        (Some(chain), Some(key)) => (chain, key),
        (None, None) => return Ok(None),
        _ => return Err(ServeError::IncompleteTls),
    };
    let chain = CertificateDer::pem_file_iter(chain_path)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| {
            if chain.is_empty() {
                Err(pem::Error::NoItemsFound)
            } else {
                Ok(chain)
            }
        })
        .map_err(|error| {
            ServeError::file("--tls-cert", chain_path, problem(error, "certificate"))
        })?;
    let key = PrivateKeyDer::from_pem_file(key_path).map_err(|error| {
        ServeError::file(
            "--tls-key",
            key_path,
            problem(error, "unencrypted private key"),
        )
    })?;
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| {
            let problem = format!(
                "it does not go with --tls-key {}: {error}",
                key_path.display()
            );
            ServeError::file("--tls-cert", chain_path, problem)
        })?;
    Ok(Some(TlsAcceptor::from(Arc::new(config))))
}

/// The parser's own messages quote the file, which may be a key.
fn problem(error: pem::Error, expected: &str) -> String {
    match error {
        pem::Error::Io(error) => error.to_string(),
        _ => format!("it holds no {expected} in PEM form"),
    }
}

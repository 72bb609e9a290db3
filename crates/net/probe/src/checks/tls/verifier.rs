//! The two ways to judge a server's certificate: by this machine's roots, or not at all.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use net_tls::{LENIENT_ALGORITHMS, PROVIDER};
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{
    CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::certificate::Certificate;
use super::chain::expires_before;

#[derive(Debug)]
pub(super) struct Verifier {
    /// `None` accepts anything, as it must for the version 1 certificates and short keys of appliances.
    roots: Option<Arc<Roots>>,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    parsed: Vec<Certificate>,
    anchors: RootCertStore,
}

impl Verifier {
    pub(super) fn new(trusted: Option<Vec<CertificateDer<'static>>>) -> Verifier {
        let roots = trusted.map(|certificates| {
            let mut anchors = RootCertStore::empty();
            anchors.add_parsable_certificates(certificates.iter().cloned());
            Arc::new(Roots {
                parsed: certificates.iter().filter_map(Certificate::parse).collect(),
                certificates,
                anchors,
            })
        });
        Verifier {
            roots,
            algorithms: *LENIENT_ALGORITHMS,
        }
    }

    /// Gives a verifier that takes no short RSA key.
    pub(super) fn strict(&self) -> Verifier {
        Verifier {
            roots: self.roots.clone(),
            algorithms: PROVIDER.signature_verification_algorithms,
        }
    }

    pub(super) fn has_roots(&self) -> bool {
        self.roots.is_some()
    }

    pub(super) fn roots(&self) -> &[Certificate] {
        self.roots.as_ref().map_or(&[], |roots| &roots.parsed)
    }

    pub(super) fn verify(
        &self,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<(), CertificateError> {
        let (own, intermediates) = chain.split_first().ok_or(CertificateError::BadEncoding)?;
        match self.verify_server_cert(own, intermediates, name, &[], UnixTime::now()) {
            Ok(_) => Ok(()),
            Err(Error::InvalidCertificate(flaw)) => Err(flaw),
            Err(_) => Err(CertificateError::BadEncoding),
        }
    }
}

/// Whether it lists the name or address, whoever signed it.
pub(super) fn is_for(certificate: &CertificateDer<'_>, host: &str) -> bool {
    let parsed = ParsedCertificate::try_from(certificate).ok();
    let both = parsed.zip(ServerName::try_from(host).ok());
    both.is_some_and(|(parsed, name)| verify_server_name(&parsed, &name).is_ok())
}

fn verify_dates(certificate: &Certificate, time: UnixTime) -> Result<(), CertificateError> {
    let unix = |date: Timestamp| {
        UnixTime::since_unix_epoch(Duration::from_secs(date.as_second().max(0) as u64))
    };
    let (not_before, not_after) = (unix(certificate.not_before), unix(certificate.not_after));
    if time < not_before {
        Err(CertificateError::NotValidYetContext { time, not_before })
    } else if time > not_after {
        Err(CertificateError::ExpiredContext { time, not_after })
    } else {
        Ok(())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let own = Certificate::parse(end_entity).ok_or(CertificateError::BadEncoding)?;
            verify_dates(&own, now)?;
            let parsed = ParsedCertificate::try_from(end_entity)?;
            // `openssl req -x509` marks a self-signed certificate as an authority, and webpki refuses
            // that from a server even if it is itself trusted. OpenSSL and Go accept it.
            let is_own = |root: &CertificateDer<'_>| root.as_ref() == end_entity.as_ref();
            if !roots.certificates.iter().any(is_own) {
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &roots.anchors,
                    intermediates,
                    now,
                    self.algorithms.all,
                )?;
                // webpki does not look at a root's dates, as OpenSSL and Go do.
                if let Some(issuer) = expires_before(&own, intermediates, &roots.parsed) {
                    verify_dates(&issuer, now)?;
                }
            }
            verify_server_name(&parsed, server_name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.roots {
            Some(_) => {
                crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
            }
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.roots {
            Some(_) => {
                crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
            }
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = self.algorithms.supported_schemes();
        if !self.has_roots() {
            schemes.push(SignatureScheme::ED448);
        }
        schemes
    }
}

//! What libpq asks of a server's certificate.
//!
//! rustls's own verifier follows the web's rules. It refuses X.509 v1, an authority's certificate as
//! a server's, and a name that is only in the CN, and PostgreSQL's manual makes all three.

use std::net::IpAddr;
use std::sync::Arc;

use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::crypto::{
    WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key,
};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{
    CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme,
};
use x509_parser::prelude::{GeneralName, X509Certificate};

use super::chain::{Refusal, Trust, has_signed, parse};

#[derive(Debug)]
pub(super) struct Verifier {
    /// With `None`, any certificate will do.
    pub(super) trust: Option<Trust>,
    /// The name that the certificate must have, if any.
    pub(super) host: Option<String>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

fn parsed<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, Error> {
    parse(der).ok_or(CertificateError::BadEncoding.into())
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let refused = |refusal: Refusal| Error::Other(OtherError(Arc::new(refusal)));
        let certificate = parsed(own)?;
        if let Some(trust) = &self.trust {
            let checked = trust.check(certificate.clone(), intermediates, now, self.algorithms.all);
            checked.map_err(refused)?;
        }
        match &self.host {
            Some(host) if !is_for(&certificate, host) => {
                Err(refused(Refusal::Invalid(format!("is not for {host}"))))
            }
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let mut schemes = self.algorithms.mapping.iter();
        let scheme = schemes.find(|(scheme, _)| *scheme == signed.scheme);
        let algorithms = scheme.map_or(&[][..], |(_, algorithms)| algorithms);
        has_signed(
            &parsed(certificate)?,
            message,
            signed.signature(),
            algorithms,
        )
        .then(HandshakeSignatureValid::assertion)
        .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parsed(certificate)?.public_key().raw.to_vec();
        verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// The CN counts only if no alternative name is of the host's kind, which is a name or an address.
fn is_for(certificate: &X509Certificate<'_>, host: &str) -> bool {
    let Ok(extension) = certificate.subject_alternative_name() else {
        return false;
    };
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let mut has_its_kind = false;
    for name in extension.iter().flat_map(|it| &it.value.general_names) {
        match name {
            GeneralName::DNSName(name) if covers(name, host) => return true,
            GeneralName::IPAddress(octets) if address.as_deref() == Some(octets) => return true,
            GeneralName::DNSName(_) => has_its_kind |= address.is_none(),
            GeneralName::IPAddress(_) => has_its_kind |= address.is_some(),
            _ => {}
        }
    }
    let common_name = certificate.subject().iter_common_name().next();
    !has_its_kind && common_name.is_some_and(|it| it.as_str().is_ok_and(|it| covers(it, host)))
}

/// `*.` stands for one label.
fn covers(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((label, rest))) => {
            !label.is_empty() && domain.eq_ignore_ascii_case(rest)
        }
        _ => name.eq_ignore_ascii_case(host),
    }
}

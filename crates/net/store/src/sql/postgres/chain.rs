//! Follows a certificate's issuers to a trusted root, by OpenSSL's rules.

use net_tls::{STRONG_RSA_BITS, rsa_key};
use tokio_rustls::rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, SignatureVerificationAlgorithm, UnixTime, alg_id,
};
use x509_parser::prelude::{
    ASN1Time, CertificateRevocationList, FromDer, ParsedExtension, X509Certificate, X509Extension,
    X509Version,
};

use super::constraints;

const LONGEST_CHAIN: usize = 10;

type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];

#[derive(Debug)]
pub(super) struct Trust {
    /// Only the roots that are their own issuers end a chain. The others may be links in it.
    pub(super) roots: Vec<CertificateDer<'static>>,
    /// If there are any, each issuer must have one.
    pub(super) crls: Vec<CertificateRevocationListDer<'static>>,
}

/// The reason why a certificate is not accepted. Each text completes "the server's certificate".
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Refusal {
    /// libpq refuses it too.
    #[error("the server's certificate {0}")]
    Invalid(String),
    /// libpq may accept it.
    #[error("the server's certificate {0}")]
    Unverifiable(String),
}

pub(super) fn parse<'a>(der: &'a CertificateDer<'_>) -> Option<X509Certificate<'a>> {
    X509Certificate::from_der(der).ok().map(|(_, it)| it)
}

pub(super) fn has_signed(
    signer: &X509Certificate<'_>,
    message: &[u8],
    signature: &[u8],
    algorithms: Algorithms<'_>,
) -> bool {
    let key = &signer.public_key().subject_public_key.data;
    (algorithms.iter()).any(|it| it.verify_signature(key, message, signature).is_ok())
}

impl Trust {
    pub(super) fn check(
        &self,
        own: X509Certificate<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: Algorithms<'_>,
    ) -> Result<(), Refusal> {
        let time = ASN1Time::from_timestamp(now.as_secs() as i64);
        let time = time.map_err(|error| Refusal::Unverifiable(error.to_string()))?;
        let chain = self.chain(own, intermediates, time, algorithms)?;
        for (depth, link) in chain.iter().enumerate() {
            let problem = if !link.validity().is_valid_at(time) {
                "has expired or is not valid yet"
            } else if !is_for_servers(link) || depth == 0 && !may_shake_hands(link) {
                "is for another purpose"
            } else if depth > 0 && !may_issue(link, depth - 1, depth + 1 == chain.len()) {
                "may not issue it"
            } else if !self.is_unrevoked(
                link,
                chain.get(depth + 1).unwrap_or(link),
                time,
                algorithms,
            ) {
                "is revoked, or `sslcrl` has no current list of its issuer"
            } else {
                continue;
            };
            let subject = link.subject();
            return Err(Refusal::Invalid(format!(
                "is refused: `{subject}` {problem}"
            )));
        }
        for (depth, link) in chain.iter().enumerate() {
            let mut below = chain[..depth].iter().enumerate();
            let problem = if link.extensions().iter().any(is_unknown_demand) {
                "has a critical extension that is not supported"
            } else if !below.all(|(place, it)| constraints::allows(link, it, place == 0)) {
                "may not issue for its names"
            } else {
                continue;
            };
            let subject = link.subject();
            return Err(Refusal::Unverifiable(format!(
                "is refused: `{subject}` {problem}"
            )));
        }
        Ok(())
    }

    /// The chain from `own` to its root.
    fn chain<'a>(
        &'a self,
        own: X509Certificate<'a>,
        intermediates: &'a [CertificateDer<'_>],
        time: ASN1Time,
        algorithms: Algorithms<'_>,
    ) -> Result<Vec<X509Certificate<'a>>, Refusal> {
        let mut issuers: Vec<_> = self.roots.iter().filter_map(parse).collect();
        issuers.extend(intermediates.iter().filter_map(parse));
        // A renewed authority may stand beside its expired self.
        issuers.sort_by_key(|it| !it.validity().is_valid_at(time));
        let mut chain = vec![own];
        while chain.len() <= LONGEST_CHAIN {
            let last = &chain[chain.len() - 1];
            let is_trusted = self.roots.iter().any(|root| **root == *last.as_raw());
            if is_trusted && last.issuer().as_raw() == last.subject().as_raw() {
                return Ok(chain);
            }
            let (signed, signature) = (last.tbs_certificate.as_ref(), &last.signature_value.data);
            let is_named =
                |it: &X509Certificate<'_>| it.subject().as_raw() == last.issuer().as_raw();
            let place = (issuers.iter())
                .position(|it| is_named(it) && has_signed(it, signed, signature, algorithms));
            match place {
                Some(place) => chain.push(issuers.remove(place)),
                None if issuers
                    .iter()
                    .any(|it| is_named(it) && !can_verify(it, last, algorithms)) =>
                {
                    return Err(Refusal::Unverifiable(format!(
                        "depends on `{}`, whose kind of key or signature is not supported",
                        last.issuer()
                    )));
                }
                None => break,
            }
        }
        let problem = "does not come from an authority in `sslrootcert`";
        Err(Refusal::Invalid(problem.to_owned()))
    }

    fn is_unrevoked(
        &self,
        certificate: &X509Certificate<'_>,
        issuer: &X509Certificate<'_>,
        time: ASN1Time,
        algorithms: Algorithms<'_>,
    ) -> bool {
        let lists = (self.crls.iter())
            .filter_map(|der| CertificateRevocationList::from_der(der).ok())
            .map(|(_, list)| list);
        let current = lists.filter(|list| {
            let (signed, signature) = (list.tbs_cert_list.as_ref(), &list.signature_value.data);
            list.issuer().as_raw() == issuer.subject().as_raw()
                && list.last_update() <= time
                && list.next_update().is_none_or(|next| time <= next)
                && has_signed(issuer, signed, signature, algorithms)
        });
        let newest = current.max_by_key(CertificateRevocationList::last_update);
        newest.map_or(self.crls.is_empty(), |list| {
            (list.iter_revoked_certificates()).all(|it| *it.serial() != certificate.serial)
        })
    }
}

/// Whether one of `algorithms` is for that key and that signature, so that its failure is a verdict.
fn can_verify(
    issuer: &X509Certificate<'_>,
    issued: &X509Certificate<'_>,
    algorithms: Algorithms<'_>,
) -> bool {
    let holds = |der: &[u8], id: &[u8]| der.windows(id.len()).any(|part| part == id);
    let key = issuer.public_key();
    let after_signed = &issued.as_raw()[issued.tbs_certificate.as_ref().len()..];
    let is_short = holds(key.raw, &alg_id::RSA_ENCRYPTION)
        && rsa_key(&key.subject_public_key.data, STRONG_RSA_BITS).is_none();
    !is_short
        && algorithms.iter().any(|it| {
            holds(key.raw, &it.public_key_alg_id()) && holds(after_signed, &it.signature_alg_id())
        })
}

fn may_shake_hands(server: &X509Certificate<'_>) -> bool {
    (server.extensions().iter()).all(|extension| match extension.parsed_extension() {
        ParsedExtension::KeyUsage(it) => {
            it.digital_signature() || it.key_encipherment() || it.key_agreement()
        }
        ParsedExtension::NSCertType(it) => it.ssl_server(),
        _ => true,
    })
}

fn is_for_servers(certificate: &X509Certificate<'_>) -> bool {
    let usage = certificate.extended_key_usage();
    usage.is_ok_and(|usage| usage.is_none_or(|usage| usage.value.server_auth))
}

fn is_unknown_demand(extension: &X509Extension<'_>) -> bool {
    use ParsedExtension::{ParseError, UnsupportedExtension};
    let parsed = extension.parsed_extension();
    extension.critical && matches!(parsed, ParseError { .. } | UnsupportedExtension { .. })
}

/// `below` counts the authorities between it and the server.
fn may_issue(issuer: &X509Certificate<'_>, below: usize, is_root: bool) -> bool {
    let (Ok(constraints), Ok(usage)) = (issuer.basic_constraints(), issuer.key_usage()) else {
        return false;
    };
    let is_authority = match constraints.map(|it| it.value) {
        Some(it) => {
            it.ca
                && it
                    .path_len_constraint
                    .is_none_or(|most| below <= most as usize)
        }
        None => is_root && (issuer.version() == X509Version::V1 || usage.is_some()),
    };
    is_authority && usage.is_none_or(|usage| usage.value.key_cert_sign())
}

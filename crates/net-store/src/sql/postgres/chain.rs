//! Follows a certificate's issuers to a trusted root, by OpenSSL's rules.

use tokio_rustls::rustls::RootCertStore;
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, ServerName, SignatureVerificationAlgorithm,
    UnixTime,
};
use tokio_rustls::rustls::server::ParsedCertificate;
use x509_parser::prelude::{
    ASN1Time, CertificateRevocationList, FromDer, ParsedExtension, X509Certificate, X509Extension,
    X509Version,
};

const LONGEST_CHAIN: usize = 10;

type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];

#[derive(Debug)]
pub(super) struct Trust {
    /// Only those that are their own issuers end a chain. The others may be links in it.
    pub(super) roots: Vec<CertificateDer<'static>>,
    /// If there are any, each issuer must have one.
    pub(super) crls: Vec<CertificateRevocationListDer<'static>>,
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
    /// The error completes "the server's certificate".
    pub(super) fn check(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: Option<&ServerName<'_>>,
        now: UnixTime,
        algorithms: Algorithms<'_>,
    ) -> Result<(), String> {
        let time = ASN1Time::from_timestamp(now.as_secs() as i64).map_err(|it| it.to_string())?;
        let chain = self.chain(own, intermediates, time, algorithms);
        let chain = chain.ok_or("does not come from an authority in `sslrootcert`")?;
        for (depth, link) in chain.iter().enumerate() {
            let problem = if !link.validity().is_valid_at(time) {
                "has expired or is not valid yet"
            } else if !is_for_servers(link) || link.extensions().iter().any(is_unknown_demand) {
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
            return Err(format!("is refused: `{}` {problem}", link.subject()));
        }

        // Name constraints are left to rustls, with its stricter rules.
        if chain
            .iter()
            .any(|it| !matches!(it.name_constraints(), Ok(None)))
        {
            let mut anchors = RootCertStore::empty();
            anchors.add_parsable_certificates(chain.last().map(|root| root.as_raw().into()));
            let links: Vec<_> = chain[1..].iter().map(|it| it.as_raw().into()).collect();
            let constrained = ParsedCertificate::try_from(own).and_then(|own| {
                verify_server_cert_signed_by_trust_anchor(&own, &anchors, &links, now, algorithms)?;
                name.map_or(Ok(()), |name| verify_server_name(&own, name))
            });
            constrained.map_err(|error| format!("is outside its authority's limits: {error}"))?;
        }
        Ok(())
    }

    /// From `own` to its root.
    fn chain<'a>(
        &'a self,
        own: &'a CertificateDer<'_>,
        intermediates: &'a [CertificateDer<'_>],
        time: ASN1Time,
        algorithms: Algorithms<'_>,
    ) -> Option<Vec<X509Certificate<'a>>> {
        let mut issuers: Vec<_> = self.roots.iter().filter_map(parse).collect();
        issuers.extend(intermediates.iter().filter_map(parse));
        // A renewed authority may stand beside its expired self.
        issuers.sort_by_key(|it| !it.validity().is_valid_at(time));
        let mut chain = vec![parse(own)?];
        while chain.len() <= LONGEST_CHAIN {
            let last = chain.last()?;
            let is_trusted = self.roots.iter().any(|root| **root == *last.as_raw());
            if is_trusted && last.issuer().as_raw() == last.subject().as_raw() {
                return Some(chain);
            }
            let (signed, signature) = (last.tbs_certificate.as_ref(), &last.signature_value.data);
            let place = issuers.iter().position(|issuer| {
                issuer.subject().as_raw() == last.issuer().as_raw()
                    && has_signed(issuer, signed, signature, algorithms)
            })?;
            chain.push(issuers.remove(place));
        }
        None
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
                && list.next_update().is_none_or(|next| time <= next)
                && has_signed(issuer, signed, signature, algorithms)
        });
        let newest = current.max_by_key(CertificateRevocationList::last_update);
        newest.map_or(self.crls.is_empty(), |list| {
            (list.iter_revoked_certificates()).all(|it| *it.serial() != certificate.serial)
        })
    }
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

//! Which certificate of a chain is the first to expire.
//!
//! Servers also send certificates that no client needs, such as a root's expired cross-signed twin.
//! So only those count that lie on the best path to a root. Signatures are the verifier's concern.

use tokio_rustls::rustls::pki_types::CertificateDer;

use super::certificate::Certificate;

/// The two limits bound the search among certificates that all claim to have issued each other.
const MAX_ISSUERS: usize = 8;
const MAX_DEPTH: usize = 5;

/// `None` if that is `own`, the server's own.
pub(super) fn expires_before(
    own: &Certificate,
    intermediates: &[CertificateDer<'_>],
    roots: &[Certificate],
) -> Option<Certificate> {
    let sent = intermediates.iter().take(MAX_ISSUERS);
    let sent: Vec<_> = sent.filter_map(Certificate::parse).collect();
    let first = best_path(own, &sent, roots, MAX_DEPTH).first_to_expire;
    (first.not_after < own.not_after).then(|| first.clone())
}

struct Path<'a> {
    ends_at_a_root: bool,
    first_to_expire: &'a Certificate,
}

fn best_path<'a>(
    from: &'a Certificate,
    sent: &'a [Certificate],
    roots: &'a [Certificate],
    depth: usize,
) -> Path<'a> {
    let direct = roots.iter().filter(|root| root.has_issued(from));
    let direct = direct.map(|root| Path {
        ends_at_a_root: true,
        first_to_expire: root,
    });
    let goes_on = depth > 0 && !from.has_issued(from);
    let issuers = sent.iter().filter(|it| goes_on && it.has_issued(from));
    let paths = direct.chain(issuers.map(|issuer| best_path(issuer, sent, roots, depth - 1)));
    let best = paths.max_by_key(|path| (path.ends_at_a_root, path.first_to_expire.not_after));
    Path {
        ends_at_a_root: best.as_ref().is_some_and(|path| path.ends_at_a_root),
        first_to_expire: best
            .map(|path| path.first_to_expire)
            .filter(|issuer| issuer.not_after < from.not_after)
            .unwrap_or(from),
    }
}

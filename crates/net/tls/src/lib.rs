//! ring's TLS algorithms, with those that it lacks: the curve P-521, more hashes for ECDSA, SHA-224,
//! RSA keys that are only for PSS, and short RSA keys.

mod curves;
mod rsa_signatures;

use std::sync::LazyLock;

use rsa::sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use tokio_rustls::rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::{SignatureVerificationAlgorithm, alg_id};
use tokio_rustls::rustls::{CertificateError, SignatureScheme};

pub use curves::Curve;
use curves::{Ecdsa, P521Group};
use rsa_signatures::Rsa;
pub use rsa_signatures::{STRONG_RSA_BITS, rsa_key};

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

/// The algorithms that are fit for what carries a secret.
pub static PROVIDER: LazyLock<CryptoProvider> = LazyLock::new(|| {
    use Curve::{P256, P384, P521};
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let mut provider = crypto::ring::default_provider();
    let known = provider.signature_verification_algorithms;
    let ecdsa = |curve, hash| leak(Ecdsa(curve, hash));
    let pss = |signature| leak(Rsa::for_pss_key(signature));
    // TLS 1.3 takes only the first of a scheme's algorithms, and TLS 1.2 allows any curve.
    let on_each_curve = |hash| Vec::from([P521, P384, P256].map(|curve| ecdsa(curve, hash)));
    // The codes are those of RFC 8446, section 4.2.3.
    let added: [(u16, Vec<Algorithm>); 6] = [
        (0x0403, vec![ecdsa(P521, Hash::Sha256)]),
        (0x0503, vec![ecdsa(P521, Hash::Sha384)]),
        (0x0603, on_each_curve(Hash::Sha512)),
        (0x0809, vec![pss(alg_id::RSA_PSS_SHA256)]),
        (0x080A, vec![pss(alg_id::RSA_PSS_SHA384)]),
        (0x080B, vec![pss(alg_id::RSA_PSS_SHA512)]),
    ];
    let (mut all, mut mapping) = (known.all.to_vec(), known.mapping.to_vec());
    for (code, more) in added {
        all.extend(&more);
        match mapping.iter_mut().find(|it| it.0 == code.into()) {
            Some((_, algorithms)) => *algorithms = [algorithms, &more[..]].concat().leak(),
            None => mapping.push((code.into(), more.leak())),
        }
    }
    all.extend(on_each_curve(Hash::Sha224));
    all.push(leak(Rsa::with_sha224()));
    provider.signature_verification_algorithms = WebPkiSupportedAlgorithms {
        all: all.leak(),
        mapping: mapping.leak(),
    };
    provider.kx_groups.push(&P521Group);
    provider
});

/// The algorithms of [`PROVIDER`], also for the short RSA keys of appliances: from 512 bits for a
/// server, and from 1024 for an authority.
pub static LENIENT_ALGORITHMS: LazyLock<WebPkiSupportedAlgorithms> = LazyLock::new(|| {
    use SignatureScheme::{RSA_PKCS1_SHA384, RSA_PKCS1_SHA512};
    let WebPkiSupportedAlgorithms { all, mapping } = PROVIDER.signature_verification_algorithms;
    let down_to = |bits, algorithms: &[Algorithm]| {
        let extend = |&it: &Algorithm| Rsa::extending(it, bits).map_or(it, leak);
        &*Vec::from_iter(algorithms.iter().map(extend)).leak()
    };
    let mut mapping = Vec::from_iter(mapping.iter().map(|it| (it.0, down_to(512, it.1))));
    // OpenSSL signs by the client's first choice, even if that hash does not fit in its key.
    mapping.sort_by_key(|it| matches!(it.0, RSA_PKCS1_SHA384 | RSA_PKCS1_SHA512));
    WebPkiSupportedAlgorithms {
        all: down_to(1024, all),
        mapping: mapping.leak(),
    }
});

fn leak(algorithm: impl SignatureVerificationAlgorithm + 'static) -> Algorithm {
    Box::leak(Box::new(algorithm))
}

#[derive(Clone, Copy, Debug)]
enum Hash {
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    fn of(self, message: &[u8]) -> Vec<u8> {
        match self {
            Hash::Sha224 => Sha224::digest(message).to_vec(),
            Hash::Sha256 => Sha256::digest(message).to_vec(),
            Hash::Sha384 => Sha384::digest(message).to_vec(),
            Hash::Sha512 => Sha512::digest(message).to_vec(),
        }
    }
}

/// The flaw's name as words, such as `bad signature`. rustls would print the fields of most.
pub fn flaw_in_words(flaw: &CertificateError) -> String {
    let dump = match flaw {
        CertificateError::Other(cause) => cause.to_string(),
        flaw => format!("{flaw:?}"),
    };
    let name = dump.split(['(', '{']).next().unwrap_or_default().trim();
    let mut words = String::new();
    for letter in name.trim_end_matches("Context").chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

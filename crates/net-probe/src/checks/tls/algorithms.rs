//! ring's algorithms, with those that it lacks: the curve P-521, and ECDSA with SHA-512.

use std::sync::LazyLock;

use p521::ecdsa::signature::hazmat::PrehashVerifier;
use p521::elliptic_curve::Generate;
use ring::digest::{self, SHA256, SHA384, SHA512};
use tokio_rustls::rustls::crypto::{
    self, ActiveKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup,
    WebPkiSupportedAlgorithms,
};
use tokio_rustls::rustls::pki_types::alg_id::{self, ECDSA_SHA256, ECDSA_SHA384, ECDSA_SHA512};
use tokio_rustls::rustls::pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm,
};
use tokio_rustls::rustls::{Error, NamedGroup, PeerMisbehaved, SignatureScheme};

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

static P521_SHA256: Ecdsa = Ecdsa(Curve::P521, &SHA256, ECDSA_SHA256);
static P521_SHA384: Ecdsa = Ecdsa(Curve::P521, &SHA384, ECDSA_SHA384);
/// TLS 1.3 takes only the first of a scheme's algorithms, and TLS 1.2 allows any curve.
static WITH_SHA512: [Algorithm; 3] = [
    &Ecdsa(Curve::P521, &SHA512, ECDSA_SHA512),
    &Ecdsa(Curve::P384, &SHA512, ECDSA_SHA512),
    &Ecdsa(Curve::P256, &SHA512, ECDSA_SHA512),
];

pub(super) static PROVIDER: LazyLock<CryptoProvider> = LazyLock::new(|| {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let mut provider = crypto::ring::default_provider();
    let WebPkiSupportedAlgorithms { all, mapping } = provider.signature_verification_algorithms;
    let extend = |&(scheme, known): &(SignatureScheme, &'static [Algorithm])| {
        let more: Algorithm = match scheme {
            SignatureScheme::ECDSA_NISTP256_SHA256 => &P521_SHA256,
            SignatureScheme::ECDSA_NISTP384_SHA384 => &P521_SHA384,
            _ => return (scheme, known),
        };
        (scheme, &*[known, &[more]].concat().leak())
    };
    let sha512 = (SignatureScheme::ECDSA_NISTP521_SHA512, &WITH_SHA512[..]);
    let p521: [Algorithm; 2] = [&P521_SHA256, &P521_SHA384];
    provider.signature_verification_algorithms = WebPkiSupportedAlgorithms {
        all: [all, &p521, &WITH_SHA512].concat().leak(),
        mapping: Vec::from_iter(mapping.iter().map(extend).chain([sha512])).leak(),
    };
    provider.kx_groups.push(&P521Group);
    provider
});

#[derive(Clone, Copy, Debug)]
pub(super) enum Curve {
    P256,
    P384,
    P521,
}

impl Curve {
    /// Whether `signature`, in DER, is that of `point` over `digest`.
    pub(super) fn verifies(self, point: &[u8], digest: &[u8], signature: &[u8]) -> bool {
        macro_rules! with {
            ($curve:ident) => {{
                let key = $curve::ecdsa::VerifyingKey::from_sec1_bytes(point);
                let both = key
                    .ok()
                    .zip($curve::ecdsa::Signature::from_der(signature).ok());
                both.is_some_and(|(key, signature)| key.verify_prehash(digest, &signature).is_ok())
            }};
        }
        match self {
            Curve::P256 => with!(p256),
            Curve::P384 => with!(p384),
            Curve::P521 => with!(p521),
        }
    }
}

#[derive(Debug)]
struct Ecdsa(Curve, &'static digest::Algorithm, AlgorithmIdentifier);

impl SignatureVerificationAlgorithm for Ecdsa {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let digest = digest::digest(self.1, message);
        let verifies = self.0.verifies(public_key, digest.as_ref(), signature);
        verifies.then_some(()).ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        match self.0 {
            Curve::P256 => alg_id::ECDSA_P256,
            Curve::P384 => alg_id::ECDSA_P384,
            Curve::P521 => alg_id::ECDSA_P521,
        }
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.2
    }
}

#[derive(Debug)]
struct P521Group;

impl SupportedKxGroup for P521Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let secret = p521::ecdh::EphemeralSecret::try_generate();
        let secret = secret.map_err(|_| Error::FailedToGetRandomBytes)?;
        let public = p521::Sec1Point::from(secret.public_key());
        Ok(Box::new(P521Exchange { secret, public }))
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

struct P521Exchange {
    secret: p521::ecdh::EphemeralSecret,
    public: p521::Sec1Point,
}

impl ActiveKeyExchange for P521Exchange {
    fn complete(self: Box<Self>, peer: &[u8]) -> Result<SharedSecret, Error> {
        let peer = p521::PublicKey::from_sec1_bytes(peer);
        let peer = peer.map_err(|_| PeerMisbehaved::InvalidKeyShare)?;
        Ok(self
            .secret
            .diffie_hellman(&peer)
            .raw_secret_bytes()
            .to_vec()
            .into())
    }

    fn pub_key(&self) -> &[u8] {
        self.public.as_ref()
    }

    fn group(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

//! ECDSA with any curve and hash, and key exchange on P-521.

use p521::ecdsa::signature::hazmat::PrehashVerifier;
use p521::elliptic_curve::Generate;
use tokio_rustls::rustls::crypto::{ActiveKeyExchange, SharedSecret, SupportedKxGroup};
use tokio_rustls::rustls::pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};
use tokio_rustls::rustls::{Error, NamedGroup, PeerMisbehaved};

use crate::Hash;

/// `ecdsa-with-SHA224` of RFC 5758.
const ECDSA_SHA224: AlgorithmIdentifier =
    AlgorithmIdentifier::from_slice(b"\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x01");

#[derive(Clone, Copy, Debug)]
pub enum Curve {
    P256,
    P384,
    P521,
}

impl Curve {
    /// Whether `signature`, in DER, is that of `point` over `digest`.
    pub fn verifies(self, point: &[u8], digest: &[u8], signature: &[u8]) -> bool {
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
pub(crate) struct Ecdsa(pub(crate) Curve, pub(crate) Hash);

impl SignatureVerificationAlgorithm for Ecdsa {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let verifies = self.0.verifies(public_key, &self.1.of(message), signature);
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
        match self.1 {
            Hash::Sha224 => ECDSA_SHA224,
            Hash::Sha256 => alg_id::ECDSA_SHA256,
            Hash::Sha384 => alg_id::ECDSA_SHA384,
            Hash::Sha512 => alg_id::ECDSA_SHA512,
        }
    }
}

#[derive(Debug)]
pub(crate) struct P521Group;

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

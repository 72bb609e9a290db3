//! The RSA signatures that ring does not verify.

use rsa::sha2::{Sha224, Sha256, Sha384, Sha512};
use rsa::{BoxedUint, Pkcs1v15Sign, Pss, PublicKey};
use tokio_rustls::rustls::pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};
use x509_parser::prelude::FromDer;
use x509_parser::public_key::RSAPublicKey;

use crate::{Algorithm, Hash};

/// ring takes no shorter key.
pub const STRONG_RSA_BITS: usize = 2048;

/// `id-RSASSA-PSS` and `sha224WithRSAEncryption` of RFC 4055.
const PSS_KEY: AlgorithmIdentifier =
    AlgorithmIdentifier::from_slice(b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x0a");
const PKCS1_SHA224: AlgorithmIdentifier =
    AlgorithmIdentifier::from_slice(b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x0e\x05\x00");

const SIGNATURES: [(AlgorithmIdentifier, Padding, Hash); 7] = [
    (PKCS1_SHA224, Padding::Pkcs1, Hash::Sha224),
    (alg_id::RSA_PKCS1_SHA256, Padding::Pkcs1, Hash::Sha256),
    (alg_id::RSA_PKCS1_SHA384, Padding::Pkcs1, Hash::Sha384),
    (alg_id::RSA_PKCS1_SHA512, Padding::Pkcs1, Hash::Sha512),
    (alg_id::RSA_PSS_SHA256, Padding::Pss, Hash::Sha256),
    (alg_id::RSA_PSS_SHA384, Padding::Pss, Hash::Sha384),
    (alg_id::RSA_PSS_SHA512, Padding::Pss, Hash::Sha512),
];

#[derive(Clone, Copy, Debug)]
enum Padding {
    Pkcs1,
    /// The salt may have any length, since OpenSSL makes it as long as fits.
    Pss,
}

#[derive(Debug)]
pub(crate) struct Rsa {
    key: AlgorithmIdentifier,
    signature: AlgorithmIdentifier,
    least_bits: usize,
    /// ring's algorithm is asked first, since it is faster.
    known: Option<Algorithm>,
}

impl Rsa {
    fn new(key: AlgorithmIdentifier, signature: AlgorithmIdentifier) -> Rsa {
        Rsa {
            key,
            signature,
            least_bits: STRONG_RSA_BITS,
            known: None,
        }
    }

    pub(crate) fn for_pss_key(signature: AlgorithmIdentifier) -> Rsa {
        Rsa::new(PSS_KEY, signature)
    }

    pub(crate) fn with_sha224() -> Rsa {
        Rsa::new(alg_id::RSA_ENCRYPTION, PKCS1_SHA224)
    }

    /// `known` for shorter keys too, if it is one of RSA.
    pub(crate) fn extending(known: Algorithm, least_bits: usize) -> Option<Rsa> {
        let signature = known.signature_alg_id();
        SIGNATURES.iter().any(|it| it.0 == signature).then(|| Rsa {
            least_bits,
            known: Some(known),
            ..Rsa::new(known.public_key_alg_id(), signature)
        })
    }

    fn verifies(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Option<()> {
        let &(_, padding, hash) = SIGNATURES.iter().find(|it| it.0 == self.signature)?;
        let (key, digest) = (rsa_key(key, self.least_bits)?, hash.of(message));
        macro_rules! with {
            ($hash:ty) => {
                match padding {
                    Padding::Pkcs1 => key.verify(Pkcs1v15Sign::new::<$hash>(), &digest, signature),
                    Padding::Pss => {
                        let scheme = Pss::<$hash> {
                            salt_len: None,
                            ..Pss::new()
                        };
                        key.verify(scheme, &digest, signature)
                    }
                }
            };
        }
        let outcome = match hash {
            Hash::Sha224 => with!(Sha224),
            Hash::Sha256 => with!(Sha256),
            Hash::Sha384 => with!(Sha384),
            Hash::Sha512 => with!(Sha512),
        };
        outcome.ok()
    }
}

impl SignatureVerificationAlgorithm for Rsa {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        (self.known)
            .and_then(|it| it.verify_signature(key, message, signature).ok())
            .or_else(|| self.verifies(key, message, signature))
            .ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.key
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.signature
    }
}

/// `der` is a certificate's `subjectPublicKey`.
pub fn rsa_key(der: &[u8], least_bits: usize) -> Option<PublicKey> {
    let (_, key) = RSAPublicKey::from_der(der).ok()?;
    let number = |bytes: &[u8]| {
        let start = bytes.iter().position(|&byte| byte != 0)?;
        Some(BoxedUint::from_be_slice_vartime(&bytes[start..]))
    };
    let (modulus, exponent) = (number(key.modulus)?, number(key.exponent)?);
    PublicKey::new_with_size_limits(modulus, exponent, least_bits..=PublicKey::MAX_SIZE).ok()
}

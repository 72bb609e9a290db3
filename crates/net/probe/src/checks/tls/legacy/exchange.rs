//! How the two sides come to share the premaster secret.

use net_text::catalogue;
use net_tls::{Curve, LENIENT_ALGORITHMS, PROVIDER};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use ring::signature::{RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY, UnparsedPublicKey};
use rsa::Pkcs1v15Sign;
use tokio_rustls::rustls::CertificateError;
use tokio_rustls::rustls::pki_types::CertificateDer;
use x509_parser::x509::SubjectPublicKeyInfo;

use super::hello::{ECDSA_SHA1, RSA_SHA1, ServerHello};
use super::keys::md5_and_sha1;
use super::record::TLS_1_2;
use super::wire::{Reader, vector};
use super::{Error, MALFORMED, random};

const NAMED_CURVE: usize = 3;
const UNUSABLE_KEY: Error = Error::Protocol(catalogue::tls_unusable_key);

pub(super) struct Agreement {
    pub(super) secret: Vec<u8>,
    /// The body of the ClientKeyExchange.
    pub(super) message: Vec<u8>,
}

/// Agrees on a key by RSA, as in RFC 5246, section 7.4.7.1.
pub(super) fn rsa(hello: &ServerHello, own: &CertificateDer<'_>) -> Result<Agreement, Error> {
    let secret = [&hello.offer.version.to_be_bytes()[..], &random::<46>()?].concat();
    let key = rsa_key(&key_of(own)?).ok_or(UNUSABLE_KEY)?;
    let message = vector(2, &key.pkcs1v15_encrypt(&secret).map_err(|_| UNUSABLE_KEY)?);
    Ok(Agreement { secret, message })
}

/// Agrees on a key by ECDHE, as in RFC 8422, section 5.4. The signature is checked only if there is a `signer`.
pub(super) fn ecdhe(
    hello: &ServerHello,
    message: &[u8],
    signer: Option<&CertificateDer<'_>>,
) -> Result<Agreement, Error> {
    let mut reader = Reader(message);
    let (form, group, point) = (reader.number(1)?, reader.code()?, reader.vector(1)?);
    if let Some(signer) = signer {
        let parameters = &message[..message.len() - reader.0.len()];
        let signed = [&hello.client_random, &hello.server_random, parameters].concat();
        let scheme = (hello.version == TLS_1_2)
            .then(|| reader.code())
            .transpose()?;
        if !verifies(&key_of(signer)?, scheme, &signed, reader.vector(2)?) {
            return Err(Error::Certificate(CertificateError::BadSignature));
        }
    }
    let mut groups = PROVIDER.kx_groups.iter();
    let group = groups.find(|it| form == NAMED_CURVE && u16::from(it.name()) == group);
    let group = group.ok_or(Error::Protocol(catalogue::tls_other_curve))?;
    let exchange = group.start_and_complete(point).map_err(|_| UNUSABLE_KEY)?;
    Ok(Agreement {
        secret: exchange.secret.secret_bytes().to_vec(),
        message: vector(1, &exchange.pub_key),
    })
}

/// Before TLS 1.2 there is no `scheme`, and the kind of key decides it.
fn verifies(
    key: &SubjectPublicKeyInfo<'_>,
    scheme: Option<u16>,
    signed: &[u8],
    signature: &[u8],
) -> bool {
    let bits: &[u8] = &key.subject_public_key.data;
    match (scheme, rsa_key(key)) {
        (None, Some(key)) => {
            let scheme = Pkcs1v15Sign::new_unprefixed();
            key.verify(scheme, &md5_and_sha1(signed), signature).is_ok()
        }
        (None | Some(ECDSA_SHA1), _) => {
            let digest = digest(&SHA1_FOR_LEGACY_USE_ONLY, signed);
            // A point is of only one of them.
            let mut curves = [Curve::P256, Curve::P384, Curve::P521].into_iter();
            curves.any(|curve| curve.verifies(bits, digest.as_ref(), signature))
        }
        (Some(RSA_SHA1), _) => {
            let key = UnparsedPublicKey::new(&RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY, bits);
            key.verify(signed, signature).is_ok()
        }
        (Some(scheme), _) => {
            let known = LENIENT_ALGORITHMS.mapping.iter();
            let mut algorithms = known
                .filter(|it| u16::from(it.0) == scheme)
                .flat_map(|it| it.1);
            algorithms.any(|it| it.verify_signature(bits, signed, signature).is_ok())
        }
    }
}

fn key_of<'a>(certificate: &'a CertificateDer<'_>) -> Result<SubjectPublicKeyInfo<'a>, Error> {
    let (_, parsed) = x509_parser::parse_x509_certificate(certificate).map_err(|_| MALFORMED)?;
    Ok(parsed.tbs_certificate.subject_pki)
}

/// The oldest appliances have keys of 512 bits.
fn rsa_key(key: &SubjectPublicKeyInfo<'_>) -> Option<rsa::PublicKey> {
    net_tls::rsa_key(&key.subject_public_key.data, 512)
}

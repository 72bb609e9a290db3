//! The cipher suites with which a handshake can be completed.

use ring::hmac;

use self::{Cipher::*, Hash::*, KeyExchange::*};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyExchange {
    EcdheEcdsa,
    EcdheRsa,
    Rsa,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cipher {
    Aes128Gcm,
    Aes256Gcm,
    Aes128Cbc,
    Aes256Cbc,
    TripleDesCbc,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hash {
    Sha1,
    Sha256,
    Sha384,
}

#[derive(Clone, Copy)]
pub(super) struct Suite {
    pub(super) code: u16,
    pub(super) exchange: KeyExchange,
    pub(super) cipher: Cipher,
    pub(super) hash: Hash,
}

/// The strongest suite comes first. The codes are for ECDHE with ECDSA, ECDHE with RSA, and RSA.
const SUITES: [(Cipher, Hash, [Option<u16>; 3]); 8] = [
    (
        Aes128Gcm,
        Sha256,
        [Some(0xC02B), Some(0xC02F), Some(0x009C)],
    ),
    (
        Aes256Gcm,
        Sha384,
        [Some(0xC02C), Some(0xC030), Some(0x009D)],
    ),
    (
        Aes128Cbc,
        Sha256,
        [Some(0xC023), Some(0xC027), Some(0x003C)],
    ),
    (Aes256Cbc, Sha384, [Some(0xC024), Some(0xC028), None]),
    (Aes256Cbc, Sha256, [None, None, Some(0x003D)]),
    (Aes128Cbc, Sha1, [Some(0xC009), Some(0xC013), Some(0x002F)]),
    (Aes256Cbc, Sha1, [Some(0xC00A), Some(0xC014), Some(0x0035)]),
    (
        TripleDesCbc,
        Sha1,
        [Some(0xC008), Some(0xC012), Some(0x000A)],
    ),
];

impl Suite {
    pub(super) fn all() -> impl Iterator<Item = Suite> {
        SUITES.into_iter().flat_map(|(cipher, hash, codes)| {
            let variants = [EcdheEcdsa, EcdheRsa, Rsa].into_iter().zip(codes);
            variants.filter_map(move |(exchange, code)| {
                Some(Suite {
                    code: code?,
                    exchange,
                    cipher,
                    hash,
                })
            })
        })
    }

    pub(super) fn name(self) -> String {
        let exchange = match self.exchange {
            EcdheEcdsa => "ECDHE_ECDSA",
            EcdheRsa => "ECDHE_RSA",
            Rsa => "RSA",
        };
        let cipher = match self.cipher {
            Aes128Gcm => "AES_128_GCM",
            Aes256Gcm => "AES_256_GCM",
            Aes128Cbc => "AES_128_CBC",
            Aes256Cbc => "AES_256_CBC",
            TripleDesCbc => "3DES_EDE_CBC",
        };
        let hash = match self.hash {
            Sha1 => "SHA",
            Sha256 => "SHA256",
            Sha384 => "SHA384",
        };
        format!("TLS_{exchange}_WITH_{cipher}_{hash}")
    }

    /// The lengths in bytes of the MAC's key, the cipher's key, and the IV.
    pub(super) fn key_lengths(self) -> [usize; 3] {
        let mac = self.hash.hmac().digest_algorithm().output_len();
        match self.cipher {
            Aes128Gcm => [0, 16, 4],
            Aes256Gcm => [0, 32, 4],
            Aes128Cbc => [mac, 16, 16],
            Aes256Cbc => [mac, 32, 16],
            TripleDesCbc => [mac, 24, 8],
        }
    }
}

impl Hash {
    pub(super) fn hmac(self) -> hmac::Algorithm {
        match self {
            Sha1 => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
            Sha256 => hmac::HMAC_SHA256,
            Sha384 => hmac::HMAC_SHA384,
        }
    }
}

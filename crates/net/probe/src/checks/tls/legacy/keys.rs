//! From the premaster secret to the keys and the proofs (RFC 5246 and RFC 2246, sections 5 and 6.3).

use hmac::{Hmac, KeyInit, Mac};
use md5::{Digest, Md5};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use super::hello::ServerHello;
use super::protection::Protection;
use super::record::TLS_1_2;
use super::suite::{Hash, Suite};

const MASTER_SECRET_BYTES: usize = 48;
const FINISHED_BYTES: usize = 12;

pub(super) struct Secrets {
    suite: Suite,
    /// The hash of the pseudorandom function. Before TLS 1.2 it has both MD5 and SHA-1.
    hash: Option<Hash>,
    master: Vec<u8>,
}

impl Secrets {
    pub(super) fn new(hello: &ServerHello, suite: Suite, premaster: &[u8]) -> Secrets {
        let hash = (hello.version == TLS_1_2).then_some(match suite.hash {
            Hash::Sha1 => Hash::Sha256,
            other => other,
        });
        let randoms = [hello.client_random, hello.server_random].concat();
        let master = prf(
            hash,
            premaster,
            "master secret",
            &randoms,
            MASTER_SECRET_BYTES,
        );
        Secrets {
            suite,
            hash,
            master,
        }
    }

    /// Gives the client's protection and the server's.
    pub(super) fn protections(&self, hello: &ServerHello) -> [Protection; 2] {
        let lengths = self.suite.key_lengths();
        let randoms = [hello.server_random, hello.client_random].concat();
        let length = 2 * lengths.iter().sum::<usize>();
        let block = prf(self.hash, &self.master, "key expansion", &randoms, length);
        [0, 1].map(|side| {
            let mut start = 0;
            let keys = lengths.map(|length| {
                let key = block[start + side * length..][..length].to_vec();
                start += 2 * length;
                key
            });
            Protection::new(self.suite, hello.version, keys)
        })
    }

    pub(super) fn finished(&self, label: &str, transcript: &[u8]) -> Vec<u8> {
        let digest = match self.hash {
            Some(hash) => digest(hash.hmac().digest_algorithm(), transcript)
                .as_ref()
                .to_vec(),
            None => md5_and_sha1(transcript),
        };
        prf(self.hash, &self.master, label, &digest, FINISHED_BYTES)
    }
}

pub(super) fn md5_and_sha1(message: &[u8]) -> Vec<u8> {
    let sha1 = digest(&SHA1_FOR_LEGACY_USE_ONLY, message);
    [&Md5::digest(message)[..], sha1.as_ref()].concat()
}

fn prf(hash: Option<Hash>, secret: &[u8], label: &str, seed: &[u8], length: usize) -> Vec<u8> {
    let seed = &[label.as_bytes(), seed].concat();
    let with = |hash: Hash, secret: &[u8]| {
        let key = ring::hmac::Key::new(hash.hmac(), secret);
        let sign = |data: &[u8]| ring::hmac::sign(&key, data).as_ref().to_vec();
        expand(sign, seed, length)
    };
    if let Some(hash) = hash {
        return with(hash, secret);
    }
    let first = &secret[..secret.len().div_ceil(2)];
    let second = &secret[secret.len() / 2..];
    let key = Hmac::<Md5>::new_from_slice(first).expect("HMAC takes a key of any length");
    let md5 = |data: &[u8]| {
        key.clone()
            .chain_update(data)
            .finalize()
            .into_bytes()
            .to_vec()
    };
    let halves = expand(md5, seed, length)
        .into_iter()
        .zip(with(Hash::Sha1, second));
    halves.map(|(md5, sha1)| md5 ^ sha1).collect()
}

/// The RFC's `P_hash`.
fn expand(hmac: impl Fn(&[u8]) -> Vec<u8>, seed: &[u8], length: usize) -> Vec<u8> {
    let chain = std::iter::successors(Some(hmac(seed)), |last| Some(hmac(last)));
    let blocks = chain.flat_map(|link| hmac(&[&link, seed].concat()));
    blocks.take(length).collect()
}

//! Encrypts or decrypts the records of one direction (RFC 5246, section 6.2.3, and RFC 5288).
//!
//! The timing of CBC's padding check is not hidden. An attack on that needs the same secret on very
//! many connections, and a poll decrypts only a page that it throws away.

use aes::cipher::block_padding::NoPadding;
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use aes::{Aes128, Aes256};
use cbc::{Decryptor, Encryptor};
use des::TdesEde3;
use ring::aead::{AES_128_GCM, AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::hmac;

use super::random;
use super::record::TLS_1_0;
use super::suite::{Cipher, Suite};

const EXPLICIT_NONCE_BYTES: usize = 8;

pub(super) struct Protection {
    cipher: Cipher,
    version: u16,
    mac: hmac::Key,
    key: Vec<u8>,
    /// For GCM this is the start of each nonce, and for CBC the last block of the last record.
    iv: Vec<u8>,
    sequence: u64,
}

impl Protection {
    pub(super) fn new(suite: Suite, version: u16, [mac, key, iv]: [Vec<u8>; 3]) -> Protection {
        Protection {
            cipher: suite.cipher,
            version,
            mac: hmac::Key::new(suite.hash.hmac(), &mac),
            key,
            iv,
            sequence: 0,
        }
    }

    pub(super) fn seal(&mut self, kind: u8, content: &[u8]) -> Option<Vec<u8>> {
        let header = self.next_header(kind, content.len());
        if let Some(key) = self.gcm() {
            let (explicit, mut sealed) = (&header[..EXPLICIT_NONCE_BYTES], content.to_vec());
            let nonce = self.nonce(explicit)?;
            key.seal_in_place_append_tag(nonce, Aad::from(&header), &mut sealed)
                .ok()?;
            return Some([explicit, &sealed].concat());
        }
        // Encrypted, this random block is the record's own IV (RFC 4346, section 6.2.3.2).
        let start = &random::<16>().ok()?[..self.explicit_iv_bytes()];
        let mac = hmac::sign(&self.mac, &[&header, content].concat());
        let mut record = [start, content, mac.as_ref()].concat();
        let padding = self.iv.len() - record.len() % self.iv.len();
        record.resize(record.len() + padding, (padding - 1) as u8);
        match self.cipher {
            Cipher::Aes128Cbc => self.encrypt::<Encryptor<Aes128>>(&mut record),
            Cipher::Aes256Cbc => self.encrypt::<Encryptor<Aes256>>(&mut record),
            _ => self.encrypt::<Encryptor<TdesEde3>>(&mut record),
        }?;
        Some(record)
    }

    /// Returns `None` if the record is damaged or forged.
    pub(super) fn open(&mut self, kind: u8, mut record: Vec<u8>) -> Option<Vec<u8>> {
        if let Some(key) = self.gcm() {
            let (explicit, sealed) = record.split_at_mut_checked(EXPLICIT_NONCE_BYTES)?;
            let length = sealed.len().checked_sub(key.algorithm().tag_len())?;
            let header = Aad::from(self.next_header(kind, length));
            return Some(
                key.open_in_place(self.nonce(explicit)?, header, sealed)
                    .ok()?
                    .to_vec(),
            );
        }
        match self.cipher {
            Cipher::Aes128Cbc => self.decrypt::<Decryptor<Aes128>>(&mut record),
            Cipher::Aes256Cbc => self.decrypt::<Decryptor<Aes256>>(&mut record),
            _ => self.decrypt::<Decryptor<TdesEde3>>(&mut record),
        }?;
        let (&padding, mut content) = record.get(self.explicit_iv_bytes()..)?.split_last()?;
        let filler = content.split_off(content.len().checked_sub(padding.into())?..)?;
        let mac_bytes = self.mac.algorithm().digest_algorithm().output_len();
        let mac = content.split_off(content.len().checked_sub(mac_bytes)?..)?;
        let header = self.next_header(kind, content.len());
        hmac::verify(&self.mac, &[&header, content].concat(), mac).ok()?;
        filler
            .iter()
            .all(|&byte| byte == padding)
            .then(|| content.to_vec())
    }

    /// What is authenticated besides the content.
    fn next_header(&mut self, kind: u8, length: usize) -> Vec<u8> {
        let sequence = self.sequence.to_be_bytes();
        self.sequence += 1;
        let (version, length) = (self.version.to_be_bytes(), (length as u16).to_be_bytes());
        [&sequence[..], &[kind], &version, &length].concat()
    }

    fn gcm(&self) -> Option<LessSafeKey> {
        let algorithm = match self.cipher {
            Cipher::Aes128Gcm => &AES_128_GCM,
            Cipher::Aes256Gcm => &AES_256_GCM,
            _ => return None,
        };
        UnboundKey::new(algorithm, &self.key)
            .ok()
            .map(LessSafeKey::new)
    }

    fn nonce(&self, explicit: &[u8]) -> Option<Nonce> {
        Nonce::try_assume_unique_for_key(&[&self.iv, explicit].concat()).ok()
    }

    fn explicit_iv_bytes(&self) -> usize {
        if self.version == TLS_1_0 {
            0
        } else {
            self.iv.len()
        }
    }

    fn encrypt<Mode: KeyIvInit + BlockModeEncrypt>(&mut self, record: &mut [u8]) -> Option<()> {
        let mode = Mode::new_from_slices(&self.key, &self.iv).ok()?;
        let length = record.len();
        let encrypted = mode.encrypt_padded::<NoPadding>(record, length).ok()?;
        self.chain_from(encrypted)
    }

    fn decrypt<Mode: KeyIvInit + BlockModeDecrypt>(&mut self, record: &mut [u8]) -> Option<()> {
        let mode = Mode::new_from_slices(&self.key, &self.iv).ok()?;
        self.chain_from(record)?;
        mode.decrypt_padded::<NoPadding>(record).ok().map(drop)
    }

    fn chain_from(&mut self, encrypted: &[u8]) -> Option<()> {
        self.iv = encrypted[encrypted.len().checked_sub(self.iv.len())?..].to_vec();
        Some(())
    }
}

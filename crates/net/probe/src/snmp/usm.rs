//! Checks the digest of a v3 message and decrypts it (RFC 3414), whatever its PDU holds.

use async_snmp::ber::tag::universal::{OCTET_STRING, SEQUENCE};
use async_snmp::message::{MsgFlags, RawMsgData, RawV3Message};
use async_snmp::v3::auth::verify_message;
use async_snmp::v3::{PrivKey, UsmSecurityParams};
use async_snmp::{DecodeConfig, LocalizedKey, MasterKeys, SecurityLevel};
use bytes::Bytes;

use super::TrapRefusal;
use super::pdu::{Pdu, elements};

/// A v3 message of which nothing has been checked.
pub(super) struct Sealed {
    encoded: Bytes,
    message: RawV3Message,
    pub(super) parameters: UsmSecurityParams,
}

/// What a message held, with the keys that it was protected by.
pub(super) struct Opened {
    pub(super) context_engine_id: Bytes,
    pub(super) context_name: Bytes,
    pub(super) pdu: Pdu,
    pub(super) auth: Option<LocalizedKey>,
    pub(super) privacy: Option<PrivKey>,
}

/// The protection that a user with these keys must use.
pub(super) fn security_level(keys: Option<&MasterKeys>) -> SecurityLevel {
    match keys.map(MasterKeys::priv_protocol) {
        None => SecurityLevel::NoAuthNoPriv,
        Some(None) => SecurityLevel::AuthNoPriv,
        Some(Some(_)) => SecurityLevel::AuthPriv,
    }
}

impl Sealed {
    pub(super) fn read(encoded: Bytes) -> Option<Sealed> {
        let config = DecodeConfig::default();
        let message = RawV3Message::decode(encoded.clone(), config).ok()?.value;
        let parameters = UsmSecurityParams::decode(message.security_params().clone(), config);
        Some(Sealed {
            encoded,
            parameters: parameters.ok()?.value,
            message,
        })
    }

    pub(super) fn id(&self) -> i32 {
        self.message.msg_id()
    }

    pub(super) fn flags(&self) -> MsgFlags {
        self.message.global_data().msg_flags()
    }

    /// Checks the protection that the message has. The caller must check that it is enough, and timely.
    pub(super) fn open(&self, keys: Option<&MasterKeys>) -> Result<Opened, TrapRefusal> {
        let (level, parameters) = (self.flags().security_level, &self.parameters);
        if level > security_level(keys) {
            return Err(TrapRefusal::SecurityLevel);
        }
        let (auth, privacy) = match keys.filter(|_| level.requires_auth()) {
            Some(keys) => {
                let (auth, privacy) = self.verify(keys).ok_or(TrapRefusal::Password)?;
                (Some(auth), privacy.filter(|_| level.requires_priv()))
            }
            None => (None, None),
        };
        let scoped = match self.message.msg_data() {
            RawMsgData::Plaintext { data, .. } => {
                scoped_pdu(data.clone()).ok_or(TrapRefusal::Malformed)
            }
            RawMsgData::Encrypted(ciphertext) => (privacy.as_ref())
                .and_then(|key| {
                    let (boots, time) = (parameters.engine_boots(), parameters.engine_time());
                    let salt = parameters.priv_params();
                    scoped_pdu(key.decrypt(ciphertext, boots, time, salt).ok()?)
                })
                .ok_or(TrapRefusal::PrivacyPassword),
        };
        let (context_engine_id, context_name, pdu) = scoped?;
        Ok(Opened {
            context_engine_id,
            context_name,
            pdu,
            auth,
            privacy,
        })
    }

    fn verify(&self, keys: &MasterKeys) -> Option<(LocalizedKey, Option<PrivKey>)> {
        let (auth, privacy) = keys.localize(self.parameters.engine_id()).ok()?;
        let (offset, length) = UsmSecurityParams::find_auth_params_offset(&self.encoded)?;
        let is_authentic = verify_message(&auth, &self.encoded, offset, length).ok()?;
        is_authentic.then_some((auth, privacy))
    }
}

fn scoped_pdu(plaintext: Bytes) -> Option<(Bytes, Bytes, Pdu)> {
    let mut parts = elements(elements(plaintext).next()?.of_type(SEQUENCE)?);
    Some((
        parts.next()?.of_type(OCTET_STRING)?,
        parts.next()?.of_type(OCTET_STRING)?,
        Pdu::read(parts.next()?)?,
    ))
}

//! The authoritative side of the user-based security model (RFC 3414).

use std::collections::HashMap;
use std::convert::Infallible;
use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use async_snmp::ber::Decoder;
use async_snmp::message::{MsgFlags, MsgGlobalData, ScopedPdu, V3Message, V3MessageData};
use async_snmp::v3::auth::{authenticate_message, verify_message};
use async_snmp::v3::{
    MAX_ENGINE_TIME, PrivKey, SaltCounter, TIME_WINDOW, UsmSecurityParams, report_oids,
};
use async_snmp::{
    AuthProtocol, DecodeConfig, DesSaltState, LocalizedKey, MAX_UDP_PAYLOAD, MasterKeys,
    MessageSize, Oid, PrivProtocol, ResponsePdu, SecurityLevel, Value, VarBind,
};

use super::mistype::mistype_opaques;
use super::operations::Access;
use crate::scenario::{Quirks, UserSpec};

/// The reason why a message cannot be read or written. The agent logs it and sends nothing.
pub(super) type Fault = Box<dyn Error + Send + Sync>;

struct User {
    name: String,
    keys: Option<MasterKeys>,
    write: bool,
}

pub(super) struct Usm {
    users: Vec<User>,
    engine_id: Vec<u8>,
    boots: u32,
    reports: HashMap<Oid, u32>,
    aes_salts: SaltCounter,
    des_salts: DesSaltState,
}

/// What a reply takes from its request.
pub(super) struct Envelope {
    message_id: i32,
    user: Vec<u8>,
    auth: Option<LocalizedKey>,
    privacy: Option<PrivKey>,
}

pub(super) enum Opened {
    Request(ScopedPdu, Access),
    /// The request is to be answered with a report of this counter.
    Refused(Oid),
}

impl User {
    fn new(spec: &UserSpec) -> Result<User, Fault> {
        let keys = match (spec.auth, &spec.password) {
            (Some(auth), Some(password)) => {
                let protocol: AuthProtocol = auth.as_str().parse()?;
                let keys = MasterKeys::new(protocol, password.expose().as_bytes())?;
                let password = spec.privacy_password.as_ref().unwrap_or(password);
                let password = password.expose().as_bytes();
                Some(match spec.privacy {
                    Some(privacy) => keys.with_privacy(cipher(privacy), password)?,
                    None => keys,
                })
            }
            (None, None) if spec.privacy.is_none() => None,
            _ => {
                return Err(
                    "give `auth` and `password` together, and `privacy` only with them".into(),
                );
            }
        };
        Ok(User {
            name: spec.name.clone(),
            keys,
            write: spec.write,
        })
    }

    fn level(&self) -> SecurityLevel {
        let privacy = self.keys.as_ref().and_then(MasterKeys::priv_protocol);
        security_level(self.keys.is_some(), privacy.is_some())
    }
}

fn cipher(protocol: net_model::PrivacyProtocol) -> PrivProtocol {
    use net_model::PrivacyProtocol::*;
    match protocol {
        Des => PrivProtocol::Des,
        TripleDes => PrivProtocol::Des3,
        Aes128 => PrivProtocol::Aes128,
        Aes192 => PrivProtocol::Aes192Blumenthal,
        Aes256 => PrivProtocol::Aes256Blumenthal,
        Aes192Cisco => PrivProtocol::Aes192Reeder,
        Aes256Cisco => PrivProtocol::Aes256Reeder,
    }
}

fn security_level(authenticated: bool, encrypted: bool) -> SecurityLevel {
    match (authenticated, encrypted) {
        (false, _) => SecurityLevel::NoAuthNoPriv,
        (true, false) => SecurityLevel::AuthNoPriv,
        (true, true) => SecurityLevel::AuthPriv,
    }
}

/// Makes an ID in the octets format of RFC 3411, under enterprise 32473, which RFC 5612 keeps for examples.
fn random_engine_id() -> Vec<u8> {
    [0x80, 0x00, 0x7e, 0xd9, 5]
        .into_iter()
        .chain(RandomState::new().hash_one(()).to_be_bytes())
        .collect()
}

fn engine_time(uptime: Duration) -> u32 {
    uptime.as_secs().min(MAX_ENGINE_TIME.into()) as u32
}

impl Usm {
    pub(super) fn new(users: &[UserSpec]) -> Result<Usm, Fault> {
        let user = |spec: &UserSpec| {
            User::new(spec).map_err(|problem| format!("user `{}`: {problem}", spec.name))
        };
        Ok(Usm {
            users: users.iter().map(user).collect::<Result<_, _>>()?,
            engine_id: random_engine_id(),
            boots: 1,
            reports: HashMap::new(),
            aes_salts: SaltCounter::new()?,
            // The engine ID is new on each run, so no salt needs to be remembered.
            des_salts: DesSaltState::install(|_| Ok::<(), Infallible>(()))?,
        })
    }

    pub(super) fn reboot(&mut self) {
        self.boots += 1;
        self.reports.clear();
    }

    pub(super) fn change_engine_id(&mut self) {
        (self.engine_id, self.boots) = (random_engine_id(), 1);
    }

    /// The checks of RFC 3414 section 3.2, in its order.
    pub(super) fn open(
        &self,
        message: &V3Message,
        datagram: &[u8],
        uptime: Duration,
    ) -> Result<(Envelope, Opened), Fault> {
        let claims =
            UsmSecurityParams::decode(message.security_params().clone(), DecodeConfig::default())?
                .value;
        let level = message.security_level();
        let refuse = |envelope, counter| Ok((envelope, Opened::Refused(counter)));
        let mut envelope = Envelope {
            message_id: message.msg_id(),
            user: claims.username().to_vec(),
            auth: None,
            privacy: None,
        };
        if claims.engine_id()[..] != self.engine_id[..] {
            return refuse(envelope, report_oids::unknown_engine_ids());
        }
        let Some(user) = self
            .users
            .iter()
            .find(|user| user.name.as_bytes() == envelope.user)
        else {
            return refuse(envelope, report_oids::unknown_user_names());
        };
        if level > user.level() {
            return refuse(envelope, report_oids::unsupported_sec_levels());
        }
        if let Some(keys) = user.keys.as_ref().filter(|_| level.requires_auth()) {
            let (auth, privacy) = keys.localize(&self.engine_id)?;
            let (offset, length) =
                UsmSecurityParams::find_auth_params_offset(datagram).ok_or("no digest")?;
            if !verify_message(&auth, datagram, offset, length).unwrap_or(false) {
                return refuse(envelope, report_oids::wrong_digests());
            }
            envelope.auth = Some(auth);
            if claims.engine_boots() != self.boots
                || claims.engine_time().abs_diff(engine_time(uptime)) > TIME_WINDOW
            {
                return refuse(envelope, report_oids::not_in_time_windows());
            }
            envelope.privacy = privacy.filter(|_| level.requires_priv());
        }
        let scoped = match message.data() {
            V3MessageData::Plaintext(scoped) => Some(scoped.clone()),
            V3MessageData::Encrypted(ciphertext) => envelope.privacy.as_ref().and_then(|key| {
                let (boots, time) = (claims.engine_boots(), claims.engine_time());
                let plaintext = key
                    .decrypt(ciphertext, boots, time, claims.priv_params())
                    .ok()?;
                ScopedPdu::decode(&mut Decoder::new(plaintext)).ok()
            }),
        };
        let Some(scoped) = scoped else {
            (envelope.auth, envelope.privacy) = (None, None);
            return refuse(envelope, report_oids::decryption_errors());
        };
        let access = match user.write {
            _ if level < user.level() => Access::Denied,
            true => Access::Write,
            false => Access::Read,
        };
        Ok((envelope, Opened::Request(scoped, access)))
    }

    pub(super) fn report(&mut self, request_id: i32, counter: Oid) -> Result<ResponsePdu, Fault> {
        let count = self.reports.entry(counter.clone()).or_default();
        *count = count.wrapping_add(1);
        Ok(ResponsePdu::report(
            request_id,
            vec![VarBind::new(counter, Value::Counter32(*count))],
        )?)
    }

    pub(super) fn seal(
        &self,
        envelope: Envelope,
        context: &str,
        response: ResponsePdu,
        uptime: Duration,
        quirks: &Quirks,
    ) -> Result<Vec<u8>, Fault> {
        let time = engine_time(uptime);
        let level = security_level(envelope.auth.is_some(), envelope.privacy.is_some());
        let size = MessageSize::new(MAX_UDP_PAYLOAD)?;
        let header = MsgGlobalData::new(envelope.message_id, size, MsgFlags::new(level, false))?;
        let scoped = ScopedPdu::new(self.engine_id.clone(), context.to_owned(), response);
        let mut claims =
            UsmSecurityParams::new(self.engine_id.clone(), self.boots, time, envelope.user)?;
        if let Some(key) = &envelope.auth {
            claims = claims.with_auth_placeholder(key.mac_len())?;
        }
        let message = match &envelope.privacy {
            None => V3Message::new(header, claims.encode()?, scoped)?,
            Some(key) => {
                let mut plaintext = scoped.encode_to_bytes()?.to_vec();
                if quirks.opaque_as_ip_address {
                    mistype_opaques(&mut plaintext);
                }
                let (ciphertext, salt) = match key.protocol() {
                    PrivProtocol::Des | PrivProtocol::Des3 => {
                        key.encrypt_des_family(&plaintext, &self.des_salts)?
                    }
                    _ => key.encrypt_aes(&plaintext, self.boots, time, &self.aes_salts)?,
                };
                V3Message::new_with_opaque_encrypted_scoped_pdu(
                    header,
                    claims.with_priv_params(salt)?.encode()?,
                    ciphertext,
                )?
            }
        };
        let mut datagram = message.encode()?.to_vec();
        if quirks.opaque_as_ip_address {
            mistype_opaques(&mut datagram);
        }
        if let Some(key) = &envelope.auth {
            let (offset, length) = UsmSecurityParams::find_auth_params_offset(&datagram)
                .ok_or("no room for the digest")?;
            authenticate_message(key, &mut datagram, offset, length)?;
        }
        Ok(datagram)
    }
}

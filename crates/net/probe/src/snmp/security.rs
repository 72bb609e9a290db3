//! Credentials in async-snmp's terms, with each password's key derived once.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use async_snmp::{Auth, DesSaltState, MasterKeys, PersistedDesSaltState, PrivProtocol, UsmConfig};
use jiff::Timestamp;
use net_model::{AuthProtocol, Credentials, PrivacyProtocol, Secret};
use net_text::{Text, catalogue};
use tokio::sync::OnceCell;

use super::Problem;
use super::recent::Recent;

/// This minimum is from RFC 3414, section 11.2.
const MIN_PASSWORD_BYTES: usize = 8;
const MAX_USER_BYTES: usize = 32;

type Passwords = ((AuthProtocol, Secret), Option<(PrivacyProtocol, Secret)>);

#[derive(Default)]
pub(super) struct Keys {
    derived: Recent<Passwords, Arc<OnceCell<MasterKeys>>>,
    des_salts: OnceLock<Option<DesSaltState>>,
}

impl Keys {
    pub(super) async fn auth(
        &self,
        credentials: &Credentials,
        context: &str,
    ) -> Result<Auth, Problem> {
        let user = match credentials {
            Credentials::V1(community) => return Ok(Auth::v1(community.expose())),
            Credentials::V2c(community) => return Ok(Auth::v2c(community.expose())),
            Credentials::V3 { user, .. } => user,
        };
        if !(1..=MAX_USER_BYTES).contains(&user.len()) {
            return Err(Problem::Unsendable(catalogue::user_name_length(
                MAX_USER_BYTES,
            )));
        }
        let usm = UsmConfig::new(user.clone()).context_name(context.to_owned());
        let usm = match self.master_keys(credentials).await? {
            Some(keys) => usm.with_master_keys(keys).map_err(Problem::unsendable)?,
            None => usm,
        };
        Ok(usm.into())
    }

    /// `None` for credentials without authentication.
    pub(super) async fn master_keys(
        &self,
        credentials: &Credentials,
    ) -> Result<Option<MasterKeys>, Problem> {
        let Credentials::V3 {
            auth: Some(auth),
            privacy,
            ..
        } = credentials
        else {
            return Ok(None);
        };
        let passwords = (auth.clone(), privacy.clone());
        let cell = self.derived.get_or_default(&passwords);
        // A derivation hashes a megabyte, which would hold up every poll on this thread.
        let derived = cell.get_or_try_init(|| async {
            tokio::task::spawn_blocking(move || derive(&passwords))
                .await
                .map_err(Problem::unsendable)?
        });
        Ok(Some(derived.await?.clone()))
    }

    pub(super) fn des_salts(&self) -> Option<DesSaltState> {
        let start = || {
            let previous = PersistedDesSaltState::new(earlier_starts()).ok()?;
            DesSaltState::restart(previous, |_| Ok::<(), Infallible>(())).ok()
        };
        self.des_salts.get_or_init(start).clone()
    }
}

/// An engine's count of starts must grow with each, and begins its DES salts (RFC 3414, sections
/// 2.2.2 and 8.1.1.1). The time grows too, with nothing to store.
pub(super) fn earlier_starts() -> u32 {
    Timestamp::now().as_second().rem_euclid(1 << 30) as u32 + 1
}

pub(super) fn derive(((protocol, password), privacy): &Passwords) -> Result<MasterKeys, Problem> {
    let keys = MasterKeys::new(
        auth_protocol(*protocol),
        long_enough(password, catalogue::password())?,
    );
    match privacy {
        None => keys,
        Some((protocol, same)) if same == password => {
            keys.and_then(|keys| keys.with_privacy_same_password(privacy_protocol(*protocol)))
        }
        Some((protocol, other)) => {
            let other = long_enough(other, catalogue::privacy_password())?;
            keys.and_then(|keys| keys.with_privacy(privacy_protocol(*protocol), other))
        }
    }
    .map_err(Problem::unsendable)
}

fn long_enough(password: &Secret, role: Text) -> Result<&[u8], Problem> {
    match password.expose().as_bytes() {
        bytes if bytes.len() >= MIN_PASSWORD_BYTES => Ok(bytes),
        _ => Err(Problem::Unsendable(catalogue::password_too_short(
            role,
            MIN_PASSWORD_BYTES,
        ))),
    }
}

fn auth_protocol(protocol: AuthProtocol) -> async_snmp::AuthProtocol {
    match protocol {
        AuthProtocol::Md5 => async_snmp::AuthProtocol::Md5,
        AuthProtocol::Sha1 => async_snmp::AuthProtocol::Sha1,
        AuthProtocol::Sha224 => async_snmp::AuthProtocol::Sha224,
        AuthProtocol::Sha256 => async_snmp::AuthProtocol::Sha256,
        AuthProtocol::Sha384 => async_snmp::AuthProtocol::Sha384,
        AuthProtocol::Sha512 => async_snmp::AuthProtocol::Sha512,
    }
}

fn privacy_protocol(protocol: PrivacyProtocol) -> PrivProtocol {
    match protocol {
        PrivacyProtocol::Des => PrivProtocol::Des,
        PrivacyProtocol::TripleDes => PrivProtocol::Des3,
        PrivacyProtocol::Aes128 => PrivProtocol::Aes128,
        PrivacyProtocol::Aes192 => PrivProtocol::Aes192Blumenthal,
        PrivacyProtocol::Aes256 => PrivProtocol::Aes256Blumenthal,
        PrivacyProtocol::Aes192Cisco => PrivProtocol::Aes192Reeder,
        PrivacyProtocol::Aes256Cisco => PrivProtocol::Aes256Reeder,
    }
}

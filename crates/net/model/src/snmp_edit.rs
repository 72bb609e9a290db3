//! Changes to stored SNMP settings. Credentials are kept only for the address, port and mode that
//! they were given for, so that no edit can send them somewhere else.

use net_text::catalogue;

use crate::{Charset, Invalid, Secret, SnmpLogin, SnmpMode, SnmpSettings};

/// What is `None` stays as it is.
#[derive(Clone, Debug, Default)]
pub struct SnmpEdit {
    pub mode: Option<SnmpMode>,
    pub community: Option<Secret>,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// The name of a profile, in place of the four above.
    pub credential: Option<String>,
    pub port: Option<u16>,
    pub charset: Option<Charset>,
    /// Forgets the stored credentials first.
    pub clear_login: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditedSnmp {
    pub settings: SnmpSettings,
    /// The stored credentials were for another address, port or mode.
    pub dropped_login: bool,
}

impl SnmpEdit {
    /// `moved` says that the device's address changes too.
    pub fn apply(self, old: &SnmpSettings, moved: bool) -> Result<EditedSnmp, Invalid> {
        let (port, charset) = (
            self.port.unwrap_or(old.port),
            self.charset.unwrap_or(old.charset),
        );
        let stored = old.login.as_ref().filter(|_| !self.clear_login);
        let login = self.login(stored, moved || port != old.port)?;
        Ok(EditedSnmp {
            dropped_login: stored.is_some() && login.is_none(),
            settings: SnmpSettings {
                login,
                port,
                charset,
            },
        })
    }

    fn login(self, stored: Option<&SnmpLogin>, moved: bool) -> Result<Option<SnmpLogin>, Invalid> {
        let gives_v3 = self.user.is_some() || self.password.is_some();
        let gives_own = gives_v3 || self.community.is_some() || self.mode.is_some();
        if let Some(profile) = self.credential {
            if gives_own {
                return Err(Invalid::new("credential", catalogue::give_profile_alone()));
            }
            return Ok(Some(SnmpLogin::Profile(profile)));
        }
        let (old_mode, old_user, old_secret) = match stored {
            Some(SnmpLogin::Own { mode, user, secret }) => (Some(*mode), Some(user), Some(secret)),
            _ if !gives_own => return Ok(stored.filter(|_| !moved).cloned()),
            _ => (None, None, None),
        };
        let fitting_old_mode = old_mode.filter(|mode| !gives_own || mode.is_v3() == gives_v3);
        let Some(mode) = self
            .mode
            .or(fitting_old_mode)
            .or((!gives_v3).then_some(SnmpMode::V2c))
        else {
            return Err(Invalid::new("snmp_mode", catalogue::give_v3_mode()));
        };
        let (secret_name, given, misplaced) = if mode.is_v3() {
            (
                "password",
                self.password,
                self.community.map(|_| "community"),
            )
        } else {
            (
                "community",
                self.community,
                gives_v3.then_some(if self.user.is_some() {
                    "user"
                } else {
                    "password"
                }),
            )
        };
        if let Some(argument) = misplaced {
            return Err(Invalid::new(argument, catalogue::unused_by_mode(mode)));
        }
        let kept = old_secret
            .filter(|_| !moved && old_mode == Some(mode))
            .cloned();
        let Some(secret) = given.or(kept) else {
            return match stored {
                Some(_) => Ok(None),
                None => Err(Invalid::new(secret_name, catalogue::needed_by_mode(mode))),
            };
        };
        let user = self
            .user
            .or(old_user.cloned())
            .filter(|_| mode.is_v3())
            .unwrap_or_default();
        if mode.is_v3() && user.is_empty() {
            return Err(Invalid::new("user", catalogue::needed_by_mode(mode)));
        }
        // RFC 3414, section 11.2.
        if mode.is_v3() && secret.expose().len() < 8 {
            return Err(Invalid::new("password", catalogue::give_longer_password()));
        }
        Ok(Some(SnmpLogin::Own { mode, user, secret }))
    }
}

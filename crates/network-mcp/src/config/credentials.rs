//! The `[credentials.NAME]` tables.

use std::str::FromStr;

use net_model::{Credentials, Profile, Secret, UnknownWord};

use super::section::{Read, Section};

const V3_KEYS: [&str; 5] = [
    "user",
    "auth_protocol",
    "auth_password",
    "privacy_protocol",
    "privacy_password",
];
/// This minimum is from RFC 3414, section 11.2.
const MIN_PASSWORD_BYTES: usize = 8;
/// The size of `usmUserName`.
const MAX_USER_BYTES: usize = 32;

pub(super) fn profiles(all: &Section) -> Read<Vec<Profile>> {
    let remedy = "each profile is a table with a name, such as [credentials.office]";
    all.named_tables(Some(remedy), profile)
}

fn profile(name: &str, section: &Section) -> Read<Profile> {
    section.allow_only(&[&["version", "community", "networks"][..], &V3_KEYS].concat())?;
    let credentials = match section
        .text("version")?
        .map(|version| version.to_lowercase())
        .as_deref()
    {
        Some("v1") => Credentials::V1(community(section)?),
        Some("v2c") => Credentials::V2c(community(section)?),
        Some("v3") => {
            let name = section.text("user")?;
            user(
                name.ok_or_else(|| section.mistake("user", "v3 needs it"))?,
                section,
            )?
        }
        _ => return Err(section.mistake("version", r#"give "v1", "v2c" or "v3""#)),
    };
    let networks = section
        .list("networks", mcp_kit::parse_network)?
        .unwrap_or_default();
    if networks.is_empty() {
        let remedy =
            r#"list the networks that these credentials may be sent to, such as ["10.0.0.0/8"]"#;
        return Err(section.mistake("networks", remedy));
    }
    Ok(Profile {
        name: name.to_owned(),
        credentials,
        networks,
    })
}

fn community(section: &Section) -> Read<Secret> {
    if let Some(key) = V3_KEYS.into_iter().find(|key| section.has(key)) {
        return Err(section.mistake(key, r#"only v3 has it; remove it, or set version = "v3""#));
    }
    let community = section.text("community")?.map(Secret::new);
    community.ok_or_else(|| section.mistake("community", "v1 and v2c need it"))
}

/// Reads a `[trap_users.NAME]` table.
pub(super) fn trap_user(name: &str, section: &Section) -> Read<Credentials> {
    section.allow_only(&V3_KEYS[1..])?;
    user(name.to_owned(), section)
}

fn user(user: String, section: &Section) -> Read<Credentials> {
    if section.has("community") {
        return Err(section.mistake(
            "community",
            r#"v3 has none; remove it, or set version = "v2c""#,
        ));
    }
    if user.len() > MAX_USER_BYTES {
        return Err(section.mistake(
            "user",
            format_args!("SNMP allows at most {MAX_USER_BYTES} bytes"),
        ));
    }
    let auth = protection(section, "auth_protocol", "auth_password")?;
    let privacy = protection(section, "privacy_protocol", "privacy_password")?;
    if auth.is_none() && privacy.is_some() {
        let problem =
            "SNMP has no privacy without authentication; add auth_protocol and auth_password";
        return Err(section.mistake("privacy_protocol", problem));
    }
    Ok(Credentials::V3 {
        user,
        auth,
        privacy,
    })
}

fn protection<P: FromStr<Err = UnknownWord>>(
    section: &Section,
    protocol_key: &str,
    password_key: &str,
) -> Read<Option<(P, Secret)>> {
    let parse = |word: &str| {
        // net-snmp's and most vendors' names for these two.
        let word = match word.to_uppercase().as_str() {
            "SHA" => "SHA-1",
            "AES" => "AES-128",
            _ => word,
        };
        P::from_str(word).map_err(|unknown| format!("use one of {}", unknown.valid.join(", ")))
    };
    match (
        section.parsed(protocol_key, parse)?,
        section.text(password_key)?,
    ) {
        (None, None) => Ok(None),
        (Some(_), None) => {
            Err(section.mistake(protocol_key, format_args!("it needs {password_key}")))
        }
        (None, Some(_)) => {
            Err(section.mistake(password_key, format_args!("it needs {protocol_key}")))
        }
        (Some(_), Some(password)) if password.len() < MIN_PASSWORD_BYTES => Err(section.mistake(
            password_key,
            format_args!("SNMP needs at least {MIN_PASSWORD_BYTES} characters"),
        )),
        (Some(protocol), Some(password)) => Ok(Some((protocol, Secret::new(password)))),
    }
}

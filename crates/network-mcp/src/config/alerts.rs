//! The `[alerts]` table, and its `[alerts.channels.NAME]`.

use std::net::IpAddr;

use jiff::SignedDuration;
use net_model::{Secret, State};
use net_monitor::{AlertSettings, AlertTiming};
use net_notify::{AlertChannel, AlertReceiver, MailServer, MailTls, Webhook};

use super::check_name;
use super::section::{Read, Section};

const COMMON_KEYS: [&str; 3] = ["type", "min_level", "language"];

pub(super) fn read(section: &Section) -> Read<AlertSettings> {
    section.allow_only(&["delay", "flap_count", "flap_window", "channels"])?;
    let defaults = AlertTiming::default();
    let seconds = |key| {
        Ok(section
            .number::<u32>(key)?
            .map(|it| SignedDuration::from_secs(it.into())))
    };
    let timing = AlertTiming {
        delay: seconds("delay")?.unwrap_or(defaults.delay),
        flap_count: section.number("flap_count")?.unwrap_or(defaults.flap_count),
        flap_window: seconds("flap_window")?.unwrap_or(defaults.flap_window),
    };
    if timing.flap_count == 1 {
        return Err(section.mistake("flap_count", "give at least 2, or 0 for no damping"));
    }
    let channels = section.table("channels", channels)?;
    Ok(AlertSettings { timing, channels })
}

fn channels(all: &Section) -> Read<Vec<AlertChannel>> {
    let remedy = "each channel is a table with a name, such as [alerts.channels.ops]";
    all.named_tables(Some(remedy), |name, table| {
        check_name(name).map_err(|problem| all.mistake(name, problem))?;
        channel(name, table)
    })
}

fn channel(name: &str, section: &Section) -> Read<AlertChannel> {
    let receiver = match section.text("type")?.map(|it| it.to_lowercase()).as_deref() {
        Some("webhook") => AlertReceiver::Webhook(webhook(section)?),
        Some("slack") => AlertReceiver::Slack(webhook(section)?),
        Some("smtp") => smtp(section)?,
        _ => return Err(section.mistake("type", r#"give "webhook", "slack" or "smtp""#)),
    };
    let levels = [
        ("warn", State::Warn),
        ("low", State::Low),
        ("high", State::High),
    ];
    let languages = [
        ("en", net_text::Language::English),
        ("ja", net_text::Language::Japanese),
    ];
    Ok(AlertChannel {
        name: name.to_owned(),
        receiver,
        min_level: choice(section, "min_level", &levels)?,
        language: choice(section, "language", &languages)?,
    })
}

/// The first choice is the default.
fn choice<T: Copy>(section: &Section, key: &str, choices: &[(&str, T)]) -> Read<T> {
    let chosen = section.parsed(key, |given| {
        let found = choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(given));
        found.map(|(_, value)| *value).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            format!("use one of {}", words.join(", "))
        })
    })?;
    Ok(chosen.unwrap_or(choices[0].1))
}

fn needed<T>(section: &Section, key: &str, value: Option<T>) -> Read<T> {
    value.ok_or_else(|| section.mistake(key, "a channel of this type needs it"))
}

fn webhook(section: &Section) -> Read<Webhook> {
    section.allow_only(&[&COMMON_KEYS[..], &["url", "authorization"]].concat())?;
    let webhook: Webhook = needed(section, "url", section.parsed("url", str::parse)?)?;
    let authorized = section.parsed("authorization", |value| webhook.with_authorization(value))?;
    Ok(authorized.unwrap_or(webhook))
}

fn smtp(section: &Section) -> Read<AlertReceiver> {
    let own = ["host", "port", "tls", "user", "password", "from", "to"];
    section.allow_only(&[&COMMON_KEYS[..], &own].concat())?;
    let host = needed(section, "host", section.text("host")?)?;
    let address = host.parse::<IpAddr>().ok();
    if address.is_none() && host.contains([':', '/', '@', ' ']) {
        return Err(section.mistake(
            "host",
            "give only a name or an address; the port goes in `port`",
        ));
    }
    let port = section.number::<u16>("port")?;
    let modes = [
        ("starttls", MailTls::StartTls),
        ("implicit", MailTls::Implicit),
        ("none", MailTls::None),
    ];
    let tls = match port {
        Some(0) => return Err(section.mistake("port", "give 1 to 65535")),
        Some(465) if !section.has("tls") => MailTls::Implicit,
        _ => choice(section, "tls", &modes)?,
    };
    let port = port.unwrap_or(match tls {
        MailTls::StartTls => 587,
        MailTls::Implicit => 465,
        MailTls::None => 25,
    });
    let login = match (section.text("user")?, section.text("password")?) {
        (None, None) => None,
        (Some(user), Some(password)) => Some((user, Secret::new(password))),
        (Some(_), None) => return Err(section.mistake("user", "it needs password")),
        (None, Some(_)) => return Err(section.mistake("password", "it needs user")),
    };
    let is_local = host == "localhost" || address.is_some_and(|it| it.is_loopback());
    if login.is_some() && tls == MailTls::None && !is_local {
        return Err(section.mistake(
            "tls",
            r#"the password would cross the network in the clear; use "starttls" or "implicit""#,
        ));
    }
    let to = section.list("to", str::parse)?.filter(|to| !to.is_empty());
    Ok(AlertReceiver::Smtp {
        server: MailServer {
            host,
            port,
            tls,
            login,
        },
        from: needed(section, "from", section.parsed("from", str::parse)?)?,
        to: needed(section, "to", to)?,
    })
}

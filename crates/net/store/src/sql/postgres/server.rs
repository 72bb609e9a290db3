//! A server's settings, from its URL and then from libpq's variables and default files.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use crate::InvalidDatabase;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// The bounds of a timeout, in seconds. The lower is libpq's.
const TIMEOUTS: (u64, u64) = (2, 3600);
/// libpq's variables that make a connection safer, and would be ignored here. Each comes with the
/// value that does so, unless any does.
const UNSUPPORTED: [(&str, Option<&str>); 8] = [
    ("PGCHANNELBINDING", Some("require")),
    ("PGGSSENCMODE", Some("require")),
    ("PGREQUIREAUTH", None),
    ("PGREQUIREPEER", None),
    ("PGSERVICE", None),
    ("PGSSLCERTMODE", Some("require")),
    ("PGSSLCRLDIR", None),
    ("PGSSLMINPROTOCOLVERSION", Some("TLSv1.3")),
];

/// This type has no `Debug`, since the options hold the password.
#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) options: PgConnectOptions,
    pub(super) hostaddr: Option<IpAddr>,
    pub(super) connect_timeout: Duration,
    pub(super) mode: PgSslMode,
    pub(super) roots: Roots,
    /// These files need not exist.
    pub(super) crl: PathBuf,
    pub(super) certificate: PathBuf,
    pub(super) key: PathBuf,
}

#[derive(Clone)]
pub(super) enum Roots {
    System,
    File { path: PathBuf, is_named: bool },
}

impl Server {
    pub(crate) fn at(url: &str) -> Result<Server, InvalidDatabase> {
        for (name, demand) in UNSUPPORTED {
            let value = env::var(name).unwrap_or_default();
            if demand.map_or(!value.is_empty(), |it| value.eq_ignore_ascii_case(it)) {
                return Err(InvalidDatabase::Unsupported(name));
            }
        }
        let mut url = Url::parse(url).map_err(|_| InvalidDatabase::Url)?;
        let pairs: Vec<_> = url.query_pairs().into_owned().collect();
        let setting = |name: &str| {
            let given = pairs.iter().rfind(|(key, _)| key == name);
            let value = given.map(|(_, value)| value.clone());
            let value = value.or_else(|| env::var(format!("PG{}", name.to_uppercase())).ok());
            value.filter(|value| !value.is_empty())
        };
        let file = |name, default| {
            let home = env::home_dir().unwrap_or_else(|| "/".into());
            setting(name).map_or_else(|| home.join(".postgresql").join(default), PathBuf::from)
        };

        let (roots, default_mode) = match setting("sslrootcert").as_deref() {
            Some("system") => (Roots::System, PgSslMode::VerifyFull),
            named => {
                let (path, is_named) = (file("sslrootcert", "root.crt"), named.is_some());
                let mode = match env::var("PGREQUIRESSL") {
                    Ok(value) if value.starts_with('1') => PgSslMode::Require,
                    _ => PgSslMode::Prefer,
                };
                (Roots::File { path, is_named }, mode)
            }
        };
        let modes = "`sslmode` is disable, allow, prefer, require, verify-ca or verify-full";
        let mode = parsed(setting("sslmode"), modes)?.unwrap_or(default_mode);
        // Anyone can have a public authority certify some name.
        if matches!(roots, Roots::System) && !matches!(mode, PgSslMode::VerifyFull) {
            let remedy = "`sslrootcert=system` needs `sslmode=verify-full`";
            return Err(InvalidDatabase::Value(remedy));
        }
        let seconds = "`connect_timeout` is a number of seconds";
        // To libpq 0 is no limit, but no wait here is endless.
        let connect_timeout = match parsed::<i64>(setting("connect_timeout"), seconds)? {
            Some(given @ 1..) => Duration::from_secs((given as u64).clamp(TIMEOUTS.0, TIMEOUTS.1)),
            _ => DEFAULT_TIMEOUT,
        };

        let is_for_sqlx = |name: &str| name != "connect_timeout" && !name.starts_with("ssl");
        let for_sqlx = pairs.iter().filter(|(name, _)| is_for_sqlx(name));
        url.query_pairs_mut().clear().extend_pairs(for_sqlx);
        Ok(Server {
            options: PgConnectOptions::from_url(&url).map_err(|_| InvalidDatabase::Url)?,
            hostaddr: parsed(setting("hostaddr"), "`hostaddr` is an IP address")?,
            connect_timeout,
            mode,
            roots,
            crl: file("sslcrl", "root.crl"),
            certificate: file("sslcert", "postgresql.crt"),
            key: file("sslkey", "postgresql.key"),
        })
    }

    /// An IPv6 address comes without its brackets.
    pub(super) fn host(&self) -> &str {
        self.options.get_host().trim_matches(['[', ']'])
    }
}

fn parsed<T: std::str::FromStr>(
    text: Option<String>,
    remedy: &'static str,
) -> Result<Option<T>, InvalidDatabase> {
    let value = text.map(|text| text.trim().parse()).transpose();
    value.map_err(|_| InvalidDatabase::Value(remedy))
}

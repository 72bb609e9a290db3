//! The settings of a run: the defaults, then `network-mcp.toml`, then the flags.

mod alerts;
mod arp;
mod collection;
mod credentials;
mod discovery;
mod file;
pub(crate) mod receivers;
mod retention;
pub(crate) mod rewrite;
mod section;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use mcp_kit::Settings;
use net_model::{DEFAULT_SITE, Profile};
use net_monitor::ReceiverSettings;
use net_probe::TargetPolicy;
use net_store::{Database, Retention};

use crate::data_directory::DataDirectory;
use crate::relay::{Home, Wanted};

pub(crate) const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8089);
const MAX_SITE_CHARACTERS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum WebAddress {
    At(SocketAddr),
    Off,
}

impl FromStr for WebAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("off") {
            return Ok(Self::Off);
        }
        mcp_kit::parse_address(text)
            .map(Self::At)
            .map_err(|_| "give an IP address and a port, such as 127.0.0.1:8088, or off")
    }
}

pub(crate) struct Config {
    /// It need not exist, and its `data_dir` may have moved `directory` away from it.
    pub(crate) file: PathBuf,
    pub(crate) directory: DataDirectory,
    /// `None` is the SQLite file in `directory`.
    pub(crate) database: Option<Database>,
    pub(crate) site: String,
    pub(crate) wanted: Wanted,
    pub(crate) policy: TargetPolicy,
    pub(crate) geoip: Option<PathBuf>,
    pub(crate) rdap: Option<net_probe::RdapServer>,
    pub(crate) collection: net_monitor::CollectionSettings,
    pub(crate) arp: net_monitor::ArpSettings,
    pub(crate) alerts: net_monitor::AlertSettings,
    pub(crate) twsnmp_v1: bool,
    pub(crate) is_demo: bool,
    pub(crate) discovery: net_monitor::DiscoverySettings,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) receivers: ReceiverSettings,
    pub(crate) retention: Retention,
    pub(crate) server: Settings,
    pub(crate) web: Option<WebAddress>,
}

impl Config {
    /// Everything but the flags, of which `data_dir` says where the file is. It writes nothing.
    pub(crate) fn load(data_dir: Option<&Path>) -> Result<Self> {
        let directory = match data_dir {
            Some(path) => DataDirectory::at(path),
            None => DataDirectory::of_this_user()?,
        };
        let mut config = Self {
            file: directory.config(),
            directory,
            database: None,
            site: DEFAULT_SITE.to_owned(),
            wanted: Wanted::default(),
            policy: TargetPolicy::default(),
            geoip: None,
            is_demo: false,
            rdap: None,
            collection: Default::default(),
            arp: Default::default(),
            alerts: Default::default(),
            twsnmp_v1: false,
            discovery: Default::default(),
            profiles: Vec::new(),
            receivers: ReceiverSettings::default(),
            retention: Retention::default(),
            server: Settings::default(),
            web: None,
        };
        file::apply(&mut config)?;
        if let Some(path) = data_dir {
            config.directory = DataDirectory::at(path);
        }
        Ok(config)
    }

    pub(crate) fn database(&self) -> Database {
        self.database
            .clone()
            .unwrap_or_else(|| Database::sqlite(self.directory.sqlite()))
    }

    pub(crate) fn home(&self) -> Home {
        Home {
            site: self.site.clone(),
            database: self.database.as_ref().map(ToString::to_string),
        }
    }
}

pub(crate) fn parse_site(name: &str) -> Result<String, String> {
    let name = name.trim();
    if !(1..=MAX_SITE_CHARACTERS).contains(&name.chars().count()) || name.contains(char::is_control)
    {
        return Err(format!(
            "give a name of 1 to {MAX_SITE_CHARACTERS} printable characters"
        ));
    }
    Ok(name.to_owned())
}

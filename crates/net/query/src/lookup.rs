//! Where a public address is, by the user's MaxMind file, and whom to ask who has it.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use maxminddb::{Reader, path};
use net_model::is_global_unicast;
use net_probe::RdapServer;

/// The sources of facts about public addresses. Each is off unless the user has given it.
#[derive(Default)]
pub struct Lookup {
    pub geoip: Option<GeoIp>,
    pub rdap: Option<RdapServer>,
}

/// A MaxMind database. It is read into memory whole, so the file may be replaced while the monitor runs.
pub struct GeoIp(Reader<Vec<u8>>);

#[derive(Debug, thiserror::Error)]
#[error("cannot use {} for GeoIP: {cause}; give an unpacked City or Country database, such as GeoLite2-City.mmdb", file.display())]
pub struct GeoIpError {
    file: PathBuf,
    cause: String,
}

/// What the database leaves out is empty or zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The code of ISO 3166-1, such as `JP`.
    pub country: String,
    pub latitude: f64,
    pub longitude: f64,
    /// The city's English name.
    pub city: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Geolocation {
    /// The address is private or not global, and so has no place.
    Local,
    /// There is no GeoIP database.
    Unknown,
    At(Place),
}

impl GeoIp {
    pub fn open(file: &Path) -> Result<GeoIp, GeoIpError> {
        let error = |cause: String| GeoIpError {
            file: file.to_owned(),
            cause,
        };
        let bytes = std::fs::read(file).map_err(|cause| error(cause.to_string()))?;
        let reader = Reader::from_source(bytes).map_err(|cause| error(cause.to_string()))?;
        // It comes from the same download page, and would find nothing.
        if reader.metadata().database_type.ends_with("ASN") {
            return Err(error("it holds AS numbers, not places".to_owned()));
        }
        Ok(GeoIp(reader))
    }

    fn place(&self, address: IpAddr) -> Option<Place> {
        let found = self.0.lookup(address.to_canonical()).ok()?;
        let text = |path: &[_]| found.decode_path::<String>(path).ok().flatten();
        let degrees = |axis| {
            let decoded = found.decode_path::<f64>(&path!["location", axis]);
            decoded.ok().flatten().unwrap_or_default()
        };
        found.has_data().then(|| Place {
            country: text(&path!["country", "iso_code"]).unwrap_or_default(),
            latitude: degrees("latitude"),
            longitude: degrees("longitude"),
            city: text(&path!["city", "names", "en"]).unwrap_or_default(),
        })
    }
}

impl Lookup {
    pub fn geolocate(&self, address: IpAddr) -> Geolocation {
        let is_private = match address.to_canonical() {
            IpAddr::V4(address) => address.is_private(),
            IpAddr::V6(address) => address.is_unique_local(),
        };
        match &self.geoip {
            _ if is_private || !is_global_unicast(address) => Geolocation::Local,
            Some(geoip) => Geolocation::At(geoip.place(address).unwrap_or_default()),
            None => Geolocation::Unknown,
        }
    }
}

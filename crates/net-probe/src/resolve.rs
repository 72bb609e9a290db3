//! From an address or a host name to the one address that is probed.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

/// Long enough to ask a second name server, which glibc does after 5 s.
pub const RESOLVE_TIMEOUT: Duration = Duration::from_secs(8);

/// RFC 1035, section 2.3.4, as text with a final dot.
const MAX_NAME_BYTES: usize = 254;

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error("{0:?} is not a valid IPv4 address")]
    MalformedIpv4(String),
    #[error("expected an IP address or a host name, with no scheme, port, prefix length or zone")]
    NotAHost,
    #[error("cannot resolve {name:?}: {cause}; check the spelling, or give an IP address")]
    Lookup { name: String, cause: io::Error },
}

/// An address stands for itself. A name goes to the system's resolver.
pub async fn resolve(host: &str) -> Result<IpAddr, ResolveError> {
    if let Some(address) = parse_literal(host)? {
        return Ok(address);
    }
    let lookup = async {
        let found = tokio::time::timeout(RESOLVE_TIMEOUT, tokio::net::lookup_host((host, 0)))
            .await
            .map_err(|_| {
                io::Error::other(format!(
                    "no name server answered in {} s",
                    RESOLVE_TIMEOUT.as_secs()
                ))
            })??;
        preferred(found.map(|socket| socket.ip()))
            .ok_or_else(|| io::Error::other("it has no address"))
    };
    lookup.await.map_err(|cause| ResolveError::Lookup {
        name: host.to_owned(),
        cause,
    })
}

/// `None` means that the text is a host name.
fn parse_literal(host: &str) -> Result<Option<IpAddr>, ResolveError> {
    if let Ok(address) = host.parse() {
        return Ok(Some(address));
    }
    let in_name = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    if host.is_empty() || host.len() > MAX_NAME_BYTES || !host.chars().all(in_name) {
        return Err(ResolveError::NotAHost);
    }
    // The C library would read a slip such as 10.1.1 as 10.1.0.1, and 010.1.1.1 as 8.1.1.1.
    if host
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        return Err(ResolveError::MalformedIpv4(host.to_owned()));
    }
    Ok(None)
}

fn preferred(addresses: impl Iterator<Item = IpAddr>) -> Option<IpAddr> {
    addresses.min_by_key(|&address| (!is_global_unicast(address), address.is_ipv6()))
}

/// Whether the address names one host beyond this link. Private addresses do (RFC 4291, 2.4).
pub fn is_global_unicast(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let stays_on_link = match address {
        IpAddr::V4(address) => address.is_link_local() || address.is_broadcast(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    !(stays_on_link || address.is_unspecified() || address.is_loopback() || address.is_multicast())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_and_dots_never_reach_the_resolver() {
        for host in [
            "10.1.1",
            "010.1.1.1",
            "999.1.1.1",
            "2130706433",
            "1.2.3.4.5",
        ] {
            assert!(
                matches!(parse_literal(host), Err(ResolveError::MalformedIpv4(_))),
                "{host}"
            );
        }
    }

    #[test]
    fn urls_ports_blocks_and_zones_are_not_hosts() {
        let long = "a".repeat(255);
        for host in [
            "",
            "http://a",
            "a:80",
            "10.0.0.0/8",
            "fe80::1%eth0",
            "a b",
            "a\0",
            &long,
        ] {
            assert!(
                matches!(parse_literal(host), Err(ResolveError::NotAHost)),
                "{host}"
            );
        }
    }

    #[test]
    fn names_are_left_to_the_resolver() {
        for host in ["core-sw", "3com.example.", "_lab.example"] {
            assert!(matches!(parse_literal(host), Ok(None)), "{host}");
        }
    }

    #[test]
    fn the_first_global_ipv4_address_of_a_name_is_preferred() {
        let choose = |addresses: &[&str]| {
            let addresses = addresses.iter().map(|address| address.parse().unwrap());
            preferred(addresses).unwrap().to_string()
        };
        assert_eq!(
            choose(&["2001:db8::1", "127.0.1.1", "10.0.0.2", "10.0.0.1"]),
            "10.0.0.2"
        );
        assert_eq!(choose(&["169.254.0.1", "2001:db8::1"]), "2001:db8::1");
        assert_eq!(choose(&["::1", "127.0.0.1"]), "127.0.0.1");
    }
}

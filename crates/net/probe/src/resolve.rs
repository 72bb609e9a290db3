//! From an address or a host name to the addresses that are probed.

use std::io;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use net_model::is_global_unicast;
use net_text::{Text, ToText, catalogue};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

/// Long enough to ask a second name server, which glibc does after 5 s.
pub const RESOLVE_TIMEOUT: Duration = Duration::from_secs(8);

/// The name of an address is never essential, and many reverse zones do not answer.
const REVERSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Each look-up holds a thread and a socket until the C library gives up, which cannot be hurried.
const MAX_LOOKUPS: usize = 64;

/// A name keeps this many addresses. Each that is dead costs a poll a whole timeout.
const MAX_ADDRESSES: usize = 8;

/// This is the limit of RFC 1035, section 2.3.4, for a name as text with a final dot.
const MAX_NAME_BYTES: usize = 254;

/// How glibc, musl and macOS word EAI_NONAME and EAI_NODATA. `std` passes on only the text.
const NO_SUCH_NAME: [&str; 4] = [
    "not known",
    "No address",
    "does not resolve",
    "no usable address",
];

#[derive(Debug, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum ResolveError {
    MalformedIpv4(String),
    NotAHost,
    Lookup { name: String },
    Unanswered { name: String, cause: Text },
    Busy { name: String },
    NoDescriptor { name: String },
}

impl ToText for ResolveError {
    fn to_text(&self) -> Text {
        match self {
            Self::MalformedIpv4(text) => catalogue::malformed_ipv4(format_args!("{text:?}")),
            Self::NotAHost => catalogue::not_a_host(),
            Self::Lookup { name } => catalogue::no_such_host(format_args!("{name:?}")),
            Self::Unanswered { name, cause } => {
                catalogue::resolver_failed(format_args!("{name:?}"), cause)
            }
            Self::Busy { name } => catalogue::resolver_busy(format_args!("{name:?}")),
            Self::NoDescriptor { name } => catalogue::resolver_without_descriptor(
                format_args!("{name:?}"),
                catalogue::raise_descriptor_limit(),
            ),
        }
    }
}

/// The system's resolver, so that names mean what they mean to every other program here.
pub struct Resolver {
    lookups: Arc<Semaphore>,
}

impl Default for Resolver {
    fn default() -> Resolver {
        Resolver {
            lookups: Arc::new(Semaphore::new(MAX_LOOKUPS)),
        }
    }
}

/// Resolves for a single look-up. Repeated ones belong with [`crate::Prober::targets`], which bounds them.
pub async fn resolve(host: &str) -> Result<Vec<IpAddr>, ResolveError> {
    Resolver::default().resolve_all(host).await
}

impl Resolver {
    /// Gives at least one address, in the order in which to try them. An address stands for itself.
    pub async fn resolve_all(&self, host: &str) -> Result<Vec<IpAddr>, ResolveError> {
        if let Some(address) = parse_literal(host)? {
            return Ok(vec![address]);
        }
        // Boxing spares the many polls of plain addresses its state.
        let lookup = Box::pin(timeout(
            RESOLVE_TIMEOUT,
            self.addresses(host, RESOLVE_TIMEOUT),
        ));
        let (found, _) = lookup.await.map_err(|_| silence(host, RESOLVE_TIMEOUT))??;
        let found = Some(in_order(found)).filter(|found| !found.is_empty());
        found.ok_or_else(|| ResolveError::Lookup {
            name: host.to_owned(),
        })
    }

    /// Returns `None` if the address has no name, or no name server says so soon.
    pub(crate) async fn name_of(&self, address: IpAddr) -> Option<String> {
        let lookup = async {
            let permit = Arc::clone(&self.lookups).acquire_owned().await;
            let name = spawn_blocking(move || {
                let _permit = permit;
                dns_lookup::lookup_addr(&address).ok()
            });
            name.await.ok()?
        };
        timeout(REVERSE_TIMEOUT, lookup).await.ok()?
    }

    /// Every address of a name, and how long the look-up took once it was its turn.
    pub(crate) async fn addresses(
        &self,
        name: &str,
        patience: Duration,
    ) -> Result<(Vec<IpAddr>, Duration), ResolveError> {
        let permit = timeout(RESOLVE_TIMEOUT, Arc::clone(&self.lookups).acquire_owned()).await;
        let permit = permit.map_err(|_| ResolveError::Busy {
            name: name.to_owned(),
        })?;
        let query = name.to_owned();
        let lookup = spawn_blocking(move || {
            let _permit = permit;
            look_up(query)
        });
        match timeout(patience, lookup).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err(silence(name, patience)),
        }
    }
}

/// This blocks its thread.
fn look_up(name: String) -> Result<(Vec<IpAddr>, Duration), ResolveError> {
    let started = Instant::now();
    match (name.as_str(), 0)
        .to_socket_addrs()
        .map_err(|cause| cause.to_string())
    {
        Ok(found) => Ok((found.map(|socket| socket.ip()).collect(), started.elapsed())),
        // Without a descriptor, glibc may claim that the name does not exist.
        Err(_) if io::pipe().is_err() => Err(ResolveError::NoDescriptor { name }),
        Err(cause) if NO_SUCH_NAME.iter().any(|words| cause.contains(words)) => {
            Err(ResolveError::Lookup { name })
        }
        Err(cause) => Err(ResolveError::Unanswered {
            name,
            cause: Text::verbatim(cause),
        }),
    }
}

fn silence(name: &str, patience: Duration) -> ResolveError {
    ResolveError::Unanswered {
        name: name.to_owned(),
        cause: catalogue::no_name_server_answered(patience.as_secs_f64()),
    }
}

/// `None` means that the text is a host name.
pub(crate) fn parse_literal(host: &str) -> Result<Option<IpAddr>, ResolveError> {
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

fn in_order(mut addresses: Vec<IpAddr>) -> Vec<IpAddr> {
    addresses.sort_by_key(|&address| (!is_global_unicast(address), address.is_ipv6()));
    addresses.dedup();
    addresses.truncate(MAX_ADDRESSES);
    addresses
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
            in_order(addresses.collect())[0].to_string()
        };
        assert_eq!(
            choose(&["2001:db8::1", "127.0.1.1", "10.0.0.2", "10.0.0.1"]),
            "10.0.0.2"
        );
        assert_eq!(choose(&["169.254.0.1", "2001:db8::1"]), "2001:db8::1");
        assert_eq!(choose(&["::1", "127.0.0.1"]), "127.0.0.1");
    }
}

//! The well-known formats of strings, as protovalidate defines them.

use std::net::{IpAddr, Ipv6Addr};

use fluent_uri::{Uri, UriRef};

/// By the HTML standard, which has no quoted or non-ASCII addresses.
pub(crate) fn is_email(text: &str) -> bool {
    let is_local = |it: char| it.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(it);
    text.split_once('@').is_some_and(|(local, domain)| {
        !local.is_empty() && local.chars().all(is_local) && domain.split('.').all(is_label)
    })
}

pub(crate) fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text);
    let is_number = |label: &str| label.bytes().all(|it| it.is_ascii_digit());
    name.len() <= 253
        && name.split('.').all(is_label)
        && !name.rsplit('.').next().is_some_and(is_number)
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && !label.starts_with('-')
        && !label.ends_with('-')
        && (label.bytes()).all(|it| it.is_ascii_alphanumeric() || it == b'-')
}

/// `version` is 4, 6, or 0 for either.
pub(crate) fn is_ip(text: &str, version: i64) -> bool {
    match text.split_once('%') {
        Some((address, zone)) => {
            matches!(version, 0 | 6) && !zone.is_empty() && address.parse::<Ipv6Addr>().is_ok()
        }
        None => address(text, version).is_some(),
    }
}

/// The bits of an address, and how many it has.
fn address(text: &str, version: i64) -> Option<(u128, u32)> {
    match (text.parse().ok()?, version) {
        (IpAddr::V4(address), 0 | 4) => Some((address.to_bits().into(), 32)),
        (IpAddr::V6(address), 0 | 6) => Some((address.to_bits(), 128)),
        _ => None,
    }
}

/// A strict prefix has no host bits set.
pub(crate) fn is_ip_prefix(text: &str, version: i64, is_strict: bool) -> bool {
    let judge = || {
        let (network, length) = text.split_once('/')?;
        let (bits, width) = address(network, version)?;
        let host_bits = width.checked_sub(decimal(length)?.into())?;
        Some(!is_strict || bits.trailing_zeros() >= host_bits)
    };
    judge() == Some(true)
}

pub(crate) fn is_host_and_port(text: &str, needs_port: bool) -> bool {
    let is_host = |host: &str| match host.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        Some(inner) => is_ip(inner, 6),
        None => is_hostname(host) || is_ip(host, 4),
    };
    !needs_port && is_host(text)
        || (text.rsplit_once(':'))
            .is_some_and(|(host, port)| is_host(host) && decimal(port).is_some())
}

/// A number with no sign and no leading zero.
fn decimal(text: &str) -> Option<u16> {
    text.parse().ok().filter(|it: &u16| it.to_string() == text)
}

pub(crate) fn is_uri(text: &str) -> bool {
    Uri::parse(text).is_ok()
}

pub(crate) fn is_uri_ref(text: &str) -> bool {
    UriRef::parse(text).is_ok()
}

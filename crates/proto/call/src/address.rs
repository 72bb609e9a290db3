//! Where a call goes, and the rule for where it may go. Nothing here touches the network.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use crate::CallError;

const MOST_NAME_BYTES: usize = 254;
const MOST_PREFIX_BYTES: usize = 500;
const FORMS: &str = "give host:port or a URL, such as localhost:50051 or https://[::1]:8443";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    /// It is never looked up, so no resolver can point it elsewhere.
    Localhost,
    Ip(IpAddr),
    /// In lower case. A final dot stays, since it changes what a resolver searches.
    Name(String),
}

/// A value of `--allow-call`: a host on any port, or on one.
#[derive(Clone, Debug)]
pub struct AllowedHost {
    host: Host,
    port: Option<u16>,
}

/// A server that may be called.
#[derive(Debug, PartialEq, Eq)]
pub struct Address {
    pub(crate) host: Host,
    pub(crate) port: u16,
    pub(crate) is_tls: bool,
    /// The path that a gateway puts before every RPC, with no final slash.
    pub(crate) prefix: String,
}

impl Address {
    /// Without a scheme, loopback is plaintext and any other host is TLS. No error repeats `text`,
    /// which may hold a password.
    pub fn judge(text: &str, allowed: &[AllowedHost]) -> Result<Address, CallError> {
        let address = parse(text.trim()).map_err(|it| CallError::argument("address", it))?;
        let admits = |it: &AllowedHost| {
            it.host == address.host && it.port.is_none_or(|port| port == address.port)
        };
        match address.host.is_loopback() || allowed.iter().any(admits) {
            true => Ok(address),
            false => Err(CallError::NotAllowed(address.to_string())),
        }
    }

    /// As a request names the server.
    pub(crate) fn authority(&self) -> String {
        match self.port == default_port(self.is_tls) {
            true => self.host.to_string(),
            false => self.to_string(),
        }
    }
}

fn default_port(is_tls: bool) -> u16 {
    if is_tls { 443 } else { 80 }
}

fn parse(text: &str) -> Result<Address, &'static str> {
    if text.contains('@') {
        return Err("it cannot hold a user or a password; send those as a header");
    }
    let (is_tls, rest) = match text.split_once("://") {
        None => (None, text),
        Some((scheme, rest)) => match scheme.to_ascii_lowercase().as_str() {
            "http" | "grpc" => (Some(false), rest),
            "https" | "grpcs" => (Some(true), rest),
            _ => return Err("its scheme must be http or https"),
        },
    };
    let (authority, prefix) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "/-._~%:".contains(it);
    if prefix.len() > MOST_PREFIX_BYTES || !prefix.chars().all(is_plain) {
        return Err("only a plain path can follow the port, with no query");
    }
    let (host, port) = host_and_port(authority)?;
    if port.is_none() && is_tls.is_none() && host.is_loopback() {
        return Err("it has no port; give one, as in localhost:50051");
    }
    let is_tls = is_tls.unwrap_or(!host.is_loopback());
    Ok(Address {
        host,
        port: port.unwrap_or(default_port(is_tls)),
        is_tls,
        prefix: prefix.trim_end_matches('/').to_owned(),
    })
}

fn host_and_port(text: &str) -> Result<(Host, Option<u16>), &'static str> {
    let Some((host, port)) = text.rsplit_once(':').filter(|_| !text.ends_with(']')) else {
        return Ok((text.parse()?, None));
    };
    let host = if host.is_empty() { "localhost" } else { host }.parse()?;
    let number = port.parse().ok().filter(|it| *it != 0);
    match number.filter(|_| !port.starts_with('+')) {
        Some(port) => Ok((host, Some(port))),
        None => Err("its port must be a number from 1 to 65535"),
    }
}

impl Host {
    fn is_loopback(&self) -> bool {
        match self {
            Host::Localhost => true,
            Host::Ip(ip) => ip.is_loopback(),
            Host::Name(_) => false,
        }
    }
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Host, Self::Err> {
        let bracketed = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let ip = match bracketed {
            Some(inner) => Some(inner.parse::<Ipv6Addr>().map_err(|_| FORMS)?.to_canonical()),
            None => text.parse::<Ipv4Addr>().ok().map(IpAddr::V4),
        };
        match ip {
            Some(ip) if ip.is_unspecified() => {
                return Err("0.0.0.0 and [::] are for listening; call such a server at localhost");
            }
            Some(ip) => return Ok(Host::Ip(ip)),
            None => {}
        }
        let name = text.to_ascii_lowercase();
        let labels = name.strip_suffix('.').unwrap_or(&name);
        let is_label = |label: &str| {
            let is_plain = |it: u8| it.is_ascii_alphanumeric() || b"-_".contains(&it);
            !label.is_empty() && label.bytes().all(is_plain)
        };
        // A resolver would read 2130706433, 127.1 and 0x7f.0.0.01 as addresses.
        let last = labels.rsplit('.').next().unwrap_or_default();
        let is_number = last.starts_with("0x") || last.bytes().all(|it| it.is_ascii_digit());
        if name.len() > MOST_NAME_BYTES || is_number || !labels.split('.').all(is_label) {
            return Err(FORMS);
        }
        Ok(match labels {
            "localhost" => Host::Localhost,
            _ => Host::Name(name),
        })
    }
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<AllowedHost, Self::Err> {
        let bare_ipv6 = text.parse::<Ipv6Addr>().map(|ip| format!("[{ip}]"));
        let (host, port) = host_and_port(bare_ipv6.as_deref().unwrap_or(text))
            .map_err(|_| "give a host or host:port, with no scheme or wildcard")?;
        Ok(AllowedHost { host, port })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Host::Localhost => formatter.write_str("localhost"),
            Host::Ip(IpAddr::V6(ip)) => write!(formatter, "[{ip}]"),
            Host::Ip(ip) => ip.fmt(formatter),
            Host::Name(name) => formatter.write_str(name),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The URL that would be called, `refused` or `invalid`.
    fn verdict(text: &str, allowed: &[&str]) -> String {
        let allowed: Vec<_> = allowed.iter().map(|it| it.parse().unwrap()).collect();
        match Address::judge(text, &allowed) {
            Ok(it) if it.is_tls => format!("https://{it}{}", it.prefix),
            Ok(it) => format!("http://{it}{}", it.prefix),
            Err(CallError::NotAllowed(_)) => "refused".to_owned(),
            Err(_) => "invalid".to_owned(),
        }
    }

    fn check(texts: &str, allowed: &[&str], expected: &str) {
        for text in texts.split_whitespace() {
            assert_eq!(verdict(text, allowed), expected, "{text}");
        }
    }

    #[test]
    fn loopback_is_allowed_in_each_of_its_plain_spellings() {
        let texts = "localhost:5 LocalHost.:5 :5 http://localhost:5/ GRPC://localhost:5";
        check(texts, &[], "http://localhost:5");
        check("127.0.0.1:5 [::ffff:7f00:1]:5", &[], "http://127.0.0.1:5");
        check("127.9.9.9:5", &[], "http://127.9.9.9:5");
        check("https://[0::1]/api/", &[], "https://[::1]:443/api");
    }

    #[test]
    fn any_other_host_is_refused() {
        let texts = "192.0.2.1:5 [2001:db8::1]:5 [::ffff:192.0.2.1]:5 [::127.0.0.1]:5 128.0.0.1:5 \
            [64:ff9b::7f00:1]:5 localhost.evil.test:5 127.0.0.1.evil.test:5 evil.localhost:5 \
            localhost6:5 example.test http://example.test/localhost:5";
        check(texts, &[], "refused");
    }

    #[test]
    fn what_two_parsers_could_read_differently_is_invalid() {
        let texts = r"localhost:5@evil.test http://evil.test@localhost:5 evil.test\.localhost:5
            evil.test#localhost:5 localhost:5?a localhost:5/?a 0.0.0.0:5 [::]:5 [::ffff:0:0]:5 0:5
            2130706433:5 127.1:5 0177.0.0.1:5 0x7f000001:5 0X7F.0.0.1:5 127.0.0.1.:5 localhost..:5
            local%68ost:5 ｌocalhost:5 [::1%lo]:5 [localhost]:5 ::1:5 localhost localhost: localhost:0
            localhost:65536 localhost:+5 localhost:5:6 unix:///socket dns:///localhost:5 //localhost:5";
        check(texts, &["evil.test"], "invalid");
        assert_eq!(verdict("localhost\r\n:5", &[]), "invalid");
        assert_eq!(verdict("", &[]), "invalid");
    }

    #[test]
    fn an_allowed_host_admits_itself_alone_and_is_tls_unless_told_otherwise() {
        let allowed = &["API.test", "192.0.2.1:5", "2001:db8::1"];
        check("api.test Api.Test:443", allowed, "https://api.test:443");
        check("http://api.test", allowed, "http://api.test:80");
        check("[::ffff:192.0.2.1]:5", allowed, "https://192.0.2.1:5");
        check("[2001:db8:0::1]:5", allowed, "https://[2001:db8::1]:5");
        let others = "a.api.test api.test.evil.test xapi.test api.test. 192.0.2.1:6 192.0.2.1";
        check(others, allowed, "refused");
        for text in ["*", "*.test", "https://api.test", "192.0.2.0/24", ""] {
            assert!(text.parse::<AllowedHost>().is_err(), "{text}");
        }
    }
}

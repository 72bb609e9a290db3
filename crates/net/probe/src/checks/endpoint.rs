//! The `params` that name a port, on the node or on another host.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;

use crate::fault::Fault;
use crate::resolve::parse_literal;
use crate::transport::Peer;
use crate::{Poll, Prober};

#[derive(Clone, Debug)]
pub(super) struct Endpoint {
    /// `None` is the node.
    host: Option<Box<str>>,
    pub(super) port: u16,
}

impl Endpoint {
    /// `PORT`, `HOST`, `HOST:PORT`, `[IPV6]:PORT` or nothing.
    pub(super) fn parse(text: &str, default_port: u16) -> Option<Endpoint> {
        let bracketed = text
            .parse::<SocketAddr>()
            .ok()
            .map(|socket| socket.ip().to_string());
        let (host, port) = match text.rsplit_once(':') {
            _ if text.parse::<IpAddr>().is_ok() => (text, None),
            Some((host, port)) => (bracketed.as_deref().unwrap_or(host), Some(port)),
            None if text.parse::<f64>().is_ok() => ("", Some(text)),
            None => (text, None),
        };
        let port = match port {
            Some(port) => port.parse::<NonZeroU16>().ok()?.get(),
            None => default_port,
        };
        let host = (!host.is_empty()).then_some(host);
        host.map(parse_literal).transpose().ok()?;
        Some(Endpoint {
            host: host.map(Box::from),
            port,
        })
    }

    pub(super) fn host<'a>(&'a self, node_host: &'a str) -> &'a str {
        self.host.as_deref().unwrap_or(node_host)
    }

    pub(super) async fn peers(&self, prober: &Prober, poll: Poll<'_>) -> Result<Vec<Peer>, Fault> {
        prober.peers(self.host(poll.host), self.port).await
    }
}

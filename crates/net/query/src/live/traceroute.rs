//! The routers on the way to a host, and where that way breaks.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::Path;
use net_probe::Pacer;
use net_probe::icmp::{Trace, TraceEnd};
use serde::Serialize;

use crate::{ProbeContext, ProbeError, Query};

#[derive(Serialize)]
pub struct Route {
    target: IpAddr,
    reached: bool,
    hops: Vec<Hop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks_after: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_next: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
struct Hop {
    ttl: usize,
    address: Option<IpAddr>,
    node: Option<String>,
    rtt_ms: Option<f64>,
}

#[derive(Serialize)]
struct Place {
    address: IpAddr,
    node: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Some(node) => write!(formatter, "{node} ({})", self.address),
            None => self.address.fmt(formatter),
        }
    }
}

impl Query {
    pub async fn traceroute(
        self: &Arc<Self>,
        context: &ProbeContext,
        target: &str,
    ) -> Result<Route, ProbeError> {
        let (target, known) = self.live_host(context, target).await?;
        let (address, pinger) = (target.address(), self.monitor.prober().pinger());
        (context.progress)(format!("tracing the path to {address}"));
        let trace = pinger.trace(target, &Pacer::new(None)).await?;

        let topology = self.own_topology().await;
        let device = known.as_deref().or(topology.device_at(address));
        let place = |at: IpAddr| {
            let device = device.filter(|_| at == address).or(topology.device_at(at));
            Place {
                address: at,
                node: device.map(|it| it.name.clone()),
            }
        };
        let reached = trace.end == TraceEnd::Reached;
        let last = trace.hops.last().copied().flatten().map(|hop| hop.sender);
        let paths = device.and_then(|device| self.monitor.collected().of(device).paths);
        let paths = paths.as_deref().unwrap_or_default();
        let breaks_after = last.filter(|_| !reached).map(place);
        let expected_next = next_on_known_path(paths, last, address)
            .filter(|_| !reached)
            .map(place);
        let hops = trace.hops.iter().zip(1..).map(|(hop, ttl)| Hop {
            ttl,
            address: hop.map(|hop| hop.sender),
            node: hop.and_then(|hop| place(hop.sender).node),
            rtt_ms: hop.map(|hop| hop.round_trip.as_micros() as f64 / 1000.0),
        });
        Ok(Route {
            target: address,
            reached,
            hops: hops.collect(),
            note: explanation(&trace, breaks_after.as_ref(), expected_next.as_ref()),
            breaks_after,
            expected_next,
        })
    }
}

/// What followed `last`, or else came first, when the target could still be reached.
fn next_on_known_path(paths: &[Path], last: Option<IpAddr>, target: IpAddr) -> Option<IpAddr> {
    paths.iter().find_map(|path| {
        let next = match last {
            Some(_) => path.hops.iter().position(|hop| *hop == last)? + 1,
            None => 0,
        };
        *path.hops.get(next).unwrap_or(&Some(target))
    })
}

fn explanation(trace: &Trace, last: Option<&Place>, next: Option<&Place>) -> Option<String> {
    let ttl = trace.hops.len();
    let what = match (trace.end, last) {
        (TraceEnd::Reached, _) => return None,
        (TraceEnd::Unreachable, None) => {
            "the first hop, on this machine's own link, does not answer ARP".to_owned()
        }
        (_, None) => "not even the first hop answers".to_owned(),
        (TraceEnd::Unreachable, Some(last)) => {
            format!(
                "the path breaks after hop {ttl}, {last}, which reports the target unreachable or forbidden"
            )
        }
        (TraceEnd::Loop, Some(last)) => format!("a routing loop comes back to {last} at hop {ttl}"),
        (TraceEnd::Silence, Some(last)) => format!("nothing answers after hop {ttl}, {last}"),
    };
    Some(match next {
        Some(next) => format!("{what}; on the known path, {next} comes next"),
        None => what,
    })
}

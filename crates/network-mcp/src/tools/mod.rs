//! The list of tools, and the state that they share.

mod ping;

use std::sync::Arc;

use mcp_kit::{Registry, ServeError, Server, ToolSettings};
use net_probe::TargetPolicy;
use net_probe::icmp::Pinger;

const INSTRUCTIONS: &str = "Probes the network from the machine that this server runs on. \
    do_ping shows whether a host answers; give it count to measure loss and jitter, \
    or a small ttl to find a router on the way.";

struct State {
    policy: TargetPolicy,
    pinger: Pinger,
}

pub(crate) fn server(policy: TargetPolicy, settings: &ToolSettings) -> Result<Server, ServeError> {
    let state = State {
        policy,
        pinger: Pinger::default(),
    };
    Registry::new(
        env!("CARGO_PKG_NAME"),
        env!("CARGO_PKG_VERSION"),
        INSTRUCTIONS,
    )
    .toolset("core", [ping::tool()])
    .build(Arc::new(state), settings)
}

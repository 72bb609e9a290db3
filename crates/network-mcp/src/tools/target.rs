//! What the `target` and `site` of a probe stand for.

use std::net::IpAddr;
use std::sync::Arc;

use mcp_kit::{Call, ToolError};
use net_diagnose::Topology;
use net_monitor::{KnownTarget, Monitor};
use net_probe::{ResolveError, resolve};

use super::nearest_node;

pub(super) struct GivenTarget<'a> {
    text: &'a str,
    /// The node or network that it names.
    pub(super) known: Option<KnownTarget>,
}

impl GivenTarget<'_> {
    pub(super) fn new<'a>(monitor: &Monitor, text: &'a str) -> Result<GivenTarget<'a>, ToolError> {
        let text = text.trim();
        let text = text
            .strip_prefix('[')
            .and_then(|inner| inner.strip_suffix(']'))
            .filter(|inner| inner.parse::<IpAddr>().is_ok())
            .unwrap_or(text);
        let known = if text.parse::<IpAddr>().is_ok() {
            None
        } else {
            monitor.known_target(text)?
        };
        Ok(GivenTarget { text, known })
    }

    pub(super) async fn resolve(&self) -> Result<Vec<IpAddr>, ResolveError> {
        resolve(self.known.as_ref().map_or(self.text, |known| &known.host)).await
    }

    pub(super) fn not_found(&self, monitor: &Monitor, cause: &ResolveError) -> ToolError {
        let nearest = nearest_node(monitor, self.text);
        ToolError::new(format!("target ip not found: {cause}{nearest}"))
    }
}

/// The argument that [`crate::errands::route`] acts on, before the tool runs.
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub(super) struct FromSite {
    /// To probe from. Default: the target's, or this monitor's.
    #[serde(rename = "site")]
    _site: Option<String>,
}

/// It names the addresses that a probe meets.
pub(super) async fn own_topology(
    monitor: &Arc<Monitor>,
    call: &Call,
) -> Result<Arc<Topology>, ToolError> {
    let monitor = Arc::clone(monitor);
    call.blocking(move |_| Ok(monitor.topologies().topology(monitor.site())))
        .await
}

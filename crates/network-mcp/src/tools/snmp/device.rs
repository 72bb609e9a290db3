//! From a call's `target` and credentials to an agent, and from its failures to messages.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU8;
use std::time::Duration;

use mcp_kit::{Call, ToolError};
use net_mib::Mibs;
use net_model::{Credentials, Secret, SnmpAccess, SnmpSettings};
use net_monitor::{KnownTarget, Monitor};
use net_probe::icmp::Echo;
use net_probe::snmp::{Binding, DEFAULT_TIMEOUT, Problem, Session, SnmpError};
use net_probe::{Prober, Target, resolve};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout_at;

use super::login::GivenLogin;
use crate::tools::{nearest_node, permit_any};

const ECHO: Echo = Echo {
    payload_bytes: 56,
    ttl: NonZeroU8::new(64).unwrap(),
    timeout: Duration::from_secs(1),
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct DeviceArguments {
    /// Node or network (uses its credentials), or host[:port].
    target: String,
    #[serde(flatten)]
    login: GivenLogin,
    /// v3 context.
    #[schemars(length(max = 32))]
    context: Option<String>,
    #[serde(flatten)]
    _site: crate::tools::target::FromSite,
}

pub(super) struct Device<'a> {
    prober: &'a Prober,
    target: Target,
    pub(super) access: SnmpAccess,
    /// The node or network that `target` named.
    pub(super) known: Option<KnownTarget>,
    /// That name, or a host name.
    name: Option<String>,
    /// Those that are stored for this address, and that the caller did not give.
    pub(super) unseen_secrets: Vec<Secret>,
}

impl DeviceArguments {
    pub(super) async fn find<'a>(
        self,
        monitor: &'a Monitor,
        call: &Call,
    ) -> Result<Device<'a>, ToolError> {
        let prober = monitor.prober();
        let (host, port, known) = locate(monitor, self.target.trim())?;
        let stored = known
            .as_ref()
            .map(|known| known.snmp.clone())
            .unwrap_or_default();
        let port = port.unwrap_or(stored.port);
        let addresses = resolve(known.as_ref().map_or(host, |known| &known.host)).await;
        let addresses = addresses.map_err(|cause| {
            ToolError::new(format!(
                "target not found: {cause}{}",
                nearest_node(monitor, host)
            ))
        })?;
        let targets = permit_any(monitor, call, &addresses)?;
        let given_secrets = Vec::from_iter(self.login.secrets().cloned());
        let login = self.login.over(
            stored.login.as_ref().filter(|_| port == stored.port),
            prober.profiles(),
        )?;
        let settings = SnmpSettings {
            login: Some(login),
            port,
            charset: stored.charset,
        };
        let target = prober.live_agent(targets, &settings, DEFAULT_TIMEOUT).await;
        let mut unseen_secrets = monitor.secrets_at(
            known.as_ref().map_or(host, |known| &known.host),
            target.address(),
        );
        unseen_secrets.retain(|stored| !given_secrets.contains(stored));
        let mut access = prober.snmp_access(&settings, target)?;
        if let Some(context) = self.context {
            if !matches!(access.credentials, Credentials::V3 { .. }) {
                return Err(ToolError::argument(
                    "context",
                    "only SNMPv3 has contexts; leave it out, or use a v3 mode",
                ));
            }
            access.context = context;
        }
        let name = match &known {
            Some(known) => Some(known.name.clone()),
            None => (!is_address(host)).then(|| host.to_owned()),
        };
        Ok(Device {
            prober,
            target,
            access,
            known,
            name,
            unseen_secrets,
        })
    }
}

fn is_address(host: &str) -> bool {
    host.parse::<IpAddr>().is_ok()
}

/// An address stands for itself, even if a node has it or is named so.
fn locate<'t>(
    monitor: &Monitor,
    target: &'t str,
) -> Result<(&'t str, Option<u16>, Option<KnownTarget>), ToolError> {
    let known = |name| {
        if is_address(name) {
            Ok(None)
        } else {
            monitor.known_target(name)
        }
    };
    let whole = known(target)?;
    if whole.is_some() || is_address(target) {
        return Ok((target, None, whole));
    }
    let (host, port) = match target.rsplit_once(':') {
        Some((host, port)) if !target.ends_with(']') => (host, Some(port)),
        _ => (target, None),
    };
    let port = port.map(|port| {
        let problem =
            "give a name, an address, host:port or [IPv6]:port, with a port from 1 to 65535";
        port.parse()
            .ok()
            .filter(|port| *port != 0)
            .ok_or_else(|| ToolError::argument("target", problem))
    });
    let host = host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
        .unwrap_or(host);
    Ok((host, port.transpose()?, known(host)?))
}

impl Device<'_> {
    pub(super) fn session(&self, call: &Call) -> Session<'_> {
        self.prober
            .snmp()
            .session(self.target, &self.access, DEFAULT_TIMEOUT)
            .until(call.deadline())
    }

    pub(super) fn address(&self) -> SocketAddr {
        (self.target.address(), self.access.port).into()
    }

    /// A value as text. Stored credentials do not show even if the agent lists them.
    pub(super) fn render(&self, mibs: &Mibs, binding: Binding) -> String {
        let binding = binding.concealing(&self.unseen_secrets);
        mibs.render(&binding.oid, &binding.value, self.access.charset)
    }

    /// The message for a failure. A silent agent is pinged, to tell a wrong community from a dead host.
    pub(super) async fn explain(&self, call: &Call, error: &SnmpError) -> String {
        let mut answers_ping = None;
        if matches!(error.problem, Problem::Silent { .. })
            && let Ok(Ok(outcome)) = timeout_at(
                call.deadline(),
                self.prober.pinger().ping(self.target, ECHO),
            )
            .await
        {
            answers_ping = Some(outcome.reply().is_some());
        }
        error.describe(self.name.as_deref(), answers_ping)
    }
}

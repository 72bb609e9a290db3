//! The kinds of polling. Each parses its own `mode` and `params`, and names its result keys.

mod addresses;
mod dns;
mod endpoint;
pub(crate) mod http;
mod line;
mod ntp;
mod ping;
mod tcp;
mod tls;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use net_mib::Mibs;
use net_model::{Measurement, PollingKind, Value, Values, Verdict};

use crate::fault::Fault;
use crate::snmp::SnmpCheck;
use crate::{InvalidCheck, Poll, Prober};

pub use http::{RdapServer, Registration};
pub(crate) use tls::TlsClients;
pub use watch::Watch;

/// What a polling measures, parsed once. [`Prober::run`] runs it.
#[derive(Clone, Debug)]
pub struct Check(Kind);

/// Most pollings are pings, so the larger kinds are boxed, and so are their futures.
#[derive(Clone, Debug)]
enum Kind {
    Ping(ping::PingCheck),
    Tcp(tcp::TcpCheck),
    Http(Box<http::HttpCheck>),
    Tls(tls::TlsCheck),
    Dns(Box<dns::DnsCheck>),
    Ntp(ntp::NtpCheck),
    Snmp(Box<SnmpCheck>),
    Watch(Arc<Watch>),
}

impl Check {
    pub fn parse(
        kind: PollingKind,
        mode: &str,
        params: &str,
        mibs: &Mibs,
    ) -> Result<Check, InvalidCheck> {
        let (mode, params) = (mode.trim(), params.trim());
        Ok(Check(match kind {
            PollingKind::Ping => Kind::Ping(ping::PingCheck::parse(mode, params)?),
            PollingKind::Tcp => Kind::Tcp(tcp::TcpCheck::parse(mode, params)?),
            PollingKind::Http => Kind::Http(http::HttpCheck::parse(mode, params)?.into()),
            PollingKind::Tls => Kind::Tls(tls::TlsCheck::parse(mode, params)?),
            PollingKind::Dns => Kind::Dns(dns::DnsCheck::parse(mode, params)?.into()),
            PollingKind::Ntp => Kind::Ntp(ntp::NtpCheck::parse(mode, params)?),
            PollingKind::Snmp => Kind::Snmp(SnmpCheck::parse(mode, params, mibs)?.into()),
            PollingKind::Syslog | PollingKind::Trap => {
                Kind::Watch(Watch::parse(kind, mode, params)?.into())
            }
        }))
    }

    /// Each result key that it can give, with a sample of its type where that is fixed.
    pub fn keys(&self) -> Vec<(String, Option<Value>)> {
        let keys = match &self.0 {
            Kind::Ping(check) => check.keys(),
            Kind::Tcp(_) => Vec::new(),
            Kind::Http(check) => check.keys(),
            Kind::Tls(_) => tls::KEYS.to_vec(),
            Kind::Dns(check) => check.keys(),
            Kind::Ntp(_) => ntp::KEYS.to_vec(),
            Kind::Snmp(check) => return check.keys(),
            Kind::Watch(_) => return vec![("count".to_owned(), Some(INTEGER))],
        };
        let keys = [("rtt", INTEGER)].into_iter().chain(keys);
        keys.map(|(key, sample)| (key.to_owned(), Some(sample)))
            .collect()
    }

    /// If `result` can tell of a change since the poll before, the next result if nothing more changes.
    pub fn without_change(&self, result: &Values) -> Option<Values> {
        let (key, value) = match &self.0 {
            Kind::Http(_) => ("last_sha256", result.get("sha256")?.clone()),
            Kind::Dns(_) => ("ip", result.get("ip")?.clone()),
            Kind::Snmp(_) if result.get("rebooted") == Some(&Value::Bool(true)) => {
                ("rebooted", Value::Bool(false))
            }
            _ => return None,
        };
        Some(result.clone().with(key, value))
    }

    pub fn watch(&self) -> Option<&Arc<Watch>> {
        match &self.0 {
            Kind::Watch(watch) => Some(watch),
            _ => None,
        }
    }

    /// The host and port that a `tls` check connects to, for a node at `node_host`.
    pub fn tls_server<'a>(&'a self, node_host: &'a str) -> Option<(&'a str, u16)> {
        match &self.0 {
            Kind::Tls(check) => Some(check.endpoint.host_and_port(node_host)),
            _ => None,
        }
    }

    pub fn snmp(&self) -> Option<&SnmpCheck> {
        match &self.0 {
            Kind::Snmp(check) => Some(check),
            _ => None,
        }
    }

    /// The host that it sends to, for a node at `node_host`. Empty if it sends nothing.
    pub(crate) fn host<'a>(&'a self, node_host: &'a str) -> &'a str {
        let endpoint = match &self.0 {
            Kind::Watch(_) => return "",
            Kind::Http(check) => return check.host().unwrap_or(node_host),
            Kind::Tls(check) => Some(&check.endpoint),
            Kind::Dns(check) => check.server.as_ref(),
            Kind::Ntp(check) => Some(&check.0),
            Kind::Ping(_) | Kind::Tcp(_) | Kind::Snmp(_) => None,
        };
        endpoint.map_or(node_host, |it| it.host_and_port(node_host).0)
    }

    pub fn needs_snmp(&self) -> bool {
        matches!(self.0, Kind::Snmp(_))
    }

    pub(crate) async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        match &self.0 {
            Kind::Ping(check) => check.run(prober, poll).await,
            Kind::Tcp(check) => Box::pin(check.run(prober, poll)).await,
            Kind::Http(check) => Ok(Box::pin(check.run(prober, poll)).await),
            Kind::Tls(check) => Box::pin(check.run(prober, poll)).await,
            Kind::Dns(check) => Box::pin(check.run(prober, poll)).await,
            Kind::Ntp(check) => Box::pin(check.run(prober, poll)).await,
            Kind::Snmp(check) => Box::pin(run_snmp(check, prober, poll)).await,
            Kind::Watch(watch) => Ok(watch.take()),
        }
    }
}

async fn run_snmp(
    check: &SnmpCheck,
    prober: &Prober,
    poll: Poll<'_>,
) -> Result<Measurement, Fault> {
    let mibs = &prober.mibs();
    let ask = |target| async move {
        let access = prober
            .snmp_access(poll.snmp, target)
            .map_err(|error| Fault::Monitor(error.to_string()))?;
        let Poll {
            timeout, previous, ..
        } = poll;
        let measurement = check
            .run(prober.snmp(), mibs, target, &access, timeout, previous)
            .await;
        match measurement.verdict {
            // Without values, the agent gave no answer.
            Verdict::Failed(reason) if measurement.values.iter().len() == 0 => {
                Err(Fault::Target(reason))
            }
            // The row of a neighbour that is down may be gone before the first poll.
            Verdict::Unknown(reason)
                if poll.has_expect && check.is_get() && measurement.values.get("rtt").is_some() =>
            {
                Ok(Fault::Target(reason).with(measurement.values))
            }
            _ => Ok(measurement),
        }
    };
    addresses::first_answer(&prober.targets(poll.host).await?, ask).await
}

/// A result key besides `rtt`, with a sample of its type.
type Key = (&'static str, Value);

const BOOLEAN: Value = Value::Bool(true);
const INTEGER: Value = Value::Integer(1);
const FLOAT: Value = Value::Float(1.0);
const TEXT: Value = Value::Text(String::new());

/// The first of `modes` is the default.
fn parse_mode<Mode: Copy>(
    kind: PollingKind,
    given: &str,
    modes: &[(&str, Mode)],
) -> Result<Mode, InvalidCheck> {
    let named = modes
        .iter()
        .find(|(name, _)| given.is_empty() || name.eq_ignore_ascii_case(given));
    named.map(|&(_, mode)| mode).ok_or_else(|| {
        let names: Vec<_> = modes
            .iter()
            .map(|&(name, _)| name)
            .filter(|name| !name.is_empty())
            .collect();
        let problem = if names.is_empty() {
            format!("{kind} has no modes; leave it empty")
        } else {
            format!(
                "{kind} has no mode `{given:.60}`; leave it empty, or use one of {}",
                names.join(", ")
            )
        };
        InvalidCheck {
            argument: "mode",
            problem,
        }
    })
}

/// No problem quotes the params, which may be a URL with a password.
fn invalid_params(problem: impl Into<String>) -> InvalidCheck {
    InvalidCheck {
        argument: "params",
        problem: problem.into(),
    }
}

fn nanoseconds(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

fn timed(round_trip: Duration) -> Values {
    Values::default().with("rtt", nanoseconds(round_trip))
}

/// `unmet` is how the answer breaks the kind's own rule, if it does.
fn answered(values: Values, unmet: Option<String>) -> Measurement {
    Measurement {
        values,
        verdict: unmet.map_or(Verdict::Passed, Verdict::Unmet),
    }
}

fn previous_text<'a>(poll: Poll<'a>, key: &str) -> Option<&'a str> {
    match poll.previous.get(key)? {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

//! The nodes of a run, each with one polling: as an export for the monitor, and as a scenario for
//! the simulator.

use std::net::Ipv4Addr;
use std::time::Duration;

use serde_json::{Value, json};

pub(super) const INTERVAL: Duration = Duration::from_secs(60);
pub(super) const COMMUNITY: &str = "public";
pub(super) const TCP_PORT: u16 = 22;
pub(super) const DEAD_ADDRESSES: &str = "127.128.0.0/9";
const FIRST_LIVE: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 2);
const FIRST_DEAD: Ipv4Addr = Ipv4Addr::new(127, 129, 0, 2);
/// The monitor reads them all each minute, beside the node's polling.
const INTERFACES_OF_AN_AGENT: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Ping,
    Tcp,
    Snmp,
}

pub(super) struct Host {
    number: u32,
    pub(super) kind: Kind,
    pub(super) is_dead: bool,
}

pub(super) fn alive(kind: Kind, nodes: u32) -> Vec<Host> {
    (0..nodes)
        .map(|number| Host {
            number,
            kind,
            is_dead: false,
        })
        .collect()
}

/// A twentieth is TCP, a twentieth SNMP, and a tenth of each kind is dead.
pub(super) fn mixed(nodes: u32) -> Vec<Host> {
    let host = |number| Host {
        number,
        kind: match number % 20 {
            0 => Kind::Tcp,
            1 => Kind::Snmp,
            _ => Kind::Ping,
        },
        is_dead: number / 20 % 10 == 1,
    };
    (0..nodes).map(host).collect()
}

impl Host {
    pub(super) fn name(&self) -> String {
        format!("host-{:07}", self.number)
    }

    pub(super) fn address(&self) -> Ipv4Addr {
        let first = if self.is_dead { FIRST_DEAD } else { FIRST_LIVE };
        Ipv4Addr::from_bits(first.to_bits() + self.number)
    }

    /// The node as in an export.
    pub(super) fn without_polling(&self) -> Value {
        let mut node = json!({"name": self.name(), "ip": self.address()});
        if self.kind == Kind::Snmp {
            node["snmp"] = json!({"mode": "v2c", "community": COMMUNITY});
        }
        node
    }

    /// The node as in an export. The timeout and the retries are the monitor's defaults.
    pub(super) fn with_polling(&self) -> Value {
        let mut polling = match self.kind {
            Kind::Ping => json!({"type": "ping"}),
            Kind::Tcp => json!({"type": "tcp", "params": TCP_PORT.to_string()}),
            Kind::Snmp => json!({"type": "snmp", "mode": "sysUpTime"}),
        };
        polling["interval"] = INTERVAL.as_secs().into();
        let mut node = self.without_polling();
        node["pollings"] = json!([polling]);
        node
    }

    /// Its table in a scenario. The kernel answers pings.
    pub(super) fn simulated(&self) -> Option<String> {
        let service = match self.kind {
            _ if self.is_dead => return None,
            Kind::Ping => return None,
            Kind::Tcp => format!("tcp = [{{ name = 'ssh', port = {TCP_PORT} }}]"),
            Kind::Snmp => {
                let interface = |port| {
                    format!(
                        "{{ name = 'Gi0/{port}', in_bps = {port}000000, out_bps = {port}00000 }},"
                    )
                };
                let interfaces: String = (1..=INTERFACES_OF_AN_AGENT).map(interface).collect();
                format!(
                    "uptime = 86400\nsnmp = {{ port = 161, community = '{COMMUNITY}' }}\ninterface = [{interfaces}]"
                )
            }
        };
        let (name, address) = (self.name(), self.address());
        Some(format!(
            "[[device]]\nname = '{name}'\naddress = '{address}'\n{service}\n"
        ))
    }
}

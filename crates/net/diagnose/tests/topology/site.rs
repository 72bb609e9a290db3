//! A site, described by what its devices would say. Devices are made when first named.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use jiff::Timestamp;
use net_diagnose::{Reach, SiteFacts, Topology};
use net_model::*;

pub(crate) const MONITOR: &str = "monitor";

pub(crate) fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(minute * 60).unwrap()
}

#[derive(Clone, Default)]
pub(crate) struct Site {
    names: Vec<String>,
    collected: Vec<Collected>,
    imported: Vec<Link>,
    pub(crate) minute: i64,
}

impl Site {
    fn number(&mut self, name: &str) -> usize {
        self.names
            .iter()
            .position(|it| it == name)
            .unwrap_or_else(|| {
                self.names.push(name.to_owned());
                self.collected.push(Collected::default());
                self.names.len() - 1
            })
    }

    pub(crate) fn mac(&mut self, name: &str) -> Mac {
        Mac([2, 0, 0, 0, 0, self.number(name) as u8])
    }

    /// Names that end in `'` are in a subnet of their own.
    pub(crate) fn ip(&mut self, name: &str) -> IpAddr {
        Ipv4Addr::new(10, 0, name.ends_with('\'').into(), self.number(name) as u8).into()
    }

    pub(crate) fn tables(&mut self, name: &str) -> &mut Tables {
        let (number, now) = (self.number(name), at(self.minute));
        let empty = || Tables {
            first_read: now,
            read: now,
            ..Tables::default()
        };
        let tables = Arc::make_mut(
            self.collected[number]
                .tables
                .get_or_insert_with(|| Arc::new(empty())),
        );
        tables.read = now;
        tables
    }

    /// A reading of a forwarding table, as `1:a,b 2:c`. Rows that it lacks stay, with their old time.
    pub(crate) fn learns(&mut self, switch: &str, table: &str) -> &mut Site {
        let now = at(self.minute);
        self.tables(switch);
        for (port, names) in table.split_whitespace().filter_map(|it| it.split_once(':')) {
            for name in names.split(',') {
                let (mac, port) = (self.mac(name), BridgePort::Interface(port.parse().unwrap()));
                let rows = &mut self.tables(switch).forwarding;
                match rows
                    .iter_mut()
                    .find(|row| (row.mac, row.port) == (mac, port))
                {
                    Some(row) => row.last_seen = now,
                    None => rows.push(Learned {
                        mac,
                        vlan: None,
                        port,
                        first_seen: now,
                        last_seen: now,
                    }),
                }
                rows.sort_by_key(|row| row.mac);
            }
        }
        self
    }

    /// Routers that announce themselves to each other, as `a-b b-c`.
    pub(crate) fn lldp(&mut self, pairs: &str) -> &mut Site {
        for (a, b) in pairs.split_whitespace().filter_map(|it| it.split_once('-')) {
            for (near, far) in [(a, b), (b, a)] {
                let peer = Peer {
                    source: LinkSource::Lldp,
                    if_index: Some(100 + self.number(far) as u32),
                    port: format!("to {far}"),
                    name: format!("{far}.example.com"),
                    macs: vec![],
                    addresses: vec![],
                    remote_port: format!("Port to {near}"),
                    first_seen: at(0),
                    last_seen: at(0),
                };
                let tables = self.tables(near);
                tables.peers.push(peer);
                tables.identity.routes = true;
            }
        }
        self
    }

    /// A neighbour on a port, which announces its name and its MAC address.
    pub(crate) fn hears(&mut self, switch: &str, port: u32, name: &str) -> &mut Peer {
        let peer = Peer {
            source: LinkSource::Lldp,
            if_index: Some(port),
            port: port.to_string(),
            name: name.to_owned(),
            macs: vec![self.mac(name)],
            addresses: vec![],
            remote_port: String::new(),
            first_seen: at(0),
            last_seen: at(0),
        };
        let peers = &mut self.tables(switch).peers;
        peers.push(peer);
        peers.last_mut().unwrap()
    }

    /// Paths, as `r1>*>host`.
    pub(crate) fn traces(&mut self, paths: &str) -> &mut Site {
        for path in paths.split_whitespace() {
            let mut names: Vec<_> = path.split('>').collect();
            let node = self.number(names.pop().unwrap());
            let hops = names
                .into_iter()
                .map(|name| (name != "*").then(|| self.ip(name)))
                .collect();
            let mut paths = self.collected[node]
                .paths
                .as_deref()
                .unwrap_or_default()
                .to_vec();
            paths.push(Path {
                hops,
                last_seen: at(0),
            });
            self.collected[node].paths = Some(paths.into());
        }
        self
    }

    pub(crate) fn imports(&mut self, pairs: &str) -> &mut Site {
        for pair in pairs.split_whitespace().filter_map(|it| it.split_once('-')) {
            let ends = <[_; 2]>::from(pair).map(|name| LinkEnd {
                device: DeviceId(self.number(name) as u64),
                if_index: None,
                port: String::new(),
            });
            self.imported.push(Link {
                source: LinkSource::Import,
                ends,
                label: String::new(),
            });
        }
        self
    }

    /// Names that begin with `_` are not monitored.
    pub(crate) fn topology(&mut self) -> Topology {
        let mut facts = SiteFacts {
            imported: self.imported.clone(),
            monitor_macs: vec![self.mac(MONITOR)],
            ..SiteFacts::default()
        };
        for name in self
            .names
            .clone()
            .into_iter()
            .filter(|name| name != MONITOR && !name.starts_with('_'))
        {
            let number = self.number(&name);
            let (id, host) = (DeviceId(number as u64), self.ip(&name).to_string());
            let node = Device {
                mac: self.mac(&name).to_string(),
                ..Device::new(id, DEFAULT_SITE, &name, &host)
            };
            facts
                .devices
                .push((Arc::new(node), self.collected[number].clone()));
        }
        Topology::new(facts)
    }

    /// As `cut<cause`, for the silent ones. Those in `fresh` have answered since, and the rest only before.
    pub(crate) fn blame(&mut self, silent: &str, fresh: &str) -> String {
        let [silent, fresh] =
            [silent, fresh].map(|names| names.split_whitespace().collect::<HashSet<_>>());
        let topology = self.topology();
        let causes = topology.causes(|device| match device.name.as_str() {
            name if silent.contains(name) => Reach::Silent {
                since: at(1),
                answered: Some(at(0)),
            },
            name if fresh.contains(name) => Reach::Answers(at(2)),
            _ => Reach::Answers(at(0)),
        });
        let cut_off = topology
            .devices()
            .filter(|it| silent.contains(it.name.as_str()));
        sorted(cut_off.filter_map(|it| Some(format!("{}<{}", it.name, causes.get(&it.id)?.name))))
    }

    pub(crate) fn links(&mut self) -> String {
        let topology = self.topology();
        sorted(topology.links().map(|link| {
            let [a, b] = link.ends.map(|end| {
                format!("{}/{}", end.name, end.port)
                    .trim_end_matches('/')
                    .to_owned()
            });
            format!("{a}={b}")
        }))
    }
}

fn sorted(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.join(" ")
}

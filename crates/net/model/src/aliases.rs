//! The names and addresses under which devices appear in the logs.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::Timestamp;

use crate::{Device, DeviceId, Event, LogLine};

/// What tells the rows of some devices from all others. The default has no device.
#[derive(Clone, Debug, Default)]
pub struct Aliases {
    nodes: HashSet<DeviceId>,
    sites: HashSet<String>,
    /// Each name, with the times when it was theirs. Some events of a network have no ID.
    names: HashMap<String, Vec<RangeInclusive<Timestamp>>>,
    /// The devices' names and host names as [`folded`], each with the last time that it counts.
    hosts: HashMap<String, Timestamp>,
    /// The entries of `hosts` that have a domain, without it, where no other device could be meant.
    bare_hosts: HashSet<String>,
    /// The names of other devices that differ from theirs at most in the domain.
    foreign_hosts: HashSet<String>,
    /// Each address, with the last time that it counts.
    addresses: HashMap<IpAddr, Timestamp>,
    /// The entries of `addresses` that a device of another site has too.
    reused_addresses: HashSet<IpAddr>,
}

impl Aliases {
    /// The subject of an edit that took this name or this host from a device.
    pub fn rename_subject([name, host]: [&str; 2]) -> String {
        format!("{name}\n{host}")
    }

    /// `renames` are those edits, newest first. `others` has the name, host and site of every
    /// other device. `system_names` are what their agents call them, and no other's does.
    pub fn new<'a>(
        devices: &[Arc<Device>],
        further_addresses: HashSet<IpAddr>,
        system_names: &[String],
        renames: &[Event],
        others: impl Iterator<Item = [&'a str; 3]>,
    ) -> Aliases {
        let mut aliases = Aliases::default();
        devices.iter().for_each(|device| aliases.add(device));
        renames.iter().for_each(|event| aliases.follow(event));
        // These count only once `tell_from` has found that no other device has them.
        for name in system_names {
            let last = aliases.hosts.entry(folded(name).into());
            last.or_insert(Timestamp::MIN);
        }
        aliases.tell_from(others, further_addresses);
        aliases
    }

    fn add(&mut self, device: &Device) {
        self.nodes.insert(device.id);
        self.sites.insert(device.site.clone());
        for name in device.names() {
            let always = Timestamp::MIN..=Timestamp::MAX;
            self.names.insert(name.to_owned(), vec![always]);
            self.hosts.insert(folded(name).into(), Timestamp::MAX);
        }
        self.hosts
            .insert(folded(&device.host).into(), Timestamp::MAX);
        if let Ok(address) = device.host.parse() {
            self.addresses.insert(address, Timestamp::MAX);
        }
    }

    fn follow(&mut self, rename: &Event) {
        if !self.owns(rename.node, &rename.node_name, &rename.site, rename.time) {
            return;
        }
        let times = self.names.get_mut(&rename.node_name);
        if let Some(earliest) = times.and_then(|times| times.last_mut()) {
            *earliest = rename.time..=*earliest.end();
        }
        let (name, host) = rename.subject.split_once('\n').unwrap_or_default();
        // A network that was just added had no name, as the monitor's own events have none.
        if name.is_empty() {
            return;
        }
        let times = self.names.entry(name.to_owned()).or_default();
        times.push(Timestamp::MIN..=rename.time);
        self.hosts.entry(folded(name).into()).or_insert(rename.time);
        match host.parse() {
            Ok(address) => self.addresses.entry(address).or_insert(rename.time),
            Err(_) => self.hosts.entry(folded(host).into()).or_insert(rename.time),
        };
    }

    fn tell_from<'a>(
        &mut self,
        others: impl Iterator<Item = [&'a str; 3]>,
        mut further_addresses: HashSet<IpAddr>,
    ) {
        let bare = HashSet::<String>::from_iter(self.hosts.keys().map(|it| bare(it).to_owned()));
        self.bare_hosts = bare.clone();
        for [name, host, site] in others {
            for name in [name, host].map(folded) {
                if bare.contains(self::bare(&name)) {
                    self.bare_hosts.remove(self::bare(&name));
                    self.foreign_hosts.insert(name.into());
                }
            }
            if let Ok(address) = host.parse() {
                further_addresses.remove(&address);
                if self.addresses.contains_key(&address) && !self.sites.contains(site) {
                    self.reused_addresses.insert(address);
                }
            }
        }
        // A device goes on calling itself by its former name, which counts unless it was given away.
        for (host, until) in &mut self.hosts {
            if !self.foreign_hosts.contains(host) {
                *until = Timestamp::MAX;
            }
        }
        let further = further_addresses.into_iter();
        self.addresses
            .extend(further.map(|it| (it, Timestamp::MAX)));
        // A relay gives the address as the host of a line that names none.
        for (address, until) in &self.addresses {
            self.hosts.entry(address.to_string()).or_insert(*until);
        }
    }

    /// Drops the reused addresses, which identify nobody in a search of what all sites received.
    pub fn at_any_site(mut self) -> Aliases {
        for address in &self.reused_addresses {
            self.addresses.remove(address);
            self.hosts.remove(&address.to_string());
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Returns the devices' present and former names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// Whether an event with these fields is about one of the devices.
    pub fn owns(&self, node: Option<DeviceId>, name: &str, site: &str, time: Timestamp) -> bool {
        if let Some(node) = node {
            return self.nodes.contains(&node);
        }
        let mut times = self.names.get(name).into_iter().flatten();
        // An edit has the site of the monitor that made it, so the site only tells namesakes apart.
        times.any(|times| times.contains(&time))
            && (self.sites.contains(site) || !self.foreign_hosts.contains(&*folded(name)))
    }

    /// Whether the line came from an address of theirs, or in their name through a relay.
    pub fn sent(&self, line: &LogLine<'_>) -> bool {
        let is_in_time = |last: Option<&Timestamp>| last.is_some_and(|it| line.time <= *it);
        if is_in_time(self.addresses.get(&line.sender)) {
            return true;
        }
        if self.is_empty() || line.host.is_empty() {
            return false;
        }
        let host = folded(line.host);
        let counts = |host: &str| is_in_time(self.hosts.get(host));
        counts(&host)
            || self.bare_hosts.contains(&*host) && !self.hosts.contains_key(&*host)
            || counts(bare(&host)) && !self.foreign_hosts.contains(&*host)
    }
}

/// A host name means the same in either case, and with a dot at its end.
fn folded(name: &str) -> Cow<'_, str> {
    let name = name.strip_suffix('.').unwrap_or(name);
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// The name without its domain. What ends in a number is an address, and has none.
fn bare(name: &str) -> &str {
    match name.split_once('.') {
        Some((first, domain)) if !domain.ends_with(|it: char| it.is_ascii_digit()) => first,
        _ => name,
    }
}

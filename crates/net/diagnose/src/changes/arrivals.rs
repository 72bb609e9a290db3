//! MAC addresses that had never been seen before.

use std::collections::HashMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_model::{Mac, SeenAddress, Tables};

use crate::subnet;

/// The tables of several routers are read one after another.
const ONE_ROUND: SignedDuration = SignedDuration::from_secs(5);
/// So many new addresses of a subnet in one second come from a table that was not read before.
const CROWD: usize = 16;

pub struct Sightings {
    pub tables: Vec<Arc<Tables>>,
    pub addresses: Vec<SeenAddress>,
    /// The time when each IP address last passed to another MAC address, if that is known.
    pub handovers: HashMap<IpAddr, Timestamp>,
    /// This machine's own table dates its entries back to before they were first read.
    pub watched_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub mac: Mac,
    pub time: Timestamp,
    pub ip: Option<IpAddr>,
}

impl Sightings {
    /// The addresses whose earliest sighting is in the window, and is not from the first look at its place.
    pub fn arrivals(&self, window: &RangeInclusive<Timestamp>) -> Vec<Arrival> {
        let (mut first_in_subnet, mut crowds) = (HashMap::new(), HashMap::<_, usize>::new());
        for seen in &self.addresses {
            let first = first_in_subnet
                .entry(subnet(seen.ip))
                .or_insert(seen.first_seen);
            *first = seen.first_seen.min(*first);
            *crowds
                .entry((subnet(seen.ip), seen.first_seen.as_second()))
                .or_default() += 1;
        }
        let resolved = self.addresses.iter().map(|seen| {
            if let Some(time) = self.handovers.get(&seen.ip) {
                return (seen.mac, *time, true);
            }
            let is_news = seen.first_seen > first_in_subnet[&subnet(seen.ip)] + ONE_ROUND
                && self
                    .watched_since
                    .is_none_or(|since| seen.first_seen > since)
                && crowds[&(subnet(seen.ip), seen.first_seen.as_second())] < CROWD;
            (seen.mac, seen.first_seen, is_news)
        });
        let learned = self.tables.iter().flat_map(|tables| {
            tables
                .forwarding
                .iter()
                .map(|row| (row.mac, row.first_seen, row.first_seen > tables.first_read))
        });
        let sightings = resolved.chain(learned);

        let mut found = HashMap::new();
        for (mac, time, _) in sightings
            .clone()
            .filter(|(_, time, is_news)| *is_news && window.contains(time))
        {
            let arrival = found.entry(mac).or_insert(Arrival {
                mac,
                time,
                ip: None,
            });
            arrival.time = arrival.time.min(time);
        }
        if found.is_empty() {
            return Vec::new();
        }
        for (mac, time, _) in sightings {
            if found.get(&mac).is_some_and(|arrival| time < arrival.time) {
                found.remove(&mac);
            }
        }
        // IPv4 addresses come first.
        for seen in &self.addresses {
            found
                .entry(seen.mac)
                .and_modify(|arrival| arrival.ip = arrival.ip.or(Some(seen.ip)));
        }
        found.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use net_model::{BridgePort, Learned};

    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn switch(first_read: i64, rows: &[(u8, i64)]) -> Arc<Tables> {
        let learned = |&(mac, time): &(u8, i64)| Learned {
            mac: Mac([mac; 6]),
            vlan: None,
            port: BridgePort::Interface(1),
            first_seen: at(time),
            last_seen: at(time),
        };
        Arc::new(Tables {
            first_read: at(first_read),
            read: at(900),
            forwarding: rows.iter().map(learned).collect(),
            ..Tables::default()
        })
    }

    #[test]
    fn a_device_is_new_only_if_no_place_had_it_before_and_its_place_was_known() {
        let seen = |ip: &str, mac, time| SeenAddress {
            ip: ip.parse().unwrap(),
            mac: Mac([mac; 6]),
            first_seen: at(time),
            last_seen: at(900),
        };
        let (moved, new, on_new_switch, readdressed, in_new_subnet, routed, heir) =
            (1, 2, 3, 4, 5, 6, 7);
        let sightings = Sightings {
            tables: vec![
                switch(0, &[(moved, 0), (moved, 200), (new, 200)]),
                switch(300, &[(new, 300), (on_new_switch, 300)]),
            ],
            addresses: vec![
                seen("10.0.0.1", readdressed, 0),
                seen("10.0.0.2", readdressed, 400),
                seen("10.0.0.3", routed, 400),
                seen("10.0.0.4", heir, 0),
                seen("10.0.1.1", in_new_subnet, 400),
            ],
            handovers: HashMap::from([("10.0.0.4".parse().unwrap(), at(500))]),
            watched_since: Some(at(0)),
        };
        let mut found: Vec<_> = sightings
            .arrivals(&(at(100)..=at(900)))
            .iter()
            .map(|it| (it.mac.0[0], it.ip.is_some()))
            .collect();
        found.sort();
        assert_eq!(found, [(new, false), (routed, true), (heir, true)]);
    }
}

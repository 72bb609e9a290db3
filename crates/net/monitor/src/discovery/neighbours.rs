//! Finds the hosts on this machine's links that ignore ping, as firewalls do, by their answer to ARP.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::time::Duration;

use net_system::{confirmed_neighbours, own_neighbours};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

/// One reading of the table serves every address that is asked for in this time.
const FRESH: Duration = Duration::from_millis(250);
/// Linux checks a stale entry 5 s after a packet was sent by it.
const CONFIRMATION_TIME: Duration = Duration::from_secs(6);

#[derive(Default)]
pub(super) struct Neighbours(Mutex<Option<Reading>>);

struct Reading {
    time: Instant,
    /// Whether each has answered lately.
    confirmed: HashMap<IpAddr, bool>,
}

impl Reading {
    fn now() -> Reading {
        let table = own_neighbours().unwrap_or_default();
        let mut holders = HashMap::new();
        for entry in &table {
            *holders.entry((entry.mac, entry.ip.is_ipv4())).or_insert(0) += 1;
        }
        let confirmed = confirmed_neighbours().unwrap_or_default();
        let confirmed: HashSet<_> = confirmed.iter().map(|it| it.ip).collect();
        // With proxy ARP, a router answers for addresses that nobody has.
        let sole = table
            .iter()
            .filter(|it| holders[&(it.mac, it.ip.is_ipv4())] == 1);
        Reading {
            time: Instant::now(),
            confirmed: sole.map(|it| (it.ip, confirmed.contains(&it.ip))).collect(),
        }
    }
}

impl Neighbours {
    pub(super) async fn answers(&self, address: IpAddr, first_pinged: Instant) -> bool {
        loop {
            match self.look_up(address) {
                Some(false) if first_pinged.elapsed() < CONFIRMATION_TIME => sleep(FRESH).await,
                confirmed => return confirmed == Some(true),
            }
        }
    }

    fn look_up(&self, address: IpAddr) -> Option<bool> {
        let mut reading = self.0.lock();
        reading.take_if(|it| it.time.elapsed() >= FRESH);
        let reading = reading.get_or_insert_with(Reading::now);
        reading.confirmed.get(&address).copied()
    }
}

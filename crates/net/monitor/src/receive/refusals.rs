//! Names the senders of refused traps, in the event log and in the status.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use net_model::{Device, EventKind, EventLevel, some_of};
use net_probe::snmp::TrapRefusal;
use net_text::{Text, catalogue};
use tokio::time::Instant;

use super::Receivers;

/// A refusal stays in the status for this long, and its event is not repeated sooner.
const REMEMBERED: Duration = Duration::from_secs(3600);
/// A sender's address can be forged, so only the nodes may have more entries than this.
const MOST_OF_STRANGERS: usize = 20;

#[derive(Default)]
pub(super) struct Refusals {
    of_nodes: BTreeMap<(IpAddr, TrapRefusal), Refused>,
    of_strangers: BTreeMap<(IpAddr, TrapRefusal), Refused>,
}

struct Refused {
    /// The address, with the node's name if it has one.
    sender: String,
    count: u64,
    last: Instant,
    logged: Option<Instant>,
}

impl Refusals {
    /// Returns the text of an event, if one is due.
    fn note(
        &mut self,
        address: IpAddr,
        node: Option<&str>,
        refusal: TrapRefusal,
        now: Instant,
    ) -> Option<Text> {
        let key = (address, refusal);
        let table = if node.is_some() {
            &mut self.of_nodes
        } else {
            &mut self.of_strangers
        };
        if !table.contains_key(&key) {
            table.retain(|_, refused| now < refused.last + REMEMBERED);
            if node.is_none() && table.len() >= MOST_OF_STRANGERS {
                return None;
            }
        }
        let refused = table.entry(key).or_insert_with(|| Refused {
            sender: node.map_or(address.to_string(), |name| format!("{name} ({address})")),
            count: 0,
            last: now,
            logged: None,
        });
        (refused.count, refused.last) = (refused.count + 1, now);
        if refused.logged.is_some_and(|it| now < it + REMEMBERED) {
            return None;
        }
        refused.logged = Some(now);
        Some(catalogue::trap_refused(&refused.sender, refusal))
    }

    /// The nodes come first, and then those who lost the most.
    fn lines(&self, now: Instant) -> Vec<Text> {
        let tables = [&self.of_nodes, &self.of_strangers].into_iter();
        let recent = tables.flat_map(|table| {
            let mut recent =
                Vec::from_iter(table.iter().filter(|(_, it)| now < it.last + REMEMBERED));
            recent.sort_by_key(|(_, refused)| Reverse(refused.count));
            recent
        });
        let lines = recent.map(|((_, refusal), Refused { sender, count, .. })| {
            catalogue::traps_refused(sender, count, refusal)
        });
        some_of(lines, catalogue::more_traps_refused)
    }
}

impl Receivers {
    pub(super) fn note_refusal(
        &self,
        address: IpAddr,
        node: Option<&Arc<Device>>,
        refusal: TrapRefusal,
    ) {
        let name = node.map(|node| node.name.as_str());
        let text = (self.refusals.lock()).note(address, name, refusal, Instant::now());
        if let Some(text) = text {
            let (node, subject) = (node.map(Arc::as_ref), address.to_string());
            self.events
                .log(EventKind::System, EventLevel::Warn, node, &subject, text);
        }
    }

    pub fn trap_trouble(&self) -> Vec<Text> {
        self.refusals.lock().lines(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn a_flood_from_forged_addresses_makes_few_events_and_hides_no_node() {
        let (mut refusals, now) = (Refusals::default(), Instant::now());
        let mut note = |address: u32, node, time| {
            let address = Ipv4Addr::from(address).into();
            refusals.note(address, node, TrapRefusal::Community, time)
        };
        let events = (0..10_000).filter_map(|address| note(address % 5000, None, now));
        assert_eq!(events.count(), MOST_OF_STRANGERS);
        assert!(note(9000, Some("ups"), now).is_some());
        assert!(note(9000, Some("ups"), now).is_none());
        let first = refusals.lines(now)[0].to_string();
        assert!(first.starts_with("traps from ups (0.0.35.40) are refused (2 so far)"));
        assert_eq!(refusals.lines(now + REMEMBERED), []);
    }
}

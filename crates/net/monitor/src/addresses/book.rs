//! The addresses of one site, and the rules for what a neighbour table changes about them.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use net_model::{Mac, SeenAddress};
use net_system::Neighbour;

pub(crate) const MAX_ADDRESSES: usize = 100_000;
/// This many changes are kept between two reports. The first reading of a core router must not bury the event log.
const MAX_CHANGES: usize = 1000;
/// An address remembers what this many tables said of it.
const MAX_CLAIMS: usize = 8;
/// A MAC address that no table has confirmed for this long gives way to any other.
const OUTDATED: SignedDuration = SignedDuration::from_mins(15);
/// How long a silent address is kept while the book is full.
const KEPT_WHEN_FULL: SignedDuration = SignedDuration::from_hours(24);

/// The owner of an address table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    ThisMachine,
    /// A device's table, by the device's ID.
    Device(u64),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct AddressChange {
    pub(super) ip: IpAddr,
    pub(super) mac: Mac,
    /// The former MAC address is `None` for a new address.
    pub(super) former: Option<Mac>,
}

pub(super) struct Entry {
    pub(super) seen: SeenAddress,
    /// The MAC address before the last change.
    pub(super) former: Option<Mac>,
    /// What each table said the last time.
    claims: Vec<(Source, Mac)>,
}

#[derive(Default)]
pub(crate) struct AddressBook {
    pub(super) entries: BTreeMap<IpAddr, Entry>,
    pub(super) unsaved: BTreeSet<IpAddr>,
    changes: Vec<AddressChange>,
    /// How many more would be in `changes`.
    untold: usize,
    /// Grows whenever an address is new or has another MAC address.
    pub(crate) edition: u64,
    /// The reason why the last reading of a device's table ended part of the way through it.
    pub(super) shortfalls: BTreeMap<Source, String>,
    /// What the monitors of other sites have stored, by site.
    pub(super) elsewhere: BTreeMap<String, Vec<SeenAddress>>,
}

impl Entry {
    fn new(seen: SeenAddress) -> Entry {
        Entry {
            seen,
            former: None,
            claims: Vec::new(),
        }
    }

    /// Notes what a table says, and returns whether it said something else before, or nothing.
    fn claim(&mut self, source: Source, mac: Mac) -> bool {
        let has_room = self.claims.len() < MAX_CLAIMS;
        match self.claims.iter_mut().find(|(known, _)| *known == source) {
            Some((_, earlier)) => std::mem::replace(earlier, mac) != mac,
            None => {
                self.claims.extend(has_room.then_some((source, mac)));
                has_room
            }
        }
    }
}

impl AddressBook {
    /// Takes what the store has, where that is later. Whoever stored it has logged the change.
    pub(super) fn take_stored(&mut self, stored: Vec<SeenAddress>) {
        for seen in stored {
            let known = self.entries.get(&seen.ip).map(|entry| entry.seen);
            if known.is_none_or(|known| known.last_seen < seen.last_seen) {
                self.edition += u64::from(known.is_none_or(|known| known.mac != seen.mac));
                self.entries
                    .entry(seen.ip)
                    .or_insert_with(|| Entry::new(seen))
                    .seen = seen;
            }
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.entries.len() >= MAX_ADDRESSES
    }

    /// What has been silent for longer than this is to be forgotten, and not learnt.
    pub(super) fn longest_silence(&self, kept: SignedDuration) -> SignedDuration {
        match self.is_full() {
            true => kept.min(KEPT_WHEN_FULL),
            false => kept,
        }
    }

    pub(super) fn learn(
        &mut self,
        source: Source,
        mut table: Vec<Neighbour>,
        now: Timestamp,
        kept: SignedDuration,
    ) {
        // One address may be on several interfaces, and must not seem to move between them.
        table.sort_by_key(|neighbour| (neighbour.ip, neighbour.silent_for, neighbour.mac));
        let horizon = now
            .checked_sub(self.longest_silence(kept))
            .unwrap_or(Timestamp::MIN);
        for rows in table.chunk_by(|a, b| a.ip == b.ip) {
            let known = self.entries.get_mut(&rows[0].ip).map(|entry| {
                // A time from before the clock was set back must not outrank every sighting.
                if entry.seen.last_seen > now + OUTDATED {
                    entry.seen.last_seen = now - OUTDATED;
                }
                entry.seen.mac
            });
            let agreeing = rows.iter().find(|row| Some(row.mac) == known);
            let row = agreeing.unwrap_or(&rows[0]);
            let time = now - row.silent_for;
            if time >= horizon && (known.is_some() || !self.is_full()) {
                self.sighted(source, row.ip, row.mac, time);
            }
        }
    }

    fn sighted(&mut self, source: Source, ip: IpAddr, mac: Mac, time: Timestamp) {
        let is_new = !self.entries.contains_key(&ip);
        let entry = self.entries.entry(ip).or_insert_with(|| {
            Entry::new(SeenAddress {
                ip,
                mac,
                first_seen: time,
                last_seen: time,
            })
        });
        let is_fresh_claim = entry.claim(source, mac);
        let lead = time.duration_since(entry.seen.last_seen);
        let former = Some(entry.seen.mac).filter(|known| *known != mac);
        // A router may repeat an old entry for hours, which must not undo a change every time.
        let least_lead = match former {
            // The kernel's ages are coarse, so one moment comes out a little different each time.
            None => SignedDuration::from_millis(100),
            Some(_) if is_fresh_claim => -OUTDATED,
            Some(_) => OUTDATED,
        };
        if !is_new && lead < least_lead {
            return;
        }
        entry.seen.mac = mac;
        entry.seen.last_seen = entry.seen.last_seen.max(time);
        entry.former = former.or(entry.former);
        self.unsaved.insert(ip);
        if is_new || former.is_some() {
            self.edition += 1;
            if self.changes.len() < MAX_CHANGES {
                self.changes.push(AddressChange { ip, mac, former });
            } else {
                self.untold += 1;
            }
        }
    }

    /// Returns the changes, and how many more were left out.
    pub(super) fn take_changes(&mut self) -> (Vec<AddressChange>, usize) {
        (
            std::mem::take(&mut self.changes),
            std::mem::take(&mut self.untold),
        )
    }

    pub(super) fn take_unsaved(&mut self) -> Vec<SeenAddress> {
        let unsaved = std::mem::take(&mut self.unsaved);
        let entries = unsaved.iter().filter_map(|ip| self.entries.get(ip));
        entries.map(|entry| entry.seen).collect()
    }

    /// Forgets the addresses that were last seen before `horizon`, and says whether there were any.
    pub(super) fn forget(&mut self, horizon: Timestamp) -> bool {
        let before = self.entries.len();
        self.entries
            .retain(|_, entry| entry.seen.last_seen >= horizon);
        self.entries.len() < before
    }

    /// A time after `latest` is from a clock that was ahead, and becomes `now`.
    pub(super) fn mend_future_dates(&mut self, latest: Timestamp, now: Timestamp) {
        for Entry { seen, .. } in self.entries.values_mut() {
            for time in [&mut seen.first_seen, &mut seen.last_seen] {
                if *time > latest.max(now) + OUTDATED {
                    *time = now;
                    self.unsaved.insert(seen.ip);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;
    use std::time::Duration;

    use super::Source::{Device, ThisMachine};
    use super::*;

    const KEPT: SignedDuration = SignedDuration::from_hours(48);
    const DAY: i64 = 24 * 60;

    fn at(minute: i64) -> Timestamp {
        Timestamp::from_second(minute * 60).unwrap()
    }

    fn neighbour(host: u32, mac: u8, silent_minutes: u64) -> Neighbour {
        Neighbour {
            ip: Ipv4Addr::from_bits(0x0a00_0000 + host).into(),
            mac: Mac([0, 0, 0, 0, 0, mac]),
            silent_for: Duration::from_mins(silent_minutes),
        }
    }

    /// The MAC addresses that are reported, when tables give these for one IP address at these minutes.
    fn reported(readings: &[(i64, Source, &[u8])]) -> Vec<u8> {
        let mut book = AddressBook::default();
        for &(minute, source, macs) in readings {
            let table = macs.iter().map(|mac| neighbour(1, *mac, 0)).collect();
            book.learn(source, table, at(minute), KEPT);
        }
        book.changes.iter().map(|change| change.mac.0[5]).collect()
    }

    #[test]
    fn a_router_that_repeats_an_old_entry_does_not_undo_a_change() {
        let mut readings: Vec<(_, _, &[u8])> = vec![(0, ThisMachine, &[1]), (0, Device(1), &[1])];
        for minute in (5..240).step_by(5) {
            readings.push((minute, ThisMachine, &[2]));
            readings.push((minute, Device(1), &[1]));
        }
        assert_eq!(reported(&readings), [1, 2]);
    }

    #[test]
    fn a_change_back_is_reported_at_once() {
        let router = Device(1);
        assert_eq!(
            reported(&[(0, router, &[1]), (1, router, &[2]), (2, router, &[1])]),
            [1, 2, 1]
        );
    }

    #[test]
    fn a_claim_that_nobody_confirms_gives_way() {
        let (router, other) = (Device(1), Device(2));
        let readings: [(_, _, &[u8]); 4] = [
            (0, router, &[1]),
            (1, other, &[2]),
            (10, router, &[1]),
            (20, router, &[1]),
        ];
        assert_eq!(reported(&readings[..3]), [1, 2]);
        assert_eq!(reported(&readings), [1, 2, 1]);
    }

    #[test]
    fn an_address_on_two_interfaces_does_not_move_between_them() {
        let router = Device(1);
        assert_eq!(
            reported(&[
                (0, router, &[2]),
                (5, router, &[1, 2]),
                (30, router, &[2, 1])
            ]),
            [2]
        );
    }

    #[test]
    fn a_stale_entry_is_no_sign_of_life_and_is_not_learnt_again_once_forgotten() {
        let mut book = AddressBook::default();
        for minute in [0, DAY] {
            let table = vec![neighbour(1, 1, minute as u64)];
            book.learn(ThisMachine, table, at(minute), KEPT);
            assert!(!book.forget(at(minute) - KEPT));
            assert_eq!(book.take_unsaved().len(), usize::from(minute == 0));
        }
        assert!(book.forget(at(DAY)));
        let table = vec![neighbour(1, 1, 3 * DAY as u64)];
        book.learn(ThisMachine, table, at(3 * DAY), KEPT);
        assert!(book.entries.is_empty());
    }

    #[test]
    fn a_sighting_by_a_clock_that_was_ahead_hides_no_change_and_is_dated_anew() {
        let readings: [(_, _, &[u8]); 2] = [(365 * DAY, Device(1), &[1]), (0, Device(1), &[2])];
        assert_eq!(reported(&readings), [1, 2]);

        let mut book = AddressBook::default();
        book.learn(Device(1), vec![neighbour(1, 1, 0)], at(365 * DAY), KEPT);
        book.mend_future_dates(at(1), at(1));
        let seen = book.take_unsaved()[0];
        assert_eq!((seen.first_seen, seen.last_seen), (at(1), at(1)));
    }

    #[test]
    fn a_flood_of_addresses_is_bounded_and_makes_room_within_a_day() {
        let mut book = AddressBook::default();
        let flood = (0..MAX_ADDRESSES as u32 + 5).map(|host| neighbour(host, 1, 0));
        book.learn(Device(1), flood.collect(), at(0), KEPT);
        let (changes, untold) = book.take_changes();
        assert_eq!(book.entries.len(), MAX_ADDRESSES);
        assert_eq!(
            (changes.len(), untold),
            (MAX_CHANGES, MAX_ADDRESSES - MAX_CHANGES)
        );

        book.learn(Device(1), vec![neighbour(1, 1, 0)], at(DAY), KEPT);
        book.forget(at(DAY + 1) - book.longest_silence(KEPT));
        assert_eq!(book.entries.len(), 1);
    }
}

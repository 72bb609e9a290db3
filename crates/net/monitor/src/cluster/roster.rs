//! Which monitor owns each piece of work. It does no I/O and reads no clock.
//!
//! Each device goes to the live monitor of its site that draws the highest number for it (rendezvous
//! hashing). Monitors that see the same leases thus agree, and one that comes or goes moves only its own share.

use std::time::Duration;

use net_store::{Lease, Member};
use tokio::time::Instant;

use super::TERM;

/// This monitor trusts its lease for this long, so it stops before the others may take it for dead.
const TRUSTED: Duration = TERM.saturating_sub(Duration::from_secs(3));
/// After an outage every lease has run out, and the others need this long to renew theirs.
const GRACE: Duration = Duration::from_secs(8);

const HAND_OVER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Roster {
    own: i64,
    site: String,
    /// The members are in order of ID.
    members: Vec<Member>,
    /// The IDs of the live ones at this site.
    colleagues: Vec<i64>,
    trusted_until: Option<Instant>,
    lenient_until: Option<Instant>,
    /// This monitor's lease had lapsed, so its states are old until it has had updates from after this time.
    awaits_updates_since: Option<Instant>,
    /// The polls that fell in the last moments of a hand-over look missed only then.
    look_again: Option<Instant>,
}

/// The finaliser of SplitMix64. Monitors of different versions must agree on it.
fn draw(device: u64, member: i64) -> u64 {
    let mut bits = device ^ member.cast_unsigned();
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Roster {
    pub(super) fn new(own: i64, site: &str) -> Roster {
        Roster {
            own,
            site: site.to_owned(),
            ..Roster::default()
        }
    }

    /// A process that was frozen for longer than its lease is not trusted.
    fn is_trusted(&self, now: Instant) -> bool {
        self.trusted_until.is_some_and(|until| now < until)
    }

    fn may_work(&self, now: Instant) -> bool {
        self.is_trusted(now) && self.awaits_updates_since.is_none()
    }

    /// The updates that were asked for then have been taken in. Says whether this monitor may have work to make up.
    pub(super) fn informed(&mut self, asked: Instant, now: Instant) -> bool {
        let has_caught_up = self.awaits_updates_since.take_if(|it| *it <= asked);
        let is_handed_over = self.look_again.take_if(|time| *time <= now);
        has_caught_up.or(is_handed_over).is_some()
    }

    pub(super) fn owns(&self, device: u64, now: Instant) -> bool {
        let owner = self.colleagues.iter().max_by_key(|it| draw(device, **it));
        self.may_work(now) && owner == Some(&self.own)
    }

    /// Whether it is the first of its site that is `able`, or the first of all if none is.
    pub(super) fn leads(&self, able: impl Fn(&Lease) -> bool, now: Instant) -> bool {
        let first = self.here().min_by_key(|member| !able(&member.lease));
        self.may_work(now) && first.is_some_and(|member| member.id == self.own)
    }

    fn here(&self) -> impl Iterator<Item = &Member> {
        self.alive().filter(|member| member.lease.site == self.site)
    }

    pub(super) fn alive(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|it| it.expired.is_none())
    }

    pub(super) fn all(&self) -> &[Member] {
        &self.members
    }

    /// The lease was renewed by a request made at `asked`. Says whether this monitor may have gained work.
    pub(super) fn renew(&mut self, members: Vec<Member>, asked: Instant, now: Instant) -> bool {
        if self.trusted_until.is_some() && !self.is_trusted(now) {
            self.awaits_updates_since = Some(now);
        }
        self.trusted_until = Some(asked + TRUSTED);
        self.update(members, now)
    }

    /// Says whether this monitor may have gained work.
    pub(super) fn update(&mut self, mut members: Vec<Member>, now: Instant) -> bool {
        if self.lenient_until.is_some_and(|until| now < until) {
            let is_replaced = |old: &Member| {
                members.iter().any(|new| {
                    new.id != old.id
                        && (&new.lease.site, &new.lease.name) == (&old.lease.site, &old.lease.name)
                })
            };
            let spared = Vec::from_iter(self.alive().filter(|old| !is_replaced(old)).cloned());
            members.retain(|new| spared.iter().all(|old| old.id != new.id));
            members.extend(spared);
            members.sort_by_key(|member| member.id);
        }
        self.members = members;
        let colleagues = self.here().map(|member| member.id).collect();
        let before = std::mem::replace(&mut self.colleagues, colleagues);
        if before != self.colleagues {
            self.look_again = Some(now + HAND_OVER);
        }
        before.iter().any(|id| !self.colleagues.contains(id))
    }

    /// The store is away, so nobody can be told of a change, and each keeps its share.
    pub(super) fn carry_on(&mut self, now: Instant) {
        if self.is_trusted(now) {
            self.trusted_until = Some(now + TRUSTED);
        }
        self.lenient_until = Some(now + GRACE);
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use net_model::Log;

    use super::*;

    const DEVICES: std::ops::Range<u64> = 0..3000;

    /// Monitors 1 to 3 are at this site, and 4 is at another.
    fn members(expired: &[i64]) -> Vec<Member> {
        let member = |id| Member {
            id,
            lease: Lease {
                site: if id == 4 { "far" } else { "here" }.to_owned(),
                name: id.to_string(),
                receives: Vec::from_iter((id >= 3).then_some(Log::Syslog)),
                ..Lease::default()
            },
            expired: expired.contains(&id).then_some(Timestamp::UNIX_EPOCH),
        };
        (1..=4).map(member).collect()
    }

    fn joined(own: i64, expired: &[i64], now: Instant) -> Roster {
        let mut roster = Roster::new(own, "here");
        roster.renew(members(expired), now, now);
        roster
    }

    fn share(roster: &Roster, now: Instant) -> Vec<u64> {
        DEVICES.filter(|device| roster.owns(*device, now)).collect()
    }

    #[test]
    fn each_device_has_one_monitor_and_keeps_it_when_another_dies() {
        let now = Instant::now();
        let shares = [1, 2, 3].map(|own| share(&joined(own, &[], now), now));
        assert!(shares.iter().all(|it| (850..1150).contains(&it.len())));
        let mut all = shares.concat();
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(DEVICES));
        let later = share(&joined(1, &[3], now), now);
        assert!(later.len() > 1350 && shares[0].iter().all(|device| later.contains(device)));
    }

    #[test]
    fn a_monitor_that_was_frozen_does_nothing_until_it_has_renewed_and_caught_up() {
        let start = Instant::now();
        let (mut roster, thaw) = (joined(1, &[], start), start + TERM);
        assert!(!roster.renew(members(&[]), start, start));
        roster.carry_on(thaw);
        assert!(share(&roster, thaw).is_empty() && !roster.leads(|_| true, thaw));
        roster.renew(members(&[]), thaw, thaw);
        roster.informed(start, thaw);
        assert!(share(&roster, thaw).is_empty());
        assert!(roster.informed(thaw, thaw) && roster.leads(|_| true, thaw));
    }

    #[test]
    fn through_an_outage_and_just_after_it_each_keeps_its_share() {
        let mut now = Instant::now();
        let mut roster = joined(1, &[], now);
        let own = share(&roster, now);
        for _ in 0..100 {
            now += Duration::from_secs(5);
            roster.carry_on(now);
        }
        roster.renew(members(&[2, 3, 4]), now, now);
        assert_eq!(share(&roster, now), own);
        now += GRACE;
        assert!(roster.renew(members(&[2, 3, 4]), now, now));
        assert_eq!(share(&roster, now).len(), DEVICES.count());
    }

    #[test]
    fn a_log_is_watched_by_a_monitor_that_receives_it() {
        let now = Instant::now();
        let leaders = |log| {
            [1, 2, 3]
                .map(|own| joined(own, &[], now).leads(|lease| lease.receives.contains(&log), now))
        };
        assert_eq!(leaders(Log::Syslog), [false, false, true]);
        assert_eq!(leaders(Log::Traps), [true, false, false]);
    }
}

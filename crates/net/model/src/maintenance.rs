//! Planned time in which failures are expected.

use jiff::Timestamp;

use crate::{DeviceId, PollingId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Maintenance {
    pub device: DeviceId,
    /// `None` means all of the node's pollings.
    pub polling: Option<PollingId>,
    pub from: Timestamp,
    /// The end is exclusive.
    pub until: Timestamp,
}

impl Maintenance {
    /// `None` asks about the node as a whole.
    pub fn applies_to(&self, polling: Option<PollingId>) -> bool {
        self.polling.is_none() || self.polling == polling
    }

    /// Returns when the muting that is in force ends. The windows are one node's, in order of start.
    pub fn muted_until(
        windows: &[Maintenance],
        polling: Option<PollingId>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let relevant = windows.iter().filter(|window| window.applies_to(polling));
        let end = relevant.fold(now, |end, window| {
            if window.from <= end {
                end.max(window.until)
            } else {
                end
            }
        });
        (end > now).then_some(end)
    }

    /// The ID is made from the window itself, so every monitor knows it, also after a restart.
    pub fn id(&self) -> String {
        let parts = [
            self.polling.map_or(self.device.0, |polling| polling.0),
            self.from.as_nanosecond() as u64,
            self.until.as_nanosecond() as u64,
        ];
        let mix = |hash: u64, part: u64| {
            let product = (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product.rotate_left(32)
        };
        format!("w{:08x}", parts.into_iter().fold(0, mix) as u32)
    }

    /// Whether it mutes all that `other` has yet to mute.
    pub fn covers(&self, other: &Maintenance, now: Timestamp) -> bool {
        self.polling == other.polling
            && self.from <= other.from.max(now)
            && other.until <= self.until
    }

    /// A node's windows with this one too, in order of start. One that is asked for twice comes once.
    pub fn added_to(mut self, windows: &[Maintenance], now: Timestamp) -> Vec<Maintenance> {
        self.from = self.from.max(now);
        let is_same = |old: &Maintenance| old.covers(&self, now) && self.covers(old, now);
        let mut windows = windows.to_vec();
        if !windows.iter().any(is_same) {
            windows.push(self);
            windows.sort_by_key(|window| (window.from, window.until));
        }
        windows
    }

    /// A node's windows without what is still to come of the chosen ones. The past stays as it
    /// was, since availability was reported by it.
    pub fn ended(
        windows: &[Maintenance],
        now: Timestamp,
        is_chosen: impl Fn(&Maintenance) -> bool,
    ) -> Vec<Maintenance> {
        let shortened = windows.iter().map(|window| Maintenance {
            until: if is_chosen(window) {
                window.until.min(now)
            } else {
                window.until
            },
            ..*window
        });
        shortened
            .filter(|window| window.from < window.until)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEB: Option<PollingId> = Some(PollingId(1));

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn window(polling: Option<PollingId>, from: i64, until: i64) -> Maintenance {
        Maintenance {
            device: DeviceId(1),
            polling,
            from: at(from),
            until: at(until),
        }
    }

    #[test]
    fn a_new_window_leaves_those_that_it_overlaps_and_a_repeated_one_comes_once() {
        let old = [
            window(None, 0, 20),
            window(WEB, 5, 50),
            window(None, 25, 40),
            window(None, 60, 70),
        ];
        let expected = [old[0], old[1], window(None, 10, 30), old[2], old[3]];
        assert_eq!(window(None, 3, 30).added_to(&old, at(10)), expected);
        for repeated in old {
            assert_eq!(repeated.added_to(&old, at(10)), old);
        }
    }

    #[test]
    fn ending_keeps_the_past_and_cancels_what_was_planned() {
        let old = [
            window(None, 0, 20),
            window(WEB, 5, 50),
            window(None, 25, 40),
        ];
        assert_eq!(
            Maintenance::ended(&old, at(10), |_| true),
            [window(None, 0, 10), window(WEB, 5, 10)]
        );
        assert_eq!(
            Maintenance::ended(&old, at(10), |it| it.id() == old[1].id()),
            [old[0], window(WEB, 5, 10), old[2]]
        );
    }

    #[test]
    fn windows_that_touch_mute_until_the_last_one_ends() {
        let windows = [
            window(None, 0, 20),
            window(WEB, 20, 30),
            window(None, 40, 50),
        ];
        assert_eq!(
            Maintenance::muted_until(&windows, None, at(0)),
            Some(at(20))
        );
        assert_eq!(Maintenance::muted_until(&windows, WEB, at(0)), Some(at(30)));
        assert_eq!(Maintenance::muted_until(&windows, None, at(20)), None);
    }
}

//! Turns a storm of notices into a few digests.

use std::collections::VecDeque;

use jiff::SignedDuration;

const MOST_SINGLY: usize = 10;
const WINDOW: SignedDuration = SignedDuration::from_secs(60);
const BETWEEN_DIGESTS: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Singly,
    Digest,
}

/// The pace's times count from the start of the monitor.
#[derive(Default)]
pub(super) struct Pace {
    /// The times when the latest few notices were sent singly.
    singles: VecDeque<SignedDuration>,
    digest: Option<SignedDuration>,
}

impl Pace {
    /// Returns `None` if the notices must wait for the next digest.
    pub(super) fn form(&self, notices: usize, now: SignedDuration) -> Option<Form> {
        let is_within = |time: &SignedDuration, span| now - *time < span;
        let recent = self.singles.iter().filter(|time| is_within(time, WINDOW));
        if recent.count() + notices <= MOST_SINGLY {
            return Some(Form::Singly);
        }
        let is_too_soon = self
            .digest
            .is_some_and(|time| is_within(&time, BETWEEN_DIGESTS));
        (!is_too_soon).then_some(Form::Digest)
    }

    pub(super) fn note_sent(&mut self, form: Form, notices: usize, now: SignedDuration) {
        match form {
            Form::Digest => self.digest = Some(now),
            Form::Singly => {
                self.singles.extend(std::iter::repeat_n(now, notices));
                self.singles
                    .drain(..self.singles.len().saturating_sub(MOST_SINGLY));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many messages it takes to tell all, if so many notices come in each second of a minute.
    fn messages(each_second: usize) -> usize {
        let (mut pace, mut waiting, mut messages) = (Pace::default(), 0, 0);
        for second in 0..100 {
            let now = SignedDuration::from_secs(second);
            waiting += if second < 60 { each_second } else { 0 };
            if let Some(form) = pace.form(waiting, now) {
                messages += if form == Form::Digest { 1 } else { waiting };
                pace.note_sent(form, std::mem::take(&mut waiting), now);
            }
        }
        assert_eq!(waiting, 0);
        messages
    }

    #[test]
    fn ten_thousand_failures_in_a_minute_are_three_digests() {
        assert_eq!(messages(167), 3);
    }

    #[test]
    fn a_trickle_becomes_digests_after_the_first_ten() {
        assert_eq!(messages(1), 13);
    }
}

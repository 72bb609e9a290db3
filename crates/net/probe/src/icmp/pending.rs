//! The echoes that are out on one socket, and which of them an arrival answers. No I/O.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::time::{Duration, Instant, SystemTime};

use net_system::icmp::{Arrival, Token};
use tokio::sync::oneshot;

use super::Answer;

/// Half of the sequence numbers, so that a free one is never far away.
const CAPACITY: usize = 1 << 15;

/// Both clocks: the kernel stamps packets with the wall clock, which can be stepped.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    wall: SystemTime,
    monotonic: Instant,
}

impl Moment {
    pub(super) fn now() -> Self {
        Self {
            wall: SystemTime::now(),
            monotonic: Instant::now(),
        }
    }

    fn until(self, received_at: SystemTime, read_at: Instant) -> Duration {
        let at_most = read_at.duration_since(self.monotonic);
        received_at
            .duration_since(self.wall)
            .map_or(at_most, |stamped| stamped.min(at_most))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) sequence: u16,
    pub(super) token: Token,
}

struct Waiter {
    target: IpAddr,
    token: Token,
    payload_bytes: u16,
    sent_at: Moment,
    /// The first answer takes this, so that duplicates find nobody.
    answer: Option<oneshot::Sender<Answer>>,
}

impl Waiter {
    fn is_answered_by(&self, arrival: &Arrival<'_>) -> bool {
        let token = &self.token[..self.token.len().min(self.payload_bytes.into())];
        let payload = arrival.echo.payload;
        match arrival.quoted_target {
            // The sender is not compared: a host with several addresses may reply from any.
            None => payload.starts_with(token),
            // A router need not quote more than the ICMP header (RFC 792).
            Some(target) => {
                target == self.target
                    && token
                        .iter()
                        .zip(payload)
                        .all(|(sent, quoted)| sent == quoted)
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Pending {
    waiters: HashMap<u16, Waiter>,
    labels_issued: u64,
    token_key: RandomState,
}

impl Pending {
    /// A label that no waiting echo has, or `None` if too many wait.
    pub(super) fn next_label(&mut self) -> Option<Label> {
        if self.waiters.len() >= CAPACITY {
            return None;
        }
        let serial =
            (self.labels_issued..).find(|&serial| !self.waiters.contains_key(&(serial as u16)))?;
        self.labels_issued = serial + 1;
        Some(Label {
            sequence: serial as u16,
            token: self.token_key.hash_one(serial).to_be_bytes(),
        })
    }

    /// The label stays in use, answered or not, until [`Self::forget`].
    pub(super) fn expect(
        &mut self,
        label: Label,
        target: IpAddr,
        payload_bytes: u16,
        sent_at: Moment,
    ) -> oneshot::Receiver<Answer> {
        let (sender, receiver) = oneshot::channel();
        let waiter = Waiter {
            target,
            token: label.token,
            payload_bytes,
            sent_at,
            answer: Some(sender),
        };
        self.waiters.insert(label.sequence, waiter);
        receiver
    }

    pub(super) fn forget(&mut self, label: Label) {
        self.waiters.remove(&label.sequence);
    }

    pub(super) fn deliver(&mut self, arrival: &Arrival<'_>, read_at: Instant) {
        if let Some(waiter) = self.waiters.get_mut(&arrival.echo.sequence)
            && waiter.is_answered_by(arrival)
            && let Some(answer) = waiter.answer.take()
        {
            // This fails only if the caller has just given up.
            let _ = answer.send(Answer {
                kind: arrival.kind,
                sender: arrival.sender,
                round_trip: waiter.sent_at.until(arrival.received_at, read_at),
                ttl: arrival.ttl,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use net_system::icmp::{AnswerKind, EchoMessage};

    use super::*;

    const TARGET: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 1));
    const OTHER: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 2));

    fn send(pending: &mut Pending, payload_bytes: u16) -> (Label, oneshot::Receiver<Answer>) {
        let label = pending.next_label().unwrap();
        (
            label,
            pending.expect(label, TARGET, payload_bytes, Moment::now()),
        )
    }

    fn arrive(pending: &mut Pending, sequence: u16, payload: &[u8], quoted_target: Option<IpAddr>) {
        let arrival = Arrival {
            kind: quoted_target.map_or(AnswerKind::Reply, |_| AnswerKind::Unreachable),
            sender: OTHER,
            quoted_target,
            echo: EchoMessage {
                identifier: 0,
                sequence,
                payload,
            },
            ttl: 64,
            received_at: SystemTime::now(),
        };
        pending.deliver(&arrival, Instant::now());
    }

    #[test]
    fn a_reply_from_any_address_reaches_only_its_own_echo() {
        let mut pending = Pending::default();
        let (_, mut first) = send(&mut pending, 64);
        let (label, mut second) = send(&mut pending, 64);
        arrive(&mut pending, label.sequence, &label.token, None);
        assert!(first.try_recv().is_err());
        assert_eq!(second.try_recv().unwrap().sender, OTHER);
    }

    #[test]
    fn a_late_answer_is_not_taken_for_the_next_echo_with_its_sequence_number() {
        let mut pending = Pending::default();
        let old = pending.next_label().unwrap();
        for _ in 0..u16::MAX {
            pending.next_label();
        }
        let (new, mut answer) = send(&mut pending, 64);
        assert_eq!(new.sequence, old.sequence);
        arrive(&mut pending, old.sequence, &old.token, None);
        arrive(&mut pending, old.sequence, &old.token, Some(TARGET));
        arrive(&mut pending, old.sequence, &[], None);
        assert!(answer.try_recv().is_err());
    }

    #[test]
    fn an_error_that_quotes_no_payload_is_matched_by_its_target() {
        let mut pending = Pending::default();
        let (label, mut answer) = send(&mut pending, 64);
        arrive(&mut pending, label.sequence, &[], Some(OTHER));
        assert!(answer.try_recv().is_err());
        arrive(&mut pending, label.sequence, &[], Some(TARGET));
        assert_eq!(answer.try_recv().unwrap().kind, AnswerKind::Unreachable);
    }

    #[test]
    fn the_first_answer_wins_even_if_the_payload_is_shorter_than_a_token() {
        let mut pending = Pending::default();
        let (label, mut answer) = send(&mut pending, 1);
        arrive(&mut pending, label.sequence, &label.token[..1], None);
        arrive(&mut pending, label.sequence, &[], Some(TARGET));
        assert_eq!(answer.try_recv().unwrap().kind, AnswerKind::Reply);
    }

    #[test]
    fn a_waiting_echo_keeps_its_sequence_number_when_the_counter_wraps() {
        let mut pending = Pending::default();
        let (waiting, _answer) = send(&mut pending, 64);
        for _ in 0..70_000 {
            assert_ne!(pending.next_label().unwrap().sequence, waiting.sequence);
        }
    }

    #[test]
    fn a_full_table_issues_no_label_until_one_is_forgotten() {
        let mut pending = Pending::default();
        let labels: Vec<_> = (0..CAPACITY).map(|_| send(&mut pending, 64).0).collect();
        assert!(pending.next_label().is_none());
        pending.forget(labels[7]);
        assert!(pending.next_label().is_some());
    }

    #[test]
    fn a_round_trip_follows_the_kernel_stamp_unless_the_wall_clock_was_stepped() {
        let millis = Duration::from_millis;
        let sent = Moment::now();
        let round_trip = |stamp| sent.until(stamp, sent.monotonic + millis(50));
        assert_eq!(round_trip(sent.wall + millis(3)), millis(3));
        assert_eq!(round_trip(sent.wall + millis(9000)), millis(50));
        assert_eq!(round_trip(sent.wall - millis(9000)), millis(50));
    }
}

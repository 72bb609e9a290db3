//! Loss and jitter over a series of echoes.

use std::time::Duration;

use super::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    pub sent: usize,
    /// Echo replies. An ICMP error counts as a loss.
    pub received: usize,
    /// `None` without any reply.
    pub round_trips: Option<RoundTrips>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoundTrips {
    pub min: Duration,
    pub mean: Duration,
    pub max: Duration,
    /// The mean difference between one reply's round trip and the next's; zero for a single reply.
    pub jitter: Duration,
}

impl Statistics {
    /// The outcomes must be in the order of sending.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let times: Vec<_> = outcomes
            .iter()
            .filter_map(|outcome| Some(outcome.reply()?.round_trip))
            .collect();
        let extremes = times.iter().min().zip(times.iter().max());
        Self {
            sent: outcomes.len(),
            received: times.len(),
            round_trips: extremes.map(|(&min, &max)| RoundTrips {
                min,
                mean: mean(times.iter().copied()),
                max,
                jitter: mean(times.windows(2).map(|pair| pair[0].abs_diff(pair[1]))),
            }),
        }
    }

    pub fn loss_percent(&self) -> f64 {
        100.0 * (self.sent - self.received) as f64 / self.sent.max(1) as f64
    }
}

fn mean(times: impl ExactSizeIterator<Item = Duration>) -> Duration {
    let count = times.len().max(1) as f64;
    times.sum::<Duration>().div_f64(count)
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;
    use crate::icmp::{Answer, AnswerKind};

    fn answered(kind: AnswerKind, milliseconds: u64) -> Outcome {
        let round_trip = Duration::from_millis(milliseconds);
        Outcome::Answered(Answer {
            kind,
            sender: Ipv4Addr::LOCALHOST.into(),
            round_trip,
            ttl: 64,
        })
    }

    fn round_trips(milliseconds: [u64; 4]) -> Option<RoundTrips> {
        let [min, mean, max, jitter] = milliseconds.map(Duration::from_millis);
        Some(RoundTrips {
            min,
            mean,
            max,
            jitter,
        })
    }

    #[test]
    fn timeouts_and_icmp_errors_are_losses_and_add_no_time() {
        let statistics = Statistics::of(&[
            answered(AnswerKind::Reply, 10),
            Outcome::Timeout,
            answered(AnswerKind::Reply, 60),
            answered(AnswerKind::Unreachable, 900),
            answered(AnswerKind::Reply, 50),
        ]);
        assert_eq!((statistics.sent, statistics.received), (5, 3));
        assert_eq!(statistics.loss_percent(), 40.0);
        assert_eq!(statistics.round_trips, round_trips([10, 40, 60, 30]));
    }

    #[test]
    fn a_single_reply_has_no_jitter() {
        let statistics = Statistics::of(&[answered(AnswerKind::Reply, 7)]);
        assert_eq!(statistics.round_trips, round_trips([7, 7, 7, 0]));
    }

    #[test]
    fn total_loss_has_no_round_trips() {
        let statistics = Statistics::of(&[Outcome::Timeout]);
        assert_eq!(
            (statistics.loss_percent(), statistics.round_trips),
            (100.0, None)
        );
    }

    #[test]
    fn an_empty_series_has_lost_nothing() {
        assert_eq!(Statistics::of(&[]).loss_percent(), 0.0);
    }
}

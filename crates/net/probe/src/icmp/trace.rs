//! The routers on the way to a target, from echoes with a rising TTL.

use std::collections::BTreeMap;
use std::net::{IpAddr, UdpSocket};
use std::num::NonZeroU8;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::time::{Instant, timeout_at};

use super::{Answer, AnswerKind, Echo, PingError, Pinger};
use crate::{Pacer, Target};

const MAX_HOPS: u8 = 30;
/// So many silent hops in a row are taken for the end of the way.
const MAX_SILENT_HOPS: u8 = 6;
/// How long a hop's answer is awaited before the next hop is asked too.
const STAGGER: Duration = Duration::from_millis(100);
/// Routers commonly send one error a second, and report a dead neighbour after three.
const TIMEOUTS: [Duration; 2] = [Duration::from_secs(1), Duration::from_millis(2500)];
const TIME_LIMIT: Duration = Duration::from_secs(12);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The hops from TTL 1 to the last that answered, which is the target if that was reached.
    pub hops: Vec<Option<Answer>>,
    pub end: TraceEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceEnd {
    Reached,
    /// The last hop reported that, or this machine if there is none.
    Unreachable,
    /// The last hop is the first that the echoes come to again.
    Loop,
    Silence,
}

impl Pinger {
    pub async fn trace(&self, target: Target, pacer: &Pacer) -> Result<Trace, PingError> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut answers = BTreeMap::new();
        let mut waiting = FuturesUnordered::new();
        let (mut sent, mut farthest, mut end) = (0, 0, None::<u8>);
        let mut settled = [false; MAX_HOPS as usize];
        let mut next_due = Instant::now();
        while Instant::now() < deadline {
            let goes_on = end.is_none() && sent < MAX_HOPS.min(farthest + MAX_SILENT_HOPS);
            if goes_on && (waiting.is_empty() || Instant::now() >= next_due) {
                let ttl = NonZeroU8::MIN.saturating_add(sent);
                waiting.push(async move { (ttl.get(), self.ask_hop(target, ttl, pacer).await) });
                (sent, next_due) = (ttl.get(), Instant::now() + STAGGER);
                continue;
            }
            let until = if goes_on { next_due } else { deadline };
            let (ttl, answer) = match timeout_at(until, waiting.next()).await {
                Ok(Some((ttl, answer))) => (ttl, answer?),
                Ok(None) => break,
                Err(_) => continue,
            };
            settled[usize::from(ttl - 1)] = true;
            if let Some(answer) = answer {
                answers.insert(ttl, answer);
                farthest = farthest.max(ttl);
                if answer.kind != AnswerKind::TimeExceeded {
                    end = Some(end.map_or(ttl, |end| end.min(ttl)));
                } else if ttl == sent {
                    next_due = Instant::now();
                }
            }
            if end.is_some_and(|end| !settled[..end.into()].contains(&false)) {
                break;
            }
        }
        let hops = (1..=end.unwrap_or(farthest)).map(|ttl| answers.remove(&ttl));
        Ok(Trace::of(hops.collect(), is_own_address))
    }

    async fn ask_hop(
        &self,
        target: Target,
        ttl: NonZeroU8,
        pacer: &Pacer,
    ) -> Result<Option<Answer>, PingError> {
        for timeout in TIMEOUTS {
            pacer.wait().await;
            let echo = Echo {
                payload_bytes: 32,
                ttl,
                timeout,
            };
            if let Some(answer) = self.ping(target, echo).await?.answer() {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}

fn is_own_address(address: IpAddr) -> bool {
    UdpSocket::bind((address, 0)).is_ok()
}

impl Trace {
    fn of(mut hops: Vec<Option<Answer>>, is_own: impl Fn(IpAddr) -> bool) -> Trace {
        let Some(&Some(last)) = hops.last() else {
            return Trace {
                hops,
                end: TraceEnd::Silence,
            };
        };
        let is_last = |hop: &Option<Answer>| hop.is_some_and(|hop| hop.sender == last.sender);
        let first_visit = hops.iter().position(is_last).unwrap_or_default();
        let (end, length) = match last.kind {
            AnswerKind::Reply => (TraceEnd::Reached, hops.len()),
            // A router that forwards an echo with no TTL left makes its successor answer twice.
            AnswerKind::TimeExceeded if hops.iter().filter(|hop| is_last(hop)).count() > 2 => {
                (TraceEnd::Loop, lap_end(&hops))
            }
            AnswerKind::TimeExceeded => (TraceEnd::Silence, hops.len()),
            _ if is_own(last.sender) => (TraceEnd::Unreachable, 0),
            _ => (TraceEnd::Unreachable, first_visit + 1),
        };
        hops.truncate(length);
        Trace { hops, end }
    }
}

/// How many hops it takes until a router answers for the second time.
fn lap_end(hops: &[Option<Answer>]) -> usize {
    let senders: Vec<_> = hops.iter().map(|hop| hop.map(|hop| hop.sender)).collect();
    let repeats = |&at: &usize| senders[at].is_some() && senders[..at].contains(&senders[at]);
    (0..hops.len())
        .find(repeats)
        .map_or(hops.len(), |at| at + 1)
}

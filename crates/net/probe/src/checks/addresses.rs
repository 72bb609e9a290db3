//! A name's addresses, tried in turn as clients try them.
//!
//! Each gets the whole timeout. A poll so holds one socket at a time, and its `rtt` is that of the
//! address that answered.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use net_model::{SnmpAccess, SnmpSettings};
use net_text::{Text, ToText, catalogue};
use tokio::net::TcpStream;

use crate::fault::Fault;
use crate::icmp::Echo;
use crate::snmp::{Problem, SYS_UP_TIME};
use crate::transport::Peer;
use crate::{Poll, Prober, Target};

/// If all fail, a target's fault counts before the monitor's: to have no route to a name's IPv6
/// address does not excuse its dead IPv4 one.
pub(super) async fn first_answer<Address: Copy, T, Attempt: Future<Output = Result<T, Fault>>>(
    addresses: &[Address],
    attempt: impl Fn(Address) -> Attempt,
) -> Result<T, Fault> {
    let mut first = None;
    for &address in addresses {
        match (attempt(address).await, &first) {
            (Ok(answer), _) => return Ok(answer),
            (Err(fault), None) | (Err(fault @ Fault::Target(_)), Some(Fault::Monitor(_))) => {
                first = Some(fault);
            }
            (Err(_), _) => {}
        }
    }
    Err(first.unwrap_or_else(|| Fault::Monitor(catalogue::no_address_to_try())))
}

/// Chooses an address for work that is too long to repeat at each. If none answers, it gives the
/// first, at which that work then finds out why.
async fn first_alive<Answers: Future<Output = bool>>(
    targets: &[Target],
    answers: impl Fn(Target) -> Answers,
) -> Target {
    if let [only] = targets {
        return *only;
    }
    let answers = &answers;
    let attempt = |target| async move {
        let alive = answers(target).await.then_some(target);
        alive.ok_or_else(|| Fault::Target(Text::default()))
    };
    // Boxing spares the many readings of plain addresses its state.
    let alive = Box::pin(first_answer(targets, attempt)).await;
    alive.unwrap_or(targets[0])
}

impl Prober {
    /// Which of a name's addresses to ping or trace. `timeout` is a second unless given.
    pub async fn live_host(&self, targets: &[Target], timeout: Option<Duration>) -> Target {
        let echo = Echo {
            timeout: timeout.unwrap_or(Echo::BRIEF.timeout),
            ..Echo::BRIEF
        };
        first_alive(targets, |target| async move {
            let outcome = self.pinger().ping(target, echo).await;
            outcome.is_ok_and(|outcome| outcome.reply().is_some())
        })
        .await
    }

    /// Which of a name's addresses to read by SNMP.
    pub async fn live_agent(
        &self,
        mut targets: Vec<Target>,
        settings: &SnmpSettings,
        timeout: Duration,
    ) -> Target {
        // A dead address so costs one timeout, and not one in each reading.
        targets.sort_by_key(|target| !self.snmp().has_answered(*target, settings.port));
        first_alive(&targets, |target| async move {
            let Ok(access) = self.snmp_access(settings, target) else {
                return false;
            };
            let session = self.snmp().session(target, &access, timeout);
            let answer = session.get(&[SYS_UP_TIME]).await;
            !matches!(
                answer.map_err(|error| error.problem),
                Err(Problem::Silent { .. } | Problem::Unreachable(_) | Problem::Unsendable(_))
            )
        })
        .await
    }

    pub(crate) async fn find_agent(
        &self,
        host: &str,
        settings: &SnmpSettings,
        timeout: Duration,
    ) -> Result<(Target, SnmpAccess), Text> {
        let targets = self.targets(host).await.map_err(|it| it.to_text())?;
        let target = self.live_agent(targets, settings, timeout).await;
        let access = self.snmp_access(settings, target);
        Ok((target, access?))
    }

    pub(super) async fn peers(&self, host: &str, port: u16) -> Result<Vec<Peer>, Fault> {
        let targets = self.targets(host).await?.into_iter();
        Ok(targets.map(|target| Peer::new(target, port)).collect())
    }

    /// Talks to the first peer that takes a connection, and times that. What goes wrong afterwards is
    /// the outcome, since a client would not try another address then either.
    pub(super) async fn converse<T, Talk: Future<Output = Result<T, Fault>>>(
        &self,
        peers: &[Peer],
        protocol: &str,
        poll: Poll<'_>,
        talk: impl Fn(Peer, TcpStream) -> Talk,
    ) -> Result<(Peer, T, Duration), Fault> {
        let talk = &talk;
        let attempt = |peer: Peer| async move {
            let has_connected = AtomicBool::new(false);
            let exchange = || {
                peer.within(protocol, poll.timeout, async {
                    let stream = peer.connect().await?;
                    has_connected.store(true, Ordering::Relaxed);
                    talk(peer, stream).await
                })
            };
            let outcome = self.sockets.run(poll.previous, exchange).await;
            let outcome = outcome.map(|(answer, elapsed)| (peer, answer, elapsed));
            match has_connected.into_inner() {
                true => Ok(outcome),
                false => outcome.map(Ok),
            }
        };
        first_answer(peers, attempt).await?
    }
}

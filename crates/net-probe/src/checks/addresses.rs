//! A name's addresses, tried in turn as clients try them.
//!
//! Each gets the whole timeout. A poll so holds one socket at a time, and its `rtt` is that of the
//! address that answered.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::net::TcpStream;

use crate::fault::Fault;
use crate::transport::Peer;
use crate::{Poll, Prober};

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
    Err(first.unwrap_or_else(|| Fault::Monitor("there is no address to try".to_owned())))
}

impl Prober {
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

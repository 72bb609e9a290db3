//! The shared sockets, and one agent's use of them.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_snmp::message::V3Message;
use async_snmp::v3::classify_report;
use async_snmp::{
    Candidate, DecodeConfig, Error, MAX_UDP_PAYLOAD, ReceiveLimits, RequestRegistration,
    ResponseIdentity, Transport, UdpHandle, UdpTransport,
};
use bytes::Bytes;
use net_text::catalogue;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::Problem;
use super::agents::Agent;
use crate::transport::bind_for;

/// Room for a burst of answers. The kernel may grant less.
const BUFFER_BYTES: usize = 4 << 20;

/// A datagram to a dead neighbour stays in its socket's send buffer until ARP gives up, and a few
/// hundred fill it. So in each family, the agents that answered last time have a socket of their own.
#[derive(Default)]
pub(super) struct Sockets([[OnceCell<UdpTransport>; 2]; 2]);

impl Sockets {
    pub(super) async fn handle(
        &self,
        agent: SocketAddr,
        answered_last_time: bool,
    ) -> Result<UdpHandle, Problem> {
        let socket = &self.0[usize::from(agent.is_ipv6())][usize::from(answered_last_time)];
        let socket = socket.get_or_try_init(|| open(agent.ip())).await?;
        socket.handle(agent).map_err(Problem::unsendable)
    }
}

async fn open(peer: IpAddr) -> Result<UdpTransport, Problem> {
    let cannot_open =
        |cause: &dyn std::error::Error| Problem::Unsendable(catalogue::no_udp_socket(cause));
    // async-snmp sets SO_REUSEADDR, with which Linux may give two sockets the same free port.
    let free = bind_for(peer)
        .and_then(|socket| socket.local_addr())
        .map_err(|cause| cannot_open(&cause))?;
    let builder = UdpTransport::builder()
        .bind(free.to_string())
        .max_message_size(MAX_UDP_PAYLOAD)
        .recv_buffer_size(BUFFER_BYTES)
        .send_buffer_size(BUFFER_BYTES)
        .warn_on_source_mismatch(false);
    builder.build().await.map_err(|cause| cannot_open(&cause))
}

/// Repeats a request under the same ID, so that a late answer to any copy counts, and turns an
/// answer that async-snmp would ignore into an error, so that it does not pass for silence.
pub(super) struct Link {
    pub(super) socket: UdpHandle,
    /// Doubles with each copy. `None` sends only one.
    pub(super) resend_after: Option<Duration>,
    /// The agent, unless it is known to echo the whole of a request ID.
    pub(super) may_shorten_ids: Option<Arc<Agent>>,
    /// The answer that ended the request with an error, for the caller to read what it can of it.
    pub(super) rejected: Arc<OnceLock<Bytes>>,
}

impl Link {
    /// An agent cannot sign its report of a wrong user, password or engine ID (RFC 3414, section 3.2).
    fn explain(&self, rejected: Bytes) -> Box<Error> {
        let target = self.peer_addr();
        self.rejected.get_or_init(|| rejected.clone());
        let message = V3Message::decode(rejected, DecodeConfig::default()).ok();
        Box::new(
            match message.and_then(|message| classify_report(message.value.pdu()?).ok()) {
                Some(status) => Error::Report {
                    target,
                    status: Box::new(status),
                    metadata: Box::default(),
                },
                None => Error::MalformedResponse { target },
            },
        )
    }

    /// This also takes an answer with only the low 16 bits of the ID, signed or not.
    async fn request_with_short_ids<T: Send>(
        &self,
        agent: &Agent,
        data: &[u8],
        registration: RequestRegistration,
        mut judge: impl FnMut(Bytes, SocketAddr) -> async_snmp::Result<Candidate<T>> + Send,
    ) -> async_snmp::Result<T> {
        let id = registration.request_id();
        let aliased =
            (registration.clone()).with_aliases([(id as u16).into(), (id as i16).into()])?;
        let judge_aliased = |answer: Bytes, source| {
            let is_peer = source == self.peer_addr();
            if registration.evaluate_response_identity(&answer, is_peer) == ResponseIdentity::Reject
            {
                // So few bits could be those of another agent's late answer.
                if !is_peer {
                    return Ok(Candidate::Reject);
                }
                agent.shortens_ids.store(true, Relaxed);
            }
            judge(answer, source)
        };
        match self.socket.request_with(data, aliased, judge_aliased).await {
            Err(error) if matches!(*error, Error::RequestIdInUse { .. }) => {
                self.socket.request_with(data, registration, judge).await
            }
            answer => answer,
        }
    }
}

impl Transport for Link {
    async fn request_with<T, F>(
        &self,
        data: &[u8],
        registration: RequestRegistration,
        mut validate: F,
    ) -> async_snmp::Result<T>
    where
        T: Send,
        F: FnMut(Bytes, SocketAddr) -> async_snmp::Result<Candidate<T>> + Send,
    {
        let judge = |answer: Bytes, source| match validate(answer.clone(), source)? {
            Candidate::Reject => Err(self.explain(answer)),
            accepted => Ok(accepted),
        };
        let mut answer = pin!(async {
            match &self.may_shorten_ids {
                Some(agent) => {
                    self.request_with_short_ids(agent, data, registration, judge)
                        .await
                }
                None => self.socket.request_with(data, registration, judge).await,
            }
        });
        let Some(mut pause) = self.resend_after else {
            return answer.await;
        };
        loop {
            if let Ok(result) = timeout(pause, &mut answer).await {
                return result;
            }
            pause *= 2;
            // A copy that finds no room at once is not worth the wait.
            if let Ok(sent) = timeout(Duration::ZERO, self.socket.send(data)).await {
                sent?;
            }
        }
    }

    async fn send(&self, data: &[u8]) -> async_snmp::Result<()> {
        self.socket.send(data).await
    }

    fn peer_addr(&self) -> SocketAddr {
        self.socket.peer_addr()
    }

    fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr()
    }

    fn is_reliable(&self) -> bool {
        false
    }

    fn receive_limits(&self) -> ReceiveLimits {
        self.socket.receive_limits()
    }

    fn send_capacity(&self) -> usize {
        self.socket.send_capacity()
    }
}

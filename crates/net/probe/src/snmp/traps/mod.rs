//! Receives traps and informs, from those who may send them.

mod engine;
mod refusal;
mod reply;
mod timeliness;
mod trap;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering};

use async_snmp::ber::tag;
use async_snmp::{Community, UDP_RECEIVE_BUFFER_SIZE};
use bytes::Bytes;
use net_model::{Credentials, Secret};
use tokio::sync::Mutex;
use tracing::Dispatch;

use self::engine::Engine;
pub use self::refusal::TrapRefusal;
pub use self::trap::Trap;
use super::pdu::{Message, Pdu};
use crate::inbound::{Backlog, Responder};

#[derive(Clone, Debug, Default)]
pub struct TrapAccess {
    /// With none, every v1 and v2c trap is accepted.
    pub senders: Vec<Credentials>,
    /// What the senders of v3 informs know this receiver by. It is needed only with v3 users.
    pub engine_id: Vec<u8>,
}

pub struct TrapReceiver {
    socket: Responder,
    address: SocketAddr,
    backlog: Backlog,
    /// `None` accepts any.
    communities: Option<Vec<Secret>>,
    /// The buffer for a datagram, and the engine that reads those of v3.
    reader: Mutex<(Vec<u8>, Engine)>,
    refused: AtomicU64,
}

/// What came of one datagram.
struct Outcome {
    /// `None` for a step in an inform's discovery of this receiver.
    trap: Option<Result<Trap, TrapRefusal>>,
    reply: Option<Vec<u8>>,
}

impl From<TrapRefusal> for Outcome {
    fn from(refusal: TrapRefusal) -> Outcome {
        Outcome {
            trap: Some(Err(refusal)),
            reply: None,
        }
    }
}

impl Outcome {
    /// An inform is acknowledged only if it is kept.
    fn of(
        pdu: &Pdu,
        community: Option<Bytes>,
        acknowledgement: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Outcome {
        let trap = Trap::read(pdu, community);
        let is_due = trap.is_ok() && pdu.tag == tag::pdu::INFORM_REQUEST;
        Outcome {
            trap: Some(trap),
            reply: is_due.then(acknowledgement).flatten(),
        }
    }
}

impl TrapReceiver {
    pub async fn bind(address: SocketAddr, access: &TrapAccess) -> io::Result<TrapReceiver> {
        let engine = Engine::new(access)?;
        let socket = std::net::UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let communities = access.senders.iter().filter_map(|sender| match sender {
            Credentials::V1(community) | Credentials::V2c(community) => Some(community.clone()),
            Credentials::V3 { .. } => None,
        });
        Ok(TrapReceiver {
            address: socket.local_addr()?,
            backlog: Backlog::of(&socket)?,
            socket: Responder::new(socket)?,
            communities: (!access.senders.is_empty()).then(|| communities.collect()),
            reader: Mutex::new((vec![0; UDP_RECEIVE_BUFFER_SIZE], engine)),
            refused: AtomicU64::default(),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The next sender, with its trap or the reason to refuse that. An inform has been answered by then.
    pub async fn receive(&self) -> io::Result<(IpAddr, Result<Trap, TrapRefusal>)> {
        let (buffer, engine) = &mut *self.reader.lock().await;
        loop {
            let (length, origin) = self.socket.receive(buffer).await?;
            let datagram = Bytes::copy_from_slice(&buffer[..length]);
            // async-snmp would log each oddity, which anyone could fill the log with.
            let outcome = tracing::dispatcher::with_default(&Dispatch::none(), || {
                self.read(datagram, engine)
            });
            if let Some(reply) = outcome.reply {
                self.socket.reply(&reply, &origin);
            }
            if let Some(trap) = outcome.trap {
                self.refused
                    .fetch_add(trap.is_err().into(), Ordering::Relaxed);
                return Ok((origin.sender.ip().to_canonical(), trap));
            }
        }
    }

    fn read(&self, datagram: Bytes, engine: &mut Engine) -> Outcome {
        match Message::read(datagram) {
            None => TrapRefusal::Malformed.into(),
            Some(Message::V3(message)) => engine.receive(message),
            Some(Message::Community { community, .. }) if !self.accepts(&community) => {
                TrapRefusal::Community.into()
            }
            Some(Message::Community {
                version,
                community,
                pdu,
            }) => Outcome::of(&pdu, Some(community.clone()), || {
                reply::with_community(version, &community, &reply::response(&pdu)?)
            }),
        }
    }

    fn accepts(&self, community: &Bytes) -> bool {
        let given = Community::new(community.clone());
        (self.communities.as_ref())
            .is_none_or(|known| known.iter().any(|it| given.matches(it.expose())))
    }

    pub fn dropped(&self) -> u64 {
        self.backlog.dropped()
    }

    pub fn refused(&self) -> u64 {
        self.refused.load(Ordering::Relaxed)
    }
}

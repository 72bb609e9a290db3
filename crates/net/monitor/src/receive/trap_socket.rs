//! The socket on which traps and informs arrive.

use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicU64, Ordering};

use net_probe::snmp::{Trap, TrapAccess, TrapDecoder, TrapRefusal};
use net_system::{Backlog, Responder};
use tokio::sync::Mutex;

pub(super) struct TrapReceiver {
    socket: Responder,
    address: SocketAddr,
    backlog: Backlog,
    /// The buffer for a datagram, and its decoder.
    reader: Mutex<(Vec<u8>, TrapDecoder)>,
    refused: AtomicU64,
}

impl TrapReceiver {
    pub(super) async fn bind(address: SocketAddr, access: &TrapAccess) -> io::Result<TrapReceiver> {
        let decoder = TrapDecoder::new(access)?;
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(TrapReceiver {
            address: socket.local_addr()?,
            backlog: Backlog::of(&socket)?,
            socket: Responder::new(socket)?,
            reader: Mutex::new((vec![0; u16::MAX.into()], decoder)),
            refused: AtomicU64::default(),
        })
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    /// The next sender, with its trap or the reason to refuse that. An inform has been answered by then.
    pub(super) async fn receive(&self) -> io::Result<(IpAddr, Result<Trap, TrapRefusal>)> {
        let (buffer, decoder) = &mut *self.reader.lock().await;
        loop {
            let (length, origin) = self.socket.receive(buffer).await?;
            let outcome = decoder.decode(&buffer[..length]);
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

    pub(super) fn dropped(&self) -> u64 {
        self.backlog.dropped()
    }

    pub(super) fn refused(&self) -> u64 {
        self.refused.load(Ordering::Relaxed)
    }
}

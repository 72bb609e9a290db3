//! Syslog over UDP and TCP.

use std::borrow::Cow;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use net_model::{Log, LogLine};
use net_system::Backlog;
use parking_lot::Mutex;
use socket2::SockRef;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::frames::{Frames, MAX_LINE_BYTES};
use super::header;
use super::senders::Senders;
use super::{AFTER_FAILURE, Receivers, charset};

const MOST_CONNECTIONS: usize = 1024;
const READ_BYTES: usize = 16 << 10;
/// Waking for each datagram would cost more than handling it. In this time a stream of them
/// gathers, and fills not even a small buffer.
const GATHERING: Duration = Duration::from_millis(1);
/// This many datagrams are read before other tasks may run.
const DATAGRAMS_IN_A_ROW: usize = 512;
const WAIT_FOR_ROOM: Duration = Duration::from_millis(50);
const CUT: &str = "[cut at 64 KiB]";

pub(super) struct SyslogSockets {
    address: SocketAddr,
    udp: UdpSocket,
    tcp: Option<TcpListener>,
    backlog: Backlog,
}

impl SyslogSockets {
    pub(super) async fn bind(address: SocketAddr, has_tcp: bool) -> io::Result<SyslogSockets> {
        // With port 0, TCP chooses: its recent connections hold far more ports than UDP's sockets do.
        let tcp = if has_tcp {
            Some(TcpListener::bind(address).await?)
        } else {
            None
        };
        let udp =
            std::net::UdpSocket::bind(tcp.as_ref().map_or(Ok(address), TcpListener::local_addr)?)?;
        udp.set_nonblocking(true)?;
        let address = udp.local_addr()?;
        Ok(SyslogSockets {
            address,
            tcp,
            backlog: Backlog::of(&udp)?,
            udp: UdpSocket::from_std(udp)?,
        })
    }
}

/// What the sockets share. A line is timed under its lock, so the log is in order of time.
struct Intake {
    receivers: Arc<Receivers>,
    senders: Mutex<Senders>,
}

impl Receivers {
    pub(super) fn start_syslog(self: &Arc<Self>, sockets: SyslogSockets) {
        let protocols = sockets.tcp.as_ref().map_or("UDP", |_| "UDP and TCP");
        tracing::info!("receiving syslog on {} ({protocols})", sockets.address);
        self.backlogs.lock().insert(Log::Syslog, sockets.backlog);
        let intake = Arc::new(Intake {
            receivers: Arc::clone(self),
            senders: Mutex::default(),
        });
        if let Some(listener) = sockets.tcp {
            self.tasks.spawn(Arc::clone(&intake).accept(listener));
        }
        self.tasks.spawn(intake.read_datagrams(sockets.udp));
    }
}

impl Intake {
    async fn read_datagrams(self: Arc<Self>, socket: UdpSocket) {
        let mut buffer = vec![0; MAX_LINE_BYTES];
        while socket.readable().await.is_ok() {
            let datagrams = (0..DATAGRAMS_IN_A_ROW).map_while(|_| {
                let (length, sender) = socket.try_recv_from(&mut buffer).ok()?;
                self.take(sender.ip(), &buffer[..length], false);
                Some(())
            });
            if datagrams.count() < DATAGRAMS_IN_A_ROW {
                sleep(GATHERING).await;
            } else {
                tokio::task::yield_now().await;
            }
        }
    }

    async fn accept(self: Arc<Self>, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        loop {
            let Ok((stream, sender)) = listener.accept().await else {
                sleep(AFTER_FAILURE).await;
                continue;
            };
            let Ok(place) = Arc::clone(&places).try_acquire_owned() else {
                self.receivers.count_refusal(Log::Syslog);
                continue;
            };
            let intake = Arc::clone(&self);
            self.receivers.tasks.spawn(async move {
                intake.read_stream(stream, sender.ip()).await;
                drop(place);
            });
        }
    }

    async fn read_stream(&self, mut stream: TcpStream, sender: IpAddr) {
        // A device that loses power never closes, and would keep its place for good.
        SockRef::from(&stream).set_keepalive(true).ok();
        let mut frames = Frames::default();
        loop {
            // Unlike a datagram, a stream can wait.
            while !self.receivers.store.has_room_for(Log::Syslog) {
                sleep(WAIT_FOR_ROOM).await;
            }
            frames.buffer.reserve(READ_BYTES);
            if !matches!(stream.read_buf(&mut frames.buffer).await, Ok(1..)) {
                return self.take(sender, frames.remainder(), false);
            }
            frames.drain(|line, is_cut| self.take(sender, line, is_cut));
            tokio::task::yield_now().await;
        }
    }

    fn take(&self, address: IpAddr, bytes: &[u8], is_cut: bool) {
        let Some(last) = bytes.iter().rposition(|byte| !b"\r\n\0".contains(byte)) else {
            return;
        };
        let (receivers, address) = (&*self.receivers, address.to_canonical());
        let mut senders = self.senders.lock();
        let sender = senders.at(receivers, address);
        let (bytes, usual) = (&bytes[..=last], receivers.settings.syslog_charset);
        let decoded = charset::decode(bytes, sender.charset(), usual);
        let mut parts = header::split(&decoded);
        let named = senders.named(receivers, parts.host);
        // A relay passes on the bytes of the node that the line names.
        let decoded_again;
        let own = named.as_ref().and_then(|named| named.charset());
        if own.is_some() && own != sender.charset() {
            decoded_again = charset::decode(bytes, own, usual);
            parts = header::split(&decoded_again);
        }
        let text: Cow<str> = match parts.message {
            ["", "", text] if !is_cut => text.into(),
            message => {
                let pieces = message.into_iter().chain(is_cut.then_some(CUT));
                Vec::from_iter(pieces.filter(|it| !it.is_empty()))
                    .join(" ")
                    .into()
            }
        };
        let line = LogLine {
            time: receivers.clock.now(),
            sender: address,
            priority: parts.priority,
            host: parts.host,
            tag: parts.tag,
            text: &text,
        };
        receivers.keep(Log::Syslog, &line, line.text, &named.unwrap_or(sender));
    }
}

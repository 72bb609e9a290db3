//! A non-blocking ICMP socket on Linux: a datagram socket where the process may have one, else raw.
//!
//! Both kinds read ICMP errors from the error queue (`IP_RECVERR`, ip(7)). A raw socket could read
//! them as packets, but without that option it also hides the kernel's failures to send.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU8;
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, SystemTime};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, SockaddrIn, SockaddrIn6, SockaddrStorage,
    recvmsg, sendmsg, setsockopt, sockopt,
};
use socket2::{Domain, Protocol, SockFilter, Type};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::message::EchoMessage;
use super::{AnswerKind, Arrival, Family};

// The kernel lowers these to net.core.wmem_max and rmem_max.
const SEND_BUFFER_BYTES: usize = 1 << 20;
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// Room for a timestamp, a TTL and an extended error, twice over.
const CONTROL_BYTES: usize = 256;

const PACKETS_AND_ERRORS: Interest = Interest::READABLE.add(Interest::ERROR);

pub struct Socket {
    inner: AsyncFd<socket2::Socket>,
    family: Family,
    /// Only a raw socket has an identifier here. The kernel writes and checks a datagram socket's identifier itself.
    raw_identifier: Option<u16>,
}

impl Socket {
    pub fn open(family: Family) -> io::Result<Self> {
        let (domain, protocol) = match family {
            Family::V4 => (Domain::IPV4, Protocol::ICMPV4),
            Family::V6 => (Domain::IPV6, Protocol::ICMPV6),
        };
        let open = |kind: Type| socket2::Socket::new(domain, kind.nonblocking(), Some(protocol));
        let (socket, raw_identifier) = match open(Type::DGRAM) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                let identifier = RandomState::new().hash_one(()) as u16;
                let socket = open(Type::RAW)?;
                socket.attach_filter(&own_replies_only(family, identifier))?;
                (socket, Some(identifier))
            }
            datagram => (datagram?, None),
        };
        socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
        socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        setsockopt(&socket, sockopt::ReceiveTimestampns, &true)?;
        match family {
            Family::V4 => {
                setsockopt(&socket, sockopt::Ipv4RecvErr, &true)?;
                setsockopt(&socket, sockopt::Ipv4RecvTtl, &true)?;
            }
            Family::V6 => {
                setsockopt(&socket, sockopt::Ipv6RecvErr, &true)?;
                setsockopt(&socket, sockopt::Ipv6RecvHopLimit, &true)?;
            }
        }
        #[expect(
            unsafe_code,
            reason = "tokio's safe sockets wake the reactor after every send"
        )]
        // SAFETY: a socket2::Socket owns one descriptor for its whole life, and is never replaced.
        let inner = unsafe { AsyncFd::register_with_interest(socket, PACKETS_AND_ERRORS) }?;
        Ok(Self {
            inner,
            family,
            raw_identifier,
        })
    }

    /// `WouldBlock` means that the send buffer is full. Any other error may be left over from an
    /// ICMP error about an earlier echo.
    pub fn send(
        &self,
        target: IpAddr,
        ttl: NonZeroU8,
        sequence: u16,
        payload: &[u8],
    ) -> io::Result<()> {
        let identifier = self.raw_identifier.unwrap_or(0);
        let packet = EchoMessage {
            identifier,
            sequence,
            payload,
        }
        .encode_request(self.family);
        let ttl = libc::c_int::from(ttl.get());
        let ttl = match self.family {
            Family::V4 => ControlMessage::Ipv4Ttl(&ttl),
            Family::V6 => ControlMessage::Ipv6HopLimit(&ttl),
        };
        let address = SockaddrStorage::from(SocketAddr::new(target, 0));
        let parts = [IoSlice::new(&packet)];
        match sendmsg(
            self.inner.as_raw_fd(),
            &parts,
            &[ttl],
            MsgFlags::empty(),
            Some(&address),
        ) {
            Ok(_) => Ok(()),
            // A raw socket gives ENOBUFS both for its own full buffer and for the kernel's limits.
            Err(Errno::ENOBUFS) if !self.has_room()? => Err(ErrorKind::WouldBlock.into()),
            Err(Errno::ENOBUFS) => Err(io::Error::new(
                ErrorKind::OutOfMemory,
                Errno::ENOBUFS.desc(),
            )),
            Err(errno) => Err(errno.into()),
        }
    }

    fn has_room(&self) -> io::Result<bool> {
        let mut watched = [PollFd::new(self.inner.as_fd(), PollFlags::POLLOUT)];
        poll(&mut watched, PollTimeout::ZERO)?;
        Ok(watched[0]
            .revents()
            .is_some_and(|events| events.contains(PollFlags::POLLOUT)))
    }

    /// Waits for packets or errors, and calls `read`, which says whether it left none behind.
    pub async fn when_readable(&self, read: impl FnOnce() -> bool) -> io::Result<bool> {
        let mut readiness = self.inner.ready(PACKETS_AND_ERRORS).await?;
        let is_emptied = read();
        if is_emptied {
            readiness.clear_ready();
        }
        Ok(is_emptied)
    }

    /// `None` is a packet that answers no echo of this socket.
    pub fn read_reply<'a>(&self, buffer: &'a mut [u8]) -> io::Result<Option<Arrival<'a>>> {
        let (bytes, envelope) = self.receive(buffer, MsgFlags::empty())?;
        let echo = match (self.family, self.raw_identifier) {
            (Family::V4, Some(_)) => EchoMessage::decode_reply_in_ipv4(bytes),
            _ => EchoMessage::decode_reply(self.family, bytes),
        };
        Ok(self
            .own(echo)
            .zip(envelope.address)
            .map(|(echo, sender)| Arrival {
                kind: AnswerKind::Reply,
                sender,
                quoted_target: None,
                echo,
                ttl: envelope.ttl,
                received_at: envelope.received_at,
            }))
    }

    /// `None` is an error that ends no echo of this socket.
    pub fn read_error<'a>(&self, buffer: &'a mut [u8]) -> io::Result<Option<Arrival<'a>>> {
        let (bytes, envelope) = self.receive(buffer, MsgFlags::MSG_ERRQUEUE)?;
        let echo = self.own(EchoMessage::decode_request(self.family, bytes));
        Ok(echo
            .zip(envelope.icmp_error)
            .and_then(|(echo, (error, sender))| {
                Some(Arrival {
                    kind: self.family.error_kind(error.ee_type, error.ee_code)?,
                    sender,
                    quoted_target: Some(envelope.address?),
                    echo,
                    ttl: envelope.ttl,
                    received_at: envelope.received_at,
                })
            }))
    }

    fn own<'a>(&self, echo: Option<EchoMessage<'a>>) -> Option<EchoMessage<'a>> {
        echo.filter(|echo| self.raw_identifier.is_none_or(|own| own == echo.identifier))
    }

    fn receive<'a>(
        &self,
        buffer: &'a mut [u8],
        flags: MsgFlags,
    ) -> io::Result<(&'a [u8], Envelope)> {
        let mut control = ControlBuffer([0; CONTROL_BYTES]);
        let mut parts = [IoSliceMut::new(buffer)];
        let message = recvmsg::<SockaddrStorage>(
            self.inner.as_raw_fd(),
            &mut parts,
            Some(&mut control.0),
            flags,
        )?;
        let envelope = Envelope::new(message.address, message.cmsgs()?);
        let length = message.bytes;
        Ok((&buffer[..length], envelope))
    }
}

/// A buffer that is aligned for the `cmsghdr` values that the kernel writes into it.
#[repr(align(8))]
struct ControlBuffer([u8; CONTROL_BYTES]);

/// What the kernel says about a packet.
struct Envelope {
    /// A reply's sender, or the destination of the request that an error quotes.
    address: Option<IpAddr>,
    ttl: u8,
    received_at: SystemTime,
    icmp_error: Option<(libc::sock_extended_err, IpAddr)>,
}

impl Envelope {
    fn new(
        address: Option<SockaddrStorage>,
        controls: impl Iterator<Item = ControlMessageOwned>,
    ) -> Self {
        let mut envelope = Self {
            address: address.and_then(crate::interfaces::ip),
            ttl: 0,
            received_at: SystemTime::now(),
            icmp_error: None,
        };
        for control in controls {
            match control {
                ControlMessageOwned::Ipv4Ttl(ttl) | ControlMessageOwned::Ipv6HopLimit(ttl) => {
                    envelope.ttl = ttl as u8;
                }
                ControlMessageOwned::ScmTimestampns(stamp) => {
                    envelope.received_at = SystemTime::UNIX_EPOCH + Duration::from(stamp);
                }
                ControlMessageOwned::Ipv4RecvErr(error, Some(sender))
                    if error.ee_origin == libc::SO_EE_ORIGIN_ICMP =>
                {
                    envelope.icmp_error = Some((error, SockaddrIn::from(sender).ip().into()));
                }
                ControlMessageOwned::Ipv6RecvErr(error, Some(sender))
                    if error.ee_origin == libc::SO_EE_ORIGIN_ICMP6 =>
                {
                    envelope.icmp_error = Some((error, SockaddrIn6::from(sender).ip().into()));
                }
                _ => {}
            }
        }
        envelope
    }
}

/// A raw socket gets a copy of all ICMP on the machine, which would crowd out its own replies.
fn own_replies_only(family: Family, identifier: u16) -> [SockFilter; 7] {
    use libc::{
        BPF_B, BPF_H, BPF_IMM, BPF_IND, BPF_JEQ, BPF_JMP, BPF_LD, BPF_LDX, BPF_MSH, BPF_RET,
    };
    let statement = |code: u32, operand| SockFilter::new(code as u16, 0, 0, operand);
    let skip_unless = |value, skip| SockFilter::new((BPF_JMP | BPF_JEQ) as u16, 0, skip, value);
    let find_icmp_header = match family {
        Family::V4 => BPF_LDX | BPF_B | BPF_MSH,
        Family::V6 => BPF_LDX | BPF_IMM,
    };
    [
        statement(find_icmp_header, 0),
        statement(BPF_LD | BPF_B | BPF_IND, 0),
        skip_unless(family.reply_type().into(), 3),
        statement(BPF_LD | BPF_H | BPF_IND, 4),
        skip_unless(identifier.into(), 1),
        statement(BPF_RET, u32::MAX),
        statement(BPF_RET, 0),
    ]
}

//! What the kernel knows of inbound datagrams: how many it dropped, and to which address each came.

use std::io::{self, IoSlice, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;

use nix::libc::{in_pktinfo, in6_pktinfo};
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, sendmsg, setsockopt,
    sockopt,
};
use tokio::io::Interest;

/// Half a second of 50,000 lines. Without privilege, `net.core.rmem_max` caps it.
const BUFFER_BYTES: usize = 16 << 20;

/// The receive buffer of a UDP socket, made as large as is allowed.
pub struct Backlog {
    inode: u64,
}

impl Backlog {
    pub fn of(socket: &UdpSocket) -> io::Result<Backlog> {
        setsockopt(socket, sockopt::RcvBufForce, &BUFFER_BYTES)
            .or_else(|_| setsockopt(socket, sockopt::RcvBuf, &BUFFER_BYTES))?;
        let file = std::fs::File::from(socket.as_fd().try_clone_to_owned()?);
        Ok(Backlog {
            inode: file.metadata()?.ino(),
        })
    }

    /// How many datagrams found it full.
    pub fn dropped(&self) -> u64 {
        let inode = self.inode.to_string();
        let tables = ["/proc/self/net/udp", "/proc/self/net/udp6"]
            .into_iter()
            .flat_map(std::fs::read_to_string);
        let drops = |table: String| {
            // proc_net(5): the tenth column is the inode, and the last the drops.
            let row = table
                .lines()
                .find(|row| row.split_whitespace().nth(9) == Some(&inode))?;
            row.split_whitespace().last()?.parse::<u64>().ok()
        };
        tables.filter_map(drops).sum()
    }
}

/// A socket that replies from the address that a datagram came to. On a machine with several, the
/// kernel may choose another, which the sender or its firewall would not take.
pub struct Responder(tokio::net::UdpSocket);

pub struct Origin {
    pub sender: SocketAddr,
    destination: Option<ControlMessageOwned>,
}

impl Responder {
    pub fn new(socket: UdpSocket) -> io::Result<Responder> {
        if socket.local_addr()?.is_ipv6() {
            setsockopt(&socket, sockopt::Ipv6RecvPacketInfo, &true)?;
        } else {
            setsockopt(&socket, sockopt::Ipv4PacketInfo, &true)?;
        }
        socket.try_into().map(Responder)
    }

    pub async fn receive(&self, buffer: &mut [u8]) -> io::Result<(usize, Origin)> {
        let mut control = nix::cmsg_space!(in6_pktinfo);
        let read = || {
            let mut parts = [IoSliceMut::new(buffer)];
            let (socket, flags) = (self.0.as_raw_fd(), MsgFlags::empty());
            let message =
                recvmsg::<SockaddrStorage>(socket, &mut parts, Some(&mut control), flags)?;
            let sender = message.address.and_then(|address| {
                let v4 = address.as_sockaddr_in().map(|it| SocketAddr::from(*it));
                v4.or_else(|| address.as_sockaddr_in6().map(|it| SocketAddr::from(*it)))
            });
            let origin = Origin {
                sender: sender.ok_or(io::ErrorKind::InvalidData)?,
                destination: message.cmsgs().ok().and_then(|mut all| all.next()),
            };
            Ok((message.bytes, origin))
        };
        self.0.async_io(Interest::READABLE, read).await
    }

    /// A reply that finds no room at once is lost, and its sender asks again.
    pub fn reply(&self, datagram: &[u8], to: &Origin) {
        let send = |source: &[ControlMessage<'_>]| {
            let (parts, sender) = ([IoSlice::new(datagram)], SockaddrStorage::from(to.sender));
            sendmsg(
                self.0.as_raw_fd(),
                &parts,
                source,
                MsgFlags::empty(),
                Some(&sender),
            )
            .is_ok()
        };
        // The routing table chooses the interface, since the way back may be another.
        let is_sent = match to.destination {
            Some(ControlMessageOwned::Ipv4PacketInfo(info)) => {
                send(&[ControlMessage::Ipv4PacketInfo(&in_pktinfo {
                    ipi_ifindex: 0,
                    ..info
                })])
            }
            Some(ControlMessageOwned::Ipv6PacketInfo(info)) => {
                send(&[ControlMessage::Ipv6PacketInfo(&in6_pktinfo {
                    ipi6_ifindex: 0,
                    ..info
                })])
            }
            _ => false,
        };
        // A multicast destination cannot be a source.
        if !is_sent {
            send(&[]);
        }
    }
}

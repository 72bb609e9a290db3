//! TCP and UDP to a permitted address, with each failure laid at the right door.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use net_text::catalogue;
use tokio::net::{TcpStream, UdpSocket};

use crate::Target;
use crate::fault::Fault;

/// Larger than any answer that a check asks for.
const MAX_DATAGRAM_BYTES: usize = 4096;

/// A port that may be sent to.
#[derive(Clone, Copy)]
pub struct Peer(SocketAddr);

impl fmt::Display for Peer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Peer {
    pub fn new(target: Target, port: u16) -> Peer {
        Peer(SocketAddr::new(target.address(), port))
    }

    /// Outside the policy, as in every name look-up: the machine's owner chose it, not a caller.
    pub(crate) fn system_name_server(address: IpAddr) -> Peer {
        Peer(SocketAddr::new(address, 53))
    }

    pub fn address(self) -> SocketAddr {
        self.0
    }

    /// The address of this machine that packets to it come from.
    pub fn source(self) -> Result<IpAddr, Fault> {
        let local = self.routed_socket()?.local_addr();
        Ok(local.map_err(|cause| self.blame(&cause))?.ip())
    }

    /// Gives an exchange its deadline, and times it.
    pub(crate) async fn within<T>(
        self,
        protocol: &str,
        timeout: Duration,
        exchange: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, Duration), Fault> {
        let started = Instant::now();
        match tokio::time::timeout(timeout, exchange).await {
            Ok(outcome) => Ok((outcome?, started.elapsed())),
            Err(_) => Err(Fault::Target(catalogue::no_answer(
                protocol,
                self,
                timeout.as_secs_f64(),
            ))),
        }
    }

    pub async fn connect(self) -> Result<TcpStream, Fault> {
        let stream = TcpStream::connect(self.0).await;
        let stream = stream.map_err(|cause| self.blame(&cause))?;
        // A closed local port connects to itself if the kernel happens to pick it as the source.
        if stream.local_addr().is_ok_and(|local| local == self.0) {
            return Err(self.blame(&ErrorKind::ConnectionRefused.into()));
        }
        // Otherwise a request that follows a TLS handshake waits for a delayed acknowledgement.
        let _ = stream.set_nodelay(true);
        Ok(stream)
    }

    /// Sends one datagram, and waits for the first that `read` takes as its answer.
    pub(crate) async fn ask<T>(
        self,
        request: &[u8],
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let socket = self.routed_socket()?;
        let exchange = async {
            socket.set_nonblocking(true)?;
            let socket = UdpSocket::from_std(socket)?;
            socket.send(request).await?;
            let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
            loop {
                let length = socket.recv(&mut buffer).await?;
                if let Some(answer) = read(&buffer[..length]) {
                    return Ok(answer);
                }
            }
        };
        exchange.await.map_err(|cause| self.blame(&cause))
    }

    /// Connecting a UDP socket sends nothing. It only consults this machine's routing table.
    fn routed_socket(self) -> Result<std::net::UdpSocket, Fault> {
        let socket = bind_for(self.0.ip())
            .map_err(|cause| Fault::local(catalogue::to_open_socket(self), &cause))?;
        socket
            .connect(self.0)
            .map_err(|cause| Fault::Monitor(catalogue::no_route_because(self.0.ip(), cause)))?;
        Ok(socket)
    }

    fn blame(self, cause: &io::Error) -> Fault {
        use ErrorKind::*;
        match cause.kind() {
            ConnectionRefused => Fault::Target(catalogue::connection_refused(self)),
            ConnectionReset | ConnectionAborted | TimedOut => {
                Fault::Target(catalogue::cannot_connect(self, cause))
            }
            // A router's ICMP error and a missing route on this machine give the same codes.
            HostUnreachable | NetworkUnreachable | PermissionDenied | InvalidInput => self
                .routed_socket()
                .err()
                .unwrap_or_else(|| Fault::Target(catalogue::peer_unreachable(self, cause))),
            _ => Fault::local(catalogue::to_connect(self), cause),
        }
    }
}

/// A UDP socket of the peer's family, on a free port.
pub(crate) fn bind_for(peer: IpAddr) -> io::Result<std::net::UdpSocket> {
    match peer {
        IpAddr::V4(_) => std::net::UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        IpAddr::V6(_) => std::net::UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }
}

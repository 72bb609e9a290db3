//! TCP and UDP to a permitted address, with each failure laid at the right door.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use tokio::net::{TcpStream, UdpSocket};

use crate::Target;
use crate::fault::{Fault, seconds};

/// A reason with these words tells of a failure, and also that the host answered.
pub const CONNECTION_REFUSED: &str = "refused the connection";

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
            Err(_) => Err(Fault::Target(format!(
                "no {protocol} answer from {self} in {}; check the host, the service and any \
                 firewall on the way, or raise the timeout",
                seconds(timeout)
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
        let any: IpAddr = match self.0 {
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = std::net::UdpSocket::bind((any, 0))
            .map_err(|cause| Fault::local(&format!("open a socket for {self}"), &cause))?;
        socket.connect(self.0).map_err(|cause| {
            Fault::Monitor(format!(
                "this machine has no route to {}: {cause}; check its interfaces and routing table",
                self.0.ip()
            ))
        })?;
        Ok(socket)
    }

    fn blame(self, cause: &io::Error) -> Fault {
        use ErrorKind::*;
        match cause.kind() {
            ConnectionRefused => Fault::Target(format!(
                "{self} {CONNECTION_REFUSED}; check that the service runs on that port"
            )),
            ConnectionReset | ConnectionAborted | TimedOut => {
                Fault::Target(format!("cannot connect to {self}: {cause}"))
            }
            // A router's ICMP error and a missing route on this machine give the same codes.
            HostUnreachable | NetworkUnreachable | PermissionDenied | InvalidInput => {
                self.routed_socket().err().unwrap_or_else(|| {
                    Fault::Target(format!(
                        "{self} is unreachable: {cause}; check the host and the path to it"
                    ))
                })
            }
            _ => Fault::local(&format!("connect to {self}"), cause),
        }
    }
}

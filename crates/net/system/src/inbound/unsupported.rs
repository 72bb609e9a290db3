//! Other systems keep their own size of receive buffer, do not tell its drops, and choose the
//! address that a reply leaves from.

use std::io;
use std::net::{SocketAddr, UdpSocket};

pub struct Backlog;

impl Backlog {
    pub fn of(_: &UdpSocket) -> io::Result<Backlog> {
        Ok(Backlog)
    }

    pub fn dropped(&self) -> u64 {
        0
    }
}

pub struct Responder(tokio::net::UdpSocket);

pub struct Origin {
    pub sender: SocketAddr,
}

impl Responder {
    pub fn new(socket: UdpSocket) -> io::Result<Responder> {
        socket.try_into().map(Responder)
    }

    pub async fn receive(&self, buffer: &mut [u8]) -> io::Result<(usize, Origin)> {
        let (length, sender) = self.0.recv_from(buffer).await?;
        Ok((length, Origin { sender }))
    }

    /// A reply that finds no room at once is lost, and its sender asks again.
    pub fn reply(&self, datagram: &[u8], to: &Origin) {
        self.0.try_send_to(datagram, to.sender).ok();
    }
}

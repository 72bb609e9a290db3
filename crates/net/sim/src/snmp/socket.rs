//! Carries an agent's datagrams.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use async_snmp::UDP_RECEIVE_BUFFER_SIZE;
use parking_lot::Mutex;
use tokio::net::UdpSocket;
use tokio::task::JoinSet;

use super::agent::{Agent, Reply};

/// Past this, a late reply is lost.
const MOST_DELAYED_REPLIES: usize = 1024;

pub(crate) async fn serve(socket: UdpSocket, agent: Arc<Mutex<Agent>>) {
    let socket = Arc::new(socket);
    let mut buffer = vec![0; UDP_RECEIVE_BUFFER_SIZE];
    let mut delayed = JoinSet::new();
    loop {
        let Ok((length, peer)) = socket.recv_from(&mut buffer).await else {
            continue;
        };
        let Some(reply) = agent.lock().receive(&buffer[..length]) else {
            continue;
        };
        while delayed.try_join_next().is_some() {}
        if reply.delay.is_zero() {
            send(&socket, &reply, peer).await;
        } else if delayed.len() < MOST_DELAYED_REPLIES {
            let socket = socket.clone();
            delayed.spawn(async move {
                tokio::time::sleep(reply.delay).await;
                send(&socket, &reply, peer).await;
            });
        }
    }
}

async fn send(own: &UdpSocket, reply: &Reply, peer: SocketAddr) {
    if let Err(error) = try_send(own, reply, peer).await {
        tracing::warn!("a simulated agent cannot reply to {peer}: {error}");
    }
}

async fn try_send(own: &UdpSocket, reply: &Reply, peer: SocketAddr) -> io::Result<()> {
    let other = if reply.from_other_address {
        Some(UdpSocket::bind((other_address(own.local_addr()?.ip()), 0)).await?)
    } else {
        None
    };
    for _ in 0..reply.copies {
        other
            .as_ref()
            .unwrap_or(own)
            .send_to(&reply.datagram, peer)
            .await?;
    }
    Ok(())
}

/// IPv6 has one loopback address, so there only the port differs.
fn other_address(own: IpAddr) -> IpAddr {
    match own {
        IpAddr::V4(Ipv4Addr::LOCALHOST) => Ipv4Addr::new(127, 0, 0, 2).into(),
        IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(_) => own,
    }
}

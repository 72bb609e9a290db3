//! TCP and HTTP services, which can be taken down and come back on the same port.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;

use crate::Error;

const MOST_CONNECTIONS: usize = 128;
const MOST_REQUEST_BYTES: u64 = 64 * 1024;
const CONNECTION_TIME: Duration = Duration::from_secs(10);
/// Accepting fails at once, again and again, while the process is out of descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub(crate) enum Protocol {
    Tcp { banner: String },
    Http { status: u16, body: String },
}

enum Socket {
    Listening(TcpListener),
    /// Bound, so that connections are refused and nobody else is given the port.
    Held(TcpSocket),
    Released,
}

pub(crate) struct Service {
    pub(crate) name: String,
    pub(crate) address: SocketAddr,
    protocol: Protocol,
    socket: Mutex<Socket>,
    changed: Notify,
}

fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

impl Service {
    /// The service begins down.
    pub(crate) fn new(
        name: String,
        address: SocketAddr,
        protocol: Protocol,
    ) -> Result<Service, Error> {
        let failed = |cause| Error::Listen { address, cause };
        let socket = bind(address).map_err(failed)?;
        let address = socket.local_addr().map_err(failed)?;
        Ok(Service {
            name,
            address,
            protocol,
            socket: Mutex::new(Socket::Held(socket)),
            changed: Notify::new(),
        })
    }

    pub(crate) fn set_up(&self, up: bool) -> Result<(), Error> {
        let listen = |held: TcpSocket| held.listen(MOST_CONNECTIONS as u32).map(Socket::Listening);
        let mut socket = self.socket.lock();
        let next = match (std::mem::replace(&mut *socket, Socket::Released), up) {
            (Socket::Held(held), true) => listen(held),
            (Socket::Released, true) => bind(self.address).and_then(listen),
            (Socket::Listening(listener), false) => {
                drop(listener);
                // A child process that is just starting may still have the old socket open.
                Ok(bind(self.address).map_or(Socket::Released, Socket::Held))
            }
            (unchanged, _) => Ok(unchanged),
        };
        *socket = next.map_err(|cause| Error::Listen {
            address: self.address,
            cause,
        })?;
        self.changed.notify_one();
        Ok(())
    }

    pub(crate) async fn serve(self: Arc<Service>) {
        let mut connections = JoinSet::new();
        loop {
            let accept = poll_fn(|context| match &*self.socket.lock() {
                Socket::Listening(listener) => listener.poll_accept(context),
                Socket::Held(_) | Socket::Released => Poll::Pending,
            });
            tokio::select! {
                accepted = accept, if connections.len() < MOST_CONNECTIONS => match accepted {
                    Ok((stream, _)) => {
                        connections.spawn(tokio::time::timeout(CONNECTION_TIME, self.clone().converse(stream)));
                    }
                    Err(_) => tokio::time::sleep(PAUSE_AFTER_ERROR).await,
                },
                Some(_) = connections.join_next() => {}
                () = self.changed.notified() => {}
            }
        }
    }

    async fn converse(self: Arc<Service>, mut stream: TcpStream) -> io::Result<()> {
        let (reader, mut writer) = stream.split();
        let mut reader = BufReader::new(reader.take(MOST_REQUEST_BYTES));
        match &self.protocol {
            Protocol::Tcp { banner } => writer.write_all(banner.as_bytes()).await?,
            Protocol::Http { status, body } => {
                let mut request = Vec::new();
                while !request.ends_with(b"\n\r\n") && !request.ends_with(b"\n\n") {
                    if reader.read_until(b'\n', &mut request).await? == 0 {
                        return Ok(());
                    }
                }
                let length = body.len();
                let body = if request.starts_with(b"HEAD ") {
                    ""
                } else {
                    body
                };
                let response = format!(
                    "HTTP/1.1 {status} \r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
                );
                writer.write_all(response.as_bytes()).await?;
                writer.shutdown().await?;
            }
        }
        // Closing with input unread would reset the connection.
        tokio::io::copy(&mut reader, &mut tokio::io::sink()).await?;
        Ok(())
    }
}

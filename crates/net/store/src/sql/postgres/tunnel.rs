//! A Unix socket for this process alone, whose connections lead to the server.
//!
//! sqlx takes neither a stream nor a verifier from its caller. Its own TLS always trusts the
//! system's roots and refuses the certificates that PostgreSQL's manual makes. So it speaks plainly
//! to this socket, and TCP and TLS are done here.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use net_system::ipc::{self, SocketDirectory};
use sqlx::postgres::PgSslMode;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, lookup_host};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::{Server, tls};

/// The SQLSTATE `sqlclient_unable_to_establish_sqlconnection`.
pub(super) const TLS_FAILED: &str = "08001";
/// The SQLSTATE `cannot_connect_now`, on which a pool tries again.
const UNREACHABLE: &str = "57P03";
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];
const BUFFER_BYTES: usize = 64 << 10;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(250);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}
type Upstream = BufReader<Box<dyn Stream>>;

pub(super) struct Tunnel {
    directory: SocketDirectory,
    accepting: JoinHandle<()>,
}

impl Tunnel {
    pub(super) fn to(server: Server) -> io::Result<Tunnel> {
        let directory = SocketDirectory::new()?;
        let name = format!(".s.PGSQL.{}", server.options.get_port());
        let listener = ipc::Listener::bind(directory.path().join(name))?;
        tls::warn_of_missing_roots(&server);
        Ok(Tunnel {
            directory,
            accepting: tokio::spawn(accept(listener, Arc::new(server))),
        })
    }

    pub(super) fn directory(&self) -> &Path {
        self.directory.path()
    }
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

pub(super) fn no_answer(limit: Duration) -> io::Error {
    io::Error::other(format!("it does not answer in {} s", limit.as_secs()))
}

async fn accept(listener: ipc::Listener, server: Arc<Server>) {
    loop {
        match listener.accept().await {
            // Another process would be lent this one's client certificate.
            Ok((client, _)) if ipc::peer_process(&client) == Some(std::process::id()) => {
                tokio::spawn(carry(client, Arc::clone(&server)));
            }
            Ok(_) => {}
            Err(_) => sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

/// sqlx learns of an error here when its connection closes.
async fn carry(mut client: ipc::Stream, server: Arc<Server>) -> io::Result<()> {
    let startup = read_counted(&mut client).await?;
    let limit = server.connect_timeout;
    let opened = timeout(limit, open(&server, &startup)).await;
    let upstream = match opened.unwrap_or_else(|_| Err(no_answer(limit).into())) {
        Ok(upstream) => upstream,
        Err(failure) => return client.write_all(&failure.error_response()).await,
    };
    let (from_server, mut to_server) = tokio::io::split(upstream);
    let (from_client, mut to_client) = client.split();
    let mut from_server = BufReader::with_capacity(BUFFER_BYTES, from_server);
    let mut from_client = BufReader::with_capacity(BUFFER_BYTES, from_client);
    // It ends with either side, since a silent server would never close its own.
    tokio::select! {
        biased;
        ended = tokio::io::copy_buf(&mut from_server, &mut to_client) => ended.map(drop),
        ended = tokio::io::copy_buf(&mut from_client, &mut to_server) => ended.map(drop),
    }
}

/// A message, or what follows its type, with the length that starts it.
async fn read_counted(input: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let length = input.read_u32().await?;
    let mut message = length.to_be_bytes().to_vec();
    message.resize((length as usize).clamp(4, BUFFER_BYTES), 0);
    input.read_exact(&mut message[4..]).await?;
    Ok(message)
}

#[derive(Clone, Copy, PartialEq)]
enum Encryption {
    Off,
    IfOffered,
    Required,
}

/// `allow` and `prefer` try the other way when the first is refused. They do not when it fails for
/// another reason, since libpq might then have encrypted the connection.
async fn open(server: &Server, startup: &[u8]) -> Result<Upstream, Failure> {
    let (first, second) = match server.mode {
        PgSslMode::Disable => (Encryption::Off, None),
        PgSslMode::Allow => (Encryption::Off, Some(Encryption::IfOffered)),
        PgSslMode::Prefer => (Encryption::IfOffered, Some(Encryption::Off)),
        _ => (Encryption::Required, None),
    };
    match (attempt(server, first, startup).await, second) {
        (Err(failure), Some(second)) if failure.is_refusal => {
            let outcome = attempt(server, second, startup).await;
            outcome.map_err(|next| failure.followed_by(next))
        }
        (outcome, _) => outcome,
    }
}

/// Returns a stream whose answer to `startup` has begun, and is no refusal.
async fn attempt(
    server: &Server,
    encryption: Encryption,
    startup: &[u8],
) -> Result<Upstream, Failure> {
    let mut tcp = dial(server).await?;
    tcp.set_nodelay(true)?;
    let is_offered = encryption != Encryption::Off && {
        tcp.write_all(&SSL_REQUEST).await?;
        tcp.read_u8().await? == b'S'
    };
    let stream: Box<dyn Stream> = if is_offered {
        Box::new(tls::handshake(server, tcp).await?)
    } else if encryption == Encryption::Required {
        return Err(Failure::of_tls("the server does not offer TLS"));
    } else {
        Box::new(tcp)
    };
    let mut stream = BufReader::new(stream);
    let answered = async {
        stream.write_all(startup).await?;
        stream.flush().await?;
        io::Result::Ok(stream.fill_buf().await?.first().copied())
    };
    match answered.await {
        Ok(Some(b'E')) => {
            stream.consume(1);
            Err(Failure::reported(&read_counted(&mut stream).await?[4..]))
        }
        Ok(_) => Ok(stream),
        // In TLS 1.3, a client's certificate is refused only after the handshake.
        Err(error) if is_offered => Err(tls::failure(error)),
        Err(error) => Err(error.into()),
    }
}

/// Each of the host's addresses gets its share of the time.
async fn dial(server: &Server) -> io::Result<TcpStream> {
    let port = server.options.get_port();
    let addresses: Vec<_> = match server.hostaddr {
        Some(address) => vec![(address, port).into()],
        None => lookup_host((server.host(), port)).await?.collect(),
    };
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in &addresses {
        let share = server.connect_timeout / addresses.len() as u32;
        let connected = timeout(share, TcpStream::connect(address)).await;
        outcome = connected.unwrap_or_else(|_| Err(no_answer(share)));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// A failure that reaches sqlx as if the server had sent it.
pub(super) struct Failure {
    pub(super) code: String,
    pub(super) message: String,
    pub(super) is_refusal: bool,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure {
            code: UNREACHABLE.to_owned(),
            message: error.to_string(),
            is_refusal: false,
        }
    }
}

impl Failure {
    pub(super) fn of_tls(message: impl ToString) -> Failure {
        Failure {
            code: TLS_FAILED.to_owned(),
            message: message.to_string(),
            is_refusal: false,
        }
    }

    fn reported(fields: &[u8]) -> Failure {
        let fields = String::from_utf8_lossy(fields);
        let field = |kind| {
            let found = fields.split('\0').find_map(|it| it.strip_prefix(kind));
            found.unwrap_or_default().to_owned()
        };
        Failure {
            code: field('C'),
            message: field('M'),
            is_refusal: field('C') != UNREACHABLE,
        }
    }

    fn followed_by(mut self, next: Failure) -> Failure {
        if next.message != self.message {
            self.message = format!("{}; then {}", self.message, next.message);
        }
        self
    }

    fn error_response(&self) -> Vec<u8> {
        let fields = format!("SFATAL\0VFATAL\0C{}\0M{}\0\0", self.code, self.message);
        let length = (fields.len() as u32 + 4).to_be_bytes();
        [b"E", &length[..], fields.as_bytes()].concat()
    }
}

//! Reaches a server and settles which HTTP it speaks, before any request is sent.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper::header::{HOST, HeaderValue};
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use tokio::sync::oneshot;
use tokio::time::{timeout, timeout_at};
use tokio_util::io::InspectReader;

use super::{Protocol, root_cause, tls};
use crate::address::Host;
use crate::{Address, CallError};

/// How long an address may take while another is left to try.
const PATIENCE: Duration = Duration::from_secs(2);
/// A stack trace in a trailer outgrows hyper's default of 16 KiB.
const MOST_HEADER_BYTES: u32 = 1 << 20;
const TLS_ALERT: u8 = 0x15;

pub(crate) struct Connection<'a> {
    pub(super) address: &'a Address,
    sender: Sender,
}

enum Sender {
    Http1(http1::SendRequest<Full<Bytes>>),
    Http2(http2::SendRequest<Full<Bytes>>),
}

/// What a server did instead of starting HTTP/2.
enum Refusal {
    Said(Vec<u8>),
    HungUp,
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

impl<'a> Connection<'a> {
    pub(crate) async fn open(
        address: &'a Address,
        protocol: Protocol,
        deadline: Instant,
    ) -> Result<Connection<'a>, CallError> {
        let mut is_accepted = false;
        let opening = async {
            let stream = dial(address).await?;
            is_accepted = true;
            match address.is_tls {
                true => over_tls(stream, address, protocol).await,
                false => in_plaintext(stream, address, protocol).await,
            }
        };
        let problem = match timeout_at(deadline.into(), opening).await {
            Ok(Ok(sender)) => return Ok(Connection { address, sender }),
            Ok(Err(problem)) => problem,
            Err(_) if is_accepted => format!(
                "{address} accepted the connection, but began no {} within the timeout",
                if address.is_tls { "TLS" } else { "HTTP" }
            ),
            Err(_) => format!("{address} could not be reached within the timeout"),
        };
        Err(CallError::Unreachable(problem))
    }

    pub(super) fn is_http2(&self) -> bool {
        matches!(self.sender, Sender::Http2(_))
    }

    pub(super) async fn send(
        &mut self,
        mut request: Request<Full<Bytes>>,
    ) -> hyper::Result<Response<Incoming>> {
        match &mut self.sender {
            Sender::Http2(sender) => sender.send_request(request).await,
            Sender::Http1(sender) => {
                // A whole URL in the request line would ask a proxy to pass it on.
                if let Some(path) = request.uri().path_and_query() {
                    *request.uri_mut() = path.clone().into();
                }
                let host = HeaderValue::try_from(self.address.authority());
                request.headers_mut().extend(host.map(|it| (HOST, it)));
                sender.send_request(request).await
            }
        }
    }
}

async fn dial(address: &Address) -> Result<TcpStream, String> {
    let at = |ip: IpAddr| SocketAddr::new(ip, address.port);
    let sockets = match &address.host {
        Host::Localhost => vec![
            at(Ipv4Addr::LOCALHOST.into()),
            at(Ipv6Addr::LOCALHOST.into()),
        ],
        Host::Ip(ip) => vec![at(*ip)],
        Host::Name(name) => (lookup_host((name.as_str(), address.port)).await)
            .map_err(|error| format!("The name {name} was not found: {error}"))?
            .collect(),
    };
    let mut first_error = None;
    for (tried, socket) in (1..).zip(&sockets) {
        let is_last = tried == sockets.len();
        let patience = if is_last { Duration::MAX } else { PATIENCE };
        let connected = timeout(patience, TcpStream::connect(socket)).await;
        let connected = connected.unwrap_or_else(|elapsed| Err(elapsed.into()));
        match connected.and_then(|stream| stream.set_nodelay(true).map(|()| stream)) {
            Ok(stream) => return Ok(stream),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Err(match first_error {
        Some(error) if error.kind() == ErrorKind::ConnectionRefused => {
            format!("{address} refused the connection; start the server, or check its port")
        }
        Some(error) => format!("{address} cannot be reached: {error}"),
        None => format!("The name {} has no address", address.host),
    })
}

async fn over_tls(
    stream: TcpStream,
    address: &Address,
    protocol: Protocol,
) -> Result<Sender, String> {
    let stream = tls::connect(stream, address).await?;
    if protocol != Protocol::Grpc && stream.get_ref().1.alpn_protocol() != Some(b"h2") {
        return start_http1(stream).await;
    }
    let started = start_http2(stream).await;
    started.map_err(|refusal| match refusal {
        Refusal::Said(greeting) => not_http2(address, &greeting),
        Refusal::HungUp => format!(
            "{address} hung up after the TLS handshake; it may want a client certificate, which cannot be given"
        ),
    })
}

/// Nothing announces HTTP/2 in plaintext, and servers of Connect and gRPC-Web may speak either
/// version alone. So HTTP/2 is offered first, with no request behind it.
async fn in_plaintext(
    stream: TcpStream,
    address: &Address,
    protocol: Protocol,
) -> Result<Sender, String> {
    let peer = stream.peer_addr().map_err(|error| error.to_string());
    let refusal = match start_http2(stream).await {
        Ok(sender) => return Ok(sender),
        Err(refusal) => refusal,
    };
    let peer = peer?;
    let is_tls = match &refusal {
        // nginx and Go answer plaintext on a TLS port with a page that says so.
        Refusal::Said(greeting) => {
            greeting[0] == TLS_ALERT || String::from_utf8_lossy(greeting).contains(" HTTPS ")
        }
        Refusal::HungUp => timeout(PATIENCE, tls::is_spoken_at(peer)).await == Ok(true),
    };
    match refusal {
        _ if is_tls => Err(format!("{address} speaks TLS; call https://{address}")),
        Refusal::Said(greeting) if protocol == Protocol::Grpc || !is_http1(&greeting) => {
            Err(not_http2(address, &greeting))
        }
        Refusal::HungUp if protocol == Protocol::Grpc => Err(format!(
            "{address} hung up without a word, so it may be no gRPC server; check the port, or try protocol connect"
        )),
        _ => match TcpStream::connect(peer).await {
            Ok(stream) => start_http1(stream).await,
            Err(error) => Err(format!("{address} cannot be reached: {error}")),
        },
    }
}

/// Some servers answer a version that they do not know with a bare page.
fn is_http1(greeting: &[u8]) -> bool {
    greeting.starts_with(b"HTTP/") || greeting.starts_with(b"<")
}

fn not_http2(address: &Address, greeting: &[u8]) -> String {
    match is_http1(greeting) {
        true => format!(
            "{address} speaks HTTP/1, and gRPC needs HTTP/2; check the port, or try protocol connect or grpc-web"
        ),
        false => format!("{address} does not speak HTTP; check the port"),
    }
}

async fn start_http1(stream: impl Stream) -> Result<Sender, String> {
    let handshake = http1::handshake(TokioIo::new(stream)).await;
    let (sender, connection) = handshake.map_err(|error| root_cause(&error))?;
    tokio::spawn(connection);
    Ok(Sender::Http1(sender))
}

/// Waits for the server's first bytes, which hyper would not.
async fn start_http2(stream: impl Stream) -> Result<Sender, Refusal> {
    let (greet, greeting) = oneshot::channel();
    let mut greet = Some(greet);
    let stream = InspectReader::new(stream, move |bytes: &[u8]| {
        if let Some(greet) = greet.take() {
            let _ = greet.send(bytes.to_vec());
        }
    });
    let mut builder = http2::Builder::new(TokioExecutor::new());
    builder.max_header_list_size(MOST_HEADER_BYTES);
    let handshake = builder.handshake(TokioIo::new(stream)).await;
    let (sender, connection) = handshake.map_err(|_| Refusal::HungUp)?;
    tokio::spawn(connection);
    let greeting = greeting.await.unwrap_or_default();
    match greeting.first() {
        // A SETTINGS frame begins with the high byte of its length.
        Some(0) => Ok(Sender::Http2(sender)),
        Some(_) => Err(Refusal::Said(greeting)),
        None => Err(Refusal::HungUp),
    }
}

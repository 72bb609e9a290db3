//! A bare HTTP/1.1 client, so that a test decides every byte of a request.

use std::net::SocketAddr;

use mcp_kit::testing::Outcome;
use mcp_kit::{AccessSettings, HttpTransports, Listener, Server};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::or_hang;

pub(crate) fn any_port() -> SocketAddr {
    SocketAddr::from(([127, 0, 0, 1], 0))
}

pub(crate) async fn listen(server: &Server) -> Listener {
    listen_with(server, &AccessSettings::default()).await
}

pub(crate) async fn listen_with(server: &Server, access: &AccessSettings) -> Listener {
    server
        .listen(any_port(), HttpTransports::All, access)
        .await
        .unwrap()
        .unwrap()
}

pub(crate) struct Request {
    line: String,
    headers: Vec<(&'static str, String)>,
    body: String,
}

pub(crate) fn get(path: &str) -> Request {
    Request {
        line: format!("GET {path} HTTP/1.1"),
        headers: vec![("Host", "localhost".into()), ("Connection", "close".into())],
        body: String::new(),
    }
}

pub(crate) fn post(path: &str, body: impl ToString) -> Request {
    let body = body.to_string();
    let length = body.len().to_string();
    Request {
        line: format!("POST {path} HTTP/1.1"),
        body,
        ..get(path)
    }
    .header("Content-Type", "application/json")
    .header("Accept", "application/json, text/event-stream")
    .header("Content-Length", &length)
}

impl Request {
    pub(crate) fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(existing, _)| *existing != name);
        self
    }

    pub(crate) fn header(self, name: &'static str, value: &str) -> Self {
        let mut request = self.without(name);
        request.headers.push((name, value.to_owned()));
        request
    }

    pub(crate) fn chunked(mut self) -> Self {
        self.body = format!("{:x}\r\n{}\r\n0\r\n\r\n", self.body.len(), self.body);
        self.without("Content-Length")
            .header("Transfer-Encoding", "chunked")
    }

    pub(crate) async fn write(self, stream: &mut (impl AsyncWrite + Unpin)) {
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"));
        let bytes = format!(
            "{}\r\n{}\r\n{}",
            self.line,
            headers.collect::<String>(),
            self.body
        );
        stream.write_all(bytes.as_bytes()).await.unwrap();
        stream.flush().await.unwrap();
    }

    /// Sends it and leaves the response unread.
    pub(crate) async fn start(self, address: SocketAddr) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        self.write(&mut stream).await;
        stream
    }

    pub(crate) async fn send(self, address: SocketAddr) -> Response<TcpStream> {
        Response::read(self.start(address).await).await
    }
}

pub(crate) struct Response<S> {
    pub(crate) status: u16,
    /// The status line and the headers, in lower case.
    pub(crate) head: String,
    stream: BufReader<S>,
    unread: String,
}

impl<S: AsyncRead + Unpin> Response<S> {
    pub(crate) async fn read(stream: S) -> Self {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(
                or_hang(stream.read_line(&mut head)).await.unwrap(),
                0,
                "no response"
            );
        }
        Self {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.to_lowercase(),
            stream,
            unread: String::new(),
        }
    }

    pub(crate) async fn text(mut self) -> String {
        let length = self
            .head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap().parse().unwrap()];
        or_hang(self.stream.read_exact(&mut body)).await.unwrap();
        String::from_utf8(body).unwrap()
    }

    pub(crate) async fn json(self) -> Value {
        serde_json::from_str(&self.text().await).unwrap()
    }

    pub(crate) async fn outcome(self) -> Outcome {
        Outcome::of(&self.json().await)
    }

    /// The lines of the next server-sent event, or `None` at the stream's proper end.
    pub(crate) async fn event(&mut self) -> Option<String> {
        while !self.unread.contains("\n\n") {
            let mut length = String::new();
            or_hang(self.stream.read_line(&mut length)).await.unwrap();
            let length = usize::from_str_radix(length.trim(), 16).unwrap();
            if length == 0 {
                return None;
            }
            let mut chunk = vec![0; length + "\r\n".len()];
            self.stream.read_exact(&mut chunk).await.unwrap();
            self.unread
                .push_str(str::from_utf8(&chunk[..length]).unwrap());
        }
        let (event, rest) = self.unread.split_once("\n\n").unwrap();
        let event = event.to_owned();
        self.unread = rest.to_owned();
        Some(event)
    }

    /// The next event that carries a JSON-RPC message.
    pub(crate) async fn message(&mut self) -> Option<Value> {
        loop {
            if let Some((_, data)) = self.event().await?.split_once("data: ") {
                return Some(serde_json::from_str(data).unwrap());
            }
        }
    }
}

/// A client of the HTTP+SSE transport.
pub(crate) struct SseClient {
    address: SocketAddr,
    pub(crate) endpoint: String,
    pub(crate) stream: Response<TcpStream>,
}

impl SseClient {
    pub(crate) async fn connect(address: SocketAddr) -> Self {
        let mut stream = get("/sse").send(address).await;
        assert_eq!(stream.status, 200);
        let event = stream.event().await.unwrap();
        let endpoint = event
            .strip_prefix("event: endpoint\ndata: ")
            .unwrap()
            .to_owned();
        Self {
            address,
            endpoint,
            stream,
        }
    }

    pub(crate) async fn send(&self, message: impl ToString) {
        assert_eq!(
            post(&self.endpoint, message)
                .send(self.address)
                .await
                .status,
            202
        );
    }

    pub(crate) async fn ask(&mut self, message: impl ToString) -> Value {
        self.send(message).await;
        self.stream.message().await.unwrap()
    }
}

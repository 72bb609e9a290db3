//! Reads the HTTP response of a call. Only a status from the server can be `OK`.

use bytes::{Bytes, BytesMut};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderName};
use hyper::http::response::Parts;
use hyper::{HeaderMap, Response, StatusCode};
use proto_payload::frame::{CONNECT_END_STREAM, GRPC_WEB_TRAILERS};

use super::frames::{Frame, Frames, decompress};
use super::{Exchange, Fault, Protocol, Received};
use crate::Code;
use crate::status::{Status, web_trailers};

const MOST_PAGE_BYTES: usize = 1 << 20;

pub(super) async fn read(
    exchange: &Exchange<'_>,
    response: Response<Incoming>,
    received: &mut Received,
) -> Result<Status, Fault> {
    let (head, body) = response.into_parts();
    let is_rpc = head.status == StatusCode::OK
        && media_type(&head.headers).trim_end_matches("+proto")
            == exchange.dialect().content_type.trim_end_matches("+proto");
    // A call that fails at once has its status in the headers, also from a proxy.
    let early = Status::of_grpc(&head.headers).filter(|_| exchange.protocol != Protocol::Connect);
    match early {
        Some(status) if status.code != Code::OK && head.status != 415 => {
            received.note(&head.headers);
            Ok(status)
        }
        _ if !is_rpc => error_page(exchange, &head, body, received).await,
        _ if exchange.is_framed() => {
            received.note(&head.headers);
            match (frames(exchange, &head, body, received).await?, early) {
                (Some(status), _) => Ok(status),
                (None, Some(status))
                    if received.messages.is_empty() || exchange.protocol == Protocol::GrpcWeb =>
                {
                    Ok(status)
                }
                (None, _) => Err(Fault::malformed(
                    "the reply ended without its status; a proxy may have cut it or dropped the trailers",
                )),
            }
        }
        _ => {
            received.note(&without_trailer_prefix(&head.headers));
            let message = whole_body(&head, body, exchange.limits.bytes).await?;
            received.messages.push(message);
            Ok(Status::OK)
        }
    }
}

impl Received {
    fn note(&mut self, metadata: &HeaderMap) {
        for (name, value) in metadata {
            // A map holds 32,768 names, far more than an answer shows.
            let _ = self.metadata.try_append(name, value.clone());
        }
    }

    fn note_trailers(&mut self, trailers: &HeaderMap) -> Option<Status> {
        self.note(trailers);
        Status::of_grpc(trailers)
    }
}

/// `None` if the body ends with no status.
async fn frames(
    exchange: &Exchange<'_>,
    head: &Parts,
    mut body: Incoming,
    received: &mut Received,
) -> Result<Option<Status>, Fault> {
    let Exchange {
        protocol, limits, ..
    } = *exchange;
    let mut frames = Frames {
        buffer: BytesMut::new(),
        encoding: head.headers.get(exchange.dialect().encoding),
        status_flag: match protocol {
            Protocol::Grpc => None,
            Protocol::Connect => Some(CONNECT_END_STREAM),
            Protocol::GrpcWeb => Some(GRPC_WEB_TRAILERS),
        },
    };
    let mut status = None;
    while let Some(part) = body.frame().await {
        let part = part.map_err(|error| Fault::lost(&error))?;
        if let Some(trailers) = part.trailers_ref() {
            status = received.note_trailers(trailers);
            break;
        }
        frames.buffer.extend(part.into_data());
        while let Some(frame) = frames.next(limits.bytes - received.bytes)? {
            match frame {
                Frame::Message(_) if received.messages.len() == limits.messages => {
                    return Err(Fault::TooManyMessages);
                }
                Frame::Message(message) => {
                    received.bytes += message.len();
                    received.messages.push(message);
                }
                Frame::Status(end) if protocol == Protocol::Connect => {
                    return Ok(Status::of_end_stream(&end, &mut received.metadata));
                }
                Frame::Status(end) => return Ok(received.note_trailers(&web_trailers(&end))),
            }
        }
    }
    let has_failed = status.as_ref().is_some_and(|it| it.code != Code::OK);
    match frames.buffer.is_empty() || has_failed {
        true => Ok(status),
        false => Err(Fault::malformed("the reply ended inside a message")),
    }
}

async fn whole_body(head: &Parts, body: Incoming, room: usize) -> Result<Bytes, Fault> {
    let bytes = match Limited::new(body, room).collect().await {
        Ok(collected) => collected.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return Err(Fault::TooManyBytes),
        Err(error) => return Err(Fault::lost(&*error)),
    };
    // hyper takes a stream that is reset without an error for a whole one.
    let stated = head.headers.get(CONTENT_LENGTH);
    if stated.and_then(|it| it.to_str().ok()?.parse().ok()) > Some(bytes.len()) {
        return Err(Fault::malformed("the reply ended inside a message"));
    }
    decompress(bytes, head.headers.get(CONTENT_ENCODING), room)
}

/// Reads what is not a stream of responses: Connect's error, or else something foreign.
async fn error_page(
    exchange: &Exchange<'_>,
    head: &Parts,
    body: Incoming,
    received: &mut Received,
) -> Result<Status, Fault> {
    let (http, media) = (head.status, media_type(&head.headers));
    let is_text = media.is_empty() || media.starts_with("text/") || media.ends_with("json");
    let page = match is_text && media != "text/event-stream" {
        true => (whole_body(head, body, MOST_PAGE_BYTES).await).unwrap_or_default(),
        false => Bytes::new(),
    };
    if exchange.protocol == Protocol::Connect
        && http != StatusCode::OK
        && let Ok(error) = serde_json::from_slice(&page)
        && let Some(status) = Status::of_connect(&error)
    {
        received.note(&without_trailer_prefix(&head.headers));
        return Ok(status);
    }
    let protocol = exchange.protocol.name();
    let is_grpc = head.headers.contains_key("grpc-status") || media.starts_with("application/grpc");
    let remedy = match http.as_u16() {
        300..=399 => "a redirect is never followed",
        401 | 403 => "check the credentials in the headers",
        _ if is_grpc && media.contains("web") => "try protocol grpc-web",
        _ if is_grpc && exchange.protocol != Protocol::Grpc => "try protocol grpc",
        415 => "try another protocol",
        404 => "it lacks this RPC, or serves it under another path or protocol",
        505 => "this RPC needs HTTP/2",
        500.. => "a proxy may have lost the reply, so the call may have run",
        _ => "check the port and the protocol",
    };
    let what = match media.as_str() {
        "text/html" => " and a web page",
        _ => "",
    };
    let words = match Status::of_grpc(&head.headers) {
        Some(status) => status.message,
        None => gist(&String::from_utf8_lossy(&page)),
    };
    Err(Fault::Foreign {
        code: Code::of_http(http),
        problem: format!("the server answered with HTTP {http}{what}, not in {protocol}; {remedy}"),
        quoted: words,
    })
}

/// A page's title, or else all its text, on one line.
fn gist(page: &str) -> String {
    let title = page.split_once("<title>").map(|(_, rest)| rest);
    let title = title.and_then(|it| it.split('<').next());
    let words: Vec<_> = title.unwrap_or(page).split_whitespace().collect();
    words.join(" ")
}

fn media_type(headers: &HeaderMap) -> String {
    let text = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let media = text.unwrap_or_default().split(';').next();
    media.unwrap_or_default().trim().to_ascii_lowercase()
}

/// A unary Connect reply sends its trailers as headers with this prefix.
fn without_trailer_prefix(headers: &HeaderMap) -> HeaderMap {
    let plain = |name: &HeaderName| name.as_str().strip_prefix("trailer-")?.parse().ok();
    let renamed = headers.iter().map(|(name, value)| {
        let name: HeaderName = plain(name).unwrap_or_else(|| name.clone());
        (name, value.clone())
    });
    renamed.collect()
}

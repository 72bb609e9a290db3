//! The HTTP request of a call.

use std::io::Read;
use std::time::Instant;

use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use http_body_util::Full;
use hyper::Request;
use hyper::header::{HeaderValue, USER_AGENT};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use proto_payload::frame::push_frame;

use super::{Limits, Protocol};
use crate::{Address, Headers};

const AGENT: &str = concat!("protobuf-mcp/", env!("CARGO_PKG_VERSION"));
const NOT_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_');
/// `grpc-timeout` has at most eight digits.
const MOST_MILLISECONDS: u128 = 99_999_999;

pub(crate) struct Exchange<'a> {
    pub(crate) protocol: Protocol,
    pub(crate) service: &'a str,
    pub(crate) method: &'a str,
    /// Whether neither side streams.
    pub(crate) is_unary: bool,
    pub(crate) headers: &'a Headers,
    pub(crate) messages: &'a [Vec<u8>],
    pub(crate) limits: Limits,
}

/// The words in which the protocols differ.
pub(super) struct Dialect {
    pub(super) content_type: &'static str,
    pub(super) encoding: &'static str,
    accept_encoding: &'static str,
    marker: (&'static str, &'static str),
}

const GRPC: Dialect = Dialect {
    content_type: "application/grpc",
    encoding: "grpc-encoding",
    accept_encoding: "grpc-accept-encoding",
    marker: ("te", "trailers"),
};
const GRPC_WEB: Dialect = Dialect {
    content_type: "application/grpc-web+proto",
    marker: ("x-grpc-web", "1"),
    ..GRPC
};
const CONNECT_STREAM: Dialect = Dialect {
    content_type: "application/connect+proto",
    encoding: "connect-content-encoding",
    accept_encoding: "connect-accept-encoding",
    marker: ("connect-protocol-version", "1"),
};
const CONNECT_UNARY: Dialect = Dialect {
    content_type: "application/proto",
    encoding: "content-encoding",
    accept_encoding: "accept-encoding",
    ..CONNECT_STREAM
};

impl Exchange<'_> {
    /// Connect sends a unary call as a bare body.
    pub(super) fn is_framed(&self) -> bool {
        self.protocol != Protocol::Connect || !self.is_unary
    }

    pub(super) fn dialect(&self) -> Dialect {
        match self.protocol {
            Protocol::Grpc => GRPC,
            Protocol::GrpcWeb => GRPC_WEB,
            Protocol::Connect if self.is_unary => CONNECT_UNARY,
            Protocol::Connect => CONNECT_STREAM,
        }
    }

    pub(super) fn request(&self, address: &Address) -> Request<Full<Bytes>> {
        let (dialect, body) = (self.dialect(), self.body());
        let scheme = if address.is_tls { "https" } else { "http" };
        let (authority, prefix) = (address.authority(), &address.prefix);
        let left = (self.limits.deadline).saturating_duration_since(Instant::now());
        let milliseconds = (left.as_millis() + 1).min(MOST_MILLISECONDS);
        let (timeout, unit) = match self.protocol {
            Protocol::Connect => ("connect-timeout-ms", ""),
            _ => ("grpc-timeout", "m"),
        };
        let [service, method] =
            [self.service, self.method].map(|it| utf8_percent_encode(it, NOT_IN_NAME));
        let mut request =
            Request::post(format!("{scheme}://{authority}{prefix}/{service}/{method}"))
                .header(dialect.marker.0, dialect.marker.1)
                .header(timeout, format!("{milliseconds}{unit}"))
                .header("content-type", dialect.content_type)
                .header(dialect.accept_encoding, "gzip");
        if self.headers.wants_gzip {
            request = request.header(dialect.encoding, "gzip");
        }
        let mut request = request
            .body(body.into())
            .expect("the address was checked, and the names are escaped");
        let headers = request.headers_mut();
        headers.insert(USER_AGENT, HeaderValue::from_static(AGENT));
        headers.extend(self.headers.metadata.clone());
        request
    }

    fn body(&self) -> Vec<u8> {
        let mut body = Vec::new();
        for message in self.messages {
            let compressed = self.headers.wants_gzip.then(|| gzip(message));
            let bytes = compressed.as_ref().unwrap_or(message);
            match self.is_framed() {
                true => push_frame(bytes, compressed.is_some(), &mut body),
                false => body.extend(bytes),
            }
        }
        body
    }
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(plain, Compression::fast())
        .read_to_end(&mut compressed)
        .expect("memory can be read");
    compressed
}

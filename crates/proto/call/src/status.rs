//! How a server says that a call has ended, in each protocol.

use std::fmt;

use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, StatusCode};
use percent_encoding::percent_decode;
use proto_payload::frame::trailer_lines;
use proto_payload::from_base64;
use serde_json::Value;

const NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

/// A gRPC status code. It is shown by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub(crate) usize);

impl Code {
    pub const OK: Code = Code(0);
    pub(crate) const CANCELLED: Code = Code(1);
    pub(crate) const UNKNOWN: Code = Code(2);
    pub const DEADLINE_EXCEEDED: Code = Code(4);
    pub(crate) const NOT_FOUND: Code = Code(5);
    const PERMISSION_DENIED: Code = Code(7);
    pub(crate) const RESOURCE_EXHAUSTED: Code = Code(8);
    pub(crate) const UNIMPLEMENTED: Code = Code(12);
    pub(crate) const INTERNAL: Code = Code(13);
    pub const UNAVAILABLE: Code = Code(14);
    const UNAUTHENTICATED: Code = Code(16);

    /// gRPC and Connect give the same table for a reply that has no status of its own.
    pub(crate) fn of_http(status: StatusCode) -> Code {
        match status.as_u16() {
            400 => Code::INTERNAL,
            401 => Code::UNAUTHENTICATED,
            403 => Code::PERMISSION_DENIED,
            404 => Code::UNIMPLEMENTED,
            429 | 502..=504 => Code::UNAVAILABLE,
            _ => Code::UNKNOWN,
        }
    }

    /// Connect has no name for success, so an error can never be read as one.
    fn of_connect(name: &str) -> Option<Code> {
        let name = name.replace("canceled", "cancelled").to_ascii_uppercase();
        let code = NAMES.iter().position(|it| *it == name).map(Code);
        code.filter(|it| *it != Code::OK)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES.get(self.0).unwrap_or(&"UNKNOWN"))
    }
}

pub(crate) struct Status {
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) details: Vec<Detail>,
}

/// The bytes are in base64, as they arrived.
pub(crate) enum Detail {
    /// gRPC sends a `google.rpc.Status` that holds them all.
    Status(String),
    Any {
        name: String,
        value: String,
    },
}

impl Detail {
    pub(crate) fn bytes(&self) -> Option<Vec<u8>> {
        let (Detail::Status(value) | Detail::Any { value, .. }) = self;
        from_base64(value).ok()
    }
}

impl Status {
    pub(crate) const OK: Status = Status {
        code: Code::OK,
        message: String::new(),
        details: Vec::new(),
    };

    pub(crate) fn of_grpc(trailers: &HeaderMap) -> Option<Status> {
        let text = |name| {
            let bytes = percent_decode(trailers.get(name)?.as_bytes());
            Some(bytes.decode_utf8_lossy().into_owned())
        };
        let details = text("grpc-status-details-bin").map(Detail::Status);
        Some(Status {
            code: text("grpc-status")?.parse().map_or(Code::UNKNOWN, Code),
            message: text("grpc-message").unwrap_or_default(),
            details: details.into_iter().collect(),
        })
    }

    /// `None` if `error` has no code of Connect's.
    pub(crate) fn of_connect(error: &Value) -> Option<Status> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let details = error["details"].as_array().into_iter().flatten();
        let detail = |it: &Value| Detail::Any {
            name: text(&it["type"]),
            value: text(&it["value"]),
        };
        Some(Status {
            code: Code::of_connect(error["code"].as_str()?)?,
            message: text(&error["message"]),
            details: details.map(detail).collect(),
        })
    }

    /// Reads the last frame of a Connect stream, and adds its metadata to `metadata`.
    pub(crate) fn of_end_stream(frame: &[u8], metadata: &mut HeaderMap) -> Option<Status> {
        let end = serde_json::from_slice(frame)
            .ok()
            .filter(Value::is_object)?;
        for (name, values) in end["metadata"].as_object().into_iter().flatten() {
            let values = values.as_array().into_iter().flatten();
            for value in values.filter_map(Value::as_str) {
                append(metadata, name, value);
            }
        }
        Some(match &end["error"] {
            Value::Null => Status::OK,
            error => Status::of_connect(error).unwrap_or_else(|| Status {
                code: Code::UNKNOWN,
                message: error.to_string(),
                details: Vec::new(),
            }),
        })
    }
}

/// The last frame of a gRPC-Web reply.
pub(crate) fn web_trailers(frame: &[u8]) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    for (name, value) in trailer_lines(&String::from_utf8_lossy(frame)) {
        append(&mut trailers, name, value);
    }
    trailers
}

fn append(headers: &mut HeaderMap, name: &str, value: &str) {
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        // A map holds 32,768 names, far more than an answer shows.
        let _ = headers.try_append(name, value);
    }
}

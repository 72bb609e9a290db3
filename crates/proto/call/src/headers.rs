//! The metadata of a request and of its reply.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use proto_payload::from_base64;
use serde_json::{Map, Value};

use crate::CallError;

const MOST_HEADERS: usize = 100;
const MOST_BYTES: usize = 64 << 10;

/// The headers that HTTP or an RPC protocol uses for itself.
const TRANSPORT: [&str; 22] = [
    "accept-encoding",
    "connect-accept-encoding",
    "connect-content-encoding",
    "connect-protocol-version",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "date",
    "grpc-accept-encoding",
    "grpc-encoding",
    "grpc-message",
    "grpc-status",
    "grpc-status-details-bin",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "vary",
];

/// What a caller asks to send. It has no `Debug`, so that no log can show it.
#[derive(Default)]
pub struct Headers {
    pub(crate) metadata: HeaderMap,
    pub(crate) wants_gzip: bool,
    timeout: Option<Duration>,
}

impl Headers {
    /// Each line is `name: value`. An error gives only the line's number, since any part of a
    /// malformed line may be the secret.
    pub fn parse(lines: &[String]) -> Result<Headers, CallError> {
        if lines.len() > MOST_HEADERS || lines.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            let problem = format!("give at most {MOST_HEADERS}, of {MOST_BYTES} bytes in all");
            return Err(CallError::argument("headers", problem));
        }
        let mut headers = Headers::default();
        for (number, line) in (1..).zip(lines) {
            let fault = |it| CallError::argument("headers", format!("header {number} {it}"));
            headers.add(line).map_err(fault)?;
        }
        Ok(headers)
    }

    /// What `grpc-timeout` or `connect-timeout-ms` asks for.
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    fn add(&mut self, line: &str) -> Result<(), &'static str> {
        let (name, value) = line.split_once(':').ok_or("is not `name: value`")?;
        let name = HeaderName::try_from(name.trim()).map_err(|_| "has no valid name")?;
        let value = value.trim();
        if value.contains(char::is_control) {
            return Err("has a line break or another control character");
        }
        let value = match name.as_str() {
            "grpc-timeout" => {
                self.timeout = Some(grpc_timeout(value).ok_or("is no timeout such as 5S or 250m")?);
                return Ok(());
            }
            "connect-timeout-ms" => {
                let milliseconds: u32 = value.parse().map_err(|_| "is no whole number")?;
                self.timeout = Some(Duration::from_millis(milliseconds.into()));
                return Ok(());
            }
            "grpc-encoding" | "content-encoding" | "connect-content-encoding" => {
                self.wants_gzip = value == "gzip";
                let is_known = self.wants_gzip || value == "identity";
                return is_known.then_some(()).ok_or("can only ask for gzip");
            }
            name if TRANSPORT.contains(&name) => {
                return Err("is set by the protocol; leave it out");
            }
            name if name.ends_with("-bin") => {
                let bytes = from_base64(value).map_err(|_| "ends in -bin, so give it in base64")?;
                STANDARD_NO_PAD.encode(bytes)
            }
            _ if !value.is_ascii() => {
                return Err("is not ASCII; give it in base64, under a name that ends in -bin");
            }
            _ => value.to_owned(),
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| "has no valid value")?;
        value.set_sensitive(true);
        self.metadata.append(name, value);
        Ok(())
    }
}

fn grpc_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

/// What the application put in a reply's headers and trailers. A repeated name has its values
/// joined by commas, which HTTP defines to mean the same.
pub(crate) fn shown(metadata: &HeaderMap) -> Map<String, Value> {
    let names = metadata.keys().map(HeaderName::as_str);
    names
        .filter(|name| !TRANSPORT.contains(name) && !name.starts_with("access-control-"))
        .map(|name| {
            let values = metadata.get_all(name).iter();
            let values: Vec<_> = values
                .map(|it| String::from_utf8_lossy(it.as_bytes()))
                .collect();
            (name.to_owned(), values.join(", ").into())
        })
        .collect()
}

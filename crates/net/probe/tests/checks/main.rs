//! Parsing, and the faults that real servers do not show on demand. `tests/network` has the rest.

mod access;
mod dns;
mod http;
mod ntp;
mod parsing;
mod support;
mod tcp;
mod tls;

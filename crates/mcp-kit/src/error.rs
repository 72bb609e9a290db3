//! Why a server could not start or go on.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::settings::MIN_RESULT_BYTES;

/// A fault of the settings or the environment. Each message is complete, cause included.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("--toolsets: there is no toolset `{name}`; choose from {}", valid.join(", "))]
    UnknownToolset {
        name: String,
        valid: Vec<&'static str>,
    },
    #[error(
        "--max-result-bytes {0} is too small; give at least {MIN_RESULT_BYTES}, or 0 for no limit"
    )]
    ResultLimitTooSmall(usize),
    #[error("tool `{tool}` is declared wrongly: {problem}")]
    Declaration { tool: &'static str, problem: String },
    #[error(
        "refusing to listen on {0} without a token, since other machines could connect; \
         give --token-file, or --no-auth to accept that"
    )]
    Unprotected(SocketAddr),
    #[error(
        "cannot listen on {0}: it is a broadcast or multicast address, which no client can connect to; \
         give an address of this machine"
    )]
    NotUnicast(SocketAddr),
    #[error("cannot use {flag} {}: {problem}", path.display())]
    File {
        flag: &'static str,
        path: PathBuf,
        problem: String,
    },
    #[error("--tls-cert and --tls-key must be given together")]
    IncompleteTls,
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        address: SocketAddr,
        cause: io::Error,
    },
    #[error("cannot {action}: {cause}")]
    Io {
        action: &'static str,
        cause: io::Error,
    },
}

impl ServeError {
    pub(crate) fn file(
        flag: &'static str,
        path: impl Into<PathBuf>,
        problem: impl ToString,
    ) -> Self {
        Self::File {
            flag,
            path: path.into(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn io(action: &'static str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action, cause }
    }
}

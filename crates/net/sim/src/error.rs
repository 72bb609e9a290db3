use std::io;
use std::net::SocketAddr;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line} of the scenario: {problem}")]
    Syntax { line: usize, problem: String },
    #[error("simulated device `{device}`: {problem}")]
    Device { device: String, problem: String },
    #[error("cannot listen on {address} for a simulated device: {cause}")]
    Listen {
        address: SocketAddr,
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn device(device: &str, problem: impl Into<String>) -> Error {
        Error::Device {
            device: device.to_owned(),
            problem: problem.into(),
        }
    }
}

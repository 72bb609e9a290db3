//! Why a try measured nothing, and on which side the cause lies.

use std::io;
use std::time::Duration;

use net_model::{Measurement, Values, Verdict};

use crate::icmp::PingError;
use crate::{ResolveError, TargetError};

/// ENFILE and EMFILE, for which `ErrorKind` has no name.
const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];

pub(crate) const RAISE_DESCRIPTOR_LIMIT: &str =
    "raise its limit on open files (`ulimit -n`, or LimitNOFILE for a service)";

#[derive(Debug)]
pub enum Fault {
    /// The target gave no usable answer.
    Target(String),
    /// This machine could not ask, so nothing is known of the target.
    Monitor(String),
}

impl Fault {
    /// `action` completes "this machine could not".
    pub(crate) fn local(action: &str, cause: &io::Error) -> Fault {
        let problem = format!("this machine could not {action}: {cause}");
        Fault::Monitor(match cause.raw_os_error() {
            Some(code) if OUT_OF_DESCRIPTORS.contains(&code) => {
                format!("{problem}; {RAISE_DESCRIPTOR_LIMIT}")
            }
            _ => problem,
        })
    }

    /// For what was learnt in spite of the fault.
    pub(crate) fn with(self, values: Values) -> Measurement {
        let verdict = match self {
            Fault::Target(reason) => Verdict::Failed(reason),
            Fault::Monitor(reason) => Verdict::Unknown(reason),
        };
        Measurement { values, verdict }
    }
}

impl From<Fault> for Measurement {
    fn from(fault: Fault) -> Measurement {
        fault.with(Values::default())
    }
}

impl From<PingError> for Fault {
    fn from(error: PingError) -> Fault {
        match error {
            PingError::Open { target, cause } => {
                Fault::local(&format!("open an ICMP socket to ping {target}"), &cause)
            }
            other => Fault::Monitor(other.to_string()),
        }
    }
}

impl From<TargetError> for Fault {
    fn from(error: TargetError) -> Fault {
        match error {
            TargetError::Resolve(ResolveError::Lookup { .. }) => Fault::Target(error.to_string()),
            // A name server that is down says nothing about the hosts that it names.
            _ => Fault::Monitor(error.to_string()),
        }
    }
}

/// A timeout, as reasons give it.
pub fn seconds(timeout: Duration) -> String {
    format!("{} s", timeout.as_secs_f64())
}

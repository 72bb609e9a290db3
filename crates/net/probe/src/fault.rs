//! Why a try measured nothing, and on which side the cause lies.

use std::io;

use net_model::{Measurement, Values, Verdict};
use net_text::{Text, ToText, catalogue};

use crate::icmp::PingError;
use crate::{ResolveError, TargetError};

/// ENFILE and EMFILE, for which `ErrorKind` has no name.
const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];

#[derive(Debug)]
pub enum Fault {
    /// The target gave no usable answer.
    Target(Text),
    /// This machine could not ask, so nothing is known of the target.
    Monitor(Text),
}

impl Fault {
    /// `action` completes "this machine could not".
    pub(crate) fn local(action: Text, cause: &io::Error) -> Fault {
        let problem = catalogue::local_failure(action, cause);
        let lacks_descriptor =
            (cause.raw_os_error()).is_some_and(|code| OUT_OF_DESCRIPTORS.contains(&code));
        Fault::Monitor(problem.then(lacks_descriptor.then(catalogue::raise_descriptor_limit)))
    }

    /// Makes a measurement with what was learnt in spite of the fault.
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
                Fault::local(catalogue::to_open_icmp_socket(target), &cause)
            }
            other => Fault::Monitor(other.to_text()),
        }
    }
}

impl From<TargetError> for Fault {
    fn from(error: TargetError) -> Fault {
        match error {
            TargetError::Resolve(ResolveError::Lookup { .. }) => Fault::Target(error.to_text()),
            // A name server that is down says nothing about the hosts that it names.
            _ => Fault::Monitor(error.to_text()),
        }
    }
}

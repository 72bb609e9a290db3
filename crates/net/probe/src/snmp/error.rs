//! Why a request failed, in words that hold no secret.

use std::fmt::{self, Display};
use std::net::SocketAddr;
use std::time::Duration;

use async_snmp::v3::ReportStatus;
use async_snmp::{Error, ErrorStatus};
use net_model::Verdict;

use super::MAX_WALK_VALUES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SnmpError {
    pub agent: SocketAddr,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Before v3, this is also all that a wrong community brings.
    Silent {
        waited: Duration,
        v3: bool,
    },
    /// A v3 agent answered discovery, but not the request.
    Ignored,
    UnknownUser,
    WrongPassword,
    WrongPrivacyPassword,
    WrongSecurityLevel,
    UnknownContext,
    /// Any other v3 report.
    Reported(String),
    Refused {
        /// The error status, such as `notWritable`.
        status: &'static str,
        /// Which of the request's objects caused it, from 1; or 0.
        position: usize,
    },
    Garbled,
    /// A walk came to this OID for the second time.
    Repeated(Vec<u32>),
    TooManyValues,
    OutOfTime,
    /// This machine has no way to the agent. The sockets are not connected, so no router's error is this.
    Unreachable(String),
    /// The fault is in the request or in this machine, so nothing is known of the agent.
    Unsendable(String),
}

pub(super) const NO_SUCH_NAME: &str = "noSuchName";
pub(super) const GEN_ERR: &str = "genErr";
pub(super) const TOO_BIG: &str = "tooBig";
pub(super) const AUTHORIZATION_ERROR: &str = "authorizationError";

/// snmpUnavailableContexts and snmpUnknownContexts (RFC 3413).
const CONTEXT_REPORTS: [[u32; 10]; 2] = [
    [1, 3, 6, 1, 6, 3, 12, 1, 4, 0],
    [1, 3, 6, 1, 6, 3, 12, 1, 5, 0],
];

impl Problem {
    pub(super) fn unsendable(cause: impl Display) -> Problem {
        Problem::Unsendable(cause.to_string())
    }

    pub(super) fn of(error: &Error, waited: Duration, v3: bool) -> Problem {
        match error.exchange_source() {
            Error::Timeout { .. } => Problem::Silent { waited, v3 },
            Error::Network { source, .. } => Problem::Unreachable(source.to_string()),
            Error::Snmp { status, index, .. } => Problem::refused(*status, *index as usize),
            Error::Report { status, .. } => Problem::reported(status),
            Error::Auth { .. }
            | Error::Decode(_)
            | Error::MalformedResponse { .. }
            | Error::ResponseShape { .. } => Problem::Garbled,
            other => Problem::unsendable(other),
        }
    }

    /// Whether a request for fewer objects, or for others, may fare better.
    pub(super) fn may_be_of_one_object(&self) -> bool {
        match self {
            Problem::Refused { status, .. } => *status != AUTHORIZATION_ERROR,
            other => *other == Problem::Garbled,
        }
    }

    pub(super) fn refused(status: ErrorStatus, position: usize) -> Problem {
        Problem::Refused {
            status: status.as_str().unwrap_or("an unknown error status"),
            position,
        }
    }

    fn reported(status: &ReportStatus) -> Problem {
        match status {
            ReportStatus::UnknownUserName { .. } => Problem::UnknownUser,
            ReportStatus::WrongDigest { .. } => Problem::WrongPassword,
            ReportStatus::DecryptionError { .. } => Problem::WrongPrivacyPassword,
            ReportStatus::UnsupportedSecurityLevel { .. } => Problem::WrongSecurityLevel,
            ReportStatus::Other { oid, .. }
                if CONTEXT_REPORTS.iter().any(|report| report == oid.arcs()) =>
            {
                Problem::UnknownContext
            }
            other => Problem::Reported(other.to_string()),
        }
    }
}

impl SnmpError {
    /// The message, with the agent's `name` if it has one. Whether a silent agent answers ping
    /// narrows down the remedy.
    pub fn describe(&self, name: Option<&str>, answers_ping: Option<bool>) -> String {
        let agent = match name {
            Some(name) => format!("{name} ({})", self.agent),
            None => self.agent.to_string(),
        };
        match &self.problem {
            Problem::Silent { waited, v3 } => {
                let suspects = if *v3 {
                    "that SNMPv3 is on, or its access list"
                } else {
                    "the community or its access list"
                };
                let remedy = match answers_ping {
                    Some(true) => format!("it answers ping, so check {suspects}"),
                    Some(false) => {
                        "it does not answer ping either, so check the address and that it is up"
                            .to_owned()
                    }
                    None => format!("if it is up, check {suspects}"),
                };
                format!(
                    "no SNMP answer from {agent} in {} s; {remedy}",
                    waited.as_secs_f32()
                )
            }
            Problem::Ignored => format!(
                "{agent} speaks SNMPv3 but ignores the request; check the context, the user and its access rights"
            ),
            Problem::UnknownUser => {
                format!("{agent} does not know this SNMPv3 user; check the user name")
            }
            Problem::WrongPassword => format!(
                "{agent} failed the authentication: wrong password, or wrong authentication protocol for this user"
            ),
            Problem::WrongPrivacyPassword => format!(
                "{agent} accepts the authentication but cannot decrypt: wrong privacy password, or wrong privacy protocol for this user"
            ),
            Problem::WrongSecurityLevel => {
                format!("{agent} does not offer this security level to this user; check the mode")
            }
            Problem::UnknownContext => {
                format!("{agent} has no such SNMPv3 context; check the context")
            }
            Problem::Reported(report) => format!(
                "{agent} refuses the SNMPv3 request: {report}; check the agent's SNMPv3 settings"
            ),
            Problem::Refused { status, .. } => {
                format!("{agent} answered {status}; {}", remedy(status))
            }
            Problem::Garbled => format!(
                "{agent} sent an answer that is not valid SNMP for this request; try other objects or another SNMP version"
            ),
            Problem::Repeated(oid) => format!(
                "{agent} returned {} a second time, so the walk stopped there; walk the objects after it separately",
                net_mib::numeric(oid)
            ),
            Problem::TooManyValues => format!(
                "{agent} has more than {MAX_WALK_VALUES} values there, which is the limit of a walk; walk a smaller subtree"
            ),
            Problem::OutOfTime => {
                format!("time ran out while reading {agent}; ask for less at a time")
            }
            Problem::Unreachable(cause) => format!(
                "this machine cannot reach {agent}: {cause}; check its interfaces and routing table"
            ),
            Problem::Unsendable(cause) => format!("cannot send SNMP to {agent}: {cause}"),
        }
    }
}

/// For an error status of RFC 3416.
fn remedy(status: &str) -> &'static str {
    match status {
        "noAccess" | AUTHORIZATION_ERROR => {
            "check what this community or user may read and write, and at which security level"
        }
        "notWritable" | "readOnly" => "the object cannot be written, or not with these credentials",
        NO_SUCH_NAME | "noCreation" | "inconsistentName" => {
            "check the object's index (.0 for a scalar), and that these credentials may write it"
        }
        "wrongType" | "wrongEncoding" => "give the type that the object has",
        "badValue" | "wrongValue" | "wrongLength" | "inconsistentValue" => {
            "give a value that the object accepts"
        }
        TOO_BIG => "the value does not fit in the agent's messages",
        _ => "the fault is in the agent, so see its log",
    }
}

impl Display for SnmpError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(None, None))
    }
}

impl std::error::Error for SnmpError {}

impl From<SnmpError> for Verdict {
    fn from(error: SnmpError) -> Verdict {
        match error.problem {
            Problem::Unreachable(_) | Problem::Unsendable(_) => Verdict::Unknown(error.to_string()),
            _ => Verdict::Failed(error.to_string()),
        }
    }
}

//! Why a request failed, in words that hold no secret.

use std::fmt::Display;
use std::net::SocketAddr;
use std::time::Duration;

use async_snmp::v3::ReportStatus;
use async_snmp::{Error, ErrorStatus};
use net_model::Verdict;
use net_text::{Text, ToText, catalogue};

use super::MAX_WALK_VALUES;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.to_text())]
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
        /// The error status, such as `notWritable`. It is empty if RFC 3416 has no such status.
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
    Unsendable(Text),
}

pub(super) const NO_SUCH_NAME: &str = "noSuchName";
pub(super) const GEN_ERR: &str = "genErr";
pub(super) const TOO_BIG: &str = "tooBig";
pub(crate) const AUTHORIZATION_ERROR: &str = "authorizationError";

/// snmpUnavailableContexts and snmpUnknownContexts (RFC 3413).
const CONTEXT_REPORTS: [[u32; 10]; 2] = [
    [1, 3, 6, 1, 6, 3, 12, 1, 4, 0],
    [1, 3, 6, 1, 6, 3, 12, 1, 5, 0],
];

impl Problem {
    pub(super) fn unsendable(cause: impl Display) -> Problem {
        Problem::Unsendable(Text::verbatim(cause))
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

    /// The error status, if the agent answered with one.
    pub(crate) fn status(&self) -> Option<&'static str> {
        match self {
            Problem::Refused { status, .. } => Some(status),
            _ => None,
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
            status: status.as_str().unwrap_or_default(),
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
    pub fn describe(&self, name: Option<&str>, answers_ping: Option<bool>) -> Text {
        let agent = match name {
            Some(name) => format!("{name} ({})", self.agent),
            None => self.agent.to_string(),
        };
        match &self.problem {
            Problem::Silent { waited, v3 } => {
                let suspects = if *v3 {
                    catalogue::v3_or_access_list()
                } else {
                    catalogue::community_or_access_list()
                };
                let remedy = match answers_ping {
                    Some(true) => catalogue::check_as_it_answers_ping(suspects),
                    Some(false) => catalogue::check_as_it_is_silent(),
                    None => catalogue::check_if_it_is_up(suspects),
                };
                catalogue::snmp_silent(agent, waited.as_secs_f32(), remedy)
            }
            Problem::Ignored => catalogue::snmp_ignored(agent),
            Problem::UnknownUser => catalogue::snmp_unknown_user(agent),
            Problem::WrongPassword => catalogue::snmp_wrong_password(agent),
            Problem::WrongPrivacyPassword => catalogue::snmp_wrong_privacy(agent),
            Problem::WrongSecurityLevel => catalogue::snmp_wrong_security_level(agent),
            Problem::UnknownContext => catalogue::snmp_unknown_context(agent),
            Problem::Reported(report) => catalogue::snmp_reported(agent, report),
            Problem::Refused { status, .. } => {
                catalogue::snmp_refused(agent, status_text(status), remedy(status))
            }
            Problem::Garbled => catalogue::snmp_garbled(agent),
            Problem::Repeated(oid) => catalogue::walk_repeated(agent, net_mib::numeric(oid)),
            Problem::TooManyValues => catalogue::walk_too_long(agent, MAX_WALK_VALUES),
            Problem::OutOfTime => catalogue::snmp_out_of_time(agent),
            Problem::Unreachable(cause) => catalogue::agent_unreachable(agent, cause),
            Problem::Unsendable(cause) => catalogue::snmp_unsendable(agent, cause),
        }
    }
}

pub fn status_text(status: &str) -> Text {
    match status {
        "" => catalogue::unknown_error_status(),
        name => Text::verbatim(name),
    }
}

/// The remedy for an error status of RFC 3416.
fn remedy(status: &str) -> Text {
    match status {
        "noAccess" | AUTHORIZATION_ERROR => catalogue::check_snmp_rights(),
        "notWritable" | "readOnly" => catalogue::object_not_writable(),
        NO_SUCH_NAME | "noCreation" | "inconsistentName" => catalogue::check_object_index(),
        "wrongType" | "wrongEncoding" => catalogue::give_object_type(),
        "badValue" | "wrongValue" | "wrongLength" | "inconsistentValue" => {
            catalogue::give_accepted_value()
        }
        TOO_BIG => catalogue::value_too_big(),
        _ => catalogue::see_agent_log(),
    }
}

impl ToText for SnmpError {
    fn to_text(&self) -> Text {
        self.describe(None, None)
    }
}

impl From<SnmpError> for Text {
    fn from(error: SnmpError) -> Text {
        error.to_text()
    }
}

impl From<SnmpError> for Verdict {
    fn from(error: SnmpError) -> Verdict {
        match error.problem {
            Problem::Unreachable(_) | Problem::Unsendable(_) => Verdict::Unknown(error.to_text()),
            _ => Verdict::Failed(error.to_text()),
        }
    }
}

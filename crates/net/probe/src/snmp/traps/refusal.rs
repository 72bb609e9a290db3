//! Why a datagram was not kept as a trap, in words that quote nothing of it.

use net_text::{Text, ToText, catalogue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum TrapRefusal {
    Community,
    UnknownUser,
    SecurityLevel,
    Password,
    PrivacyPassword,
    EngineId,
    NotInTimeWindow,
    NoNotification,
    Malformed,
}

impl ToText for TrapRefusal {
    fn to_text(&self) -> Text {
        match self {
            Self::Community => catalogue::trap_community(),
            Self::UnknownUser => catalogue::trap_unknown_user(),
            Self::SecurityLevel => catalogue::trap_security_level(),
            Self::Password => catalogue::trap_password(),
            Self::PrivacyPassword => catalogue::trap_privacy(),
            Self::EngineId => catalogue::trap_engine_id(),
            Self::NotInTimeWindow => catalogue::trap_time_window(),
            Self::NoNotification => catalogue::trap_no_notification(),
            Self::Malformed => catalogue::trap_malformed(),
        }
    }
}

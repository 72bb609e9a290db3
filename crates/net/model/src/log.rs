//! What devices send by themselves: syslog lines and SNMP traps.

use std::net::IpAddr;

use jiff::Timestamp;
use net_text::{Text, ToText, catalogue};

use crate::word_enum;

word_enum! {
    Log {
        Syslog = "syslog",
        Traps = "traps",
    }
}

impl ToText for Log {
    fn to_text(&self) -> Text {
        match self {
            Log::Syslog => catalogue::syslog(),
            Log::Traps => catalogue::traps(),
        }
    }
}

/// One message. It borrows its text, since tens of thousands come in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogLine<'a> {
    /// The time of its receipt. The clocks of devices cannot be trusted.
    pub time: Timestamp,
    pub sender: IpAddr,
    /// A trap has the default.
    pub priority: Priority,
    /// The host that a line names, or the name of the node that sent a trap; else empty.
    pub host: &'a str,
    /// A line's tag, or a trap's type.
    pub tag: &'a str,
    /// A line's message, or a trap's variables as `name=value` lines.
    pub text: &'a str,
}

/// A priority is eight times the facility, plus the severity (RFC 5424, section 6.2.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Priority(u8);

const SEVERITIES: [&str; 8] = [
    "emerg", "alert", "crit", "err", "warning", "notice", "info", "debug",
];
const FACILITIES: [&str; 24] = [
    "kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron", "authpriv",
    "ftp", "ntp", "logaudit", "logalert", "clock", "local0", "local1", "local2", "local3",
    "local4", "local5", "local6", "local7",
];

impl<'a> LogLine<'a> {
    /// The host that the line names, or else its sender's address.
    pub fn origin(&self) -> std::borrow::Cow<'a, str> {
        match self.host {
            "" => self.sender.to_string().into(),
            host => host.into(),
        }
    }

    /// The sender as a trap shows it, such as `10.0.0.1(core-sw)`.
    pub fn named_sender(&self) -> String {
        match self.host {
            "" => self.sender.to_string(),
            host => format!("{}({host})", self.sender),
        }
    }
}

impl Default for Priority {
    /// A line that has no priority is `user.notice` (RFC 3164, section 4.3.3).
    fn default() -> Priority {
        Priority(13)
    }
}

impl Priority {
    pub fn new(number: u8) -> Option<Priority> {
        (usize::from(number) < FACILITIES.len() * SEVERITIES.len()).then_some(Priority(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn severity(self) -> u8 {
        self.0 % 8
    }

    pub fn facility(self) -> u8 {
        self.0 / 8
    }

    /// Returns the severity and the facility, as in `err:daemon`.
    pub fn name(self) -> String {
        [
            SEVERITIES[usize::from(self.severity())],
            FACILITIES[usize::from(self.facility())],
        ]
        .join(":")
    }

    /// The severity in the words of states.
    pub fn level(self) -> &'static str {
        match self.severity() {
            0..=2 => "high",
            3 => "low",
            4 => "warn",
            5 | 6 => "info",
            _ => "debug",
        }
    }
}

//! A server's certificate, as the result of a `tls` polling holds it, and how urgent it is.

use jiff::{SignedDuration, Timestamp};

use crate::{EventLevel, Value, Values};

const URGENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const SOON: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Apple's systems refuse a certificate that is valid for longer.
const LONGEST_LIFETIME: SignedDuration = SignedDuration::from_hours(825 * 24);
/// The keys of a result that outlast a failure, each with its name meanwhile.
const REMEMBERED: [(&str, &str); 8] = [
    ("subject", "last_subject"),
    ("issuer", "last_issuer"),
    ("serial", "last_serial"),
    ("valid_from", "last_valid_from"),
    ("valid_until", "last_valid_until"),
    ("expires_first", "last_expires_first"),
    ("chain_valid_until", "last_chain_valid_until"),
    ("first_seen", "first_seen"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerCertificate {
    pub subject: String,
    pub issuer: String,
    /// The serial number, in decimal.
    pub serial: String,
    /// Whether the certificate was current, trusted and for its host.
    pub is_verified: bool,
    pub valid_from: Timestamp,
    pub valid_until: Timestamp,
    /// The subject and the expiry of an issuer in its chain that expires before it does.
    pub expiring_issuer: Option<(String, Timestamp)>,
    /// The time when its polling first got a certificate, this one or an earlier one.
    pub first_seen: Timestamp,
}

impl ServerCertificate {
    /// Reads the certificate from a poll's result, or returns `None` if the poll got none.
    pub fn in_result(values: &Values) -> Option<ServerCertificate> {
        let text = |key| values.text(key).map(str::to_owned);
        let valid_until = text("valid_until")?.parse().ok()?;
        let chain_valid_until = text("chain_valid_until").and_then(|time| time.parse().ok());
        let earlier = chain_valid_until.filter(|time| *time < valid_until);
        Some(ServerCertificate {
            subject: text("subject")?,
            issuer: text("issuer")?,
            serial: text("serial")?,
            is_verified: values.get("valid") == Some(&Value::Bool(true)),
            valid_from: text("valid_from")?.parse().ok()?,
            valid_until,
            expiring_issuer: text("expires_first").zip(earlier),
            first_seen: text("first_seen")?.parse().ok()?,
        })
    }

    /// What a status keeps of the `previous` values while the server shows no certificate.
    pub fn memory(previous: &Values) -> Values {
        let mut memory = Values::default();
        for (key, kept) in REMEMBERED {
            if let Some(value) = previous.get(key).or(previous.get(kept)) {
                memory.set(kept, value.clone());
            }
        }
        memory
    }

    /// The last certificate of a server that shows none now. It counts as unverified.
    pub fn in_memory(memory: &Values) -> Option<ServerCertificate> {
        let mut values = Values::default();
        for (key, kept) in REMEMBERED {
            if let Some(value) = memory.get(kept) {
                values.set(key, value.clone());
            }
        }
        ServerCertificate::in_result(&values)
    }

    /// The issuer that is the reason for a renewal within 30 days, if one is.
    pub fn issuer_to_renew(&self, now: Timestamp) -> Option<&(String, Timestamp)> {
        let issuer = self.expiring_issuer.as_ref();
        issuer.filter(|(_, expiry)| expiry.duration_since(now) < SOON)
    }

    pub fn level(&self, now: Timestamp) -> EventLevel {
        let expiry = self.expiring_issuer.as_ref().map(|(_, expiry)| *expiry);
        let left = expiry.unwrap_or(self.valid_until).duration_since(now);
        let lifetime = self.valid_until.duration_since(self.valid_from);
        if !self.is_verified {
            EventLevel::High
        } else if left < URGENT {
            EventLevel::Low
        } else if left < SOON {
            EventLevel::Warn
        } else if self.subject == self.issuer || lifetime > LONGEST_LIFETIME {
            EventLevel::Info
        } else {
            EventLevel::Normal
        }
    }
}

//! What a certificate says of itself, trusted or not.

use jiff::Timestamp;
use tokio_rustls::rustls::pki_types::CertificateDer;
use x509_parser::extensions::ParsedExtension;

const SECONDS_PER_DAY: i64 = 86_400;

#[derive(Clone, Debug)]
pub(super) struct Certificate {
    pub(super) issuer: String,
    pub(super) subject: String,
    /// The serial number, in decimal.
    pub(super) serial: String,
    pub(super) not_before: Timestamp,
    pub(super) not_after: Timestamp,
    key_id: Option<Vec<u8>>,
    issuer_key_id: Option<Vec<u8>>,
}

impl Certificate {
    pub(super) fn parse(der: &CertificateDer<'_>) -> Option<Certificate> {
        let (_, parsed) = x509_parser::parse_x509_certificate(der).ok()?;
        let (mut key_id, mut issuer_key_id) = (None, None);
        for extension in parsed.extensions() {
            match extension.parsed_extension() {
                ParsedExtension::SubjectKeyIdentifier(id) => key_id = Some(id.0.to_vec()),
                ParsedExtension::AuthorityKeyIdentifier(authority) => {
                    issuer_key_id = authority.key_identifier.as_ref().map(|id| id.0.to_vec());
                }
                _ => {}
            }
        }
        Some(Certificate {
            key_id,
            issuer_key_id,
            issuer: format!("{:.500}", parsed.issuer().to_string()),
            subject: format!("{:.500}", parsed.subject().to_string()),
            serial: format!("{:.100}", parsed.serial.to_string()),
            not_before: timestamp(parsed.validity().not_before.timestamp()),
            not_after: timestamp(parsed.validity().not_after.timestamp()),
        })
    }

    /// Goes by the names and key IDs of the two. An authority may keep its name when it changes its key.
    pub(super) fn has_issued(&self, other: &Certificate) -> bool {
        let ids = self.key_id.as_ref().zip(other.issuer_key_id.as_ref());
        self.subject == other.issuer && ids.is_none_or(|(own, named)| own == named)
    }

    /// Whole days, and negative from the moment that it expires.
    pub(super) fn days_left(&self, now: Timestamp) -> i64 {
        (self.not_after.as_second() - now.as_second()).div_euclid(SECONDS_PER_DAY)
    }
}

/// "No expiry" is the last second of the year 9999 (RFC 5280, 4.1.2.5), a day beyond jiff's range.
pub(super) fn timestamp(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(Timestamp::MAX)
}

/// The date in UTC.
pub(super) fn date(time: Timestamp) -> String {
    time.strftime("%Y/%m/%d").to_string()
}

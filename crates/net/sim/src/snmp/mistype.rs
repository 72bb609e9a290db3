//! Malformed values, which async-snmp refuses to encode.

use async_snmp::ber::{decode_length, tag};

/// Gives each `Opaque` in an encoded message or PDU the tag of an `IpAddress`.
pub(super) fn mistype_opaques(encoded: &mut [u8]) {
    let mut rest = encoded;
    while let [kind, after @ ..] = rest
        && let Ok((length, length_bytes)) = decode_length(after, 0, None)
    {
        if *kind == tag::application::OPAQUE {
            *kind = tag::application::IP_ADDRESS;
        }
        // The content of a constructed element is more elements.
        let skipped = if *kind & tag::CONSTRUCTED == 0 {
            length
        } else {
            0
        };
        rest = &mut after[length_bytes + skipped..];
    }
}

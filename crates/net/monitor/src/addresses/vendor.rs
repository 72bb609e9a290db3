//! Who made the interface with a MAC address, from the tables that `build.rs` packs.

use net_model::Mac;
use net_text::{Text, catalogue};

/// The records are sorted. Each has a prefix in hexadecimal, padded with spaces, and where its name starts.
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vendor_index"));
/// Each line has one vendor's name.
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/vendor_names"));

const PREFIX_BYTES: usize = 9;
/// These are the lengths, in digits, of MA-S and IAB, MA-M, then MA-L and CID. The smaller blocks lie
/// within larger ones.
const PREFIX_LENGTHS: [usize; 3] = [9, 7, 6];

/// Returns who the IEEE has given this address to, or else `Local` or `Unknown`.
pub fn vendor(mac: Mac) -> Text {
    let digits = mac.to_string().replace(':', "");
    let mut prefixes = PREFIX_LENGTHS.iter().map(|length| &digits[..*length]);
    match prefixes.find_map(holder_of) {
        Some(name) => Text::verbatim(name),
        None if mac.is_locally_administered() => catalogue::vendor_local(),
        None => catalogue::vendor_unknown(),
    }
}

fn holder_of(prefix: &str) -> Option<&'static str> {
    let padded = format!("{prefix:PREFIX_BYTES$}");
    let (records, _) = INDEX.as_chunks::<{ PREFIX_BYTES + size_of::<u32>() }>();
    let found = records.binary_search_by(|record| record[..PREFIX_BYTES].cmp(padded.as_bytes()));
    let start = u32::from_le_bytes(*records[found.ok()?].last_chunk()?);
    NAMES[start as usize..].lines().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_block_that_holds_an_address_names_its_vendor() {
        for (mac, name) in [
            ("00:00:00:00:00:01", "XEROX CORPORATION"),
            ("B8:4C:87:4F:FF:FF", "Blum Novotest GmbH"),
            ("8C:1F:64:AF:A1:23", "DATA ELECTRONIC DEVICES, INC"),
        ] {
            assert_eq!(vendor(mac.parse().unwrap()).to_string(), name);
        }
    }
}

//! The bytes of ICMP (RFC 792) and ICMPv6 (RFC 4443) echo messages.

use super::{AnswerKind, Family};

const HEADER_BYTES: usize = 8;

/// Starts every payload, as far as it fits. Sequence numbers come round again; tokens do not.
pub type Token = [u8; 8];

/// An echo request or reply. As quoted in an error, its payload may be cut short or absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EchoMessage<'a> {
    pub identifier: u16,
    pub sequence: u16,
    pub payload: &'a [u8],
}

impl Family {
    fn request_type(self) -> u8 {
        match self {
            Self::V4 => 8,
            Self::V6 => 128,
        }
    }

    pub(super) fn reply_type(self) -> u8 {
        match self {
            Self::V4 => 0,
            Self::V6 => 129,
        }
    }

    /// `None` for advice such as a redirect, after which the echo still travels on.
    pub(super) fn error_kind(self, icmp_type: u8, code: u8) -> Option<AnswerKind> {
        match (self, icmp_type, code) {
            (Self::V4, 3, 4) | (Self::V6, 2, _) => Some(AnswerKind::TooBig),
            (Self::V4, 11, _) | (Self::V6, 3, _) => Some(AnswerKind::TimeExceeded),
            // Destination unreachable and parameter problem: both say that it was discarded.
            (Self::V4, 3 | 12, _) | (Self::V6, 1 | 4, _) => Some(AnswerKind::Unreachable),
            _ => None,
        }
    }
}

pub fn payload(token: Token, bytes: u16) -> Vec<u8> {
    token
        .into_iter()
        .chain((0..=u8::MAX).cycle())
        .take(bytes.into())
        .collect()
}

impl<'a> EchoMessage<'a> {
    pub(super) fn encode_request(self, family: Family) -> Vec<u8> {
        let mut packet = Vec::with_capacity(HEADER_BYTES + self.payload.len());
        packet.extend([family.request_type(), 0, 0, 0]);
        packet.extend(self.identifier.to_be_bytes());
        packet.extend(self.sequence.to_be_bytes());
        packet.extend(self.payload);
        // ICMPv6's checksum covers the source address, so the kernel fills it in (RFC 3542, 3.1).
        if family == Family::V4 {
            let sum = checksum(&packet);
            packet[2..4].copy_from_slice(&sum.to_be_bytes());
        }
        packet
    }

    pub(super) fn decode_request(family: Family, bytes: &'a [u8]) -> Option<Self> {
        Self::decode(family.request_type(), bytes)
    }

    pub(super) fn decode_reply(family: Family, bytes: &'a [u8]) -> Option<Self> {
        Self::decode(family.reply_type(), bytes)
    }

    /// A raw IPv4 socket gets the IP header too, and gets it before any ICMP checksum is verified.
    pub(super) fn decode_reply_in_ipv4(packet: &'a [u8]) -> Option<Self> {
        let header_bytes = usize::from(packet.first()? & 0x0f) * 4;
        let message = packet
            .get(header_bytes..)
            .filter(|message| checksum(message) == 0)?;
        Self::decode_reply(Family::V4, message)
    }

    fn decode(icmp_type: u8, bytes: &'a [u8]) -> Option<Self> {
        let (header, payload) = bytes.split_first_chunk::<HEADER_BYTES>()?;
        (header[0] == icmp_type).then_some(Self {
            identifier: u16::from_be_bytes([header[4], header[5]]),
            sequence: u16::from_be_bytes([header[6], header[7]]),
            payload,
        })
    }
}

/// Computes the checksum of RFC 1071. It is zero over a message that holds its own correct checksum.
fn checksum(bytes: &[u8]) -> u16 {
    let mut sum = 0_u16;
    for pair in bytes.chunks(2) {
        let word = u16::from_be_bytes([pair[0], pair.get(1).copied().unwrap_or(0)]);
        let (wrapped, carry) = sum.overflowing_add(word);
        sum = wrapped + u16::from(carry);
    }
    !sum
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const MESSAGE: EchoMessage<'static> = EchoMessage {
        identifier: 0x1234,
        sequence: 0xfffe,
        payload: b"abc",
    };

    fn reply_in_ipv4(header_words: u8) -> Vec<u8> {
        let mut packet = vec![0; usize::from(header_words) * 4];
        packet[0] = 0x40 | header_words;
        packet.extend([0, 0, 0x29, 0x6a, 0x12, 0x34, 0xff, 0xfe, b'a', b'b', b'c']);
        packet
    }

    #[test]
    fn a_request_of_odd_length_has_the_right_bytes() {
        assert_eq!(
            MESSAGE.encode_request(Family::V4),
            [8, 0, 0x21, 0x6a, 0x12, 0x34, 0xff, 0xfe, b'a', b'b', b'c']
        );
    }

    #[test]
    fn ip_options_before_a_reply_are_skipped() {
        for header_words in [5, 6, 15] {
            let packet = reply_in_ipv4(header_words);
            assert_eq!(EchoMessage::decode_reply_in_ipv4(&packet), Some(MESSAGE));
        }
    }

    #[test]
    fn a_cut_or_corrupted_reply_is_not_a_reply() {
        let packet = reply_in_ipv4(5);
        for length in 0..packet.len() {
            assert_eq!(EchoMessage::decode_reply_in_ipv4(&packet[..length]), None);
        }
        for index in 20..packet.len() {
            let mut corrupted = packet.clone();
            corrupted[index] ^= 1;
            assert_eq!(EchoMessage::decode_reply_in_ipv4(&corrupted), None);
        }
    }

    #[test]
    fn redirects_and_source_quench_do_not_end_an_echo() {
        for (family, icmp_type) in [(Family::V4, 4), (Family::V4, 5), (Family::V6, 137)] {
            assert_eq!(family.error_kind(icmp_type, 0), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(792), ..ProptestConfig::default() })]

        #[test]
        fn a_request_decodes_to_itself_and_never_to_a_reply(
            identifier: u16,
            sequence: u16,
            payload in vec(any::<u8>(), 0..200),
        ) {
            let message = EchoMessage { identifier, sequence, payload: &payload };
            prop_assert_eq!(checksum(&message.encode_request(Family::V4)), 0);
            for family in [Family::V4, Family::V6] {
                let bytes = message.encode_request(family);
                prop_assert_eq!(EchoMessage::decode_request(family, &bytes), Some(message));
                prop_assert_eq!(EchoMessage::decode_reply(family, &bytes), None);
            }
        }
    }
}

//! The input is read as a received packet, and as the fields of a request.

#![no_main]

#[expect(dead_code, reason = "only the codec is fuzzed")]
#[path = "../../crates/net/system/src/icmp/message.rs"]
mod message;

use libfuzzer_sys::fuzz_target;
use message::EchoMessage;
use wirelore_fuzz::within_memory;

// What message.rs takes from its parent.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    V4,
    V6,
}

enum AnswerKind {
    TimeExceeded,
    Unreachable,
    TooBig,
}

fuzz_target!(|bytes: &[u8]| {
    for (family, request_type, reply_type) in [(Family::V4, 8, 0), (Family::V6, 128, 129)] {
        let request = within_memory(0, || EchoMessage::decode_request(family, bytes));
        assert_eq!(request, echo_of_type(request_type, bytes));
        let reply = within_memory(0, || EchoMessage::decode_reply(family, bytes));
        assert_eq!(reply, echo_of_type(reply_type, bytes));

        if let Some(echo) = request.or(reply) {
            let packet = echo.encode_request(family);
            assert_eq!(EchoMessage::decode_request(family, &packet), Some(echo));
            assert!(family == Family::V6 || has_right_checksum(&packet));
        }
    }

    let header_words = bytes.first().map_or(0, |first| usize::from(first % 16));
    let expected = bytes
        .get(4 * header_words..)
        .filter(|message| has_right_checksum(message))
        .and_then(|message| echo_of_type(0, message));
    let reply = within_memory(0, || EchoMessage::decode_reply_in_ipv4(bytes));
    assert_eq!(reply, expected);
});

fn echo_of_type(wanted: u8, bytes: &[u8]) -> Option<EchoMessage<'_>> {
    let number = |at: usize| u16::from(bytes[at]) * 256 + u16::from(bytes[at + 1]);
    (bytes.len() >= 8 && bytes[0] == wanted).then(|| EchoMessage {
        identifier: number(4),
        sequence: number(6),
        payload: &bytes[8..],
    })
}

/// By another method than the codec's: a one's complement sum is the plain sum modulo 65,535.
fn has_right_checksum(bytes: &[u8]) -> bool {
    let weighted = bytes.iter().zip([256, 1].into_iter().cycle());
    let sum: u64 = weighted.map(|(&byte, by)| u64::from(byte) * by).sum();
    sum > 0 && sum.is_multiple_of(0xffff)
}

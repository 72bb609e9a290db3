//! The input is read as a block of log lines, both as stored and as already unpacked.

#[expect(dead_code, reason = "only the codec is fuzzed")]
#[path = "../../../crates/net/store/src/logs/block.rs"]
mod block;

use crate::within_memory;
use block::OpenBlock;
use jiff::Timestamp;

const MOST_UNPACKED_BYTES: usize = 16 << 20;

pub fn check(bytes: &[u8]) {
    if let Ok(unpacked) = within_memory(1024 + MOST_UNPACKED_BYTES, || block::unpack(bytes)) {
        round_trip(&unpacked);
    }
    round_trip(bytes);
}

fn round_trip(unpacked: &[u8]) {
    // The latest time that a row can have.
    let time = Timestamp::from_nanosecond(i64::MAX.into()).unwrap();
    let lines = within_memory(1024 + 64 * unpacked.len(), || block::lines(time, unpacked));
    let Ok(lines) = lines else { return };
    assert!(lines.is_sorted_by_key(|line| line.time));

    let mut open = OpenBlock::new("", time);
    lines.iter().for_each(|line| open.push(line));
    let sealed = open.seal();
    assert_eq!(sealed.lines, lines.len() as u64);
    let unpacked = block::unpack(&sealed.data).unwrap();
    assert_eq!(block::lines(sealed.time, &unpacked), Ok(lines));
}

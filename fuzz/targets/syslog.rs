//! The input is read as one syslog line, as the fields of one, and as a TCP stream.

#![no_main]

#[path = "../../crates/net/monitor/src/receive/frames.rs"]
mod frames;
#[path = "../../crates/net/monitor/src/receive/header.rs"]
mod header;

use frames::{Frames, MAX_LINE_BYTES};
use libfuzzer_sys::fuzz_target;
use wirelore_fuzz::within_memory;

/// Stands in a stream for a quarter of the longest line, so that short inputs pass that limit.
const FILLER: u8 = b'~';
const MOST_FILLERS: usize = 12;

fuzz_target!(|bytes: &[u8]| {
    let line = String::from_utf8_lossy(bytes);
    parts_are_pieces_of_the_line(&line);
    standard_headers_keep_any_text(&line);
    reads_may_end_anywhere(bytes);
});

fn parts_are_pieces_of_the_line(line: &str) {
    let parts = within_memory(0, || header::split(line));
    let [id, data, text] = parts.message;
    assert!(line.ends_with(text));
    for word in [parts.host, parts.tag, id] {
        assert!(!word.contains(' '), "{parts:?}");
    }
    let mut rest = line;
    for part in [parts.host, id, data, text] {
        rest = rest.split_once(part).expect("the parts are in order").1;
    }
    // Six words fill the longest header that may have been begun.
    let longer = format!("{line} a b c d e f end");
    assert!(header::split(&longer).message[2].ends_with("end"));
}

fn standard_headers_keep_any_text(text: &str) {
    let line = format!("<34>Oct  1 22:14:15 web1 su[42]: {text}");
    let parts = header::split(&line);
    assert_eq!((parts.host, parts.tag), ("web1", "su"));
    assert_eq!(parts.message, ["", "", text]);

    let escaped = text.replace('\\', r"\\").replace('"', r#"\""#);
    let data = format!(r#"[id name="{}"]"#, escaped.replace(']', r"\]"));
    let line = format!("<165>1 - web1 app 42 ID47 {data} {text}");
    let text = text.trim_start_matches([' ', '\u{feff}']);
    assert_eq!(header::split(&line).message, ["ID47", &data, text]);
}

fn reads_may_end_anywhere(bytes: &[u8]) {
    let mut reads: Vec<&[u8]> = bytes.chunks(1).collect();
    let filler = vec![b'x'; MAX_LINE_BYTES / 4];
    let fillers = reads.iter_mut().filter(|read| **read == [FILLER]);
    fillers.take(MOST_FILLERS).for_each(|read| *read = &filler);
    let stream = reads.concat();
    assert!(
        lines_of(&reads) == lines_of(&[&stream]),
        "the lines depend on where the reads end"
    );
}

/// Each line with whether it was cut, and last what was left unfinished.
fn lines_of(reads: &[&[u8]]) -> Vec<(Vec<u8>, bool)> {
    let (mut frames, mut lines) = (Frames::default(), Vec::new());
    for (index, read) in reads.iter().enumerate() {
        frames.buffer.extend_from_slice(read);
        // A NUL ends a line if nothing has come after it, so there the end of a read is meant to matter.
        if read.ends_with(&[0]) && index + 1 < reads.len() {
            continue;
        }
        frames.drain(|line, is_cut| {
            assert!(line.len() == MAX_LINE_BYTES || line.len() < MAX_LINE_BYTES && !is_cut);
            lines.push((line.to_vec(), is_cut));
        });
        assert!(frames.buffer.len() <= MAX_LINE_BYTES + "999999999 ".len());
    }
    lines.push((frames.remainder().to_vec(), false));
    lines
}

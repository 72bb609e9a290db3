//! Cuts a TCP stream into syslog lines, in both framings of RFC 6587. A sender may mix them.

/// The rest of a longer line is dropped.
pub(super) const MAX_LINE_BYTES: usize = 64 << 10;
const MOST_DIGITS: usize = 9;

#[derive(Default)]
pub(super) struct Frames {
    /// The start of a frame, or a part of one that is being dropped.
    pub(super) buffer: Vec<u8>,
    dropping: Option<Rest>,
}

#[derive(Clone, Copy)]
enum Rest {
    Bytes(usize),
    ToLineEnd,
}

impl Frames {
    /// Hands over each line that is whole or too long, with whether it was cut.
    pub(super) fn drain(&mut self, mut take: impl FnMut(&[u8], bool)) {
        let mut rest = &self.buffer[..];
        while !rest.is_empty() {
            let (framing, body) = self
                .dropping
                .map_or_else(|| framing(rest), |dropping| (dropping, rest));
            let end = match framing {
                Rest::Bytes(length) => (length <= body.len()).then_some((length, length)),
                Rest::ToLineEnd => line_end(body).map(|end| (end, end + 1)),
            };
            let settled = match (framing, body) {
                // Only the next byte tells whether this NUL ends the line.
                (Rest::ToLineEnd, [settled @ .., 0, b'<']) => settled.len(),
                _ => body.len(),
            };
            if end.is_none() && settled == 0 {
                break;
            }
            let (length, used) = end.unwrap_or((settled, settled));
            if self.dropping.is_none() {
                if end.is_none() && length <= MAX_LINE_BYTES {
                    break;
                }
                take(&body[..length.min(MAX_LINE_BYTES)], length > MAX_LINE_BYTES);
            }
            self.dropping = end.is_none().then(|| match framing {
                Rest::Bytes(whole) => Rest::Bytes(whole - used),
                Rest::ToLineEnd => Rest::ToLineEnd,
            });
            rest = &body[used..];
        }
        self.buffer.drain(..self.buffer.len() - rest.len());
    }

    /// What the sender left unfinished.
    pub(super) fn remainder(&self) -> &[u8] {
        match self.dropping {
            Some(_) => &[],
            None => framing(&self.buffer).1,
        }
    }
}

/// Python's logging ends its lines with NUL. One amid a line's text is a part of it.
fn line_end(bytes: &[u8]) -> Option<usize> {
    let is_end =
        |at: &usize| matches!(bytes[*at..], [b'\n', ..] | [0] | [0, b'<', b'0'..=b'9', ..]);
    memchr::memchr2_iter(b'\n', 0, bytes).find(is_end)
}

/// A count is known by the `<` after it, since a line with no priority may start with a number too.
/// One that has not all come yet is taken for a line that has not ended, and so is looked at again.
fn framing(bytes: &[u8]) -> (Rest, &[u8]) {
    let start = bytes.iter().take(MOST_DIGITS);
    let (digits, after) = bytes.split_at(start.take_while(|it| it.is_ascii_digit()).count());
    match str::from_utf8(digits).ok().and_then(|it| it.parse().ok()) {
        Some(length) if after.starts_with(b" <") => (Rest::Bytes(length), &after[1..]),
        _ => (Rest::ToLineEnd, bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn however_the_stream_is_cut_the_lines_are_the_same_and_memory_is_bounded() {
        let long = format!("<1>{}", "x".repeat(3 * MAX_LINE_BYTES));
        let stream = format!(
            "<1>a\0b\n7 <2>c\nd\n42 is a number\n{long}\n{} {long}4 <3>e9 <4>cut",
            long.len()
        );
        let cut = (long.as_bytes()[..MAX_LINE_BYTES].to_vec(), true);
        let whole = |line: &str| (line.as_bytes().to_vec(), false);
        let expected = [
            whole("<1>a\0b"),
            whole("<2>c\nd\n"),
            whole("42 is a number"),
            cut.clone(),
            cut,
            whole("<3>e"),
        ];
        for size in [7, 13, 4096, stream.len()] {
            let (mut frames, mut lines) = (Frames::default(), Vec::new());
            for chunk in stream.as_bytes().chunks(size) {
                frames.buffer.extend(chunk);
                frames.drain(|line, is_cut| lines.push((line.to_vec(), is_cut)));
                assert!(frames.buffer.len() <= MAX_LINE_BYTES + MOST_DIGITS + 1);
            }
            assert!(lines == expected, "{size}");
            assert_eq!(frames.remainder(), b"<4>cut");
        }
    }

    #[test]
    fn a_read_that_ends_just_after_a_long_line_and_its_nul_does_not_lose_the_next() {
        for length in [MAX_LINE_BYTES, 2 * MAX_LINE_BYTES] {
            let (mut frames, mut lines) = (Frames::default(), Vec::new());
            for read in [&vec![b'x'; length][..], b"\0<", b"1>next\0"] {
                frames.buffer.extend(read);
                frames.drain(|line, is_cut| lines.push((line.len(), is_cut)));
                assert!(length == MAX_LINE_BYTES || frames.remainder().is_empty());
            }
            let long = (MAX_LINE_BYTES, length > MAX_LINE_BYTES);
            assert_eq!(lines, [long, ("<1>next".len(), false)]);
        }
    }
}

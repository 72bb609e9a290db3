//! The parts of a syslog line: by RFC 5424, by RFC 3164, or as some device has it.
//!
//! Whatever is not understood stays in the message, so no line is refused and no text lost but its time.

use net_model::Priority;

const MONTHS: [&str; 12] = [
    "Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ", "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec ",
];
/// This limit is from RFC 5424, section 6.
const MOST_HOST_BYTES: usize = 255;
const MOST_TAG_BYTES: usize = 128;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Parts<'a> {
    pub(super) priority: Priority,
    pub(super) host: &'a str,
    pub(super) tag: &'a str,
    /// The message is these, with blanks between those that are not empty: RFC 5424's message ID
    /// and structured data, and the text.
    pub(super) message: [&'a str; 3],
}

pub(super) fn split(line: &str) -> Parts<'_> {
    let (priority, rest) = priority(line).unwrap_or((Priority::default(), line));
    let parts = rfc_5424(rest)
        .or_else(|| dated(rest))
        .unwrap_or_else(|| tagged("", rest));
    Parts { priority, ..parts }
}

fn priority(line: &str) -> Option<(Priority, &str)> {
    let (number, rest) = digits(line.strip_prefix('<')?)?;
    Some((
        Priority::new(number.parse().ok()?)?,
        rest.strip_prefix('>')?,
    ))
}

fn digits(text: &str) -> Option<(&str, &str)> {
    Some(text.split_at(text.bytes().take_while(u8::is_ascii_digit).count()))
        .filter(|(digits, _)| !digits.is_empty())
}

/// The first word, and what follows its blank.
fn word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// Whether the word starts like the pattern, in which `?` stands for any byte.
fn starts_like(word: &str, pattern: &str) -> bool {
    let mut pairs = word.bytes().zip(pattern.bytes());
    word.len() >= pattern.len() && pairs.all(|(byte, wanted)| wanted == b'?' || byte == wanted)
}

fn is_iso_time(word: &str) -> bool {
    word.starts_with(['1', '2']) && starts_like(word, "????-??-??T??:")
}

fn rfc_5424(text: &str) -> Option<Parts<'_>> {
    let mut words = text.strip_prefix("1 ")?.splitn(6, ' ');
    words
        .next()
        .filter(|time| *time == "-" || is_iso_time(time))?;
    let mut field = || words.next().map(|word| if word == "-" { "" } else { word });
    let (host, tag, _process, id) = (field()?, field()?, field()?, field()?);
    let rest = field().unwrap_or_default();
    let (data, rest) = rest
        .strip_prefix("- ")
        .map_or_else(|| rest.split_at(structured_data(rest)), |rest| ("", rest));
    let text = rest.trim_start_matches([' ', '\u{feff}']);
    Some(Parts {
        host,
        tag,
        message: [id, data, text],
        ..Parts::default()
    })
}

/// The length of the `[id name="value"]` elements at the start.
fn structured_data(text: &str) -> usize {
    let (mut end, mut is_quoted, mut is_escaped) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if at == end && byte != b'[' => break,
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            b']' if !is_quoted => end = at + 1,
            _ => {}
        }
    }
    end
}

/// A line with a time near its start.
fn dated(text: &str) -> Option<Parts<'_>> {
    let (mut rest, mut host) = (text.trim_start_matches([' ', ':']), "");
    // Cisco puts up to two counters and a host before the time, each with a colon.
    for _ in 0..=3 {
        if let Some((has_colon, after)) = after_time(rest.trim_start_matches(['*', '.'])) {
            let (next, later) = word(after);
            let is_host = host.is_empty() && !has_colon && !later.is_empty() && is_host_name(next);
            return Some(if is_host {
                tagged(next, later)
            } else {
                tagged(host, after)
            });
        }
        let (label, after) = word(rest);
        let label = label.strip_suffix(':')?;
        // With no counter before it, it is a tag, and the time is a part of its message.
        if !label.bytes().all(|byte| byte.is_ascii_digit()) {
            host = Some(label)
                .filter(|label| is_host_name(label) && rest.len() < text.trim_start().len())?;
        }
        rest = after;
    }
    None
}

/// What follows the time at the start, and whether a colon ends that time, as on Cisco.
fn after_time(text: &str) -> Option<(bool, &str)> {
    let is_year =
        |word: &str| word.len() == 4 && word.starts_with("20") && word.parse::<u16>().is_ok();
    let past_year = |text| match word(text) {
        (year, rest) if is_year(year) => rest,
        _ => text,
    };
    let (mut last, mut rest) = word(text);
    if !is_iso_time(last) {
        if !matches!(last.as_bytes(), [b'2', b'0', _, _, b'-', _, _, b'-', _, _]) {
            let text = past_year(text);
            let day = MONTHS.iter().find_map(|month| text.strip_prefix(month))?;
            rest = past_year(digits(day.trim_start())?.1.strip_prefix(' ')?);
        }
        (last, rest) = word(rest);
        if !matches!(
            last.as_bytes(),
            [b'0'..=b'9', b'0'..=b'9', b':', _, _, b':', ..]
        ) {
            return None;
        }
    }
    if !last.ends_with(':') {
        rest = past_year(rest);
        // A zone, as in `JST: %SYS-5-…`. With no `%` after it, it would be a tag.
        let (zone, after) = word(rest);
        if zone.len() <= 6 && zone.ends_with(':') && after.starts_with('%')
            || ["UTC", "GMT", "JST"].contains(&zone)
        {
            (last, rest) = (zone, after);
        }
    }
    Some((last.ends_with(':'), rest.trim_start()))
}

fn is_host_name(word: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.:".contains(letter);
    (1..=MOST_HOST_BYTES).contains(&word.len())
        && !word.ends_with(':')
        && word.chars().all(is_allowed)
}

/// Parses `tag: text`, `tag[pid]: text`, or bare text.
fn tagged<'a>(host: &'a str, text: &'a str) -> Parts<'a> {
    // Cisco ASA and NX-OS put a colon after the host.
    let text = text.strip_prefix(": ").unwrap_or(text);
    let (first, rest) = word(text);
    let is_tag = |tag: &str| (1..=MOST_TAG_BYTES).contains(&tag.len());
    let (tag, text) = match first.split_once(':').filter(|(tag, _)| is_tag(tag)) {
        // A code such as %LINK-3-UPDOWN is what people search messages for, so it stays there too.
        Some((tag, _)) if tag.starts_with('%') => (tag, text),
        // Cisco's counter, before an uptime or the name of a card.
        Some((counter, "")) if counter.bytes().all(|byte| byte.is_ascii_digit()) => {
            let code = text
                .find('%')
                .and_then(|start| word(&text[start..]).0.split(':').next());
            (code.filter(|code| is_tag(code)).unwrap_or_default(), text)
        }
        Some((tag, _)) if tag.ends_with(']') && !tag.starts_with('[') => {
            let after = &text[tag.len() + 1..];
            (tag, after.strip_prefix(' ').unwrap_or(after))
        }
        Some((tag, "")) if !tag.starts_with('[') => (tag, rest),
        _ => ("", text),
    };
    Parts {
        host,
        tag: tag.split('[').next().unwrap_or(tag),
        message: ["", "", text],
        ..Parts::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_keeps_its_priority_and_its_text() {
        for (line, expected) in [
            (
                "<34>Oct  1 22:14:15 web1 su[42]: failed for root",
                "34|web1|su|failed for root",
            ),
            ("<34>Oct 11 22:14:15 sshd[42]: no host", "34||sshd|no host"),
            (
                "<34>Oct 11 22:14:15 2001:db8::1 no tag here",
                "34|2001:db8::1||no tag here",
            ),
            (
                "<165>1 2026-12-25T09:00:00.003Z web1 app 42 - - \u{feff}起動",
                "165|web1|app|起動",
            ),
            (
                r#"<165>1 - - - - ID47 [a b="\]] \""][c] text [d]"#,
                r#"165|||ID47 [a b="\]] \""][c] text [d]"#,
            ),
            (
                "<165>1 2026-12-25T09:00:00Z web1 app - - -",
                "165|web1|app|",
            ),
            (
                "<189>52: *Mar  1 00:04:11.123: %LINK-3-UPDOWN: Gi0/1 down",
                "189||%LINK-3-UPDOWN|%LINK-3-UPDOWN: Gi0/1 down",
            ),
            (
                "<187>52: sw1: 000049: .Dec 25 2026 09:00:00 JST: %SYS-5-X: a",
                "187|sw1|%SYS-5-X|%SYS-5-X: a",
            ),
            (
                "<189>: 2026 Dec 25 09:00:00 UTC: %ETHPORT-5-IF_UP: up",
                "189||%ETHPORT-5-IF_UP|%ETHPORT-5-IF_UP: up",
            ),
            (
                "<166>Dec 25 2026 09:00:00 fw1 : %ASA-6-302013: Built",
                "166|fw1|%ASA-6-302013|%ASA-6-302013: Built",
            ),
            (
                "<188>Dec 25 2026 09:00:00+09:00 core %%01IFNET/4/LINK_STATE(l)[3]:Down",
                "188|core|%%01IFNET/4/LINK_STATE(l)|%%01IFNET/4/LINK_STATE(l)[3]:Down",
            ),
            (
                r#"<185>date=2026-12-25 time=09:00:00 level="alert""#,
                r#"185|||date=2026-12-25 time=09:00:00 level="alert""#,
            ),
            (
                "<14>[DHCPD] LAN1(port1) Allocates 192.168.100.2: 00:a0:de:00:00:01",
                "14|||[DHCPD] LAN1(port1) Allocates 192.168.100.2: 00:a0:de:00:00:01",
            ),
            ("<13>PP[01] PPPoE Connect", "13|||PP[01] PPPoE Connect"),
            (
                "<166>2026-12-25T09:00:00.123Z esx1 Hostd: info hostd[2099] ok",
                "166|esx1|Hostd|info hostd[2099] ok",
            ),
            (
                "<11>backup: Dec 25 09:00:00 is when it failed",
                "11||backup|Dec 25 09:00:00 is when it failed",
            ),
            (
                "<11>1 error occurred in the last hour",
                "11|||1 error occurred in the last hour",
            ),
            ("<192>too high", "13|||<192>too high"),
            (
                "<189>52: 1w2d: %SYS-5-CONFIG_I: x",
                "189||%SYS-5-CONFIG_I|52: 1w2d: %SYS-5-CONFIG_I: x",
            ),
            (
                "<188>2026-12-25 09:00:00 core %%01A/4/B: x",
                "188|core|%%01A/4/B|%%01A/4/B: x",
            ),
            (
                "<13>Dec 25 09:00:00 JST web1 sshd[12]:x y",
                "13|web1|sshd|x y",
            ),
            ("no priority", "13|||no priority"),
        ] {
            let parts = split(line);
            let (priority, host, tag) = (parts.priority.number(), parts.host, parts.tag);
            let text = Vec::from_iter(parts.message.into_iter().filter(|it| !it.is_empty()));
            assert_eq!(
                format!("{priority}|{host}|{tag}|{}", text.join(" ")),
                expected
            );
        }
    }

    #[test]
    fn no_mix_of_the_pieces_of_headers_loses_the_last_word() {
        let pieces = [
            "<13>",
            "1 ",
            "- ",
            "52: ",
            "Dec ",
            "25 ",
            "2026 ",
            "09:00:00",
            ":",
            " ",
            "*",
            "%",
            "[",
            "]",
            "\"",
            "\\",
            "日",
            "\0",
            "2026-12-25T09:00",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let start: String = (0..random.usize(..10))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let line = format!("{start} a b c d e f end");
            assert!(split(&line).message[2].ends_with("end"), "{line:?}");
        }
    }
}

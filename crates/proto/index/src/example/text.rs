//! The strings and bytes to try. Bytes are handled as text, with one character for each.

use std::iter::repeat;

use super::hints::Hints;
use super::pattern;
use crate::validation::{Rules, Value};

/// A longer value would swamp the reply.
const MOST_CHARACTERS: usize = 4096;

/// A label of a host name has at most 63 characters.
const LABEL: usize = 60;

/// A usual value of each format, one to number, and a short one. `#` stands for a number, and
/// `###` for one of three digits.
const FORMATS: [(&[&str], &[&str]); 16] = [
    (
        &["email", "isEmail"],
        &["user@example.com", "user#@example.com", "a@b"],
    ),
    (
        &["hostname", "address", "isHostname"],
        &["example.com", "host#.example.com", "a"],
    ),
    (
        &["host_and_port", "isHostAndPort"],
        &["example.com:443", "example.com:#", "a:1"],
    ),
    (
        &["uri", "uri_ref", "isUri", "isUriRef"],
        &["https://example.com", "https://example.com/#", "a:b"],
    ),
    (
        &["ip", "ipv4", "address", "isIp"],
        &["192.0.2.#", "192.168.100.#", "0.0.0.0"],
    ),
    (&["ip", "ipv6", "isIp"], &["2001:db8::#", "::1"]),
    (
        &[
            "ip_prefix",
            "ipv4_prefix",
            "ip_with_prefixlen",
            "ipv4_with_prefixlen",
            "isIpPrefix",
        ],
        &["192.0.2.0/24", "10.#.0.0/16"],
    ),
    (
        &[
            "ip_prefix",
            "ipv6_prefix",
            "ip_with_prefixlen",
            "ipv6_with_prefixlen",
            "isIpPrefix",
        ],
        &["2001:db8::/32", "2001:db8:#::/48"],
    ),
    (&["uuid"], &["123e4567-e89b-42d3-a456-426614174###"]),
    (&["tuuid"], &["123e4567e89b42d3a456426614174###"]),
    (&["ulid"], &["01JGFJJZ000000000000000###"]),
    (&["int", "uint", "double"], &["#"]),
    (&["duration"], &["#s"]),
    (&["timestamp"], &["2025-01-01T00:00:00Z", "2025-01-0#"]),
    (&["protobuf_fqn"], &["example.v#.Name"]),
    (&["protobuf_dot_fqn"], &[".example.v#.Name"]),
];

pub(super) struct Text<'t> {
    pub(super) is_bytes: bool,
    /// What the value says if nothing is asked of it.
    pub(super) word: &'t str,
    pub(super) rules: &'t Rules<'t>,
    pub(super) hints: &'t Hints,
}

/// What the standard rules ask of a text's length and parts.
#[derive(Clone)]
struct Frame {
    prefix: String,
    part: String,
    suffix: String,
    banned: String,
    characters: (usize, usize),
    bytes: (usize, usize),
}

impl Text<'_> {
    pub(super) fn candidates(&self, current: Option<&Value>, round: usize) -> Vec<Value> {
        let frame = self.frame();
        let number = if round == 0 {
            String::new()
        } else {
            (round + 1).to_string()
        };
        let word = format!("{}{number}", self.word);
        let letters: String = word.chars().filter(char::is_ascii_alphanumeric).collect();
        let lengths: Vec<_> = self
            .hints
            .sizes(MOST_CHARACTERS)
            .chain([frame.characters.0])
            .collect();

        let is_asked = |name: &str| {
            self.rules.values(name) == [Value::Bool(true)] || self.hints.functions.contains(name)
        };
        let mut formatted = self.formatted(is_asked, round);
        let mut texts = [
            formatted.clone(),
            vec![word.clone(), frame.fit(&word, false)],
        ]
        .concat();
        let patterns = self
            .rules
            .values("pattern")
            .iter()
            .filter_map(Value::as_str);
        let mut matching = Vec::new();
        for pattern in patterns.chain(self.hints.patterns.iter().map(String::as_str)) {
            texts.push(letters.clone());
            // Some patterns spell out a format, or a part of one.
            for (format, sign) in [
                ("uuid", "{12}"),
                ("timestamp", "{4}-"),
                ("uri", "http"),
                ("email", "@"),
                ("hostname", r"\."),
            ] {
                let is_spelled = |name: &str| name == format && pattern.contains(sign);
                texts.extend(self.formatted(is_spelled, round).into_iter().take(2));
            }
            let samples = pattern::samples(pattern, self.word, &lengths, round).into_iter();
            matching.extend(samples.map(|it| self.spelled(&Value::String(it))));
        }
        let start = current
            .map(|it| self.spelled(it))
            .or(formatted.first().cloned());
        formatted.extend(matching.iter().cloned());
        texts.extend(matching.iter().cloned());
        let known = self
            .hints
            .values
            .iter()
            .filter(|it| it.as_bytes().is_some());
        texts.extend(known.map(|it| self.spelled(it)));
        // The numbered form of a URI has a path to lengthen, and an address grows at its front.
        for base in formatted.iter().skip(1).chain(formatted.first()) {
            let is_address = base.contains('@');
            texts.extend([frame.fit(base, is_address), frame.fit(base, !is_address)]);
            texts.extend(frame.overlays(base).filter(|_| round == 0));
        }

        let start = start.unwrap_or(word);
        let mut edits = self.placements(&start, &matching);
        edits.extend(self.edits(&start, &matching, &lengths, &frame));
        // Two ids that differ only in case are the same to a server, so a second value comes first.
        if round > 0 {
            edits.extend([start.to_ascii_uppercase(), start.to_ascii_lowercase()]);
        }
        for edited in edits {
            texts.extend([frame.fit(&edited, false), edited]);
        }
        if [
            "hostname",
            "address",
            "host_and_port",
            "isHostname",
            "isHostAndPort",
        ]
        .into_iter()
        .any(is_asked)
        {
            let long = texts.iter().filter(|it| it.len() > LABEL);
            texts.extend(long.map(|it| in_labels(it)).collect::<Vec<_>>());
        }
        // A value that is cut short loses a number at its end.
        texts.push(frame.fit(&format!("{number}{letters}"), false));
        // The evaluator of protovalidate for Python refuses a substring that ends with the text.
        if self.hints.calls_any(&["substring"]) {
            let may_end = |it: &String| self.hints.indices().any(|end| end == it.chars().count());
            let with_longer = |it: String| [may_end(&it).then(|| format!("{it}a")), Some(it)];
            texts = texts.into_iter().flat_map(with_longer).flatten().collect();
        }
        texts.retain(|it| it.chars().count() <= MOST_CHARACTERS);
        texts.into_iter().map(|it| self.value(it)).collect()
    }

    /// Each has something that is compared with at an index, where a rule reads a part of the text.
    fn placements(&self, text: &str, matching: &[String]) -> Vec<String> {
        let known = self
            .hints
            .values
            .iter()
            .filter(|it| it.as_bytes().is_some());
        let pieces: Vec<_> = (known
            .map(|it| self.spelled(it))
            .chain(matching.iter().cloned()))
        .collect();
        let mut placed = Vec::new();
        for index in self.hints.indices() {
            if self.hints.calls_any(&["charAt", "substring"]) {
                let before: String = text.chars().chain(repeat('a')).take(index).collect();
                placed.extend(pieces.iter().map(|piece| {
                    let after = text.chars().skip(index + piece.chars().count());
                    format!("{before}{piece}{}", String::from_iter(after))
                }));
            }
            let separators = self
                .hints
                .parts
                .iter()
                .filter(|_| self.hints.calls_any(&["split"]));
            for separator in separators.map(|it| self.spelled(it)) {
                let mut segments: Vec<_> = text.split(&separator).collect();
                segments.resize(segments.len().max(index + 1), self.word);
                for piece in &pieces {
                    segments[index] = piece;
                    placed.push(segments.join(&separator));
                }
            }
        }
        placed
    }

    /// Each meets one thing that an expression may ask for, and keeps what `text` has.
    fn edits(
        &self,
        text: &str,
        matching: &[String],
        lengths: &[usize],
        frame: &Frame,
    ) -> Vec<String> {
        let mut edits = Vec::new();
        let parts = self.hints.parts.iter().map(|it| self.spelled(it));
        for part in parts.chain(matching.iter().cloned()) {
            // A part such as `gs://` or `@example.org` takes the place of its like.
            let is_mark = |it: &char| !it.is_alphanumeric();
            let after = (part.chars().last().filter(is_mark)).and_then(|it| text.rsplit_once(it));
            let before = (part.chars().next().filter(is_mark)).and_then(|it| text.split_once(it));
            edits.extend(after.map(|(_, rest)| format!("{part}{rest}")));
            edits.extend(before.map(|(rest, _)| format!("{rest}{part}")));
            let last = text.rsplit(&part).next().unwrap_or_default();
            let uncovered: String = text.chars().skip(part.chars().count()).collect();
            edits.extend([
                format!("{text}{part}"),
                format!("{part}{text}"),
                format!("{part}{uncovered}"),
                format!("{text}{part}{last}"),
                text.replace(&part, ""),
            ]);
        }
        for &length in lengths {
            let exact = Frame {
                characters: (length, length),
                ..frame.clone()
            };
            edits.extend([exact.fit(text, false), exact.fit(text, true)]);
        }
        edits
    }

    fn formatted(&self, is_asked: impl Fn(&str) -> bool, round: usize) -> Vec<String> {
        let number = round + 1;
        if self.is_bytes {
            let address = |start: &[u8], length: usize| {
                let mut bytes = start.to_vec();
                bytes.resize(length - 1, 0);
                bytes.push(number as u8);
                self.spelled(&Value::Bytes(bytes))
            };
            let short = ["ip", "ipv4"].into_iter().any(&is_asked);
            let long = ["ip", "ipv6", "uuid"].into_iter().any(&is_asked);
            let short = short.then(|| address(&[192, 0, 2], 4));
            let long = long.then(|| address(&[0x20, 0x01, 0x0d, 0xb8], 16));
            return short.into_iter().chain(long).collect();
        }
        let asked = FORMATS
            .iter()
            .filter(|(names, _)| names.iter().any(|it| is_asked(it)));
        let numbered = |it: &&str| {
            let padded = it.replace("###", &format!("{number:03}"));
            padded.replace('#', &number.to_string())
        };
        asked
            .flat_map(|(_, samples)| samples.iter().map(numbered))
            .collect()
    }

    fn frame(&self) -> Frame {
        let text = |name| self.rules.values(name).first().map(|it| self.spelled(it));
        let range = |exact, least, most| {
            let bound = |name| self.rules.count(exact).or(self.rules.count(name));
            let least = bound(least).filter(|it| *it <= MOST_CHARACTERS);
            (least.unwrap_or(0), bound(most).unwrap_or(usize::MAX))
        };
        Frame {
            prefix: text("prefix").unwrap_or_default(),
            part: text("contains").unwrap_or_default(),
            suffix: text("suffix").unwrap_or_default(),
            banned: text("not_contains").unwrap_or_default(),
            characters: range("len", "min_len", "max_len"),
            bytes: range("len_bytes", "min_bytes", "max_bytes"),
        }
    }

    fn spelled(&self, value: &Value) -> String {
        let bytes = value.as_bytes().unwrap_or_default();
        match self.is_bytes {
            true => bytes.iter().copied().map(char::from).collect(),
            false => String::from_utf8_lossy(bytes).into_owned(),
        }
    }

    fn value(&self, text: String) -> Value {
        match self.is_bytes {
            true => Value::Bytes(text.chars().map(|it| it as u8).collect()),
            false => Value::String(text),
        }
    }
}

/// Cuts each label that is too long with dots, which take the place of letters.
fn in_labels(host: &str) -> String {
    let labels = host.split('.').map(|label| {
        let last = label.chars().count().saturating_sub(1);
        let letters = label.chars().enumerate();
        letters
            .map(move |(at, it)| {
                if at % LABEL == LABEL - 1 && at < last {
                    '.'
                } else {
                    it
                }
            })
            .collect::<String>()
    });
    labels.collect::<Vec<_>>().join(".")
}

impl Frame {
    /// Adds the parts that `text` lacks, and cuts or pads the rest.
    fn fit(&self, text: &str, pads_front: bool) -> String {
        let Frame { prefix, suffix, .. } = self;
        let text = text.strip_prefix(prefix).unwrap_or(text);
        let text = text
            .strip_suffix(suffix)
            .unwrap_or(text)
            .replace(&self.banned, "");
        let has_part = format!("{prefix}{suffix}").contains(&self.part);
        let part = if has_part { "" } else { &self.part };
        let fixed = format!("{prefix}{part}{suffix}");
        let room = |(least, most): (usize, usize), taken| {
            (least.saturating_sub(taken), most.saturating_sub(taken))
        };
        let (characters, bytes) = (
            room(self.characters, fixed.chars().count()),
            room(self.bytes, fixed.len()),
        );

        let most = characters.1.min(bytes.1);
        let mut free: Vec<char> = text.chars().take(most).collect();
        let missing = (characters.0.max(bytes.0).min(most)).saturating_sub(free.len());
        let filler = if self.banned.contains('a') { 'b' } else { 'a' };
        let at = if pads_front { 0 } else { free.len() };
        free.splice(at..at, std::iter::repeat_n(filler, missing));
        // More bytes than characters take wider characters.
        let mut missing = bytes
            .0
            .saturating_sub(free.iter().map(|it| it.len_utf8()).sum());
        for letter in free.iter_mut().filter(|it| it.is_ascii()) {
            let added = missing.min(3);
            *letter = [*letter, 'é', '字', '𠮷'][added];
            missing -= added;
        }
        format!("{prefix}{}{part}{suffix}", String::from_iter(free))
    }

    /// The prefix and the suffix in place of the ends of `text`, as an address or an id needs them.
    fn overlays(&self, text: &str) -> impl Iterator<Item = String> {
        let has_ends = !(self.prefix.is_empty() && self.suffix.is_empty());
        let cuts = text.char_indices().take(if has_ends { 40 } else { 0 });
        cuts.flat_map(|(at, _)| [self.fit(&text[at..], false), self.fit(&text[..at], false)])
    }
}

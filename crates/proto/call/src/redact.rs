//! Takes the values of a request's headers out of what a server says.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use hyper::HeaderMap;
use proto_payload::from_base64;
use serde_json::Value;

/// So many bytes in a row from a value count as a quotation, also of one that is cut or escaped.
const RUN: usize = 8;
/// How a word of a credential's name ends.
const CREDENTIAL_WORDS: [&str; 12] = [
    "auth",
    "authentication",
    "authorization",
    "cookie",
    "credentials",
    "jwt",
    "key",
    "pass",
    "password",
    "secret",
    "session",
    "token",
];

/// Each entry has the name of its header.
#[derive(Default)]
pub(crate) struct Redactor<'a> {
    runs: HashMap<[u8; RUN], &'a str>,
    /// Values too short for a run. They count only as whole words, or `1` would spoil every number.
    words: Vec<(Vec<u8>, &'a str)>,
    /// The values that are long enough for a run, each before its parts.
    wholes: Vec<(Vec<u8>, &'a str)>,
}

impl<'a> Redactor<'a> {
    pub(crate) fn of_all(headers: &'a HeaderMap) -> Redactor<'a> {
        Redactor::new(headers, |_| true)
    }

    pub(crate) fn of_credentials(headers: &'a HeaderMap) -> Redactor<'a> {
        Redactor::new(headers, |name| {
            let is_telling = |word: &str| CREDENTIAL_WORDS.iter().any(|it| word.ends_with(it));
            !name.contains("idempotency") && name.split(['-', '_', '.']).any(is_telling)
        })
    }

    fn new(headers: &'a HeaderMap, is_secret: fn(&str) -> bool) -> Redactor<'a> {
        let mut redactor = Redactor::default();
        for (name, value) in headers.iter().filter(|(name, _)| is_secret(name.as_str())) {
            let (name, value) = (name.as_str(), value.to_str().unwrap_or_default());
            // A server quotes `Bearer x` or `id=x` as `x`, and `Basic` or binary values decoded.
            let last = value.trim_end_matches('=').rsplit([' ', '=']).next();
            let last = last.unwrap_or_default();
            redactor.add(value.as_bytes(), name);
            redactor.add(last.as_bytes(), name);
            if value.len() >= RUN {
                redactor.add(STANDARD_NO_PAD.encode(value).as_bytes(), name);
            }
            if name.ends_with("-bin") || value.starts_with("Basic ") {
                let decoded = from_base64(last).unwrap_or_default();
                let password = decoded.rsplit(|it| *it == b':').next();
                redactor.add(password.unwrap_or_default(), name);
                redactor.add(&decoded, name);
            }
        }
        redactor
    }

    fn add(&mut self, secret: &[u8], name: &'a str) {
        match secret.len() {
            0 => {}
            1..RUN => self.words.push((secret.to_vec(), name)),
            _ => self.wholes.push((secret.to_vec(), name)),
        }
        self.runs
            .extend(secret.array_windows().map(|run| (*run, name)));
    }

    /// The length and the header of a quotation that starts at `at`.
    fn quotation(&self, text: &[u8], at: usize) -> Option<(usize, &'a str)> {
        let rest = &text[at..];
        if let Some(name) = rest
            .first_chunk()
            .and_then(|run| self.runs.get::<[u8; RUN]>(run))
        {
            return Some((RUN, name));
        }
        let is_edge = |byte: Option<&u8>| !byte.is_some_and(u8::is_ascii_alphanumeric);
        let is_whole = |word: &[u8]| {
            is_edge(text[..at].last()) && rest.starts_with(word) && is_edge(rest.get(word.len()))
        };
        let words = self.words.iter().filter(|(word, _)| is_whole(word));
        words.map(|(word, name)| (word.len(), *name)).max()
    }

    /// `text` with `<name>` in place of each quotation.
    pub(crate) fn text(&self, text: &str) -> String {
        if self.runs.is_empty() && self.words.is_empty() {
            return text.to_owned();
        }
        // Binary metadata and details of unknown types are shown in base64.
        if let Ok(bytes) = from_base64(text)
            && let Some(name) = bytes
                .array_windows()
                .find_map(|run| self.runs.get::<[u8; RUN]>(run))
        {
            return format!("<{name}>");
        }
        let (mut kept, mut hidden_until) = (Vec::new(), 0);
        for (at, byte) in text.bytes().enumerate() {
            match self.quotation(text.as_bytes(), at) {
                Some((length, name)) => {
                    if at >= hidden_until {
                        // The space before a token may match the one after `Bearer`.
                        kept.extend((byte == b' ').then_some(byte));
                        kept.extend(format!("<{name}>").bytes());
                    }
                    hidden_until = hidden_until.max(at + length);
                }
                None if at >= hidden_until => kept.push(byte),
                None => {}
            }
        }
        String::from_utf8_lossy(&kept).into_owned()
    }

    /// As [`Redactor::text`], but only for whole values. Data must keep what merely resembles one,
    /// such as a new token that begins as the old one does.
    pub(crate) fn data(&self, text: &str) -> String {
        let mut text = text.to_owned();
        if self.wholes.is_empty() {
            return text;
        }
        let decoded = from_base64(&text).unwrap_or_default();
        for (secret, name) in &self.wholes {
            if decoded.windows(secret.len()).any(|it| it == secret) {
                return format!("<{name}>");
            }
            if let Ok(secret) = str::from_utf8(secret) {
                text = text.replace(secret, &format!("<{name}>"));
            }
        }
        text
    }

    /// A server's text, short enough for an error. It is cut only after the redaction.
    pub(crate) fn excerpt(&self, text: &str, most_bytes: usize) -> String {
        let text = self.text(text);
        match text.len() > most_bytes {
            true => format!("{}…[cut]", &text[..text.floor_char_boundary(most_bytes)]),
            false => text,
        }
    }
}

/// Applies `redact` to every string and key, and says whether it changed any.
pub(crate) fn in_json(value: &mut Value, redact: &dyn Fn(&str) -> String) -> bool {
    let change = |text: &mut String| {
        let redacted = redact(text);
        std::mem::replace(text, redacted) != *text
    };
    let mut has_changed = false;
    match value {
        Value::String(text) => has_changed = change(text),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|it| has_changed |= in_json(it, redact)),
        Value::Object(members) => {
            for (mut key, mut value) in std::mem::take(members) {
                has_changed |= change(&mut key) | in_json(&mut value, redact);
                members.insert(key, value);
            }
        }
        _ => {}
    }
    has_changed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Headers;

    fn check(header: &str, text: &str, expected: &str) {
        let headers = Headers::parse(&[header.to_owned()]).unwrap();
        assert_eq!(Redactor::of_all(&headers.metadata).text(text), expected);
    }

    #[test]
    fn a_value_is_found_whole_in_part_or_encoded() {
        let header = "a: Bearer open-sesame-42";
        check(header, "拒否: Bearer open-sesame-42。", "拒否: <a>。");
        check(header, "bad token open-sesa...", "bad token <a>...");
        check(header, "got Bearer%20open-sesame-42", "got Bearer%20<a>");
        check(
            header,
            &STANDARD_NO_PAD.encode("\n\x0eopen-sesame-42"),
            "<a>",
        );
        check(
            "a: Basic bWU6cHc=",
            "wrong password pw",
            "wrong password <a>",
        );
        check("a-bin: c2VjcmV0", "b'secret' is old", "b'<a-bin>' is old");
    }

    #[test]
    fn a_short_value_is_found_only_as_a_word() {
        check("a: 1", "1 of 10 and 21", "<a> of 10 and 21");
        check("a:", "nothing", "nothing");
    }
}

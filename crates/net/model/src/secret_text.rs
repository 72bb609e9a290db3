//! How a secret can be told from the ordinary text of a log.

/// A device's own secret of this length is hidden even inside a word.
pub(crate) const LONG_BYTES: usize = 8;
pub(crate) const FACTORY_DEFAULTS: [&str; 2] = ["public", "private"];
/// Words that logs are full of, and that people choose as secrets all the same.
const LOG_WORDS: &str = "admin cisco community default device down error guest host link local \
    login manager monitor network password private public read root router secret security server \
    snmp switch system test trap user write";
/// Text with one of these words speaks of credentials.
const CUES: [&str; 3] = ["communit", "snmp", "コミュニティ"];

/// Whether it could be a word, a small number or an abbreviation.
pub(crate) fn is_ordinary(secret: &str) -> bool {
    match secret.as_bytes() {
        short if short.len() < 5 => true,
        digits if digits.iter().all(u8::is_ascii_digit) => digits.len() < LONG_BYTES,
        word => {
            word.len() <= 12
                && word[0].is_ascii_alphabetic()
                && word[1..].iter().all(u8::is_ascii_lowercase)
        }
    }
}

/// Whether any device's log has it by chance.
pub(crate) fn is_everyday(secret: &str) -> bool {
    secret.len() < 3
        || secret.len() < 5 && secret.bytes().all(|byte| byte.is_ascii_digit())
        || LOG_WORDS
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(secret))
}

/// The secret as a URL, a hex dump and the index of an OID write it. One of under five bytes has
/// only the first, since an address could look like the others.
pub(crate) fn encodings(secret: &str) -> Vec<String> {
    let join = |write: fn(u8) -> String, gap| Vec::from_iter(secret.bytes().map(write)).join(gap);
    let in_url = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let mut all = vec![join(in_url, "")];
    if secret.len() >= 5 {
        all.push(join(|byte| format!("{byte:02X}"), " "));
        all.push(join(|byte| byte.to_string(), "."));
    }
    all.retain(|it| it != secret);
    all
}

/// Whether it is no part of a longer word, of an OID, or of a number such as an address or a time.
pub(crate) fn stands_alone(before: &str, secret: &str, after: &str) -> bool {
    fn goes_on(edge: Option<u8>, mut beyond: impl Iterator<Item = u8>) -> bool {
        match (edge, beyond.next(), beyond.next()) {
            (Some(b'0'..=b'9'), Some(b'.' | b':' | b'/' | b'-'), Some(b'0'..=b'9')) => true,
            (Some(edge), Some(next), _) => {
                edge.is_ascii_alphanumeric() && next.is_ascii_alphanumeric()
            }
            _ => false,
        }
    }
    let starts_an_oid = matches!(after.as_bytes(), [b'.', b'0'..=b'9', ..]);
    (ends_with_a_separator(before) || !goes_on(secret.bytes().next(), before.bytes().rev()))
        && !goes_on(secret.bytes().next_back(), after.bytes())
        && !starts_an_oid
}

/// These separators end in a letter or a digit: escapes, and net-snmp's `-c` before a community.
fn ends_with_a_separator(text: &str) -> bool {
    match text.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'#', b'0', b'0'..=b'7', b'0'..=b'7'] => true,
        [.., b'%', high, low] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        _ => [" -c", " -v2c"].iter().any(|flag| text.ends_with(flag)),
    }
}

/// Whether it is said for itself, and not as in `public key`, `/public/` or `zone=public`.
pub(crate) fn ends_a_phrase(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '-', '_', '/']);
    !before.ends_with(['=', '/', '-', '_', '.']) && !next.starts_with(char::is_alphabetic)
}

pub(crate) fn has_cue(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    CUES.iter().any(|cue| text.contains(cue))
}

/// Each of a trap's variables has a line of its own. The reach bounds the work for a long line.
pub(crate) fn has_cue_near(before: &str, after: &str) -> bool {
    const REACH: usize = 160;
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
    let after = &after[..after.floor_char_boundary(REACH)];
    let sides = [before.rsplit('\n').next(), after.split('\n').next()];
    sides.into_iter().flatten().any(has_cue)
}

//! The text of a syslog line's bytes.

use std::borrow::Cow;

use net_model::Charset;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// `own` is the charset of the sender's node, and `usual` that of all other senders.
pub(super) fn decode(bytes: &[u8], own: Option<Charset>, usual: Charset) -> Cow<'_, str> {
    // It says that the message is UTF-8 (RFC 5424, section 6.4).
    if let Some(at) = bom(bytes) {
        let parts = [&bytes[..at], &bytes[at + BOM.len()..]];
        return parts.map(String::from_utf8_lossy).concat().into();
    }
    let (decoded, is_malformed) = own.unwrap_or(usual).0.decode_without_bom_handling(bytes);
    if own.is_none()
        && matches!(decoded, Cow::Owned(_))
        && !bytes.is_ascii()
        && let Ok(text) = str::from_utf8(bytes)
        && (is_malformed || usual.0.is_single_byte() || is_no_accident(text))
    {
        return text.into();
    }
    decoded
}

/// Finds a byte order mark that starts the line or a part of it. Elsewhere its bytes may be those of other characters.
fn bom(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(BOM[0], bytes).find(|at| {
        bytes[*at..].starts_with(BOM)
            && matches!(bytes[..*at], [] | [.., b' ' | b'>' | b':' | b']'])
    })
}

/// A kanji or two in EUC-JP can pass for UTF-8's two-byte characters, but hardly for a longer one,
/// or for an accented letter within a word.
fn is_no_accident(text: &str) -> bool {
    let is_accented = |letter| ('\u{c0}'..='\u{17f}').contains(&letter);
    let mut pairs = text.chars().zip(text.chars().skip(1));
    text.chars().any(|character| character.len_utf8() > 2)
        || pairs.any(|(first, second)| first.is_ascii_lowercase() && is_accented(second))
        || text.chars().filter(|it| !it.is_ascii()).count() > 4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charset(label: &str) -> Charset {
        label.parse().unwrap()
    }

    #[test]
    fn a_bom_outranks_every_charset_and_is_dropped() {
        let legacy = charset("Shift_JIS");
        for line in [
            "\u{feff}<13>é",
            "<13>\u{feff}é",
            "<13>1 - a b - - - \u{feff}é",
        ] {
            for own in [None, Some(legacy)] {
                assert_eq!(
                    decode(line.as_bytes(), own, legacy),
                    line.replace('\u{feff}', "")
                );
            }
        }
    }

    #[test]
    fn utf_8_and_the_usual_charset_are_told_apart() {
        for (label, lines) in [
            ("Shift_JIS", ["接続しました", "ﾃｽ", "起動"]),
            ("EUC-JP", ["接続しました", "eth0 断", "男"]),
            ("windows-1252", ["café", "Ärger", "25 °C"]),
            ("ISO-2022-JP", ["接続しました", "起動", "up"]),
        ] {
            let usual = charset(label);
            for line in lines {
                assert_eq!(decode(&usual.0.encode(line).0, None, usual), line);
                assert_eq!(decode(line.as_bytes(), None, usual), line);
            }
        }
    }
}

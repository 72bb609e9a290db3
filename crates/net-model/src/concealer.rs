//! Hides stored secrets in log lines. Devices log their configuration as it is typed, and the
//! communities that they refuse.
//!
//! A secret such as `cisco` or `1234` is ordinary text too. Hiding it everywhere would garble the
//! log, and tell the secret to whoever can guess the sentence.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::{LogLine, Profile, Secret};

/// What is shown in the place of a secret.
pub const CONCEALED: &str = "<secret>";

/// A device's own secret of this length is hidden even inside a word.
const LONG_BYTES: usize = 8;
const FACTORY_DEFAULTS: [&str; 2] = ["public", "private"];
/// Text with one of these speaks of credentials.
const CUES: [&str; 3] = ["communit", "snmp", "コミュニティ"];

/// The devices that have one secret.
#[derive(Default)]
pub struct SecretOwners {
    pub addresses: HashSet<IpAddr>,
    /// Their names and host names, in lower case.
    pub names: HashSet<String>,
    pub profiles: Vec<Profile>,
}

impl SecretOwners {
    fn have_name(&self, host: &str) -> bool {
        let host = host.to_lowercase();
        let short = host.split('.').next().unwrap_or_default();
        self.names.contains(&host) || self.names.contains(short)
    }

    fn sent(&self, line: &LogLine<'_>) -> bool {
        let has_address = |address| {
            self.addresses.contains(&address)
                || self.profiles.iter().any(|it| it.may_be_sent_to(address))
        };
        has_address(line.sender)
            || line.host.parse().is_ok_and(has_address)
            || self.have_name(line.host)
    }
}

#[derive(Default)]
pub struct Concealer {
    owners: HashMap<String, SecretOwners>,
    /// It finds all the secrets in one pass. There is none without secrets.
    finder: Option<Regex>,
}

impl Concealer {
    /// Most edits change no secret, and then the finder of the `previous` one is used again.
    pub fn new(secrets: HashMap<&Secret, SecretOwners>, previous: &Concealer) -> Concealer {
        let owners: HashMap<_, _> = (secrets.into_iter())
            .map(|(secret, owners)| (secret.expose().to_owned(), owners))
            .filter(|(secret, _)| !secret.is_empty())
            .collect();
        let is_same = owners.len() == previous.owners.len()
            && owners.keys().all(|it| previous.owners.contains_key(it));
        let finder = if is_same {
            previous.finder.clone()
        } else {
            finder(owners.keys())
        };
        Concealer { owners, finder }
    }

    /// Calls `visit` with the line as it may be shown.
    pub fn show<T>(&self, line: &LogLine<'_>, visit: impl FnOnce(&LogLine<'_>) -> T) -> T {
        let Some(finder) = &self.finder else {
            return visit(line);
        };
        let conceal = |text| self.conceal(finder, line, text);
        let mut host = conceal(line.host);
        // A device's name is no secret, even if its community is the same.
        if host != line.host && self.owners.values().any(|it| it.have_name(line.host)) {
            host = line.host.into();
        }
        visit(&LogLine {
            host: &host,
            tag: &conceal(line.tag),
            text: &conceal(line.text),
            ..*line
        })
    }

    fn conceal<'a>(&self, finder: &Regex, line: &LogLine<'_>, text: &'a str) -> Cow<'a, str> {
        let (mut shown, mut copied, mut from) = (String::new(), 0, 0);
        while let Some(found) = finder.find_at(text, from) {
            // Secrets may overlap.
            from = text.ceil_char_boundary(found.start() + 1);
            if found.end() <= copied || !self.is_secret(line, text, found.range()) {
                continue;
            }
            if found.start() >= copied {
                shown.extend([&text[copied..found.start()], CONCEALED]);
            }
            copied = found.end();
        }
        match copied {
            0 => text.into(),
            _ => (shown + &text[copied..]).into(),
        }
    }

    fn is_secret(&self, line: &LogLine<'_>, text: &str, place: Range<usize>) -> bool {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let secret = &text[place];
        if before.ends_with('<') && secret == "secret" && after.starts_with('>') {
            return false;
        }
        if !is_ordinary(secret) {
            return true;
        }
        let is_own = self.owners[secret].sent(line);
        if is_own && secret.len() >= LONG_BYTES {
            return true;
        }
        if !stands_alone(before, secret, after) {
            return false;
        }
        let is_likely = !FACTORY_DEFAULTS.contains(&secret) || ends_a_phrase(before, after);
        is_own && is_likely || has_cue(line.tag) || has_cue_near(before, after)
    }
}

impl Secret {
    /// Whether it would hardly turn up by chance inside its own device's text.
    pub fn is_distinctive(&self) -> bool {
        self.expose().len() >= LONG_BYTES || !is_ordinary(self.expose())
    }
}

fn finder<'a>(secrets: impl Iterator<Item = &'a String>) -> Option<Regex> {
    let mut literals: Vec<_> = secrets.collect();
    // Of those that start at one place, the first is found.
    literals.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let escaped: Vec<_> = literals.into_iter().map(|it| regex::escape(it)).collect();
    (!escaped.is_empty()).then(|| {
        let built = RegexBuilder::new(&escaped.join("|"))
            .size_limit(usize::MAX)
            .build();
        // The error would quote the secrets.
        built.unwrap_or_else(|_| unreachable!("escaped text is a pattern"))
    })
}

/// Whether it could be a word, a small number or an abbreviation.
fn is_ordinary(secret: &str) -> bool {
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

/// Whether it is no part of a longer word, or of a number such as an address or a time.
fn stands_alone(before: &str, secret: &str, after: &str) -> bool {
    fn goes_on(edge: Option<u8>, mut beyond: impl Iterator<Item = u8>) -> bool {
        match (edge, beyond.next(), beyond.next()) {
            (Some(b'0'..=b'9'), Some(b'.' | b':' | b'/' | b'-'), Some(b'0'..=b'9')) => true,
            (Some(edge), Some(next), _) => {
                edge.is_ascii_alphanumeric() && next.is_ascii_alphanumeric()
            }
            _ => false,
        }
    }
    // net-snmp's commands take `-cCOMMUNITY`.
    (before.ends_with(" -c") || !goes_on(secret.bytes().next(), before.bytes().rev()))
        && !goes_on(secret.bytes().next_back(), after.bytes())
}

/// Whether it is said for itself, and not as in `public key`, `/public/` or `zone=public`.
fn ends_a_phrase(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '-', '_', '/']);
    !before.ends_with(['=', '/', '-', '_', '.']) && !next.starts_with(char::is_alphabetic)
}

fn has_cue(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    CUES.iter().any(|cue| text.contains(cue))
}

/// Each of a trap's variables has a line of its own. The reach bounds the work for a long line.
fn has_cue_near(before: &str, after: &str) -> bool {
    const REACH: usize = 160;
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
    let after = &after[..after.floor_char_boundary(REACH)];
    let sides = [before.rsplit('\n').next(), after.split('\n').next()];
    sides.into_iter().flatten().any(has_cue)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `*` in `expected` is a hidden secret.
    #[track_caller]
    fn check(secrets: &[&str], host: &str, text: &str, expected: &str) {
        let secrets: Vec<_> = secrets.iter().copied().map(Secret::new).collect();
        let owners = || SecretOwners {
            names: ["own".to_owned()].into(),
            ..SecretOwners::default()
        };
        let secrets = secrets.iter().map(|it| (it, owners())).collect();
        let concealer = Concealer::new(secrets, &Concealer::default());
        let line = LogLine {
            time: jiff::Timestamp::UNIX_EPOCH,
            sender: [192, 0, 2, 1].into(),
            priority: Default::default(),
            host,
            tag: "",
            text,
        };
        // A line is concealed when it comes, and again when it is read.
        let shown = concealer.show(&line, |it| concealer.show(it, |it| it.text.to_owned()));
        assert_eq!(shown, expected.replace('*', CONCEALED));
    }

    #[test]
    fn a_secret_that_is_no_ordinary_text_is_hidden_everywhere() {
        check(&["s3cr3t"], "other", "x%3Ds3cr3ty s3cr3t", "x%3D*y *");
        check(&["ab1cd", "ab1cd2", "cd2ef"], "other", "ab1cd2ef.", "*.");
        check(&["合言葉"], "other", "は合言葉です", "は*です");
    }

    #[test]
    fn a_word_is_hidden_in_its_owners_lines_and_beside_a_cue() {
        check(
            &["cisco"],
            "OWN.example",
            "set cisco@10, francisco",
            "set *@10, francisco",
        );
        check(&["secret"], "own", "set secret", "set *");
        check(&["10"], "own", "10.0.0.10 set 10.", "10.0.0.10 set *.");
        check(&["cisco"], "other", "a cisco router", "a cisco router");
        check(
            &["cisco"],
            "other",
            "snmpwalk -ccisco sw1",
            "snmpwalk -c* sw1",
        );
        check(
            &["cisco"],
            "other",
            "snmpTrapOID.0=a\nb=cisco",
            "snmpTrapOID.0=a\nb=cisco",
        );
    }

    #[test]
    fn a_factory_default_stays_where_it_is_a_word_of_the_sentence() {
        let innocent = "publickey, public key, /srv/public/ zone=public";
        check(&["public"], "own", innocent, innocent);
        check(&["public"], "own", "Community public RO", "Community * RO");
        check(
            &["public"],
            "own",
            "refused 'public' from a",
            "refused '*' from a",
        );
    }
}

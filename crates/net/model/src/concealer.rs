//! Hides stored secrets in log lines. Devices log their configuration as it is typed, and the
//! communities that they refuse.
//!
//! A secret such as `admin` or `1234` is ordinary text too. Hiding it everywhere would garble the
//! log, and tell the secret to whoever can guess the sentence.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::secret_text::{
    FACTORY_DEFAULTS, LONG_BYTES, encodings, ends_a_phrase, has_cue, has_cue_near, is_everyday,
    is_ordinary, stands_alone,
};
use crate::{Log, LogLine, Profile, Secret};

/// What is shown in the place of a secret.
pub const CONCEALED: &str = "<secret>";

/// The devices that have one secret.
#[derive(Default)]
pub struct SecretOwners {
    pub addresses: HashSet<IpAddr>,
    /// The owners' names and host names, in lower case.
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
    /// This expression finds all the secrets in one pass. There is none without secrets.
    finder: Option<Regex>,
}

impl Concealer {
    /// Most edits change no secret, and then the finder of the `previous` concealer is used again.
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
    pub fn show<T>(
        &self,
        log: Log,
        line: &LogLine<'_>,
        visit: impl FnOnce(&LogLine<'_>) -> T,
    ) -> T {
        let Some(finder) = &self.finder else {
            return visit(line);
        };
        let conceal = |text| self.conceal(finder, log, line, text);
        let mut host = conceal(line.host);
        // A device's name is no secret, even if its community is the same.
        if host != line.host && self.owners.values().any(|it| it.have_name(line.host)) {
            host = line.host.into();
        }
        visit(&LogLine {
            host: &host,
            // A trap's tag is its name in a MIB.
            tag: &if log == Log::Traps {
                line.tag.into()
            } else {
                conceal(line.tag)
            },
            text: &conceal(line.text),
            ..*line
        })
    }

    /// Whether `test` holds for a stored line as it may have come, with some secret in its places.
    pub fn may_have_been(&self, line: &LogLine<'_>, test: impl Fn(&LogLine<'_>) -> bool) -> bool {
        if self.owners.is_empty()
            || !(line.text.contains(CONCEALED) || line.tag.contains(CONCEALED))
        {
            return test(line);
        }
        self.owners.keys().any(|secret| {
            test(&LogLine {
                tag: &line.tag.replace(CONCEALED, secret),
                text: &line.text.replace(CONCEALED, secret),
                ..*line
            })
        })
    }

    fn conceal<'a>(
        &self,
        finder: &Regex,
        log: Log,
        line: &LogLine<'_>,
        text: &'a str,
    ) -> Cow<'a, str> {
        let (mut shown, mut copied, mut from) = (String::new(), 0, 0);
        while let Some(found) = finder.find_at(text, from) {
            // Secrets may overlap.
            from = text.ceil_char_boundary(found.start() + 1);
            if found.end() <= copied || !self.is_secret(log, line, text, found.range()) {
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

    fn is_secret(&self, log: Log, line: &LogLine<'_>, text: &str, place: Range<usize>) -> bool {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let secret = &text[place];
        if before.ends_with('<') && secret == "secret" && after.starts_with('>') {
            return false;
        }
        // Whatever else is found is an encoding, which a variable's index may be too.
        let Some(owners) = self.owners.get(secret) else {
            return true;
        };
        let is_in_a_name = || {
            !before
                .rfind(['=', '\n'])
                .is_some_and(|at| before[at..].starts_with('='))
        };
        if log == Log::Traps && is_in_a_name() && !before.ends_with(['.', '"', '\'']) {
            return false;
        }
        if !is_ordinary(secret) {
            return true;
        }
        let is_own = owners.sent(line);
        if is_own && secret.len() >= LONG_BYTES {
            return true;
        }
        if !stands_alone(before, secret, after) {
            return false;
        }
        if !is_everyday(secret) {
            return true;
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
    let spellings = |secret: &String| encodings(secret).into_iter().chain([secret.clone()]);
    let mut literals: Vec<_> = secrets.flat_map(spellings).collect();
    // Of those that start at one place, the first is found.
    literals.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let escaped: Vec<_> = literals.iter().map(|it| regex::escape(it)).collect();
    (!escaped.is_empty()).then(|| {
        let built = RegexBuilder::new(&escaped.join("|"))
            .size_limit(usize::MAX)
            .build();
        // The error would quote the secrets.
        built.unwrap_or_else(|_| unreachable!("escaped text is a pattern"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `*` in `expected` is a hidden secret. A text that ends in a line end is a trap's.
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
        let log = if text.ends_with('\n') {
            Log::Traps
        } else {
            Log::Syslog
        };
        let read = |it: &LogLine<'_>| concealer.show(log, it, |it| it.text.to_owned());
        let shown = concealer.show(log, &line, read);
        assert_eq!(shown, expected.replace('*', CONCEALED));
    }

    #[test]
    fn a_secret_that_is_no_ordinary_text_is_hidden_everywhere() {
        check(&["s3cr3t"], "other", "x%3Ds3cr3ty s3cr3t", "x%3D*y *");
        check(&["ab1cd", "ab1cd2", "cd2ef"], "other", "ab1cd2ef.", "*.");
        check(&["合言葉"], "other", "は合言葉です", "は*です");
    }

    #[test]
    fn a_short_secret_is_hidden_as_a_word_whoever_sends_it() {
        let secrets = ["p@$5", "ab1", "Winter", "1234567"];
        check(&secrets, "other", "p@$5 ab1 Winter 1234567", "* * * *");
        check(&secrets, "other", "lab1 Winters", "lab1 Winters");
    }

    #[test]
    fn an_escape_or_an_encoding_does_not_uncover_a_secret() {
        let text = r"#011cisco\tcisco%3Dcisco -v2ccisco a%20b%26c";
        check(&["cisco", "a b&c"], "own", text, r"#011*\t*%3D* -v2c* *");
        let trap = "a.97.98.49.99.100=00 61 62 31 63 64\n";
        check(&["ab1cd"], "other", trap, "a.*=00 *\n");
    }

    #[test]
    fn the_name_of_a_variable_or_an_oid_is_not_garbled() {
        let trap = "snmpTrapOID.0=cisco.0.1\nifDescr.1=a\ncisco.2.1=cisco\n";
        check(
            &["cisco", "ifDescr"],
            "own",
            trap,
            &trap.replace("=cisco\n", "=*\n"),
        );
    }

    #[test]
    fn an_everyday_word_is_hidden_in_its_owners_lines_and_beside_a_cue() {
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

//! Leaves out the parts of a URL that may be a token.
//!
//! A token can have any name, so only what is plainly none stays.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::CONCEALED;

struct Patterns {
    /// This expression captures the scheme, any user and password, the host, the path, and the query
    /// with the fragment.
    url_in_text: Regex,
    /// The same for a polling's URL, which may hold blanks and quotes.
    whole_url: Regex,
    /// The query of a URL that is written without its scheme.
    bare_query: Regex,
    /// A word, a word with a version, or a small number.
    word: Regex,
    /// What is common in paths, though it cannot be pronounced.
    abbreviation: Regex,
    /// A name under which tokens go.
    token_name: Regex,
    /// A value that sets a switch or a format.
    setting: Regex,
    pair: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(pattern).expect("the pattern is valid");
    let url = |scheme: &str, end: &str| {
        compile(&format!(
            "(?i)({scheme})([^/?#{end}]*@)?([^/?#{end}]*)([^?#{end}]*)((?:[?#][^{end}]*)?)"
        ))
    };
    Patterns {
        url_in_text: url("[a-z][a-z0-9+.-]*://", r#"\s""#),
        whole_url: url(r"^https?:[/\\]*", r"\x00"),
        bare_query: compile(r#"(?-u:\?[\w.%-]+=)[^\s"]*"#),
        abbreviation: compile("cgi|db|html|http|json|mgmt|mq|php|rpc|s?ql|snmp|xml"),
        word: compile(
            r"^([A-Z]?[a-z]{0,15}([A-Z][a-z]{2,15}){0,2}[0-9]{0,2}|[A-Z]{1,6}|[0-9]{1,4}|[^\x00-\x7f]+)$",
        ),
        token_name: compile(
            "(?i)token|secret|key|passw|pwd|credential|session|signature|^(auth|code|hooks?|pass|pin|push|pw|sig|webhooks?)$",
        ),
        setting: compile(
            "(?i)^(|[0-9]{1,3}|true|false|yes|no|on|off|all|full|json|xml|html|text|csv|en|ja)$",
        ),
        pair: compile("([^?#&;=]*)(=[^#&]*)?"),
    }
});

/// Conceals the tokens in every URL that `text` holds.
pub fn conceal_in_text(text: &mut String) {
    PATTERNS.conceal(&PATTERNS.url_in_text, text);
    let concealed = |query: &Captures<'_>| PATTERNS.query(&query[0]);
    *text = PATTERNS.bare_query.replace_all(text, concealed).into();
}

/// Conceals the tokens in a text that is one URL from end to end.
pub fn conceal_in_url(url: &mut String) {
    PATTERNS.conceal(&PATTERNS.whole_url, url);
}

impl Patterns {
    fn conceal(&self, url: &Regex, text: &mut String) {
        let concealed = |url: &Captures<'_>| {
            let user = url.get(2).map(|_| format!("{CONCEALED}@"));
            let (path, query) = (self.path(&url[4]), self.query(&url[5]));
            [&url[1], &user.unwrap_or_default(), &url[3], &path, &query].concat()
        };
        *text = url.replace_all(text, concealed).into();
    }

    fn is_words(&self, text: &str) -> bool {
        let mut parts = text.split(['-', '_', '.', '~', ' ']);
        parts.all(|part| self.word.is_match(part) && !self.looks_random(part))
    }

    /// Random letters have many pairs of consonants that words lack.
    fn looks_random(&self, word: &str) -> bool {
        let is_odd = |pair: &&[u8]| {
            let is_in = |set: &str, place: usize| set.as_bytes().contains(&pair[place]);
            let are_in = |set| is_in(set, 0) && is_in(set, 1);
            let is_smooth = are_in("bcdfghklmnprstvw") && (is_in("lnrsw", 0) || is_in("hlrst", 1));
            let is_common = ["ck", "dm", "mb", "mp", "xp", "xt"]
                .map(str::as_bytes)
                .contains(pair);
            are_in("bcdfghjklmnpqrstvwxz") && pair[0] != pair[1] && !is_smooth && !is_common
        };
        let word = word.to_ascii_lowercase();
        let letters = self.abbreviation.replace_all(&word, "-");
        let odd = letters.as_bytes().windows(2).filter(is_odd).count();
        word.len() >= 6 && odd >= 2 && odd * 6 >= word.len()
    }

    fn path(&self, path: &str) -> String {
        let mut follows_a_name = false;
        let segments = path.split('/').map(|segment| {
            let is_name = self.token_name.is_match(segment);
            // `secret-word` and `mydeveloperkey` are more than a name.
            let is_token = follows_a_name && !segment.is_empty()
                || is_name && (segment.contains(['-', '_']) || segment.len() > "credentials".len())
                || !self.is_words(segment);
            follows_a_name = is_name && !follows_a_name;
            if is_token { CONCEALED } else { segment }
        });
        segments.collect::<Vec<_>>().join("/")
    }

    fn query(&self, query: &str) -> String {
        let concealed = |pair: &Captures<'_>| match (&pair[1], pair.get(2)) {
            (name, None) if self.setting.is_match(name) => name.to_owned(),
            // Base64 ends in `=`, so a name may be the token.
            (name, Some(value)) if self.is_words(name) => {
                let is_for_a_token = name == "p" || self.token_name.is_match(name);
                if self.setting.is_match(&value.as_str()[1..]) && !is_for_a_token {
                    pair[0].to_owned()
                } else {
                    format!("{name}={CONCEALED}")
                }
            }
            _ => CONCEALED.to_owned(),
        };
        self.pair.replace_all(query, concealed).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(conceal: fn(&mut String), given: &str, expected: &str) {
        let mut text = given.to_owned();
        conceal(&mut text);
        assert_eq!(text, expected.replace('*', CONCEALED));
    }

    #[test]
    fn a_token_is_left_out_wherever_it_stands() {
        for (given, expected) in [
            ("https://me:p@ss@a.test/", "https://*@a.test/"),
            (
                "HTTP:a.test?k=word&format=json",
                "HTTP:a.test?k=*&format=json",
            ),
            (
                "http://a.test/?pin=123&q=two words",
                "http://a.test/?pin=*&q=*",
            ),
            (
                "http://a.test/?word#access=b;c",
                "http://a.test/?*#access=*",
            ),
            ("http://a.test/?dG9rZW4x=", "http://a.test/?*"),
            (
                "http://a.test/services/T0A1B/xK3fQz9",
                "http://a.test/services/*/*",
            ),
            (
                "http://a.test/bot12:AAH/sendMessage",
                "http://a.test/*/sendMessage",
            ),
            ("http://a.test/push/word/up", "http://a.test/push/*/up"),
            ("http://a.test/ping/qhzkwpxnvbtr", "http://a.test/ping/*"),
            ("http://a.test/s/QHZKWP/48213", "http://a.test/s/*/*"),
            ("http://a.test/newdeveloperkey?p=1", "http://a.test/*?p=*"),
            ("http://a.test/app;jsessionid=ab", "http://a.test/*"),
            (
                "http://a.test/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278",
                "http://a.test/*",
            ),
        ] {
            check(conceal_in_url, given, expected);
        }
        let text = "see rtsp://me:pw@cam/live or http://a.test/?t=ab or a.test/?t=ab";
        check(
            conceal_in_text,
            text,
            "see rtsp://*@cam/live or http://a.test/?t=* or a.test/?t=*",
        );
    }

    #[test]
    fn what_is_plainly_no_token_stays() {
        for params in [
            "https://[::1]:8443/api/v2/health-check/index.html?verbose=1",
            "http://a.test/_cluster/healthCheck/状態/",
            "http://a.test/phpmyadmin/xmlrpc.php",
            "http://a.test/2026/rabbitmq/healthz/graphql/STATUS/unknown/shutdown",
        ] {
            check(conceal_in_url, params, params);
        }
    }
}

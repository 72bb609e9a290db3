//! Leaves out the parts of a URL that may be a token.
//!
//! A token can have any name, so only what is plainly none stays.

use std::sync::LazyLock;

use net_model::CONCEALED;
use regex::{Captures, Regex};

struct Patterns {
    /// It has the scheme, any user and password, the host, the path, and the query with the fragment.
    url_in_text: Regex,
    /// The same for a polling's URL, which may hold blanks and quotes.
    whole_url: Regex,
    /// A word, a word with a version, or a small number.
    word: Regex,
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
        word: compile(
            r"^([A-Z]?[a-z]{0,15}([A-Z][a-z]{2,15}){0,2}[0-9]{0,2}|[A-Z]{1,6}|[0-9]{1,5}|[^\x00-\x7f]+)$",
        ),
        token_name: compile(
            "(?i)token|secret|key|passw|pwd|credential|session|signature|^(auth|code|hooks?|pass|pin|push|sig|webhooks?)$",
        ),
        setting: compile(
            "(?i)^(|[0-9]{1,3}|true|false|yes|no|on|off|all|full|json|xml|html|text|csv|en|ja)$",
        ),
        pair: compile("([^?#&;=]*)(=[^#&]*)?"),
    }
});

/// In every URL that `text` holds.
pub(crate) fn conceal_in_text(text: &mut String) {
    PATTERNS.conceal(&PATTERNS.url_in_text, text);
}

/// `params` may be one URL from end to end.
pub(crate) fn conceal_in_params(params: &mut String) {
    if PATTERNS.whole_url.is_match(params) {
        PATTERNS.conceal(&PATTERNS.whole_url, params);
    } else {
        conceal_in_text(params);
    }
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
        (text.split(['-', '_', '.', '~', ' '])).all(|part| self.word.is_match(part))
    }

    fn path(&self, path: &str) -> String {
        let mut follows_a_name = false;
        let segments = path.split('/').map(|segment| {
            let is_name = self.token_name.is_match(segment);
            // `secret-word` is more than a name.
            let is_token = follows_a_name && !segment.is_empty()
                || is_name && segment.contains(['-', '_'])
                || !self.is_words(segment);
            follows_a_name = is_name && !is_token;
            if is_token { CONCEALED } else { segment }
        });
        segments.collect::<Vec<_>>().join("/")
    }

    fn query(&self, query: &str) -> String {
        let concealed = |pair: &Captures<'_>| match (&pair[1], pair.get(2)) {
            (name, None) if self.setting.is_match(name) => name.to_owned(),
            // Base64 ends in `=`, so a name may be the token.
            (name, Some(value)) if self.is_words(name) => {
                if self.setting.is_match(&value.as_str()[1..]) && !self.token_name.is_match(name) {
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
            ("http://a.test/app;jsessionid=ab", "http://a.test/*"),
            (
                "http://a.test/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278",
                "http://a.test/*",
            ),
        ] {
            check(conceal_in_params, given, expected);
        }
        let text = "see rtsp://me:pw@cam/live or http://a.test/?t=ab first";
        check(
            conceal_in_text,
            text,
            "see rtsp://*@cam/live or http://a.test/?t=* first",
        );
    }

    #[test]
    fn what_is_plainly_no_token_stays() {
        for params in [
            "https://[::1]:8443/api/v2/health-check/index.html?verbose=1",
            "http://a.test/_cluster/healthCheck/状態/",
            "example.com@10.0.0.53:5353",
            "(?i)link.?down",
        ] {
            check(conceal_in_params, params, params);
        }
    }
}

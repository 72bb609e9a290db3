//! What a field of a list or a log must match.

use net_model::Invalid;
use net_text::catalogue;
use regex::Regex;

/// An unanchored regular expression. The default admits everything.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub(crate) regex: Option<Regex>,
    /// The text as it was given, which may also be a device's ID or address.
    pub(crate) given: String,
}

impl Pattern {
    /// A regular expression, which minds case.
    pub fn new(argument: &'static str, given: Option<&str>) -> Result<Pattern, Invalid> {
        let regex = given.map(net_model::pattern).transpose();
        Ok(Pattern {
            regex: regex.map_err(|problem| Invalid::new(argument, problem))?,
            given: given.unwrap_or_default().to_owned(),
        })
    }

    /// A literal text, in either case.
    pub fn literal(argument: &'static str, given: &str) -> Result<Pattern, Invalid> {
        let regex = Regex::new(&format!("(?i){}", regex::escape(given)));
        let too_long = |_| Invalid::new(argument, catalogue::give_shorter_search());
        Ok(Pattern {
            regex: Some(regex.map_err(too_long)?),
            given: given.to_owned(),
        })
    }

    pub fn admits(&self, text: &str) -> bool {
        self.regex.as_ref().is_none_or(|it| it.is_match(text))
    }
}

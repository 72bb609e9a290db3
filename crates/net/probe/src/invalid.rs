use net_text::Text;

/// The reason why a polling's `mode` or `params` cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{argument}`: {problem}")]
pub struct InvalidCheck {
    pub argument: &'static str,
    /// The problem, and what to give instead.
    pub problem: Text,
}

impl InvalidCheck {
    pub(crate) fn new(argument: &'static str, problem: Text) -> InvalidCheck {
        InvalidCheck { argument, problem }
    }
}

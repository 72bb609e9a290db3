//! The checks of net-store's codecs, and what those take from the rest of their crate, which would
//! bring in sqlx.

pub mod chunk;
pub(crate) mod history;
pub mod journal;
pub mod log_block;

#[derive(Debug, PartialEq)]
pub(crate) enum Fault {
    Damaged(net_text::Text),
}

impl From<net_model::UnknownWord> for Fault {
    fn from(error: net_model::UnknownWord) -> Fault {
        Fault::Damaged(net_text::Text::verbatim(error))
    }
}

//! The place of a value in a message.

use std::fmt;

use crate::record::Datum;

/// It lives on the stack of a walk, and becomes text only when something is reported.
#[derive(Clone, Copy)]
pub(crate) enum Path<'p> {
    Top,
    Field(&'p Path<'p>, &'p str),
    Item(&'p Path<'p>, usize),
    Key(&'p Path<'p>, &'p Datum),
}

/// Such as `books[0].tags["a"]`. The top is empty.
impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Path::Top => Ok(()),
            Path::Field(Path::Top, name) => write!(formatter, "{name:.100}"),
            Path::Field(outer, name) => write!(formatter, "{outer}.{name:.100}"),
            Path::Item(outer, at) => write!(formatter, "{outer}[{at}]"),
            Path::Key(outer, Datum::String(key)) => {
                write!(formatter, "{outer}[{:?}]", format!("{key:.100}"))
            }
            Path::Key(outer, key) => write!(formatter, "{outer}[{}]", key.key_text()),
        }
    }
}

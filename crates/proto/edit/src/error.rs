//! Why an edit was not made.

use proto_index::{LookupError, WriteError};

/// How many places or files a message names, and the bytes after which it names no more.
const EXAMPLES: usize = 8;
const EXAMPLE_BYTES: usize = 500;

/// No file was changed, unless the message says otherwise.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error(transparent)]
    Project(#[from] proto_index::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(crate) type Result<T> = std::result::Result<T, EditError>;

/// Returns a refusal with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::EditError::Refused(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// The first few, and how many more there are.
pub(crate) fn examples(items: impl IntoIterator<Item: AsRef<str>>, separator: &str) -> String {
    let (mut items, mut shown) = (items.into_iter(), Vec::new());
    while shown.len() < EXAMPLES
        && shown.iter().map(String::len).sum::<usize>() < EXAMPLE_BYTES
        && let Some(item) = items.next()
    {
        let item = item.as_ref();
        shown.push(item[..item.floor_char_boundary(EXAMPLE_BYTES)].to_owned());
    }
    match items.count() {
        0 => shown.join(separator),
        more => format!("{}{separator}and {more} more", shown.join(separator)),
    }
}

//! The imports that an earlier version takes from the project as it is now. Dependencies that a
//! build fetches are in no commit, and without them every type that they declare would seem changed.

use std::sync::Arc;

use foldhash::HashMap;

use super::LinkedFile;
use crate::Index;
use crate::source::Source;

/// The files of an index, by their own names and every name that they are imported by.
pub(super) type Lender<'a> = HashMap<&'a str, &'a LinkedFile>;

pub(super) fn lender(index: &Index) -> Lender<'_> {
    let imports = index.all_files().flat_map(|file| file.imports());
    let imported = imports.filter_map(|import| Some((import.name, import.target?.linked())));
    let own = index.files().map(|file| (file.name(), file.linked()));
    own.chain(imported).collect()
}

/// Each name that was asked for, and what was lent for it.
#[derive(Default)]
pub(crate) struct Loans(pub(super) Vec<(String, Option<Arc<Source>>)>);

impl Loans {
    pub(crate) fn still_hold(&self, current: &Index) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let lender = lender(current);
        self.0.iter().all(|(name, lent)| {
            // What is no longer imported has not changed for that.
            let file = lender.get(name.as_str());
            file.is_none_or(|file| {
                lent.as_ref()
                    .is_some_and(|it| Arc::ptr_eq(it, &file.source))
            })
        })
    }
}

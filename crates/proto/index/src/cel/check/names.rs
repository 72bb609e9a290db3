//! The messages, enum values and extensions that an expression may name: those of its file, and of
//! all that the file imports at any depth.

use std::cell::OnceCell;

use foldhash::HashSet;

use crate::schema::{Item, SchemaFile};
use crate::scope::Wanted;
use crate::well_known;

const LINKED_INTO_BUF: [&str; 6] = [
    "buf.alpha.",
    "buf.plugin.",
    "buf.registry.",
    "cel.expr.",
    "google.api.expr.",
    "google.rpc.Status",
];

pub(crate) struct Names<'a> {
    file: SchemaFile<'a>,
    files: OnceCell<Vec<SchemaFile<'a>>>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(file: SchemaFile<'a>) -> Names<'a> {
        Names {
            file,
            files: OnceCell::new(),
        }
    }

    fn files(&self) -> &[SchemaFile<'a>] {
        self.files.get_or_init(|| {
            let (mut files, mut seen) = (vec![self.file], HashSet::from_iter([self.file.id]));
            let mut next = 0;
            while let Some(&file) = files.get(next) {
                let imported = file.imports().filter_map(|import| import.target);
                files.extend(imported.filter(|it| seen.insert(it.id)));
                next += 1;
            }
            files
        })
    }

    pub(super) fn find(&self, full_name: &str) -> Option<Item<'a>> {
        (self.files().iter()).find_map(|file| file.visible_symbol(full_name, Wanted::Type))
    }

    /// CEL puts a value inside its enum.
    pub(super) fn has_enum_value(&self, full_name: &str) -> bool {
        full_name.rsplit_once('.').is_some_and(|(parent, name)| {
            matches!(self.find(parent), Some(Item::Enum(it)) if it.values().any(|it| it.name() == name))
        })
    }

    /// Whether a name that is no known message or enum value may be one all the same.
    pub(super) fn may_hide(&self, full_name: &str) -> bool {
        let parent = full_name.rsplit_once('.').map_or("", |it| it.0);
        if let Some(known) = self.find(full_name).or_else(|| self.find(parent)) {
            return known.file().has_syntax_error();
        }
        let is_damaged = |file: &SchemaFile| file.lacks_import() || file.has_syntax_error();
        // A name with no capital is a variable or a field, by every convention.
        full_name.contains(char::is_uppercase)
            && ([full_name, parent].into_iter().any(is_linked_into_buf)
                || self.files().iter().any(is_damaged))
    }
}

/// buf knows the types of its own program, whether or not they are imported.
fn is_linked_into_buf(full_name: &str) -> bool {
    full_name.starts_with("google.protobuf.") && well_known::declaring(full_name).is_some()
        || LINKED_INTO_BUF.iter().any(|it| full_name.starts_with(it))
}

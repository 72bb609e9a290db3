//! The text edits that an action wants, and the project as they would leave it.

use proto_index::{Changes, Edit, Preview, SchemaFile};

use crate::error::Result;

/// Edits against the text of one index. A `\n` in them becomes the file's own line end.
#[derive(Default)]
pub(crate) struct Plan {
    changes: Changes,
    notes: Vec<String>,
    renames: Vec<(String, String)>,
}

impl Plan {
    /// Equal edits are merged, and insertions in one place keep their order.
    pub(crate) fn edit(&mut self, file: SchemaFile, edit: Edit) {
        self.changes.edit(file, edit);
    }

    /// `path` is from the project root.
    pub(crate) fn create(&mut self, path: &str, text: String) {
        self.changes.create(path, text);
    }

    /// Tells the user of a choice that was made, or of something that was left as it is.
    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// Keeps an old diagnostic that quotes the name from passing for a new one.
    pub(crate) fn renamed(&mut self, old: &str, new: &str) {
        self.renames.push((old.to_owned(), new.to_owned()));
    }

    pub(crate) fn applied_to<'p>(&self, preview: &Preview<'p>) -> Result<Preview<'p>> {
        Ok(preview.with(&self.changes)?)
    }
}

/// The sum of one or more plans.
pub(crate) struct Planned<'p> {
    pub(crate) preview: Preview<'p>,
    pub(crate) notes: Vec<String>,
    pub(crate) renames: Vec<(String, String)>,
    /// The fields and values that a replacement leaves out, as `name = number`.
    pub(crate) dropped: Vec<String>,
}

impl<'p> Planned<'p> {
    pub(crate) fn of(start: &Preview<'p>) -> Planned<'p> {
        Planned {
            preview: start.clone(),
            notes: Vec::new(),
            renames: Vec::new(),
            dropped: Vec::new(),
        }
    }

    /// `plan` is against the index as the earlier ones left it.
    pub(crate) fn then(mut self, plan: Plan) -> Result<Planned<'p>> {
        self.preview = plan.applied_to(&self.preview)?;
        self.notes.extend(plan.notes);
        self.renames.extend(plan.renames);
        Ok(self)
    }
}

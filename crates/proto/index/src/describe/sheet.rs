//! Definitions one below the other, each once and each with its place.

use foldhash::HashSet;
use proto_syntax::Edition;

use super::definition::{Definition, Detail};
use super::option_text;
use crate::link::FileId;
use crate::schema::options::settings::is_field;
use crate::schema::{Item, ItemId, SchemaFile};

/// Room for the line that tells what was left out.
const CLOSING_BYTES: usize = 100;

pub(super) struct Sheet {
    text: String,
    budget: usize,
    shown: HashSet<ItemId>,
    introduced: HashSet<FileId>,
    left_out: usize,
}

impl Sheet {
    pub(super) fn new(budget: usize) -> Sheet {
        Sheet {
            text: String::new(),
            budget: budget.saturating_sub(CLOSING_BYTES),
            shown: HashSet::default(),
            introduced: HashSet::default(),
            left_out: 0,
        }
    }

    /// Adds what was asked about, whatever its size. Returns the types that it uses.
    pub(super) fn add_subject<'a>(
        &mut self,
        item: Item<'a>,
        notes: &str,
        detail: Detail,
    ) -> Vec<Item<'a>> {
        let Definition { text, uses, .. } = Definition::of(item, detail, true);
        self.shown.insert(item.id());
        self.text = self.heading(item) + notes + &text;
        uses
    }

    /// Returns the types that those added use.
    pub(super) fn add_level<'a>(&mut self, level: &[Item<'a>], detail: Detail) -> Vec<Item<'a>> {
        let mut next = Vec::new();
        for &item in level {
            if item.file().is_well_known() || !self.shown.insert(item.id()) {
                continue;
            }
            if self.is_whole() {
                let Definition { text, uses, .. } = Definition::of(item, detail, false);
                let block = format!("\n{}{text}", self.heading(item));
                if self.text.len() + block.len() <= self.budget {
                    self.text += &block;
                    next.extend(uses);
                    continue;
                }
            }
            self.left_out += 1;
        }
        next
    }

    pub(super) fn is_whole(&self) -> bool {
        self.left_out == 0 && self.text.len() <= self.budget
    }

    pub(super) fn finish(self) -> String {
        match self.left_out {
            0 => self.text,
            count => format!(
                "{}\n// {count} more of the types above did not fit. Describe them by name.\n",
                self.text
            ),
        }
    }

    /// The first from each file also says how to import it, and what its syntax is.
    fn heading(&mut self, item: Item<'_>) -> String {
        let file = item.file();
        let mut heading = format!("// {}, {}:{}\n", item.full_name(), file.path(), item.line());
        if self.introduced.insert(file.id) {
            heading += &format!("// import {:?}; {};", file.name(), syntax_statement(file));
            for setting in Item::File(file)
                .settings()
                .iter()
                .filter(|it| is_field(file.syntax(), it.name[0], "features"))
            {
                heading += &format!(
                    " option {};",
                    option_text::setting(Item::File(file), setting)
                );
            }
            if file.built_in_family().is_some() {
                heading += " a built-in copy, without comments";
            }
            heading.push('\n');
        }
        heading
    }
}

pub(super) fn syntax_statement(file: SchemaFile<'_>) -> &'static str {
    match file.syntax().tree().edition {
        Edition::Proto2 => r#"syntax = "proto2""#,
        Edition::Proto3 => r#"syntax = "proto3""#,
        Edition::Edition2023 => r#"edition = "2023""#,
        Edition::Edition2024 => r#"edition = "2024""#,
        Edition::Later => "/* an edition after 2024 */",
        Edition::Unstable => r#"edition = "UNSTABLE""#,
    }
}

//! `export` and `local`, which edition 2024 brought.

use proto_syntax::{Edition, MessageId, Reserved, Visibility};

use super::checker::Checker;
use super::message::MAX_FIELD_NUMBER;
use crate::schema::options::settings::Settings;
use crate::schema::{Item, SchemaFile};

fn default_visibility(file: SchemaFile<'_>) -> &str {
    if file.syntax().tree().edition < Edition::Edition2024 {
        return "EXPORT_ALL";
    }
    let values = ["EXPORT_ALL", "EXPORT_TOP_LEVEL", "LOCAL_ALL", "STRICT"];
    let stated = Settings::of(Item::File(file)).feature("default_symbol_visibility", &values);
    stated.unwrap_or("EXPORT_TOP_LEVEL")
}

/// The keyword of a message or an enum, and the message that it is in.
fn stated(item: Item) -> (Visibility, Option<MessageId>) {
    match item {
        Item::Message(message) => (message.syntax().visibility, message.syntax().parent),
        Item::Enum(enumeration) => (enumeration.syntax.visibility, enumeration.syntax.parent),
        _ => Default::default(),
    }
}

impl Checker<'_, '_> {
    pub(super) fn check_visibility_keyword(&mut self, item: Item) {
        match stated(item) {
            (Visibility::Unstated, _) => {}
            _ if self.edition < Edition::Edition2024 => self.error(
                "VISIBILITY_INVALID",
                item.offset(),
                "`export` and `local` need edition 2024; remove the word",
            ),
            (Visibility::Export, Some(parent))
                if default_visibility(self.file) == "STRICT"
                    && !(matches!(item, Item::Enum(_)) && self.is_namespace(parent)) =>
            {
                self.error("VISIBILITY_INVALID", item.offset(), "with `STRICT` visibility a nested type cannot be exported; move it to the top level");
            }
            _ => {}
        }
    }

    /// Whether the message can have no fields, and is there only to give enums a scope.
    fn is_namespace(&self, id: MessageId) -> bool {
        let message = &self.syntax.tree().messages[id as usize];
        let reserves_all = |entry: &Reserved| matches!(entry, Reserved::Numbers(range) if range.first == 1 && range.last.is_none_or(|last| i64::from(last) == MAX_FIELD_NUMBER));
        message.parent.is_none()
            && message.visibility != Visibility::Export
            && message.reserved.iter().any(reserves_all)
    }

    /// Checks the use of the type `item` at `offset`.
    pub(super) fn check_access(&mut self, item: Item, offset: u32) {
        let home = item.file();
        if home.id == self.file.id {
            return;
        }
        let is_local = match (stated(item), default_visibility(home)) {
            ((Visibility::Local, _), _) => home.syntax().tree().edition >= Edition::Edition2024,
            ((Visibility::Unstated, parent), "EXPORT_TOP_LEVEL") => parent.is_some(),
            ((Visibility::Unstated, _), "LOCAL_ALL" | "STRICT") => true,
            _ => false,
        };
        if is_local {
            self.error(
                "TYPE_NOT_EXPORTED",
                offset,
                format_args!(
                    "`{}` is local to {}; mark it `export` there, on line {}",
                    item.full_name(),
                    home.path(),
                    item.line()
                ),
            );
        }
    }
}

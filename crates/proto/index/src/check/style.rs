//! The naming style that edition 2024 enforces.

use proto_syntax::{Edition, OptionSetting};

use super::checker::Checker;
use crate::resolver::{Named, Scope};
use crate::schema::options::settings::Settings;
use crate::schema::{Item, ItemKind, Message, Type};

const LEGACY: &str = "STYLE_LEGACY";
const STYLE_2024: &str = "STYLE2024";
/// It adds that no field may have the name of another's accessor.
const STYLE_2026: &str = "STYLE2026";

#[derive(Clone, Copy)]
enum Case {
    Title,
    LowerSnake,
    UpperSnake,
}

impl Case {
    fn allows(self, name: &str) -> bool {
        let is_snake = |is_letter: fn(&char) -> bool| {
            name.split('_').all(|word| {
                word.starts_with(|first| is_letter(&first))
                    && word
                        .chars()
                        .all(|it| is_letter(&it) || it.is_ascii_digit() || it == '.')
            })
        };
        match self {
            Case::Title => {
                name.starts_with(|first: char| first.is_ascii_uppercase()) && !name.contains('_')
            }
            Case::LowerSnake => is_snake(char::is_ascii_lowercase),
            Case::UpperSnake => is_snake(char::is_ascii_uppercase),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Case::Title => "TitleCase",
            Case::LowerSnake => "lower_snake_case, with a letter after each `_`",
            Case::UpperSnake => "UPPER_SNAKE_CASE, with a letter after each `_`",
        }
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_style(&mut self) {
        if self.edition < Edition::Edition2024 {
            return;
        }
        let (tree, package) = (self.syntax.tree(), self.file.package());
        let in_file = self.style(&tree.options, STYLE_2024);
        if !package.is_empty() {
            self.check_case(in_file, package, self.package_offset(), Case::LowerSnake);
        }
        // By `MessageId`. The symbols start with the messages, each before those nested in it.
        let mut in_message = Vec::new();
        for item in self.file.symbols() {
            let inherited = match Scope::around(item) {
                Scope::Message(id) => in_message[id as usize],
                Scope::Package | Scope::Service(_) => in_file,
            };
            let style = self.check_item_style(item, inherited);
            if let Item::Message(message) = item {
                in_message.push(style);
                self.check_field_styles(message, style);
            } else {
                for member in item.members() {
                    self.check_item_style(member, style);
                }
            }
        }
    }

    fn check_field_styles(&mut self, message: Message<'a>, inherited: &'a str) {
        let mut in_oneof = Vec::new();
        for oneof in &message.syntax().oneofs {
            let (style, name) = (
                self.style(&oneof.options, inherited),
                self.syntax.text(oneof.name),
            );
            self.check_case(style, name, oneof.name.start, Case::LowerSnake);
            if style == STYLE_2026 {
                self.check_accessor_clash(message, name, oneof.name.start);
            }
            in_oneof.push(style);
        }
        for field in message.fields() {
            self.check_item_style(
                Item::Field(field),
                field
                    .syntax
                    .oneof
                    .map_or(inherited, |oneof| in_oneof[oneof as usize]),
            );
        }
    }

    fn style(&self, options: &'a [OptionSetting], inherited: &'a str) -> &'a str {
        let settings = Settings {
            file: self.syntax,
            all: options,
        };
        settings
            .feature("enforce_naming_style", &[STYLE_2024, LEGACY, STYLE_2026])
            .unwrap_or(inherited)
    }

    /// Returns the style inside `item`.
    fn check_item_style(&mut self, item: Item<'a>, inherited: &'a str) -> &'a str {
        let style = self.style(item.settings(), inherited);
        let case = match item {
            Item::Field(_) => Case::LowerSnake,
            Item::Value(_) => Case::UpperSnake,
            _ => Case::Title,
        };
        self.check_case(style, &item.name(), item.offset(), case);
        if let (Item::Field(field), STYLE_2026) = (item, style) {
            let holder = match field.extendee() {
                Some(Type::Message(extendee)) => Some(extendee),
                Some(_) => None,
                None => field.parent.map(|id| Message {
                    file: self.file,
                    id,
                }),
            };
            if let Some(message) = holder {
                self.check_accessor_clash(message, &field.name(), item.offset());
            }
        }
        style
    }

    fn check_case(&mut self, style: &str, name: &str, offset: u32, case: Case) {
        if matches!(style, STYLE_2024 | STYLE_2026) && !case.allows(name) {
            self.error("NAME_STYLE", offset, format_args!("`{name}` must be {}; rename it, or set `features.enforce_naming_style = {LEGACY}`", case.description()));
        }
    }

    fn check_accessor_clash(&mut self, message: Message<'a>, name: &str, offset: u32) {
        let is_member = |name| match message.file.declared(Scope::Message(message.id), name) {
            Some(Named::Item(item)) => item.kind() == ItemKind::Field,
            other => matches!(other, Some(Named::Oneof(..))),
        };
        let stems = ["has_", "get_", "set_", "clear_"].map(|prefix| name.strip_prefix(prefix));
        if name == "descriptor"
            || stems
                .into_iter()
                .chain([name.strip_suffix("_value")])
                .flatten()
                .any(is_member)
        {
            self.error("NAME_STYLE", offset, format_args!("`{name}` collides with an accessor in generated code; rename it, or set `features.enforce_naming_style = {STYLE_2024}`"));
        }
    }
}

//! The naming style that edition 2024 enforces.

use proto_syntax::{Edition, MessageId, OptionSetting};

use super::checker::Checker;
use super::settings::Settings;
use crate::schema::Item;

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

impl Checker<'_, '_> {
    pub(super) fn check_style(&mut self) {
        if self.edition < Edition::Edition2024 {
            return;
        }
        let (tree, package) = (self.syntax.tree(), self.file.package());
        let in_file = self.is_styled(&tree.options, true);
        if in_file && !package.is_empty() {
            self.check_case(package, self.package_offset(), Case::LowerSnake);
        }
        // By `MessageId`. The symbols start with the messages, each before those nested in it.
        let mut in_message = Vec::new();
        for item in self.file.symbols() {
            let within =
                |parent: Option<MessageId>| parent.map_or(in_file, |id| in_message[id as usize]);
            let (inherited, case) = match item {
                Item::Message(message) => (within(message.syntax().parent), Case::Title),
                Item::Enum(enumeration) => (within(enumeration.syntax.parent), Case::Title),
                Item::Field(extension) => (within(extension.parent), Case::LowerSnake),
                _ => (in_file, Case::Title),
            };
            let is_styled = self.check_item_case(item, inherited, case);
            let mut in_oneof = Vec::new();
            if let Item::Message(message) = item {
                in_message.push(is_styled);
                for oneof in &message.syntax().oneofs {
                    in_oneof.push(self.is_styled(&oneof.options, is_styled));
                    if in_oneof.ends_with(&[true]) {
                        self.check_case(
                            self.syntax.text(oneof.name),
                            oneof.name.start,
                            Case::LowerSnake,
                        );
                    }
                }
            }
            for member in item.members() {
                let (inherited, case) = match member {
                    Item::Field(field) => (
                        field
                            .syntax
                            .oneof
                            .map_or(is_styled, |oneof| in_oneof[oneof as usize]),
                        Case::LowerSnake,
                    ),
                    Item::Value(_) => (is_styled, Case::UpperSnake),
                    _ => (is_styled, Case::Title),
                };
                self.check_item_case(member, inherited, case);
            }
        }
    }

    fn is_styled(&self, options: &[OptionSetting], inherited: bool) -> bool {
        let settings = Settings {
            file: self.syntax,
            all: options,
        };
        let stated = settings.feature(
            "enforce_naming_style",
            &["STYLE2024", "STYLE_LEGACY", "STYLE2026"],
        );
        stated.map_or(inherited, |style| style.starts_with("STYLE20"))
    }

    /// Returns whether the style holds inside `item`.
    fn check_item_case(&mut self, item: Item, inherited: bool, case: Case) -> bool {
        let is_styled = self.is_styled(item.settings(), inherited);
        if is_styled {
            self.check_case(&item.name(), item.offset(), case);
        }
        is_styled
    }

    fn check_case(&mut self, name: &str, offset: u32, case: Case) {
        if !case.allows(name) {
            self.error(offset, format_args!("`{name}` must be {}; rename it, or set `features.enforce_naming_style = STYLE_LEGACY`", case.description()));
        }
    }
}

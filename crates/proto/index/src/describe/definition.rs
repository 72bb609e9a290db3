//! One declaration as `.proto` source, with full type names.

use std::fmt::Display;

use proto_syntax::{self as syntax, Edition, FieldType, Label, OptionSetting, Visibility};

use super::{NOT_FOUND, option_text};
use crate::schema::numbers::FreeNumber;
use crate::schema::{Enum, Field, Item, Message, Method, Payload, Reserved, Shape, Type};
use crate::summary::{prose, summary};

/// Each shows less than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    Full,
    /// The first sentence of each comment.
    Summary,
    /// A service leaves out the options of its RPCs.
    Signatures,
    /// No comments.
    Bare,
}

pub(super) struct Definition<'a> {
    pub(super) text: String,
    /// The messages and enums that it names, in order.
    pub(super) uses: Vec<Item<'a>>,
    detail: Detail,
    indent: usize,
    /// Only what was asked about is likely to be edited.
    shows_free_number: bool,
}

impl<'a> Definition<'a> {
    pub(super) fn of(item: Item<'a>, detail: Detail, shows_free_number: bool) -> Definition<'a> {
        let mut definition = Definition {
            text: String::new(),
            uses: Vec::new(),
            detail,
            indent: 0,
            shows_free_number,
        };
        match item {
            Item::Field(field) if let Some(extendee) = field.extendee() => {
                // What an option extends is of no help in using it.
                definition.block(format_args!("extend {}", extendee.name()), |it| {
                    it.item(item)
                });
            }
            Item::Field(field) if let Some(oneof) = field.oneof() => {
                definition.line(format_args!("// in the oneof {oneof}"));
                definition.item(item);
            }
            Item::Value(value) => {
                definition.uses.push(Item::Enum(value.parent));
                definition.item(item);
            }
            _ => definition.item(item),
        }
        definition
    }

    fn line(&mut self, line: impl Display) {
        self.text += &format!("{:1$}{line}\n", "", self.indent);
    }

    fn block(&mut self, head: impl Display, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        let empty = self.text.len();
        self.indent += 2;
        body(self);
        self.indent -= 2;
        if self.text.len() == empty {
            self.text.insert(empty - 1, '}');
        } else {
            self.line('}');
        }
    }

    fn comment(&mut self, comments: &[String]) {
        let shown = match self.detail {
            Detail::Full => comments.join("\n "),
            Detail::Summary | Detail::Signatures => summary(&comments.join("\n\n")),
            Detail::Bare => return,
        };
        for line in prose(&shown).filter(|line| !line.trim().is_empty()) {
            self.line(format_args!(
                "// {}",
                line.strip_prefix(' ').unwrap_or(line).trim_end()
            ));
        }
    }

    fn options(&mut self, owner: Item<'a>, settings: &[OptionSetting]) {
        for setting in settings {
            self.line(format_args!(
                "option {};",
                option_text::setting(owner, setting)
            ));
        }
    }

    fn item(&mut self, item: Item<'a>) {
        self.comment(&item.comments());
        let name = item.name();
        match item {
            Item::Message(message) => {
                let visibility = keyword(message.syntax().visibility);
                self.block(format_args!("{visibility}message {name}"), |it| {
                    it.message_body(message)
                });
            }
            Item::Enum(enumeration) => {
                let visibility = keyword(enumeration.syntax.visibility);
                self.block(format_args!("{visibility}enum {name}"), |it| {
                    it.enum_body(enumeration)
                });
            }
            Item::Service(_) => self.block(format_args!("service {name}"), |it| {
                it.options(item, item.settings());
                item.members().for_each(|method| it.item(method));
            }),
            Item::Field(field) => self.field(field),
            Item::Value(value) => {
                let options = option_text::bracketed(item, item.settings());
                self.line(format_args!("{name} = {}{options};", value.number()));
            }
            Item::Method(method) => self.method(method),
            Item::File(_) => self.options(item, item.settings()),
        }
    }

    fn message_body(&mut self, message: Message<'a>) {
        let (item, syntax) = (Item::Message(message), message.syntax());
        self.options(item, &syntax.options);
        // A message that is too large even without comments is cut at its end.
        let has_numbers_first = self.detail == Detail::Bare;
        if has_numbers_first {
            self.numbers(item, message.reserved(), || message.next_free_number());
        }
        for run in syntax.fields.chunk_by(|a, b| a.oneof == b.oneof) {
            let fields = |it: &mut Self| {
                run.iter()
                    .for_each(|field| it.item(Item::Field(message.field(field))))
            };
            let Some(oneof) = run[0].oneof.map(|at| &syntax.oneofs[at as usize]) else {
                fields(self);
                continue;
            };
            let file = message.file.syntax();
            self.comment(&[file.description(oneof.comments)]);
            self.block(format_args!("oneof {}", file.text(oneof.name)), |it| {
                it.options(item, &oneof.options);
                fields(it);
            });
        }
        for extensions in &syntax.extension_ranges {
            let spell = |&syntax::NumberRange { first, last, .. }| {
                Reserved::Numbers { first, last }.to_string()
            };
            let ranges: Vec<_> = extensions.ranges.iter().map(spell).collect();
            let options = option_text::bracketed(item, &extensions.options);
            self.line(format_args!("extensions {}{options};", ranges.join(", ")));
        }
        if !has_numbers_first {
            self.numbers(item, message.reserved(), || message.next_free_number());
        }
    }

    fn enum_body(&mut self, enumeration: Enum<'a>) {
        let item = Item::Enum(enumeration);
        self.options(item, item.settings());
        item.members().for_each(|value| self.item(value));
        self.numbers(item, enumeration.reserved(), || {
            enumeration.next_free_number()
        });
    }

    fn numbers(
        &mut self,
        owner: Item<'a>,
        reserved: impl Iterator<Item = Reserved>,
        next_free: impl FnOnce() -> FreeNumber<'a>,
    ) {
        let has_quotes = owner.file().syntax().tree().edition < Edition::Edition2023;
        let (mut numbers, mut names) = (Vec::new(), Vec::new());
        for entry in reserved {
            match entry {
                Reserved::Name(name) if has_quotes => names.push(format!("{name:?}")),
                Reserved::Name(name) => names.push(name),
                Reserved::Numbers { .. } => numbers.push(entry.to_string()),
            }
        }
        for list in [numbers, names].iter().filter(|list| !list.is_empty()) {
            self.line(format_args!("reserved {};", list.join(", ")));
        }
        if self.shows_free_number {
            self.line(format_args!("// next free number: {}", next_free()));
        }
    }

    fn type_name(&mut self, named: &Type<'a>) -> String {
        match named {
            Type::Message(message) => self.uses.push(Item::Message(*message)),
            Type::Enum(enumeration) => self.uses.push(Item::Enum(*enumeration)),
            Type::Unresolved(written) => return format!("{written} {NOT_FOUND}"),
            Type::Scalar(_) => {}
        }
        named.name().to_owned()
    }

    fn field(&mut self, field: Field<'a>) {
        let label = match field.syntax.label {
            Label::Unstated => "",
            Label::Optional => "optional ",
            Label::Required => "required ",
            Label::Repeated => "repeated ",
        };
        let options = option_text::bracketed(Item::Field(field), &field.syntax.options);
        let rest = format!("{} = {}{options}", field.written_name(), field.number());
        let held = match field.shape() {
            Shape::Group(group) if matches!(field.syntax.field_type, FieldType::Group(_)) => {
                return self.block(format_args!("{label}group {rest}"), |it| {
                    it.message_body(group)
                });
            }
            Shape::Group(message) => self.type_name(&Type::Message(message)),
            Shape::Plain(held) => self.type_name(&held),
            Shape::Map { key, value } => format!("map<{}, {}>", key.name(), self.type_name(&value)),
        };
        self.line(format_args!("{label}{held} {rest};"));
    }

    fn method(&mut self, method: Method<'a>) {
        let [input, output] =
            [method.input(), method.output()].map(|Payload { message, streaming }| {
                format!(
                    "{}{}",
                    if streaming { "stream " } else { "" },
                    self.type_name(&message)
                )
            });
        let head = format!("rpc {}({input}) returns ({output})", method.name());
        match &*method.syntax.options {
            [] => self.line(format_args!("{head};")),
            _ if self.detail >= Detail::Signatures && self.indent > 0 => {
                self.line(format_args!("{head} {{…}}"))
            }
            settings => self.block(head, |it| it.options(Item::Method(method), settings)),
        }
    }
}

fn keyword(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Unstated => "",
        Visibility::Export => "export ",
        Visibility::Local => "local ",
    }
}

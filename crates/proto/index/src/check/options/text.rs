//! Message values, which are written in the text format.

use foldhash::HashMap;
use proto_syntax::{DottedName, NamePart, Scalar, Value};

use super::{Node, Reading};
use crate::check::checker::Checker;
use crate::resolver::{Named, Resolution, Use};
use crate::schema::options::settings::{integer, is_message_set, word};
use crate::schema::{Field, Item, Message, Reserved, Shape, Type};

type Entries = [(NamePart, Value)];

/// The only hosts that protoc takes in the type URL of an `Any`.
const TYPE_HOSTS: [&str; 2] = ["type.googleapis.com", "type.googleprod.com"];

impl<'a> Checker<'a, '_> {
    /// `outer` is the name that this value has in the one around it.
    pub(super) fn check_text_message(
        &mut self,
        reading: &mut Reading<'a>,
        node: Node,
        message: Message<'a>,
        entries: &'a Entries,
        outer: Option<NamePart>,
    ) {
        let mut oneofs = HashMap::default();
        let mut is_understood = true;
        for (name, value) in entries {
            if let NamePart::Extension(url) = *name
                && message.full_name() == "google.protobuf.Any"
            {
                self.check_any(reading, node, url, value);
                continue;
            }
            let field = match self.text_field(message, *name) {
                Ok(field) => field,
                Err(problem) => {
                    is_understood = false;
                    if let Some(problem) = problem {
                        self.value_error("OPTION_NOT_FOUND", reading, Some(*name), problem);
                        if let NamePart::Field(written) = *name {
                            self.amend_unknown_member(Item::Message(message), written);
                        }
                    }
                    continue;
                }
            };
            self.check_support(reading, Item::Field(field));
            if let Some(oneof) = field.oneof() {
                let first: Field = *oneofs.entry(oneof).or_insert(field);
                if first.number() != field.number() {
                    self.value_error(
                        "OPTION_DUPLICATE",
                        reading,
                        Some(*name),
                        format_args!(
                            "`{}` and `{}` are both in the oneof `{oneof}`; keep one",
                            first.name(),
                            field.name()
                        ),
                    );
                }
            }
            self.check_entry(reading, node, field, *name, value);
        }
        let required = (self.required_fields.entry(Item::Message(message).id()))
            .or_insert_with(|| message.fields().filter(|it| it.is_required()).collect());
        let absent = (required.iter())
            .find(|field| !reading.set.contains_key(&(node, field.number())))
            .copied();
        if let Some(field) = absent.filter(|_| is_understood) {
            self.value_error(
                "OPTION_VALUE_INVALID",
                reading,
                outer,
                format_args!(
                    "`{}` requires the field `{}`; add it",
                    message.full_name(),
                    field.name()
                ),
            );
        }
    }

    fn check_entry(
        &mut self,
        reading: &mut Reading<'a>,
        holder: Node,
        field: Field<'a>,
        name: NamePart,
        value: &'a Value,
    ) {
        let shape = field.shape();
        let written = self.syntax.text(name.span());
        if matches!(
            shape,
            Shape::Plain(Type::Scalar(Scalar::Float | Scalar::Double))
        ) && self.has_radix_prefix(name, value)
        {
            return self.value_error(
                "OPTION_VALUE_INVALID",
                reading,
                Some(name),
                format_args!("`{written}` must be a decimal number"),
            );
        }
        if field.is_repeated() {
            reading.enter(holder, field.number());
            let items = if let Value::List(items) = value {
                items
            } else {
                std::slice::from_ref(value)
            };
            for item in items {
                let node = reading.new_node();
                self.check_value(reading, node, &shape, item, Some(name));
            }
            return;
        }
        let (node, was_set) = reading.enter(holder, field.number());
        match value {
            _ if was_set => self.value_error(
                "OPTION_DUPLICATE",
                reading,
                Some(name),
                format_args!("`{written}` is not repeated, but is set twice; keep one"),
            ),
            Value::List(_) => self.value_error(
                "OPTION_VALUE_INVALID",
                reading,
                Some(name),
                format_args!("`{written}` is not repeated; give it one value, without `[ ]`"),
            ),
            _ => self.check_value(reading, node, &shape, value, Some(name)),
        }
        // Without presence, a field that is set to zero is not set.
        if !was_set && self.is_zero(&shape, value) && !field.has_presence() {
            reading.set.remove(&(holder, field.number()));
        }
    }

    fn is_zero(&self, shape: &Shape<'a>, value: &Value) -> bool {
        match (shape, value) {
            (_, Value::String(string)) => self.syntax.bytes(*string).is_empty(),
            (_, Value::Float(number)) => number.to_bits() == 0,
            (Shape::Plain(Type::Enum(enumeration)), Value::Word { .. }) => enumeration
                .values()
                .next()
                .is_some_and(|first| Some(first.name()) == word(self.syntax, value)),
            _ => {
                integer(value) == Some(0)
                    || matches!(word(self.syntax, value), Some("false" | "False" | "f"))
            }
        }
    }

    /// Whether a number in `value` is written in octal or hexadecimal.
    fn has_radix_prefix(&self, name: NamePart, value: &Value) -> bool {
        let count = if let Value::List(items) = value {
            items.len()
        } else {
            1
        };
        let tokens = self
            .syntax
            .spans_from(name.span().end)
            .map(|span| self.syntax.text(span));
        let mut literals = tokens
            .filter(|token| !matches!(*token, ":" | "[" | "]" | "," | "-"))
            .take(count);
        literals.any(|token| matches!(token.as_bytes(), [b'0', b'x' | b'X' | b'0'..=b'9', ..]))
    }

    /// Fails with no problem for a name that is to be skipped, or cannot be known.
    fn text_field(
        &mut self,
        message: Message<'a>,
        name: NamePart,
    ) -> Result<Field<'a>, Option<String>> {
        let name = match name {
            NamePart::Field(name) => self.syntax.text(name),
            NamePart::Extension(name) => return self.text_extension(message, name),
        };
        message.text_field(name).ok_or_else(|| {
            let is_reserved = message
                .reserved()
                .any(|entry| matches!(entry, Reserved::Name(it) if it == name));
            if is_reserved {
                None
            } else {
                self.unknown_field(message, name)
            }
        })
    }

    fn text_extension(
        &mut self,
        message: Message<'a>,
        name: DottedName,
    ) -> Result<Field<'a>, Option<String>> {
        let name = self.syntax.name(name);
        if name.starts_with('.') {
            return Err(Some(format!(
                "`[{name}]` cannot start with a dot; remove it"
            )));
        }
        let resolution = self
            .file
            .look_up_in(Item::Message(message).scope(), &name, Use::Option);
        self.note_use(&resolution);
        match resolution {
            Resolution::Found(Named::Item(Item::Field(field))) => {
                self.misplaced(field, message).map_or(Ok(field), |problem| {
                    Err(Some(format!("`[{name}]` {problem}")))
                })
            }
            Resolution::Found(Named::Item(Item::Message(inner))) if is_message_set(message) => {
                inner.extension_of(message).ok_or_else(|| {
                    Some(format!(
                        "`{name}` holds no extension of `{}`",
                        message.full_name()
                    ))
                })
            }
            failure => Err(self.explain(&name, Use::Option, &failure).map(|it| it.text)),
        }
    }

    /// `[type.googleapis.com/pkg.Type] { … }`.
    fn check_any(
        &mut self,
        reading: &mut Reading<'a>,
        holder: Node,
        url: DottedName,
        value: &'a Value,
    ) {
        let entry = Some(NamePart::Extension(url));
        let url = self.syntax.name(url);
        let Some((_, name)) = url
            .rsplit_once('/')
            .filter(|(host, name)| TYPE_HOSTS.contains(host) && !name.starts_with('.'))
        else {
            return self.value_error(
                "OPTION_VALUE_INVALID",
                reading,
                entry,
                format_args!(
                    "`[{url}]` must be `[{}/` and the full name of a message",
                    TYPE_HOSTS[0]
                ),
            );
        };
        // The type URL is field 1.
        let (node, was_set) = reading.enter(holder, 1);
        if was_set {
            return self.value_error(
                "OPTION_DUPLICATE",
                reading,
                entry,
                "an `Any` holds one message; keep one",
            );
        }
        let resolution = self.file.look_up_in("", name, Use::Option);
        self.note_use(&resolution);
        if let Resolution::Found(Named::Item(Item::Message(packed))) = resolution {
            self.check_value(
                reading,
                node,
                &Shape::Plain(Type::Message(packed)),
                value,
                entry,
            );
        } else if let Some(problem) = self.explain(name, Use::Message, &resolution) {
            self.value_error("TYPE_NOT_FOUND", reading, entry, problem.text);
        }
    }

    pub(super) fn check_map_entry(
        &mut self,
        reading: &mut Reading<'a>,
        types: [&Type<'a>; 2],
        entries: &'a Entries,
    ) {
        let mut is_set = [false; 2];
        for (name, value) in entries {
            let written = self.syntax.text(name.span());
            match ["key", "value"].iter().position(|it| *it == written) {
                None => self.value_error(
                    "OPTION_NOT_FOUND",
                    reading,
                    Some(*name),
                    format_args!("an entry of a map has `key` and `value`, not `{written}`"),
                ),
                Some(side) if is_set[side] => self.value_error(
                    "OPTION_DUPLICATE",
                    reading,
                    Some(*name),
                    format_args!("`{written}` is set twice; give each entry its own `{{ … }}`"),
                ),
                Some(side) => {
                    let (node, shape) = (reading.new_node(), Shape::Plain(types[side].clone()));
                    is_set[side] = true;
                    self.check_value(reading, node, &shape, value, Some(*name));
                }
            }
        }
    }
}

//! The rules that options state, in one form for protovalidate and for protoc-gen-validate.

use std::mem::discriminant;

use super::expression::Expression;
use super::value::{Fields, Value, ValueType, read_fields};
use crate::schema::options::{Constant, Entries, Entry};
use crate::schema::{Field, Item, Message, SchemaFile, Type};

pub(crate) struct MessageRules<'a> {
    /// Each field, also one without rules.
    pub(crate) fields: Vec<(Field<'a>, Rules<'a>)>,
    pub(crate) oneofs: Vec<Oneof>,
    pub(crate) expressions: Vec<Expression<'a>>,
    /// The names of stated rules that are not declared, or that name no field.
    pub(super) unread: Vec<String>,
}

/// Fields of which at most one may be set.
pub(crate) struct Oneof {
    /// One that `(buf.validate.message).oneof` states has no name.
    pub(super) name: Option<String>,
    pub(crate) fields: Vec<String>,
    pub(crate) is_required: bool,
}

/// The rules for a field, or for each of its items, keys or values.
pub(crate) struct Rules<'a> {
    pub(crate) value_type: ValueType<'a>,
    /// Whether a zero value counts as set.
    pub(super) has_presence: bool,
    pub(super) is_required: bool,
    pub(super) ignore: Ignore,
    /// The name of the standard rules, such as `string`.
    pub(super) kind: String,
    /// The standard rules by name, such as `min_len`, and the values of predefined ones.
    pub(crate) standard: Fields,
    pub(crate) expressions: Vec<Expression<'a>>,
    /// The names of stated rules that are not declared, or whose values do not fit.
    pub(super) unread: Vec<String>,
    /// The field of `FieldRules` that has the standard rules.
    kind_field: Option<Field<'a>>,
    /// A map has these.
    pub(crate) keys: Option<Box<Rules<'a>>>,
    /// A list has these for its items, and a map for its values.
    pub(crate) elements: Option<Box<Rules<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ignore {
    IfUnset,
    IfZero,
    /// The rules of the field apply, but not those within its message.
    Contents,
    Always,
}

fn is_on(entries: &Entries, name: &str) -> bool {
    entries.get(name).is_some_and(Constant::is_true)
}

/// Even `IGNORE_UNSPECIFIED`, once written, overrides what a message's `oneof` rule implies.
fn states_ignore(field: Field) -> bool {
    let options = Item::Field(field).typed_options();
    (options.message("buf.validate.field")).is_some_and(|it| it.get("ignore").is_some())
}

impl<'a> MessageRules<'a> {
    pub(super) fn of(message: Message<'a>) -> MessageRules<'a> {
        let (item, none) = (Item::Message(message), Entries::default());
        let options = item.typed_options();
        let own = options.message("buf.validate.message").unwrap_or(&none);
        let is_disabled = is_on(own, "disabled")
            || is_on(&options, "validate.disabled")
            || is_on(&options, "validate.ignored");
        let own = if is_disabled { &none } else { own };

        let stated = own.all("oneof").filter_map(Constant::as_message);
        let stated = stated.map(|rule| Oneof {
            name: None,
            fields: (rule
                .all("fields")
                .filter_map(|it| Some(it.as_str()?.into())))
            .collect(),
            is_required: is_on(rule, "required"),
        });
        let mut oneofs: Vec<_> = stated.collect();
        let misspelt = options
            .iter()
            .filter(|it| it.name.starts_with("buf.validate."));
        let undeclared = (misspelt.chain(own.iter()))
            .filter(|it| it.field.is_none() && it.name != "disabled" && !is_disabled);
        let mut unread: Vec<_> = undeclared.map(|it| it.name.to_string()).collect();
        let is_field = |name: &String| message.fields().any(|it| it.name() == *name);
        if !oneofs.iter().flat_map(|it| &it.fields).all(is_field) {
            unread.push("message.oneof".into());
        }
        let fields = message.fields().map(|field| {
            let is_member = |it: &Oneof| it.fields.iter().any(|name| *name == field.name());
            let mut rules = Rules::of(field);
            if is_disabled {
                rules = Rules::read(rules.value_type, &none, message.file);
                (rules.has_presence, rules.ignore) = (field.has_presence(), Ignore::Always);
            } else if oneofs.iter().any(is_member) && !states_ignore(field) {
                rules.ignore = Ignore::IfZero;
            }
            (field, rules)
        });
        let fields = fields.collect();

        oneofs.extend(message.syntax().oneofs.iter().map(|oneof| {
            let name = message.file.syntax().text(oneof.name);
            let options = item.read_options(&oneof.options);
            let members = message.fields().filter(|it| it.oneof() == Some(name));
            let is_required = is_on(&options, "validate.required")
                || (options.message("buf.validate.oneof")).is_some_and(|it| is_on(it, "required"));
            Oneof {
                name: Some(name.to_owned()),
                fields: members.map(|it| it.name().into()).collect(),
                is_required: is_required && !is_disabled,
            }
        }));
        MessageRules {
            fields,
            oneofs,
            expressions: Expression::all(own, message.file),
            unread,
        }
    }

    /// The fields that may not be set together with the field `name`.
    pub(crate) fn rivals(&self, name: &str) -> impl Iterator<Item = &String> {
        let shared = self
            .oneofs
            .iter()
            .filter(move |it| it.fields.iter().any(|it| it == name));
        shared
            .flat_map(|it| &it.fields)
            .filter(move |it| *it != name)
    }

    /// Sets a field, and clears its rivals.
    pub(crate) fn assign(&self, fields: &mut Fields, name: &str, value: Value) {
        for rival in self.rivals(name) {
            fields.remove(rival);
        }
        fields.insert(name.to_owned(), value);
    }

    /// Whether the field `name` is set, and to more than zero if it has no presence.
    pub(crate) fn is_set(&self, fields: &Fields, name: &str) -> bool {
        fields.get(name).is_some_and(|value| {
            let declared = self.fields.iter().find(|(it, _)| it.name() == name);
            declared.is_some_and(|(_, rules)| rules.counts_as_set(value))
        })
    }
}

impl<'a> Rules<'a> {
    pub(crate) fn of(field: Field<'a>) -> Rules<'a> {
        let (options, none) = (Item::Field(field).typed_options(), Entries::default());
        let stated = ["buf.validate.field", "validate.rules"].map(|it| options.message(it));
        let stated = stated.into_iter().flatten().next().unwrap_or(&none);
        let mut rules = Rules::read(ValueType::of(field), stated, field.file);
        rules.has_presence = field.has_presence();
        let misspelt = options.iter().filter(|it| {
            it.field.is_none()
                && it.name.starts_with("buf.validate.")
                && stated.iter().next().is_none()
        });
        rules.unread.extend(misspelt.map(|it| it.name.to_string()));
        rules
    }

    /// For a message that is in no field, so that only its own rules apply.
    pub(crate) fn of_message(message: Message<'a>) -> Rules<'a> {
        Rules::read(
            ValueType::Single(Type::Message(message)),
            &Entries::default(),
            message.file,
        )
    }

    fn read(value_type: ValueType<'a>, stated: &Entries<'a>, file: SchemaFile<'a>) -> Rules<'a> {
        let none = Entries::default();
        let is_kind = |it: &&Entry| it.field.is_some_and(|field| field.oneof().is_some());
        let kind = stated.iter().find(is_kind);
        let standard = kind.and_then(|it| it.value.as_message()).unwrap_or(&none);
        // protoc-gen-validate has its flags here and among the standard rules.
        let on_message = stated.message("message").unwrap_or(&none);
        let has_flag = |name| {
            [stated, standard, on_message]
                .iter()
                .any(|it| is_on(it, name))
        };
        let part = |held: &Type<'a>, name| {
            let stated = standard.message(name).unwrap_or(&none);
            let mut rules = Rules::read(ValueType::Single(held.clone()), stated, file);
            // An item is always set, so nothing is asked by `required`.
            rules.is_required = false;
            Some(Box::new(rules))
        };
        let (keys, elements) = match &value_type {
            ValueType::Single(_) => (None, None),
            ValueType::List(item) => (None, part(item, "items")),
            ValueType::Map(key, value) => (part(key, "keys"), part(value, "values")),
        };
        let values = read_fields(standard);
        let mut expressions = Expression::all(stated, file);
        expressions.extend(
            kind.iter()
                .flat_map(|kind| Expression::predefined(kind, &values)),
        );
        let kind_name = kind.map(|it| it.name.to_string()).unwrap_or_default();
        let undeclared = (stated.iter().filter(|it| it.field.is_none()))
            .filter(|it| !matches!(&*it.name, "skipped" | "ignore_empty"))
            .map(|it| it.name.to_string());
        let fits = |entry: &Entry| {
            let Some(element) = entry.field.map(|it| ValueType::of(it).element_type()) else {
                return true;
            };
            let expected = Some(discriminant(&element.zero()));
            let mut read = entry.value.elements().iter().map(|it| element.read(it));
            read.all(|it| it.as_ref().map(discriminant) == expected)
        };
        let unfit =
            (standard.iter().filter(|it| !fits(it))).map(|it| format!("{kind_name}.{}", it.name));
        Rules {
            unread: undeclared.chain(unfit).collect(),
            kind_field: kind.and_then(|it| it.field),
            value_type,
            has_presence: true,
            is_required: has_flag("required"),
            ignore: match super::ignore::number(stated) {
                Some(1 | 2) => Ignore::IfZero,
                Some(3) => Ignore::Always,
                _ if has_flag("skipped") => Ignore::Always,
                _ if has_flag("ignore_empty") => Ignore::IfZero,
                _ if has_flag("skip") => Ignore::Contents,
                _ => Ignore::IfUnset,
            },
            kind: kind_name,
            standard: values,
            expressions,
            keys,
            elements,
        }
    }

    /// The standard rules that are stated, as `validate.proto` has them in CEL.
    pub(super) fn declared(&self) -> Vec<Expression<'a>> {
        let read = || {
            let kind = self.kind_field?;
            let rules = ValueType::of(kind).message()?.fields();
            let stated = rules.filter(|it| self.standard.contains_key(&*it.name()));
            let all =
                stated.flat_map(|it| Expression::of_rule(kind, it, &it.name(), &self.standard));
            Some(all.collect())
        };
        read().unwrap_or_default()
    }

    pub(crate) fn counts_as_set(&self, value: &Value) -> bool {
        self.has_presence || !value.is_zero()
    }

    /// The limit of a rule such as `min_len`.
    pub(crate) fn count(&self, name: &str) -> Option<usize> {
        match self.standard.get(name)? {
            Value::Uint(limit) => Some(usize::try_from(*limit).unwrap_or(usize::MAX)),
            _ => None,
        }
    }

    /// The values of a standard rule, such as `in` or `example`.
    pub(crate) fn values(&self, name: &str) -> &[Value] {
        self.standard.get(name).map_or(&[], Value::items)
    }
}

//! An option's value, against the type of its field.

use proto_syntax::{NamePart, Severity, Value};

use super::{Node, Notation, Reading, scalar_problem};
use crate::check::checker::Checker;
use crate::schema::{Item, Shape, Type};

impl<'a> Checker<'a, '_> {
    /// `entry` is the name that the value has inside `{ … }`, if it stands there.
    pub(super) fn check_value(
        &mut self,
        reading: &mut Reading<'a>,
        node: Node,
        shape: &Shape<'a>,
        value: &'a Value,
        entry: Option<NamePart>,
    ) {
        let notation = if entry.is_some() {
            Notation::Text
        } else {
            Notation::Option
        };
        let problem = match (shape, value) {
            (Shape::Plain(Type::Unresolved(_)), _) => None,
            (Shape::Plain(Type::Scalar(scalar)), _) => {
                scalar_problem(self.syntax, *scalar, value, notation)
            }
            (Shape::Plain(Type::Enum(enumeration)), _) => {
                match self.enum_value(*enumeration, value, notation) {
                    Ok(Some(known)) => return self.check_enum_option(reading, known),
                    outcome => outcome.err(),
                }
            }
            (
                Shape::Plain(Type::Message(message)) | Shape::Group(message),
                Value::Message(entries),
            ) => {
                return self.check_text_message(reading, node, *message, entries, entry);
            }
            (Shape::Map { key, value }, Value::Message(entries)) => {
                return self.check_map_entry(reading, [key, value], entries);
            }
            _ => Some("is a message; write its fields in `{ … }`".to_owned()),
        };
        match (problem, entry) {
            (Some(problem), Some(name)) => self.value_error(
                reading,
                entry,
                format_args!("`{}` {problem}", self.syntax.text(name.span())),
            ),
            (Some(problem), None) => self.value_error(
                reading,
                None,
                format_args!("option `{}` {problem}", self.option_name(reading.setting)),
            ),
            (None, _) => return,
        }
        if let (
            Shape::Plain(Type::Enum(enumeration)),
            Value::Word {
                word,
                negative: false,
            },
        ) = (shape, value)
        {
            self.amend_unknown_member(Item::Enum(*enumeration), *word);
        }
    }

    /// protoc puts it at the start of the whole value, wherever the `entry` is.
    pub(super) fn value_error(
        &mut self,
        reading: &mut Reading<'a>,
        entry: Option<NamePart>,
        problem: impl std::fmt::Display,
    ) {
        let offset = *reading
            .value_offset
            .get_or_insert_with(|| self.value_offset(reading.setting));
        let cause = entry.map_or(offset, |name| name.span().start);
        self.report_at_distance(Severity::Error, offset, cause, problem);
    }
}

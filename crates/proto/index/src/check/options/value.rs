//! An option's value, against the type of its field.

use std::fmt::Display;

use proto_syntax::{NamePart, Severity, Span, Value};

use super::{Node, Notation, Reading, scalar_problem};
use crate::check::checker::Checker;
use crate::check::places::Place;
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
        let Some(problem) = problem else {
            return;
        };
        if let Some(name) = entry {
            let problem = format!("`{}` {problem}", self.syntax.text(name.span()));
            let cause = self.entry_value(name, value);
            self.error_within_value("OPTION_VALUE_INVALID", reading, Some(cause), problem);
        } else {
            let problem = format!("option `{}` {problem}", self.option_name(reading.setting));
            self.value_error("OPTION_VALUE_INVALID", reading, None, problem);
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

    /// Where `value` is written after `name`. The tree has no place for a number, so one in a list
    /// is shown by the name.
    fn entry_value(&self, name: NamePart, value: &Value) -> Span {
        match *value {
            Value::Word {
                word,
                negative: false,
            } => word,
            Value::String(string) => string.0,
            _ => (self.syntax.spans_from(name.span().end))
                .find(|span| !matches!(self.syntax.text(*span), ":" | "]"))
                .filter(|span| self.syntax.text(*span) != "[")
                .map_or(name.span(), |span| span.start.span(self.syntax)),
        }
    }

    pub(super) fn value_error(
        &mut self,
        rule: &'static str,
        reading: &mut Reading<'a>,
        entry: Option<NamePart>,
        problem: impl Display,
    ) {
        self.error_within_value(rule, reading, entry.map(NamePart::span), problem);
    }

    /// protoc puts it at the start of the whole value, wherever the `cause` is.
    fn error_within_value(
        &mut self,
        rule: &'static str,
        reading: &mut Reading<'a>,
        cause: Option<Span>,
        problem: impl Display,
    ) {
        let whole = *(reading.value_span)
            .get_or_insert_with(|| self.value_offset(reading.setting).span(self.syntax));
        self.report_at_distance(
            rule,
            Severity::Error,
            whole,
            cause.unwrap_or(whole),
            problem,
        );
    }
}

//! Fields, maps and groups.

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::{Field, FieldType, Label, MessageId, Scalar, TypeName, Visibility};

impl Parser<'_> {
    /// `None` if a definition stood here in place of a field.
    pub(super) fn field(
        &mut self,
        parent: Option<MessageId>,
        oneof: Option<u32>,
    ) -> Parsed<Option<Field>> {
        if self.misplaced_definition(parent)? {
            return Ok(None);
        }
        let head = self.head();
        let label = self.label();
        let stated_type = if self.eat_keyword("group") {
            None
        } else {
            Some(self.field_type()?)
        };
        let name = self.word("a field name")?;
        self.expect(b'=')?;
        let number = self.integer("a field number")?;
        let options = self.bracketed_options();
        let (field_type, comments) = match stated_type {
            Some(field_type) => {
                self.end_statement()?;
                (field_type, self.comments(head))
            }
            None => {
                let group = self.message(head, name, parent, Visibility::Unstated);
                (
                    FieldType::Group(group),
                    self.tree.messages[group as usize].comments,
                )
            }
        };
        Ok(Some(Field {
            name,
            label,
            field_type,
            number,
            oneof,
            comments,
            options,
        }))
    }

    fn label(&mut self) -> Label {
        let label = match self.text() {
            "optional" => Label::Optional,
            "required" => Label::Required,
            "repeated" => Label::Repeated,
            _ => return Label::Unstated,
        };
        self.advance();
        label
    }

    fn field_type(&mut self) -> Parsed<FieldType> {
        if self.text() != "map" || self.peek().map(|token| token.kind) != [Kind::Symbol(b'<')] {
            return self.type_name().map(FieldType::Single);
        }
        self.advance();
        self.advance();
        let key = self.type_name()?;
        self.expect(b',')?;
        let value = self.type_name()?;
        self.expect(b'>')?;
        Ok(FieldType::Map { key, value })
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        let Some(scalar) = Scalar::from_keyword(self.text(), self.tree.edition) else {
            return self.dotted_name("a type").map(TypeName::Named);
        };
        self.advance();
        Ok(TypeName::Scalar(scalar))
    }
}

//! Enums and their values.

use super::block::Head;
use super::{Parsed, Parser};
use crate::{Enum, EnumValue, MessageId, Span, Visibility};

impl Parser<'_> {
    pub(super) fn enumeration(
        &mut self,
        head: Head,
        name: Span,
        parent: Option<MessageId>,
        visibility: Visibility,
    ) {
        let mut definition = Enum {
            name,
            parent,
            visibility,
            ..Enum::default()
        };
        definition.comments = self.block(head, |parser| {
            match parser.text() {
                "option" => definition.options.push(parser.option_statement()?),
                "reserved" => definition.reserved.extend(parser.reserved()?),
                _ if parser.misplaced_definition(parent)? => {}
                _ => definition.values.push(parser.enum_value()?),
            }
            Ok(())
        });
        definition.values.shrink_to_fit();
        self.tree.enums.push(definition);
    }

    fn enum_value(&mut self) -> Parsed<EnumValue> {
        let head = self.head();
        let name = self.word("the name of an enum value")?;
        self.expect(b'=')?;
        let number = self.integer("the number of an enum value")?;
        let options = self.bracketed_options();
        self.end_statement()?;
        Ok(EnumValue {
            name,
            number,
            comments: self.comments(head),
            options,
        })
    }
}

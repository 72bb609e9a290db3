//! Messages, oneofs, extends and number ranges.

use super::block::Head;
use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::{
    Comments, Extend, ExtensionRanges, Message, MessageId, NumberRange, Oneof, Reserved, Span,
    Visibility,
};

impl Parser<'_> {
    /// Reads the body of a message or a group.
    pub(super) fn message(
        &mut self,
        head: Head,
        name: Span,
        parent: Option<MessageId>,
        visibility: Visibility,
    ) -> MessageId {
        // The slot is taken first, so that a message comes before those nested in it.
        let id = self.tree.messages.len() as MessageId;
        self.tree.messages.push(Message::default());
        let mut message = Message {
            name,
            parent,
            visibility,
            ..Message::default()
        };
        message.comments = self.block(head, |parser| parser.message_statement(id, &mut message));
        message.fields.shrink_to_fit();
        message.oneofs.shrink_to_fit();
        message.options.shrink_to_fit();
        self.tree.messages[id as usize] = message;
        id
    }

    fn message_statement(&mut self, id: MessageId, message: &mut Message) -> Parsed<()> {
        match self.text() {
            "message" | "enum" => self.type_definition(Some(id))?,
            "export" | "local" if self.at_visibility() => self.type_definition(Some(id))?,
            "extend" => self.extend(Some(id))?,
            "oneof" => self.oneof(id, message)?,
            "option" => message.options.push(self.option_statement()?),
            "reserved" => message.reserved.extend(self.reserved()?),
            "extensions" => message.extension_ranges.push(self.extension_ranges()?),
            _ => message.fields.extend(self.field(Some(id), None)?),
        }
        Ok(())
    }

    /// Before edition 2024, `local message = 1;` is a field whose type is `local`.
    fn at_visibility(&mut self) -> bool {
        let [keyword, name] = self.peek();
        matches!(keyword.span.text(self.source), "message" | "enum") && name.kind == Kind::Word
    }

    /// The body of a oneof or an extend. Unlike other blocks it may not be empty or hold a spare `;`.
    fn block_of_fields(
        &mut self,
        head: Head,
        mut statement: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Comments {
        if self.at(b'{')
            && let [next] = self.peek()
            && matches!(next.kind, Kind::Symbol(b'}' | b';'))
        {
            self.error(
                "BLOCK_EMPTY",
                next.span,
                format_args!("expected a field: a `oneof` or `extend` needs at least one"),
            );
        }
        self.block(head, |parser| {
            let is_ended = statement(parser)
                .map(|()| parser.source[..parser.previous_end as usize].ends_with([';', '}']))?;
            if is_ended && parser.at(b';') {
                parser.error(
                    "SYNTAX_INVALID",
                    parser.token.span,
                    format_args!("a spare `;` is not allowed in a `oneof` or `extend`"),
                );
                parser.lexer.diagnostics.offer_fix(parser.token.span, "");
            }
            Ok(())
        })
    }

    fn oneof(&mut self, id: MessageId, message: &mut Message) -> Parsed<()> {
        let head = self.head();
        self.advance();
        let name = self.block_name(|parser| parser.word("a oneof name"))?;
        let index = message.oneofs.len() as u32;
        let mut options = Vec::new();
        let comments = self.block_of_fields(head, |parser| {
            if parser.text() == "option" {
                options.push(parser.option_statement()?);
            } else {
                message.fields.extend(parser.field(Some(id), Some(index))?);
            }
            Ok(())
        });
        message.oneofs.push(Oneof {
            name,
            comments,
            options,
        });
        Ok(())
    }

    pub(super) fn extend(&mut self, parent: Option<MessageId>) -> Parsed<()> {
        let head = self.head();
        self.advance();
        let extendee =
            self.block_name(|parser| parser.dotted_name("the name of a message to extend"))?;
        let mut fields = Vec::new();
        self.block_of_fields(head, |parser| {
            parser.field(parent, None).map(|field| fields.extend(field))
        });
        self.tree.extends.push(Extend {
            extendee,
            parent,
            fields,
        });
        Ok(())
    }

    pub(super) fn reserved(&mut self) -> Parsed<Vec<Reserved>> {
        self.advance();
        let entries = match self.token.kind {
            Kind::String => self
                .comma_separated(|parser| parser.string("a quoted name").map(Reserved::QuotedName)),
            Kind::Word => self.comma_separated(|parser| parser.word("a name").map(Reserved::Name)),
            _ => self.comma_separated(|parser| parser.number_range().map(Reserved::Numbers)),
        }?;
        self.end_statement()?;
        Ok(entries)
    }

    fn extension_ranges(&mut self) -> Parsed<ExtensionRanges> {
        self.advance();
        let ranges = self.comma_separated(Self::number_range)?;
        let options = self.bracketed_options();
        self.end_statement()?;
        Ok(ExtensionRanges { ranges, options })
    }

    fn number_range(&mut self) -> Parsed<NumberRange> {
        let offset = self.token.span.start;
        let first = self.integer("a number")?;
        let last = if !self.eat_keyword("to") {
            Some(first)
        } else if self.eat_keyword("max") {
            None
        } else {
            Some(self.integer("the end of a range")?)
        };
        Ok(NumberRange {
            first,
            last,
            offset,
        })
    }
}

//! Options, and the text format in their values.
//!
//! <https://protobuf.dev/reference/protobuf/textformat-spec/>

use super::block::Head;
use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::literal::{self, Number};
use crate::{DottedName, NamePart, OptionName, OptionSetting, Severity, Value};

impl Parser<'_> {
    pub(super) fn option_statement(&mut self) -> Parsed<OptionSetting> {
        let head = self.head();
        self.advance();
        let setting = self.option_setting(head)?;
        self.end_statement()?;
        Ok(setting)
    }

    /// Reads `[a = 1, b = 2]` if it stands here. A broken option does not cost the field that has it.
    pub(super) fn bracketed_options(&mut self) -> Box<[OptionSetting]> {
        if !self.at(b'[') {
            return Box::default();
        }
        let head = self.head();
        self.advance();
        let settings = self.comma_separated(|parser| parser.option_setting(head));
        if settings.is_err() || self.expect(b']').is_err() {
            self.skip_broken(head);
        }
        settings.unwrap_or_default().into()
    }

    fn option_setting(&mut self, head: Head) -> Parsed<OptionSetting> {
        let name = self.option_name()?;
        self.expect(b'=')?;
        let start = self.token.span.start;
        let value = if self.at(b'{') {
            self.message_value(head, true).inspect_err(|_| {
                // protoc reads the tokens at once, and what they mean only later.
                if self.token.kind != Kind::Number || literal::number(self.text()).is_some() {
                    self.lexer.diagnostics.noticed_at(start);
                }
            })
        } else {
            self.scalar_value()
        }?;
        Ok(OptionSetting { name, value })
    }

    fn option_name(&mut self) -> Parsed<OptionName> {
        let first = self.option_name_part()?;
        if !self.at(b'.') {
            return Ok(OptionName::Simple(first));
        }
        let mut parts = vec![first];
        while self.eat(b'.') {
            parts.push(self.option_name_part()?);
        }
        Ok(OptionName::Compound(Box::new(parts.into())))
    }

    fn option_name_part(&mut self) -> Parsed<NamePart> {
        if !self.eat(b'(') {
            return self.word("an option name").map(NamePart::Field);
        }
        let name = self.dotted_name("the name of an extension")?;
        self.expect(b')')?;
        Ok(NamePart::Extension(name))
    }

    fn scalar_value(&mut self) -> Parsed<Value> {
        if self.token.kind == Kind::String {
            return self.string("a string").map(Value::String);
        }
        let negative = self.eat(b'-');
        let value = match self.token.kind {
            Kind::Word => Some(Value::Word {
                negative,
                word: self.token.span,
            }),
            Kind::Number => literal::number(self.text()).map(|number| match number {
                Number::Integer(magnitude) => Value::Integer {
                    negative,
                    magnitude,
                },
                Number::Float(magnitude) => {
                    Value::Float(if negative { -magnitude } else { magnitude })
                }
            }),
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("a value"))?;
        self.advance();
        Ok(value)
    }

    /// `{ … }` or `< … >`.
    fn message_value(&mut self, head: Head, is_outermost: bool) -> Parsed<Value> {
        let angled = self.at(b'<');
        let mut block = self.open_block(head);
        self.advance();
        self.nested(|parser| {
            let mut entries = Vec::new();
            while !(if angled {
                parser.eat(b'>')
            } else {
                parser.close_block(&mut block)
            }) {
                if is_outermost && parser.at(b'#') {
                    parser.skip_hash_comment();
                    break;
                }
                entries.push(parser.message_entry()?);
                let _ = parser.eat(b',') || parser.eat(b';');
            }
            Ok(Value::Message(entries.into()))
        })
    }

    /// protoc joins a value's lines before it reads them, so the comment runs to the value's end.
    fn skip_hash_comment(&mut self) {
        let message = format_args!(
            "protoc ignores all from `#` to the end of this value; use a `//` comment"
        );
        self.lexer.diagnostics.push(
            Severity::Warning,
            "COMMENT_INVALID",
            self.token.span,
            message,
        );
        self.skip_block();
    }

    fn message_entry(&mut self) -> Parsed<(NamePart, Value)> {
        let head = self.head();
        let name = if self.eat(b'[') {
            NamePart::Extension(self.extension_or_type_url()?)
        } else {
            NamePart::Field(self.word("a field name")?)
        };
        // The colon may be left out before a message, or a list of them.
        if !self.eat(b':') && !self.at_message_or_list_of_them() {
            return Err(self.expected("`:`"));
        }
        if !self.eat(b'[') {
            return Ok((name, self.single_value(head)?));
        }
        let items = if self.at(b']') {
            Vec::new()
        } else {
            self.comma_separated(|parser| parser.single_value(head))?
        };
        self.expect(b']')?;
        Ok((name, Value::List(items.into())))
    }

    fn at_message_or_list_of_them(&mut self) -> bool {
        match self.token.kind {
            Kind::Symbol(b'{' | b'<') => true,
            Kind::Symbol(b'[') => {
                matches!(self.peek::<1>()[0].kind, Kind::Symbol(b'{' | b'<' | b']'))
            }
            _ => false,
        }
    }

    fn single_value(&mut self, head: Head) -> Parsed<Value> {
        if self.at(b'{') || self.at(b'<') {
            self.message_value(head, false)
        } else {
            self.scalar_value()
        }
    }

    fn extension_or_type_url(&mut self) -> Parsed<DottedName> {
        let start = self.token.span.start;
        self.dotted_name("the name of an extension")?;
        while matches!(
            self.token.kind,
            Kind::Word | Kind::Number | Kind::Symbol(b'.' | b'/' | b'-')
        ) {
            self.advance();
        }
        let name = DottedName(self.span_from(start));
        self.expect(b']')?;
        Ok(name)
    }
}

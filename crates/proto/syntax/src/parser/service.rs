//! Services and their methods.

use super::{Parsed, Parser};
use crate::{Method, Payload, Service};

impl Parser<'_> {
    pub(super) fn service(&mut self) -> Parsed<()> {
        let head = self.head();
        self.advance();
        let mut service = Service {
            name: self.block_name(|parser| parser.word("a service name"))?,
            ..Service::default()
        };
        service.comments = self.block(head, |parser| {
            match parser.text() {
                "rpc" => service.methods.push(parser.method()?),
                "option" => service.options.push(parser.option_statement()?),
                _ if parser.misplaced_definition(None)? => {}
                _ => return Err(parser.expected("`rpc` or `option`")),
            }
            Ok(())
        });
        service.methods.shrink_to_fit();
        self.tree.services.push(service);
        Ok(())
    }

    fn method(&mut self) -> Parsed<Method> {
        let head = self.head();
        self.advance();
        let name = self.word("a method name")?;
        let input = self.payload()?;
        if !self.eat_keyword("returns") {
            return Err(self.expected("`returns`"));
        }
        let output = self.payload()?;
        let mut options = Vec::new();
        let mut after_body = None;
        let comments = if self.at(b'{') {
            let comments = self.block(head, |parser| match parser.text() {
                "option" => parser.option_statement().map(|option| options.push(option)),
                _ => Err(parser.expected("`option` or `}`")),
            });
            if self.token.span.start == self.previous_end {
                self.eat(b';');
            }
            after_body = Some(self.previous_end);
            comments
        } else {
            self.end_statement()?;
            self.comments(head)
        };
        Ok(Method {
            name,
            input,
            output,
            comments,
            after_body,
            options: options.into(),
        })
    }

    fn payload(&mut self) -> Parsed<Payload> {
        self.expect(b'(')?;
        let streaming = self.eat_keyword("stream");
        let message = self.dotted_name("a message type")?;
        self.expect(b')')?;
        Ok(Payload { message, streaming })
    }
}

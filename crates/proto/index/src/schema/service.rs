//! Services and their methods.

use proto_syntax as syntax;

use super::{SchemaFile, Type};
use crate::resolver::Scope;

#[derive(Clone, Copy)]
pub struct Service<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) full_name: &'a str,
    pub(crate) syntax: &'a syntax::Service,
}

impl<'a> Service<'a> {
    pub fn methods(self) -> impl ExactSizeIterator<Item = Method<'a>> {
        self.syntax.methods.iter().map(move |syntax| Method {
            service: self,
            syntax,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub(crate) service: Service<'a>,
    pub(crate) syntax: &'a syntax::Method,
}

/// What a method takes or returns.
pub struct Payload<'a> {
    pub message: Type<'a>,
    pub streaming: bool,
}

impl<'a> Method<'a> {
    pub fn syntax(self) -> &'a syntax::Method {
        self.syntax
    }

    pub fn name(self) -> &'a str {
        self.service.file.syntax().text(self.syntax.name)
    }

    pub fn input(self) -> Payload<'a> {
        self.payload(self.syntax.input)
    }

    pub fn output(self) -> Payload<'a> {
        self.payload(self.syntax.output)
    }

    fn payload(self, payload: syntax::Payload) -> Payload<'a> {
        let (file, scope) = (self.service.file, Scope::of_service(self.service));
        Payload {
            message: Type::named(file, scope, file.syntax().name(payload.message)),
            streaming: payload.streaming,
        }
    }
}

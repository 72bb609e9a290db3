//! Functions that serve an RPC without saying so in their types.

use std::rc::Rc;

use proto_index::{Item, Method};

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::outline::Function;
use crate::schema::declaration;

impl<'a> Resolver<'_, 'a> {
    /// The service that the object literal around a token implements.
    pub(crate) fn implemented_at(&self, file: &Rc<File>, at: usize) -> Option<Item<'a>> {
        let tokens = &file.tokens;
        let open = tokens.parent(at).filter(|it| tokens.text(*it) == "{")?;
        let is_key = matches!(tokens.before(at, 1), "{" | "," | "async" | "*");
        let is_object = matches!(tokens.before(open, 1), "," | "=" | "(" | "return");
        match (is_key && is_object).then(|| self.constructed(file, open))? {
            Meaning::Generated(service @ Item::Service(_), form) if form != Form::Client => {
                Some(service)
            }
            _ => None,
        }
    }

    /// The RPC of a function's name, in the service that its class or its object implements.
    pub(crate) fn handled_by(&self, file: &Rc<File>, function: &Function) -> Option<Method<'a>> {
        let (tokens, name) = (&file.tokens, file.tokens.text(function.name));
        let service = match function.owner {
            Some(owner) => self.service_of(file, owner)?.0,
            // grpc-js lists its functions in a table, under their own names.
            None if tokens.before(function.name, 1) == "function" => {
                let mut mentions =
                    memchr::memmem::find_iter(tokens.source().as_bytes(), name).take(64);
                mentions.find_map(|offset| {
                    let at = tokens
                        .covering(offset)
                        .filter(|it| tokens.text(*it) == name)?;
                    self.implemented_at(file, at)
                })?
            }
            None if file.language.is_typescript() => self.implemented_at(file, function.name)?,
            None => return None,
        };
        match self.schema(file).member(service, name)? {
            (Item::Method(method), _) => Some(method),
            _ => None,
        }
    }

    /// A handler's first parameter is the request, and its callback takes the response.
    pub(super) fn handler_parameter(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        let function = file
            .function_around(name)
            .filter(|it| it.parameters.contains(&name))?;
        let mut parameters = tokens.split(function.parameters.clone()).into_iter();
        let first = parameters.find(|it| !file.language.this.contains(&tokens.text(it.start)))?;
        let payload = match tokens.text(name) {
            _ if first.contains(&name) => self.handled_by(file, function)?.input(),
            "callback" | "cb" | "done" => self.handled_by(file, function)?.output(),
            _ => return None,
        };
        Some(Meaning::Generated(
            declaration(&payload.message)?,
            Form::Plain,
        ))
    }
}

//! Functions and streams that belong to an RPC without saying so in their types.

use std::rc::Rc;

use proto_index::{Item, Method};

use super::expression::chain_start;
use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::outline::{Function, Value};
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

    /// The service of a class that calls `addService(definition, this)`.
    fn registered_by(&self, file: &Rc<File>, owner: usize) -> Option<Item<'a>> {
        let tokens = &file.tokens;
        let source = file
            .mentions("addService(")
            .then(|| tokens.source().as_bytes())?;
        let mut calls = memchr::memmem::find_iter(source, "addService(").take(16);
        calls.find_map(|offset| {
            let open = tokens.covering(offset)? + 1;
            let [definition, served] = &tokens.split(tokens.inside(open))[..] else {
                return None;
            };
            let is_itself = served.len() == 1
                && tokens.text(served.start) == "this"
                && file.owner_at(open) == Some(owner);
            match is_itself.then(|| self.expression(file, definition.clone()))? {
                Meaning::Generated(service @ Item::Service(_), _) => Some(service),
                _ => None,
            }
        })
    }

    /// The RPC of a function's name, in the service that its class or its object implements.
    pub(crate) fn handled_by(&self, file: &Rc<File>, function: &Function) -> Option<Method<'a>> {
        let (tokens, name) = (&file.tokens, file.tokens.text(function.name));
        let service = match function.owner {
            Some(owner) => (self.service_of(file, owner).map(|it| it.0))
                .or_else(|| self.registered_by(file, owner))?,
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

    /// A variable that has no type in its declaration.
    pub(super) fn handler_parameter(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        (self.documented_variable(file, name))
            .or_else(|| self.callback_parameter(file, name))
            .or_else(|| self.payload(file, name))
    }

    /// grpc-js and grpc-web give a call's response as in `(error, response) => …`.
    fn callback_parameter(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        let is_second = tokens.before(name, 1) == "," && tokens.text(name + 1) == ")";
        let call = tokens.parent(tokens.parent(name)?)?;
        let is_callback = is_second && file.language.is_typescript() && tokens.text(call) == "(";
        match is_callback.then(|| self.ending_at(file, call.wrapping_sub(1)))? {
            rpc @ Meaning::Generated(Item::Method(_), _) => Some(self.value(rpc)),
            _ => None,
        }
    }

    /// What `stream.write(…)` or `call.requests.send(…)` takes, at a client's end or a server's.
    pub(super) fn sent(&self, file: &Rc<File>, call: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        let is_sent =
            matches!(tokens.before(call, 1), "write" | "send") && tokens.before(call, 2) == ".";
        let stream =
            (is_sent && file.language.is_typescript()).then(|| chain_start(tokens, call - 1))?;
        let variables = file.variables_at(tokens.text(stream), stream);
        let variable = variables.filter(|it| it.name < stream).last()?;
        let payload = match variable.value {
            Value::Of(start) => {
                let open = tokens.first_of(start..stream.min(start + 16), &["("]);
                match self.ending_at(file, open - 1) {
                    Meaning::Generated(Item::Method(method), _) => method.input(),
                    _ => return None,
                }
            }
            _ => {
                let function = file.function_around(variable.name);
                self.handled_by(
                    file,
                    function.filter(|it| it.parameters.start == variable.name)?,
                )?
                .output()
            }
        };
        Some(Meaning::Generated(
            declaration(&payload.message)?,
            Form::Plain,
        ))
    }

    /// A handler's first parameter is the request, and its callback takes the response.
    fn payload(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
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

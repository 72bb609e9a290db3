//! An RPC is handled where a server declares its method, and called where that method is reached.

use std::rc::Rc;

use proto_index::{Item, Method, Type};

use super::Site;
use crate::Role;
use crate::file::File;
use crate::languages::Form;
use crate::lexer::Span;
use crate::meaning::Meaning;
use crate::outline::{Function, Value};
use crate::schema::{declaration, is_same};
use proto_index::fold;

/// A type that any RPC may have, such as `Empty`, or one whose file is missing.
fn is_common(message: &Type) -> bool {
    declaration(message).is_none_or(|it| it.file().package() == "google.protobuf")
}

fn is_message(meaning: &Meaning, message: &Type) -> bool {
    matches!(meaning, Meaning::Generated(found, _) if declaration(message).is_some_and(|it| is_same(it, *found)))
}

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn rpc_role(&self, method: Method<'a>) -> Option<Role> {
        let (rpc, file) = (Item::Method(method), self.file);
        let service = rpc.parent()?;
        let is_method = self
            .resolver
            .schema(file)
            .member(service, self.after(0))
            .is_some_and(|it| it.1 == Form::Member);
        if is_method && let Some(implemented) = self.resolver.implemented_at(file, self.at) {
            return is_same(implemented, service).then_some(Role::Handler);
        }
        let is_typescript = file.language.is_typescript();
        if is_typescript && self.is_query(service) {
            return Some(self.descriptor_role());
        }
        if let Some(function) = file.function_at(self.at) {
            if is_typescript
                && is_method
                && let Some(serves) = self.serves(function, method)
            {
                return serves.then_some(Role::Handler);
            }
            return is_method.then(|| self.declared_role(file, function, method))?;
        }
        if self.is_declaration() {
            return None;
        }
        match self.meaning() {
            Meaning::Generated(found, form) if is_same(found, rpc) => Some(match form {
                Form::Member if self.after(1) == "(" || !self.is_of_descriptor() => Role::Caller,
                Form::Member => self.descriptor_role(),
                _ => Role::Use,
            }),
            Meaning::Function(home, place)
                if is_typescript
                    && home.outline.functions[place].owner.is_some_and(|it| {
                        self.is_declared_client(home.tokens.text(it), service)
                    }) =>
            {
                Some(Role::Caller)
            }
            Meaning::Function(home, place)
                if is_method && (self.is_member() || file.language.imports_members()) =>
            {
                self.declared_role(&home, &home.outline.functions[place], method)
                    .map(|_| Role::Caller)
            }
            Meaning::Generated(..) | Meaning::Function(..) => None,
            other => {
                (is_method && self.is_member() && self.looks_called(method, other.is_unknown()))
                    .then_some(Role::Caller)
            }
        }
    }

    /// As in `Greeter.method.sayHello`.
    fn is_of_descriptor(&self) -> bool {
        let receiver = self.resolver.ending_at(self.file, self.at.wrapping_sub(2));
        matches!(receiver, Meaning::Generated(Item::Service(_), Form::Plain))
    }

    /// The role of a function that has the RPC's name. A client's wrapper or an interface uses it.
    fn declared_role(
        &self,
        file: &Rc<File>,
        function: &Function,
        method: Method<'a>,
    ) -> Option<Role> {
        let (owner, service) = (function.owner?, Item::Method(method).parent()?);
        let parameters = file.tokens.joined(function.parameters.clone());
        let is_structural = file.language.is_structural;
        if is_structural && !self.has_signature(file, function, method) {
            return None;
        }
        let services = self.resolver.services_of(file, owner);
        let own = services
            .iter()
            .filter(|it| is_same(it.0, service))
            .min_by_key(|it| it.1 == Form::Client);
        let has_namesake = |other: Item<'a>| {
            self.resolver
                .schema(file)
                .member(other, file.tokens.text(function.name))
                .is_some()
        };
        let is_known_here = || self.mentions(&service.name()) || self.imports(service);
        let is_handler = match own {
            Some((_, form)) => *form != Form::Client,
            None if services.iter().any(|it| has_namesake(it.0)) => return None,
            None if is_structural => {
                let is_vague =
                    is_common(&method.input().message) && is_common(&method.output().message);
                (!is_vague || is_known_here()).then_some(true)?
            }
            // Python's servicer needs no base, if it is registered.
            None => {
                let names = (file.language.names)(service).into_iter();
                let is_registered = names
                    .filter(|it| it.form == Form::Server)
                    .any(|it| self.mentions(&it.text));
                let is_typed = || {
                    self.parameter_types(file, function).iter().any(|it| {
                        is_message(
                            &self.resolver.type_in(file, it.clone()),
                            &method.input().message,
                        )
                    })
                };
                let has_context = parameters.contains("context") || parameters.contains("ctx");
                (file.language.is_python() && has_context && (is_registered || is_typed()))
                    .then_some(true)?
            }
        };
        let is_declared_only =
            function.body.is_empty() && file.tokens.before(function.body.start, 1) != "{";
        Some(
            match is_handler && !is_declared_only && !parameters.contains("CallOption") {
                true => Role::Handler,
                false => Role::Use,
            },
        )
    }

    fn parameter_types(&self, file: &File, function: &Function) -> Vec<Span> {
        let typed = |part: Span| match part
            .clone()
            .find_map(|at| file.variable_at(at))
            .map(|it| &it.value)
        {
            Some(Value::Typed(span)) => span.clone(),
            _ => part,
        };
        file.tokens
            .split(function.parameters.clone())
            .into_iter()
            .map(typed)
            .collect()
    }

    /// Whether a Go method takes and gives what gRPC or Connect would have a server's or a client's.
    fn has_signature(&self, file: &Rc<File>, function: &Function, method: Method<'a>) -> bool {
        let (input, output) = (method.input(), method.output());
        let names = |span: &Span, word: &str| span.clone().any(|at| file.tokens.text(at) == word);
        let is = |span: &Span, message: &Type| match is_common(message) {
            true => names(span, message.name().rsplit('.').next().unwrap_or_default()),
            false => is_message(&self.resolver.type_in(file, span.clone()), message),
        };
        let is_stream = |span: &Span| matches!(self.resolver.type_in(file, span.clone()), Meaning::Generated(found, _) if is_same(found, Item::Method(method)));
        let mut types = self.parameter_types(file, function);
        let has_context = types.first().is_some_and(|it| names(it, "Context"));
        types.retain(|it| !names(it, "Context") && !names(it, "CallOption"));
        if !input.streaming && !output.streaming {
            return has_context
                && matches!(&types[..], [request] if is(request, &input.message))
                && is(&function.result, &output.message);
        }
        let is_generic_stream = |span: &Span| {
            file.tokens.joined(span.clone()).contains("Stream")
                && (is(span, &input.message) || is(span, &output.message))
        };
        types.len() <= 2
            && types
                .last()
                .into_iter()
                .chain([&function.result])
                .any(|it| is_stream(it) || is_generic_stream(it))
    }

    /// Whether a receiver that declarations do not explain is a client, by its arguments or its name.
    fn looks_called(&self, method: Method<'a>, is_unknown: bool) -> bool {
        let (tokens, input) = (&self.file.tokens, method.input().message);
        let Some(service) = Item::Method(method).parent() else {
            return false;
        };
        let (receiver, service_name) = (fold(self.receiver_name()), fold(&service.name()));
        let is_named = |service: &str| {
            receiver.contains(
                service
                    .strip_suffix("service")
                    .filter(|it| !it.is_empty())
                    .unwrap_or(service),
            )
        };
        let mut rivals = self
            .resolver
            .schema(self.file)
            .namesakes(Item::Method(method))
            .filter_map(Item::parent);
        let is_rivals = !is_named(&service_name) && rivals.any(|it| is_named(&fold(&it.name())));
        // Python has `stub.Get.future(request)`.
        let open = [self.at + 1, self.at + 3].into_iter().find(|it| {
            tokens.text(*it) == "("
                && (*it == self.at + 1 || matches!(self.after(2), "future" | "with_call"))
        });
        let arguments = open.map_or(Vec::new(), |it| tokens.split(tokens.inside(it)));
        let values: Vec<_> = arguments
            .into_iter()
            .take(2)
            .map(|it| {
                let start = if tokens.text(it.start + 1) == "=" {
                    it.start + 2
                } else {
                    it.start
                };
                self.resolver.expression(self.file, start..it.end)
            })
            .collect();
        // A layer below the handler may take the request too, but not as a client does.
        let has_context = !self.file.language.is_structural
            || values.len() == 2 && !is_message(&values[0], &input);
        if is_rivals || !has_context && !method.input().streaming {
            return false;
        }
        if values.iter().any(|it| is_message(it, &input)) && !is_common(&input) {
            return true;
        }
        let has_other_request = values.iter().any(|it| {
            matches!(it, Meaning::Generated(Item::Message(_), _)) && !is_message(it, &input)
        });
        let is_client = receiver.contains("client") || receiver.contains("stub");
        let is_known_here = || self.mentions(&service.name()) || self.imports(service);
        // Python's own methods have no capital, so this is a stub whatever class wraps it.
        let is_stub = self.file.language.is_python()
            && receiver.ends_with("stub")
            && self.after(0).starts_with(char::is_uppercase);
        let mut namesakes = self
            .resolver
            .schema(self.file)
            .namesakes(Item::Method(method));
        if is_stub && !has_other_request && namesakes.next().is_none() {
            return true;
        }
        is_unknown
            && !has_other_request
            && is_client
            && (receiver.contains("stub") && is_named(&service_name)
                || receiver.contains(&service_name)
                || is_known_here())
    }
}

//! What TypeScript's frameworks say in strings, decorators and the names of modules.

use heck::ToSnakeCase;
use proto_index::{Item, Method, fold};

use super::Site;
use crate::Role;
use crate::meaning::Meaning;
use crate::outline::Function;
use crate::schema::{declaration, is_same};

/// NestJS's decorators, whose arguments are the service and, unless the method has it, the RPC's name.
const DECORATORS: [&str; 3] = ["GrpcMethod", "GrpcStreamMethod", "GrpcStreamCall"];

impl<'a> Site<'_, '_, 'a> {
    /// Whether a token names the service, as a string or by its generated constant.
    fn names_service(&self, at: usize, service: Item<'a>) -> bool {
        let name = self.file.tokens.unquoted(at);
        name == service.name()
            || (self.resolver.schema(self.file).member(service, name))
                .is_some_and(|it| is_same(it.0, service))
    }

    pub(super) fn role_in_typescript_string(&self, item: Item<'a>) -> Option<Role> {
        let (tokens, text) = (&self.file.tokens, self.file.tokens.unquoted(self.at));
        let decorator = tokens
            .parent(self.at)
            .filter(|_| DECORATORS.contains(&self.callee()));
        match item {
            Item::Service(_) if self.callee() == "getService" => {
                (text == item.name()).then_some(Role::Caller)
            }
            Item::Service(_) => {
                (decorator.is_some() && text == item.name()).then_some(Role::Handler)
            }
            Item::Method(_) if decorator.is_none() => self.dispatches(item).then_some(Role::Use),
            Item::Method(_) => {
                let is_own = self.names_service(decorator? + 1, item.parent()?);
                (is_own && text.eq_ignore_ascii_case(&item.name())).then_some(Role::Handler)
            }
            // proto-loader may give an enum's value as a string, and protobuf-es a oneof's case.
            Item::Value(_) => is_same(self.compared(text)?, item).then_some(Role::Use),
            Item::Field(field) if field.oneof().is_some() => {
                is_same(self.compared(text)?, item).then_some(Role::Use)
            }
            _ => None,
        }
    }

    /// Whether the string picks a client's method, as in `{ method: "getMemo" }`.
    fn dispatches(&self, rpc: Item<'a>) -> bool {
        let (name, schema) = (
            self.file.tokens.unquoted(self.at),
            self.resolver.schema(self.file),
        );
        matches!(self.before(1), "=" | ":")
            && matches!(self.before(2), "method" | "methodName" | "rpc" | "rpcName")
            && fold(name) == fold(&rpc.name())
            // A single word may be HTTP's method.
            && name.to_snake_case().contains('_')
            && schema.namesakes(rpc).next().is_none()
    }

    /// Whether a function with the RPC's name serves it, though no base class says so.
    pub(super) fn serves(&self, function: &Function, method: Method<'a>) -> Option<bool> {
        let (file, tokens, service) =
            (self.file, &self.file.tokens, Item::Method(method).parent()?);
        if let Some(handled) = self.resolver.handled_by(file, function) {
            return Some(is_same(Item::Method(handled), Item::Method(method)));
        }
        let lead = (function.name.saturating_sub(40)..function.name).rev();
        let siblings = lead.filter(|it| tokens.parent(*it) == tokens.parent(function.name));
        let mut header = siblings.take_while(|it| !matches!(tokens.text(*it), "}" | ";"));
        if let Some(decorator) = header.find(|it| DECORATORS.contains(&tokens.text(*it))) {
            return Some(match tokens.split(tokens.inside(decorator + 1)).len() {
                0 => self.names_service(function.owner?, service),
                1 => self.names_service(decorator + 2, service),
                _ => {
                    self.names_service(decorator + 2, service)
                        && tokens
                            .unquoted(decorator + 4)
                            .eq_ignore_ascii_case(method.name())
                }
            });
        }
        let [request, second] = &tokens.split(function.parameters.clone())[..] else {
            return None;
        };
        let has_context = matches!(
            tokens.text(second.start).trim_start_matches('_'),
            "context" | "ctx" | "callback"
        );
        let takes_request = || match self
            .resolver
            .value_of(file, file.variable_at(request.start)?)
        {
            Meaning::Generated(found, _) => {
                Some(is_same(found, declaration(&method.input().message)?))
            }
            other => Some(
                other.is_unknown()
                    && self.imports(service)
                    && tokens.text(second.start) != "callback",
            ),
        };
        (has_context && !function.body.is_empty() && takes_request()?).then_some(true)
    }

    /// connect-query generates a module for each service, with a constant for each RPC.
    pub(super) fn is_query(&self, service: Item<'a>) -> bool {
        let local = self.before(if self.is_member() { 2 } else { 0 });
        let ending = format!("-{}_connectquery", service.name());
        self.file
            .imports(local)
            .any(|it| it.module.contains(&ending))
    }

    /// The role of an RPC's descriptor, by the function that it is given to.
    pub(super) fn descriptor_role(&self) -> Role {
        match self.callee() {
            "rpc" => Role::Handler,
            "callUnaryMethod" | "unary" | "invoke" => Role::Caller,
            hook if hook.ends_with("Query") || hook.ends_with("Mutation") => Role::Caller,
            _ => Role::Use,
        }
    }

    /// NestJS's `getService<T>()` gives a client, whose interface the application writes itself.
    pub(super) fn is_declared_client(&self, owner: &str, service: Item<'a>) -> bool {
        owner.contains(&*service.name()) && self.mentions(&format!("getService<{owner}>"))
    }
}

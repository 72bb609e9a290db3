//! Decides whether each wanted word of a file is a usage, and in which role.

mod constant;
mod excerpt;
mod field;
mod rpc;
mod typescript;

use std::rc::Rc;

use memchr::memchr_iter;
use proto_index::Item;

use crate::file::File;
use crate::languages::{Fit, Form};
use crate::lexer::Kind;
use crate::meaning::{Meaning, Resolver, callee_name, is_access, is_stub_factory};
use crate::schema::is_same;
use crate::wanted::Wanted;
use crate::{Role, Usage};

#[rustfmt::skip]
const TEST_FOLDERS: [&str; 10] = [
    "__mocks__", "__tests__", "androidTest", "e2e", "mock", "mocks", "test", "testdata", "testing", "tests",
];

pub(crate) fn usages<'a>(
    resolver: &Resolver<'_, 'a>,
    id: usize,
    wanted: &Wanted<'a>,
    must_stop: &dyn Fn() -> bool,
) -> Vec<Usage> {
    let (file, tree) = (resolver.file(id), resolver.modules.tree);
    let (tokens, listed) = (&file.tokens, &tree.files[id]);
    let source = tokens.source();
    let mut candidates: Vec<_> = (wanted.find(source.as_bytes()))
        .filter_map(|(offset, word)| Some((tokens.covering(offset)?, offset, word)))
        .collect();
    let is_renamed = |it: &&crate::outline::Import| {
        it.local != it.member && !wanted.named(&it.member).is_empty()
    };
    for import in file.outline.imports.iter().filter(is_renamed) {
        let places = (0..tokens.len()).filter(|at| tokens.text(*at) == import.local);
        candidates.extend(places.map(|at| (at, tokens.offset(at), import.member.as_str())));
    }
    candidates.sort_unstable();

    let shown = tree.shown(&listed.path);
    let is_test_file = (file.language.is_test)(listed.name())
        || shown.split('/').any(|it| TEST_FOLDERS.contains(&it));
    let mut usages: Vec<Usage> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for (at, offset, word) in candidates {
        if must_stop() {
            break;
        } else if file.outline.skipped.iter().any(|it| it.contains(&at)) {
            continue;
        }
        resolver.begin();
        let site = Site {
            resolver,
            file: &file,
            at,
        };
        let roles = wanted
            .named(word)
            .iter()
            .filter_map(|item| match tokens.kind(at) {
                Kind::Word => site.role(*item),
                _ => site.role_in_string(*item, offset),
            });
        let Some(role) = roles.min() else {
            continue;
        };
        line += memchr_iter(b'\n', &source.as_bytes()[counted..offset]).count() as u32;
        counted = offset;
        match usages.last_mut() {
            Some(last) if last.line == line => last.role = last.role.min(role),
            _ => usages.push(Usage {
                role,
                is_test: is_test_file || file.outline.tests.iter().any(|it| it.contains(&at)),
                file: shown.clone(),
                line,
                text: excerpt::excerpt(tokens, at, offset),
            }),
        }
    }
    usages
}

/// One token that holds a wanted word.
struct Site<'s, 'r, 'a> {
    resolver: &'s Resolver<'r, 'a>,
    file: &'s Rc<File>,
    at: usize,
}

impl<'a> Site<'_, '_, 'a> {
    fn before(&self, distance: usize) -> &str {
        self.file.tokens.before(self.at, distance)
    }

    fn after(&self, distance: usize) -> &str {
        self.file.tokens.text(self.at + distance)
    }

    fn is_member(&self) -> bool {
        is_access(self.before(1))
    }

    /// What the brackets around it construct, if it is one of their keys.
    fn keyed(&self) -> Option<Meaning<'a>> {
        let (tokens, marks) = (&self.file.tokens, self.file.language.initializers);
        let open = tokens.parent(self.at)?;
        let is_first = self.at == open + 1
            || self.before(1) == ","
            || tokens.starts_line(self.at) && !self.is_member();
        let is_short = marks.contains(&":")
            && !self.file.language.is_structural
            && tokens.text(open) == "{"
            && matches!(self.after(1), "," | "}")
            && matches!(self.before(1), "{" | ",");
        let is_parameter = || {
            self.file
                .function_around(self.at)
                .is_some_and(|it| it.parameters.start == open + 1)
        };
        (is_first && (marks.contains(&self.after(1)) || is_short) && !is_parameter())
            .then(|| self.resolver.constructed(self.file, open))
    }

    /// The function whose argument it is, without that function's type arguments.
    fn callee(&self) -> &str {
        let tokens = &self.file.tokens;
        let open = tokens.parent(self.at).filter(|it| tokens.text(*it) == "(");
        open.map_or("", |open| match tokens.before(open, 1) {
            ">" => (tokens.opening_angle(open - 1)).map_or("", |it| tokens.before(it, 1)),
            _ => callee_name(tokens, open),
        })
    }

    fn meaning(&self) -> Meaning<'a> {
        self.resolver.ending_at(self.file, self.at)
    }

    fn is_declaration(&self) -> bool {
        let (file, at) = (self.file, self.at);
        let declares_type = || {
            file.types(self.after(0))
                .any(|it| it.name == at && file.declares(it))
        };
        file.function_at(at).is_some()
            || file.variable_at(at).is_some() && !self.is_member()
            || declares_type()
    }

    fn mentions(&self, word: &str) -> bool {
        self.file.mentions(word)
    }

    /// Whether the file imports the code that is generated from an item's file.
    fn imports(&self, item: Item) -> bool {
        self.file.outline.imports.iter().any(|it| {
            let holds = |module: &str| (self.file.language.holds)(module, item.file()) == Fit::Yes;
            holds(&it.module)
                || !it.member.is_empty() && holds(&format!("{}.{}", it.module, it.member))
        })
    }

    /// The last word of the expression before the dot.
    fn receiver_name(&self) -> &str {
        let tokens = &self.file.tokens;
        let mut at = self.at.wrapping_sub(2);
        for _ in 0..8 {
            if tokens.is_word(at) {
                return tokens.text(at);
            }
            at = tokens.partner(at).unwrap_or(at).wrapping_sub(1);
        }
        ""
    }

    fn role(&self, item: Item<'a>) -> Option<Role> {
        match item {
            Item::Method(method) => return self.rpc_role(method),
            Item::Field(_) => return self.uses_field(item).then_some(Role::Use),
            _ if self.is_declaration() || self.is_only_holder(item) => return None,
            // Kotlin's builder, such as `memo { … }`, is named like many a variable.
            Item::Message(_)
                if self.file.language.is_kotlin()
                    && self.after(0).starts_with(char::is_lowercase)
                    && !matches!(self.after(1), "{" | "(") =>
            {
                return None;
            }
            // A key of C#'s initializer is a field, which often has its type's name.
            _ if self.file.language.is_csharp() && self.after(1) == "=" && !self.is_member() => {
                return None;
            }
            _ => {}
        }
        if let Some(found) = self
            .compared(self.after(0))
            .filter(|it| matches!(it, Item::Value(_)))
        {
            return is_same(found, item).then_some(Role::Use);
        }
        match self.meaning() {
            Meaning::Generated(found, form) if is_same(found, item) && form != Form::Oneof => {
                Some(match item {
                    Item::Service(_) => self.service_role(form),
                    _ => Role::Use,
                })
            }
            meaning
                if meaning.is_unknown() && self.file.language.is_python() && self.is_member() =>
            {
                self.role_in_loaded_module(item)
            }
            // A `case` may name a value without its enum.
            Meaning::Undeclared(_)
                if matches!(item, Item::Value(_))
                    && self.subject().is_some_and(|it| it.is_unknown()) =>
            {
                (self.imports(item) || self.mentions(&item.parent()?.name())).then_some(Role::Use)
            }
            _ => None,
        }
    }

    /// Python may hold a generated module in any variable, so the names must tell.
    fn role_in_loaded_module(&self, item: Item<'a>) -> Option<Role> {
        let (word, holder) = (self.after(0), self.receiver_name());
        match item {
            Item::Service(_) if word.ends_with("Stub") => Some(self.service_role(Form::Client)),
            Item::Service(_) if word.contains("Servicer") => Some(self.service_role(Form::Server)),
            Item::Message(_) | Item::Enum(_) => {
                (holder.ends_with("pb") || holder.ends_with("pb2")).then_some(Role::Use)
            }
            _ => None,
        }
    }

    /// Whether the word is a variable or a field that is named after the service whose client it holds.
    fn is_only_holder(&self, item: Item<'a>) -> bool {
        let is_named_so = |form| {
            (self.file.language.names)(item)
                .iter()
                .any(|it| it.form == form && it.text == self.after(0))
        };
        matches!(item, Item::Service(_))
            && self.after(0) == item.name()
            && matches!(self.meaning(), Meaning::Generated(_, form) if !is_named_so(form))
    }

    fn service_role(&self, form: Form) -> Role {
        let tokens = &self.file.tokens;
        let next = tokens.after_angles(self.at + 1).unwrap_or(self.at + 1);
        let is_called =
            tokens.text(next) == "(" || tokens.text(next) == "::" && tokens.is_word(next + 1);
        let is_base = self
            .file
            .outline
            .types
            .iter()
            .any(|it| !it.body.is_empty() && it.bases.iter().any(|it| it.contains(&self.at)));
        let (callee, is_typescript) = (self.callee(), self.file.language.is_typescript());
        // The function whose type argument it is, past the qualifiers of its name.
        let generic = (1..24).step_by(2).find(|it| self.before(*it) != ".");
        let generic = generic.filter(|it| self.before(*it) == "<");
        let generic = generic.map_or("", |it| self.before(it + 1));
        match form {
            Form::Client if is_called => Role::Caller,
            Form::Plain if self.after(1) == "." && is_stub_factory(self.after(2)) => Role::Caller,
            Form::Plain if self.after(2).eq_ignore_ascii_case("BindService") => Role::Handler,
            Form::Plain if is_called && is_typescript => Role::Caller,
            // protobufjs, nice-grpc and NestJS.
            Form::Plain if is_typescript && self.after(2) == "create" => Role::Caller,
            Form::Plain if is_typescript && matches!(callee, "create" | "getService") => {
                Role::Caller
            }
            Form::Plain if is_typescript && callee == "add" && self.after(1) == "," => {
                Role::Handler
            }
            // ASP.NET Core registers a client by its type.
            Form::Client if matches!(generic, "AddGrpcClient" | "CreateClient") => Role::Caller,
            Form::Server if is_called => Role::Handler,
            Form::Server | Form::Plain if is_base => Role::Handler,
            Form::Plain if callee.ends_with("Client") => Role::Caller,
            Form::Plain if matches!(callee, "service" | "addService" | "RegisterService") => {
                Role::Handler
            }
            _ => Role::Use,
        }
    }

    /// Python may have a type in quotes, in an annotation or a `cast`.
    fn is_quoted_annotation(&self) -> bool {
        let (file, at) = (self.file, self.at);
        let variables = (at.saturating_sub(16)..at).filter_map(|it| file.variable_at(it));
        let mut types = variables.filter_map(|it| match &it.value {
            crate::outline::Value::Typed(span) => Some(span),
            _ => None,
        });
        let result = file.function_around(at).map(|it| &it.result);
        file.language.is_python()
            && (self.before(2) == "cast"
                || types.any(|it| it.contains(&at))
                || result.is_some_and(|it| it.contains(&at)))
    }

    /// A string may hold an RPC's path or a service's full name, or name a field to `HasField`.
    fn role_in_string(&self, item: Item<'a>, offset: usize) -> Option<Role> {
        let (tokens, name) = (&self.file.tokens, item.name());
        if self.file.language.is_typescript()
            && let Some(role) = self.role_in_typescript_string(item)
        {
            return Some(role);
        }
        let (before, after) = tokens.source().split_at(offset);
        let follows = |scope: String| {
            let lead = before.strip_suffix(&scope);
            lead.is_some_and(|it| {
                !it.ends_with(|it: char| it.is_alphanumeric() || it == '.' || it == '_')
            })
        };
        let is_documentation = tokens.starts_line(self.at)
            && self.after(0).starts_with("\"\"\"")
            && !matches!(self.before(1), "(" | ",");
        let is_used = after.starts_with(&*name)
            && !is_documentation
            && match item {
                // The end of the package may be filled in.
                Item::Method(_) => {
                    follows(format!("{}/", item.parent()?.full_name()))
                        || before.ends_with(&format!("}}.{}/", item.parent()?.name()))
                }
                Item::Service(_) if item.file().package().is_empty() => {
                    follows("/".into()) && after[name.len()..].starts_with('/')
                }
                Item::Service(_) => follows(format!("{}.", item.file().package())),
                Item::Field(_) if matches!(self.before(2), "HasField" | "ClearField") => {
                    let message = self.resolver.ending_at(self.file, self.at.wrapping_sub(4));
                    matches!(self.resolver.member(self.file, message, &name), Meaning::Generated(found, _) if is_same(found, item))
                }
                Item::Message(_) | Item::Enum(_) if self.is_quoted_annotation() => {
                    let meaning = self.resolver.type_in(self.file, self.at..self.at + 1);
                    matches!(meaning, Meaning::Generated(found, _) if is_same(found, item))
                }
                Item::Message(_) if !item.file().package().is_empty() => {
                    follows(item.full_name().strip_suffix(&*name)?.to_owned())
                        && after[name.len()..].starts_with(['"', '\''])
                }
                _ => false,
            };
        is_used.then_some(Role::Use)
    }
}

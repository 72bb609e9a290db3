//! Names that are in scope without being declared or imported one by one.

use std::rc::Rc;

use proto_index::Item;

use super::{Meaning, Resolver, is_stub_factory};
use crate::file::File;
use crate::languages::{Fit, Form};
use crate::outline::Value;

/// Where a C# project keeps its `global using` directives by convention.
const GLOBAL_USINGS: [&str; 4] = ["GlobalUsings", "Usings", "Imports", "Program"];

impl<'a> Resolver<'_, 'a> {
    /// What the blocks around a token run on, from the innermost.
    pub(super) fn receivers(
        &self,
        file: &Rc<File>,
        at: usize,
    ) -> impl Iterator<Item = Meaning<'a>> {
        let all = &file.outline.receivers;
        let earlier = all[..all.partition_point(|it| it.scope.start <= at)]
            .iter()
            .rev();
        let around = earlier.take(256).filter(move |it| it.scope.contains(&at));
        around.filter_map(|it| {
            (self.hidden_builder(file, &it.value)).or_else(|| self.evaluate(file, &it.value))
        })
    }

    /// Kotlin's `memo { … }` is the builder, though the file has an overload such as `memo(name)`.
    fn hidden_builder(&self, file: &Rc<File>, receiver: &Value) -> Option<Meaning<'a>> {
        let Value::Typed(callee) = receiver else {
            return None;
        };
        let name = file.tokens.text(callee.start);
        file.functions(name).next()?;
        self.in_wildcards(file, name)
            .filter(|it| matches!(it, Meaning::Generated(..)))
    }

    /// A member of a receiver. A local hides it, and a named argument is none.
    pub(super) fn of_receiver(&self, file: &Rc<File>, at: usize) -> Option<Meaning<'a>> {
        let (tokens, word) = (&file.tokens, file.tokens.text(at));
        let is_argument = tokens.text(at + 1) == "=" && matches!(tokens.before(at, 1), "(" | ",");
        let is_local = || file.variables_at(word, at).any(|it| it.owner.is_none());
        if file.outline.receivers.is_empty() || is_argument || is_local() {
            return None;
        }
        let is_builder = tokens.text(at + 1) == "{";
        self.receivers(file, at)
            .find_map(|receiver| match receiver {
                Meaning::Generated(item, _) if !is_builder => {
                    let (member, form) = self.schema(file).member(item, word)?;
                    matches!(form, Form::Member | Form::Setter | Form::Oneof)
                        .then_some(Meaning::Generated(member, form))
                }
                Meaning::Own(home, owner) => self.own_member(&home, owner, word),
                _ => None,
            })
    }

    /// What an import takes a name from, if that is a generated class and not a package.
    fn generated_class(&self, from: &Rc<File>, module: &str) -> Option<Item<'a>> {
        let (outer, name) = module.trim_end_matches(".Types").rsplit_once('.')?;
        if !from.language.imports_members() || !name.starts_with(char::is_uppercase) {
            return None;
        }
        let schema = self.schema(from);
        let found = match self.step(|| self.generated_class(from, outer)) {
            Some(outer) => schema
                .nested(outer, name)
                .or_else(|| schema.member(outer, name)),
            None => (schema.in_module(outer, name))
                .and_then(|(it, fit)| (fit == Fit::Yes).then_some(it)),
        };
        found.map(|it| it.0)
    }

    /// A nested type or a static member of the generated class that `module` names.
    pub(super) fn in_class(
        &self,
        from: &Rc<File>,
        module: &str,
        name: &str,
    ) -> Option<Meaning<'a>> {
        let (class, schema) = (self.generated_class(from, module)?, self.schema(from));
        let found = schema
            .nested(class, name)
            .or_else(|| schema.member(class, name));
        let found = match class {
            Item::Service(_) if is_stub_factory(name) => Some((class, Form::Client)),
            Item::Service(_) if name == "AsyncService" => Some((class, Form::Server)),
            Item::Message(_) if name == "Builder" => Some((class, Form::Plain)),
            _ => found,
        };
        found.map(|(item, form)| Meaning::Generated(item, form))
    }

    pub(super) fn in_global_usings(&self, file: &Rc<File>, word: &str) -> Option<Meaning<'a>> {
        let names = GLOBAL_USINGS.iter().filter(|_| file.language.is_csharp());
        let ids = names
            .map(|it| self.locate(file, it))
            .filter(|it| it.len() == 1);
        let mut files = ids.map(|it| self.file(it.start));
        files.find_map(|it| {
            let is_global =
                |import: &std::ops::Range<usize>| it.tokens.before(import.start, 1) == "global";
            (it.outline.skipped.iter().any(is_global)).then(|| self.in_wildcards(&it, word))?
        })
    }
}

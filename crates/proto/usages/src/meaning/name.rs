//! What a bare name means: a variable, an import, or a declaration of this file or another.

use std::rc::Rc;

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Fit;
use crate::lexer::Tokens;
use crate::modules::absolute;
use crate::outline::{Import, Value, Variable};

/// Names that languages predeclare, for which no other file need be searched.
#[rustfmt::skip]
const PREDECLARED: [&str; 28] = [
    "bool", "boolean", "byte", "bytes", "chan", "double", "error", "false", "float", "float64", "func",
    "int", "int32", "int64", "len", "long", "map", "number", "str", "String", "string", "struct", "true",
    "uint", "uint32", "uint64", "usize", "void",
];

/// Types and values that tell nothing.
const VAGUE: [&str; 14] = [
    "_",
    "any",
    "Any",
    "dynamic",
    "interface",
    "nil",
    "None",
    "null",
    "object",
    "Object",
    "undefined",
    "unknown",
    "var",
    "dyn",
];

/// Whether a token is in the expression that starts at `start`, where its variable is not yet bound.
fn is_in_initializer(tokens: &Tokens, start: usize, at: usize) -> bool {
    let ends = |it: usize| {
        let goes_on = tokens.text(it) == "." || tokens.before(it, 1) == ".";
        matches!(tokens.text(it), ";" | "{" | ":" | "," | "=>" | ")")
            || it > start && tokens.starts_line(it) && !goes_on
    };
    at >= start && !tokens.level(start..at + 1).any(ends)
}

impl<'a> Resolver<'_, 'a> {
    /// The word at `at`, which follows no dot.
    pub(super) fn name(&self, file: &Rc<File>, at: usize, is_type: bool) -> Meaning<'a> {
        let word = file.tokens.text(at);
        if file.language.this.contains(&word) && (word, file.tokens.text(at + 1)) != ("self", "::")
        {
            if let Some(receiver) = self.receivers(file, at).find(Meaning::is_declared) {
                return receiver;
            }
            // The method of an object literal has another `this` than the class around it.
            let mut methods =
                (file.functions_around(at)).filter(|it| file.tokens.text(it.name + 1) == "(");
            if file.language.is_typescript() && methods.next().is_some_and(|it| it.owner.is_none())
            {
                return Meaning::Unknown;
            }
            return file
                .owner_at(at)
                .map_or(Meaning::Unknown, |it| Meaning::Own(Rc::clone(file), it));
        }
        let is_path = file.tokens.text(at + 1) == "::" && file.language.is_rust();
        if word == "struct" && file.tokens.text(at + 1) == "{" {
            return Meaning::Own(Rc::clone(file), at + 1);
        }
        // Python often loads a generated module lazily, and imports it only for a type checker.
        let is_generated = |it: &Import| match it.member.as_str() {
            "" => it.module.contains("_pb2"),
            member => member.contains("_pb2"),
        };
        let is_module = || file.language.is_python() && file.imports(word).any(is_generated);
        if !(is_type || is_path || is_module())
            && let Some(meaning) = self
                .of_receiver(file, at)
                .or_else(|| self.variable(file, word, at))
        {
            return meaning;
        }
        if VAGUE.contains(&word) {
            return Meaning::Unknown;
        } else if PREDECLARED.contains(&word) {
            return Meaning::Foreign;
        }
        let found = self.in_scope(file, word, at);
        found.unwrap_or_else(|| match is_path {
            true => Meaning::Module(absolute(&self.modules.tree.files[file.id], word)),
            false => Meaning::Undeclared(word.to_owned()),
        })
    }

    fn variable(&self, file: &Rc<File>, word: &str, at: usize) -> Option<Meaning<'a>> {
        let is_bound = |it: &&Variable| match it.value {
            Value::Of(start) => it.name == at || !is_in_initializer(&file.tokens, start, at),
            Value::Before(end) => at > end,
            _ => true,
        };
        let mut found: Vec<_> = file.variables_at(word, at).filter(is_bound).collect();
        found.sort_by_key(|it| {
            (
                it.name > at && it.scope.len() > 64,
                it.scope.len(),
                it.name > at,
                it.name.abs_diff(at),
            )
        });
        // A variable that is set to `None` has the type of what else it is given. Any other value
        // replaces the earlier ones, though not a written type.
        let last = *found.first()?;
        let is_replaced =
            matches!(last.value, Value::Of(start) if !VAGUE.contains(&file.tokens.text(start)));
        let still_holds = |it: &Variable| {
            !is_replaced || it.name == last.name || matches!(it.value, Value::Typed(_))
        };
        let alike = found
            .iter()
            .filter(|it| it.scope == last.scope && still_holds(it))
            .take(4);
        let mut meanings = alike.map(|it| self.value_of(file, it));
        Some(
            meanings
                .find(|it| !it.is_unknown())
                .unwrap_or(Meaning::Unknown),
        )
    }

    pub(crate) fn value_of(&self, file: &Rc<File>, variable: &Variable) -> Meaning<'a> {
        // TypeScript's `const load = () => …` is a function too.
        let mut functions = file.functions(file.tokens.text(variable.name));
        if let Some((place, _)) = functions
            .find(|it| it.1.name == variable.name && it.1.parameters.start > variable.name + 2)
        {
            return Meaning::Function(Rc::clone(file), place);
        }
        let meaning = match &variable.value {
            Value::Unknown => self.step(|| self.handler_parameter(file, variable.name)),
            value => self.evaluate(file, value),
        };
        meaning
            .filter(|it| !it.is_unknown())
            .unwrap_or(Meaning::Unknown)
    }

    pub(super) fn evaluate(&self, file: &Rc<File>, value: &Value) -> Option<Meaning<'a>> {
        self.step(|| match value {
            Value::Typed(span) => Some(self.type_in(file, span.clone())),
            Value::Of(start) => Some(self.expression(file, *start..file.tokens.len())),
            Value::Before(end) => Some(self.value(self.ending_at(file, *end))),
            Value::Key(key) => {
                let whole = self.constructed(file, file.tokens.parent(*key)?);
                Some(self.value(self.member(file, whole, file.tokens.text(*key))))
            }
            Value::Unknown => None,
        })
    }

    pub(super) fn in_scope(&self, file: &Rc<File>, word: &str, at: usize) -> Option<Meaning<'a>> {
        if let Some(meaning) = self.declared(file, word) {
            return Some(meaning);
        }
        let (language, listed) = (file.language, &self.modules.tree.files[file.id]);
        if !language.shares_folder {
            return self.in_wildcards(file, word);
        }
        // Java, Kotlin and C# reach a member without `this`.
        if !language.this.is_empty()
            && file.tokens.before(at, 1) != "new"
            && let Some(owner) = file.owner_at(at)
            && let Some(member) = self.own_member(file, owner, word)
        {
            return Some(member);
        }
        let in_files = |files| {
            self.declaring(file, files, word)
                .find_map(|it| self.own(&it, word))
        };
        in_files(self.modules.siblings(file.id))
            .or_else(|| self.in_wildcards(file, word))
            .or_else(|| self.in_global_usings(file, word))
            .or_else(|| match language.is_structural {
                true => {
                    let found = self.schema(file).in_module(listed.folder(), word);
                    found.map(|((item, form), _)| Meaning::Generated(item, form))
                }
                // A namespace need not be a folder, but a class is in the file of its name.
                false => in_files(self.locate(file, word)),
            })
    }

    /// What the file declares at its top, or imports by name.
    fn declared(&self, file: &Rc<File>, name: &str) -> Option<Meaning<'a>> {
        // A nested class hides an import.
        if file.language.imports_members()
            && let Some(nested) = file.types(name).next()
        {
            return Some(Meaning::Own(Rc::clone(file), nested.name));
        }
        let imported = file.imports(name).next().map(|it| self.imported(file, it));
        imported.or_else(|| self.own(file, name))
    }

    fn own(&self, file: &Rc<File>, name: &str) -> Option<Meaning<'a>> {
        if let Some(declared) = file.types(name).find(|it| file.declares(it)) {
            return Some(Meaning::Own(Rc::clone(file), declared.name));
        }
        if let Some((place, _)) = file.functions(name).find(|it| it.1.owner.is_none()) {
            return Some(Meaning::Function(Rc::clone(file), place));
        }
        let is_global = |it: &&Variable| {
            it.owner.is_none()
                && it.scope.end >= file.tokens.len()
                && file.function_around(it.name).is_none()
        };
        file.variables(name)
            .find(is_global)
            .map(|it| self.value_of(file, it))
    }

    pub(super) fn imported(&self, file: &Rc<File>, import: &Import) -> Meaning<'a> {
        match import.member.as_str() {
            "" => Meaning::Module(import.module.clone()),
            member => (self.in_module(file, &import.module, member, Fit::Maybe))
                .unwrap_or_else(|| Meaning::Module(format!("{}.{member}", import.module))),
        }
    }

    pub(super) fn in_wildcards(&self, file: &Rc<File>, name: &str) -> Option<Meaning<'a>> {
        [Fit::Yes, Fit::Maybe].into_iter().find_map(|least| {
            file.imports("")
                .find_map(|it| self.in_module(file, &it.module, name, least))
        })
    }

    /// The application's own declaration wins over generated code that the module only may hold.
    pub(super) fn in_module(
        &self,
        from: &Rc<File>,
        module: &str,
        name: &str,
        least: Fit,
    ) -> Option<Meaning<'a>> {
        self.step(|| {
            if let Some(member) = self.in_class(from, module, name) {
                return Some(member);
            }
            // Rust imports an enum's variants by a path through the enum.
            if let Some((outer, owner)) = module.rsplit_once("::")
                && owner.starts_with(char::is_uppercase)
                && from.language.is_rust()
            {
                let Meaning::Generated(owner, _) = self.in_module(from, outer, owner, least)?
                else {
                    return None;
                };
                let (item, form) = self.schema(from).member(owner, name)?;
                return Some(Meaning::Generated(item, form));
            }
            let generated = self
                .schema(from)
                .in_module(module, name)
                .filter(|it| it.1 >= least);
            let own = || {
                let mut files = self.declaring(from, self.locate(from, module), name);
                files.find_map(|it| match it.language.shares_folder {
                    true => self.own(&it, name),
                    false if it.id == from.id => None,
                    false => self.declared(&it, name).or_else(|| {
                        let is_other = |import: &&Import| import.module != module;
                        let mut wildcards = it.imports("").filter(is_other);
                        wildcards
                            .find_map(|import| self.in_module(&it, &import.module, name, least))
                    }),
                })
            };
            match generated {
                Some(((item, form), Fit::Yes)) => Some(Meaning::Generated(item, form)),
                _ => own().or(generated.map(|((item, form), _)| Meaning::Generated(item, form))),
            }
        })
    }
}

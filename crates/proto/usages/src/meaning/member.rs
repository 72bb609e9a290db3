//! What follows a dot, and what a member gives when it is read or called.

use std::rc::Rc;

use proto_index::Item;

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::{Fit, Form};
use crate::outline::{Type, Value};
use crate::schema::{declaration, held};

/// Of more declarations of one type in a file, the rest are not read.
const MOST_PARTS: usize = 64;

/// TypeScript's types that have the fields of their argument.
const KEEP_FIELDS: [&str; 5] = ["Omit", "Partial", "Pick", "Readonly", "Required"];

/// A type as it is declared in one place.
type Part = (Rc<File>, usize);

fn is_anonymous(file: &File, name: usize) -> bool {
    !file.tokens.is_word(name) || matches!(file.tokens.text(name), "new" | "object" | "class")
}

/// As grpc-java's `newBlockingStub`.
pub(crate) fn is_stub_factory(name: &str) -> bool {
    name.starts_with("new") && name.ends_with("Stub")
}

/// The declarations in `file` of the type that `owner` names in its own file.
fn declarations<'f>(
    file: &'f File,
    (home, owner): (&'f File, usize),
) -> impl Iterator<Item = &'f Type> {
    file.types(home.tokens.text(owner))
        .filter(move |it| !is_anonymous(home, owner) || it.name == owner)
        .take(MOST_PARTS)
}

impl<'a> Resolver<'_, 'a> {
    /// What reading a field or calling a function gives.
    pub(crate) fn value(&self, meaning: Meaning<'a>) -> Meaning<'a> {
        let plain = |item: Option<Item<'a>>| {
            item.map_or(Meaning::Foreign, |it| Meaning::Generated(it, Form::Plain))
        };
        match meaning {
            Meaning::Generated(item @ (Item::Field(_) | Item::Method(_)), Form::Member) => {
                plain(held(item))
            }
            Meaning::Generated(item @ Item::Field(_), _) => plain(item.parent()),
            Meaning::Function(file, place) => {
                let (function, tokens) = (&file.outline.functions[place], &file.tokens);
                let result = self.step(|| {
                    if !function.result.is_empty() {
                        return Some(self.type_in(&file, function.result.clone()));
                    }
                    if let Some(result) = self.documented_result(&file, function) {
                        return Some(result);
                    }
                    if matches!(tokens.before(function.body.start, 1), "=" | "=>") {
                        return Some(self.expression(&file, function.body.clone()));
                    }
                    let returns = function
                        .body
                        .clone()
                        .filter(|at| tokens.text(*at) == "return");
                    let mut values = returns
                        .take(3)
                        .map(|at| self.expression(&file, at + 1..function.body.end));
                    values.find(Meaning::is_declared)
                });
                result.unwrap_or(Meaning::Unknown)
            }
            other => other,
        }
    }

    pub(crate) fn member(&self, file: &Rc<File>, of: Meaning<'a>, name: &str) -> Meaning<'a> {
        let is_transparent = file.language.transparent.contains(&name);
        match self.value(of) {
            Meaning::Generated(rpc @ Item::Method(method), form) => {
                let message = match form {
                    Form::ServerStream => declaration(&method.input().message),
                    _ => held(rpc),
                };
                message
                    .filter(|_| is_transparent)
                    .map_or(Meaning::Foreign, |it| Meaning::Generated(it, Form::Plain))
            }
            Meaning::Generated(item, form) => match self.schema(file).member(item, name) {
                Some((member, form)) => Meaning::Generated(member, form),
                None if matches!(item, Item::Service(_)) && is_stub_factory(name) => {
                    Meaning::Generated(item, Form::Client)
                }
                // A client's other methods set its options, and give a client again.
                None if is_transparent || matches!(item, Item::Service(_)) => {
                    Meaning::Generated(item, form)
                }
                None => Meaning::Unknown,
            },
            Meaning::Own(home, owner) => match self.own_member(&home, owner, name) {
                Some(member) => member,
                None if is_transparent => Meaning::Own(home, owner),
                None => Meaning::Foreign,
            },
            Meaning::Module(module) => (self.in_module(file, &module, name, Fit::Maybe))
                .unwrap_or_else(|| Meaning::Module(format!("{module}.{name}"))),
            Meaning::Undeclared(path) => match self.schema(file).in_module(&path, name) {
                Some(((item, form), Fit::Yes)) => Meaning::Generated(item, form),
                _ => Meaning::Undeclared(format!("{path}.{name}")),
            },
            other => self.loaded_service(file, name).unwrap_or(other),
        }
    }

    /// What proto-loader gives may be kept anywhere, so a service is known by its own name.
    fn loaded_service(&self, file: &File, name: &str) -> Option<Meaning<'a>> {
        let may_be = file.language.is_typescript() && name.starts_with(char::is_uppercase);
        let ((item, form), _) =
            may_be.then(|| self.schema(file).in_module("loadPackageDefinition", name))??;
        (matches!(item, Item::Service(_)) && item.name() == name)
            .then_some(Meaning::Generated(item, form))
    }

    /// A member of a class that holds only nested types, though a field may have the same name.
    pub(super) fn nested(&self, file: &Rc<File>, of: Meaning<'a>, name: &str) -> Meaning<'a> {
        let nested = match &of {
            Meaning::Generated(item, _) => self.schema(file).nested(*item, name),
            _ => None,
        };
        nested.map_or_else(
            || self.member(file, of, name),
            |(item, form)| Meaning::Generated(item, form),
        )
    }

    /// The type's own file, then the others of its folder that may declare `name`.
    fn files_with(
        &self,
        home: &Rc<File>,
        owner: usize,
        name: &str,
    ) -> impl Iterator<Item = Rc<File>> {
        let is_spread = home.language.shares_folder && !is_anonymous(home, owner);
        let others = is_spread.then_some(()).into_iter().flat_map(move |()| {
            self.declaring(home, self.modules.siblings(home.id), name)
                .filter(|it| it.id != home.id)
        });
        [Rc::clone(home)].into_iter().chain(others)
    }

    /// The file that declares the type itself. Go's methods may be in another.
    fn home(&self, file: &Rc<File>, owner: usize) -> Part {
        let name = file.tokens.text(owner);
        let mut files = self.files_with(file, owner, name);
        let found = files.find_map(|it| {
            let declared = declarations(&it, (file, owner)).next()?.name;
            Some((it, declared))
        });
        found.unwrap_or_else(|| (Rc::clone(file), owner))
    }

    pub(super) fn own_member(
        &self,
        file: &Rc<File>,
        owner: usize,
        name: &str,
    ) -> Option<Meaning<'a>> {
        self.step(|| {
            let (home, owner) = self.home(file, owner);
            let in_file = |file: Rc<File>| {
                let is_owner = |it: Option<usize>| {
                    it.is_some_and(|it| match is_anonymous(&home, owner) {
                        true => it == owner,
                        false => file.tokens.text(it) == home.tokens.text(owner),
                    })
                };
                let fields: Vec<_> = file
                    .variables(name)
                    .filter(|it| is_owner(it.owner))
                    .take(6)
                    .collect();
                let method = file.functions(name).find(|it| is_owner(it.1.owner));
                let method = method.map(|(place, _)| Meaning::Function(Rc::clone(&file), place));
                let mut values = fields.iter().map(|it| match &it.value {
                    // In C#'s `Status Status`, the type is not the member itself.
                    Value::Typed(span)
                        if file.language.is_csharp() && file.tokens.text(span.start) == name =>
                    {
                        self.type_beside(&file, name).unwrap_or(Meaning::Foreign)
                    }
                    _ => self.value_of(&file, it),
                });
                let value = values.find(|it| !it.is_unknown());
                value
                    .or(method)
                    .or((!fields.is_empty()).then_some(Meaning::Unknown))
            };
            self.files_with(&home, owner, name)
                .find_map(in_file)
                .or_else(|| self.inherited(&home, owner, name))
        })
    }

    /// The type that a name means outside any class.
    fn type_beside(&self, file: &Rc<File>, name: &str) -> Option<Meaning<'a>> {
        let mut siblings = self.declaring(file, self.modules.siblings(file.id), name);
        let own =
            siblings.find_map(|it| Some(Meaning::Own(Rc::clone(&it), it.types(name).next()?.name)));
        own.or_else(|| self.in_wildcards(file, name))
            .or_else(|| self.in_global_usings(file, name))
    }

    pub(crate) fn inherited(
        &self,
        file: &Rc<File>,
        owner: usize,
        name: &str,
    ) -> Option<Meaning<'a>> {
        // Go reaches an embedded type by its name, and Rust a newtype's content by its number.
        for declared in declarations(file, (file, owner)) {
            let place = name.parse().ok().filter(|_| declared.body.is_empty());
            let embedded = declared
                .bases
                .iter()
                .find(|it| file.tokens.before(it.end, 1) == name);
            if let Some(base) = place
                .and_then(|it: usize| declared.bases.get(it))
                .or(embedded)
            {
                return Some(self.type_in(file, base.clone()));
            }
        }
        self.bases(file, owner)
            .into_iter()
            .find_map(|base| match base {
                Meaning::Own(file, owner) => self.own_member(&file, owner, name),
                Meaning::Generated(item, _) => {
                    let (member, form) = self.schema(file).member(item, name)?;
                    Some(Meaning::Generated(member, form))
                }
                _ => None,
            })
    }

    fn bases(&self, file: &Rc<File>, owner: usize) -> Vec<Meaning<'a>> {
        // An `impl` block adds to a type that its file imports.
        let name = file.tokens.text(owner);
        let is_added_to = file.language.is_rust() && !file.types(name).any(|it| file.declares(it));
        let mut bases: Vec<_> = is_added_to
            .then(|| self.in_scope(file, name, owner))
            .flatten()
            .into_iter()
            .collect();
        for declared in declarations(file, (file, owner)) {
            bases.extend(declared.bases.iter().map(
                |base| match self.type_in(file, base.clone()) {
                    // `extends Cache<Memo>` makes no memo, but an alias of `Box<Memo>` is one.
                    Meaning::Generated(Item::Message(_), _)
                        if !declared.body.is_empty()
                            && !KEEP_FIELDS.contains(&file.tokens.text(base.start)) =>
                    {
                        self.head_of(file, base.clone())
                    }
                    whole => whole,
                },
            ));
        }
        bases
    }

    /// The services whose generated types a type of the application builds on.
    pub(crate) fn services_of(&self, file: &Rc<File>, owner: usize) -> Vec<(Item<'a>, Form)> {
        let services = self.step(|| {
            let (home, owner) = self.home(file, owner);
            let of_base = |base| match base {
                Meaning::Generated(service @ Item::Service(_), form) => vec![(service, form)],
                Meaning::Own(file, owner) => self.services_of(&file, owner),
                _ => Vec::new(),
            };
            Some(
                self.bases(&home, owner)
                    .into_iter()
                    .flat_map(of_base)
                    .collect(),
            )
        });
        services.unwrap_or_default()
    }

    pub(super) fn service_of(&self, file: &Rc<File>, owner: usize) -> Option<(Item<'a>, Form)> {
        self.services_of(file, owner)
            .into_iter()
            .find(|it| it.1 != Form::Client)
    }
}

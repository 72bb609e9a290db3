//! Where an extension, a field or an enum value is named in an option.

use memchr::memmem::Finder;
use proto_syntax::{File, NamePart, OptionSetting, Value};

use super::{Reference, Role};
use crate::Index;
use crate::resolver::Resolver;
use crate::schema::options::settings::sets;
use crate::schema::{Item, SchemaFile, Shape, Type, options};
use crate::scope::Wanted;

pub(super) fn uses<'a>(index: &'a Index, target: Item<'a>) -> Vec<Reference<'a>> {
    let name = &target.name();
    let finder = &Finder::new(name.as_bytes());
    index.in_every_file(|file| {
        let is_candidate =
            file.is_listed() && finder.find(file.syntax().source().as_bytes()).is_some();
        is_candidate
            .then(|| uses_in(file, target, name))
            .into_iter()
            .flatten()
    })
}

fn uses_in<'a>(file: SchemaFile<'a>, target: Item<'a>, name: &str) -> Vec<Reference<'a>> {
    let syntax = file.syntax();
    let mut resolver = Resolver::new(file);
    let mut found = Vec::new();
    for user in [Item::File(file)].into_iter().chain(file.items()) {
        let is_use = |setting: &&'a OptionSetting| match (&*setting.name, user) {
            _ if !setting
                .name
                .iter()
                .any(|part| is_called(syntax, *part, name))
                && !mentions(syntax, &setting.value, name) =>
            {
                false
            }
            // By far the commonest case, and one that needs no look at the value.
            ([NamePart::Extension(written), ..], _)
                if resolver
                    .resolve(user.site_of(setting).scope, *written, Wanted::Option)
                    .is_some_and(|it| it.id() == target.id()) =>
            {
                true
            }
            (_, Item::Field(field)) if sets(syntax, setting, "default") => {
                match (field.shape(), target) {
                    (Shape::Plain(Type::Enum(held)), Item::Value(value)) => {
                        Item::Enum(held).id() == Item::Enum(value.parent).id()
                    }
                    _ => false,
                }
            }
            _ => options::names(user, setting, target),
        };
        if let Some(setting) = user.sites().flat_map(|site| site.settings).find(is_use) {
            found.push(Reference {
                user,
                role: Role::Option,
                offset: setting.name[0].span().start,
            });
        }
    }
    found
}

fn is_called(file: &File, part: NamePart, name: &str) -> bool {
    match part {
        NamePart::Field(span) => file.text(span) == name,
        NamePart::Extension(written) => file.text(written.0).ends_with(name),
    }
}

fn mentions(file: &File, value: &Value, name: &str) -> bool {
    match value {
        Value::Word { word, .. } => file.text(*word) == name,
        Value::List(items) => items.iter().any(|item| mentions(file, item, name)),
        Value::Message(entries) => entries
            .iter()
            .any(|(part, value)| is_called(file, *part, name) || mentions(file, value, name)),
        _ => false,
    }
}

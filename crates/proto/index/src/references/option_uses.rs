//! Where an extension, a field or an enum value is named in an option.

use memchr::memmem::Finder;
use proto_syntax::{File, NamePart, OptionSetting, Span, Value};

use super::{Reference, Role};
use crate::Index;
use crate::resolver::Resolver;
use crate::schema::options::settings::sets;
use crate::schema::options::{self, Site};
use crate::schema::{Field, Item, SchemaFile, Shape, Type};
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
    let mut mention = |user: Item<'a>, site: Site<'a>, setting: &'a OptionSetting| {
        if !(setting.name.iter()).any(|part| is_called(syntax, *part, name))
            && !mentions(syntax, &setting.value, name)
        {
            return None;
        }
        // By far the commonest case, and one that needs no look at the value.
        if let NamePart::Extension(written) = setting.name[0]
            && (resolver.resolve(site.scope, written, Wanted::Option))
                .is_some_and(|it| it.id() == target.id())
        {
            return Some(written.0);
        }
        match user {
            Item::Field(field) if sets(syntax, setting, "default") => {
                default_mention(field, &setting.value, target)
            }
            _ => options::mention(site, setting, target),
        }
    };
    let users = [Item::File(file)].into_iter().chain(file.items());
    let references = users.filter_map(|user| {
        let span = (user.sites())
            .find_map(|site| site.settings.iter().find_map(|it| mention(user, site, it)))?;
        Some(Reference {
            user,
            role: Role::Option,
            span,
        })
    });
    references.collect()
}

fn default_mention(field: Field, default: &Value, target: Item) -> Option<Span> {
    let (Shape::Plain(Type::Enum(held)), Value::Word { word, .. }) = (field.shape(), default)
    else {
        return None;
    };
    let value = held.value_named(field.file.syntax().text(*word))?;
    (Item::Value(value).id() == target.id()).then_some(*word)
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

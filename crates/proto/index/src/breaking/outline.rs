//! What one version of a file declares, as its descriptor would list it.

use std::borrow::Cow;

use foldhash::HashMap;
use proto_syntax::FieldType;

use super::damage::Damage;
use super::member::Body;
use crate::schema::{Enum, Field, Item, ItemKind, SchemaFile, Service};
use crate::scope::enclosing_scopes;

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Message(Body<'a>),
    Enum(Enum<'a>),
    Service(Service<'a>),
    Extension(Field<'a>),
}

impl<'a> Definition<'a> {
    pub(super) fn item(self) -> Item<'a> {
        match self {
            Definition::Message(body) => body.item(),
            Definition::Enum(enumeration) => Item::Enum(enumeration),
            Definition::Service(service) => Item::Service(service),
            Definition::Extension(field) => Item::Field(field),
        }
    }

    pub(super) fn kind(self) -> ItemKind {
        match self {
            Definition::Message(_) => ItemKind::Message,
            other => other.item().kind(),
        }
    }

    /// What a sentence calls it.
    pub(super) fn noun(self) -> String {
        match self {
            Definition::Message(Body::Entry(_)) => {
                format!("map's entry type {}", self.local_name())
            }
            _ => self.kind().word().to_owned(),
        }
    }

    pub(super) fn full_name(self) -> Cow<'a, str> {
        match self {
            Definition::Message(Body::Entry(map)) => map.map_entry_name().into(),
            other => other.item().full_name(),
        }
    }

    /// Without the package.
    pub(super) fn local_name(self) -> String {
        let package = self.item().file().package();
        (self.full_name()[package.len()..].trim_start_matches('.')).to_owned()
    }

    pub(super) fn identity(self) -> Identity {
        match self {
            Definition::Extension(field) => {
                let extendee = field.extendee().map(|it| it.name().to_owned());
                Identity::Extension(extendee.unwrap_or_default(), field.number())
            }
            other => Identity::Named(other.kind().word(), other.full_name().into_owned()),
        }
    }
}

/// What makes a definition the same one to a peer, in whichever file it stands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Named(&'static str, String),
    /// The message that it extends, and its number.
    Extension(String, i32),
}

/// The earlier and the current version of a file, of which one may not exist.
pub(super) type Outlines<'a> = [Option<Outline<'a>>; 2];

pub(super) struct Outline<'a> {
    pub(super) file: SchemaFile<'a>,
    pub(super) damage: Damage,
    pub(super) definitions: Vec<(Identity, Definition<'a>)>,
    by_identity: HashMap<Identity, Definition<'a>>,
    by_local_name: HashMap<String, Definition<'a>>,
}

impl<'a> Outline<'a> {
    /// `other` is the file's other version.
    pub(super) fn new(file: SchemaFile<'a>, other: Option<SchemaFile>) -> Outline<'a> {
        let definitions: Vec<_> = definitions(file)
            .map(|definition| (definition.identity(), definition))
            .collect();
        // Of two with one name, the first wins.
        let backwards = definitions.iter().rev();
        Outline {
            file,
            damage: Damage::of(file, other),
            by_identity: backwards.clone().cloned().collect(),
            by_local_name: backwards.map(|(_, it)| (it.local_name(), *it)).collect(),
            definitions,
        }
    }

    pub(super) fn find(&self, identity: &Identity) -> Option<Definition<'a>> {
        self.by_identity.get(identity).copied()
    }

    pub(super) fn named(&self, kind: ItemKind, local_name: &str) -> Option<Definition<'a>> {
        let found = self.by_local_name.get(local_name);
        found.copied().filter(|it| it.kind() == kind)
    }

    /// What is left around the place of a deleted definition, unless a syntax error spoils it.
    pub(super) fn holder_of(&self, local_name: &str) -> Option<Item<'a>> {
        let mut scopes = enclosing_scopes(local_name).skip(1);
        match scopes.find_map(|scope| self.named(ItemKind::Message, scope)) {
            Some(holder) => Some(holder.item()).filter(|it| !self.damage.covers(*it)),
            None => self.damage.is_none().then_some(Item::File(self.file)),
        }
    }
}

pub(super) fn definitions(file: SchemaFile<'_>) -> impl Iterator<Item = Definition<'_>> {
    file.items().filter_map(definition)
}

fn definition(item: Item<'_>) -> Option<Definition<'_>> {
    Some(match item {
        Item::Message(message) => Definition::Message(Body::Declared(message)),
        Item::Enum(enumeration) => Definition::Enum(enumeration),
        Item::Service(service) => Definition::Service(service),
        Item::Field(field) if field.is_extension() => Definition::Extension(field),
        Item::Field(field) if matches!(field.syntax.field_type, FieldType::Map { .. }) => {
            Definition::Message(Body::Entry(field))
        }
        _ => return None,
    })
}

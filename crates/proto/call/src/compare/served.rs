//! The declarations in a server's descriptors, by full name.

use std::collections::BTreeMap;

use proto_index::ItemKind;

use super::descriptor::{
    CLOSED, DELIMITED, EXPANDED, Enum, Field, File, IMPLICIT, LABEL_REPEATED, LABEL_REQUIRED,
    LEGACY_REQUIRED, MessageType, Method, Service, UTF8_NONE,
};
use super::member::{FieldForm, Member, map_type};

#[derive(Clone, Copy)]
enum Descriptor<'a> {
    Service(&'a Service),
    Message(&'a MessageType),
    Enum(&'a Enum),
}

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub(super) file: &'a File,
    descriptor: Descriptor<'a>,
}

/// A field or an extension, with where it is written.
#[derive(Clone)]
struct Placed<'a> {
    file: &'a File,
    scope: String,
    field: &'a Field,
}

#[derive(Default)]
pub(super) struct Served<'a> {
    pub(super) symbols: BTreeMap<String, Symbol<'a>>,
    /// By the message that they extend.
    extensions: BTreeMap<String, Vec<Placed<'a>>>,
}

pub(super) fn qualified(scope: &str, name: &str) -> String {
    match scope {
        "" => name.to_owned(),
        _ => format!("{scope}.{name}"),
    }
}

impl Symbol<'_> {
    pub(super) fn kind(self) -> ItemKind {
        match self.descriptor {
            Descriptor::Service(_) => ItemKind::Service,
            Descriptor::Message(_) => ItemKind::Message,
            Descriptor::Enum(_) => ItemKind::Enum,
        }
    }

    pub(super) fn is_closed_enum(self) -> bool {
        matches!(self.descriptor, Descriptor::Enum(it)
            if self.file.feature(it.options.features, |it| it.enum_type) == CLOSED)
    }

    pub(super) fn is_map_entry(self) -> bool {
        matches!(self.descriptor, Descriptor::Message(it) if it.options.map_entry)
    }

    pub(super) fn takes_extension_fields(self) -> bool {
        matches!(self.descriptor, Descriptor::Message(it) if it.takes_extension_fields())
    }
}

impl<'a> Served<'a> {
    pub(super) fn new(files: impl Iterator<Item = &'a File>) -> Served<'a> {
        let (mut served, mut extensions) = (Served::default(), Vec::new());
        for file in files {
            for service in &file.service {
                let descriptor = Descriptor::Service(service);
                let name = qualified(&file.package, &service.name);
                served.symbols.insert(name, Symbol { file, descriptor });
            }
            served.add(file, &file.package, &file.message_type, &file.enum_type);
            extensions.extend(placed(file, &file.package, &file.extension));
        }
        for (name, symbol) in &served.symbols {
            if let Descriptor::Message(message) = symbol.descriptor {
                extensions.extend(placed(symbol.file, name, &message.extension));
            }
        }
        for it in extensions {
            let extendee = served.resolve(&it.scope, &it.field.extendee);
            served.extensions.entry(extendee).or_default().push(it);
        }
        served
    }

    /// prost refuses a descriptor that nests deeper than 100, which bounds the recursion.
    fn add(&mut self, file: &'a File, scope: &str, messages: &'a [MessageType], enums: &'a [Enum]) {
        for it in enums {
            let (name, descriptor) = (qualified(scope, &it.name), Descriptor::Enum(it));
            self.symbols.insert(name, Symbol { file, descriptor });
        }
        for it in messages {
            let (name, descriptor) = (qualified(scope, &it.name), Descriptor::Message(it));
            self.add(file, &name, &it.nested_type, &it.enum_type);
            self.symbols.insert(name, Symbol { file, descriptor });
        }
    }

    /// The full name of a type. Descriptors that protoc did not make may hold relative names.
    pub(super) fn resolve(&self, scope: &str, name: &str) -> String {
        if let Some(full_name) = name.strip_prefix('.') {
            return full_name.to_owned();
        }
        let scopes = std::iter::successors(Some(scope), |it| Some(it.rsplit_once('.')?.0));
        let mut candidates = scopes.map(|scope| qualified(scope, name));
        let found = candidates.find(|it| self.symbols.contains_key(it));
        found.unwrap_or_else(|| name.to_owned())
    }

    /// Those of a message, and then its extensions.
    fn fields(&self, name: &str, file: &'a File, message: &'a MessageType) -> Vec<Placed<'a>> {
        let extensions = self.extensions.get(name);
        let extensions = extensions.filter(|_| message.takes_extension_fields());
        let extensions = extensions.into_iter().flatten().cloned();
        (placed(file, name, &message.field).chain(extensions)).collect()
    }

    /// The full names of the types that a symbol's members have.
    pub(super) fn types_in(&self, name: &str, symbol: Symbol<'a>) -> Vec<String> {
        match symbol.descriptor {
            Descriptor::Service(it) => (it.method.iter())
                .flat_map(|it| [&it.input_type, &it.output_type])
                .map(|it| self.resolve(name, it))
                .collect(),
            Descriptor::Message(message) => (self.fields(name, symbol.file, message).iter())
                .filter(|it| !it.field.type_name.is_empty())
                .map(|it| self.resolve(&it.scope, &it.field.type_name))
                .collect(),
            Descriptor::Enum(_) => Vec::new(),
        }
    }

    /// `is_declared` says whether the project's files have a type.
    pub(super) fn members(
        &self,
        name: &str,
        symbol: Symbol<'a>,
        is_declared: &dyn Fn(&str) -> bool,
    ) -> Vec<Member> {
        match symbol.descriptor {
            Descriptor::Service(it) => it.method.iter().map(|it| self.method(name, it)).collect(),
            Descriptor::Message(message) => (self.fields(name, symbol.file, message).iter())
                .map(|it| self.field(message, it, is_declared))
                .collect(),
            Descriptor::Enum(it) => (it.value.iter())
                .map(|it| Member::value(&it.name, it.number))
                .collect(),
        }
    }

    fn method(&self, scope: &str, it: &Method) -> Member {
        let [input, output] = [&it.input_type, &it.output_type].map(|it| self.resolve(scope, it));
        let sides = [
            (&*input, it.client_streaming),
            (&*output, it.server_streaming),
        ];
        Member::method(&it.name, sides)
    }

    fn field(
        &self,
        message: &MessageType,
        Placed { file, scope, field }: &Placed,
        is_declared: &dyn Fn(&str) -> bool,
    ) -> Member {
        let type_name = self.type_name(scope, field);
        let entry = self.symbols.get(&type_name).filter(|it| it.is_map_entry());
        let map = entry.and_then(|entry| match entry.descriptor {
            Descriptor::Message(MessageType { field, .. }) if field.len() == 2 => {
                let [key, value] = [0, 1].map(|at| self.type_name(&type_name, &field[at]));
                Some(map_type(&key, &value))
            }
            _ => None,
        });
        let oneof = field.oneof_index.filter(|_| !field.proto3_optional);
        let oneof = oneof.and_then(|at| message.oneof_decl.get(at as usize));
        let feature = |which| file.feature(field.options.features, which);
        let presence = feature(|it| it.field_presence);
        let is_extension = !field.extendee.is_empty();
        let has_presence = field.proto3_optional || is_extension || presence != IMPLICIT;
        // The files cannot say what depends on the kind of a type that they lack.
        let kind = match field.type_name.is_empty() || is_declared(&type_name) {
            true => field.kind(),
            false => "",
        };
        let is_plain = !matches!(kind, "" | "message" | "group");
        let is_packed = || feature(|it| it.repeated_field_encoding) != EXPANDED;
        let name = match is_extension {
            true => format!("[{}]", qualified(scope, &field.name)),
            false => field.name.clone(),
        };
        Member::field(FieldForm {
            label: match field.label {
                _ if map.is_some() => "",
                LABEL_REPEATED => "repeated",
                label if label == LABEL_REQUIRED || presence == LEGACY_REQUIRED => "required",
                _ if has_presence && is_plain && oneof.is_none() => "optional",
                _ => "",
            },
            is_group: kind == "group"
                || kind == "message" && feature(|it| it.message_encoding) == DELIMITED,
            is_packed: is_plain.then(|| field.options.packed.unwrap_or_else(is_packed)),
            verifies_utf8: feature(|it| it.utf8_validation) != UTF8_NONE,
            type_name: map.unwrap_or(type_name),
            name: &name,
            number: field.number,
            json_name: field.json_name.as_deref().filter(|_| !is_extension),
            default: field.default_value.as_deref(),
            oneof: oneof.map(|it| &*it.name),
        })
    }

    fn type_name(&self, scope: &str, field: &Field) -> String {
        match field.type_name.as_str() {
            "" => field.kind().to_owned(),
            name => self.resolve(scope, name),
        }
    }
}

fn placed<'a>(
    file: &'a File,
    scope: &str,
    fields: &'a [Field],
) -> impl Iterator<Item = Placed<'a>> {
    fields.iter().map(move |field| Placed {
        file,
        scope: scope.to_owned(),
        field,
    })
}

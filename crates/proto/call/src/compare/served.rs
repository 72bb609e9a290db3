//! The declarations in a server's descriptors, by full name.

use std::collections::BTreeMap;

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    MethodDescriptorProto, ServiceDescriptorProto,
};
use proto_index::ItemKind;

use super::member::{FieldForm, Member, map_type};

#[derive(Clone, Copy)]
enum Descriptor<'a> {
    Service(&'a ServiceDescriptorProto),
    Message(&'a DescriptorProto),
    Enum(&'a EnumDescriptorProto),
}

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub(super) file: &'a FileDescriptorProto,
    descriptor: Descriptor<'a>,
}

#[derive(Default)]
pub(super) struct Served<'a> {
    pub(super) symbols: BTreeMap<String, Symbol<'a>>,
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

    pub(super) fn has_features(self) -> bool {
        self.file.syntax() == "editions"
    }

    pub(super) fn is_map_entry(self) -> bool {
        matches!(self.descriptor, Descriptor::Message(message)
            if message.options.as_ref().is_some_and(|it| it.map_entry()))
    }
}

impl<'a> Served<'a> {
    pub(super) fn new(files: impl Iterator<Item = &'a FileDescriptorProto>) -> Served<'a> {
        let mut served = Served::default();
        for file in files {
            for service in &file.service {
                let descriptor = Descriptor::Service(service);
                let name = qualified(file.package(), service.name());
                served.symbols.insert(name, Symbol { file, descriptor });
            }
            served.add(file, file.package(), &file.message_type, &file.enum_type);
        }
        served
    }

    /// prost refuses a descriptor that nests deeper than 100, which bounds the recursion.
    fn add(
        &mut self,
        file: &'a FileDescriptorProto,
        scope: &str,
        messages: &'a [DescriptorProto],
        enums: &'a [EnumDescriptorProto],
    ) {
        for it in enums {
            let (name, descriptor) = (qualified(scope, it.name()), Descriptor::Enum(it));
            self.symbols.insert(name, Symbol { file, descriptor });
        }
        for it in messages {
            let (name, descriptor) = (qualified(scope, it.name()), Descriptor::Message(it));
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

    /// The full names of the types that a symbol's members have.
    pub(super) fn types_in(&self, name: &str, symbol: Symbol) -> Vec<String> {
        let written: Vec<_> = match symbol.descriptor {
            Descriptor::Service(it) => (it.method.iter())
                .flat_map(|it| [it.input_type(), it.output_type()])
                .collect(),
            Descriptor::Message(it) => it.field.iter().map(|it| it.type_name()).collect(),
            Descriptor::Enum(_) => Vec::new(),
        };
        let named = written.into_iter().filter(|it| !it.is_empty());
        named.map(|it| self.resolve(name, it)).collect()
    }

    pub(super) fn members(&self, name: &str, symbol: Symbol) -> Vec<Member> {
        match symbol.descriptor {
            Descriptor::Service(it) => it.method.iter().map(|it| self.method(name, it)).collect(),
            Descriptor::Message(message) => (message.field.iter())
                .map(|it| self.field(name, symbol, message, it))
                .collect(),
            Descriptor::Enum(it) => (it.value.iter())
                .map(|it| Member::value(it.name(), it.number()))
                .collect(),
        }
    }

    fn method(&self, scope: &str, it: &MethodDescriptorProto) -> Member {
        let [input, output] = [it.input_type(), it.output_type()].map(|it| self.resolve(scope, it));
        let sides = [
            (&*input, it.client_streaming()),
            (&*output, it.server_streaming()),
        ];
        Member::method(it.name(), sides)
    }

    fn field(
        &self,
        scope: &str,
        owner: Symbol,
        message: &DescriptorProto,
        field: &FieldDescriptorProto,
    ) -> Member {
        let type_name = self.type_name(scope, field);
        let entry = self.symbols.get(&type_name).filter(|it| it.is_map_entry());
        let map = entry.and_then(|entry| match entry.descriptor {
            Descriptor::Message(DescriptorProto { field, .. }) if field.len() == 2 => {
                let [key, value] = [0, 1].map(|at| self.type_name(&type_name, &field[at]));
                Some(map_type(&key, &value))
            }
            _ => None,
        });
        let oneof = field.oneof_index.filter(|_| !field.proto3_optional());
        let oneof = oneof.and_then(|at| message.oneof_decl.get(at as usize));
        let is_message = matches!(field.r#type(), Type::Message | Type::Group);
        let has_presence = field.proto3_optional() || owner.file.syntax() != "proto3";
        let form = FieldForm {
            label: match field.label() {
                _ if map.is_some() => "",
                Label::Repeated => "repeated",
                Label::Required => "required",
                Label::Optional if has_presence && !is_message && oneof.is_none() => "optional",
                Label::Optional => "",
            },
            is_group: field.r#type() == Type::Group,
            type_name: map.unwrap_or(type_name),
            name: field.name(),
            number: field.number(),
            json_name: field.json_name.as_deref(),
            oneof: oneof.map(|it| it.name()),
        };
        Member::field(form, owner.has_features())
    }

    fn type_name(&self, scope: &str, field: &FieldDescriptorProto) -> String {
        match field.type_name() {
            "" => field.r#type().as_str_name()["TYPE_".len()..].to_ascii_lowercase(),
            name => self.resolve(scope, name),
        }
    }
}

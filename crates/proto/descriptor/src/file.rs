//! The descriptors of a file and its services.

use proto_index::{Enum, Field, Item, Message, Resolver, SchemaFile, Service, Site};
use proto_syntax::{Edition, ImportKind};

use crate::numbers::{NAME, file, method, service, set};
use crate::options::{FieldOptions, OptionPaths};
use crate::selection::Member;
use crate::source_info::{self, Token};
use crate::wire::Wire;

/// Encodes one file, which has no errors.
pub(crate) struct Encoder<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) wire: Wire,
    pub(crate) resolver: Resolver<'a>,
    pub(crate) option_paths: OptionPaths,
    pub(crate) field_options: Option<FieldOptions<'a>>,
}

/// What is declared directly in a file or a message, in source order.
#[derive(Clone, Default)]
pub(crate) struct Scope<'a> {
    pub(crate) messages: Vec<Message<'a>>,
    pub(crate) enums: Vec<Enum<'a>>,
    pub(crate) extensions: Vec<Field<'a>>,
}

impl<'a> Encoder<'a> {
    /// The file as one field of a `FileDescriptorSet`.
    pub(crate) fn encode(Member { file, name }: Member<'a>, has_source_info: bool) -> Vec<u8> {
        let capacity = file.syntax().source().len() << usize::from(has_source_info);
        let mut encoder = Encoder {
            file,
            wire: Wire(Vec::with_capacity(capacity)),
            resolver: Resolver::new(file),
            option_paths: OptionPaths::default(),
            field_options: FieldOptions::new(file.syntax()),
        };
        // Reading the tokens first brings the source into the cache, for the names that follow.
        let tokens = has_source_info.then(|| source_info::tokens(file));
        encoder.named(set::FILE, name, |encoder| encoder.file(tokens));
        encoder.wire.0
    }

    pub(crate) fn nested(&mut self, number: u32, content: impl FnOnce(&mut Self)) {
        let open = self.wire.open(number);
        content(self);
        self.wire.close(open);
    }

    pub(crate) fn named(&mut self, number: u32, name: &str, rest: impl FnOnce(&mut Self)) {
        self.nested(number, |encoder| {
            encoder.wire.bytes(NAME, name);
            rest(encoder);
        });
    }

    fn file(&mut self, tokens: Option<Vec<Token>>) {
        let own = self.file;
        let imports = || own.imports().filter(|it| it.kind != ImportKind::Option);
        if !own.package().is_empty() {
            self.wire.bytes(file::PACKAGE, own.package());
        }
        for import in imports() {
            self.wire.bytes(file::DEPENDENCY, import.name);
        }
        self.declarations();
        self.options(file::OPTIONS, Site::of(Item::File(own)));
        if let Some(tokens) = tokens {
            self.nested(file::SOURCE_CODE_INFO, |encoder| {
                source_info::write(
                    own.syntax(),
                    tokens,
                    &encoder.option_paths,
                    &mut encoder.wire,
                );
            });
        }
        for (number, kind) in [
            (file::PUBLIC_DEPENDENCY, ImportKind::Public),
            (file::WEAK_DEPENDENCY, ImportKind::Weak),
        ] {
            for (position, _) in (0..).zip(imports()).filter(|(_, it)| it.kind == kind) {
                self.wire.integer(number, position);
            }
        }
        self.edition();
        for import in own.imports().filter(|it| it.kind == ImportKind::Option) {
            self.wire.bytes(file::OPTION_DEPENDENCY, import.name);
        }
    }

    fn declarations(&mut self) {
        let count = self.file.syntax().tree().messages.len();
        // Those of the messages by their ids, and then that of the file.
        let mut scopes = vec![Scope::default(); count + 1];
        let mut services = Vec::new();
        for item in self.file.symbols() {
            let scope = match item.parent() {
                Some(Item::Message(parent)) => &mut scopes[parent.id() as usize],
                _ => &mut scopes[count],
            };
            match item {
                Item::Message(message) => scope.messages.push(message),
                Item::Enum(enumeration) => scope.enums.push(enumeration),
                Item::Field(extension) => scope.extensions.push(extension),
                Item::Service(service) => services.push(service),
                Item::File(_) | Item::Value(_) | Item::Method(_) => {}
            }
        }
        for &message in &scopes[count].messages {
            self.message(file::MESSAGE_TYPE, message, &scopes);
        }
        for &enumeration in &scopes[count].enums {
            self.enumeration(file::ENUM_TYPE, enumeration);
        }
        for service in services {
            let name = Item::Service(service).name();
            self.named(file::SERVICE, &name, |encoder| encoder.service(service));
        }
        for &extension in &scopes[count].extensions {
            self.field(file::EXTENSION, extension, None);
        }
    }

    fn edition(&mut self) {
        let number = match self.file.syntax().tree().edition {
            Edition::Proto2 => return,
            Edition::Proto3 => return self.wire.bytes(file::SYNTAX, "proto3"),
            Edition::Edition2023 => 1000,
            Edition::Edition2024 => 1001,
            Edition::Unstable => 9999,
            Edition::Later => unreachable!("the set refuses such a file"),
        };
        self.wire.bytes(file::SYNTAX, "editions");
        self.wire.integer(file::EDITION, number);
    }

    fn service(&mut self, own: Service<'a>) {
        for rpc in own.methods() {
            self.named(service::METHOD, rpc.name(), |encoder| {
                let (input, output) = (rpc.input(), rpc.output());
                let site = Site::of(Item::Method(rpc));
                (encoder.wire).type_name(method::INPUT_TYPE, input.message.name());
                (encoder.wire).type_name(method::OUTPUT_TYPE, output.message.name());
                // protoc gives every method with a body its options, even if there are none.
                if rpc.syntax().has_body() && site.settings.is_empty() {
                    encoder.wire.bytes(method::OPTIONS, "");
                }
                encoder.options(method::OPTIONS, site);
                encoder.wire.flag(method::CLIENT_STREAMING, input.streaming);
                (encoder.wire).flag(method::SERVER_STREAMING, output.streaming);
            });
        }
        self.options(service::OPTIONS, Site::of(Item::Service(own)));
    }
}

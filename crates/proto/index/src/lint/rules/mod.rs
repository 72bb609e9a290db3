//! The rules, by what they look at.
//!
//! A rename is never offered as a fix. It changes generated code, and often the JSON form or an
//! RPC's path, so the message gives the name and leaves the choice to the author.

pub(super) mod agreement;
pub(super) mod comments;
pub(super) mod enums;
pub(super) mod fields;
pub(super) mod header;
pub(super) mod imports;
pub(super) mod names;
pub(super) mod protovalidate;
pub(super) mod services;
pub(super) mod unique_payloads;
pub(super) mod unused_imports;

use crate::schema::options::Entry;
use crate::schema::options::settings::Settings;
use crate::schema::{Enum, Field, Item, Method, SchemaFile};

/// Extensions are among them.
fn fields_of(file: SchemaFile<'_>) -> impl Iterator<Item = Field<'_>> {
    file.symbols().flat_map(|item| {
        let (fields, extension) = match item {
            Item::Message(message) => (Some(message.fields()), None),
            Item::Field(extension) => (None, Some(extension)),
            _ => (None, None),
        };
        fields.into_iter().flatten().chain(extension)
    })
}

fn enums_of(file: SchemaFile<'_>) -> impl Iterator<Item = Enum<'_>> {
    file.symbols().filter_map(|item| match item {
        Item::Enum(enumeration) => Some(enumeration),
        _ => None,
    })
}

fn methods_of(file: SchemaFile<'_>) -> impl Iterator<Item = Method<'_>> {
    let services = file.symbols().filter_map(|item| match item {
        Item::Service(service) => Some(service),
        _ => None,
    });
    services.flat_map(|service| service.methods())
}

/// An option of `descriptor.proto`. The item's other options are not read.
fn standard_option<'a>(item: Item<'a>, name: &str) -> Option<Entry<'a>> {
    let setting = Settings::of(item).get(name)?;
    let options = item.read_options(std::slice::from_ref(setting));
    options.entry(name).cloned()
}

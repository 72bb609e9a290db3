//! Rust, as prost and tonic name things.

mod bindings;
mod outline;

use heck::{ToSnakeCase, ToUpperCamelCase};
use memchr::memmem;
use proto_index::{Item, SchemaFile};

use super::{Fit, Form, Language, Name};
use crate::lexer::{Quote, Syntax};
use crate::naming::{is_version, oneofs, parts};

pub(super) static RUST: Language = Language {
    extensions: &["rs"],
    syntax: Syntax {
        comment: "//",
        comments_nest: true,
        quotes: &[Quote {
            is_multiline: true,
            ..Quote::plain("\"")
        }],
        literal,
    },
    generated: &[".tonic.rs", ".serde.rs", ".pb.rs"],
    is_test: |name| {
        matches!(name, "tests.rs" | "test.rs")
            || name.ends_with("_test.rs")
            || name.ends_with("_tests.rs")
    },
    outline: outline::outline,
    names,
    holds,
    this: &["self", "Self"],
    transparent: &[
        "as_deref",
        "as_mut",
        "as_ref",
        "as_slice",
        "await",
        "borrow",
        "borrow_mut",
        "clone",
        "cloned",
        "collect",
        "context",
        "copied",
        "decode",
        "default",
        "drain",
        "expect",
        "filter",
        "find",
        "first",
        "flatten",
        "get",
        "get_mut",
        "get_ref",
        "into_inner",
        "into_iter",
        "into_request",
        "iter",
        "iter_mut",
        "last",
        "lock",
        "map_err",
        "message",
        "new",
        "next",
        "ok",
        "Ok",
        "ok_or",
        "ok_or_else",
        "peekable",
        "pop",
        "read",
        "recv",
        "remove",
        "rev",
        "Some",
        "take",
        "to_owned",
        "to_vec",
        "try_from",
        "try_next",
        "unwrap",
        "unwrap_or",
        "unwrap_or_default",
        "unwrap_or_else",
        "values",
        "values_mut",
        "with_context",
        "write",
    ],
    initializers: &[":"],
    shares_folder: false,
    is_structural: false,
};

/// A raw string, a character or a lifetime.
fn literal(text: &[u8], at: usize, _: &str) -> Option<usize> {
    let rest = &text[at..];
    match rest {
        [b'\'', b'\\', _, tail @ ..] => {
            Some(at + 4 + tail.iter().take(10).position(|it| *it == b'\'')?)
        }
        [b'\'', _, b'\'', ..] => Some(at + 3),
        [b'\'', tail @ ..] => {
            let length = tail
                .iter()
                .take_while(|it| crate::lexer::is_letter(**it))
                .count();
            Some(at + 1 + length + usize::from(tail.get(length) == Some(&b'\'')))
        }
        [b'r', tail @ ..] | [b'b' | b'c', b'r', tail @ ..] => {
            let hashes = tail.iter().take_while(|it| **it == b'#').count();
            let body = tail[hashes..].strip_prefix(b"\"")?;
            let close = [b"\"", &tail[..hashes]].concat();
            Some(
                memmem::find(body, &close)
                    .map_or(text.len(), |it| text.len() - body.len() + it + close.len()),
            )
        }
        _ => None,
    }
}

fn names(item: Item) -> Vec<Name> {
    let name = item.name();
    let camel = name.to_upper_camel_case();
    match item {
        Item::Service(_) => [
            Form::Client.spelled(&camel, &["{}Client"]),
            Form::Server.spelled(&camel, &["{}", "{}Server"]),
        ]
        .into_iter()
        .flatten()
        .collect(),
        Item::Method(_) => vec![Form::Member.of(name.to_snake_case())],
        Item::Message(message) => {
            let oneofs =
                oneofs(message).flat_map(|it| [it.to_snake_case(), it.to_upper_camel_case()]);
            [Form::Plain.of(camel)]
                .into_iter()
                .chain(oneofs.map(|it| Form::Oneof.of(it)))
                .collect()
        }
        Item::Enum(_) => vec![Form::Plain.of(camel)],
        Item::Value(_) => {
            // prost drops the enum's name from the start of a value's, if a word is left.
            let prefix = item
                .parent()
                .map(|it| it.name().to_upper_camel_case())
                .unwrap_or_default();
            let short = camel
                .strip_prefix(&prefix)
                .filter(|it| it.starts_with(char::is_uppercase));
            Form::Member
                .spelled(short.unwrap_or(&camel), &["{}"])
                .into_iter()
                .chain(short.map(|_| Form::Member.of(&camel)))
                .collect()
        }
        Item::Field(field) => {
            let snake = name.to_snake_case();
            let own = match field.oneof() {
                Some(_) => vec![Form::Member.of(camel)],
                None => Form::Setter.spelled(&snake, &["set_{}", "push_{}"]),
            };
            own.into_iter().chain([Form::Member.of(snake)]).collect()
        }
        Item::File(_) => Vec::new(),
    }
}

/// Generated code is included wherever the application likes, so no module is sure to hold it.
fn holds(module: &str, file: SchemaFile) -> Fit {
    let first = parts(module).next().unwrap_or_default();
    let fits = if file.package() == "google.protobuf" {
        matches!(first, "prost_types" | "pbjson_types" | "prost_wkt_types")
            || parts(module).any(|it| it == "protobuf")
    } else {
        let is_telling = |part: &str| {
            ["pb", "proto", "gen", "rpc", "api"]
                .iter()
                .any(|it| part.contains(it))
                || part.ends_with("_client")
                || part.ends_with("_server")
                || parts(file.package())
                    .any(|it| !is_version(it) && part.contains(&it.to_snake_case()))
        };
        module.starts_with('/')
            || !matches!(first, "std" | "core" | "tonic" | "prost" | "tokio")
                && parts(module).any(is_telling)
    };
    if fits { Fit::Maybe } else { Fit::No }
}

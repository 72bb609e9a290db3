//! Python, as protoc, grpcio, grpclib and connect-python name things.

mod outline;

use heck::ToSnakeCase;
use proto_index::{Item, SchemaFile};

use super::{Fit, Form, Language, Name};
use crate::lexer::{Quote, Syntax};
use crate::naming::{is_version, parts, stem};

const fn quote(open: &'static str, close: &'static str, hole: &'static str) -> Quote {
    Quote {
        open,
        close,
        has_escapes: true,
        is_multiline: close.len() == 3,
        hole,
    }
}

pub(super) static PYTHON: Language = Language {
    extensions: &["py"],
    syntax: Syntax {
        comment: "#",
        comments_nest: false,
        quotes: &[
            quote("\"\"\"", "\"\"\"", ""),
            quote("'''", "'''", ""),
            quote("\"", "\"", ""),
            quote("'", "'", ""),
            quote("f\"\"\"", "\"\"\"", "{"),
            quote("f'''", "'''", "{"),
            quote("f\"", "\"", "{"),
            quote("f'", "'", "{"),
        ],
        literal: |_, _, _| None,
    },
    generated: &["_pb2.py", "_pb2_grpc.py"],
    is_test: |name| {
        name.starts_with("test_") || name.ends_with("_test.py") || name == "conftest.py"
    },
    outline: outline::outline,
    names,
    holds,
    this: &["self", "cls"],
    transparent: &[
        "add",
        "anext",
        "cast",
        "copy",
        "create_task",
        "deepcopy",
        "ensure_future",
        "FromString",
        "future",
        "get",
        "items",
        "iter",
        "list",
        "next",
        "pop",
        "read",
        "result",
        "reversed",
        "sorted",
        "tuple",
        "values",
        "ValueType",
        "wait_for",
        "with_call",
    ],
    initializers: &["="],
    shares_folder: false,
    is_structural: false,
};

fn names(item: Item) -> Vec<Name> {
    let name = item.name();
    match item {
        Item::Service(_) => [
            Form::Client.spelled(
                &name,
                &["{}Stub", "{}AsyncStub", "{}Client", "{}ClientSync"],
            ),
            Form::Server.spelled(
                &name,
                &[
                    "{}Servicer",
                    "add_{}Servicer_to_server",
                    "{}Base",
                    "{}Sync",
                    "{}ASGIApplication",
                    "{}WSGIApplication",
                ],
            ),
            vec![Form::Plain.of(name)],
        ]
        .into_iter()
        .flatten()
        .collect(),
        Item::Method(_) => vec![Form::Member.of(name.to_snake_case()), Form::Member.of(name)],
        Item::Field(field) if !field.is_extension() => {
            vec![
                Form::Setter.of(format!("{}_FIELD_NUMBER", name.to_uppercase())),
                Form::Member.of(name),
            ]
        }
        Item::File(_) => Vec::new(),
        _ => vec![Form::Plain.of(name)],
    }
}

fn holds(module: &str, file: SchemaFile) -> Fit {
    let last = parts(module).next_back().unwrap_or_default();
    let endings = ["_pb2", "_pb2_grpc", "_pb2_connect", "_connect", "_grpc"];
    let own = stem(file).replace('-', "_");
    if endings.iter().any(|it| last.strip_suffix(it) == Some(&own)) {
        let folder = file.name().rsplit('/').skip(1).find(|it| !is_version(it));
        let versions = |path| parts(path).rfind(|it| is_version(it));
        let is_same_version = versions(module)
            .zip(versions(file.name()))
            .is_none_or(|(a, b)| a == b);
        let is_same_folder = folder.is_none_or(|folder| parts(module).any(|it| it == folder));
        return if is_same_folder && is_same_version {
            Fit::Yes
        } else {
            Fit::Maybe
        };
    }
    // A library's package may export what its generated modules hold.
    let ending = parts(file.package()).rev().take(2);
    if ending.clone().count() == 2 && ending.eq(parts(module).rev().take(2)) {
        Fit::Maybe
    } else {
        Fit::No
    }
}

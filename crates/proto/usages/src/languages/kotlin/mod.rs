//! Kotlin, with Java's generated code and that of protoc, grpc-kotlin and connect-kotlin.

mod outline;

use proto_index::Item;

use super::{Form, Language, Name, jvm};
use crate::lexer::{Quote, Syntax};
use crate::naming::{capitalized, uncapitalized};

pub(super) static KOTLIN: Language = Language {
    extensions: &["kt", "kts"],
    syntax: Syntax {
        comment: "//",
        comments_nest: true,
        quotes: &[
            Quote {
                has_escapes: false,
                is_multiline: true,
                hole: "${",
                ..Quote::plain("\"\"\"")
            },
            Quote {
                hole: "${",
                ..Quote::plain("\"")
            },
            Quote::plain("'"),
        ],
        literal: |_, _, _| None,
    },
    generated: &["GrpcKt.kt", ".proto.kt"],
    is_test: jvm::is_test,
    outline: outline::outline,
    names,
    holds: jvm::holds,
    this: &["this", "super"],
    transparent: jvm::TRANSPARENT,
    initializers: &[],
    shares_folder: true,
    is_structural: false,
};

/// protoc puts `_` after a field that has such a name.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "as", "break", "class", "continue", "do", "else", "false", "for", "fun", "if", "in",
    "interface", "is", "null", "object", "package", "return", "super", "this", "throw", "true",
    "try", "typealias", "typeof", "val", "var", "when", "while",
];

fn names(item: Item) -> Vec<Name> {
    let mut names = jvm::names(item);
    // Java's getters are properties.
    let property = |it: &Name| Some(it.form.of(uncapitalized(it.text.strip_prefix("get")?)));
    if !matches!(item, Item::Method(_)) {
        let properties: Vec<_> = names.iter().filter_map(property).collect();
        names.extend(properties);
    }
    let name = item.name();
    let lower = uncapitalized(&capitalized(&name));
    let escaped = if KEYWORDS.contains(&&*lower) {
        "{}_"
    } else {
        "{}"
    };
    match item {
        Item::Service(_) => {
            let clients = ["{}CoroutineStub", "{}Client", "{}ClientInterface"];
            names.extend(Form::Client.spelled(&name, &clients));
            names.push(Form::Server.of(format!("{name}CoroutineImplBase")));
            names.push(Form::Plain.of(format!("{name}GrpcKt")));
        }
        Item::Method(_) => {
            names.push(Form::Member.of(format!("{lower}Blocking")));
            names.push(Form::Plain.of(format!("{lower}Method")));
        }
        Item::Message(_) => {
            names.extend(Form::Plain.spelled(&lower, &[escaped]));
            names.push(Form::Plain.of(format!("{name}Kt")));
        }
        Item::Field(field) if !field.is_extension() => {
            names.extend(Form::Member.spelled(&lower, &[escaped, "{}OrNull"]));
        }
        _ => {}
    }
    names
}

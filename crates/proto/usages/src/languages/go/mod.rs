//! Go, as protoc-gen-go, protoc-gen-go-grpc, connect-go and gogo name things.

mod outline;

use proto_index::{Item, SchemaFile};

use super::{Fit, Form, Language, Name};
use crate::lexer::{Quote, Syntax};
use crate::naming::{is_version, nesting, oneofs, option, parts};

pub(super) static GO: Language = Language {
    extensions: &["go"],
    syntax: Syntax {
        comment: "//",
        comments_nest: false,
        quotes: &[
            Quote::plain("\""),
            Quote::plain("'"),
            Quote {
                has_escapes: false,
                is_multiline: true,
                ..Quote::plain("`")
            },
        ],
        literal: |_, _, _| None,
    },
    generated: &[
        ".pb.go",
        ".pb.gw.go",
        ".pb.validate.go",
        ".connect.go",
        ".twirp.go",
    ],
    is_test: |name| name.ends_with("_test.go"),
    outline: outline::outline,
    names,
    holds,
    this: &[],
    transparent: &[
        "append",
        "Build",
        "Clone",
        "CloneOf",
        "CloneVT",
        "CloseAndReceive",
        "CloseAndRecv",
        "make",
        "Msg",
        "new",
        "NewRequest",
        "NewResponse",
        "Receive",
        "Recv",
    ],
    initializers: &[":"],
    shares_folder: true,
    is_structural: true,
};

/// Unlike JSON's camel case, this keeps a `_` that no small letter follows.
fn go_case(name: &str) -> String {
    let (mut result, mut letters) = (String::new(), name.chars().peekable());
    let mut starts_word = true;
    while let Some(letter) = letters.next() {
        match letter {
            '_' if result.is_empty() => result.push('X'),
            '_' | '.' if letters.peek().is_some_and(char::is_ascii_lowercase) => {}
            '.' => result.push('_'),
            _ if starts_word => result.push(letter.to_ascii_uppercase()),
            _ => result.push(letter),
        }
        starts_word = !letter.is_ascii_alphabetic();
    }
    result
}

fn type_name(item: Item) -> String {
    go_case(&nesting(item).join("."))
}

/// The name that one of gogo's options gives.
fn custom_name(item: Item) -> Option<String> {
    item.file()
        .imports()
        .find(|it| it.name.ends_with("gogo.proto"))?;
    let option = item
        .options()
        .into_iter()
        .find(|it| it.name.ends_with("customname)"))?;
    option.value.as_str().map(str::to_owned)
}

fn names(item: Item) -> Vec<Name> {
    let mut outer = nesting(item);
    let own = custom_name(item).unwrap_or_else(|| go_case(&item.name()));
    outer.pop();
    let parent = go_case(&outer.join("."));
    match item {
        Item::Service(_) => [
            Form::Client.spelled(&own, &["{}Client", "New{}Client"]),
            Form::Server.spelled(
                &own,
                &[
                    "{}Server",
                    "Unimplemented{}Server",
                    "Unsafe{}Server",
                    "Register{}Server",
                    "Register{}HandlerServer",
                    "{}Handler",
                    "Unimplemented{}Handler",
                    "New{}Handler",
                ],
            ),
            Form::Plain.spelled(
                &own,
                &[
                    "{}_ServiceDesc",
                    "{}Name",
                    "Register{}Handler",
                    "Register{}HandlerClient",
                    "Register{}HandlerFromEndpoint",
                ],
            ),
        ]
        .into_iter()
        .flatten()
        .collect(),
        Item::Method(_) => vec![
            Form::ServerStream.of(format!("{parent}_{own}Server")),
            Form::Plain.of(format!("{parent}_{own}Client")),
            Form::Plain.of(format!("{parent}_{own}_FullMethodName")),
            Form::Plain.of(format!("{parent}{own}Procedure")),
            Form::Member.of(own),
        ],
        Item::Message(message) => {
            let oneofs =
                oneofs(message).flat_map(|it| Form::Oneof.spelled(&go_case(it), &["{}", "Get{}"]));
            Form::Plain
                .spelled(&type_name(item), &["{}", "{}_builder"])
                .into_iter()
                .chain(oneofs)
                .collect()
        }
        Item::Enum(_) => {
            let name = custom_name(item).unwrap_or_else(|| type_name(item));
            Form::Plain.spelled(&name, &["{}", "{}_name", "{}_value"])
        }
        Item::Value(value) => {
            // The values of a nested enum are named after its message.
            let prefix = if outer.len() > 1 {
                go_case(&outer[..outer.len() - 1].join("."))
            } else {
                parent
            };
            let name = custom_name(item).unwrap_or_else(|| value.name().to_owned());
            let is_gogos = item
                .file()
                .imports()
                .any(|it| it.name.ends_with("gogo.proto"));
            let bare = is_gogos.then(|| Form::Plain.of(&name));
            [Form::Plain.of(format!("{prefix}_{name}"))]
                .into_iter()
                .chain(bare)
                .collect()
        }
        Item::Field(field) if field.is_extension() => {
            vec![Form::Plain.of(format!(
                "E_{parent}{}{own}",
                if parent.is_empty() { "" } else { "_" }
            ))]
        }
        Item::Field(field) => {
            // A name that a generated method has gets a `_`.
            let mut names = Form::Member.spelled(&own, &["{}", "Get{}", "{}_", "Get{}_"]);
            names.extend(Form::Setter.spelled(&own, &["Set{}", "Has{}", "Clear{}"]));
            // gogo's `customnameid` plugin spells the initialism as Go's style does.
            names.extend(
                own.strip_suffix("Id")
                    .into_iter()
                    .flat_map(|it| Form::Member.spelled(it, &["{}ID", "Get{}ID"])),
            );
            if field.oneof().is_some() {
                names.extend(
                    Form::Plain.spelled(&format!("{parent}_{own}"), &["{}", "{}_", "{}_case"]),
                );
            }
            names
        }
        Item::File(_) => Vec::new(),
    }
}

/// buf's managed mode and `M` flags overrule `go_package`, so a path that only ends alike may fit.
fn holds(module: &str, file: SchemaFile) -> Fit {
    let stated = option(file, "go_package").unwrap_or_default();
    let (path, name) = stated.split_once(';').unwrap_or((&stated, ""));
    let module = match module.rsplit_once('/') {
        Some((outer, last)) if last.ends_with("connect") && last != "connect" => outer,
        _ => module,
    };
    let path = path.trim_start_matches(['.', '/']);
    let has_path = (module.strip_suffix(path)).is_some_and(|it| it.is_empty() || it.ends_with('/'));
    if has_path && !path.is_empty() || module == name && !name.is_empty() {
        return Fit::Yes;
    }
    let last_name = |path: &'_ str| {
        parts(path)
            .rev()
            .find(|it| !is_version(it))
            .map(str::to_owned)
    };
    let folder = file.path().rsplit_once('/').map_or("", |it| it.0);
    let last = last_name(module).unwrap_or_default();
    let is_alike = [path, name, folder, file.package()]
        .into_iter()
        .filter_map(last_name)
        .any(|it| it == last || format!("{it}pb") == last);
    let is_generic = path.is_empty()
        && (["pb", "proto", "protos", "gen", "grpc"]
            .iter()
            .any(|it| last.ends_with(it))
            && !module.starts_with("google.golang.org/"));
    if is_alike || is_generic || module.is_empty() && folder.is_empty() {
        Fit::Maybe
    } else {
        Fit::No
    }
}

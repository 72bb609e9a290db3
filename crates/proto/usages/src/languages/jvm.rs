//! What Java and Kotlin share: packages, imports, and the classes of protoc's Java code.

use proto_index::{Item, SchemaFile, camel_case};

use super::braces::{import_last, path_end, wildcard};
use super::{Fit, Form, Name};
use crate::lexer::Tokens;
use crate::naming::{capitalized, oneofs, option, parts, stem, uncapitalized};
use crate::outline::Outline;

/// Reads the `package` or `import` statement that starts here.
pub(super) fn import(tokens: &Tokens, at: usize, outline: &mut Outline) {
    let start = at + 1 + usize::from(tokens.text(at + 1) == "static");
    let mut end = path_end(tokens, start);
    let import = if tokens.text(at) == "package" || tokens.text(end + 1) == "*" {
        wildcard(tokens.joined(start..end))
    } else if tokens.text(end) == "as" {
        end += 2;
        import_last(tokens, start..end - 2, Some(end - 1))
    } else {
        import_last(tokens, start..end, None)
    };
    outline.imports.push(import);
    outline.skipped.push(at..end);
}

pub(super) fn is_test(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.ends_with("Test") || stem.ends_with("Tests")
}

/// Whether a class of this name is generated from the file.
fn has_class(file: SchemaFile, class: &str) -> bool {
    let outer = option(file, "java_outer_classname");
    let is_outer = outer.map_or_else(
        || {
            let name = capitalized(&stem(file).replace('-', "_"));
            matches!(class.strip_prefix(&name), Some("" | "OuterClass" | "Proto"))
        },
        |outer| outer == class,
    );
    let class = class.trim_end_matches("Kt").trim_end_matches("Grpc");
    is_outer || file.symbols().any(|it| it.name() == class)
}

/// A module is a package, and then any classes.
pub(super) fn holds(module: &str, file: SchemaFile) -> Fit {
    let package = option(file, "java_package").unwrap_or_else(|| file.package().to_owned());
    let is_class = |it: &&str| it.starts_with(char::is_uppercase);
    let written: Vec<_> = parts(module).take_while(|it| !is_class(it)).collect();
    let (written, class) = (written.join("."), parts(module).find(is_class));
    // buf's managed mode puts a prefix, by default `com`, before the package.
    let is_prefixed = written
        .strip_suffix(&package)
        .is_some_and(|it| it.ends_with('.'));
    match class {
        _ if written != package && !written.is_empty() && !is_prefixed => Fit::No,
        Some(class) if !has_class(file, class) => Fit::No,
        _ if is_prefixed && written.strip_prefix("com.") != Some(&*package) => Fit::Maybe,
        _ => Fit::Yes,
    }
}

#[rustfmt::skip]
const GETTERS: &[&str] = &[
    "get{}", "get{}List", "get{}Map", "get{}Count", "get{}Value", "get{}ValueList", "get{}ValueMap",
    "get{}Bytes", "get{}Builder", "get{}BuilderList", "get{}OrBuilder", "get{}OrBuilderList",
    "get{}OrDefault", "get{}OrThrow", "add{}Builder",
];

#[rustfmt::skip]
const SETTERS: &[&str] = &[
    "set{}", "set{}Value", "set{}Bytes", "has{}", "clear{}", "add{}", "addAll{}", "put{}",
    "putAll{}", "contains{}", "remove{}", "merge{}",
];

pub(super) fn names(item: Item) -> Vec<Name> {
    let name = item.name();
    let upper = capitalized(&name);
    match item {
        Item::Service(_) => {
            let stubs = [
                "{}Stub",
                "{}BlockingStub",
                "{}BlockingV2Stub",
                "{}FutureStub",
            ];
            let mut names = Form::Client.spelled(&name, &stubs);
            names.push(Form::Plain.of(format!("{name}Grpc")));
            names.push(Form::Server.of(format!("{name}ImplBase")));
            names
        }
        Item::Method(_) => {
            let upper = camel_case(&name, true);
            let descriptor = Form::Plain.of(format!("get{upper}Method"));
            vec![Form::Member.of(uncapitalized(&upper)), descriptor]
        }
        Item::Message(message) => {
            let mut names = Form::Plain.spelled(&name, &["{}", "{}OrBuilder"]);
            for oneof in oneofs(message).map(capitalized) {
                names.extend(Form::Oneof.spelled(&oneof, &["{}Case", "get{}Case"]));
            }
            names
        }
        Item::Enum(_) => vec![Form::Plain.of(name)],
        Item::Value(_) => Form::Member.spelled(&name, &["{}", "{}_VALUE"]),
        Item::Field(field) if field.is_extension() => vec![Form::Plain.of(uncapitalized(&upper))],
        Item::Field(field) => {
            let mut names = Form::Member.spelled(&upper, GETTERS);
            names.extend(Form::Setter.spelled(&upper, SETTERS));
            names.push(Form::Setter.of(format!("{}_FIELD_NUMBER", name.to_uppercase())));
            names.extend(field.oneof().map(|_| Form::Setter.of(name.to_uppercase())));
            names
        }
        Item::File(_) => Vec::new(),
    }
}

#[rustfmt::skip]
pub(super) const TRANSPARENT: &[&str] = &[
    "Builder", "Dsl", "Companion", "newBuilder", "toBuilder", "build", "buildPartial", "clone",
    "mergeFrom", "getDefaultInstance", "parseFrom", "parseDelimitedFrom", "parser", "forNumber",
    "valueOf", "class", "java", "withCallCredentials", "withChannel", "withCompression",
    "withDeadline", "withDeadlineAfter", "withExecutor", "withInterceptors", "withOption",
    "withMaxInboundMessageSize", "withMaxOutboundMessageSize", "withWaitForReady", "get", "join",
    "getValue", "values", "iterator", "next", "stream", "filter", "sorted", "findFirst", "findAny",
    "orElse", "orElseThrow", "poll", "peek", "take", "first", "firstOrNull", "last", "single",
    "find", "toList", "asSequence", "sortedBy", "await", "apply", "also", "copy", "takeIf",
    "getOrThrow", "message", "listOf", "mutableListOf", "flowOf", "asFlow", "random", "toTypedArray",
    "responseChannel", "receive", "receiveAndClose", "verify",
];

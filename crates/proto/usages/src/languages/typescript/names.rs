//! What the generators for TypeScript and JavaScript call things, and where they put them.

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};
use proto_index::{Item, SchemaFile, camel_case};

use crate::languages::{Fit, Form, Name};
use crate::naming::{is_version, nesting, oneofs, parts, stem, uncapitalized, without_enum_name};

/// What follows the schema's name in that of a generated module.
#[rustfmt::skip]
const ENDINGS: &[&str] = &["_grpc_web_pb", "_grpc_pb", "_pb", "_pb_service", "_connect", "_connectweb"];

/// The libraries that generated code runs on, whose names say nothing of a schema.
const RUNTIMES: &[&str] = &[
    "@grpc/",
    "@connectrpc/",
    "@protobuf-ts/",
    "protobufjs",
    "grpc-web",
];

/// A package of generated code mostly has one of these in its name.
const HINTS: &[&str] = &[
    "proto",
    "pb",
    "rpc",
    "gen",
    "api",
    "schema",
    "contract",
    "loadPackage",
];

/// Generated code is put anywhere and exported again under any name, so a module is ruled out only
/// if it is another schema's, or a package whose name suggests none.
pub(super) fn holds(module: &str, file: SchemaFile) -> Fit {
    let (folders, last) = module.rsplit_once('/').unwrap_or(("", module));
    let name = parts(last).next().unwrap_or_default();
    let schema = ENDINGS.iter().find_map(|it| name.strip_suffix(it));
    let folder = parts(folders).next_back().filter(|it| is_version(it));
    let is_other_version = folder.is_some_and(|it| !parts(file.name()).any(|part| part == it))
        && parts(file.name()).any(is_version);
    let is_own = module.starts_with(['/', '~', '#', '$']) || module.starts_with("@/");
    let is_named = schema.unwrap_or(name) == stem(file) && (schema.is_some() || !is_own);
    let outer = module.strip_suffix(file.package());
    let is_hinted = || {
        let names = parts(file.package()).filter(|it| !is_version(it));
        HINTS
            .iter()
            .copied()
            .chain(names)
            .any(|it| module.contains(it))
    };
    if outer.is_some_and(|it| it.ends_with('.')) {
        Fit::Yes
    } else if is_other_version || RUNTIMES.iter().any(|it| module.starts_with(it)) {
        Fit::No
    } else if is_named && !folders.is_empty() {
        Fit::Yes
    } else if file
        .name()
        .rsplit_once('/')
        .is_some_and(|it| folders.ends_with(it.0))
    {
        // A neighbour exports what its schema imports publicly.
        Fit::Maybe
    } else if schema.is_none() && (is_own || module.starts_with("src/") || is_hinted()) {
        Fit::Maybe
    } else {
        Fit::No
    }
}

pub(super) fn names(item: Item) -> Vec<Name> {
    let name = item.name();
    let flat = || nesting(item).join("_");
    match item {
        Item::Service(_) => {
            let clients = ["{}Client", "{}PromiseClient", "{}ClientImpl", "I{}Client"];
            #[rustfmt::skip]
            let servers = [
                "{}Server", "{}Handlers", "{}Implementation", "{}Controller", "{}ControllerMethods",
                "I{}", "I{}Server",
            ];
            let constant = name.trim_end_matches("Service").to_shouty_snake_case();
            let mut names = Form::Plain.spelled(&name, &["{}", "{}Service", "{}Definition"]);
            names.push(Form::Plain.of(format!("{constant}_SERVICE_NAME")));
            names.extend(Form::Client.spelled(&name, &clients));
            names.extend(Form::Server.spelled(&name, &servers));
            names
        }
        Item::Method(_) => [
            uncapitalized(&name),
            name.to_lower_camel_case(),
            name.into(),
        ]
        .map(|it| Form::Member.of(it))
        .into(),
        Item::Message(message) => {
            let mut names = type_names(item, &flat());
            names.extend(oneofs(message).map(|it| Form::Oneof.of(camel_case(it, false))));
            names
        }
        Item::Enum(_) => {
            let mut names = type_names(item, &flat());
            let functions = ["{}FromJSON", "{}ToJSON", "{}ToNumber"];
            names.extend(Form::Plain.spelled(&uncapitalized(&flat()), &functions));
            names
        }
        Item::Value(_) => vec![
            Form::Member.of(without_enum_name(item)),
            Form::Member.of(name),
        ],
        Item::Field(field) if field.is_extension() => {
            vec![
                Form::Plain.of(flat()),
                Form::Plain.of(camel_case(&name, false)),
            ]
        }
        Item::Field(field) => {
            // google-protobuf forgets the capitals of the schema's own name.
            let upper = name.to_lowercase().to_upper_camel_case();
            let mut names = Form::Member.spelled(&upper, &["get{}", "get{}List", "get{}Map"]);
            #[rustfmt::skip]
            names.extend(Form::Setter.spelled(&upper, &[
                "set{}", "set{}List", "clear{}", "clear{}List", "clear{}Map", "has{}", "add{}",
                "get{}_asU8", "get{}_asB64",
            ]));
            if field.is_repeated() {
                names.extend(Form::Member.spelled(&uncapitalized(&upper), &["{}List", "{}Map"]));
            }
            names.extend([
                Form::Member.of(camel_case(&name, false)),
                Form::Member.of(name),
            ]);
            names
        }
        Item::File(_) => Vec::new(),
    }
}

/// Some generators put a nested type into a namespace, and others join the names with `_`.
fn type_names(item: Item, flat: &str) -> Vec<Name> {
    let mut names = Form::Plain.spelled(&item.name(), &["{}", "I{}"]);
    if flat != item.name() {
        // proto-loader puts the package before a nested type.
        let full = item.full_name().replace('.', "_");
        names.extend(Form::Plain.spelled(&full, &["_{}", "_{}__Output"]));
    }
    names.extend(Form::Plain.spelled(flat, &["{}", "{}Schema", "{}Json", "{}Valid", "{}__Output"]));
    names
}

//! C#, with the code of Grpc.Tools.

use heck::ToUpperCamelCase;
use proto_index::{Item, SchemaFile};

use super::braces::{find, import_last, path_end, wildcard};
use super::typed::{self, Dialect};
use super::{Fit, Form, Language, Name, jvm};
use crate::lexer::{Quote, Syntax, Tokens};
use crate::naming::{capitalized, oneofs, option, without_enum_name};
use crate::outline::Outline;

const fn verbatim(open: &'static str, close: &'static str, hole: &'static str) -> Quote {
    Quote {
        open,
        close,
        has_escapes: false,
        is_multiline: true,
        hole,
    }
}

pub(super) static CSHARP: Language = Language {
    extensions: &["cs"],
    syntax: Syntax {
        comment: "//",
        comments_nest: false,
        quotes: &[
            verbatim("$\"\"\"", "\"\"\"", "{"),
            verbatim("\"\"\"", "\"\"\"", ""),
            verbatim("$@\"", "\"", "{"),
            verbatim("@$\"", "\"", "{"),
            Quote {
                open: "$\"",
                hole: "{",
                ..Quote::plain("\"")
            },
            Quote::plain("\""),
            Quote::plain("'"),
        ],
        literal,
    },
    generated: &[".g.cs", ".pb.cs"],
    is_test: jvm::is_test,
    outline,
    names,
    holds,
    this: &["this", "base"],
    #[rustfmt::skip]
    transparent: &[
        "Types", "Parser", "ParseFrom", "ParseDelimitedFrom", "ParseJson", "Clone", "WithHost",
        "ResponseAsync", "ResponseStream", "RequestStream", "Current", "ReadAllAsync", "Result",
        "ConfigureAwait", "GetAwaiter", "GetResult", "Value", "Values", "Object", "ToList",
        "ToListAsync", "ToArray", "First", "FirstOrDefault", "Single", "SingleOrDefault", "Last",
        "Where", "OrderBy", "OrderByDescending", "Skip", "Take", "AsEnumerable",
    ],
    initializers: &["=", ":"],
    shares_folder: true,
    is_structural: false,
};

const DIALECT: Dialect = Dialect {
    arrow: "=>",
    import,
};

fn outline(tokens: &Tokens) -> Outline {
    let mut outline = typed::outline(tokens, &DIALECT);
    // The innermost namespace hides what the `using` directives before it bring.
    outline.imports.reverse();
    outline
}

/// A directive, whose text is free, or a verbatim string, in which `""` is a quote.
fn literal(bytes: &[u8], at: usize, _: &str) -> Option<usize> {
    match &bytes[at..] {
        [b'#', b'a'..=b'z', rest @ ..] if at == 0 || bytes[at - 1].is_ascii_whitespace() => {
            Some(at + 2 + memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
        }
        [b'@', b'"', ..] => {
            let mut end = at + 1;
            while bytes.get(end) == Some(&b'"') {
                end += 2 + memchr::memchr(b'"', &bytes[end + 1..])?;
            }
            Some(end)
        }
        _ => None,
    }
}

fn import(tokens: &Tokens, at: usize, outline: &mut Outline) {
    let keyword = tokens.text(at);
    if !matches!(keyword, "using" | "namespace") || !tokens.is_word(at + 1) {
        return;
    }
    let is_alias = tokens.text(at + 2) == "=";
    let mut start = at + if is_alias { 3 } else { 1 };
    start += usize::from(tokens.text(start) == "static");
    start += 2 * usize::from(tokens.text(start + 1) == "::");
    let end = path_end(tokens, start);
    // `using var call = …` disposes of a value.
    if find(tokens, end, &[";", "{"]) != Some(end) {
        return;
    }
    if is_alias {
        (outline.imports).push(import_last(tokens, start..end, Some(at + 1)));
    } else {
        // A namespace sees the names of those around it.
        let shortest = if keyword == "using" { end } else { start + 1 };
        let paths = (shortest..=end).step_by(2).map(|end| start..end);
        (outline.imports).extend(paths.map(|it| wildcard(tokens.joined(it))));
    }
    outline.skipped.push(at..end);
}

fn holds(module: &str, file: SchemaFile) -> Fit {
    let namespace = option(file, "csharp_namespace").unwrap_or_else(|| {
        let parts: Vec<_> = file.package().split('.').map(capitalized).collect();
        parts.join(".")
    });
    // The namespaces around the user's need not be written.
    let outer = namespace.strip_suffix(module);
    if outer.is_some_and(|it| it.is_empty() || it.ends_with('.')) {
        Fit::Yes
    } else {
        Fit::No
    }
}

fn names(item: Item) -> Vec<Name> {
    let name = item.name();
    let upper = capitalized(&name);
    match item {
        Item::Service(_) => vec![
            Form::Plain.of(&*name),
            Form::Client.of(format!("{name}Client")),
            Form::Server.of(format!("{name}Base")),
        ],
        Item::Method(_) => Form::Member.spelled(&name, &["{}", "{}Async"]),
        Item::Message(message) => {
            let cases = |it| Form::Oneof.spelled(&capitalized(it), &["{}Case", "{}OneofCase"]);
            oneofs(message)
                .flat_map(cases)
                .chain([Form::Plain.of(name)])
                .collect()
        }
        Item::Enum(_) => vec![Form::Plain.of(name)],
        Item::Value(_) => {
            let short = without_enum_name(item).to_upper_camel_case();
            let is_number = short.starts_with(|it: char| it.is_ascii_digit());
            vec![Form::Member.of(format!("{}{short}", if is_number { "_" } else { "" }))]
        }
        Item::Field(field) if field.is_extension() => vec![Form::Plain.of(upper)],
        Item::Field(_) => {
            let is_taken = matches!(&*upper, "Types" | "Descriptor")
                || item.parent().is_some_and(|it| it.name() == upper);
            let property = format!("{upper}{}", if is_taken { "_" } else { "" });
            let mut names = Form::Setter.spelled(&property, &["Has{}", "Clear{}", "{}FieldNumber"]);
            names.push(Form::Member.of(property));
            names
        }
        Item::File(_) => Vec::new(),
    }
}

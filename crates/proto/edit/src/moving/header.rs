//! The head of a new file: as its neighbours have it, in the edition of what moves there.

use proto_index::{Index, SchemaFile, camel_case, statement, whole_words};
use proto_syntax::{NamePart, OptionSetting, Span, Value};

use crate::rename::is_identifier;

pub(super) struct Header<'a> {
    source: SchemaFile<'a>,
    /// The file whose language options it takes.
    model: SchemaFile<'a>,
    pub(super) package: String,
    path: &'a str,
}

impl<'a> Header<'a> {
    /// `name` is what importers call the new file.
    pub(super) fn new(index: &'a Index, source: SchemaFile<'a>, path: &'a str, name: &str) -> Self {
        let mut files = [source].into_iter().chain(index.files());
        let neighbour = files.find(|it| directory(it.path()) == directory(path));
        let is_by_directory = directory(source.name()) == source.package().replace('.', "/")
            && directory(name).split('/').all(is_identifier);
        let package = match neighbour {
            Some(neighbour) => neighbour.package().to_owned(),
            None if is_by_directory && !source.package().is_empty() => {
                directory(name).replace('/', ".")
            }
            None => source.package().to_owned(),
        };
        Header {
            source,
            model: neighbour.unwrap_or(source),
            package,
            path,
        }
    }

    /// The source's statements that set features. What moves would change without them.
    pub(super) fn features(&self) -> impl Iterator<Item = Span> {
        let settings = self.source.syntax().tree().options.iter();
        let features = settings.filter(|it| option_name(self.source, it) == Some("features"));
        features.map(|it| statement_of(self.source, it))
    }

    /// It ends in a blank line, unless it is empty.
    pub(super) fn text(&self, imports: &[&str]) -> String {
        let syntax = self.source.syntax();
        let first = syntax.spans_from(0).next();
        let edition = (first.filter(|it| matches!(syntax.text(*it), "syntax" | "edition")))
            .map(|it| syntax.text(statement::starting_at(syntax, it.start)));
        let package = (!self.package.is_empty()).then(|| format!("package {};", self.package));
        let imports = Vec::from_iter(imports.iter().map(|name| format!("import \"{name}\";")));
        let features = self.features().map(|span| syntax.text(span).to_owned());
        let options =
            Vec::from_iter(features.chain(self.settings().filter_map(|it| self.option(it))));
        let blocks = [
            licence(self.model.syntax().source()),
            edition.unwrap_or_default(),
            &package.unwrap_or_default(),
            &imports.join("\n"),
            &options.join("\n"),
        ];
        let blocks = blocks.iter().filter(|block| !block.is_empty());
        blocks.flat_map(|block| [block, "\n\n"]).collect()
    }

    /// What the reader should look at, if anything was guessed or left out.
    pub(super) fn note(&self) -> Option<String> {
        let (path, model) = (self.path, self.model.path());
        let left_out = self.settings().filter(|it| self.option(it).is_none());
        let left_out =
            Vec::from_iter(left_out.map(|it| self.model.syntax().text(it.name[0].span())));
        let is_guess = directory(model) != directory(path) && self.settings().next().is_some();
        let note = format!("The options of {path} follow those of {model}");
        match left_out[..] {
            [] => is_guess.then(|| format!("{note}; check them.")),
            _ => Some(format!("{note}, without {}.", left_out.join(", "))),
        }
    }

    fn settings(&self) -> impl Iterator<Item = &'a OptionSetting> {
        let settings = self.model.syntax().tree().options.iter();
        settings
            .filter(|it| !matches!(option_name(self.model, it), Some("features" | "deprecated")))
    }

    /// A custom option is about its own file, for all that is known of it, and is left out.
    fn option(&self, setting: &OptionSetting) -> Option<String> {
        let (syntax, name) = (self.model.syntax(), option_name(self.model, setting)?);
        let as_it_is = || Some(syntax.text(statement_of(self.model, setting)).to_owned());
        let Value::String(literal) = setting.value else {
            return as_it_is();
        };
        let (value, packages) = (
            syntax.string(literal),
            [self.model.package(), &self.package],
        );
        let value = match name {
            "java_outer_classname" => {
                let stem = self.path.rsplit('/').next()?.trim_end_matches(".proto");
                Some(camel_case(&stem.replace(['-', '.'], "_"), true) + "Proto")
                    .filter(|it| is_identifier(it))?
            }
            _ if packages[0] == packages[1] => return as_it_is(),
            "go_package" => go_package(&value, packages)?,
            "java_package" => transpose(&value, packages, ".", false)?,
            "csharp_namespace" => transpose(&value, packages, ".", true)?,
            "ruby_package" => transpose(&value, packages, "::", true)?,
            "php_namespace" | "php_metadata_namespace" => transpose(&value, packages, "\\", true)?,
            _ => return as_it_is(),
        };
        Some(format!(
            "option {name} = \"{}\";",
            value.replace('\\', "\\\\")
        ))
    }
}

fn directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// `None` for a custom option.
pub(super) fn option_name<'a>(file: SchemaFile<'a>, setting: &OptionSetting) -> Option<&'a str> {
    match setting.name[0] {
        NamePart::Field(span) => Some(file.syntax().text(span)),
        NamePart::Extension(_) => None,
    }
}

pub(super) fn statement_of(file: SchemaFile, setting: &OptionSetting) -> Span {
    statement::around(file.syntax(), 0, setting.name[0].span().start)
}

/// The comment that a file opens with, if it gives the terms of use.
fn licence(source: &str) -> &str {
    let source = source.trim_start();
    let lines = source
        .split_inclusive('\n')
        .take_while(|line| line.starts_with("//"));
    let end = match source.strip_prefix("/*") {
        Some(rest) => rest.find("*/").map_or(0, |at| at + "/**/".len()),
        None => lines.map(str::len).sum(),
    };
    let comment = source[..end].trim_end();
    let lowercase = comment.to_lowercase();
    let is_licence = ["copyright", "licen", "©"]
        .iter()
        .any(|word| lowercase.contains(word));
    if is_licence { comment } else { "" }
}

/// The parts in which two packages differ. Neither list is empty.
fn difference(packages: [&str; 2]) -> [Vec<&str>; 2] {
    let [mut old, mut new] = packages.map(|it| Vec::from_iter(it.split('.')));
    while old.len().min(new.len()) > 1 && old[0] == new[0] {
        old.remove(0);
        new.remove(0);
    }
    while old.len().min(new.len()) > 1 && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    [old, new]
}

/// Changes a language's name for one package into that for the other. `None` if it has not the
/// parts that differ.
fn transpose(value: &str, packages: [&str; 2], separator: &str, is_pascal: bool) -> Option<String> {
    let spell = |part: &&str| {
        if is_pascal {
            camel_case(part, true)
        } else {
            (*part).to_owned()
        }
    };
    let [old, new] =
        difference(packages).map(|it| Vec::from_iter(it.iter().map(spell)).join(separator));
    let at = whole_words(value, &old).last()?;
    Some([&value[..at], &new, &value[at + old.len()..]].concat())
}

fn go_package(value: &str, packages: [&str; 2]) -> Option<String> {
    let Some((path, alias)) = value.split_once(';') else {
        return transpose(value, packages, "/", false);
    };
    let [old, new] = difference(packages).map(|parts| parts.concat());
    let path = transpose(path, packages, "/", false)?;
    Some(format!("{path};{}", alias.replacen(&old, &new, 1)))
}

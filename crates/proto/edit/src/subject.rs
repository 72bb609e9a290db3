//! The one thing that an edit is about. Unlike a query, an edit takes no name that is merely near.

use proto_index::{Index, Item, Message, SchemaFile, Target};
use proto_syntax::{Oneof, Span};

use crate::error::{Result, examples, refuse};

/// It is declared in the project's own files.
pub(crate) enum Subject<'a> {
    Item(Item<'a>),
    /// With its position among the oneofs of the message.
    Oneof(Message<'a>, usize),
    Package(String),
}

impl<'a> Subject<'a> {
    /// `given` is a name or its last parts, a file, a package, `FILE:NAME` or `FILE:LINE`.
    pub(crate) fn find(index: &'a Index, given: &str) -> Result<Subject<'a>> {
        let given = given.trim().trim_matches('`');
        let found = match given.split_once(".proto:") {
            Some((stem, name)) => in_file(exact_file(index, &format!("{stem}.proto"))?, name),
            None => named(index, given)?,
        };
        let (mut own, foreign): (Vec<_>, Vec<_>) =
            (found.into_iter()).partition(|it| it.file().is_none_or(SchemaFile::is_own));
        match (own.len(), foreign.first().and_then(Subject::file)) {
            (1, _) => Ok(own.remove(0)),
            (0, None) => refuse!("Nothing is declared at `{given:.200}`."),
            (0, Some(file)) => refuse!(
                "`{given:.200}` is in {}, which belongs to a dependency. Only the project's own files are edited.",
                file.path()
            ),
            _ => refuse!(
                "`{given:.200}` names several declarations. Pass one of these as the name: {}.",
                examples(own.iter().map(Subject::place), ", ")
            ),
        }
    }

    /// Its full name, or the path of a file.
    pub(crate) fn name(&self) -> String {
        match self {
            Subject::Item(Item::File(file)) => file.path().to_owned(),
            Subject::Item(item) => item.full_name().into_owned(),
            Subject::Oneof(message, _) => format!("{}.{}", message.full_name(), self.word()),
            Subject::Package(package) => package.clone(),
        }
    }

    /// The last part of its name, as it is written.
    pub(crate) fn word(&self) -> &str {
        match self {
            Subject::Item(Item::File(file)) => file.name().rsplit('/').next().unwrap_or_default(),
            Subject::Package(package) => package.rsplit('.').next().unwrap_or_default(),
            _ => (self.file()).map_or("", |file| file.syntax().text(self.name_span())),
        }
    }

    /// `None` for a package.
    pub(crate) fn file(&self) -> Option<SchemaFile<'a>> {
        match self {
            Subject::Item(item) => Some(item.file()),
            Subject::Oneof(message, _) => Some(Item::Message(*message).file()),
            Subject::Package(_) => None,
        }
    }

    pub(crate) fn name_span(&self) -> Span {
        match self {
            Subject::Item(item) => item.name_span(),
            Subject::Oneof(message, position) => oneof(*message, *position).name,
            Subject::Package(_) => Span::default(),
        }
    }

    fn line(&self) -> u32 {
        (self.file()).map_or(0, |file| file.syntax().line(self.name_span().start))
    }

    fn place(&self) -> String {
        let path = self.file().map_or("", SchemaFile::path);
        format!("{path}:{}", self.line())
    }

    fn answers_to(&self, given: &str) -> bool {
        let name = self.name();
        // protoc names a value as if it stood beside its enum.
        let beside_its_enum = || match name.rsplitn(3, '.').collect::<Vec<_>>()[..] {
            [value, _, scope] => is_named(&format!("{scope}.{value}"), given),
            _ => false,
        };
        is_named(&name, given) || matches!(self, Subject::Item(Item::Value(_))) && beside_its_enum()
    }
}

pub(crate) fn oneof(message: Message<'_>, position: usize) -> &Oneof {
    &message.syntax().oneofs[position]
}

fn named<'a>(index: &'a Index, given: &str) -> Result<Vec<Subject<'a>>> {
    let exact = |target: &Target<'a>| -> Vec<_> {
        let items = index.items_of(target).into_iter().flat_map(with_oneofs);
        items.filter(|it| it.answers_to(given)).collect()
    };
    let target = index.lookup(given);
    let mut found = match &target {
        Ok(Target::Package(package)) => Vec::from_iter(
            is_named(package, given).then(|| Subject::Package((*package).to_owned())),
        ),
        Ok(Target::Item(copies)) if matches!(copies[0], Item::File(_)) => {
            vec![Subject::Item(Item::File(exact_file(index, given)?))]
        }
        Ok(target) => exact(target),
        Err(_) => Vec::new(),
    };
    // A lookup takes the oneof `kind` for an enum `Kind` beside it.
    if found.is_empty()
        && let Some((outer, _)) = given.rsplit_once('.')
        && let Ok(outer @ Target::Item(_)) = index.lookup(outer)
    {
        found = exact(&outer);
    }
    if found.is_empty() {
        let meant = target?.name();
        refuse!("An edit needs the name as the schema spells it. Did you mean `{meant}`?");
    }
    Ok(found)
}

fn with_oneofs(item: Item<'_>) -> Vec<Subject<'_>> {
    let mut subjects = vec![Subject::Item(item)];
    if let Item::Message(message) = item {
        subjects.extend((0..message.syntax().oneofs.len()).map(|it| Subject::Oneof(message, it)));
    }
    subjects
}

fn in_file<'a>(file: SchemaFile<'a>, name_or_line: &str) -> Vec<Subject<'a>> {
    let all = file.items().flat_map(with_oneofs);
    match name_or_line.parse::<u32>() {
        Ok(line) => all.filter(|it| it.line() == line).collect(),
        Err(_) => all.filter(|it| it.answers_to(name_or_line)).collect(),
    }
}

/// `given` may be a gRPC path, or an option's name in parentheses.
fn is_named(full_name: &str, given: &str) -> bool {
    let name = given.replace(['(', ')'], "").replace('/', ".");
    match name.strip_prefix('.') {
        Some(whole) => full_name == whole,
        None => ends_in(full_name, &name, '.'),
    }
}

fn ends_in(whole: &str, end: &str, separator: char) -> bool {
    (whole.strip_suffix(end)).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

fn exact_file<'a>(index: &'a Index, given: &str) -> Result<SchemaFile<'a>> {
    let (file, path) = (index.file_to_check(given)?, given.replace('\\', "/"));
    let path = path.trim_start_matches("./");
    let is_exact = [file.path(), file.name()]
        .iter()
        .any(|it| ends_in(it, path, '/'));
    if !is_exact {
        refuse!(
            "An edit needs the file's path from the project root. Did you mean {}?",
            file.path()
        );
    }
    Ok(file)
}

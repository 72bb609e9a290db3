//! What is wrong with a project, in a few lines however much it is: they go with every answer.

use std::collections::BTreeMap;
use std::path::Path;

use proto_syntax::{Edition, Severity};

use crate::layout::Dependencies;
use crate::source::Source;
use crate::{CONFIG_FILE, Error, Index, ReadError};

/// How the line on missing imports begins.
pub(crate) const IMPORT_NOT_FOUND: &str = "import not found";

const IS_LEFT_OUT: &str = " is left out: ";
const MORE_LEFT_OUT: &str = "files or directories are left out";

/// How many cases of one kind are spelled out.
const EXAMPLES: usize = 3;

/// Absent dependencies are the usual case, and each needs its own remedy.
const MISSING_IMPORT_EXAMPLES: usize = 5;

#[derive(Clone, Default, PartialEq)]
struct Cases {
    examples: Vec<String>,
    count: usize,
}

impl Cases {
    fn push(&mut self, describe: impl FnOnce() -> String) {
        if self.examples.len() < EXAMPLES {
            let example = describe();
            if self.examples.contains(&example) {
                return;
            }
            self.examples.push(example);
        }
        self.count += 1;
    }

    /// A line for each example, and one for the rest.
    fn lines(&self, rest: &str) -> impl Iterator<Item = String> {
        let more = self.count - self.examples.len();
        self.examples
            .iter()
            .cloned()
            .chain((more > 0).then(|| format!("{more} more {rest}")))
    }

    fn in_one_line(&self) -> Option<String> {
        (self.count > 0).then(|| and_more(&self.examples, self.count))
    }
}

pub(crate) fn and_more(examples: &[String], count: usize) -> String {
    match count - examples.len() {
        0 => examples.join(", "),
        more => format!("{} and {more} more", examples.join(", ")),
    }
}

/// Only a file with a comment loses by it.
fn ends_lines_with_cr_alone(text: &str) -> bool {
    let text = text.trim_end();
    !text.contains('\n') && (text.split_once("//")).is_some_and(|(_, rest)| rest.contains('\r'))
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Warnings {
    settings: Cases,
    unreadable: Cases,
    syntax_errors: Cases,
    later_editions: Cases,
    garbled: Cases,
    carriage_returns: Cases,
    /// With the first file that imports each, and how many do.
    missing_imports: BTreeMap<String, (String, usize)>,
}

impl Index {
    /// One of [`Index::warnings`] on something unreadable that is, or may be, in `directory`.
    pub fn left_out_below(&self, directory: &Path) -> Option<&String> {
        (self.warnings().iter()).find(|line| match line.split_once(IS_LEFT_OUT) {
            Some((path, _)) => Path::new(path).starts_with(directory),
            None => line.ends_with(MORE_LEFT_OUT),
        })
    }
}

impl Warnings {
    pub(crate) fn config(&mut self, problem: String) {
        self.settings.push(|| format!("{CONFIG_FILE}: {problem}"));
    }

    pub(crate) fn empty_module(&mut self, directory: &str) {
        self.settings
            .push(|| format!("the buf module at ./{directory} has no .proto file"));
    }

    pub(crate) fn lock_file(&mut self, error: &Error) {
        self.settings.push(|| error.to_string());
    }

    pub(crate) fn unreadable(&mut self, path: &str, cause: &ReadError) {
        self.unreadable
            .push(|| format!("{path}{IS_LEFT_OUT}{cause}"));
    }

    pub(crate) fn missing_import(&mut self, name: &str, importer: &str) {
        self.missing_imports
            .entry(name.to_owned())
            .or_insert_with(|| (importer.to_owned(), 0))
            .1 += 1;
    }

    pub(crate) fn has_missing_imports(&self) -> bool {
        !self.missing_imports.is_empty()
    }

    /// Whether [`Warnings::inspect`] has something to note.
    pub(crate) fn is_due_for(source: &Source) -> bool {
        let mut warnings = Warnings::default();
        warnings.inspect("", source);
        warnings != Warnings::default()
    }

    /// Notes what is wrong within one file.
    pub(crate) fn inspect(&mut self, path: &str, source: &Source) {
        let first = |severity| {
            source
                .syntax
                .diagnostics()
                .iter()
                .find(|it| it.severity == severity)
        };
        if let Some(error) = first(Severity::Error) {
            self.syntax_errors.push(|| {
                let position = source.syntax.position(error.offset);
                format!(
                    "{path}:{}:{}: syntax error: {}",
                    position.line, position.column, error.message
                )
            });
        }
        if source.syntax.tree().edition > Edition::Edition2024 {
            self.later_editions.push(|| path.to_owned());
        }
        if source.garbled {
            self.garbled.push(|| path.to_owned());
        }
        if ends_lines_with_cr_alone(source.syntax.source()) {
            self.carriage_returns.push(|| path.to_owned());
        }
    }

    pub(crate) fn lines(&self, encoding: &str, dependencies: &Dependencies) -> Vec<String> {
        let later_editions = self.later_editions.in_one_line().map(|files| {
            format!("{files}: an edition after 2024 is read with the features of 2024")
        });
        let garbled = self.garbled.in_one_line().map(|files| {
            format!("{files}: not valid {encoding}, so comments are garbled; set `encoding` (such as Shift_JIS) in {CONFIG_FILE}")
        });
        let carriage_returns = self.carriage_returns.in_one_line().map(|files| {
            format!("{files}: lines end in CR alone, so a `//` comment hides the rest of the file, as it does from protoc; save it with LF or CRLF")
        });
        self.settings
            .lines("faults in the settings")
            .chain(self.omissions())
            .chain(later_editions)
            .chain(garbled)
            .chain(carriage_returns)
            .chain(self.missing_imports_line(dependencies))
            .collect()
    }

    /// The lines on what could not be read.
    pub(crate) fn omissions(&self) -> impl Iterator<Item = String> {
        let unreadable = self.unreadable.lines(MORE_LEFT_OUT);
        unreadable.chain(self.syntax_errors.lines("files have syntax errors"))
    }

    fn missing_imports_line(&self, dependencies: &Dependencies) -> Option<String> {
        let mut missing: Vec<_> = self.missing_imports.iter().collect();
        missing.sort_by_key(|(_, (_, importers))| std::cmp::Reverse(*importers));
        let examples: Vec<_> = missing
            .iter()
            .take(MISSING_IMPORT_EXAMPLES)
            .map(|(name, (importer, count))| match count {
                1 => format!("{name:.200} (in {importer})"),
                _ => format!("{name:.200} (in {count} files)"),
            })
            .collect();
        let (left_out, absent): (Vec<_>, Vec<_>) = (missing.iter())
            .map(|(name, (importer, _))| (name.as_str(), importer))
            .partition(|(name, _)| dependencies.left_out(name).is_some());
        let providers =
            (absent.iter()).flat_map(|(name, importer)| dependencies.providers(name, importer));
        let remedies = (dependencies
            .checkout_remedy(left_out.iter().map(|it| it.0))
            .into_iter())
        .chain((!absent.is_empty()).then(|| dependencies.remedy(&providers.collect())));
        let has_dots = |name: &str| name.split('/').any(|part| part == "." || part == "..");
        let dots = match missing.iter().any(|(name, _)| has_dots(name)) {
            true => ". An import may not hold `./` or `../`",
            false => "",
        };
        (!missing.is_empty()).then(|| {
            format!(
                "{IMPORT_NOT_FOUND}: {}; their types and options are shown as written; {}{dots}",
                and_more(&examples, missing.len()),
                Vec::from_iter(remedies).join("; for the rest, ")
            )
        })
    }
}

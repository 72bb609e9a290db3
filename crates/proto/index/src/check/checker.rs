//! The state of one file's check. The rules are methods of it, in the modules beside this one.

use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use proto_syntax::{Edition, File, Severity, Span};

use super::extension::Extendable;
use super::places::Place;
use super::survey::Inquiry;
use crate::Diagnostic;
use crate::link::FileId;
use crate::resolver::Resolver;
use crate::schema::{EnumValue, Field, Item, ItemId, SchemaFile};
use crate::scope::Wanted;

/// Names have no limit of their own, and a message quotes several.
const MAX_MESSAGE_BYTES: usize = 1000;

/// A suggestion costs a pass over all the names that could be meant, so a file gets only so many.
const MAX_SUGGESTIONS: usize = 100;

const LEAST_SIMILARITY: f64 = 0.65;

pub(super) struct Checker<'a, 's> {
    pub(super) survey: &'s Inquiry<'a, 's>,
    pub(super) file: SchemaFile<'a>,
    pub(super) syntax: &'a File,
    pub(super) edition: Edition,
    /// Where the first statement is.
    pub(super) start: u32,
    /// The `descriptor.proto` that it imports.
    pub(super) descriptor: Option<SchemaFile<'a>>,
    pub(super) resolver: Resolver<'a>,
    /// The files whose names it uses.
    pub(super) used: HashSet<FileId>,
    /// The files that it sees and that have syntax errors.
    pub(super) damaged: Vec<SchemaFile<'a>>,
    pub(super) extended: HashMap<ItemId, Extendable<'a>>,
    /// Of the enums that an option has named a value of by number.
    pub(super) enum_values: HashMap<ItemId, HashMap<i32, EnumValue<'a>>>,
    /// Of the messages that an option has given a value of.
    pub(super) required_fields: HashMap<ItemId, Vec<Field<'a>>>,
    /// Each custom option that has been met, with the message that it rightly extends.
    pub(super) extendees: HashMap<ItemId, ItemId>,
    suggestions: usize,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a, 's> Checker<'a, 's> {
    pub(super) fn new(survey: &'s Inquiry<'a, 's>, file: SchemaFile<'a>) -> Checker<'a, 's> {
        Checker {
            survey,
            file,
            syntax: file.syntax(),
            edition: file.syntax().tree().edition,
            start: file
                .syntax()
                .spans_from(0)
                .next()
                .map_or(0, |span| span.start),
            descriptor: file
                .visible_symbol("google.protobuf.FileOptions", Wanted::Type)
                .map(Item::file),
            resolver: Resolver::new(file),
            used: HashSet::default(),
            damaged: super::damage::visible_from(file),
            extended: HashMap::default(),
            enum_values: HashMap::default(),
            required_fields: HashMap::default(),
            extendees: HashMap::default(),
            suggestions: 0,
            diagnostics: Vec::new(),
        }
    }

    pub(super) fn run(mut self) -> Vec<Diagnostic> {
        self.check_import_targets();
        if !super::damage::is_edition_in_doubt(self.file) {
            self.check_file();
            self.check_duplicate_names();
            self.check_copies();
            // Of two extensions with one number, protoc blames the one at the top level.
            let mut symbols: Vec<_> = self.file.symbols().collect();
            symbols
                .sort_by_key(|item| matches!(item, Item::Field(field) if field.parent.is_none()));
            for item in symbols {
                match item {
                    Item::Message(message) => self.check_message(message),
                    Item::Enum(enumeration) => self.check_enum(enumeration),
                    Item::Service(service) => self.check_service(service),
                    Item::Field(extension) => self.check_extension(extension),
                    Item::File(_) | Item::Value(_) | Item::Method(_) => {}
                }
            }
            self.check_style();
        }
        self.check_syntax();
        if self
            .diagnostics
            .iter()
            .all(|it| it.severity != Severity::Error)
        {
            self.check_unused_imports();
        }
        self.diagnostics
    }

    pub(super) fn report(
        &mut self,
        rule: &'static str,
        severity: Severity,
        place: impl Place,
        message: impl Display,
    ) {
        let mut message = message.to_string();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        let span = place.span(self.syntax);
        (self.diagnostics).push(Diagnostic::new(severity, rule, self.file, span, message));
    }

    pub(super) fn error(&mut self, rule: &'static str, place: impl Place, message: impl Display) {
        self.report(rule, Severity::Error, place, message);
    }

    pub(super) fn warning(&mut self, rule: &'static str, place: impl Place, message: impl Display) {
        self.report(rule, Severity::Warning, place, message);
    }

    /// Reports at `place`, as protoc does, and names the line of the `cause` if that is another.
    pub(super) fn report_at_distance(
        &mut self,
        rule: &'static str,
        severity: Severity,
        place: impl Place,
        cause: Span,
        message: impl Display,
    ) {
        let (span, line) = (place.span(self.syntax), self.line(cause.start));
        if line == self.line(span.start) {
            self.report(rule, severity, cause, message);
        } else {
            self.report(
                rule,
                severity,
                span,
                format_args!("on line {line}, {message}"),
            );
        }
    }

    /// Takes back what was said about these lines.
    pub(super) fn retract(&mut self, lines: &HashSet<u32>) {
        self.diagnostics
            .retain(|it| !lines.contains(&self.syntax.line(it.span.start)));
    }

    pub(super) fn line(&self, offset: u32) -> u32 {
        self.syntax.line(offset)
    }

    pub(super) fn has_editions(&self) -> bool {
        self.edition >= Edition::Edition2023
    }

    /// Whether one more search for a suggestion is within the file's share.
    pub(super) fn may_suggest(&mut self) -> bool {
        self.suggestions += 1;
        self.suggestions <= MAX_SUGGESTIONS
    }

    /// The end of a message: the candidate most like `name`, or nothing.
    pub(super) fn did_you_mean(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item: AsRef<str>>,
    ) -> String {
        let nearest = self
            .may_suggest()
            .then(|| nearest(name, candidates.into_iter().map(|it| (it, ()))));
        (nearest.flatten()).map_or_else(String::new, |(it, ())| {
            format!("; did you mean `{}`?", it.as_ref())
        })
    }
}

/// The candidate whose name is most like `name`, if any is like it at all.
pub(crate) fn nearest<N: AsRef<str>, T>(
    name: &str,
    candidates: impl Iterator<Item = (N, T)>,
) -> Option<(N, T)> {
    const LONGEST_COMPARED: usize = 200;
    let name = name.to_ascii_lowercase();
    let similarity = |other: &str| {
        let longer = name.len().max(other.len());
        let likeness = |edits: usize| 1.0 - edits as f64 / longer as f64;
        (longer <= LONGEST_COMPARED
            && likeness(name.len().abs_diff(other.len())) >= LEAST_SIMILARITY)
            .then(|| likeness(strsim::osa_distance(&name, &other.to_ascii_lowercase())))
    };
    candidates
        .filter_map(|candidate| Some((similarity(candidate.0.as_ref())?, candidate)))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

//! Syntax errors, and what they leave in doubt. A rule that goes by something's absence must not
//! fire where the parser may have lost that thing.

use foldhash::HashSet;
use proto_syntax::{Severity, Span};

use super::checker::Checker;
use super::survey::closure;
use crate::Edit;
use crate::schema::SchemaFile;
use crate::scope::Wanted;

/// What a file with syntax errors may have been meant to declare.
pub(super) struct Damage<'a> {
    /// Its package or an import may be lost, and with it any name.
    in_header: bool,
    /// The words that stand where a declaration has its name.
    words: HashSet<&'a str>,
}

impl<'a> Damage<'a> {
    pub(super) fn of(file: SchemaFile<'a>) -> Damage<'a> {
        let syntax = file.syntax();
        let body = file
            .symbols()
            .map(|item| item.offset())
            .min()
            .unwrap_or(u32::MAX);
        let mut words = HashSet::default();
        let mut previous = "";
        for token in syntax.spans_from(0).map(|span| syntax.text(span)) {
            if matches!(token, "{" | "=") {
                words.insert(previous);
            } else if matches!(previous, "message" | "enum") {
                words.insert(token);
            }
            previous = token;
        }
        Damage {
            in_header: first_error(file).is_some_and(|offset| offset < body),
            words,
        }
    }
}

fn first_error(file: SchemaFile) -> Option<u32> {
    let mut diagnostics = file.syntax().diagnostics().iter();
    diagnostics
        .find(|it| it.severity == Severity::Error)
        .map(|it| it.offset)
}

pub(super) fn is_intact(file: SchemaFile) -> bool {
    first_error(file).is_none()
}

pub(super) fn visible_from(file: SchemaFile<'_>) -> Vec<SchemaFile<'_>> {
    file.visible_files(Wanted::Option)
        .filter(|it| !is_intact(*it))
        .collect()
}

/// Whether the first statement is broken, which is the one that says whose rules apply.
pub(super) fn is_edition_in_doubt(file: SchemaFile) -> bool {
    let syntax = file.syntax();
    first_error(file).is_some_and(|error| {
        let mut before = syntax.spans_from(0).take_while(|span| span.start < error);
        let is_late = |it: &proto_syntax::Diagnostic| {
            let rest = &syntax.source()[it.offset as usize..];
            rest.starts_with("syntax") || rest.starts_with("edition")
        };
        before.all(|span| !matches!(syntax.text(span), ";" | "{"))
            || syntax.diagnostics().iter().any(is_late)
    })
}

impl Checker<'_, '_> {
    /// One for each line, in place of all else that was said about that line.
    pub(super) fn check_syntax(&mut self) {
        let diagnostics = self.syntax.diagnostics();
        let errors = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error);
        let mut lines: HashSet<u32> = errors.map(|it| self.line(it.offset)).collect();
        self.retract(&lines);
        for diagnostic in diagnostics {
            if diagnostic.severity == Severity::Warning
                || lines.remove(&self.line(diagnostic.offset))
            {
                let (start, end) = (diagnostic.offset, diagnostic.end);
                let (rule, severity, message) =
                    (diagnostic.rule, diagnostic.severity, &diagnostic.message);
                if diagnostic.protoc_offset == start {
                    self.report(rule, severity, Span { start, end }, message);
                } else {
                    self.report_at_distance(
                        rule,
                        severity,
                        diagnostic.protoc_offset,
                        Span { start, end },
                        message,
                    );
                }
                let fix = diagnostic.fix.iter();
                self.offer_fix(fix.map(|(span, text)| Edit::replace(*span, text)));
            }
        }
        if is_intact(self.file)
            && let Some(offset) = memchr::memchr(0, self.syntax.source().as_bytes())
        {
            let start = offset as u32;
            self.error(
                "CHARACTER_INVALID",
                Span {
                    start,
                    end: start + 1,
                },
                "a NUL character is not allowed, even in a comment or a string",
            );
        }
    }

    /// For the check of a single file, in which the syntax errors of others are not listed.
    pub(super) fn report_broken_imports(&mut self) {
        let mut seen = HashSet::from_iter([self.file.id]);
        for import in self.file.imports() {
            let mut files = import
                .target
                .into_iter()
                .flat_map(|target| closure(target, &mut seen));
            if let Some((broken, offset)) = files.find_map(|file| Some((file, first_error(file)?)))
            {
                let (path, line) = (broken.path(), broken.syntax().line(offset));
                self.error("IMPORT_BROKEN", import.offset, format_args!("this import needs {path}, which has a syntax error on line {line}; check that file"));
            }
        }
    }

    /// Whether a syntax error may have hidden the declaration of `last_part`.
    pub(super) fn may_be_lost(&self, last_part: &str) -> bool {
        let mut damages = self.damaged.iter().map(|&file| self.survey.damage(file));
        damages.any(|damage| damage.in_header || damage.words.contains(last_part))
    }
}

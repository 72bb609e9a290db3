//! Applies protoc's rules, and says how to mend what breaks them.
//!
//! Each file is judged as if protoc compiled it alone. protoc stops after the first stage that
//! fails; here every rule runs, unless an earlier mistake leaves it without the facts it needs.
//! A diagnostic is on the line that protoc names, where protoc names one.

mod checker;
mod clashes;
mod copies;
mod damage;
mod declarations;
mod dependencies;
mod duplicates;
mod enumeration;
mod extension;
mod field;
mod field_options;
mod file;
mod fixes;
mod imports;
mod json_names;
mod label;
mod memo;
mod message;
mod options;
mod paths;
mod places;
mod ranges;
mod remedies;
mod resolution;
mod slips;
mod style;
mod survey;
mod unresolved;
mod versions;
mod visibility;
mod workspace;

use std::sync::OnceLock;

use foldhash::HashSet;
use proto_syntax::Severity;
use rayon::prelude::*;

use self::checker::Checker;
pub(crate) use self::checker::nearest;
pub(crate) use self::memo::{Findings, Memos};
use self::survey::{Extent, Inquiry, Survey};
use crate::schema::SchemaFile;
use crate::{Diagnostic, Index, LookupError, Target, well_known};

/// The results so far. It holds nothing until a check is asked for.
#[derive(Default)]
pub(crate) struct Checks {
    whole: OnceLock<Vec<Diagnostic>>,
    by_file: OnceLock<Vec<OnceLock<Vec<Diagnostic>>>>,
    pub(crate) memos: Memos,
    pub(crate) lints: crate::lint::Lints,
}

impl Index {
    /// A file by its import name or its path, or the end of either.
    pub fn file_to_check(&self, given: &str) -> Result<SchemaFile<'_>, LookupError> {
        self.file_named(given).unwrap_or_else(|| {
            let name = format!("{}.proto", given.trim_end_matches(".proto"));
            let nearest = match self.lookup(&name) {
                Ok(Target::Item(items)) => {
                    items.iter().map(|it| it.file().path().to_owned()).collect()
                }
                Err(
                    LookupError::Unknown { nearest: names, .. }
                    | LookupError::Ambiguous {
                        candidates: names, ..
                    },
                ) => names,
                Ok(Target::Package(_)) | Err(LookupError::NoFile(_)) => Vec::new(),
            };
            if nearest.is_empty() {
                return Err(LookupError::NoFile(given.to_owned()));
            }
            Err(LookupError::Unknown {
                name: given.to_owned(),
                nearest,
            })
        })
    }

    /// What is wrong in one file, or in the project and the files that it imports.
    /// Errors come first, of which missing imports are last, since they are seldom an edit's fault.
    /// Each kind is in order of file and place.
    pub fn check(&self, only: Option<SchemaFile<'_>>) -> &[Diagnostic] {
        let Some(file) = only else {
            return (self.checks.whole)
                .get_or_init(|| self.check_files(&self.all_files().collect::<Vec<_>>()));
        };
        let by_file = (self.checks.by_file)
            .get_or_init(|| self.all_files().map(|_| OnceLock::new()).collect());
        by_file[file.id as usize].get_or_init(|| {
            let survey = Survey::around(self, &[file]);
            let inquiry = Inquiry::new(&survey);
            let mut checker = Checker::new(&inquiry, file);
            checker.report_broken_imports();
            let mut found = checker.run();
            found.extend(dependencies::check(self, &[file]));
            found.extend(clashes::check(self, only));
            found.extend(workspace::check(self, only));
            in_order(found)
        })
    }

    /// What is wrong in these files. It says nothing of an import that is not among them.
    pub fn check_files(&self, files: &[SchemaFile<'_>]) -> Vec<Diagnostic> {
        let files: Vec<_> = (files.iter().copied())
            .filter(|file| !file.is_built_in())
            .filter(|file| file.is_listed() || !well_known::contains(file.name()))
            .collect();
        let mut found = dependencies::check(self, &files);
        found.extend(clashes::check(self, None));
        found.extend(workspace::check(self, None));
        let ids: HashSet<_> = files.iter().map(|file| file.id).collect();
        found.retain(|it| ids.contains(&it.file));
        let (mut kept, mut due) = (Vec::new(), Vec::new());
        for file in files {
            match self.checks.memos.checked(file) {
                Some(findings) => kept.push((file, findings)),
                None => due.push(file),
            }
        }
        let mut survey = Survey::around(self, &due);
        // An edit can bring a name that the file beside it declares, with no import between them.
        let contested =
            kept.extract_if(.., |(file, _)| survey.contests.involve_neighbour_of(*file));
        let contested: Vec<_> = contested.map(|(file, _)| file).collect();
        if !contested.is_empty() {
            due.extend(contested);
            survey = Survey::around(self, &due);
        }
        found.extend(kept.iter().flat_map(|(_, it)| it.iter().cloned()));
        found.par_extend(due.into_par_iter().flat_map_iter(|file| {
            let inquiry = Inquiry::new(&survey);
            let findings = Checker::new(&inquiry, file).run();
            let extent = match survey.contests.involve_neighbour_of(file) {
                true => Extent::Everything,
                false => inquiry.extent(),
            };
            self.checks.memos.keep_checked(file, extent, &findings);
            findings
        }));
        in_order(found)
    }
}

fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|it| {
        (
            it.severity != Severity::Error,
            it.rule == "IMPORT_NOT_FOUND",
            it.file,
            it.span.start,
        )
    });
    diagnostics.dedup_by(|a, b| (a.file, a.span, &a.message) == (b.file, b.span, &b.message));
    diagnostics
}

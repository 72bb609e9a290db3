//! buf's lint rules, under buf's names and at the places that buf reports.
//!
//! `table` lists the rules and `config` picks among them. Most rules judge one file, from that file
//! and those that it imports. The few that compare the files of a module are run and kept apart.

mod case;
mod comment;
mod config;
mod ignores;
mod linter;
mod module;
mod rules;
mod table;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use self::config::Config;
use self::linter::WHOLE_FILE;
use self::module::ModuleFiles;
use crate::diagnostic::statement;
use crate::hash_table::equal_range;
use crate::schema::SchemaFile;
use crate::{Diagnostic, Index};

/// The results so far. It holds nothing until lint is asked for.
#[derive(Default)]
pub(crate) struct Lints {
    modules: OnceLock<Vec<ModuleFiles>>,
}

/// The outcome of linting a file or a project.
#[derive(Default)]
pub struct Lint<'a> {
    /// Each is a warning. They are in order of file and place.
    pub findings: Vec<&'a Diagnostic>,
    /// How many files were linted.
    pub files: usize,
    /// What buf would refuse in a `buf.yaml`. The rest of that file is applied.
    pub config_errors: BTreeSet<String>,
    /// What was asked for and not done, such as the rules of plugins and policies.
    pub not_run: BTreeSet<String>,
}

impl Index {
    /// Whether a `buf.yaml` governs any of the project's files.
    pub fn has_buf_module(&self) -> bool {
        self.files().any(|file| file.buf_module().is_some())
    }

    fn lint_modules(&self) -> &[ModuleFiles] {
        (self.checks.lints.modules).get_or_init(|| ModuleFiles::all(self))
    }

    /// The findings in those of `files` that a `buf.yaml` governs, in order of file and place.
    pub fn lint_files(&self, files: &[SchemaFile<'_>]) -> Vec<Diagnostic> {
        let ids: HashSet<_> = files.iter().map(|file| file.id).collect();
        let mut findings = Vec::new();
        for module in self.lint_modules().iter().filter(|it| it.is_governed) {
            let members: Vec<_> =
                (module.members.iter().filter(|it| ids.contains(&it.id))).collect();
            let Some(first) = members.first() else {
                continue;
            };
            let config = Config::new(first.file(self).buf_module());
            let own = members.par_iter();
            findings.par_extend(own.flat_map_iter(|it| it.findings(self, &config).to_vec()));
            findings.extend(module.compare(self, Some(&members), &config));
        }
        findings.sort_by_key(|it| (it.file, it.span.start));
        findings
    }

    /// Lints one file, or all of the project's own. A file that no `buf.yaml` governs is passed
    /// over, unless `everywhere` asks for buf's default rules there.
    pub fn lint(&self, only: Option<SchemaFile<'_>>, everywhere: bool) -> Lint<'_> {
        let mut lint = Lint::default();
        for module in self.lint_modules() {
            let all = module.members.as_slice();
            let members = only.map_or(all, |only| equal_range(all, only.id, |it| it.id));
            if members.is_empty() || !(module.is_governed || everywhere) {
                continue;
            }
            let config = Config::new(members[0].file(self).buf_module());
            lint.files += members.len();
            let own = members.par_iter();
            let own = own.flat_map_iter(|member| member.findings(self, &config));
            lint.findings.par_extend(own);
            let shared = module.findings(self, only.and(members.first()), &config);
            lint.findings.extend(shared);
            lint.config_errors.extend(config.errors);
            lint.not_run.extend(config.not_run);
        }
        if let Some(file) = only.filter(|file| everywhere && !file.is_listed()) {
            let remark = format!("{} is only imported, so it is not linted", file.path());
            lint.not_run.insert(remark);
        }
        lint.findings.sort_by_key(|it| (it.file, it.span.start));
        lint
    }
}

/// The compiler's warnings that a lint rule repeats, each with that rule.
const REPEATED: [(&str, &str); 2] = [
    ("IMPORT_UNUSED", "IMPORT_USED"),
    ("SYNTAX_MISSING", "SYNTAX_SPECIFIED"),
];

impl<'a> Lint<'a> {
    /// The result of [`Index::check`] without what the findings repeat, and then the findings.
    pub fn after(&self, checked: &'a [Diagnostic]) -> Vec<&'a Diagnostic> {
        let is_repeated = |warning: &Diagnostic| {
            let first = self.findings.partition_point(|it| it.file < warning.file);
            let in_file = (self.findings[first..].iter()).take_while(|it| it.file == warning.file);
            in_file
                .filter(|it| REPEATED.contains(&(warning.rule, it.rule)))
                .any(|it| it.span == WHOLE_FILE || statement::holds(it.span, warning.span.start))
        };
        let checked = checked.iter().filter(|it| !is_repeated(it));
        checked.chain(self.findings.iter().copied()).collect()
    }
}

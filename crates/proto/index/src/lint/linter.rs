//! What a rule is given, and how it reports. A rule need not know what is ignored.

use proto_syntax::{File, Severity, Span};

use super::config::{Config, Settings};
use super::ignores::Ignores;
use super::table::{Check, Comparison};
use crate::hash_table::equal_range;
use crate::link::FileId;
use crate::schema::SchemaFile;
use crate::{Diagnostic, Edit};

/// The place of a finding that is about a whole file. No comment can turn it off.
pub(super) const WHOLE_FILE: Span = Span { start: 0, end: 0 };

/// A file with its name in its module.
#[derive(Clone, Copy)]
pub(super) struct ModuleFile<'a> {
    pub(super) file: SchemaFile<'a>,
    /// The length of the module's directory in the file's path.
    pub(super) root: usize,
    /// From the module's root, which is `.`.
    pub(super) directory: &'a str,
    pub(super) base_name: &'a str,
}

/// The state of the rules that judge one file.
pub(super) struct Linter<'a> {
    pub(super) file: SchemaFile<'a>,
    pub(super) syntax: &'a File,
    pub(super) directory: &'a str,
    pub(super) base_name: &'a str,
    pub(super) settings: &'a Settings,
    rule: &'static str,
    findings: Vec<Diagnostic>,
}

impl Linter<'_> {
    pub(super) fn run(named: ModuleFile, config: &Config) -> Vec<Diagnostic> {
        let mut linter = Linter {
            file: named.file,
            syntax: named.file.syntax(),
            directory: named.directory,
            base_name: named.base_name,
            settings: &config.settings,
            rule: "",
            findings: Vec::new(),
        };
        for rule in &config.rules {
            if let Check::File(check) = rule.check
                && config.applies(rule.name, named.file)
            {
                linter.rule = rule.name;
                check(&mut linter);
            }
        }
        if config.settings.allows_comment_ignores && !linter.findings.is_empty() {
            let ignores = Ignores::of(linter.syntax);
            linter.findings.retain(|finding| !ignores.cover(finding));
        }
        linter.findings
    }

    /// A `buf:lint:ignore` comment on any statement around the start of `span` drops the finding.
    pub(super) fn report(&mut self, span: Span, message: String) {
        self.report_with_fix(span, message, None);
    }

    pub(super) fn report_with_fix(&mut self, span: Span, message: String, fix: Option<Edit>) {
        let mut finding = Diagnostic::new(Severity::Warning, self.rule, self.file, span, message);
        finding.fix.extend(fix);
        self.findings.push(finding);
    }
}

/// The state of the rules that compare the files of a module, or of one package in it.
pub(super) struct ModuleLinter<'a> {
    /// In order of package. Ignored files are among them, since they still differ from the rest.
    pub(super) files: &'a [ModuleFile<'a>],
    /// If only these are judged, a rule may skip the comparisons that they have no part in. They
    /// are in order of id.
    pub(super) only: Option<&'a [ModuleFile<'a>]>,
    pub(super) settings: &'a Settings,
    rule: &'static str,
    findings: Vec<Diagnostic>,
}

impl<'a> ModuleLinter<'a> {
    pub(super) fn run(
        mut files: Vec<ModuleFile>,
        only: Option<&[ModuleFile]>,
        config: &Config,
    ) -> Vec<Diagnostic> {
        files.retain(|it| !it.file.package().is_empty() || !may_have_lost(it.file, "package"));
        files.sort_by_key(|it| it.file.package());
        let mut findings = ModuleLinter::apply(&files, only, config, |check| match check {
            Check::Module(check) => Some(check),
            _ => None,
        });
        let packages = files.chunk_by(|a, b| a.file.package() == b.file.package());
        for package in packages.filter(|it| it.iter().any(|it| is_among(only, it.file.id))) {
            let lint = || {
                ModuleLinter::apply(package, None, config, |check| match check {
                    Check::Package(check) => Some(check),
                    _ => None,
                })
            };
            let members: Vec<_> = package.iter().map(|it| (it.file.id, it.root)).collect();
            let memos = &package[0].file.index.checks.memos;
            findings.extend(memos.linted_together(&members, lint));
        }
        findings.retain(|it| is_among(only, it.file));
        findings
    }

    /// The findings of the rules that `pick` picks, in order of file.
    fn apply(
        files: &[ModuleFile],
        only: Option<&[ModuleFile]>,
        config: &Config,
        pick: fn(Check) -> Option<Comparison>,
    ) -> Vec<Diagnostic> {
        let mut linter = ModuleLinter {
            files,
            only,
            settings: &config.settings,
            rule: "",
            findings: Vec::new(),
        };
        for rule in &config.rules {
            if let Some(check) = pick(rule.check) {
                linter.rule = rule.name;
                check(&mut linter);
            }
        }
        let mut findings = linter.findings;
        findings.sort_by_key(|it| it.file);
        let (mut ignores, mut last) = (Ignores::default(), None);
        findings.retain(|finding| {
            let file = finding.file(files[0].file.index);
            if config.settings.allows_comment_ignores && last.replace(file.id) != Some(file.id) {
                ignores = Ignores::of(file.syntax());
            }
            config.applies(finding.rule, file) && !ignores.cover(finding)
        });
        findings
    }

    pub(super) fn judges(&self, file: SchemaFile) -> bool {
        is_among(self.only, file.id)
    }

    pub(super) fn report(&mut self, file: SchemaFile, span: Span, message: String) {
        let finding = Diagnostic::new(Severity::Warning, self.rule, file, span, message);
        self.findings.push(finding);
    }
}

fn is_among(only: Option<&[ModuleFile]>, id: FileId) -> bool {
    only.is_none_or(|only| !equal_range(only, id, |it| it.file.id).is_empty())
}

/// Whether a syntax error may have kept a statement with this word out of the tree.
pub(super) fn may_have_lost(file: SchemaFile, word: &str) -> bool {
    let syntax = file.syntax();
    file.has_syntax_error() && syntax.spans_from(0).any(|span| syntax.text(span) == word)
}

//! The `lint` command. It reads the index itself: a tool may not write, and a large project has
//! too many findings to pass through a tool's result.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use proto_index::{Diagnostic, Environment, Index, Lint, Project, Projects, SchemaFile, Severity};
use serde::Serialize;

use super::queries::{Common, FAILED, unless_closed};
use super::report::one_line;
use crate::tools::{Row, counted, omit_missing_imports, warnings};

/// A fix can bring another to light, as when a mended name leaves an import unused.
const MAX_PASSES: usize = 5;

#[derive(Args)]
pub(super) struct Command {
    /// Only this file
    file: Option<PathBuf>,
    /// Apply the fixes that are certain, and report what is left
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Serialize)]
struct Outcome<'a> {
    success: bool,
    message: String,
    diagnostics: Vec<Row<'a>>,
    errors: usize,
    count: usize,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Command {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        Ok(self.lint().unwrap_or_else(|error| self.common.fail(&error)))
    }

    fn lint(&self) -> anyhow::Result<ExitCode> {
        let project = Projects::new(Environment::of_user()).open(&self.common.project)?;
        let mut refused = BTreeSet::new();
        let fixed = self
            .fix
            .then(|| self.fix(&project, &mut refused))
            .transpose()?;
        let index = project.index()?;
        let (diagnostics, lint) = self.diagnose(&index)?;
        let (total, errors) = (diagnostics.len(), diagnostics.len() - lint.findings.len());
        let empty_modules = match self.file {
            None => index.empty_modules(),
            Some(_) => BTreeSet::new(),
        };
        let is_whole = lint.config_errors.is_empty() && empty_modules.is_empty() && lint.files > 0;
        let mut message = format!(
            "Linted {}: {}, {}",
            counted(lint.files, "file"),
            counted(errors, "error"),
            counted(total - errors, "finding")
        );
        message.extend(fixed.map(|fixed| format!("; fixed {fixed}")));
        message.extend(empty_modules.first().map(|error| format!(". {error}")));
        if !index.has_buf_module() && empty_modules.is_empty() {
            message += ". No buf.yaml was found, so buf's default rules apply";
        }
        let remarks = lint.config_errors.into_iter().chain(lint.not_run);
        let mut warnings = warnings(&index);
        omit_missing_imports(&mut warnings, &index);
        // buf would not get as far as linting.
        let undeclared = (index.check(self.file(&index)?).iter())
            .filter(|it| it.rule.starts_with("DEPENDENCY_NOT_") && index.has_buf_module())
            .map(|it| it.message.clone());
        warnings.extend(undeclared.chain(remarks).chain(refused));
        let outcome = Outcome {
            success: true,
            message,
            diagnostics: diagnostics.iter().map(|it| Row::new(&index, it)).collect(),
            errors,
            count: total,
            total,
            fixed,
            warnings,
        };
        unless_closed(self.print(&outcome))?;
        // The process is about to end, and freeing an index only takes time.
        std::mem::forget(project);
        Ok(match total {
            0 if is_whole => ExitCode::SUCCESS,
            0 => ExitCode::from(FAILED),
            _ => ExitCode::FAILURE,
        })
    }

    fn file<'a>(&self, index: &'a Index) -> anyhow::Result<Option<SchemaFile<'a>>> {
        let file = self.file.as_ref().map(|path| {
            let whole = path.canonicalize().unwrap_or_else(|_| path.clone());
            index.file_to_check(&whole.to_string_lossy())
        });
        Ok(file.transpose()?)
    }

    /// The compile errors, and then the findings. Like buf, it leaves out protoc's warnings.
    fn diagnose<'a>(&self, index: &'a Index) -> anyhow::Result<(Vec<&'a Diagnostic>, Lint<'a>)> {
        let file = self.file(index)?;
        let lint = index.lint(file, file.is_some() || !index.has_buf_module());
        let errors = (index.check(file).iter()).filter(|it| it.severity == Severity::Error);
        Ok((errors.chain(lint.findings.iter().copied()).collect(), lint))
    }

    /// Returns how many diagnostics were mended.
    fn fix(&self, project: &Project, refused: &mut BTreeSet<String>) -> anyhow::Result<usize> {
        let mut count = 0;
        for _ in 0..MAX_PASSES {
            let index = project.index()?;
            let (diagnostics, lint) = self.diagnose(&index)?;
            if let Some(error) = lint.config_errors.first() {
                anyhow::bail!("Nothing was fixed, since {error}");
            }
            let fixed = project.fix(&index, &diagnostics);
            *refused = fixed.refused.iter().map(ToString::to_string).collect();
            count += fixed.mended.len();
            if fixed.mended.is_empty() {
                break;
            }
        }
        Ok(count)
    }

    fn print(&self, outcome: &Outcome) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        if self.common.json {
            serde_json::to_writer(&mut output, outcome)?;
            return writeln!(output).and_then(|()| output.flush());
        }
        for row in &outcome.diagnostics {
            output.write_all(one_line(&row.to_string()).as_bytes())?;
        }
        output.flush()?;
        for warning in &outcome.warnings {
            write!(io::stderr(), "warning: {}", one_line(warning))?;
        }
        writeln!(io::stderr(), "{}", outcome.message)
    }
}

//! The `build` command. It reads the index itself, since a tool gives text and may not write.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::Args;
use proto_descriptor::{BuildError, DescriptorSet, Flags};
use proto_index::{CONFIG_FILE, Environment, Index, Projects, SchemaFile};
use serde::Serialize;

use super::queries::{Common, unless_closed};
use super::report::one_line;
use crate::tools::{Row, counted, omit_missing_imports, warnings};

#[derive(Args)]
pub(super) struct Command {
    /// Files, by path or import name, or directories [default: the whole project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the set; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write every file that these import
    #[arg(long, alias = "include_imports")]
    include_imports: bool,
    /// Also write comments and positions
    #[arg(long, alias = "include_source_info")]
    include_source_info: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Default, Serialize)]
struct Outcome<'a> {
    success: bool,
    message: String,
    files: Vec<&'a str>,
    bytes: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Command {
    pub(super) fn run(&self) -> ExitCode {
        (self.build()).unwrap_or_else(|error| self.common.fail(&error))
    }

    fn is_piped(&self) -> bool {
        self.output == Path::new("-")
    }

    fn build(&self) -> anyhow::Result<ExitCode> {
        ensure!(
            !(self.is_piped() && self.common.json),
            "--json needs standard output for itself; give -o a file"
        );
        ensure!(
            self.output.extension().is_none_or(|it| it != "proto"),
            "{} names a source file; give -o a name such as schema.binpb",
            self.output.display()
        );
        let project = Projects::new(Environment::of_user()).open(&self.common.project)?;
        let index = project.index()?;
        let files = self.select(project.root(), &index)?;
        let flags = Flags {
            include_imports: self.include_imports,
            include_source_info: self.include_source_info,
        };
        let mut outcome = Outcome::default();
        let set = DescriptorSet::new(&index, &files, flags);
        match &set {
            Ok(set) => {
                let place = self.output.display();
                outcome.bytes =
                    (self.write(set)).with_context(|| format!("Cannot write {place}"))?;
                outcome.success = true;
                outcome.files = set.files().map(|(name, _)| name).collect();
                outcome.message =
                    format!("Wrote {} to {place}", counted(set.files().len(), "file"));
                outcome.warnings = warnings(&index);
                omit_missing_imports(&mut outcome.warnings, &index);
                outcome.warnings.extend(self.built_in_warning(set));
            }
            Err(BuildError::Invalid(errors)) => {
                outcome.diagnostics = errors.iter().map(|it| Row::new(&index, it)).collect();
                outcome.message =
                    format!("Nothing was written: {}", counted(errors.len(), "error"));
            }
            Err(refusal) => outcome.message = format!("Nothing was written: {refusal}"),
        }
        unless_closed(self.print(&outcome))?;
        // The process is about to end, and freeing an index only takes time.
        std::mem::forget(project);
        Ok(match outcome.success {
            true => ExitCode::SUCCESS,
            false => ExitCode::FAILURE,
        })
    }

    fn select<'a>(&self, root: &Path, index: &'a Index) -> anyhow::Result<Vec<SchemaFile<'a>>> {
        if self.files.is_empty() {
            if let Some(error) = index.empty_modules().first() {
                bail!("{error}");
            }
            return below(index, Path::new(""), "The project");
        }
        let root = root.canonicalize()?;
        let by_path: HashMap<_, _> = (index.files().map(|it| (Path::new(it.path()), it))).collect();
        let listed = |whole: &Path| by_path.get(whole.strip_prefix(&root).ok()?).copied();
        let (here, mut files) = (std::env::current_dir()?, Vec::new());
        for given in &self.files {
            // A build script may name thousands, and this asks the system nothing.
            if let Some(file) = listed(&here.join(given)) {
                files.push(file);
                continue;
            }
            let Ok(real) = (given.canonicalize()).or_else(|_| root.join(given).canonicalize())
            else {
                files.push(index.file_to_check(&given.to_string_lossy())?);
                continue;
            };
            let outside = || {
                let given = given.display();
                format!(
                    "{given} is outside the project or excluded from it; give --project, or list it in `proto_files` of {CONFIG_FILE}"
                )
            };
            if real.is_dir() {
                let subject = given.display().to_string();
                files.extend(below(
                    index,
                    real.strip_prefix(&root).ok().with_context(outside)?,
                    &subject,
                )?);
                continue;
            }
            let is_same = |file: &SchemaFile| {
                !file.is_built_in()
                    && root
                        .join(file.path())
                        .canonicalize()
                        .is_ok_and(|it| it == real)
            };
            let file = listed(&real).or_else(|| index.all_files().find(is_same));
            files.push(file.with_context(outside)?);
        }
        Ok(files)
    }

    /// A file is replaced by a rename, so that a failure leaves the earlier one whole.
    fn write(&self, set: &DescriptorSet) -> io::Result<usize> {
        if self.is_piped() {
            return set.write(&mut io::stdout().lock());
        }
        let earlier = fs::metadata(&self.output).ok();
        let path = match &earlier {
            // A rename would replace a device or a pipe itself.
            Some(it) if !it.is_file() => return set.write(&mut File::create(&self.output)?),
            Some(it) if it.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Some(_) => self.output.canonicalize()?,
            None if self.output.is_symlink() => return set.write(&mut File::create(&self.output)?),
            None => std::path::absolute(&self.output)?,
        };
        // The default of a temporary file is that only its owner may read it.
        let mut staged = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |it| File::create_new(it))?;
        if let Some(earlier) = earlier {
            staged.as_file().set_permissions(earlier.permissions())?;
        }
        let size = set.write(staged.as_file_mut())?;
        staged.persist(path)?;
        Ok(size)
    }

    fn built_in_warning(&self, set: &DescriptorSet) -> Option<String> {
        let dependencies = set
            .files()
            .filter_map(|(_, file)| file.built_in_dependency());
        let names = Vec::from_iter(dependencies.collect::<BTreeSet<_>>()).join(", ");
        let lack = match self.include_source_info {
            true => " and have no source info",
            false => "",
        };
        (!names.is_empty()).then(|| {
            format!("The set holds built-in copies of {names}, which may not be your versions{lack}; to write your own, fetch or vendor them")
        })
    }

    fn print(&self, outcome: &Outcome) -> io::Result<()> {
        if self.common.json {
            return writeln!(io::stdout(), "{}", serde_json::to_string(outcome)?);
        }
        let rows = outcome.diagnostics.iter().map(ToString::to_string);
        let warnings = outcome.warnings.iter().map(|it| format!("warning: {it}"));
        let lines = rows.chain(warnings).chain([outcome.message.clone()]);
        let text: String = lines.map(|line| one_line(&line)).collect();
        io::stderr().write_all(text.as_bytes())
    }
}

/// The project's files in `directory`, if they could all be read.
fn below<'a>(
    index: &'a Index,
    directory: &Path,
    subject: &str,
) -> anyhow::Result<Vec<SchemaFile<'a>>> {
    if let Some(warning) = index.left_out_below(directory) {
        bail!("The set would not be whole, since {warning}; mend that, or name the files to build");
    }
    let is_below = |file: &SchemaFile| Path::new(file.path()).starts_with(directory);
    let files: Vec<_> = index.files().filter(is_below).collect();
    ensure!(!files.is_empty(), "{subject} has no .proto files to build");
    Ok(files)
}

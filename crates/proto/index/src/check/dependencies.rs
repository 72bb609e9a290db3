//! Dependencies that are absent, undeclared or not locked. Each is one finding, at its first import, however
//! many files import it.

use std::collections::{BTreeMap, BTreeSet};

use proto_syntax::Severity;

use super::paths::{Absence, Paths, split};
use crate::layout::Dependency;
use crate::schema::{Import, SchemaFile};
use crate::warnings::{IMPORT_NOT_FOUND, and_more};
use crate::well_known::{FAMILIES, Family};
use crate::{CONFIG_FILE, Diagnostic, Index};

const MOST_NAMES: usize = 6;

type Use<'a> = (SchemaFile<'a>, Import<'a>);

impl Index {
    /// The dependencies whose built-in copies are imported.
    pub fn built_in_dependencies(&self) -> Vec<&'static str> {
        let imported = self.all_files().skip(self.files().len());
        let families = imported.filter_map(SchemaFile::built_in_dependency);
        Vec::from_iter(families.collect::<BTreeSet<_>>())
    }

    /// The one of [`Index::warnings`] that names the imports which were not found.
    pub fn missing_imports_warning(&self) -> Option<&String> {
        (self.warnings().iter()).find(|line| line.starts_with(IMPORT_NOT_FOUND))
    }
}

/// What the imports of `files` lack.
pub(super) fn check<'a>(index: &'a Index, files: &[SchemaFile<'a>]) -> Vec<Diagnostic> {
    let uses = (files.iter()).flat_map(|&file| file.imports().map(move |import| (file, import)));
    let (missing, built_in): (Vec<_>, Vec<_>) = uses
        .filter(|(_, import)| {
            import
                .target
                .is_none_or(|it| it.built_in_family().is_some())
        })
        .partition(|(_, import)| import.target.is_none());
    let undeclared = FAMILIES
        .iter()
        .filter_map(|family| undeclared(family, &built_in));
    let unlocked = FAMILIES
        .iter()
        .filter_map(|family| unlocked(family, &built_in));
    let mut found: Vec<_> = undeclared.chain(unlocked).collect();
    if !missing.is_empty() {
        found.extend(absent(index, &missing));
    }
    found
}

fn at((file, import): Use, severity: Severity, rule: &'static str, message: String) -> Diagnostic {
    let span = file.syntax().spans_from(import.offset).next();
    Diagnostic::new(severity, rule, file, span.unwrap_or_default(), message)
}

fn is_of(family: &Family, import: &Import) -> bool {
    import.target.and_then(SchemaFile::built_in_family) == Some(family)
}

/// buf takes a dependency from `buf.lock` alone.
fn unlocked(family: &Family, uses: &[Use]) -> Option<Diagnostic> {
    let mut uses =
        (uses.iter()).filter(|(file, import)| is_of(family, import) && file.buf_module().is_some());
    uses.find_map(|&(file, import)| {
        let module = (file.index.linked.dependencies).unlocked(family, file.path())?;
        let message = format!(
            "\"{}\" is built in here, but buf will not find it, since buf.lock lacks {}; run {}",
            import.name,
            family.module,
            module.fetch_command()
        );
        let rule = "DEPENDENCY_NOT_LOCKED";
        Some(at((file, import), Severity::Warning, rule, message))
    })
}

fn undeclared(family: &Family, uses: &[Use]) -> Option<Diagnostic> {
    let first = *uses.iter().find(|(file, import)| {
        let dependencies = &file.index.linked.dependencies;
        file.is_listed()
            && is_of(family, import)
            && !dependencies.in_buf_files(family, file.path())
            && (file.buf_module().is_some() || !dependencies.in_build_files(family))
    })?;
    let remedy = match first.0.buf_module() {
        Some(_) => format!(
            "add {} to `deps` in buf.yaml, and run `buf dep update`",
            family.module
        ),
        None => format!("if that build has a copy, add its root to import_paths in {CONFIG_FILE}"),
    };
    let message = format!(
        "\"{}\" is built in here, but the project declares no such dependency, and its real build will need it; {remedy}",
        first.1.name
    );
    Some(at(
        first,
        Severity::Warning,
        "DEPENDENCY_NOT_DECLARED",
        message,
    ))
}

/// The imports that one finding is about have the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Origin<'a> {
    /// A sparse checkout leaves them out.
    is_left_out: bool,
    built_in: Option<&'static str>,
    providers: BTreeSet<&'a Dependency>,
    /// It stands for the dependency where none is declared.
    directory: Option<&'a str>,
}

fn absent<'a>(index: &'a Index, missing: &[Use<'a>]) -> Vec<Diagnostic> {
    let (paths, dependencies) = (Paths::of(index), &index.linked.dependencies);
    let mut origins = Vec::new();
    for &(file, import) in missing {
        let built_in = match paths.absence(import.name, file) {
            Absence::Mistake { .. } => continue,
            Absence::NotBuiltIn(family) => Some(family.name()),
            Absence::Dependency => None,
        };
        let is_left_out = dependencies.left_out(import.name).is_some();
        let mut providers = dependencies.providers(import.name, file.path());
        providers.retain(|_| !is_left_out);
        let is_undeclared = providers.is_empty() && built_in.is_none() && !is_left_out;
        let directory = is_undeclared.then(|| top(import.name));
        origins.push((
            Origin {
                is_left_out,
                built_in,
                providers,
                directory,
            },
            (file, import),
        ));
    }
    // Modules that cannot be told apart share a finding, so that each is named in only one.
    let uncertain: BTreeSet<_> = (origins.iter())
        .filter(|(origin, _)| origin.providers.len() > 1)
        .flat_map(|(origin, _)| origin.providers.iter().copied())
        .collect();
    let mut groups: BTreeMap<Origin, Vec<Use>> = BTreeMap::new();
    for (mut origin, import) in origins {
        if !origin.providers.is_disjoint(&uncertain) {
            origin.providers.clone_from(&uncertain);
        }
        groups.entry(origin).or_default().push(import);
    }
    let finding = |(origin, uses): (Origin, Vec<Use>)| {
        let subject = subject(&uses);
        let remedy = dependencies.checkout_remedy(uses.iter().map(|(_, import)| import.name));
        let remedy = remedy.unwrap_or_else(|| dependencies.remedy(&origin.providers));
        match origin.built_in {
            Some(family) => {
                let message = format!(
                    "{subject} not found in the built-in copy of {family}; to check what uses it, {remedy}"
                );
                at(uses[0], Severity::Warning, "IMPORT_NOT_BUILT_IN", message)
            }
            None => {
                let message = format!("{subject} not found; {remedy}");
                at(uses[0], Severity::Error, "IMPORT_NOT_FOUND", message)
            }
        }
    };
    groups.into_iter().map(finding).collect()
}

/// The first directory of a name, or the repository of one that begins with a host.
fn top(name: &str) -> &str {
    let is_hosted = split(name)
        .0
        .split('/')
        .next()
        .is_some_and(|first| first.contains('.'));
    let end = name.match_indices('/').nth(if is_hosted { 2 } else { 0 });
    end.map_or(name, |(slash, _)| &name[..slash])
}

/// Such as `import "a.proto" was`.
fn subject(uses: &[Use]) -> String {
    let names: BTreeSet<_> = uses.iter().map(|(_, import)| import.name).collect();
    let names = Vec::from_iter(names);
    // Each directory is shown before any is shown twice.
    let mut ranked: Vec<_> = (names.chunk_by(|a, b| top(a) == top(b)))
        .flat_map(|names| names.iter().enumerate())
        .collect();
    ranked.sort_unstable();
    let shown = ranked.iter().take(MOST_NAMES);
    let shown: Vec<_> = shown.map(|(_, name)| format!("\"{name:.200}\"")).collect();
    let list = and_more(&shown, names.len());
    let importers = match uses.chunk_by(|a, b| a.0.id == b.0.id).count() {
        1 => String::new(),
        count => format!(" (in {count} files)"),
    };
    match names.len() {
        1 => format!("import {list}{importers} was"),
        _ => format!("imports {list}{importers} were"),
    }
}

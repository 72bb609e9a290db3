//! The layout that buf's files state.
//!
//! <https://buf.build/docs/configuration/v2/buf-yaml/>

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::patterns::{Pattern, add_matches};
use super::{ImportRoot, Layout, Survey, dependencies, parse_yaml};
use crate::Error;
use crate::buf::{self, Section, Version, or_default};

pub(super) const MODULE_FILE: &str = "buf.yaml";
const WORKSPACE_FILE: &str = "buf.work.yaml";
pub(super) const FILES: [&str; 2] = [MODULE_FILE, WORKSPACE_FILE];

#[derive(Default, Deserialize)]
#[serde(default)]
struct WorkspaceFile {
    #[serde(deserialize_with = "or_default")]
    directories: Vec<PathBuf>,
}

/// Versions v1beta1 and v1 have `build`; v2 has `modules`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleFile {
    version: Option<Version>,
    #[serde(deserialize_with = "or_default")]
    plugins: Vec<Value>,
    #[serde(deserialize_with = "or_default")]
    policies: Vec<Value>,
    #[serde(deserialize_with = "or_default")]
    lint: Section,
    #[serde(deserialize_with = "or_default")]
    breaking: Section,
    #[serde(deserialize_with = "or_default")]
    build: Build,
    #[serde(deserialize_with = "or_default")]
    modules: Vec<ModuleEntry>,
    #[serde(flatten)]
    other_keys: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Build {
    #[serde(deserialize_with = "or_default")]
    roots: Vec<PathBuf>,
    #[serde(deserialize_with = "or_default")]
    excludes: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleEntry {
    path: PathBuf,
    #[serde(deserialize_with = "or_default")]
    lint: Section,
    #[serde(deserialize_with = "or_default")]
    breaking: Section,
    #[serde(deserialize_with = "or_default")]
    includes: Vec<PathBuf>,
    #[serde(deserialize_with = "or_default")]
    excludes: Vec<PathBuf>,
    #[serde(flatten)]
    other_keys: BTreeMap<String, IgnoredAny>,
}

/// With absolute paths.
struct Module {
    directory: PathBuf,
    includes: Vec<PathBuf>,
    excludes: Vec<PathBuf>,
    version: Version,
    config: PathBuf,
    /// What the paths in the two sections are relative to.
    base: PathBuf,
    /// Each with whether other modules have it too.
    lint: (Section, bool),
    breaking: (Section, bool),
    plugins: Vec<String>,
    policies: Vec<String>,
}

impl Module {
    /// Whether it may have files in `directory`, which lies below its own.
    fn encloses(&self, directory: &Path) -> bool {
        let overlaps = |it: &PathBuf| directory.starts_with(it) || it.starts_with(directory);
        directory.starts_with(&self.directory)
            && (self.includes.is_empty() || self.includes.iter().any(overlaps))
            && !self.excludes.iter().any(|it| directory.starts_with(it))
    }

    fn relative_to(&self, root: &Path, workspace: &Path) -> buf::Module {
        let relative = |path: &PathBuf| super::relative(path, root);
        let rebase = |path: &str| relative(&self.base.join(path).clean());
        let directory = relative(&self.directory);
        let own = |(section, is_shared): &(Section, bool)| {
            section.clone().for_module(&directory, *is_shared, rebase)
        };
        buf::Module {
            workspace: super::relative(workspace, root),
            config: relative(&self.config),
            version: self.version,
            project_root: match root.starts_with(&self.directory) {
                true => super::relative(root, &self.directory),
                false => String::new(),
            },
            includes: self.includes.iter().map(relative).collect(),
            excludes: self.excludes.iter().map(relative).collect(),
            lint: own(&self.lint),
            breaking: own(&self.breaking),
            plugins: self.plugins.clone(),
            policies: self.policies.clone(),
            directory,
        }
    }
}

/// Returns false if the project has no buf file at its top.
pub(super) fn apply(survey: &mut Survey) -> Result<bool, Error> {
    adopt_enclosing(survey);
    let modules = modules(survey, survey.root)?;
    for module in &modules {
        let mut exclude: Vec<_> = module.excludes.iter().cloned().map(Pattern::path).collect();
        exclude.extend(Pattern::parse("**/node_modules", &module.directory));
        let includes = if module.includes.is_empty() {
            std::slice::from_ref(&module.directory)
        } else {
            &module.includes
        };
        for include in includes {
            if add_matches(survey, &Pattern::path(include.clone()), &exclude)? == 0 {
                survey
                    .layout
                    .warnings
                    .empty_module(&super::relative(include, survey.root));
            }
        }
    }
    adopt(survey, survey.root, &modules);
    Ok(!modules.is_empty())
}

/// Takes the import roots and dependencies from a buf file that does not decide the layout.
pub(super) fn add_nested(survey: &mut Survey, directory: &Path) {
    match modules(survey, directory) {
        Ok(modules) => adopt(survey, directory, &modules),
        // The project did not ask for this file, so only its checks say that it is at fault.
        Err(error) => {
            let file = ModuleFile::faulty(error.to_string());
            let checked = file.into_modules(directory).into_iter();
            let checked = checked.map(|module| module.relative_to(survey.root, directory));
            survey.layout.buf_modules.extend(checked);
        }
    }
}

/// Takes the modules of a workspace above the root, if one of them has files in the root.
pub(super) fn adopt_enclosing(survey: &mut Survey) {
    let root = survey.root;
    // The nearest buf file governs, unless a workspace further up lists its directory.
    let has_own = (FILES.iter()).any(|name| matches!(survey.text(&root.join(name)), Ok(Some(_))));
    let mut nearest = None;
    for (inner, outer) in root.ancestors().zip(root.ancestors().skip(1)) {
        if inner.join(".git").exists() {
            break;
        }
        let modules = modules(survey, outer).unwrap_or_default();
        let top = nearest.as_ref().map_or(root, |(top, _)| *top);
        if modules
            .iter()
            .any(|it| it.directory.starts_with(top) && (top == root || it.encloses(root)))
        {
            nearest = Some((outer, modules));
            break;
        }
        if !has_own && nearest.is_none() && modules.iter().any(|it| it.encloses(root)) {
            nearest = Some((outer, modules));
        }
    }
    if let Some((top, modules)) = nearest {
        // Every file of the project is in that workspace's reach, so the root stands for it.
        adopt(survey, root, &modules);
        dependencies::add_modules(survey, top, root);
    }
}

fn adopt(survey: &mut Survey, workspace: &Path, modules: &[Module]) {
    let Layout {
        roots, buf_modules, ..
    } = &mut survey.layout;
    roots.extend(
        modules
            .iter()
            .map(|it| ImportRoot::new(it.directory.clone())),
    );
    // A member of a workspace is come upon again by itself.
    let new: Vec<_> = (modules.iter())
        .map(|module| module.relative_to(survey.root, workspace))
        .filter(|module| {
            buf_modules
                .iter()
                .all(|it| it.directory != module.directory)
        })
        .collect();
    buf_modules.extend(new);
    let members = modules.iter().map(|module| module.directory.as_path());
    for directory in [workspace].into_iter().chain(members) {
        dependencies::add_modules(survey, directory, workspace);
    }
}

pub(super) fn read<T: DeserializeOwned + Default>(
    survey: &mut Survey,
    path: &Path,
) -> Result<Option<T>, Error> {
    survey
        .text(path)?
        .map(|text| parse_yaml(path, &text))
        .transpose()
}

fn modules(survey: &mut Survey, directory: &Path) -> Result<Vec<Module>, Error> {
    let Some(workspace) = read::<WorkspaceFile>(survey, &directory.join(WORKSPACE_FILE))? else {
        let file: Option<ModuleFile> = read(survey, &directory.join(MODULE_FILE))?;
        return Ok(file
            .map(|file| file.into_modules(directory))
            .unwrap_or_default());
    };
    let mut modules = Vec::new();
    for member in workspace.directories {
        let member = directory.join(member).clean();
        let file: Option<ModuleFile> = read(survey, &member.join(MODULE_FILE))?;
        let default = || ModuleFile {
            version: Some(Version::V1),
            ..ModuleFile::default()
        };
        modules.extend(file.unwrap_or_else(default).into_modules(&member));
    }
    Ok(modules)
}

/// A plugin is a name, or a command with its arguments.
fn names(entries: &[Value], key: &str) -> Vec<String> {
    let name = |entry: &Value| {
        Some(
            entry[key]
                .get(0)
                .unwrap_or(&entry[key])
                .as_str()?
                .to_owned(),
        )
    };
    entries.iter().filter_map(name).collect()
}

impl ModuleFile {
    fn faulty(error: String) -> ModuleFile {
        let section = Section {
            errors: vec![error],
            ..Section::default()
        };
        ModuleFile {
            version: Some(Version::V1),
            lint: section.clone(),
            breaking: section,
            ..ModuleFile::default()
        }
    }

    /// Every path in the file is relative to the file, not to its module.
    fn into_modules(mut self, directory: &Path) -> Vec<Module> {
        let version = self.version.unwrap_or_else(|| {
            let error = "it states no `version`, and is read as v1beta1";
            self.lint.errors.push(error.to_owned());
            self.breaking.errors.push(error.to_owned());
            Version::V1beta1
        });
        let of_entries = self.modules.iter().flat_map(|it| it.other_keys.keys());
        let faults: Vec<_> = (self.other_keys.keys().chain(of_entries))
            .filter(|key| !["name", "deps"].contains(&key.as_str()))
            .map(|key| format!("the key `{key:.60}` is unknown"))
            .collect();
        let absolute = |paths: &[PathBuf]| {
            paths
                .iter()
                .map(|path| directory.join(path).clean())
                .collect()
        };
        let Build {
            mut roots,
            excludes,
        } = self.build;
        if roots.is_empty() && self.modules.is_empty() {
            roots.push(PathBuf::new());
        }
        let older = roots.into_iter().map(|path| ModuleEntry {
            path,
            excludes: excludes.clone(),
            ..ModuleEntry::default()
        });
        // A module's own section replaces the file's, and is not merged with it.
        let own_or = |own: Section, common: &Section| {
            let is_shared = own.is_empty();
            let mut section = if is_shared { common.clone() } else { own };
            section.errors.extend_from_slice(&faults);
            (section, is_shared)
        };
        older
            .chain(self.modules)
            .map(|entry| Module {
                version,
                config: directory.join(MODULE_FILE),
                plugins: names(&self.plugins, "plugin"),
                policies: names(&self.policies, "policy"),
                base: match version {
                    Version::V1beta1 => directory.join(&entry.path),
                    Version::V1 | Version::V2 => directory.to_owned(),
                },
                lint: own_or(entry.lint, &self.lint),
                breaking: own_or(entry.breaking, &self.breaking),
                directory: directory.join(entry.path).clean(),
                includes: absolute(&entry.includes),
                excludes: absolute(&entry.excludes),
            })
            .collect()
    }
}

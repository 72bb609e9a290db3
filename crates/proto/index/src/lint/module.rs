//! The files that buf lints together, and the findings that are kept for them.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::config::Config;
use super::linter::{Linter, ModuleFile, ModuleLinter};
use crate::buf::{Version, is_within};
use crate::check::Findings;
use crate::link::FileId;
use crate::schema::SchemaFile;
use crate::{Diagnostic, Index};

pub(super) struct ModuleFiles {
    /// Whether a `buf.yaml` names the module.
    pub(super) is_governed: bool,
    pub(super) members: Vec<Member>,
    findings: OnceLock<Vec<Diagnostic>>,
}

pub(super) struct Member {
    pub(super) id: FileId,
    /// The length of the module's directory in the file's path.
    root: usize,
    /// Its name in a module that begins above the project root, of which its path is only the end.
    longer_name: Option<String>,
    findings: OnceLock<Findings>,
    /// Those of the rules that compare files, if it was linted alone.
    shared_findings: OnceLock<Vec<Diagnostic>>,
}

impl ModuleFiles {
    pub(super) fn all(index: &Index) -> Vec<ModuleFiles> {
        let roots = LazyCell::new(|| import_roots(index));
        let mut modules = BTreeMap::new();
        for file in index.files() {
            let module = file.buf_module();
            let root = match module {
                Some(module) => &module.directory,
                None => *(roots.iter().rfind(|root| is_within(file.path(), root))).unwrap_or(&""),
            };
            // The roots of a v1beta1 file are one module. In v2, two modules may share a directory.
            let key = match module {
                Some(it) if it.version == Version::V1beta1 => (Some(&it.config), "", None),
                Some(it) => (Some(&it.config), root, Some((&it.includes, &it.excludes))),
                None => (None, root, None),
            };
            let files = modules.entry(key).or_insert_with(|| ModuleFiles {
                is_governed: module.is_some(),
                members: Vec::new(),
                findings: OnceLock::new(),
            });
            let enclosing = module.filter(|it| !it.project_root.is_empty());
            files.members.push(Member {
                id: file.id,
                root: root.len(),
                longer_name: enclosing.and_then(|it| Some(it.import_name(file.path())?.into())),
                shared_findings: OnceLock::new(),
                findings: OnceLock::new(),
            });
        }
        modules.into_values().collect()
    }

    /// The findings of the rules that compare files, in one member or in all.
    pub(super) fn findings<'a>(
        &'a self,
        index: &Index,
        only: Option<&'a Member>,
        config: &Config,
    ) -> &'a [Diagnostic] {
        let slot = only.map_or(&self.findings, |member| &member.shared_findings);
        slot.get_or_init(|| self.compare(index, only.as_ref().map(std::slice::from_ref), config))
    }

    /// The same for some members, in order. These findings are not kept.
    pub(super) fn compare(
        &self,
        index: &Index,
        only: Option<&[&Member]>,
        config: &Config,
    ) -> Vec<Diagnostic> {
        let files = self.members.iter().map(|member| member.named(index));
        let only: Option<Vec<_>> = only.map(|only| only.iter().map(|it| it.named(index)).collect());
        ModuleLinter::run(files.collect(), only.as_deref(), config)
    }
}

impl Member {
    pub(super) fn file<'a>(&self, index: &'a Index) -> SchemaFile<'a> {
        SchemaFile { index, id: self.id }
    }

    fn named<'a>(&'a self, index: &'a Index) -> ModuleFile<'a> {
        let file = self.file(index);
        let name = (self.longer_name.as_deref())
            .unwrap_or_else(|| file.path()[self.root..].trim_start_matches('/'));
        let (directory, base_name) = name.rsplit_once('/').unwrap_or((".", name));
        ModuleFile {
            file,
            root: self.root,
            directory,
            base_name,
        }
    }

    /// The findings of the rules that judge one file.
    pub(super) fn findings(&self, index: &Index, config: &Config) -> &[Diagnostic] {
        self.findings.get_or_init(|| {
            let lint = || Linter::run(self.named(index), config);
            index.checks.memos.linted(self.file(index), self.root, lint)
        })
    }
}

/// The directories that imports are written from. Without a `buf.yaml`, buf would be run in these.
fn import_roots(index: &Index) -> BTreeSet<&str> {
    let imports = index.files().flat_map(SchemaFile::imports);
    imports
        .filter_map(|import| {
            let target = import.target.filter(|target| target.is_listed())?;
            let root = target.path().strip_suffix(import.name)?;
            root.strip_suffix('/').or(root.is_empty().then_some(root))
        })
        .collect()
}

//! Imports: missing, circular, repeated, of the wrong kind, or unused.

use foldhash::{HashMap, HashSet};
use proto_syntax::{Edition, ImportKind};

use super::checker::Checker;
use super::paths::{Absence, is_relative};
use super::places::Place;
use super::survey::{closure, imported};
use crate::Edit;
use crate::schema::options::settings::is_lite;
use crate::schema::{Import, SchemaFile};

/// The search for a cycle's path gives up after so many files, and the cycle is named without it.
const MAX_CYCLE_SEARCH: usize = 200;

impl<'a> Checker<'a, '_> {
    pub(super) fn check_import_targets(&mut self) {
        let mut seen = HashMap::default();
        let mut is_in_cycle = false;
        for import in self.file.imports() {
            let earlier = seen.insert(import.name, import.kind);
            match import.target {
                _ if earlier.is_some() => {
                    self.error(
                        "IMPORT_DUPLICATE",
                        import.offset,
                        format_args!("\"{}\" is imported twice; remove one", import.name),
                    );
                    if earlier == Some(import.kind) {
                        self.offer_removal(0, import.offset);
                    }
                }
                None => self.report_missing(import),
                Some(target)
                    if !is_in_cycle && self.survey.import_each_other(self.file, target) =>
                {
                    is_in_cycle = true;
                    let cycle = self.cycle_through(target).join(" -> ");
                    self.error(
                        "IMPORT_CYCLE",
                        import.offset,
                        format_args!(
                            "import cycle: {cycle}; move what the files share to one of its own"
                        ),
                    );
                }
                Some(target) => self.check_other_names(import, target),
            }
        }
    }

    /// protoc reads a file once for each name, and then finds all that it declares twice.
    fn check_other_names(&mut self, import: Import<'a>, target: SchemaFile<'a>) {
        if !self.survey.has_several_names(target) || target.symbols().next().is_none() {
            return;
        }
        let is_other =
            |it: &Import| it.name != import.name && it.target.is_some_and(|it| it.id == target.id);
        let mut files = closure(self.file, &mut HashSet::default()).into_iter();
        if let Some((importer, other)) =
            files.find_map(|it| Some((it, it.imports().find(is_other)?)))
        {
            let message = format!(
                "{} imports the same file as \"{}\", so protoc reads it twice; use one name in both",
                importer.path(),
                other.name
            );
            self.error("IMPORT_DUPLICATE", import.offset, message);
        }
    }

    /// What an absent dependency has is reported once, for all of its importers.
    fn report_missing(&mut self, Import { name, offset, .. }: Import<'a>) {
        let Absence::Mistake { meant } = self.survey.paths().absence(name, self.file) else {
            return;
        };
        let dependencies = &self.file.index.linked.dependencies;
        let remedy = match meant {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None if name == self.file.name() => "a file cannot import itself".to_owned(),
            None if is_relative(name) => {
                "write its path from an import root, with `/` and no `.` or `..`".to_owned()
            }
            None if name.starts_with("google/protobuf/") => {
                "protoc comes with no such file; import the one that has the type".to_owned()
            }
            None => {
                // A module seldom shares a directory with the project, so only a sole one is named.
                let mut providers = dependencies.providers(name, self.file.path());
                if providers.len() > 1 {
                    providers.clear();
                }
                format!("create it, or {}", dependencies.remedy(&providers))
            }
        };
        self.error(
            "IMPORT_NOT_FOUND",
            offset,
            format_args!("import \"{name}\" was not found; {remedy}"),
        );
        let certain = meant.filter(|it| {
            self.survey
                .paths()
                .is_certain(name, it, self.syntax.source())
                && self.may_import(it)
        });
        let written = offset.span(self.syntax);
        self.offer_fix(certain.map(|meant| Edit::replace(written, format!("\"{meant}\""))));
    }

    /// Whether an import of that name would be neither a repeat nor a cycle.
    fn may_import(&self, name: &str) -> bool {
        let mut files = self.file.index.all_files();
        self.file.imports().all(|it| it.name != name)
            && files
                .find(|it| it.name() == name)
                .is_none_or(|it| !self.is_imported_by(it))
    }

    /// The names along a shortest way from this file through `next` and back.
    fn cycle_through(&self, next: SchemaFile<'a>) -> Vec<&'a str> {
        let mut reached = vec![(next, None)];
        let mut seen = HashSet::from_iter([next.id]);
        for position in 0..MAX_CYCLE_SEARCH {
            let Some(&(file, _)) = reached.get(position) else {
                break;
            };
            if file.id == self.file.id {
                let back = std::iter::successors(Some(position), |&at| reached[at].1);
                let mut names: Vec<_> = back
                    .map(|at| reached[at].0.name())
                    .chain([file.name()])
                    .collect();
                names.reverse();
                return names;
            }
            let onward = imported(file)
                .filter(|it| self.survey.import_each_other(*it, next) && seen.insert(it.id));
            reached.extend(onward.map(|it| (it, Some(position))));
        }
        vec![self.file.name(), next.name(), "…", self.file.name()]
    }

    pub(super) fn check_import_kinds(&mut self) {
        let is_2024 = self.edition >= Edition::Edition2024;
        let is_full = !is_lite(self.file);
        let mut follows_option_import = false;
        for Import {
            name,
            kind,
            target,
            offset,
        } in self.file.imports()
        {
            match kind {
                ImportKind::Option if !is_2024 => self.error(
                    "IMPORT_KIND_INVALID",
                    offset,
                    "`import option` needs edition 2024; use a plain import",
                ),
                ImportKind::Option => follows_option_import = true,
                ImportKind::Weak if is_2024 => self.error(
                    "IMPORT_KIND_INVALID",
                    offset,
                    "edition 2024 has no `import weak`; use a plain import or `import option`",
                ),
                _ if follows_option_import => self.error(
                    "STATEMENT_MISPLACED",
                    offset,
                    "move this import above every `import option`",
                ),
                _ if is_full && target.is_some_and(is_lite) => {
                    self.error("LITE_RUNTIME_CONFLICT", offset, format_args!("\"{name}\" has `optimize_for = LITE_RUNTIME`, so only a file with that option may import it"));
                }
                _ => {}
            }
        }
    }

    pub(super) fn check_unused_imports(&mut self) {
        if !self.file.is_listed() || !self.damaged.is_empty() || self.file.lacks_import() {
            return;
        }
        for import in self
            .file
            .imports()
            .filter(|import| import.kind != ImportKind::Public)
        {
            // Like protoc, leave alone a file that passes others on.
            let forwards =
                |file: SchemaFile| file.imports().any(|it| it.kind == ImportKind::Public);
            if import
                .target
                .is_some_and(|target| !self.used.contains(&target.id) && !forwards(target))
            {
                self.warning(
                    "IMPORT_UNUSED",
                    import.offset,
                    format_args!("import \"{}\" is unused; remove it", import.name),
                );
                self.offer_removal(0, import.offset);
            }
        }
    }
}

//! Imports: missing, circular, repeated, of the wrong kind, or unused.

use foldhash::{HashMap, HashSet};
use proto_syntax::{Edition, ImportKind};

use super::checker::{Checker, nearest};
use super::settings::is_lite;
use super::survey::imported;
use crate::schema::{Import, SchemaFile};
use crate::{CONFIG_FILE, Index, well_known};

/// The search for a cycle's path gives up after so many files, and the cycle is named without it.
const MAX_CYCLE_SEARCH: usize = 200;

/// The names by which files can be imported.
pub(super) struct Paths<'a> {
    by_base_name: HashMap<&'a str, Vec<&'a str>>,
    by_directory: HashMap<&'a str, Vec<&'a str>>,
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

impl<'a> Paths<'a> {
    pub(super) fn of(index: &'a Index) -> Paths<'a> {
        let mut paths = Paths {
            by_base_name: HashMap::default(),
            by_directory: HashMap::default(),
        };
        for name in index
            .all_files()
            .map(SchemaFile::name)
            .chain(well_known::names())
        {
            let (directory, base_name) = split(name);
            paths.by_base_name.entry(base_name).or_default().push(name);
            paths.by_directory.entry(directory).or_default().push(name);
        }
        paths
    }

    /// A file of nearly that name in that directory, or of that name in nearly that directory.
    fn nearest(&self, missing: &str, importer: &str) -> Option<&'a str> {
        /// Every importer of an absent file asks again.
        const MOST_COMPARED: usize = 200;
        let (directory, base_name) = split(missing);
        let among = |names: Option<&Vec<&'a str>>| -> Vec<&'a str> {
            names
                .into_iter()
                .flatten()
                .copied()
                .filter(|name| *name != importer)
                .take(MOST_COMPARED)
                .collect()
        };
        let (namesakes, neighbours) = (
            among(self.by_base_name.get(base_name)),
            among(self.by_directory.get(directory)),
        );
        let tail = missing.trim_start_matches(['.', '/']);
        let stem = |name: &'a str| split(name).1.trim_end_matches(".proto");
        (namesakes
            .iter()
            .copied()
            .find(|name| name.ends_with(tail) || missing.ends_with(name)))
        .or_else(|| {
            Some(
                nearest(
                    base_name.trim_end_matches(".proto"),
                    neighbours.iter().map(|&name| (stem(name), name)),
                )?
                .1,
            )
        })
        .or_else(|| {
            Some(
                nearest(
                    directory,
                    namesakes.iter().map(|&name| (split(name).0, name)),
                )?
                .1,
            )
        })
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_import_targets(&mut self) {
        let mut seen = HashSet::default();
        let mut is_in_cycle = false;
        for import in self.file.imports() {
            match import.target {
                _ if !seen.insert(import.name) => {
                    self.error(
                        import.offset,
                        format_args!("\"{}\" is imported twice; remove one", import.name),
                    );
                }
                None => self.report_missing(import),
                Some(target)
                    if !is_in_cycle && self.survey.import_each_other(self.file, target) =>
                {
                    is_in_cycle = true;
                    let cycle = self.cycle_through(target).join(" -> ");
                    self.error(
                        import.offset,
                        format_args!(
                            "import cycle: {cycle}; move what the files share to one of its own"
                        ),
                    );
                }
                Some(_) => {}
            }
        }
    }

    fn report_missing(&mut self, Import { name, offset, .. }: Import) {
        let is_relative = name.split('/').any(|part| matches!(part, "" | "." | ".."));
        let meant = self
            .may_suggest()
            .then(|| self.survey.paths().nearest(name, self.file.name()));
        let remedy = match meant.flatten() {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None if name == self.file.name() => "a file cannot import itself".to_owned(),
            None if is_relative || name.contains('\\') => {
                "write its path from an import root, with `/` and no `.` or `..`".to_owned()
            }
            None => format!("add its root to import_paths in {CONFIG_FILE}"),
        };
        self.error(
            offset,
            format_args!("import \"{name}\" was not found; {remedy}"),
        );
        if let Some(reported) = self.diagnostics.last_mut() {
            reported.rule = "IMPORT_NOT_FOUND";
        }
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
                    offset,
                    "`import option` needs edition 2024; use a plain import",
                ),
                ImportKind::Option => follows_option_import = true,
                ImportKind::Weak if is_2024 => self.error(
                    offset,
                    "edition 2024 has no `import weak`; use a plain import or `import option`",
                ),
                _ if follows_option_import => {
                    self.error(offset, "move this import above every `import option`")
                }
                _ if is_full && target.is_some_and(is_lite) => {
                    self.error(offset, format_args!("\"{name}\" has `optimize_for = LITE_RUNTIME`, so only a file with that option may import it"));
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
                    import.offset,
                    format_args!("import \"{}\" is unused; remove it", import.name),
                );
            }
        }
    }
}

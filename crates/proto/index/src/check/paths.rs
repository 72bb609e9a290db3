//! Tells an import that is mistaken from one whose dependency is absent.

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::checker::nearest;
use super::slips::{is_mistyped, is_only_slip};
use crate::Index;
use crate::link::FileId;
use crate::schema::SchemaFile;
use crate::well_known::{self, Family};

/// Why an import was not found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absence<'a> {
    /// It is misspelt, or names a file among the project's own.
    Mistake {
        meant: Option<&'a str>,
    },
    /// Another version of a built-in dependency may have it.
    NotBuiltIn(&'static Family),
    Dependency,
}

pub(super) fn is_relative(name: &str) -> bool {
    name.contains('\\') || name.split('/').any(|part| matches!(part, "" | "." | ".."))
}

/// Whether two names differ by no more than a slip of the fingers.
pub(super) fn is_slip(name: &str, meant: &str) -> bool {
    name.len().abs_diff(meant.len()) <= 2 && strsim::osa_distance(name, meant) <= 2
}

/// The names by which files can be imported.
pub(super) struct Paths<'a> {
    by_base_name: HashMap<&'a str, Vec<&'a str>>,
    by_directory: HashMap<&'a str, Vec<&'a str>>,
    /// Those of the project's own files.
    own_directories: HashSet<&'a str>,
    own_packages: HashSet<&'a str>,
    /// Hundreds of files may import one that is absent, and each asks for every name that it lacks.
    absences: Mutex<HashMap<(&'a str, FileId), Absence<'a>>>,
}

pub(super) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

fn stem(name: &str) -> &str {
    split(name).1.trim_end_matches(".proto")
}

impl<'a> Paths<'a> {
    pub(super) fn of(index: &'a Index) -> Paths<'a> {
        let mut paths = Paths {
            by_base_name: HashMap::default(),
            by_directory: HashMap::default(),
            own_directories: index.files().map(|file| split(file.name()).0).collect(),
            own_packages: index.files().map(SchemaFile::package).collect(),
            absences: Mutex::default(),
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

    pub(super) fn is_own_package(&self, package: &str) -> bool {
        self.own_packages.contains(package)
    }

    pub(super) fn absence(&self, name: &'a str, importer: SchemaFile) -> Absence<'a> {
        let absences = || self.absences.lock().unwrap_or_else(PoisonError::into_inner);
        let known = absences().get(&(name, importer.id)).copied();
        known.unwrap_or_else(|| {
            let absence = self.find_absence(name, importer);
            absences().insert((name, importer.id), absence);
            absence
        })
    }

    fn find_absence(&self, name: &str, importer: SchemaFile) -> Absence<'a> {
        let dependencies = &importer.index.linked.dependencies;
        if dependencies.left_out(name).is_some() {
            return Absence::Dependency;
        }
        let family = Family::of(name).filter(|family| !dependencies.has_cached(family));
        let may_be_fetched = !dependencies.providers(name, importer.path()).is_empty();
        let is_own = match split(name).0 {
            "google/protobuf" => true,
            "" if may_be_fetched => false,
            directory => self.own_directories.contains(directory),
        };
        let meant = self.nearest(name, importer.name());
        // The files of a dependency often have names much like the project's own.
        // So have other versions of a built-in one, and its files by their Go module's path.
        let is_likely = |meant: &str| {
            family.is_none() && !may_be_fetched && Family::of(meant).is_none()
                || is_slip(name, meant)
                || meant.ends_with(name)
        };
        if is_own || is_relative(name) || meant.is_some_and(is_likely) {
            return Absence::Mistake { meant };
        }
        family.map_or(Absence::Dependency, Absence::NotBuiltIn)
    }

    /// Whether the import `name`, which was not found, can stand for no file but `meant`.
    pub(super) fn is_certain(&self, name: &str, meant: &str, source: &str) -> bool {
        let ((directory, base_name), (home, meant_base)) = (split(name), split(meant));
        // The project may be about to get a file, but a built-in dependency is not.
        let is_built_in = well_known::names().any(|it| it == meant);
        if directory != home {
            let mut namesakes = self.by_base_name.get(base_name).into_iter().flatten();
            let is_misrooted =
                meant.ends_with(name.trim_start_matches(['.', '/'])) || name.ends_with(meant);
            return base_name == meant_base
                && (is_misrooted
                    || is_mistyped(directory, home, source)
                    || is_built_in && is_slip(name, meant))
                && namesakes.all(|it| *it == meant);
        }
        // A built-in file that is in use is listed twice.
        let neighbours: HashSet<_> = self.by_directory.get(home).into_iter().flatten().collect();
        is_only_slip(
            base_name,
            meant_base,
            neighbours.iter().map(|it| split(it).1),
        ) && (is_built_in || is_mistyped(stem(name), stem(meant), source))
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
                .filter(|name| *name != importer && *name != missing)
                .take(MOST_COMPARED)
                .collect()
        };
        let (namesakes, neighbours) = (
            among(self.by_base_name.get(base_name)),
            among(self.by_directory.get(directory)),
        );
        let tail = missing.trim_start_matches(['.', '/']);
        (namesakes
            .iter()
            .copied()
            .find(|name| name.ends_with(tail) || missing.ends_with(name)))
        .or_else(|| {
            Some(
                nearest(
                    stem(missing),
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

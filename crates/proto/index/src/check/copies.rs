//! Names that more than one file declares. They may coexist until one file needs both.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::checker::Checker;
use super::paths::split;
use super::survey::closure;
use crate::buf::Module;
use crate::link::FileId;
use crate::schema::{Item, SchemaFile};
use crate::scope::enclosing_scopes;

/// One file's declaration of a name at the top of a package. Two nested names can be equal only
/// if two of these are.
#[derive(Clone)]
struct Claim<'a> {
    package: &'a str,
    name: Cow<'a, str>,
    file: SchemaFile<'a>,
    offset: u32,
    /// Any number of files may share a package.
    is_package: bool,
}

impl<'a> Claim<'a> {
    fn key(&self) -> (&'a str, Cow<'a, str>) {
        (self.package, self.name.clone())
    }

    fn full_name(&self) -> String {
        format!("{}.{}", self.package, self.name)
            .trim_start_matches('.')
            .to_owned()
    }

    /// Files of one import name are versions of each other, and protoc would read only one.
    fn conflicts_with(&self, other: &Claim) -> bool {
        !(self.is_package && other.is_package) && self.file.name() != other.file.name()
    }

    fn place(&self) -> String {
        let kind = if self.is_package { "as a package " } else { "" };
        format!(
            "{kind}in {}:{}",
            self.file.path(),
            self.file.syntax().line(self.offset)
        )
    }
}

fn claims(file: SchemaFile<'_>) -> impl Iterator<Item = Claim<'_>> {
    let package = file.package();
    let offset = file.syntax().tree().package.map_or(0, |name| name.0.start);
    let packages = enclosing_scopes(package)
        .take(super::file::MAX_PACKAGE_PARTS)
        .map(move |scope| {
            let (package, name) = scope.rsplit_once('.').unwrap_or(("", scope));
            Claim {
                package,
                name: name.into(),
                file,
                offset,
                is_package: true,
            }
        });
    let top_level = file
        .symbols()
        .filter(move |item| item.scope().len() == package.len());
    let with_values = top_level.flat_map(|item| {
        let values = matches!(item, Item::Enum(_)).then(|| item.members());
        [item].into_iter().chain(values.into_iter().flatten())
    });
    packages.chain(with_values.map(move |item| Claim {
        package,
        name: item.name(),
        file,
        offset: item.offset(),
        is_package: false,
    }))
}

/// The files of a buf module are compiled together, and others of one package in one directory
/// nearly always are.
pub(super) fn neighbourhood(file: SchemaFile<'_>) -> (&str, Option<*const Module>, &str) {
    match file.buf_module() {
        Some(module) => (file.package(), Some(module), ""),
        None => (file.package(), None, split(file.path()).0),
    }
}

pub(super) struct Contests<'a> {
    /// Each file's claims to names that another file has too.
    by_file: HashMap<FileId, Vec<Claim<'a>>>,
    /// For a file, its first claim that a neighbour makes too, and the neighbour's.
    with_neighbour: HashMap<FileId, [Claim<'a>; 2]>,
}

impl<'a> Contests<'a> {
    pub(super) fn among(files: impl Iterator<Item = SchemaFile<'a>>) -> Contests<'a> {
        let mut all: Vec<_> = files.flat_map(claims).collect();
        all.sort_by_cached_key(|claim| {
            (
                crate::source::hash_name(claim.package),
                claim.name.clone(),
                claim.file.id,
            )
        });
        let mut contests = Contests {
            by_file: HashMap::default(),
            with_neighbour: HashMap::default(),
        };
        for rivals in all.chunk_by(|a, b| a.package == b.package && a.name == b.name) {
            if rivals.iter().any(|it| !it.is_package)
                && rivals.iter().any(|it| it.file.id != rivals[0].file.id)
            {
                contests.add(rivals);
            }
        }
        contests
    }

    fn add(&mut self, rivals: &[Claim<'a>]) {
        let mut first_in_neighbourhood = HashMap::default();
        for claim in rivals {
            self.by_file
                .entry(claim.file.id)
                .or_default()
                .push(claim.clone());
            if claim.is_package || !claim.file.is_listed() {
                continue;
            }
            let first: &Claim = first_in_neighbourhood
                .entry(neighbourhood(claim.file))
                .or_insert(claim);
            for [own, other] in [[first, claim], [claim, first]] {
                let known = self.with_neighbour.get(&own.file.id);
                if own.conflicts_with(other)
                    && known.is_none_or(|[known, _]| own.offset < known.offset)
                {
                    self.with_neighbour
                        .insert(own.file.id, [own.clone(), other.clone()]);
                }
            }
        }
    }

    pub(super) fn involve(&self, file: SchemaFile) -> bool {
        self.by_file.contains_key(&file.id)
    }

    pub(super) fn involve_neighbour_of(&self, file: SchemaFile) -> bool {
        self.with_neighbour.contains_key(&file.id)
    }

    fn of(&self, file: SchemaFile) -> &[Claim<'a>] {
        self.by_file.get(&file.id).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_copies(&mut self) {
        if !self.survey.reaches_contest(self.file) {
            return;
        }
        let contests = &self.survey.contests;
        let mut seen = HashSet::from_iter([self.file.id]);
        let mut imported = HashMap::default();
        for import in self.file.imports() {
            let Some(target) = import.target.filter(|it| self.survey.reaches_contest(*it)) else {
                continue;
            };
            let mut conflicts = Vec::new();
            for claim in closure(target, &mut seen)
                .into_iter()
                .flat_map(|file| contests.of(file))
            {
                match imported.entry(claim.key()) {
                    Entry::Vacant(slot) => drop(slot.insert(claim)),
                    Entry::Occupied(first) => conflicts.extend(
                        first
                            .get()
                            .conflicts_with(claim)
                            .then_some([*first.get(), claim]),
                    ),
                }
            }
            self.report_meeting(import.offset, target, &conflicts);
        }
        let mut is_refused = false;
        for own in contests.of(self.file) {
            if let Some(other) = imported
                .get(&own.key())
                .filter(|other| other.conflicts_with(own))
            {
                is_refused = true;
                self.error(
                    "NAME_DUPLICATE",
                    own.offset,
                    format_args!(
                        "`{}` is already defined {}; rename or remove one of them",
                        own.full_name(),
                        other.place()
                    ),
                );
            }
        }
        if let Some([own, other]) = contests
            .with_neighbour
            .get(&self.file.id)
            .filter(|_| !is_refused)
        {
            let message = format!(
                "`{}` is also defined {}, so the two files cannot be compiled together",
                own.full_name(),
                other.place()
            );
            match self.file.buf_module() {
                Some(_) => self.error("NAME_DUPLICATE", own.offset, message),
                None => self.warning("NAME_DUPLICATE", own.offset, message),
            }
        }
    }

    /// Two that the import brings by itself are the mistake of a file under it.
    fn report_meeting(&mut self, offset: u32, import: SchemaFile<'a>, conflicts: &[[&Claim; 2]]) {
        if conflicts.is_empty() {
            return;
        }
        let mut under = HashSet::default();
        closure(import, &mut under);
        if let Some([first, second]) = conflicts
            .iter()
            .find(|[first, _]| !under.contains(&first.file.id))
        {
            self.error("NAME_DUPLICATE", offset, format_args!("this import brings `{}` {}, but an earlier one has it {}; rename or remove one of them", second.full_name(), second.place(), first.place()));
        }
    }
}

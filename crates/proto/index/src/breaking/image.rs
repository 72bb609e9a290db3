//! Divides a project into what is compared under one policy. buf compares each module by itself,
//! together with all that it imports, and calls that its image.

use foldhash::HashSet;

use super::pairing::Pair;
use super::policy::{DEFAULT_LEVEL, Policy};
use super::{Level, damage};
use crate::baseline::Fate;
use crate::buf::{Module, Version, module_of};
use crate::schema::SchemaFile;
use crate::{Baseline, Index};

#[derive(Clone, Copy, PartialEq)]
enum Membership {
    Outside,
    Imported,
    Own,
}

pub(super) struct Image<'a> {
    pub(super) policy: Policy<'a>,
    pub(super) current: &'a Index,
    /// By file, for the earlier and the current version.
    members: [Vec<Membership>; 2],
}

impl<'a> Image<'a> {
    /// One for each module and one for the files outside them, or a single one if a level is given.
    pub(super) fn all(
        baseline: &'a Baseline,
        current: &'a Index,
        pairs: &[Pair<'a>],
        level: Option<Level>,
    ) -> Vec<Image<'a>> {
        let versions = [&*baseline.index, current];
        if level.is_some() || current.linked.buf_modules.is_empty() {
            let membership = |file: SchemaFile| match file.is_listed() {
                true => Membership::Own,
                false => Membership::Imported,
            };
            return vec![Image {
                policy: Policy::Level(level.unwrap_or(DEFAULT_LEVEL)),
                current,
                members: versions.map(|index| index.all_files().map(membership).collect()),
            }];
        }
        let owners = [
            earlier_owners(versions, pairs),
            current.files().map(SchemaFile::buf_module).collect(),
        ];
        let mut modules: Vec<Option<&Module>> = Vec::new();
        for owner in owners.iter().rev().flatten() {
            if !modules.iter().any(|known| is_same(*known, *owner)) {
                modules.push(*owner);
            }
        }
        let image = |module: Option<&'a Module>| Image {
            policy: module.map_or(Policy::Level(DEFAULT_LEVEL), Policy::of),
            current,
            members: [0, 1].map(|side| {
                let is_own = |file: &SchemaFile| {
                    let belongs = [Baseline::is_earlier, Baseline::is_current][side];
                    is_same(owners[side][file.id as usize], module)
                        && belongs(baseline, file.path())
                };
                members(versions[side], is_own)
            }),
        };
        modules.into_iter().map(image).collect()
    }

    fn membership(&self, file: SchemaFile) -> Membership {
        self.members[usize::from(std::ptr::eq(file.index, self.current))][file.id as usize]
    }

    pub(super) fn owns(&self, file: SchemaFile) -> bool {
        self.membership(file) == Membership::Own
    }

    pub(super) fn has(&self, file: SchemaFile) -> bool {
        self.membership(file) != Membership::Outside
    }

    /// The files from elsewhere that the module no longer imports. buf takes them for deleted.
    pub(super) fn dropped_imports(&self, baseline: &'a Baseline) -> Vec<SchemaFile<'a>> {
        if matches!(self.policy, Policy::Level(_)) {
            return Vec::new();
        }
        let current = || self.current.all_files().filter(|file| self.has(*file));
        let names: HashSet<_> = current().map(SchemaFile::name).collect();
        let (own, dropped): (Vec<_>, Vec<_>) = (baseline.index.all_files())
            .filter(|file| self.has(*file) && !names.contains(file.name()))
            .partition(|file| self.owns(*file));
        // An import may only seem to be gone, where a file was not found or not read whole.
        let may_import = |file: SchemaFile| {
            let mut absent = file.imports().filter(|it| it.target.is_none());
            damage::errors(file).next().is_some()
                || absent.any(|import| dropped.iter().any(|it| it.name() == import.name))
        };
        let is_unread = |file: &SchemaFile| matches!(baseline.fate(file.path()), Fate::Unreadable);
        if dropped.is_empty() || current().any(may_import) || own.iter().any(is_unread) {
            return Vec::new();
        }
        dropped
    }
}

/// The roots of a v1beta1 file are parts of one module.
fn is_same(a: Option<&Module>, b: Option<&Module>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) if a.version == Version::V1beta1 => a.config == b.config,
        _ => a.map(std::ptr::from_ref) == b.map(std::ptr::from_ref),
    }
}

/// The current module that answers for each of the earlier files. A module that is gone answers
/// for itself.
fn earlier_owners<'a>(
    [earlier, current]: [&'a Index; 2],
    pairs: &[Pair<'a>],
) -> Vec<Option<&'a Module>> {
    let modules = &current.linked.buf_modules;
    let successor = |old: &'a Module| {
        let same = (modules.iter())
            .find(|new| (&new.directory, &new.includes) == (&old.directory, &old.includes));
        let moved = || {
            let mut pairs = pairs.iter().filter_map(|pair| pair[0].zip(pair[1]));
            pairs
                .find(|(file, _)| is_same(file.buf_module(), Some(old)))?
                .1
                .buf_module()
        };
        same.or_else(moved)
    };
    let successors: Vec<_> = (earlier.linked.buf_modules.iter())
        .map(|old| (old, successor(old)))
        .collect();
    let mut partners = vec![None; earlier.linked.files.len()];
    for (old, new) in pairs.iter().filter_map(|pair| pair[0].zip(pair[1])) {
        partners[old.id as usize] = Some(new);
    }
    let owner = |file: SchemaFile<'a>| {
        let old = file.buf_module();
        let holder = || module_of(modules, file.path());
        let partner = partners[file.id as usize].filter(|_| old.is_none());
        (partner.and_then(SchemaFile::buf_module))
            .or_else(holder)
            .or_else(|| successors.iter().find(|it| is_same(Some(it.0), old))?.1)
            .or(old)
    };
    earlier.files().map(owner).collect()
}

fn members(index: &Index, is_own: impl Fn(&SchemaFile) -> bool) -> Vec<Membership> {
    let mut members = vec![Membership::Outside; index.linked.files.len()];
    let mut pending: Vec<_> = index.files().filter(is_own).map(|file| file.id).collect();
    for id in &pending {
        members[*id as usize] = Membership::Own;
    }
    while let Some(id) = pending.pop() {
        for &imported in index.linked.files[id as usize].imports.iter().flatten() {
            if members[imported as usize] == Membership::Outside {
                members[imported as usize] = Membership::Imported;
                pending.push(imported);
            }
        }
    }
    members
}

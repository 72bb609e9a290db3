//! Matches the files of two versions, and picks those in which something can differ.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use proto_syntax::{DottedName, FieldType, ImportKind, TypeName};
use rayon::prelude::*;

use crate::link::FileId;
use crate::resolver::last_part;
use crate::schema::{Item, SchemaFile};
use crate::{Baseline, Index};

/// The earlier and the current version of a file, of which one may not exist.
pub(super) type Pair<'a> = [Option<SchemaFile<'a>>; 2];

struct Pairing<'a> {
    pairs: Vec<[SchemaFile<'a>; 2]>,
    removed: Vec<SchemaFile<'a>>,
    added: Vec<SchemaFile<'a>>,
}

impl<'a> Pairing<'a> {
    /// Pairs those of the files without a partner that have the same key.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(SchemaFile<'a>) -> K) {
        let mut free: HashMap<K, SchemaFile> =
            self.added.iter().rev().map(|it| (key(*it), *it)).collect();
        let mut taken = HashSet::default();
        self.removed.retain(|&old| {
            let partner = free.remove(&key(old));
            self.pairs.extend(partner.map(|new| [old, new]));
            taken.extend(partner.map(|new| new.id));
            partner.is_none()
        });
        self.added.retain(|new| !taken.contains(&new.id));
    }
}

pub(super) fn differing<'a>(baseline: &'a Baseline, current: &'a Index) -> Vec<Pair<'a>> {
    let earlier = &*baseline.index;
    let mut pairing = Pairing {
        pairs: Vec::new(),
        removed: earlier
            .all_files()
            .filter(|it| baseline.is_earlier(it.path()))
            .collect(),
        added: current
            .all_files()
            .filter(|it| baseline.is_current(it.path()))
            .collect(),
    };
    // By its parse first, which tells a built-in file from a copy of it at the same path.
    pairing.pair_by(|file| (file.name(), Arc::as_ptr(&file.linked().source)));
    pairing.pair_by(|file| (file.name(), file.path()));
    // Without buf's roots a name is a guess, which an edit to another file can change.
    if !(earlier.linked.is_buf && current.linked.is_buf) {
        pairing.pair_by(SchemaFile::path);
    }
    pairing.pair_by(SchemaFile::name);

    let Pairing {
        pairs,
        removed,
        added,
    } = pairing;
    let mut partners = vec![None; earlier.linked.files.len()];
    for [old, new] in &pairs {
        partners[old.id as usize] = Some(new.id);
    }
    let (edited, unedited): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|&[old, new]| {
        // A file that has moved may now be in another module.
        old.path() != new.path()
            || !has_same_text(old, new)
            || !has_same_imports(old, new, &partners)
    });
    let ripple = Ripple::new(&edited, &partners);
    let reached: Vec<_> = (unedited.into_par_iter())
        .filter(|[_, new]| ripple.reaches(*new))
        .collect();
    (edited.into_iter().chain(reached).map(|pair| pair.map(Some)))
        .chain(removed.into_iter().map(|old| [Some(old), None]))
        .chain(added.into_iter().map(|new| [None, Some(new)]))
        .collect()
}

fn has_same_text(old: SchemaFile, new: SchemaFile) -> bool {
    Arc::ptr_eq(&old.linked().source, &new.linked().source)
        || old.syntax().source() == new.syntax().source()
}

fn has_same_imports(old: SchemaFile, new: SchemaFile, partners: &[Option<FileId>]) -> bool {
    let expected = (old.linked().imports.iter()).map(|id| id.map(|id| partners[id as usize]));
    expected.eq(new.linked().imports.iter().map(|id| id.map(Some)))
}

/// How edits reach files that were not edited: a name there may now stand for another type, or for
/// an enum with another default.
struct Ripple<'a> {
    /// The last parts of the names of such types.
    altered: HashSet<&'a str>,
    /// The files that can see one of them.
    viewers: HashSet<FileId>,
    /// The files that now see other files, through a public import.
    rewired: HashSet<FileId>,
}

impl<'a> Ripple<'a> {
    fn new(edited: &[[SchemaFile<'a>; 2]], partners: &[Option<FileId>]) -> Ripple<'a> {
        let (mut altered, mut origins, mut forwarders) = (HashSet::default(), vec![], vec![]);
        for &[old, new] in edited {
            let (before, now) = (types(old), types(new));
            if before != now {
                altered.extend(
                    before
                        .symmetric_difference(&now)
                        .map(|(name, _)| last_part(name)),
                );
                origins.push(new);
            }
            let forwarded = |file: SchemaFile<'a>| {
                let public = file.imports().filter(|it| it.kind == ImportKind::Public);
                public.map(|it| it.target.map(|target| target.id))
            };
            let expected = forwarded(old).map(|id| partners[id? as usize]);
            if !expected.eq(forwarded(new)) {
                forwarders.push(new);
            }
        }
        Ripple {
            altered,
            viewers: viewers(origins),
            rewired: viewers(forwarders),
        }
    }

    fn reaches(&self, file: SchemaFile) -> bool {
        let is_altered = |name| self.altered.contains(last_part(&file.syntax().name(name)));
        self.rewired.contains(&file.id)
            || self.viewers.contains(&file.id) && used_types(file).any(is_altered)
    }
}

type Values<'a> = Vec<(&'a str, i32)>;

/// Full names, each with its values if it is an enum.
fn types(file: SchemaFile<'_>) -> HashSet<(&str, Option<Values<'_>>)> {
    let types = file.symbols().filter_map(|item| match item {
        Item::Message(message) => Some((message.full_name(), None)),
        Item::Enum(enumeration) => {
            let values = enumeration.values().map(|it| (it.name(), it.number()));
            Some((enumeration.full_name(), Some(values.collect())))
        }
        _ => None,
    });
    types.collect()
}

fn used_types(file: SchemaFile<'_>) -> impl Iterator<Item = DottedName> {
    let tree = file.syntax().tree();
    let fields = (tree.messages.iter().flat_map(|it| &it.fields))
        .chain(tree.extends.iter().flat_map(|it| &it.fields));
    let held = fields.filter_map(|field| match field.field_type {
        FieldType::Single(TypeName::Named(name))
        | FieldType::Map {
            value: TypeName::Named(name),
            ..
        } => Some(name),
        _ => None,
    });
    let methods = tree.services.iter().flat_map(|it| &it.methods);
    held.chain(methods.flat_map(|it| [it.input.message, it.output.message]))
}

/// The files that import any of `files`, also by way of public imports.
fn viewers(mut files: Vec<SchemaFile>) -> HashSet<FileId> {
    let (mut viewers, mut forwarders) = (HashSet::default(), HashSet::default());
    while let Some(file) = files.pop() {
        for &(id, is_public) in file.importers() {
            viewers.insert(id);
            if is_public && forwarders.insert(id) {
                files.push(SchemaFile { id, ..file });
            }
        }
    }
    viewers
}

//! The imports that files gain and lose by a move.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use proto_index::{Form, Import, Index, Mention, SchemaFile};
use proto_syntax::ImportKind;

use crate::error::{Result, refuse};
use crate::renaming::{Renaming, Survey};

/// For each file, by path, the files that it needs, each with a mention that makes it so.
type Needs<'a, 's> = BTreeMap<&'a str, BTreeMap<&'a str, &'s Mention<'a>>>;

pub(super) struct Imports<'a, 's> {
    before: Needs<'a, 's>,
    after: Needs<'a, 's>,
    /// The path of the file that the declaration goes to, and the name to import it by.
    destination: (&'a str, &'a str),
}

#[derive(Default)]
pub(super) struct Change<'a> {
    /// In order.
    pub(super) added: Vec<&'a str>,
    pub(super) dropped: Vec<&'a str>,
}

impl<'a, 's> Imports<'a, 's> {
    /// `is_copied` tells the mentions that the destination gets too, though they do not move.
    pub(super) fn new(
        survey: &'s Survey<'a>,
        renaming: &Renaming<'a>,
        destination: (&'a str, &'a str),
        is_copied: impl Fn(&Mention) -> bool,
    ) -> Self {
        let (mut before, mut after) = (Needs::new(), Needs::new());
        for (file, mentions) in survey {
            let seen: HashSet<_> = file
                .imports()
                .flat_map(provided)
                .chain([file.path()])
                .collect();
            for mention in &mentions.found {
                let target = mention.target.file().path();
                let needs_import = matches!(
                    mention.form,
                    Form::Scoped { .. } | Form::Full { needs_import: true } | Form::InPackage
                );
                if needs_import && seen.contains(target) {
                    before
                        .entry(file.path())
                        .or_default()
                        .insert(target, mention);
                    let copy = is_copied(mention).then_some(destination.0);
                    for user in [renaming.home(mention.user)].into_iter().chain(copy) {
                        let needs = after.entry(user).or_default();
                        needs
                            .entry(renaming.home(mention.target))
                            .or_insert(mention);
                    }
                }
            }
        }
        Imports {
            before,
            after,
            destination,
        }
    }

    /// `file` is `None` for a new one. An import that had no use before stays, as does a public one.
    pub(super) fn change(&self, path: &str, file: Option<SchemaFile<'a>>) -> Change<'a> {
        let is_needed = |needs: &Needs, import: &Import| {
            (needs.get(path))
                .is_some_and(|it| provided(*import).iter().any(|path| it.contains_key(path)))
        };
        let imports = file.into_iter().flat_map(SchemaFile::imports);
        let (dropped, kept): (Vec<_>, Vec<_>) = imports.partition(|it| {
            it.kind != ImportKind::Public
                && is_needed(&self.before, it)
                && !is_needed(&self.after, it)
        });
        let seen: HashSet<_> = kept.into_iter().flat_map(provided).collect();
        let needs = self.after.get(path).into_iter().flatten();
        let missing = needs.filter(|(needed, _)| **needed != path && !seen.contains(*needed));
        let added = missing.map(|(needed, mention)| self.import_name(needed, mention));
        Change {
            added: BTreeSet::from_iter(added).into_iter().collect(),
            dropped: dropped.iter().map(|it| it.name).collect(),
        }
    }

    /// A file may go by several names, and the one that has worked for the mention is safest.
    fn import_name(&self, path: &str, mention: &Mention<'a>) -> &'a str {
        if path == self.destination.0 {
            return self.destination.1;
        }
        let target = mention.target.file();
        let written = mention
            .user
            .file()
            .imports()
            .find(|it| it.target == Some(target));
        written.map_or(target.name(), |import| import.name)
    }

    /// Every new import leads from or to the destination, so every new cycle passes through it.
    pub(super) fn check_acyclic(&self, after: &Index) -> Result<()> {
        let Some(cycle) = after.file_at(self.destination.0).and_then(cycle_through) else {
            return Ok(());
        };
        let steps = cycle.windows(2).map(|pair| {
            let [from, to] = [pair[0], pair[1]].map(SchemaFile::path);
            let reason = (self.after.get(from).and_then(|needs| needs.get(to))).map(|it| {
                format!(
                    " (`{}` uses `{}`)",
                    it.user.full_name(),
                    it.target.full_name()
                )
            });
            format!("{from} imports {to}{}", reason.unwrap_or_default())
        });
        refuse!(
            "It would make an import cycle: {}. Move what it uses first, or choose another file.",
            steps.collect::<Vec<_>>().join(", and ")
        )
    }
}

/// The paths of the imported file, and of all that it passes on by public imports.
fn provided(import: Import<'_>) -> HashSet<&str> {
    let (mut pending, mut paths) = (Vec::from_iter(import.target), HashSet::default());
    while let Some(file) = pending.pop() {
        if paths.insert(file.path()) {
            let public = file.imports().filter(|it| it.kind == ImportKind::Public);
            pending.extend(public.filter_map(|it| it.target));
        }
    }
    paths
}

/// The shortest chain of imports from `start` back to it, with both ends.
fn cycle_through(start: SchemaFile<'_>) -> Option<Vec<SchemaFile<'_>>> {
    let (mut pending, mut importer_of) = (VecDeque::from([start]), HashMap::default());
    while !importer_of.contains_key(&start) {
        let file = pending.pop_front()?;
        for target in file.imports().filter_map(|it| it.target) {
            importer_of.entry(target).or_insert_with(|| {
                pending.push_back(target);
                file
            });
        }
    }
    let mut cycle = vec![start, importer_of[&start]];
    while let Some(last) = cycle.last().filter(|it| **it != start) {
        cycle.push(importer_of[last]);
    }
    cycle.reverse();
    Some(cycle)
}

//! What the checks of several files share. It lasts for one call, and covers only what that needs.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use petgraph::Graph;

use super::copies::{Contests, neighbourhood};
use super::damage::Damage;
use super::paths::Paths;
use crate::Index;
use crate::link::FileId;
use crate::schema::numbers::FreeNumber;
use crate::schema::{Item, SchemaFile};

pub(super) struct Survey<'a> {
    index: &'a Index,
    files: HashMap<FileId, Surveyed<'a>>,
    pub(super) contests: Contests<'a>,
    /// The files that are imported by more than one name.
    aliased: HashSet<FileId>,
    paths: OnceLock<Paths<'a>>,
}

#[derive(Default)]
struct Surveyed<'a> {
    /// Files that import each other, directly or not, have the same.
    component: usize,
    /// It, or a file under it, declares a name that another file does too.
    reaches_contest: bool,
    damage: OnceLock<Damage<'a>>,
}

pub(super) fn imported(file: SchemaFile<'_>) -> impl Iterator<Item = SchemaFile<'_>> {
    file.imports().filter_map(|import| import.target)
}

/// `start` and all that it imports at any depth, nearest first, less those already `seen`.
pub(super) fn closure<'a>(
    start: SchemaFile<'a>,
    seen: &mut HashSet<FileId>,
) -> Vec<SchemaFile<'a>> {
    let mut files = Vec::from_iter(seen.insert(start.id).then_some(start));
    let mut next = 0;
    while let Some(&file) = files.get(next) {
        files.extend(imported(file).filter(|it| seen.insert(it.id)));
        next += 1;
    }
    files
}

impl<'a> Survey<'a> {
    /// All that the checks of `checked` need: what they import, and the files beside them.
    pub(super) fn around(index: &'a Index, checked: &[SchemaFile<'a>]) -> Survey<'a> {
        let mut seen = HashSet::default();
        // It declares the standard options, whether it is imported or not.
        let starts = checked.iter().copied().chain(descriptor(index));
        let files: Vec<_> = starts.flat_map(|it| closure(it, &mut seen)).collect();
        let homes: HashSet<_> = checked.iter().copied().map(neighbourhood).collect();
        let packages: HashSet<_> = checked.iter().map(|it| it.package()).collect();
        let neighbours: Vec<_> = (index.files())
            .filter(|other| packages.contains(other.package()))
            .filter(|other| !seen.contains(&other.id) && homes.contains(&neighbourhood(*other)))
            .collect();
        Survey::new(index, &files, &neighbours)
    }

    /// `files` holds all that any of them imports.
    fn new(
        index: &'a Index,
        files: &[SchemaFile<'a>],
        neighbours: &[SchemaFile<'a>],
    ) -> Survey<'a> {
        let contests = Contests::among(files.iter().chain(neighbours).copied());
        let mut graph = Graph::new();
        let nodes: HashMap<_, _> = files
            .iter()
            .map(|&file| (file.id, graph.add_node(file)))
            .collect();
        let mut aliased = HashSet::default();
        for &file in files {
            for (name, target) in file.imports().filter_map(|it| Some((it.name, it.target?))) {
                graph.add_edge(nodes[&file.id], nodes[&target.id], ());
                aliased.extend((name != target.name()).then_some(target.id));
            }
        }
        let mut surveyed: HashMap<FileId, Surveyed> = HashMap::default();
        // Each component comes after those that it imports.
        for (component, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            let is_reaching =
                |file: SchemaFile| surveyed.get(&file.id).is_some_and(|it| it.reaches_contest);
            let reaches_contest = (members.iter().map(|&node| graph[node]))
                .any(|file| contests.involve(file) || imported(file).any(is_reaching));
            surveyed.extend(members.iter().map(|&node| {
                (
                    graph[node].id,
                    Surveyed {
                        component,
                        reaches_contest,
                        ..Surveyed::default()
                    },
                )
            }));
        }
        Survey {
            index,
            files: surveyed,
            contests,
            aliased,
            paths: OnceLock::new(),
        }
    }

    pub(super) fn import_each_other(&self, one: SchemaFile, other: SchemaFile) -> bool {
        self.files[&one.id].component == self.files[&other.id].component
    }

    pub(super) fn has_several_names(&self, file: SchemaFile) -> bool {
        self.aliased.contains(&file.id)
    }

    pub(super) fn reaches_contest(&self, file: SchemaFile) -> bool {
        self.files[&file.id].reaches_contest
    }

    pub(super) fn damage(&self, file: SchemaFile<'a>) -> &Damage<'a> {
        self.files[&file.id].damage.get_or_init(|| Damage::of(file))
    }
}

/// How much of the project the check of a file has looked at, and so which edits outdate it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    /// The file, and what it imports at any depth.
    #[default]
    Imports,
    /// Also the name, package and imports of every file.
    Headers,
    Everything,
}

/// One file's use of a survey. A check looks beyond its file's imports only through this.
pub(super) struct Inquiry<'a, 's> {
    survey: &'s Survey<'a>,
    extent: Cell<Extent>,
}

impl<'a> Deref for Inquiry<'a, '_> {
    type Target = Survey<'a>;

    fn deref(&self) -> &Survey<'a> {
        self.survey
    }
}

impl<'a, 's> Inquiry<'a, 's> {
    pub(super) fn new(survey: &'s Survey<'a>) -> Inquiry<'a, 's> {
        Inquiry {
            survey,
            extent: Cell::default(),
        }
    }

    pub(super) fn extent(&self) -> Extent {
        self.extent.get()
    }

    pub(super) fn paths(&self) -> &Paths<'a> {
        self.extent.set(self.extent().max(Extent::Headers));
        self.paths.get_or_init(|| Paths::of(self.index))
    }

    /// A search of the history that was cut short may get further after any edit.
    pub(super) fn advise(&self, free: &FreeNumber) -> String {
        self.extent.set(Extent::Everything);
        free.advice()
    }

    /// The symbols of the whole project whose full name ends in the part `name`.
    pub(super) fn symbols_named(&self, name: &str) -> Vec<Item<'a>> {
        self.extent.set(Extent::Everything);
        self.index.symbols_named(name).collect()
    }
}

/// The built-in `descriptor.proto`.
pub(super) fn descriptor(index: &Index) -> Option<SchemaFile<'_>> {
    index.linked.descriptor.map(|id| SchemaFile { index, id })
}

//! What the checks of several files share. It lasts for one call, and covers only what that needs.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use petgraph::Graph;

use super::copies::Contests;
use super::damage::Damage;
use super::names::Names;
use super::paths::Paths;
use crate::Index;
use crate::link::FileId;
use crate::schema::{Item, SchemaFile};

pub(super) struct Survey<'a> {
    pub(super) index: &'a Index,
    files: HashMap<FileId, Surveyed<'a>>,
    pub(super) contests: Contests<'a>,
    by_last_name: OnceLock<HashMap<&'a str, Vec<Item<'a>>>>,
    paths: OnceLock<Paths<'a>>,
}

#[derive(Default)]
struct Surveyed<'a> {
    /// Files that import each other, directly or not, have the same.
    component: usize,
    /// It, or a file under it, declares a name that another file does too.
    reaches_contest: bool,
    names: OnceLock<Names<'a>>,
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
    pub(super) fn of_all(index: &'a Index) -> Survey<'a> {
        Survey::new(index, &index.all_files().collect::<Vec<_>>(), &[])
    }

    pub(super) fn around(file: SchemaFile<'a>) -> Survey<'a> {
        let mut seen = HashSet::default();
        let mut files = closure(file, &mut seen);
        // It declares the standard options, whether it is imported or not.
        files.extend(
            descriptor(file.index)
                .into_iter()
                .flat_map(|it| closure(it, &mut seen)),
        );
        let neighbours: Vec<_> = (file.index.files())
            .filter(|other| {
                super::copies::are_neighbours(file, *other) && !seen.contains(&other.id)
            })
            .collect();
        Survey::new(file.index, &files, &neighbours)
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
        for &file in files {
            for target in imported(file) {
                graph.add_edge(nodes[&file.id], nodes[&target.id], ());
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
            by_last_name: OnceLock::new(),
            paths: OnceLock::new(),
        }
    }

    pub(super) fn import_each_other(&self, one: SchemaFile, other: SchemaFile) -> bool {
        self.files[&one.id].component == self.files[&other.id].component
    }

    pub(super) fn reaches_contest(&self, file: SchemaFile) -> bool {
        self.files[&file.id].reaches_contest
    }

    pub(super) fn names(&self, file: SchemaFile<'a>) -> &Names<'a> {
        self.files[&file.id].names.get_or_init(|| Names::of(file))
    }

    pub(super) fn damage(&self, file: SchemaFile<'a>) -> &Damage<'a> {
        self.files[&file.id].damage.get_or_init(|| Damage::of(file))
    }

    pub(super) fn paths(&self) -> &Paths<'a> {
        self.paths.get_or_init(|| Paths::of(self.index))
    }

    /// The symbols of the whole project whose full name ends in the part `name`.
    pub(super) fn symbols_named(&self, name: &str) -> &[Item<'a>] {
        let table = self.by_last_name.get_or_init(|| {
            let mut table: HashMap<_, Vec<_>> = HashMap::default();
            for file in self.index.all_files() {
                for symbol in &file.source().symbols {
                    let name = super::names::last_part(file.source().full_name(symbol));
                    table.entry(name).or_default().push(file.item(symbol));
                }
            }
            table
        });
        table.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The built-in `descriptor.proto`.
pub(super) fn descriptor(index: &Index) -> Option<SchemaFile<'_>> {
    index.linked.descriptor.map(|id| SchemaFile { index, id })
}

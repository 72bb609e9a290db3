//! Imports that are public, that close a cycle of packages, or that lead to an unstable package.

use foldhash::{HashMap, HashSet};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::DiGraph;
use proto_syntax::{ImportKind, Span};

use crate::buf::stability::{Stability, stability};
use crate::lint::linter::{Linter, ModuleLinter};
use crate::lint::statement;
use crate::schema::{Import, SchemaFile};

pub(super) fn span_of(file: SchemaFile, import: Import) -> Span {
    statement::around(file.syntax(), 0, import.offset)
}

pub(in crate::lint) fn no_public(linter: &mut Linter) {
    for import in linter
        .file
        .imports()
        .filter(|it| it.kind == ImportKind::Public)
    {
        let name = import.name;
        let message = format!(
            "import \"{name}\" is public; remove `public`, and import it in each file that uses it"
        );
        linter.report(span_of(linter.file, import), message);
    }
}

/// buf compares only with the files of the same module.
pub(in crate::lint) fn no_unstable(linter: &mut ModuleLinter) {
    let files = linter.files.iter().map(|it| it.file);
    let unstable: HashMap<_, _> = (files.clone())
        .filter(|file| stability(file.package()) == Some(Stability::Unstable))
        .map(|file| (file.id, file.package()))
        .collect();
    for file in files.filter(|file| stability(file.package()) == Some(Stability::Stable)) {
        for import in file.imports() {
            if let Some(other) = import.target.and_then(|target| unstable.get(&target.id)) {
                let package = file.package();
                let message = format!(
                    "the stable package `{package}` imports the unstable `{other}`; use a stable version of it"
                );
                linter.report(file, span_of(file, import), message);
            }
        }
    }
}

/// A cycle may pass through other modules, so all that the module imports is followed.
pub(in crate::lint) fn no_package_cycle(linter: &mut ModuleLinter) {
    let mut files: Vec<_> = linter.files.iter().map(|it| it.file).collect();
    let mut seen: HashSet<_> = files.iter().map(|file| file.id).collect();
    let mut graph = DiGraph::<&str, ()>::new();
    let mut nodes = HashMap::default();
    let mut own_edges = Vec::new();
    let mut next = 0;
    while let Some(&file) = files.get(next) {
        for import in file.imports() {
            let Some(target) = import.target else {
                continue;
            };
            files.extend(seen.insert(target.id).then_some(target));
            let packages = [file.package(), target.package()];
            if packages[0] != packages[1] && !packages.contains(&"") {
                let [from, to] =
                    packages.map(|it| *nodes.entry(it).or_insert_with(|| graph.add_node(it)));
                graph.update_edge(from, to, ());
                let is_judged = next < linter.files.len() && linter.judges(file);
                own_edges.extend(is_judged.then_some((file, import, from, to)));
            }
        }
        next += 1;
    }
    let mut component = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members
            .iter()
            .for_each(|node| component[node.index()] = number);
    }
    for (file, import, from, to) in own_edges {
        if component[from.index()] == component[to.index()]
            && let Some((_, back)) = astar(&graph, to, |node| node == from, |_| 1, |_| 0)
        {
            let cycle: Vec<_> = [from]
                .iter()
                .chain(&back)
                .map(|node| graph[*node])
                .collect();
            let cycle = cycle.join(" -> ");
            let message = format!(
                "packages import each other: {cycle}; move what they share to a package of its own"
            );
            linter.report(file, span_of(file, import), message);
        }
    }
}

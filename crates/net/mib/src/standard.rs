//! Makes the built-in table, for `cargo xtask mibs`.

use std::collections::{HashMap, HashSet};

use crate::compile::{FOUNDATION, Texts, compile, text};
use crate::facts::{Definition, Indexing, Symbol};
use crate::table;

/// The table of `modules`, which with their imports are among `files`. It holds none of their
/// prose: `summaries` gives the only text, by name. The error lists all that is wrong.
pub fn standard_table(
    files: &[Vec<u8>],
    modules: &[&str],
    summaries: &HashMap<&str, &str>,
) -> Result<Vec<u8>, Vec<String>> {
    let texts: Texts = (files.iter().flat_map(|file| text::modules(file)))
        .filter(|module| !FOUNDATION.contains(&module.name.as_str()))
        .map(|module| (module.name, module.text))
        .collect();
    let wanted: Vec<String> = modules.iter().map(|&name| name.to_owned()).collect();
    let mut facts = compile(texts, &wanted, &mut |_| ());
    for definition in &mut facts.definitions {
        let summary = summaries.get(definition.symbol.name.as_str());
        definition.summary = summary.copied().unwrap_or_default().to_owned();
        definition.description.clear();
        definition.is_built_in = true;
    }

    let mut errors = dangling(&facts.definitions, summaries);
    for module in facts.modules.iter().filter(|it| !it.problem.is_empty()) {
        errors.push(format!("{}: {}", module.name, module.problem));
    }
    if errors.is_empty() {
        Ok(table::write(facts, 0))
    } else {
        Err(errors)
    }
}

fn dangling(definitions: &[Definition], summaries: &HashMap<&str, &str>) -> Vec<String> {
    let symbols: HashSet<&Symbol> = definitions.iter().map(|it| &it.symbol).collect();
    let names: HashSet<&str> = symbols.iter().map(|it| it.name.as_str()).collect();
    let indexes = definitions.iter().flat_map(|row| match &row.index {
        Indexing::Own { objects, .. } => objects,
        Indexing::Augments(base) => std::slice::from_ref(base),
    });
    let unlisted = (indexes.filter(|symbol| !symbols.contains(symbol)))
        .map(|it| format!("an index needs {}, so list {} too", it.name, it.module));
    let unknown = (summaries.keys().filter(|name| !names.contains(*name)))
        .map(|name| format!("{name} has a summary, but no module defines it"));
    unlisted.chain(unknown).collect()
}

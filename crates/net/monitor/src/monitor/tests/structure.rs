//! Reads the crate's source, to keep the services apart.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The text of each file, with the top-level module that it belongs to.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        } else {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
            let module = top.to_str().unwrap().trim_end_matches(".rs").to_owned();
            files.push((module, fs::read_to_string(path).unwrap()));
        }
    }
    files
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}

/// The modules that each one names, directly or through what the crate's root exports.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let sources = sources();
    let (_, root) = sources.iter().find(|(module, _)| module == "lib").unwrap();
    let mut homes = BTreeMap::from_iter(sources.iter().map(|(it, _)| (&**it, &**it)));
    for export in root.split("pub use ").skip(1) {
        let (home, names) = export.split_once("::").unwrap();
        homes.extend(words(names).map(|name| (name, home)));
    }
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, text) in sources.iter().filter(|(module, _)| module != "lib") {
        let code = String::from_iter(text.lines().filter(|it| !it.trim().starts_with("//")));
        for path in code.split("crate::").skip(1) {
            let names = match path.strip_prefix('{') {
                Some(list) => Vec::from_iter(words(list.split('}').next().unwrap())),
                None => Vec::from_iter(words(path).take(1)),
            };
            let used = names.into_iter().filter_map(|name| homes.get(name));
            let others = used.filter(|it| *it != module).map(|it| it.to_string());
            imports.entry(module.clone()).or_default().extend(others);
        }
    }
    imports
}

#[test]
fn no_modules_import_each_other_even_through_a_third() {
    let mut imports = imports();
    assert!(imports["poller"].contains("cluster") && imports["monitor"].contains("edit"));
    let is_lowest = |used: &BTreeSet<String>, left: &BTreeMap<_, _>| {
        used.iter().all(|it| !left.contains_key(it))
    };
    while let Some((lowest, _)) = imports.iter().find(|(_, used)| is_lowest(used, &imports)) {
        imports.remove(&lowest.clone());
    }
    assert!(imports.is_empty(), "there is a cycle among {imports:?}");
}

#[test]
fn the_monitor_has_methods_in_at_most_three_files() {
    let mut files = sources();
    files.retain(|(_, text)| text.lines().any(|line| line.starts_with("impl Monitor ")));
    let modules = Vec::from_iter(files.iter().map(|(module, _)| module));
    assert!((1..=3).contains(&modules.len()), "{modules:?}");
}

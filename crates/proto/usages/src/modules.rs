//! Which of the application's files an import may mean, judged by their paths.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::languages::LANGUAGES;
use crate::naming::parts;
use crate::walk::{Listed, Tree};

/// Files that stand for their folder.
const FOLDER_FILES: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];

/// Of a larger folder, only the files nearest by name are searched for a declaration.
const MOST_SIBLINGS: usize = 1000;

/// A file's path as the name of a module.
fn module_of(file: &Listed) -> &str {
    let without_extension = |it: &'_ str| it.rfind('.').unwrap_or(it.len());
    match FOLDER_FILES.contains(&&file.name()[..without_extension(file.name())]) {
        true => file.folder(),
        false => &file.path[..without_extension(&file.path)],
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |it| it.0)
}

/// Makes a relative module start at the tree's root: `../a`, Python's `..a` or Rust's `super::a`.
pub(crate) fn absolute(from: &Listed, module: &str) -> String {
    let (first, rest) = module.split_once("::").unwrap_or((module, ""));
    let (mut base, mut rest) = match first {
        "crate" => (
            from.path
                .rfind("src/")
                .map_or(from.folder(), |at| &from.path[..at + 3]),
            rest,
        ),
        "self" => (module_of(from), rest),
        "super" => (parent(module_of(from)), rest),
        _ if module.starts_with("../") => (from.folder(), module),
        _ if module.starts_with('.') => (from.folder(), module[1..].trim_start_matches('/')),
        _ => return module.to_owned(),
    };
    while let Some(after) = ["../", "super::", "."]
        .iter()
        .find_map(|it| rest.strip_prefix(it))
    {
        (base, rest) = (parent(base), after);
    }
    format!("/{base}/{rest}").trim_end_matches('/').to_owned()
}

pub(crate) struct Modules<'a> {
    pub(crate) tree: &'a Tree,
    /// The files by the last part of their module's name, and each folder's first by the folder's.
    by_last_part: OnceLock<HashMap<&'a str, Vec<(usize, bool)>>>,
}

impl<'a> Modules<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Modules<'a> {
        Modules {
            tree,
            by_last_part: OnceLock::new(),
        }
    }

    /// The files of a file's folder.
    pub(crate) fn siblings(&self, id: usize) -> Range<usize> {
        let (files, folder) = (&self.tree.files, self.tree.files[id].folder());
        let start = files.partition_point(|it| it.folder() < folder);
        let start = start.max(id.saturating_sub(MOST_SIBLINGS));
        start
            ..files
                .partition_point(|it| it.folder() <= folder)
                .min(id + MOST_SIBLINGS)
    }

    fn by_last_part(&self, part: &str) -> &[(usize, bool)] {
        let table = self.by_last_part.get_or_init(|| {
            let root = self
                .tree
                .root
                .file_name()
                .and_then(|it| it.to_str())
                .unwrap_or_default();
            let last = |path: &'a str| parts(path).next_back().unwrap_or(root);
            let mut table: HashMap<_, Vec<_>> = HashMap::default();
            for (id, file) in self.tree.files.iter().enumerate() {
                table
                    .entry(last(module_of(file)))
                    .or_default()
                    .push((id, false));
                if id == 0 || self.tree.files[id - 1].folder() != file.folder() {
                    table
                        .entry(last(file.folder()))
                        .or_default()
                        .push((id, true));
                }
            }
            table
        });
        table.get(part).map_or(&[], Vec::as_slice)
    }

    /// The file or folder whose path ends most like `module`, and of those the nearest to `from`.
    pub(crate) fn locate(&self, from: usize, module: &str) -> Range<usize> {
        let (files, from) = (&self.tree.files, &self.tree.files[from]);
        let language = LANGUAGES[from.language];
        let module = match module.rsplit_once('.') {
            Some((stem, extension))
                if module.contains('/') && language.extensions.contains(&extension) =>
            {
                stem
            }
            _ => module,
        };
        // In Go a module is a folder. In Java it may also be a class's file.
        let fits = |&&(id, is_folder): &&(usize, bool)| match is_folder {
            true => language.shares_folder,
            false => !language.is_structural && files[id].language == from.language,
        };
        let root = self
            .tree
            .root
            .file_name()
            .and_then(|it| it.to_str())
            .unwrap_or_default();
        // Only a binary names its own crate, so `other::tasks` is not this crate's `tasks`.
        let is_library = from.name() != "main.rs" && !from.path.contains("src/bin/");
        let own_crate = (from.path.rfind("src/"))
            .filter(|_| language.is_rust() && is_library)
            .map(|at| &from.path[..at + 4]);
        let is_of_other_crate = |id: usize, path: &str| {
            own_crate.is_some_and(|it| files[id].path.starts_with(it))
                && parts(module)
                    .next()
                    .is_some_and(|first| !parts(path).any(|it| it == first))
        };
        let wanted: Vec<_> = parts(module).collect();
        let candidates = self.by_last_part(parts(module).next_back().unwrap_or(root));
        let scored = candidates
            .iter()
            .filter(fits)
            .filter_map(|&(id, is_folder)| {
                let path = if is_folder {
                    files[id].folder()
                } else {
                    module_of(&files[id])
                };
                let ending = parts(path)
                    .rev()
                    .zip(wanted.iter().rev())
                    .take_while(|(a, b)| a == *b)
                    .count();
                let shared = parts(path).filter(|part| wanted.contains(part)).count();
                let near = path
                    .bytes()
                    .zip(from.path.bytes())
                    .take_while(|(a, b)| a == b)
                    .count();
                let is_whole = ending == parts(path).count();
                let is_elsewhere = match module.starts_with('/') {
                    true => !parts(path).eq(parts(module)),
                    false => is_of_other_crate(id, path),
                };
                (!is_elsewhere).then_some(((ending, is_whole, shared, near), id, is_folder))
            });
        match scored.max() {
            Some((_, id, true)) => self.siblings(id),
            Some((_, id, false)) => id..id + 1,
            None => 0..0,
        }
    }
}

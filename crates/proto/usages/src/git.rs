//! What git's own files say about a tree: where it starts, what it ignores, and its submodules.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The ignore files that apply in a folder, the strongest last.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    /// Like git, follows no link to the file, and passes over a line that it cannot parse.
    pub(crate) fn add(&mut self, folder: &Path, name: &str) {
        let file = folder.join(name);
        if file
            .canonicalize()
            .is_ok_and(|real| real == file && real.is_file())
        {
            let mut builder = GitignoreBuilder::new(folder);
            builder.add(file);
            self.0.extend(builder.build().map(Arc::new));
        }
    }

    pub(crate) fn hides(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|it| it.matched(path, is_folder));
        verdicts
            .find(|it| !it.is_none())
            .is_some_and(|it| it.is_ignore())
    }
}

/// The text of a small file that is no link.
fn small_file(file: &Path) -> Option<String> {
    let is_small = |it: fs::Metadata| it.is_file() && it.len() < 1 << 20;
    is_small(file.symlink_metadata().ok()?).then(|| fs::read_to_string(file).ok())?
}

/// Whether the folder's `.git` points to `worktrees/NAME`. A worktree's submodule points further.
pub(crate) fn is_worktree(folder: &Path) -> bool {
    small_file(&folder.join(".git")).is_some_and(|it| it.rsplit('/').nth(1) == Some("worktrees"))
}

fn is_submodule(folder: &Path) -> bool {
    small_file(&folder.join(".git")).is_some_and(|it| it.contains("/modules/"))
        && !is_worktree(folder)
}

/// The paths that the folder's `.gitmodules` lists.
pub(crate) fn submodules(folder: &Path) -> Vec<String> {
    let text = small_file(&folder.join(".gitmodules")).unwrap_or_default();
    let settings = text.lines().filter_map(|it| it.split_once('='));
    settings
        .filter(|it| it.0.trim() == "path")
        .map(|it| it.1.trim().trim_matches('"').to_owned())
        .collect()
}

/// The repository that the project is a part of. Protos are often a submodule of the application.
pub(crate) fn repository(project: &Path) -> Option<&Path> {
    let is_top = |it: &&Path| it.join(".git").exists() && !is_submodule(it);
    // A home folder under git holds settings, and is no application.
    let top = project
        .ancestors()
        .find(is_top)
        .filter(|it| Some(*it) != std::env::home_dir().as_deref())?;
    let folders: Vec<_> = project
        .ancestors()
        .take_while(|it| it.starts_with(top))
        .collect();
    let mut ignores = Ignores::default();
    ignores.add(top, ".git/info/exclude");
    let is_ignored = folders.windows(2).rev().any(|pair| {
        ignores.add(pair[1], ".gitignore");
        ignores.hides(pair[0], true)
    });
    (!is_ignored).then_some(top)
}

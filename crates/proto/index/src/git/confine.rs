//! Whether git would stay within one directory. It opens files by itself, so every way by which a
//! repository can point elsewhere is followed first.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::disk::{read_text, resolve};
use crate::{MAX_DIRECTORIES, ReadError};

/// Large or often linked, and not opened to read this repository's objects.
const UNREAD: [&str; 4] = ["hooks", "lfs", "modules", "worktrees"];

/// `top` is the directory that holds `.git`.
pub(super) fn lies_within(top: &Path, boundary: &Path) -> bool {
    // A `.git` file gives a path from where it stands, even if it is a link.
    let git = top.join(".git");
    let Ok(target) = resolve(&git, Some(boundary)) else {
        return false;
    };
    let start = match read_text(&target.real) {
        Ok(text) => top.join(
            text.trim_start_matches("gitdir: ")
                .trim_end_matches(['\r', '\n']),
        ),
        Err(_) if target.is_directory => git,
        Err(_) => return false,
    };
    // Each with whether it is the top of a git directory.
    let mut pending = vec![(start, true)];
    let mut seen = HashSet::default();
    while let Some((path, is_top)) = pending.pop() {
        let directory = match resolve(&path, Some(boundary)) {
            Ok(target) if target.is_directory => target.real,
            Ok(_) | Err(ReadError::Missing) => continue,
            Err(_) => return false,
        };
        if !seen.insert((directory.clone(), is_top)) {
            continue;
        }
        if seen.len() > MAX_DIRECTORIES
            || follow(&directory, is_top, boundary, &mut pending).is_none()
        {
            return false;
        }
    }
    true
}

/// Adds all that `directory` leads to. `None` if some of that cannot be told.
fn follow(
    directory: &Path,
    is_top: bool,
    boundary: &Path,
    pending: &mut Vec<(PathBuf, bool)>,
) -> Option<()> {
    let text = |name| match resolve(&directory.join(name), Some(boundary)) {
        Ok(target) => read_text(&target.real).ok(),
        Err(ReadError::Missing) => Some("".into()),
        Err(_) => None,
    };
    if is_top {
        for config in ["config", "config.worktree"] {
            if text(config)?.to_ascii_lowercase().contains("[include") {
                return None;
            }
        }
        let common = text("commondir")?;
        pending.push((directory.join(common.trim_end_matches(['\r', '\n'])), true));
    }
    for entry in fs::read_dir(directory).ok()? {
        let entry = entry.ok()?;
        let name = entry.file_name();
        if entry.file_type().ok()?.is_file() || is_top && UNREAD.iter().any(|it| name == *it) {
            continue;
        }
        pending.push((entry.path(), false));
        if name == "info" {
            for store in text("info/alternates")?.lines() {
                // git would read this with C's escapes.
                if store.starts_with('"') {
                    return None;
                }
                pending.push((directory.join(store), false));
            }
        }
    }
    Some(())
}

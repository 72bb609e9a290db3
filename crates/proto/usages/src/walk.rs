//! Lists an application's source files, and notes those that hold a wanted word.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use proto_index::{MANIFESTS, OUTPUT_DIRECTORIES, Project, TOOL_DIRECTORIES, TOOL_MARKERS};
use rayon::prelude::*;

use crate::file::{is_generated, is_named_as_generated, read};
use crate::git::{Ignores, is_worktree, repository, submodules};
use crate::languages::LANGUAGES;
use crate::unsupported::Unsupported;
use crate::wanted::Wanted;
use crate::{MAX_ENTRIES, MAX_SOURCE_BYTES};

/// `vendor` is also a word of commerce, so it counts only where a package manager would put it.
const VENDOR_MANIFESTS: [&str; 3] = ["go.mod", "Gemfile", "composer.json"];

const VENDOR_DIRECTORIES: [&str; 4] = ["_vendor", "third_party", "third-party", "Godeps"];

pub(crate) struct Listed {
    /// From the tree's root, with `/`.
    pub(crate) path: String,
    name_start: usize,
    /// Its place in [`LANGUAGES`].
    pub(crate) language: usize,
    pub(crate) is_hit: bool,
}

impl Listed {
    pub(crate) fn folder(&self) -> &str {
        &self.path[..self.name_start.saturating_sub(1)]
    }

    pub(crate) fn name(&self) -> &str {
        &self.path[self.name_start..]
    }
}

pub(crate) struct Tree {
    pub(crate) root: PathBuf,
    /// The folders from `root` down to the project.
    project: Vec<String>,
    /// By folder, then by name.
    pub(crate) files: Vec<Listed>,
    /// Reasons, each with a path, in order.
    unread: Vec<(String, String)>,
    is_cut: bool,
}

impl Tree {
    /// A path of the tree, as seen from the project's root.
    pub(crate) fn shown(&self, path: &str) -> String {
        let shared = path
            .split('/')
            .zip(&self.project)
            .take_while(|(a, b)| a == b)
            .count();
        let ups = std::iter::repeat_n("..", self.project.len() - shared);
        ups.chain(path.split('/').skip(shared))
            .collect::<Vec<_>>()
            .join("/")
    }

    pub(crate) fn gaps(&self) -> Vec<String> {
        // One file stands for all that have its reason.
        let unread = self.unread.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            let (reason, path) = &alike[0];
            let others = match alike.len() - 1 {
                0 => String::new(),
                count => format!(", nor were {count} more"),
            };
            format!("{} was not searched ({reason}){others}", self.shown(path))
        });
        let cut = self
            .is_cut
            .then(|| format!("the search of source ended after {MAX_ENTRIES} files and folders"));
        unread.chain(cut).collect()
    }
}

pub(crate) fn walk<'a>(
    project: &Project,
    wanted: &[Wanted<'a>],
    unsupported: &Unsupported<'a>,
    must_stop: &(dyn Fn() -> bool + Sync),
) -> Tree {
    let around = project
        .boundary()
        .is_none()
        .then(|| repository(project.root()));
    let root = around.flatten().unwrap_or(project.root());
    let walk = Walk {
        project: project.root(),
        wanted,
        must_stop,
        entries: AtomicUsize::new(0),
        files: Mutex::default(),
        unread: Mutex::default(),
        submodules: Mutex::default(),
        empty: Mutex::default(),
        unsupported,
    };
    rayon::scope(|scope| walk.folder(scope, root, "", Ignores::default()));
    for folder in locked(&walk.empty).iter() {
        if locked(&walk.submodules).contains(folder) {
            walk.pass_over(folder, "a submodule that is not checked out".to_owned());
        }
    }
    let mut folders = std::mem::take(&mut *locked(&walk.files));
    folders.sort_unstable_by(|a, b| a[0].folder().cmp(b[0].folder()));
    let mut unread = std::mem::take(&mut *locked(&walk.unread));
    unread.sort_unstable();
    let below = project.root().iter().skip(root.iter().count());
    Tree {
        root: root.to_owned(),
        project: below.map(|it| it.to_string_lossy().into()).collect(),
        files: folders.into_iter().flatten().collect(),
        unread,
        is_cut: walk.entries.into_inner() > MAX_ENTRIES,
    }
}

struct Walk<'w, 'a> {
    project: &'w Path,
    wanted: &'w [Wanted<'a>],
    unsupported: &'w Unsupported<'a>,
    must_stop: &'w (dyn Fn() -> bool + Sync),
    entries: AtomicUsize,
    /// Those of each folder that has any.
    files: Mutex<Vec<Vec<Listed>>>,
    unread: Mutex<Vec<(String, String)>>,
    submodules: Mutex<HashSet<String>>,
    empty: Mutex<Vec<String>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

impl Walk<'_, '_> {
    fn fail(&self, path: &str, error: &std::io::Error) {
        let reason = match error.kind() {
            ErrorKind::NotFound => return,
            ErrorKind::FileTooLarge => format!("over {} MiB", MAX_SOURCE_BYTES >> 20),
            kind => kind.to_string(),
        };
        self.pass_over(path, reason);
    }

    fn pass_over(&self, path: &str, reason: String) {
        locked(&self.unread).push((reason, path.to_owned()));
    }

    /// `prefix` is the folder's path in the tree, with its `/`. Links are not followed.
    fn folder<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        folder: &Path,
        prefix: &str,
        mut ignores: Ignores,
    ) {
        if self.entries.load(Ordering::Relaxed) > MAX_ENTRIES || (self.must_stop)() {
            return;
        }
        let listing = fs::read_dir(folder).and_then(|entries| {
            let entries = entries.take(MAX_ENTRIES + 1);
            entries
                .map(|it| it.and_then(|it| Ok((it.file_name(), it.file_type()?))))
                .collect()
        });
        let mut entries: Vec<(_, FileType)> = match listing {
            Ok(entries) => entries,
            Err(error) => return self.fail(prefix, &error),
        };
        self.entries.fetch_add(entries.len(), Ordering::Relaxed);
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let has = |name: &str| {
            entries
                .binary_search_by(|it| it.0.as_os_str().cmp(OsStr::new(name)))
                .is_ok()
        };
        let builds_here = MANIFESTS.into_iter().any(has);
        let is_tools = TOOL_MARKERS.into_iter().any(has) && !builds_here;
        if (is_tools || has(".git") && is_worktree(folder)) && !self.project.starts_with(folder) {
            return;
        }
        if has(".git") {
            // A repository's ignore files do not reach into another.
            ignores = Ignores::default();
            ignores.add(folder, ".git/info/exclude");
        }
        if has(".gitignore") {
            ignores.add(folder, ".gitignore");
        }
        if has(".gitmodules") {
            let paths = submodules(folder).into_iter();
            locked(&self.submodules).extend(paths.map(|it| format!("{prefix}{it}/")));
        } else if entries.is_empty() {
            locked(&self.empty).push(prefix.to_owned());
        }
        for (name, _) in entries.iter().filter(|it| it.1.is_dir()) {
            let (path, name) = (folder.join(name), name.to_string_lossy());
            let is_others = name.starts_with('.')
                || TOOL_DIRECTORIES.contains(&&*name)
                || VENDOR_DIRECTORIES.contains(&&*name) && !prefix.contains("src/")
                || name == "vendor"
                    && (prefix.is_empty() || builds_here || VENDOR_MANIFESTS.into_iter().any(has))
                || builds_here && name != "bin" && OUTPUT_DIRECTORIES.contains(&&*name);
            if self.project.starts_with(&path) || !is_others && !ignores.hides(&path, true) {
                let (prefix, ignores) = (format!("{prefix}{name}/"), ignores.clone());
                scope.spawn(move |scope| self.folder(scope, &path, &prefix, ignores));
            }
        }
        let names = entries
            .par_iter()
            .with_min_len(64)
            .filter(|it| it.1.is_file());
        let files: Vec<_> = names
            .filter_map(|it| self.file(folder, prefix, &it.0, &ignores))
            .collect();
        if !files.is_empty() {
            locked(&self.files).push(files);
        }
    }

    fn file(&self, folder: &Path, prefix: &str, name: &OsStr, ignores: &Ignores) -> Option<Listed> {
        let text = name.to_string_lossy();
        let extension = text.rsplit_once('.')?.1;
        let language = LANGUAGES
            .iter()
            .position(|it| it.extensions.contains(&extension));
        let other = Unsupported::language(&text, extension);
        if language.is_none() && other.is_none() || (self.must_stop)() {
            return None;
        }
        let file = folder.join(name);
        if ignores.hides(&file, false)
            || language.is_some_and(|it| is_named_as_generated(&file, &text, LANGUAGES[it]))
        {
            return None;
        }
        let path = format!("{prefix}{text}");
        let is_hit = BUFFER.with_borrow_mut(|bytes| {
            let outcome = read(&file, bytes);
            let is_hit = match language {
                Some(language) => self.wanted[language].find(bytes).next().is_some(),
                None => self.unsupported.may_use(bytes),
            };
            match outcome {
                Ok(()) => return is_hit && !is_generated(bytes),
                Err(error) if language.is_some() && !is_generated(bytes) => {
                    self.fail(&path, &error)
                }
                Err(_) => {}
            }
            false
        });
        if let Some(other) = other.filter(|_| is_hit) {
            self.pass_over(
                &path,
                format!("it has the name, but {other} is not supported"),
            );
        }
        Some(Listed {
            path,
            name_start: prefix.len(),
            language: language?,
            is_hit,
        })
    }
}

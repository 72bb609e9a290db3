//! Lists an application's source files, and notes those that hold a wanted word.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use proto_index::{MANIFESTS, OUTPUT_DIRECTORIES, Project, TOOL_DIRECTORIES, TOOL_MARKERS};
use rayon::prelude::*;

use crate::file::{is_generated, read};
use crate::languages::LANGUAGES;
use crate::wanted::Wanted;
use crate::{MAX_ENTRIES, MAX_SOURCE_BYTES};

const VENDOR_DIRECTORIES: [&str; 5] = ["vendor", "_vendor", "third_party", "third-party", "Godeps"];

pub(crate) struct Listed {
    /// From the tree's root, with `/`.
    pub(crate) path: String,
    /// Its place in [`LANGUAGES`].
    pub(crate) language: usize,
    pub(crate) is_hit: bool,
}

impl Listed {
    pub(crate) fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |it| it.0)
    }

    pub(crate) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub(crate) struct Tree {
    pub(crate) root: PathBuf,
    /// The folders from `root` down to the project.
    project: Vec<String>,
    /// By folder, then by name.
    pub(crate) files: Vec<Listed>,
    /// Paths, each with the reason.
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
        let unread = self.unread.iter().min().map(|(path, reason)| {
            let others = match self.unread.len() - 1 {
                0 => String::new(),
                count => format!(", nor were {count} more"),
            };
            format!("{} was not searched ({reason}){others}", self.shown(path))
        });
        let cut = self
            .is_cut
            .then(|| format!("the search of source ended after {MAX_ENTRIES} files and folders"));
        unread.into_iter().chain(cut).collect()
    }
}

/// The ignore files that apply in a folder, the strongest last.
#[derive(Clone, Default)]
struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    /// Like git, follows no link to the file, and passes over a line that it cannot parse.
    fn add(&mut self, folder: &Path, name: &str) {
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

    fn hides(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|it| it.matched(path, is_folder));
        verdicts
            .find(|it| !it.is_none())
            .is_some_and(|it| it.is_ignore())
    }
}

/// Whether the folder's `.git` is a file that points into this part of another repository.
fn is_checkout_in(folder: &Path, part: &str) -> bool {
    let file = folder.join(".git");
    file.symlink_metadata()
        .is_ok_and(|it| it.is_file() && it.len() < 4096)
        && fs::read_to_string(file).is_ok_and(|it| {
            it.rsplit_once(".git/")
                .is_some_and(|it| it.1.starts_with(part))
        })
}

/// The repository that the project is a part of. Protos are often a submodule of the application.
fn repository(project: &Path) -> Option<&Path> {
    let is_top = |it: &&Path| it.join(".git").exists() && !is_checkout_in(it, "modules/");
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

pub(crate) fn walk(
    project: &Project,
    wanted: &[Wanted],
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
    };
    rayon::scope(|scope| walk.folder(scope, root, "", Ignores::default()));
    let mut folders = walk
        .files
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    folders.sort_unstable_by(|a, b| a[0].folder().cmp(b[0].folder()));
    let below = project.root().iter().skip(root.iter().count());
    Tree {
        root: root.to_owned(),
        project: below.map(|it| it.to_string_lossy().into()).collect(),
        files: folders.into_iter().flatten().collect(),
        unread: walk
            .unread
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner),
        is_cut: walk.entries.into_inner() > MAX_ENTRIES,
    }
}

struct Walk<'w, 'a> {
    project: &'w Path,
    wanted: &'w [Wanted<'a>],
    must_stop: &'w (dyn Fn() -> bool + Sync),
    entries: AtomicUsize,
    /// Those of each folder that has any.
    files: Mutex<Vec<Vec<Listed>>>,
    unread: Mutex<Vec<(String, String)>>,
}

thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

impl Walk<'_, '_> {
    fn fail(&self, path: &str, error: &std::io::Error) {
        let reason = match error.kind() {
            ErrorKind::NotFound => return,
            ErrorKind::FileTooLarge => format!("over {} MiB", MAX_SOURCE_BYTES >> 20),
            kind => kind.to_string(),
        };
        self.unread
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((path.to_owned(), reason));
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
        if (is_tools || has(".git") && is_checkout_in(folder, "worktrees/"))
            && !self.project.starts_with(folder)
        {
            return;
        }
        if has(".git") {
            ignores.add(folder, ".git/info/exclude");
        }
        if has(".gitignore") {
            ignores.add(folder, ".gitignore");
        }
        for (name, _) in entries.iter().filter(|it| it.1.is_dir()) {
            let (path, name) = (folder.join(name), name.to_string_lossy());
            let is_others = name.starts_with('.')
                || TOOL_DIRECTORIES.contains(&&*name)
                || VENDOR_DIRECTORIES.contains(&&*name) && !prefix.contains("src/")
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
            self.files
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(files);
        }
    }

    fn file(&self, folder: &Path, prefix: &str, name: &OsStr, ignores: &Ignores) -> Option<Listed> {
        let text = name.to_string_lossy();
        let extension = text.rsplit_once('.')?.1;
        let language = LANGUAGES
            .iter()
            .position(|it| it.extensions.contains(&extension))?;
        let file = folder.join(name);
        let is_generated_name = LANGUAGES[language]
            .generated
            .iter()
            .any(|it| text.ends_with(it));
        if is_generated_name || ignores.hides(&file, false) || (self.must_stop)() {
            return None;
        }
        let path = format!("{prefix}{text}");
        let is_hit = BUFFER.with_borrow_mut(|bytes| match read(&file, bytes) {
            Ok(()) => self.wanted[language].find(bytes).next().is_some() && !is_generated(bytes),
            Err(error) => {
                if !is_generated(bytes) {
                    self.fail(&path, &error);
                }
                false
            }
        });
        Some(Listed {
            path,
            language,
            is_hit,
        })
    }
}

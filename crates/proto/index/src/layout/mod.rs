//! Which files make up a project, and where their imports are looked for.
//!
//! The first of these that applies decides: `.protobuf-mcp.yml`, a buf file, or detection.

mod buf;
mod config;
mod dependencies;
mod detect;
mod gitignore;
mod patterns;
mod starter;
mod walk;

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashSet;
use serde::de::DeserializeOwned;

pub(crate) use self::dependencies::{BUILD_FILES, Dependencies, Dependency};
pub(crate) use self::starter::starter_config;
pub(crate) use self::walk::VERSION_CONTROL;
pub use detect::{MANIFESTS, OUTPUT_DIRECTORIES, TOOL_DIRECTORIES, TOOL_MARKERS};

use crate::disk::{Disk, Listing};
use crate::warnings::Warnings;
use crate::{Error, ReadError};

pub const CONFIG_FILE: &str = ".protobuf-mcp.yml";

/// What a project takes from outside its own directory.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// Where buf keeps the dependencies that it has downloaded.
    pub buf_cache: Option<PathBuf>,
    /// The user's own gitignore file, for all repositories.
    pub git_excludes: Option<PathBuf>,
}

impl Environment {
    /// As buf and git would find them for this process.
    pub fn of_user() -> Environment {
        let variable = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let user_cache = || {
            variable("XDG_CACHE_HOME")
                .or_else(|| variable("LOCALAPPDATA"))
                .or_else(|| Some(env::home_dir()?.join(".cache")))
        };
        Environment {
            buf_cache: variable("BUF_CACHE_DIR").or_else(|| Some(user_cache()?.join("buf"))),
            git_excludes: ignore::gitignore::gitconfig_excludes_path(),
        }
    }
}

/// A `.proto` file, by one of the paths that lead to it.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    /// Absolute, and perhaps through links.
    pub(crate) path: PathBuf,
    pub(crate) real: PathBuf,
    /// The directory above it that is named and placed like build output.
    pub(crate) output_directory: Option<&'static str>,
}

/// A directory that imports are relative to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImportRoot {
    /// What the names of its files begin with: empty, or ending in `/`.
    pub(crate) prefix: String,
    pub(crate) directory: PathBuf,
}

impl ImportRoot {
    pub(crate) fn new(directory: PathBuf) -> ImportRoot {
        ImportRoot {
            prefix: String::new(),
            directory,
        }
    }
}

pub(crate) struct Layout {
    pub(crate) has_config: bool,
    /// More import roots are to be inferred from the files.
    pub(crate) infers_roots: bool,
    pub(crate) files: Vec<Found>,
    /// Directories that were passed over on purpose.
    pub(crate) skipped: Vec<PathBuf>,
    pub(crate) roots: Vec<ImportRoot>,
    /// How many of the first roots `import_paths` states. What they have is not inferred.
    pub(crate) stated_roots: usize,
    /// Those in buf's cache are searched after the roots.
    pub(crate) dependencies: Dependencies,
    pub(crate) buf_modules: Vec<crate::buf::Module>,
    pub(crate) encoding: &'static Encoding,
    pub(crate) warnings: Warnings,
}

impl Layout {
    pub(crate) fn survey(
        disk: &mut Disk,
        root: &Path,
        environment: &Environment,
    ) -> Result<Layout, Error> {
        let mut survey = Survey::new(disk, root, environment);
        survey.layout.has_config = config::apply(&mut survey)?;
        if !survey.layout.has_config {
            survey.without_config()?;
        }
        dependencies::read_build_files(&mut survey);
        Ok(survey.layout)
    }
}

/// A layout in the making.
struct Survey<'a> {
    disk: &'a mut Disk,
    root: &'a Path,
    environment: &'a Environment,
    /// How many have been searched.
    directories: usize,
    layout: Layout,
}

impl<'a> Survey<'a> {
    fn new(disk: &'a mut Disk, root: &'a Path, environment: &'a Environment) -> Survey<'a> {
        Survey {
            disk,
            root,
            environment,
            directories: 0,
            layout: Layout {
                has_config: false,
                infers_roots: false,
                files: Vec::new(),
                skipped: Vec::new(),
                roots: Vec::new(),
                stated_roots: 0,
                dependencies: Dependencies::default(),
                buf_modules: Vec::new(),
                encoding: UTF_8,
                warnings: Warnings::default(),
            },
        }
    }

    fn without_config(&mut self) -> Result<(), Error> {
        if buf::apply(self)? {
            Ok(())
        } else {
            detect::apply(self)
        }
    }

    /// The project's directories that have a `.proto` file at any depth, each before those in it.
    fn schema_directories(&mut self) -> Vec<(PathBuf, Arc<Listing>)> {
        let mut seen = HashSet::default();
        let mut directories = Vec::new();
        for file in &self.layout.files {
            let above = file.real.ancestors().skip(1);
            let new =
                above.take_while(|it| seen.insert(it.as_os_str()) && it.starts_with(self.root));
            let known = directories.len();
            directories
                .extend(new.filter_map(|it| Some((it.to_owned(), self.disk.listing(it).ok()?))));
            directories[known..].reverse();
        }
        directories
    }

    fn text(&mut self, path: &Path) -> Result<Option<Arc<str>>, Error> {
        self.disk.text(path).map_err(|cause| Error::Unreadable {
            path: path.to_owned(),
            cause,
        })
    }

    fn unreadable(&mut self, path: &Path, cause: &ReadError) {
        self.layout
            .warnings
            .unreadable(&relative(path, self.root), cause);
    }
}

/// An empty file gives the default.
fn parse_yaml<T: DeserializeOwned + Default>(path: &Path, text: &str) -> Result<T, Error> {
    // A directory may be named `y` or `off`.
    let options = serde_saphyr::options! { strict_booleans: true };
    let parsed: Result<Option<T>, _> = serde_saphyr::from_str_with_options(text, options);
    parsed
        .map(Option::unwrap_or_default)
        .map_err(|error| Error::Invalid {
            path: path.to_owned(),
            problem: yaml_problem(error.without_snippet()),
        })
}

fn yaml_problem(error: &serde_saphyr::Error) -> String {
    if let serde_saphyr::Error::DuplicateMappingKey { key, location } = error {
        let (key, line) = (key.as_deref().unwrap_or_default(), location.line());
        return format!("the key `{key:.60}` is given again at line {line}; merge the two");
    }
    match error.to_string() {
        problem if problem.contains("alias") => {
            format!("{problem}; put a pattern that begins with `*` in quotes")
        }
        problem => problem,
    }
}

pub(crate) fn is_proto(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    // Emacs and macOS keep their own data in files named so.
    name.ends_with(b".proto") && !name.starts_with(b".#") && !name.starts_with(b"._")
}

/// Whether a file of this name can change a project's layout.
pub(crate) fn matters(name: &OsStr) -> bool {
    is_proto(name) || detect::is_marker(name)
}

/// Whether `directory` looks like the top of a project, and not just any directory.
pub(crate) fn is_project_root(directory: &Path) -> bool {
    [CONFIG_FILE, ".git"]
        .iter()
        .chain(&buf::FILES)
        .any(|name| directory.join(name).exists())
}

/// `path` as seen from `root`, with `/` between its parts.
pub(crate) fn relative(path: &Path, root: &Path) -> String {
    // By bytes where that will do, since this runs several times for every file.
    if let Some([b'/', inside @ ..]) = path
        .as_os_str()
        .as_encoded_bytes()
        .strip_prefix(root.as_os_str().as_encoded_bytes())
    {
        return String::from_utf8_lossy(inside).into_owned();
    }
    let text = match path.strip_prefix(root) {
        Ok(inside) => inside.to_string_lossy().into_owned(),
        Err(_) => pathdiff::diff_paths(path, root)
            .as_deref()
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned(),
    };
    if cfg!(windows) {
        text.replace('\\', "/")
    } else {
        text
    }
}

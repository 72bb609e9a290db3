//! What a project declares that it depends on, and which of that is in buf's cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::buf::{MODULE_FILE, read};
use super::{CONFIG_FILE, Survey, relative};
use crate::buf::{is_within, or_default};
use crate::well_known::{FAMILIES, Family, GOOGLEAPIS};

/// A project without buf names its dependencies in one of these, at its root.
pub(crate) const BUILD_FILES: [&str; 13] = [
    "CMakeLists.txt",
    "Cargo.toml",
    "MODULE.bazel",
    "Makefile",
    "WORKSPACE",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "go.mod",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "requirements.txt",
];

#[derive(Clone, Default)]
pub(crate) struct Dependencies {
    modules: Vec<Dependency>,
    in_build_files: Vec<&'static Family>,
    /// The project root is an import root only for as long as `import_paths` names no other.
    pub(super) has_default_root: bool,
}

/// A module of buf's registry. Its paths are from the project root.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dependency {
    name: String,
    /// The directory of the file that declares it.
    directory: String,
    /// The files below this directory may import it.
    workspace: String,
    is_locked: bool,
    /// Where its files are in the cache.
    cached: Option<PathBuf>,
}

impl Dependencies {
    pub(crate) fn cached(&self) -> impl Iterator<Item = &PathBuf> {
        self.modules.iter().filter_map(|it| it.cached.as_ref())
    }

    /// Whether the project's own version is at hand, so that a file which it lacks is missing.
    pub(crate) fn has_cached(&self, family: &Family) -> bool {
        let mut modules = self
            .modules
            .iter()
            .filter(|it| family.is_named_in(&it.name))
            .peekable();
        modules.peek().is_some() && modules.all(|it| it.cached.is_some())
    }

    pub(crate) fn in_buf_files(&self, family: &Family, importer: &str) -> bool {
        self.of(importer).any(|it| family.is_named_in(&it.name))
    }

    pub(crate) fn in_build_files(&self, family: &Family) -> bool {
        self.in_build_files.contains(&family)
    }

    fn of(&self, importer: &str) -> impl Iterator<Item = &Dependency> + Clone {
        (self.modules.iter()).filter(move |it| is_within(importer, &it.workspace))
    }

    /// The modules that are not in the cache and may have the file `name`. A lock file does not
    /// list a module's files, so those whose names share the most words with it are chosen.
    pub(crate) fn providers(&self, name: &str, importer: &str) -> BTreeSet<&Dependency> {
        let family = Family::of(name).or(name.starts_with("google/").then_some(&GOOGLEAPIS));
        let shared_words = |module: &Dependency| {
            let without_host = module.name.split_once('/').unwrap_or_default().1;
            (words(without_host).filter(|word| words(name).any(|it| it == *word))).count()
        };
        let absent = self.of(importer).filter(|it| it.cached.is_none());
        let of_family =
            |family| -> BTreeSet<_> { absent.clone().filter(|it| it.family() == family).collect() };
        let mut modules = of_family(family);
        if modules.is_empty() && Family::of(name).is_none() {
            modules = of_family(None);
        }
        let most = modules.iter().map(|it| shared_words(it)).max();
        modules.retain(|it| Some(shared_words(it)) == most);
        modules
    }

    /// How to get the files that `providers` would have.
    pub(crate) fn remedy(&self, providers: &BTreeSet<&Dependency>) -> String {
        let names: BTreeSet<_> = providers.iter().map(|it| it.name.as_str()).collect();
        let commands: BTreeSet<_> = providers.iter().map(|it| it.fetch_command()).collect();
        let also = if self.has_default_root {
            ", after `.`"
        } else {
            ""
        };
        let by_hand = format!("root to import_paths in {CONFIG_FILE}{also}");
        if names.is_empty() {
            return format!("add the missing {by_hand}");
        }
        format!(
            "run {} to fetch {:.400} into buf's cache, or add a copy's {by_hand}",
            Vec::from_iter(commands).join(" and "),
            Vec::from_iter(names).join(", "),
        )
    }
}

impl Dependency {
    fn family(&self) -> Option<&'static Family> {
        FAMILIES.iter().find(|it| it.is_named_in(&self.name))
    }

    fn fetch_command(&self) -> String {
        let command = if self.is_locked {
            "build"
        } else {
            "dep update"
        };
        match self.directory.as_str() {
            "" => format!("`buf {command}`"),
            directory => format!("`buf {command}` in {directory}"),
        }
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '-', '_', '.'])
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "T: Deserialize<'de> + Default")]
struct Listing<T> {
    #[serde(deserialize_with = "or_default")]
    deps: Vec<T>,
}

/// Version v1 gives the name in three parts; v2 gives it whole.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Locked {
    name: String,
    remote: String,
    owner: String,
    repository: String,
    commit: String,
}

/// Adds the modules that buf's files in `directory` declare.
pub(super) fn add_modules(survey: &mut Survey, directory: &Path, workspace: &Path) {
    let [relative_directory, workspace] =
        [directory, workspace].map(|it| relative(it, survey.root));
    let lock = read::<Listing<Locked>>(survey, &directory.join("buf.lock"));
    let lock = lock.inspect_err(|error| survey.layout.warnings.lock_file(error));
    let locked = lock
        .ok()
        .flatten()
        .unwrap_or_default()
        .deps
        .into_iter()
        .map(|it| {
            let name = [it.name, it.remote, it.owner, it.repository].join("/");
            (name.trim_matches('/').to_owned(), Some(it.commit))
        });
    // A fault in this file is reported where its modules are read.
    let stated = read::<Listing<String>>(survey, &directory.join(MODULE_FILE));
    let stated = stated
        .ok()
        .flatten()
        .unwrap_or_default()
        .deps
        .into_iter()
        .map(|it| {
            // A label or a commit may follow a colon, and so may the host's port.
            let versioned = it.rsplit_once(':').filter(|(name, _)| name.contains('/'));
            (versioned.map_or(&*it, |(name, _)| name).to_owned(), None)
        });
    for (name, commit) in locked.chain(stated) {
        let is_known = |it: &Dependency| it.name == name && it.directory == relative_directory;
        if !survey.layout.dependencies.modules.iter().any(is_known) {
            let cached = (commit.as_ref()).and_then(|commit| in_cache(survey, &name, commit));
            survey.layout.dependencies.modules.push(Dependency {
                name,
                directory: relative_directory.clone(),
                workspace: workspace.clone(),
                is_locked: commit.is_some(),
                cached,
            });
        }
    }
}

fn in_cache(survey: &mut Survey, name: &str, commit: &str) -> Option<PathBuf> {
    let modules = survey.environment.buf_cache.as_ref()?.join("v3/modules");
    // The cache is split by the kind of digest.
    ["b5", "shake256"].iter().find_map(|digest| {
        let files = modules.join(digest).join(name).join(commit).join("files");
        survey.disk.resolve_directory(&files).ok()
    })
}

pub(super) fn read_build_files(survey: &mut Survey) {
    for name in BUILD_FILES {
        if let Ok(Some(text)) = survey.disk.text(&survey.root.join(name)) {
            let text = text.to_ascii_lowercase();
            let named = FAMILIES.iter().filter(|it| it.is_named_in(&text));
            survey.layout.dependencies.in_build_files.extend(named);
        }
    }
}

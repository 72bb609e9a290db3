//! What a project declares that it depends on, and which of that is in buf's cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::buf::{MODULE_FILE, read};
use super::detect::manifests;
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

/// Gradle keeps the names of dependencies here, apart from its build files.
const VERSION_CATALOG: &str = "gradle/libs.versions.toml";

#[derive(Clone, Default)]
pub(crate) struct Dependencies {
    modules: Vec<Dependency>,
    in_build_files: Vec<&'static Family>,
    /// The project root is an import root only for as long as `import_paths` names no other.
    pub(super) has_default_root: bool,
    /// The `.proto` files that a sparse checkout leaves out, if an import is missing.
    pub(crate) outside_checkout: Vec<String>,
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

    /// The module of `family`, if it is declared for `importer` and no lock file has it.
    pub(crate) fn unlocked(&self, family: &Family, importer: &str) -> Option<&Dependency> {
        let mut modules = self.of(importer).filter(|it| family.is_named_in(&it.name));
        let is_locked = modules.clone().any(|it| it.is_locked);
        modules.next().filter(|_| !is_locked)
    }

    pub(crate) fn in_build_files(&self, family: &Family) -> bool {
        self.in_build_files.contains(&family)
    }

    /// Whether a module that is declared for `importer` could have the file `name`.
    pub(crate) fn may_have(&self, name: &str, importer: &str) -> bool {
        self.of(importer).any(|it| match it.family() {
            Some(family) if *family == GOOGLEAPIS => name.starts_with("google/"),
            family => family == Family::of(name),
        })
    }

    /// The path of a file that could be imported as `name`, and that a sparse checkout leaves out.
    pub(crate) fn left_out(&self, name: &str) -> Option<&str> {
        let paths = self.outside_checkout.iter().map(String::as_str);
        let is_named = |path: &&str| {
            (path.strip_suffix(name)).is_some_and(|root| root.is_empty() || root.ends_with('/'))
        };
        paths.filter(is_named).min_by_key(|path| path.len())
    }

    /// How to get those of `names` that a sparse checkout leaves out.
    pub(crate) fn checkout_remedy<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
    ) -> Option<String> {
        const MOST_SHOWN: usize = 6;
        let paths = names.filter_map(|name| self.left_out(name));
        let directories: BTreeSet<_> = paths
            .map(|path| {
                path.rsplit_once('/')
                    .map_or(".", |(directory, _)| directory)
            })
            .collect();
        let quoted = |it: &str| match it.contains(' ') {
            true => format!("'{it}'"),
            false => it.to_owned(),
        };
        let shown: Vec<_> = directories
            .into_iter()
            .take(MOST_SHOWN)
            .map(quoted)
            .collect();
        (!shown.is_empty()).then(|| {
            format!(
                "the checkout is sparse, so run `git sparse-checkout add {}`",
                shown.join(" ")
            )
        })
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

    pub(crate) fn fetch_command(&self) -> String {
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

/// Reads those at the root, and the manifests above a `.proto` file.
pub(super) fn read_build_files(survey: &mut Survey) {
    let at_root = BUILD_FILES.iter().chain(&[VERSION_CATALOG]);
    let at_root = at_root.map(|name| survey.root.join(name));
    let mut paths: BTreeSet<_> = at_root.collect();
    for (directory, listing) in survey.schema_directories() {
        paths.extend(manifests(&listing).map(|name| directory.join(name)));
    }
    for path in paths {
        if let Ok(Some(text)) = survey.disk.text(&path) {
            let text = text.to_ascii_lowercase();
            let named = FAMILIES.iter().filter(|it| it.is_named_in(&text));
            survey.layout.dependencies.in_build_files.extend(named);
        }
    }
}

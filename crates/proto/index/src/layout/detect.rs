//! The layout of a project that states none.

use std::ffi::OsStr;
use std::path::Path;
use std::rc::Rc;

use super::gitignore::{self, Ignores};
use super::walk::{Rules, walk};
use super::{Survey, buf, relative};
use crate::Error;
use crate::buf::Module;
use crate::disk::{EntryKind, Listing};

/// Directories that hold only what a tool put there.
pub const TOOL_DIRECTORIES: [&str; 8] = [
    "node_modules",
    "site-packages",
    ".venv",
    ".tox",
    ".gradle",
    ".cache",
    ".build",
    ".dart_tool",
];

/// Files that mark such a directory, whatever its name.
pub const TOOL_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Names of build output, which packages have too: `google/devtools/build` is source.
pub const OUTPUT_DIRECTORIES: [&str; 7] =
    ["bin", "build", "_build", "dist", "out", "obj", "target"];

/// Files beside which those names do mean build output, as they do at the top of a project.
pub const MANIFESTS: [&str; 9] = [
    "Cargo.toml",
    "CMakeLists.txt",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "setup.py",
];

pub(super) fn is_marker(name: &OsStr) -> bool {
    is_dotnet_project(name)
        || [gitignore::FILE, ".git"]
            .iter()
            .chain(&TOOL_MARKERS)
            .chain(&MANIFESTS)
            .chain(&buf::FILES)
            .any(|marker| name == *marker)
}

fn is_dotnet_project(name: &OsStr) -> bool {
    Path::new(name)
        .extension()
        .is_some_and(|extension| extension == "csproj" || extension == "fsproj")
}

/// Whether a build starts in this directory.
pub(super) fn has_manifest(listing: &Listing) -> bool {
    manifests(listing).next().is_some()
}

pub(super) fn manifests(listing: &Listing) -> impl Iterator<Item = &OsStr> {
    let names = listing.0.iter().map(|(name, _)| name.as_os_str());
    names.filter(|name| MANIFESTS.iter().any(|it| name == it) || is_dotnet_project(name))
}

/// Another checkout of the same repository. A submodule has a `.git` file too, and is source.
fn is_worktree(survey: &mut Survey, path: &Path, listing: &Listing) -> bool {
    listing.kind(".git") == Some(EntryKind::File)
        && survey
            .disk
            .text(&path.join(".git"))
            .is_ok_and(|text| text.is_some_and(|text| text.rsplit('/').nth(1) == Some("worktrees")))
}

pub(super) fn apply(survey: &mut Survey) -> Result<(), Error> {
    survey.layout.infers_roots = true;
    let rules = Detection {
        ignores: Ignores::above_root(survey),
        root: survey.root,
        modules: survey.layout.buf_modules.as_slice().into(),
        builds_here: false,
        output_directory: None,
    };
    walk(survey, survey.root, rules).map(drop)
}

#[derive(Clone)]
struct Detection<'a> {
    root: &'a Path,
    ignores: Ignores,
    /// Those that the buf files in and above the directory state.
    modules: Rc<[Module]>,
    builds_here: bool,
    output_directory: Option<&'static str>,
}

impl Detection<'_> {
    /// buf builds a module's files whether or not git ignores them.
    fn hides(&self, path: &Path, is_directory: bool) -> bool {
        self.ignores.hides(path, is_directory) && {
            let path = relative(path, self.root);
            !self.modules.iter().any(|module| module.reaches(&path))
        }
    }
}

impl Rules for Detection<'_> {
    fn admits_directory(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let is_bazels = |rest| {
            ["bin", "out", "testlogs"].contains(&rest)
                || path.parent().is_some_and(|parent| parent.ends_with(rest))
        };
        let bazel_output = name.strip_prefix("bazel-").is_some_and(is_bazels);
        !TOOL_DIRECTORIES.contains(&name) && !bazel_output && !self.hides(path, true)
    }

    fn admits_file(&self, path: &Path) -> bool {
        !self.hides(path, false)
    }

    fn inside(mut self, survey: &mut Survey, path: &Path, listing: &Listing) -> Option<Self> {
        let is_root = path == survey.root;
        let is_tools = listing.has_any(&TOOL_MARKERS) && !has_manifest(listing);
        if !is_root && (is_tools || is_worktree(survey, path, listing)) {
            return None;
        }
        if self.builds_here {
            let name = OUTPUT_DIRECTORIES
                .into_iter()
                .find(|name| path.ends_with(name));
            self.output_directory = self.output_directory.or(name);
        }
        self.builds_here = is_root || has_manifest(listing);
        if listing.has_any(&[gitignore::FILE]) {
            self.ignores.add(survey, path, &path.join(gitignore::FILE));
        }
        if self.output_directory.is_none() && listing.has_any(&buf::FILES) {
            let known = survey.layout.buf_modules.len();
            buf::add_nested(survey, path);
            self.modules = [&self.modules, &survey.layout.buf_modules[known..]]
                .concat()
                .into();
        }
        Some(self)
    }

    fn output_directory(&self) -> Option<&'static str> {
        self.output_directory
    }
}

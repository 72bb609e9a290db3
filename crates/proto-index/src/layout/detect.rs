//! The layout of a project that states none.

use std::ffi::OsStr;
use std::path::Path;

use super::gitignore::{self, Ignores};
use super::walk::{Rules, walk};
use super::{Survey, buf};
use crate::Error;
use crate::disk::Listing;

/// Directories that hold only what a tool put there.
const TOOL_DIRECTORIES: [&str; 8] = [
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
const TOOL_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Names of build output, which packages have too: `google/devtools/build` is source.
const OUTPUT_DIRECTORIES: [&str; 6] = ["build", "_build", "dist", "out", "obj", "target"];

/// Files beside which those names do mean build output, as they do at the top of a project.
const MANIFESTS: [&str; 9] = [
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
    [gitignore::FILE]
        .iter()
        .chain(&TOOL_MARKERS)
        .chain(&MANIFESTS)
        .chain(&buf::FILES)
        .any(|marker| name == *marker)
}

pub(super) fn apply(survey: &mut Survey) -> Result<(), Error> {
    search(survey, true)
}

/// Finds the files alone, for a config that does not say which they are.
pub(super) fn add_files(survey: &mut Survey) -> Result<(), Error> {
    search(survey, false)
}

fn search(survey: &mut Survey, adopts_buf_roots: bool) -> Result<(), Error> {
    let rules = Detection {
        ignores: Ignores::above_root(survey),
        adopts_buf_roots,
        builds_here: false,
        output_directory: None,
    };
    walk(survey, survey.root, rules).map(drop)
}

#[derive(Clone)]
struct Detection {
    ignores: Ignores,
    adopts_buf_roots: bool,
    builds_here: bool,
    output_directory: Option<&'static str>,
}

impl Rules for Detection {
    fn admits_directory(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let bazel_output = self.builds_here && name.starts_with("bazel-");
        !TOOL_DIRECTORIES.contains(&name) && !bazel_output && !self.ignores.hides(path, true)
    }

    fn admits_file(&self, path: &Path) -> bool {
        !self.ignores.hides(path, false)
    }

    fn inside(mut self, survey: &mut Survey, path: &Path, listing: &Listing) -> Option<Detection> {
        let is_root = path == survey.root;
        if !is_root && listing.has_any(&TOOL_MARKERS) && !listing.has_any(&MANIFESTS) {
            return None;
        }
        if self.builds_here {
            let name = OUTPUT_DIRECTORIES
                .into_iter()
                .find(|name| path.ends_with(name));
            self.output_directory = self.output_directory.or(name);
        }
        self.builds_here = is_root || listing.has_any(&MANIFESTS);
        if listing.has_any(&[gitignore::FILE]) {
            self.ignores.add(survey, path, &path.join(gitignore::FILE));
        }
        if self.adopts_buf_roots && self.output_directory.is_none() && listing.has_any(&buf::FILES)
        {
            buf::add_nested(survey, path);
        }
        Some(self)
    }

    fn output_directory(&self) -> Option<&'static str> {
        self.output_directory
    }
}

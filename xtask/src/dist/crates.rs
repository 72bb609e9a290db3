//! Which crates an executable is made of, as cargo tells it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::{cargo, run_to_end};

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) workspace_root: PathBuf,
    pub(super) target_directory: PathBuf,
    packages: Vec<Crate>,
}

#[derive(Deserialize)]
pub(super) struct Crate {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) license: Option<String>,
    pub(super) authors: Vec<String>,
    pub(super) repository: Option<String>,
    /// `None` for our own.
    pub(super) source: Option<String>,
    manifest_path: PathBuf,
}

impl Metadata {
    pub(super) fn read() -> anyhow::Result<Metadata> {
        let options = ["--format-version=1", "--filter-platform=host-tuple"];
        let json = run_to_end(cargo("metadata").args(options))?;
        Ok(serde_json::from_str(&json)?)
    }

    pub(super) fn named(&self, name: &str) -> anyhow::Result<&Crate> {
        let found = self.packages.iter().find(|it| it.name == name);
        found.with_context(|| format!("{name} is no longer a dependency"))
    }

    /// The list includes the packages themselves. The graph of `cargo metadata` would add what only
    /// tests and unused features need.
    pub(super) fn linked_into(&self, packages: &[&str]) -> anyhow::Result<Vec<&Crate>> {
        let tree = run_to_end(
            cargo("tree")
                .args(["--edges=normal,no-proc-macro", "--prefix=none"])
                .args(packages.iter().flat_map(|name| ["--package", name])),
        )?;
        // A line is "NAME vVERSION", perhaps with remarks after it.
        let listed: HashSet<(&str, &str)> = (tree.lines())
            .filter_map(|line| line.split_once(" v"))
            .filter_map(|(name, rest)| Some((name, rest.split(' ').next()?)))
            .collect();
        let linked: Vec<&Crate> = (self.packages.iter())
            .filter(|it| listed.contains(&(&it.name, &it.version)))
            .collect();
        ensure!(
            linked.len() == listed.len(),
            "cargo tree lists {} crates, and cargo metadata has {} of them",
            listed.len(),
            linked.len()
        );
        Ok(linked)
    }
}

impl Crate {
    pub(super) fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }
}

//! What the files under `.git` say about a working tree. They are read without starting git.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::is_checkout;
use crate::disk::{read_text, resolve};

pub(super) struct Checkout {
    /// The directory that holds `.git`.
    pub(super) top: PathBuf,
    pub(super) boundary: Option<PathBuf>,
    /// A linked worktree has a git directory of its own, and shares the common one.
    own: PathBuf,
    common: PathBuf,
}

impl Checkout {
    /// The innermost one around `path`.
    pub(super) fn around(path: &Path, boundary: Option<&Path>) -> Option<Checkout> {
        let top = (path.ancestors())
            .take_while(|it| boundary.is_none_or(|boundary| it.starts_with(boundary)))
            .find(|it| is_checkout(it))?;
        let follow = |directory: &Path, name| {
            let text = read(&directory.join(name), boundary)?;
            Some(directory.join(text.trim_start_matches("gitdir: ").trim_end()))
        };
        let own = follow(top, ".git").unwrap_or_else(|| top.join(".git"));
        Some(Checkout {
            top: top.to_owned(),
            boundary: boundary.map(Path::to_owned),
            common: follow(&own, "commondir").unwrap_or_else(|| own.clone()),
            own,
        })
    }

    pub(super) fn text(&self, directory: &Path, name: &str) -> Option<Arc<str>> {
        read(&directory.join(name), self.boundary.as_deref())
    }

    /// The ids of the commits at which a shallow clone ends, one to a line.
    pub(super) fn shallow_commits(&self) -> Option<Arc<str>> {
        self.text(&self.common, "shallow")
    }

    /// Whether the checkout is sparse, or once was.
    pub(super) fn has_sparse_patterns(&self) -> bool {
        self.own.join("info/sparse-checkout").is_file()
    }

    /// A text that changes whenever the history of `HEAD` does.
    pub(super) fn head_state(&self) -> String {
        let head = self.text(&self.own, "HEAD").unwrap_or_default();
        let target = head.strip_prefix("ref: ").map(|name| {
            self.text(&self.common, name.trim_end()).unwrap_or_else(|| {
                let packed = self.common.join("packed-refs").metadata();
                let stamp = packed.map(|it| (it.len(), it.modified().ok())).ok();
                let tables =
                    [&self.own, &self.common].map(|it| self.text(it, "reftable/tables.list"));
                format!("{stamp:?}{tables:?}").into()
            })
        });
        [Some(head), target, self.shallow_commits()]
            .map(Option::unwrap_or_default)
            .concat()
    }
}

fn read(path: &Path, boundary: Option<&Path>) -> Option<Arc<str>> {
    match boundary {
        Some(_) => read_text(&resolve(path, boundary).ok()?.real).ok(),
        None => read_text(path).ok(),
    }
}

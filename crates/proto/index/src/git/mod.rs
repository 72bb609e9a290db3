//! Reads the commits of a git repository, and changes nothing in it.
//!
//! Only commands that read objects or the index are run, so no filter is applied. A name from a
//! caller goes to `git cat-file --batch` on its input, where it cannot be an option.

mod checkout;
mod confine;
mod history;
mod log;
mod objects;
mod process;
mod snapshot;
mod sparse;

use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};

use self::checkout::Checkout;
pub(crate) use self::history::{History, Past};
pub(crate) use self::log::Limit;
use self::objects::Objects;
pub(crate) use self::snapshot::{Located, Snapshot};
pub(crate) use self::sparse::Omitted;

/// Longer than any name of a commit, and shorter than a pipe's buffer.
const MAX_REVISION_BYTES: usize = 1000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GitError {
    #[error(
        "{} is not in a git repository. Pass against_dir, a directory that holds the earlier version.",
        .0.display()
    )]
    NoRepository(PathBuf),
    #[error("Cannot run git: {0}. Install it and put it on the PATH, or pass against_dir.")]
    NotInstalled(String),
    #[error("The current git branch has no commits yet. Commit first, or pass against_dir.")]
    NoCommits,
    #[error(
        "The repository has no commit {0:?}, and nothing is fetched. HEAD has a depth of {1}; \
         `git branch --all` and `git tag` list the other names."
    )]
    UnknownRevision(String, String),
    #[error(
        "The repository has no commit {0:?}, and nothing is fetched. It is a shallow clone of depth \
         {1}. Deepen it with `git fetch --deepen=N` or `git fetch --unshallow`, get another branch \
         with `git fetch origin BRANCH:BRANCH`, or pass against_dir."
    )]
    Shallow(String, String),
    #[error(
        "The repository lacks the content of {} at that revision, as a partial clone may, and \
         nothing is fetched. Check the revision out once, or pass against_dir.",
        .0.display()
    )]
    MissingObject(PathBuf),
    #[error(
        "No git repository of this project lies wholly under {}, the only directory that this \
         server may read. Serve the top of a plain clone with --project, or pass against_dir.",
        .0.display()
    )]
    Outside(PathBuf),
    #[error("git failed ({0}). Put that right, or pass against_dir.")]
    Failed(String),
}

/// A commit, in a repository that is open for reading.
pub(crate) struct Commit {
    /// The id of its tree.
    pub(crate) tree: String,
    pub(crate) omitted: Omitted,
    /// If `HEAD` lacks this commit: the id of the last one that both have.
    pub(crate) fork_point: Option<String>,
    /// The top of the working tree.
    top: PathBuf,
    objects: Objects,
}

impl Commit {
    /// In the repository around `directory`.
    pub(crate) fn find(
        directory: &Path,
        revision: &str,
        boundary: Option<&Path>,
    ) -> Result<Commit, GitError> {
        let checkout = Checkout::around(directory, boundary).ok_or_else(|| match boundary {
            Some(boundary) => GitError::Outside(boundary.to_owned()),
            None => GitError::NoRepository(directory.to_owned()),
        })?;
        let mut objects = Objects::open(&checkout.top, boundary)?;
        let ids = match resolve(&mut objects, revision)? {
            None => resolve_fork(&checkout, &mut objects, revision)?,
            found => found,
        };
        match ids {
            Some(Ids { commit, tree }) => Ok(Commit {
                tree,
                fork_point: (revision != "HEAD")
                    .then(|| merge_base(&checkout, &commit, "HEAD"))
                    .flatten()
                    .filter(|base| *base != commit),
                omitted: Omitted::of(&checkout)?,
                top: checkout.top,
                objects,
            }),
            None if resolve(&mut objects, "HEAD")?.is_none() => Err(GitError::NoCommits),
            None => {
                let counting = ["rev-list", "--count", "--first-parent", "HEAD", "--"];
                let count =
                    process::run(&checkout.top, boundary, &counting, "", process::TIME_LIMIT)?;
                let (revision, depth) = (format!("{revision:.100}"), count.text.trim().to_owned());
                Err(match checkout.shallow_commits() {
                    Some(_) => GitError::Shallow(revision, depth),
                    None => GitError::UnknownRevision(revision, depth),
                })
            }
        }
    }
}

/// `main...HEAD` is the last commit that the two share. As in git, an empty side is `HEAD`.
fn resolve_fork(
    checkout: &Checkout,
    objects: &mut Objects,
    revision: &str,
) -> Result<Option<Ids>, GitError> {
    let Some((left, right)) = revision.split_once("...") else {
        return Ok(None);
    };
    let mut side = |name: &str| resolve(objects, if name.is_empty() { "HEAD" } else { name });
    let sides = side(left)?.zip(side(right)?);
    match sides.and_then(|(left, right)| merge_base(checkout, &left.commit, &right.commit)) {
        Some(base) => resolve(objects, &base),
        None => Ok(None),
    }
}

/// `None` also if git fails.
fn merge_base(checkout: &Checkout, one: &str, other: &str) -> Option<String> {
    let (arguments, boundary) = (["merge-base", one, other], checkout.boundary.as_deref());
    let output = process::run(&checkout.top, boundary, &arguments, "", log::TIME_LIMIT).ok()?;
    let base = output.text.trim();
    (output.is_whole && !base.is_empty()).then(|| base.to_owned())
}

pub(crate) fn is_checkout(directory: &Path) -> bool {
    directory.join(".git").symlink_metadata().is_ok()
}

/// Whether git gives this id to a file with this content. Never so in a SHA-256 repository.
pub(crate) fn is_id_of(id: &str, content: &[u8]) -> bool {
    let header = Sha1::new_with_prefix(format!("blob {}\0", content.len()));
    snapshot::hexadecimal(&header.chain_update(content).finalize()) == id
}

struct Ids {
    commit: String,
    tree: String,
}

fn resolve(objects: &mut Objects, revision: &str) -> Result<Option<Ids>, GitError> {
    // `:/text` searches messages, and would take a suffix for more text. `:path` reads the index.
    let name = match revision.strip_prefix(':') {
        _ if revision.len() > MAX_REVISION_BYTES || revision.contains(char::is_control) => None,
        Some(rest) => rest.starts_with('/').then(|| revision.to_owned()),
        None => Some(format!("{revision}^{{commit}}")),
    };
    let object = name.map(|name| objects.read(&name)).transpose()?.flatten();
    Ok(object.filter(|it| it.is_commit).and_then(|commit| {
        let tree = commit.content?.strip_prefix(b"tree ")?.to_vec();
        Some(Ids {
            tree: String::from_utf8_lossy(tree.get(..commit.id.len())?).into_owned(),
            commit: commit.id,
        })
    }))
}

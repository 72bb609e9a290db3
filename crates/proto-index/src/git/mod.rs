//! Reads a commit of a git repository, and changes nothing in it.
//!
//! The only command that runs is `git cat-file --batch`. It reads neither the index nor the
//! working tree, applies no filter, and takes names on its input, where none can be an option.

mod confine;
mod objects;
mod snapshot;

use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};

use self::objects::Objects;
pub(crate) use self::snapshot::{Located, Snapshot};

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
        "The repository has no commit {0:?}. Name a branch, tag or commit that it has, such as main, \
         origin/main or HEAD~1; nothing is fetched."
    )]
    UnknownRevision(String),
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
        let top = directory
            .ancestors()
            .take_while(|it| boundary.is_none_or(|boundary| it.starts_with(boundary)))
            .find(|it| is_checkout(it))
            .ok_or_else(|| match boundary {
                Some(boundary) => GitError::Outside(boundary.to_owned()),
                None => GitError::NoRepository(directory.to_owned()),
            })?;
        let mut objects = Objects::open(top, boundary)?;
        match resolve(&mut objects, revision)? {
            Some(tree) => Ok(Commit {
                tree,
                top: top.to_owned(),
                objects,
            }),
            None if revision.starts_with("HEAD") && resolve(&mut objects, "HEAD")?.is_none() => {
                Err(GitError::NoCommits)
            }
            None => Err(GitError::UnknownRevision(format!("{revision:.100}"))),
        }
    }
}

pub(crate) fn is_checkout(directory: &Path) -> bool {
    directory.join(".git").symlink_metadata().is_ok()
}

/// Whether git gives this id to a file with this content. Never so in a SHA-256 repository.
pub(crate) fn is_id_of(id: &str, content: &[u8]) -> bool {
    let header = Sha1::new_with_prefix(format!("blob {}\0", content.len()));
    snapshot::hexadecimal(&header.chain_update(content).finalize()) == id
}

/// The id of a commit's tree.
fn resolve(objects: &mut Objects, revision: &str) -> Result<Option<String>, GitError> {
    // `:/text` searches messages, and would take a suffix for more text. `:path` reads the index.
    let name = match revision.strip_prefix(':') {
        _ if revision.len() > MAX_REVISION_BYTES || revision.contains(char::is_control) => None,
        Some(rest) => rest.starts_with('/').then(|| revision.to_owned()),
        None => Some(format!("{revision}^{{commit}}")),
    };
    let object = name.map(|name| objects.read(&name)).transpose()?.flatten();
    Ok(object.filter(|it| it.is_commit).and_then(|commit| {
        let tree = commit.content?.strip_prefix(b"tree ")?.to_vec();
        Some(String::from_utf8_lossy(tree.get(..commit.id.len())?).into_owned())
    }))
}

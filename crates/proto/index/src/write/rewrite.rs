//! One file's old and new bytes, and the steps that put either in its place.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use encoding_rs::Encoding;
use foldhash::HashMap;

use super::{Cause, Draft, WriteError};
use crate::layout::{VERSION_CONTROL, is_proto, relative};

pub(crate) struct Rewrite {
    /// From the project root, and through no link.
    pub(super) path: String,
    /// `None` for a new file.
    pub(super) old: Option<Vec<u8>>,
    pub(super) new: Vec<u8>,
    /// How many of the directories above a new file are new too.
    pub(super) new_directories: usize,
}

impl Rewrite {
    pub(crate) fn of(
        root: &Path,
        draft: &Draft,
        encoding: &'static Encoding,
    ) -> Result<Rewrite, Cause> {
        let (path, is_new) = (relative(&draft.real, root), draft.before.is_none());
        // The target of a link may have any name.
        if !is_plain_path(&path) {
            return Err(Cause::Outside);
        }
        if !is_new && draft.real.metadata()?.permissions().readonly() {
            return Err(Cause::ReadOnly);
        }
        let old = (!is_new).then(|| fs::read(&draft.real)).transpose()?;
        let above = draft.real.ancestors().skip(1);
        Ok(Rewrite {
            path,
            new: draft.bytes(old.as_deref().unwrap_or_default(), encoding)?,
            old,
            new_directories: above.take_while(|it| is_new && !it.exists()).count(),
        })
    }

    /// Whether it names a `.proto` file inside the project, by way of no link.
    pub(super) fn is_confined(&self, root: &Path) -> bool {
        let path = root.join(&self.path);
        is_schema_path(&self.path) && real_place(&path).is_ok_and(|real| real == path)
    }

    pub(super) fn staged_path(&self, root: &Path) -> PathBuf {
        let path = root.join(&self.path);
        let name = path.file_name().unwrap_or_default().display();
        path.with_file_name(format!(".{name}.protobuf-mcp"))
    }

    /// `None` if there is no such file.
    pub(super) fn current(&self, root: &Path) -> io::Result<Option<Vec<u8>>> {
        let path = root.join(&self.path);
        match if_present(path.symlink_metadata())? {
            Some(metadata) if !metadata.is_file() => Err(io::Error::other("it is no regular file")),
            _ => if_present(fs::read(path)),
        }
    }

    /// Writes `content` beside the file, with the file's owner and mode.
    pub(super) fn stage(&self, root: &Path, content: &[u8]) -> Result<(), Cause> {
        let (path, staged) = (root.join(&self.path), self.staged_path(root));
        if self.old.is_none() {
            fs::create_dir_all(staged.parent().unwrap_or(root))?;
        }
        // An interrupted edit may have left one, here or in the checkout that this is a copy of.
        if_present(fs::remove_file(&staged))?;
        let mut file = File::create_new(staged)?;
        if self.old.is_some() {
            // A rename would also replace a file that only its owner may write.
            let metadata = OpenOptions::new().write(true).open(path)?.metadata()?;
            platform::copy_owner(&metadata, &file);
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(content)?;
        Ok(file.sync_all()?)
    }

    pub(super) fn verify(&self, root: &Path) -> Result<(), Cause> {
        let is_same = self.current(root)? == self.old;
        is_same.then_some(()).ok_or(Cause::Changed)
    }

    /// A rename lets no reader see half a file, but would part a hard link from its other names.
    pub(super) fn swap(&self, root: &Path, content: &[u8]) -> Result<(), Cause> {
        let (path, staged) = (root.join(&self.path), self.staged_path(root));
        if self.shared_inode(root).is_none() {
            return Ok(fs::rename(staged, path)?);
        }
        let mut file = OpenOptions::new().write(true).open(path)?;
        file.write_all(content)?;
        file.set_len(content.len() as u64)?;
        file.sync_all()?;
        Ok(fs::remove_file(staged)?)
    }

    /// What the file has in common with its other hard links, if it has any.
    pub(super) fn shared_inode(&self, root: &Path) -> Option<(u64, u64)> {
        platform::shared_inode(&root.join(&self.path).symlink_metadata().ok()?)
    }
}

pub(super) fn check_hard_links(root: &Path, rewrites: &[Rewrite]) -> Result<(), WriteError> {
    let mut by_inode = HashMap::default();
    for rewrite in rewrites {
        if let Some(inode) = rewrite.shared_inode(root)
            && let Some(other) = by_inode.insert(inode, rewrite)
            && other.new != rewrite.new
        {
            return Err(Cause::Linked(other.path.clone()).at(&rewrite.path));
        }
    }
    Ok(())
}

/// Where a new file at `path` from the root would really be.
pub(crate) fn place_for_new_file(root: &Path, path: &str) -> Result<PathBuf, Cause> {
    if !is_schema_path(path) {
        return Err(Cause::Path);
    }
    let real = real_place(&root.join(path)).ok();
    let real = real.filter(|it| it.starts_with(root));
    match real.ok_or(Cause::Outside)? {
        real if if_present(real.symlink_metadata())?.is_some() => Err(Cause::Exists),
        real => Ok(real),
    }
}

fn is_schema_path(path: &str) -> bool {
    is_plain_path(path) && Path::new(path).file_name().is_some_and(is_proto)
}

/// Whether it only leads down, and not into the data of version control.
fn is_plain_path(path: &str) -> bool {
    let is_plain = |part| match part {
        Component::Normal(name) => {
            !(VERSION_CONTROL.iter()).any(|it| name.eq_ignore_ascii_case(it))
        }
        _ => false,
    };
    Path::new(path).components().all(is_plain)
}

/// `path` with the links resolved in the part of it that exists.
fn real_place(path: &Path) -> io::Result<PathBuf> {
    let mut parts = path.ancestors();
    let existing = (parts.find(|it| it.symlink_metadata().is_ok())).unwrap_or(path);
    let mut real = existing.canonicalize()?;
    real.extend(path.strip_prefix(existing).into_iter().flatten());
    Ok(real)
}

pub(super) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::{MetadataExt, fchown};

    use super::{File, Metadata};

    /// Only root may give a file away. For anyone else it becomes theirs, as in an editor.
    pub(super) fn copy_owner(from: &Metadata, to: &File) {
        fchown(to, Some(from.uid()), Some(from.gid()))
            .or_else(|_| fchown(to, None, Some(from.gid())))
            .ok();
    }

    pub(super) fn shared_inode(file: &Metadata) -> Option<(u64, u64)> {
        (file.nlink() > 1).then(|| (file.dev(), file.ino()))
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{File, Metadata};

    pub(super) fn copy_owner(_: &Metadata, _: &File) {}

    pub(super) fn shared_inode(_: &Metadata) -> Option<(u64, u64)> {
        None
    }
}

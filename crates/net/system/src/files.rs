//! File modes, owners, identities and disk space, as Unix has them.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
pub use std::os::unix::fs::{FileExt, symlink};
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate, statvfs};

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_DIRECTORY: u32 = 0o700;

/// The permissions of a new file. The umask decides about one that is not private.
pub fn permissions(is_private: bool) -> Permissions {
    Permissions::from_mode(if is_private { PRIVATE_FILE } else { 0o666 })
}

/// A file that these options create is for this user alone.
pub fn private_file() -> OpenOptions {
    File::options().mode(PRIVATE_FILE).clone()
}

/// Creates a directory and its missing parents, for this user alone.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(PRIVATE_DIRECTORY)
        .create(path)
}

pub fn is_private(path: &Path) -> io::Result<bool> {
    Ok(fs::metadata(path)?.mode() & 0o077 == 0)
}

pub fn make_private(path: &Path) -> io::Result<()> {
    let mode = if path.is_dir() {
        PRIVATE_DIRECTORY
    } else {
        PRIVATE_FILE
    };
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Gives `file` the owner and the group of `model`.
pub fn copy_owner(model: &Metadata, file: &File) -> io::Result<()> {
    fchown(file, Some(model.uid()), Some(model.gid()))
}

/// Tells a file from another that has since taken its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inode(u64, u64);

impl Inode {
    pub fn at(path: &Path) -> io::Result<Inode> {
        fs::metadata(path).map(|file| Inode(file.dev(), file.ino()))
    }
}

pub fn is_deleted(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.nlink() == 0)
}

/// Takes disk space for a file without writing to it.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    Ok(fallocate(file, FallocateFlags::empty(), 0, bytes)?)
}

/// A file system's sizes in bytes. As in `df`, what is reserved for root is neither used nor free.
pub struct DiskSpace {
    pub size: u64,
    pub used: u64,
    pub free: u64,
}

impl DiskSpace {
    pub fn at(path: &Path) -> io::Result<DiskSpace> {
        let disk = statvfs(path)?;
        let bytes = |blocks: u64| blocks.saturating_mul(disk.f_frsize);
        Ok(DiskSpace {
            size: bytes(disk.f_blocks),
            used: bytes(disk.f_blocks.saturating_sub(disk.f_bfree)),
            free: bytes(disk.f_bavail),
        })
    }
}

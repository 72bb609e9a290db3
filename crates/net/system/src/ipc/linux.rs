//! Linux reaches a directory through its descriptor, and has sockets with abstract names.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};

/// A path to the socket that fits the 100 bytes or so of `sun_path`. It is valid while the file is open.
pub(super) fn shortened(path: &Path) -> io::Result<(PathBuf, Option<File>)> {
    match (path.parent(), path.file_name()) {
        (Some(directory), Some(name)) if SocketAddr::from_pathname(path).is_err() => {
            let open = File::open(directory)?;
            let directory = format!("/proc/self/fd/{}", open.as_raw_fd());
            Ok((Path::new(&directory).join(name), Some(open)))
        }
        _ => Ok((path.to_owned(), None)),
    }
}

/// A place for temporary sockets. An abstract name needs no writable directory, and leaves nothing behind.
pub struct SocketDirectory(PathBuf);

impl SocketDirectory {
    pub fn new() -> io::Result<Self> {
        Ok(Self(
            format!("\0wirelore-{:032x}", fastrand::u128(..)).into(),
        ))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

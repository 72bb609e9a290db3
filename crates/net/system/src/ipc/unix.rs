//! Other systems reach a socket only by its own path.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use tempfile::TempDir as SocketDirectory;

pub(super) fn shortened(path: &Path) -> io::Result<(PathBuf, Option<File>)> {
    Ok((path.to_owned(), None))
}

//! A file that appears whole or not at all, and never in place of another.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use net_system::files::permissions;
use tempfile::NamedTempFile;

pub(super) struct NewFile {
    draft: NamedTempFile,
    path: PathBuf,
}

impl NewFile {
    pub(super) fn begin(path: &Path, is_private: bool) -> Result<NewFile> {
        let name = path.display();
        ensure!(
            path.symlink_metadata().is_err(),
            "{name} exists, and was left as it is; give a new name"
        );
        let draft = tempfile::Builder::new()
            .prefix(".network-mcp-")
            .permissions(permissions(is_private))
            .tempfile_in(directory_of(path))
            // The error would name the draft.
            .map_err(|error| io::Error::from(error.kind()))
            .with_context(|| format!("cannot make {name}"))?;
        let path = path.to_owned();
        Ok(NewFile { draft, path })
    }

    /// Returns the path to write to until the file is finished.
    pub(super) fn draft(&self) -> &Path {
        self.draft.path()
    }

    /// Returns its size, once it is on disk.
    pub(super) fn finish(self) -> Result<u64> {
        let NewFile { draft, path } = self;
        let finish = || {
            draft.as_file().sync_all()?;
            let file = draft.persist_noclobber(&path)?;
            File::open(directory_of(&path))?.sync_all()?;
            io::Result::Ok(file.metadata()?.len())
        };
        finish().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn directory_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

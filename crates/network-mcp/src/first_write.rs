//! Makes the small files of a first start, for which a full disk must not stop the monitor.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Says whether the disk had room. The file has mode 0600, and is whole once it has its name.
pub(crate) fn try_now(path: &Path, line: &str) -> io::Result<bool> {
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        writeln!(draft, "{line}")?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        Ok(())
    };
    match write() {
        Ok(()) => Ok(true),
        Err(error) => match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Ok(false),
            _ => Err(error),
        },
    }
}

pub(crate) async fn when_there_is_room(path: &Path, line: &str) -> io::Result<()> {
    while !try_now(path, line)? {
        tokio::time::sleep(RETRY_DELAY).await;
    }
    Ok(())
}

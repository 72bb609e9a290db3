//! Tells from metadata whether a file or directory may have changed.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    identity: (u64, u64),
    pub(super) is_file: bool,
    pub(super) size: u64,
    modified: Option<SystemTime>,
    /// Since 1970. On Unix no program can set this back, as `cp -p` and `rsync` do with `modified`.
    changed: Duration,
}

impl Stamp {
    /// Does not follow a link, so a file replaced by one counts as another file.
    pub(super) fn of(path: &Path) -> io::Result<Stamp> {
        let metadata = fs::symlink_metadata(path)?;
        let (identity, changed) = platform::identity_and_change_time(&metadata);
        Ok(Stamp {
            identity,
            is_file: metadata.is_file(),
            size: metadata.len(),
            modified: metadata.modified().ok(),
            changed,
        })
    }

    pub(super) fn is_same_file(self, other: Stamp) -> bool {
        self.identity == other.identity
    }

    /// Whether any write after `now` is sure to give another stamp. File systems keep time in
    /// ticks, so a second write within the tick of the first may leave the stamp as it was.
    pub(super) fn is_settled(self, now: SystemTime) -> bool {
        let whole_seconds = self.changed.subsec_nanos() == 0;
        let tick = Duration::from_millis(if whole_seconds { 2100 } else { 50 });
        now.duration_since(SystemTime::UNIX_EPOCH)
            .is_ok_and(|now| now.saturating_sub(self.changed) > tick)
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::Metadata;
    use std::os::unix::fs::MetadataExt;
    use std::time::Duration;

    pub(super) fn identity_and_change_time(metadata: &Metadata) -> ((u64, u64), Duration) {
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        ((metadata.dev(), metadata.ino()), changed)
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::Metadata;
    use std::time::{Duration, UNIX_EPOCH};

    pub(super) fn identity_and_change_time(metadata: &Metadata) -> ((u64, u64), Duration) {
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        (
            (u64::from(metadata.is_symlink()), 0),
            modified.unwrap_or_default(),
        )
    }
}

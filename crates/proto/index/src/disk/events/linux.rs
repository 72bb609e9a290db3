//! File events from inotify, which queues each one before the call that caused it returns.

use std::cell::Cell;
use std::fs::{self, File};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use foldhash::HashMap;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::inotify::{AddWatchFlags as Mask, InitFlags, Inotify};
use nix::sys::statfs::{self, FsType};

use super::{Event, Refusal};

pub(super) type WatchId = nix::sys::inotify::WatchDescriptor;

/// Every change to these passes through this kernel, which is not so for NFS, FUSE or a share.
const LOCAL_FILE_SYSTEMS: [FsType; 6] = [
    statfs::BTRFS_SUPER_MAGIC,
    statfs::EXT4_SUPER_MAGIC,
    statfs::F2FS_SUPER_MAGIC,
    statfs::OVERLAYFS_SUPER_MAGIC,
    statfs::TMPFS_MAGIC,
    // nix has no name for XFS on musl.
    FsType(0x5846_5342),
];

/// A program that never stops writing must not keep the queue from being drained.
const MOST_READS: usize = 1000;

const ENTRY_CHANGED: Mask = Mask::IN_CREATE.union(Mask::IN_DELETE).union(Mask::IN_MOVE);
const WRITTEN: Mask = Mask::IN_MODIFY.union(Mask::IN_CLOSE_WRITE);
const USED: Mask = Mask::IN_OPEN.union(Mask::IN_CLOSE);
const ALTERED: Mask = Mask::IN_ATTRIB
    .union(Mask::IN_DELETE_SELF)
    .union(Mask::IN_MOVE_SELF);

pub(super) struct Queue {
    inotify: Inotify,
    /// A mount makes no event, but it makes this file ready.
    mounts: File,
    /// Only one poll reports a mount, so [`Queue::is_empty`] leaves a note of it.
    has_new_mount: Cell<bool>,
    /// By device number.
    is_local: HashMap<u64, bool>,
}

/// Half of the user's limit, which editors and build tools draw on too.
pub(super) fn most_watches() -> usize {
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").unwrap_or_default();
    limit.trim().parse().unwrap_or(0) / 2
}

impl Queue {
    pub(super) fn open() -> Option<Queue> {
        Some(Queue {
            inotify: Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).ok()?,
            mounts: File::open("/proc/self/mountinfo").ok()?,
            has_new_mount: Cell::default(),
            is_local: HashMap::default(),
        })
    }

    /// A file has a watch of its own, since its directory hears nothing of a write through a
    /// hard link. One file always gives the same id.
    pub(super) fn add(&mut self, real: &Path) -> Result<WatchId, Refusal> {
        let metadata = fs::symlink_metadata(real).map_err(|_| Refusal::Inexact)?;
        let is_local = *self.is_local.entry(metadata.dev()).or_insert_with(|| {
            statfs::statfs(real).is_ok_and(|it| LOCAL_FILE_SYSTEMS.contains(&it.filesystem_type()))
        });
        let mask = match metadata.file_type() {
            // The kernel merges two equal events in a row, which would hide one of a file's two
            // openings or closings. The directory's own report of each comes between them.
            kind if is_local && kind.is_dir() => ENTRY_CHANGED | USED | Mask::IN_ONLYDIR,
            kind if is_local && kind.is_file() => WRITTEN | USED,
            _ => return Err(Refusal::Inexact),
        };
        (self.inotify)
            .add_watch(real, mask | ALTERED | Mask::IN_DONT_FOLLOW)
            .map_err(|errno| match errno {
                Errno::ENOSPC | Errno::ENOMEM => Refusal::Limit,
                _ => Refusal::Inexact,
            })
    }

    pub(super) fn remove(&mut self, id: WatchId) {
        // The kernel has already removed the watch of a deleted file.
        let _ = self.inotify.rm_watch(id);
    }

    pub(super) fn is_empty(&self) -> bool {
        let mut files = [
            PollFd::new(self.mounts.as_fd(), PollFlags::POLLPRI),
            PollFd::new(self.inotify.as_fd(), PollFlags::POLLIN),
        ];
        let ready = poll(&mut files, PollTimeout::ZERO);
        if ready.is_err() || files[0].any() != Some(false) {
            self.has_new_mount.set(true);
        }
        ready == Ok(0) && !self.has_new_mount.get()
    }

    /// `None` if there may have been a change that has no event.
    pub(super) fn drain(&mut self) -> Option<Vec<(WatchId, Event)>> {
        if self.is_empty() {
            return Some(Vec::new());
        }
        let mut is_whole = !self.has_new_mount.take();
        if !is_whole {
            self.is_local.clear();
        }
        let mut events = Vec::new();
        for _ in 0..MOST_READS {
            let batch = match self.inotify.read_events() {
                Ok(batch) => batch,
                Err(errno) => return (errno == Errno::EAGAIN && is_whole).then_some(events),
            };
            for event in batch {
                let (id, has) = (event.wd, |mask| event.mask.intersects(mask));
                is_whole &= !has(Mask::IN_Q_OVERFLOW);
                if let Some(name) = event.name {
                    events.extend(has(ENTRY_CHANGED).then_some((id, Event::Entry(name))));
                    continue;
                }
                if has(Mask::IN_ISDIR) && has(USED) {
                    continue;
                }
                let meanings = [
                    (WRITTEN, Event::Written),
                    (Mask::IN_OPEN, Event::Opened),
                    (Mask::IN_CLOSE, Event::Closed),
                    (ALTERED | Mask::IN_IGNORED, Event::Altered),
                ];
                let meant = meanings.into_iter().filter(|(mask, _)| has(*mask));
                events.extend(meant.map(|(_, event)| (id, event)));
            }
        }
        None
    }
}

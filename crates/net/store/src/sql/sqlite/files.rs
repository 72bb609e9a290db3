//! The files of an SQLite store.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use net_system::files::{allocate, private_file};
use net_text::{Text, catalogue};

use crate::Fault;

use crate::space::Disk;

pub(crate) const LOG: &str = "-wal";
pub(crate) const INDEX: &str = "-shm";
/// This file holds space, which is given up when the store must be trimmed on a full disk.
pub(crate) const SPARE: &str = "-spare";
/// A link to where a monitor went on after its file was taken away.
pub(crate) const RESCUED: &str = "-rescued";

pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A free name such as `network-mcp.db.replaced-20261226T093000Z`.
pub(crate) fn dated(path: &Path, word: &str) -> PathBuf {
    let time = Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
    let mut name = beside(path, &format!(".{word}-{time}"));
    for number in 2.. {
        if name.symlink_metadata().is_err() {
            break;
        }
        name = beside(path, &format!(".{word}-{time}-{number}"));
    }
    name
}

pub(crate) fn length(path: &Path) -> Option<u64> {
    Some(fs::metadata(path).ok()?.len())
}

pub(crate) fn fault(error: io::Error) -> Fault {
    Fault::unavailable(Text::verbatim(error), catalogue::check_store_file())
}

fn create(path: &Path) -> io::Result<File> {
    private_file().write(true).create_new(true).open(path)
}

/// Says whether it made the file. It never opens one that exists, since closing it would release
/// this process's locks on it.
pub(crate) fn create_if_missing(path: &Path) -> io::Result<bool> {
    match create(path) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}

/// Says whether a monitor had used a store of that name before. The mark is hidden, so that it outlasts `rm *`.
pub(crate) fn mark_as_used(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().display();
    let mark = path.with_file_name(format!(".{name}-used"));
    create_if_missing(&mark).is_ok_and(|is_new| !is_new)
}

pub(crate) fn remove(path: &Path) {
    for suffix in [LOG, INDEX, ""] {
        fs::remove_file(beside(path, suffix)).ok();
    }
}

/// Moves a store's log to another store's name, and removes its index. A log that stayed would be
/// taken for that of the next file in this place.
pub(crate) fn move_log(from: &Path, to: &Path) -> io::Result<()> {
    fs::remove_file(beside(from, INDEX)).ok();
    match fs::rename(beside(from, LOG), beside(to, LOG)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// Makes its name durable.
pub(crate) fn sync_directory_of(path: &Path) -> io::Result<()> {
    File::open(path.parent().unwrap_or(path))?.sync_all()
}

/// A store that is smaller has too little to trim. Any works without it, so a failure is passed over.
pub(crate) fn keep_spare(path: &Path) {
    let spare = beside(path, SPARE);
    if let Some(disk) = Disk::of(path).filter(|disk| disk.free >= 2 * disk.working_room())
        && length(path) >= Some(disk.working_room())
        && let Ok(file) = create(&spare)
        && allocate(&file, disk.working_room()).is_err()
    {
        fs::remove_file(spare).ok();
    }
}

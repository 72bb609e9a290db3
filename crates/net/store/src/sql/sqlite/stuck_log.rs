//! Folds a log into its file on a disk where the file can grow only by the space that the log gives up.
//!
//! SQLite keeps the log until the file is whole, so it can then neither fold nor delete anything.
//! The layout is that of https://www.sqlite.org/fileformat2.html#the_write_ahead_log.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use net_system::files::FileExt;
use tempfile::NamedTempFile;

use super::files::{INDEX, LOG, beside, length};

pub(super) const HEADER: usize = 32;
pub(super) const FRAME_HEADER: usize = 24;
/// The magic number's lowest bit is set if checksums read the data as big-endian.
const MAGIC: u32 = 0x377f_0682;
/// The log is held in memory.
const LARGEST_LOG: u64 = 256 << 20;

/// What the whole transactions of a log make of its file.
#[derive(Default)]
struct Committed<'a> {
    /// The pages, by their offsets.
    pages: BTreeMap<u64, &'a [u8]>,
    length: u64,
}

fn number(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes(*bytes[offset..].first_chunk().expect("it is in the header"))
}

fn checksum(mut sum: [u32; 2], bytes: &[u8], read: fn([u8; 4]) -> u32) -> [u32; 2] {
    for [first, second] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
        sum[0] = sum[0].wrapping_add(read(*first)).wrapping_add(sum[1]);
        sum[1] = sum[1].wrapping_add(read(*second)).wrapping_add(sum[0]);
    }
    sum
}

/// Returns `None` if the log has no whole transaction.
fn committed(log: &[u8]) -> Option<Committed<'_>> {
    let (header, frames) = log.split_at_checked(HEADER)?;
    let read = match number(header, 0) ^ MAGIC {
        0 => u32::from_le_bytes,
        1 => u32::from_be_bytes,
        _ => return None,
    };
    let mut sum = checksum([0; 2], &header[..24], read);
    if sum != [number(header, 24), number(header, 28)] {
        return None;
    }
    let page_size = u64::from(number(header, 8));
    let (mut found, mut pending) = (Committed::default(), Vec::new());
    for frame in frames.chunks_exact(FRAME_HEADER + page_size as usize) {
        let page = &frame[FRAME_HEADER..];
        sum = checksum(checksum(sum, &frame[..8], read), page, read);
        // Frames of an earlier use of the log have other salts.
        if frame[8..16] != header[16..24] || sum != [number(frame, 16), number(frame, 20)] {
            break;
        }
        pending.push((
            u64::from(number(frame, 0).checked_sub(1)?) * page_size,
            page,
        ));
        if let pages @ 1.. = number(frame, 4) {
            found.pages.extend(pending.drain(..));
            found.length = u64::from(pages) * page_size;
        }
    }
    found.pages.split_off(&found.length);
    (found.length > 0).then_some(found)
}

/// No process may have the store open. The file is incomplete from the removal of the log until its
/// new pages are written, so a copy of the log waits in the temporary directory if that has room.
pub(super) fn fold(path: &Path) -> io::Result<()> {
    let log_path = beside(path, LOG);
    if length(&log_path).is_none_or(|length| length > LARGEST_LOG) {
        return Ok(());
    }
    let log = fs::read(&log_path)?;
    let Some(Committed { mut pages, length }) = committed(&log) else {
        return Ok(());
    };
    let file = File::options().write(true).open(path)?;
    let write = |pages: &BTreeMap<u64, &[u8]>| {
        for (offset, page) in pages {
            file.write_all_at(page, *offset)?;
        }
        file.sync_all()
    };
    // The last page of the file may be there in part.
    let old_length = file.metadata()?.len();
    let is_new = |(offset, page): (&u64, &&[u8])| {
        (offset + page.len() as u64 > old_length).then_some(*offset)
    };
    let first_new = pages.iter().find_map(is_new).unwrap_or(length);
    let new_pages = pages.split_off(&first_new);
    // A file system that copies on writing has no room even for these, and the log must stay.
    if write(&pages).is_err() {
        return Ok(());
    }

    let copy = NamedTempFile::with_prefix("network-mcp.db-wal-").and_then(|mut copy| {
        copy.write_all(&log)?;
        copy.as_file().sync_all()?;
        Ok(copy)
    });
    fs::remove_file(beside(path, INDEX)).ok();
    fs::remove_file(&log_path)?;
    let outcome = write(&new_pages).and_then(|()| file.set_len(length));
    outcome.map_err(|error| match copy.and_then(|copy| Ok(copy.keep()?)) {
        Ok((_, copy)) => io::Error::other(format!(
            "{error}; make room, and move {} to {} before anything else",
            copy.display(),
            log_path.display()
        )),
        Err(_) => error,
    })
}

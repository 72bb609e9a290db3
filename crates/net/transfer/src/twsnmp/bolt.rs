//! Reads the top-level buckets of a bbolt file: format 2, from a little-endian machine.
//!
//! The file is a B+tree in pages. bbolt and its Rust port map it into memory and trust its offsets,
//! so damage crashes them. Here every offset is checked, and no page is read twice.

use std::collections::HashSet;
use std::fs::File;
use std::hash::Hasher;

use net_system::files::FileExt;

use crate::Unreadable;
use crate::read::{MAX_BYTES, spend};

/// A page begins with its number (8 bytes), flags (2), element count (2) and overflow pages (4).
const PAGE_HEADER: usize = 16;
const ELEMENT: usize = 16;
const BRANCH: u64 = 1;
const LEAF: u64 = 2;
/// A bucket's value is its root page (8) and a sequence (8). If that page is 0, a leaf follows.
const BUCKET_HEADER: usize = 16;

/// The magic number and the version, with which a meta page's content begins.
const SIGNATURE: [u8; 8] = [0xed, 0xda, 0x0c, 0xed, 2, 0, 0, 0];
const META_PAGE_SIZE: usize = 24;
const META_ROOT: usize = 32;
const META_PAGE_COUNT: usize = 56;
const META_TRANSACTION: usize = 64;
const META_CHECKSUM: usize = 72;

/// A key and its value.
pub(super) type Pair = (Vec<u8>, Vec<u8>);

pub(crate) fn is_bolt(start: &[u8]) -> bool {
    start.get(PAGE_HEADER..PAGE_HEADER + SIGNATURE.len()) == Some(&SIGNATURE)
}

pub(super) struct Bolt<'a> {
    file: &'a File,
    page_size: u64,
    page_count: u64,
    buckets: Vec<Pair>,
    visited: HashSet<u64>,
    /// How much more may be read and copied. Each byte is read once, and copied once.
    room: u64,
}

impl Bolt<'_> {
    pub(super) fn open(file: &File) -> Result<Bolt<'_>, Unreadable> {
        const META: u64 = META_CHECKSUM as u64 + 8;
        let first = read_at(file, 0, META)?;
        let page_size = number(&first, META_PAGE_SIZE, 4)?;
        let second = read_at(file, page_size, META)?;
        // Commits alternate between the two, and a crash may have torn the later one.
        let sound = [first, second].into_iter().filter(|meta| is_sound(meta));
        let meta = sound.max_by_key(|meta| number(meta, META_TRANSACTION, 8).ok());
        let meta = meta.ok_or_else(|| Unreadable::damaged("its checksums are wrong"))?;

        let page_size = number(&meta, META_PAGE_SIZE, 4)?;
        let page_count = number(&meta, META_PAGE_COUNT, 8)?;
        let (length, needed) = (file.metadata()?.len(), page_count.saturating_mul(page_size));
        if length < needed {
            let problem = format!("it has {length} bytes of {needed}");
            return Err(Unreadable::damaged(problem));
        }
        let mut bolt = Bolt {
            file,
            page_size,
            page_count,
            buckets: Vec::new(),
            visited: HashSet::new(),
            room: 2 * MAX_BYTES,
        };
        let root = bolt.page(number(&meta, META_ROOT, 8)?)?;
        bolt.buckets = bolt.pairs_under(root)?;
        Ok(bolt)
    }

    /// The pairs come in order of key. Each bucket can be read once.
    pub(super) fn bucket(&mut self, name: &str) -> Result<Option<Vec<Pair>>, Unreadable> {
        let Some((_, value)) = self.buckets.iter().find(|(key, _)| key == name.as_bytes()) else {
            return Ok(None);
        };
        let root = match number(value, 0, 8)? {
            0 => value.get(BUCKET_HEADER..).unwrap_or_default().to_vec(),
            page => self.page(page)?,
        };
        self.pairs_under(root).map(Some)
    }

    fn pairs_under(&mut self, mut page: Vec<u8>) -> Result<Vec<Pair>, Unreadable> {
        let (mut pairs, mut pending) = (Vec::new(), Vec::new());
        loop {
            let (flags, count) = (number(&page, 8, 2)?, number(&page, 10, 2)? as usize);
            let elements = (0..count).map(|index| PAGE_HEADER + index * ELEMENT);
            match flags {
                // An element is a key's offset (4) and size (4), and a page (8).
                BRANCH => {
                    for element in elements.rev() {
                        pending.push(number(&page, element + 8, 8)?);
                    }
                }
                // An element is flags, the key's offset from the element, and two sizes (4 each).
                LEAF => {
                    for element in elements {
                        let field = |at| number(&page, element + at, 4).map(|it| it as usize);
                        let (start, key_size) = (element.saturating_add(field(4)?), field(8)?);
                        let key = slice(&page, start, key_size)?;
                        let value = slice(&page, start + key_size, field(12)?)?;
                        spend(&mut self.room, (key.len() + value.len()) as u64)?;
                        pairs.push((key.to_vec(), value.to_vec()));
                    }
                }
                _ => return Err(Unreadable::damaged("a page is of the wrong kind")),
            }
            match pending.pop() {
                Some(next) => page = self.page(next)?,
                None => return Ok(pairs),
            }
        }
    }

    /// Reads a page with its overflow pages.
    fn page(&mut self, id: u64) -> Result<Vec<u8>, Unreadable> {
        let misplaced = || Unreadable::damaged(format!("page {id} is not where it should be"));
        if id >= self.page_count || !self.visited.insert(id) {
            return Err(misplaced());
        }
        let offset = id * self.page_size;
        let header = read_at(self.file, offset, PAGE_HEADER as u64)?;
        let pages = number(&header, 12, 4)? + 1;
        if number(&header, 0, 8)? != id || pages > self.page_count - id {
            return Err(misplaced());
        }
        spend(&mut self.room, pages * self.page_size)?;
        read_at(self.file, offset, pages * self.page_size)
    }
}

fn is_sound(meta: &[u8]) -> bool {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&meta[PAGE_HEADER..META_CHECKSUM]);
    is_bolt(meta) && number(meta, META_CHECKSUM, 8).ok() == Some(hasher.finish())
}

fn read_at(file: &File, offset: u64, length: u64) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = vec![0; length as usize];
    match file.read_exact_at(&mut bytes, offset) {
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            Err(Unreadable::damaged("it ends within a page"))
        }
        outcome => Ok(outcome.map(|()| bytes)?),
    }
}

fn slice(bytes: &[u8], start: usize, length: usize) -> Result<&[u8], Unreadable> {
    let part = bytes.get(start..).and_then(|rest| rest.get(..length));
    part.ok_or_else(|| Unreadable::damaged("an entry lies outside of its page"))
}

fn number(bytes: &[u8], start: usize, length: usize) -> Result<u64, Unreadable> {
    let mut wide = [0; 8];
    wide[..length].copy_from_slice(slice(bytes, start, length)?);
    Ok(u64::from_le_bytes(wide))
}

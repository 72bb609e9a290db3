//! The one format of the built-in table and of the cache. It is queried as it lies, so opening
//! one costs a read and a checksum.

pub(crate) mod layout;
mod write;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use parking_lot::Mutex;

use layout::{
    CHECKSUM_AT, FINGERPRINT_AT, HEADER_BYTES, MAGIC, Record, SECTIONS, SIZES_AT, Section,
    StringRecord, checksum,
};
pub(crate) use write::write;

pub(crate) struct Table {
    /// The header and the body.
    bytes: Cow<'static, [u8]>,
    /// Where each section starts, and where the last one ends.
    bounds: [usize; SECTIONS + 1],
    /// The file is held open, so that descriptions still match after the cache is replaced.
    file: Option<Mutex<File>>,
}

impl Table {
    pub(crate) fn built_in() -> Table {
        let bytes = include_bytes!("../../data/standard.table");
        Table {
            bytes: Cow::Borrowed(bytes),
            bounds: bounds(bytes),
            file: None,
        }
    }

    /// Fails with `InvalidData` if the file is damaged or of another version.
    pub(crate) fn open(path: &Path) -> io::Result<Table> {
        let invalid = || io::Error::new(io::ErrorKind::InvalidData, "not a valid MIB table");
        let mut file = File::open(path)?;
        let file_bytes = file.metadata()?.len();
        let mut bytes = vec![0; HEADER_BYTES];
        file.read_exact(&mut bytes)?;
        let bounds = bounds(&bytes);
        if !bytes.starts_with(MAGIC) || bounds[SECTIONS] as u64 > file_bytes {
            return Err(invalid());
        }
        let body_bytes = bounds[SECTIONS] - HEADER_BYTES;
        bytes.reserve_exact(body_bytes);
        (&file).take(body_bytes as u64).read_to_end(&mut bytes)?;
        let table = Table {
            bytes: Cow::Owned(bytes),
            bounds,
            file: Some(Mutex::new(file)),
        };
        if checksum(&table.bytes[FINGERPRINT_AT..]) != table.checksum()
            || table.bytes.len() as u64 + table.description_bytes() != file_bytes
        {
            return Err(invalid());
        }
        Ok(table)
    }

    pub(crate) fn checksum(&self) -> u64 {
        self.header_field(CHECKSUM_AT)
    }

    /// What the table was compiled from.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.header_field(FINGERPRINT_AT)
    }

    fn header_field(&self, at: usize) -> u64 {
        u64::from_le_bytes(self.bytes[at..].as_chunks().0[0])
    }

    fn section(&self, section: Section) -> &[u8] {
        &self.bytes[self.bounds[section as usize]..self.bounds[section as usize + 1]]
    }

    pub(crate) fn count<R: Record>(&self) -> u32 {
        (self.section(R::SECTION).len() / R::BYTES) as u32
    }

    pub(crate) fn get<R: Record>(&self, id: u32) -> R {
        let at = self.bounds[R::SECTION as usize] + id as usize * R::BYTES;
        R::read(&self.bytes[at..at + R::BYTES])
    }

    pub(crate) fn all<R: Record>(&self) -> impl Iterator<Item = R> {
        (0..self.count::<R>()).map(|id| self.get(id))
    }

    /// The run that the field `end` of record `id` closes.
    pub(crate) fn run<R: Record>(&self, id: u32, end: fn(R) -> u32) -> Range<u32> {
        let start = id.checked_sub(1).map_or(0, |before| end(self.get(before)));
        start..end(self.get(id))
    }

    pub(crate) fn string(&self, id: u32) -> &str {
        let run = self.run(id, |string: StringRecord| string.text_end);
        let text = &self.section(Section::Text)[run.start as usize..run.end as usize];
        str::from_utf8(text).unwrap_or_default()
    }

    fn description_bytes(&self) -> u64 {
        let last = self.count::<layout::ObjectRecord>().checked_sub(1);
        last.map_or(0, |id| {
            self.get::<layout::ObjectRecord>(id).description_end.into()
        })
    }

    /// Reads a run of the descriptions' text from the disk.
    pub(crate) fn descriptions(&self, run: Range<u32>) -> io::Result<Vec<u8>> {
        let mut text = vec![0; run.len()];
        if let Some(file) = self.file.as_ref().filter(|_| !run.is_empty()) {
            let mut file = file.lock();
            let at = self.bounds[SECTIONS] as u64 + u64::from(run.start);
            file.seek(SeekFrom::Start(at))?;
            file.read_exact(&mut text)?;
        }
        Ok(text)
    }
}

fn bounds(header: &[u8]) -> [usize; SECTIONS + 1] {
    let mut bounds = [HEADER_BYTES; SECTIONS + 1];
    let sizes = header[SIZES_AT..HEADER_BYTES].as_chunks().0;
    for (section, size) in sizes.iter().enumerate() {
        bounds[section + 1] = bounds[section].saturating_add(u32::from_le_bytes(*size) as usize);
    }
    bounds
}

/// The first id in `ids` for which `is_before` is false; it must be true for a prefix of them.
pub(crate) fn partition_point(mut ids: Range<u32>, is_before: impl Fn(u32) -> bool) -> u32 {
    while !ids.is_empty() {
        let middle = ids.start.midpoint(ids.end);
        if is_before(middle) {
            ids.start = middle + 1;
        } else {
            ids.end = middle;
        }
    }
    ids.start
}

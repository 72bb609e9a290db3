//! The only way from this crate to the files of a project.
//!
//! Everything that is read is remembered, so an index is a function of what [`Disk`] holds, and
//! is current exactly when all of that still is. Links are resolved here, so this is also where
//! reading is confined to one directory.

mod cache;
mod events;
mod overlay;
mod parser;
mod revision;
mod stamp;
mod targets;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use self::cache::{Cache, Outcome};
use self::events::Watcher;
use self::overlay::Overlay;
use self::parser::Parser;
use self::revision::Revision;
use self::stamp::Stamp;
use self::targets::Targets;
use crate::git::{Located, Snapshot};
use crate::source::Source;
use crate::{Index, MAX_FILE_BYTES, ReadError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EntryKind {
    File,
    Directory,
    Link,
}

/// A directory's entries in order of name, without the files that cannot matter to a project.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Listing(pub(crate) Vec<(OsString, EntryKind)>);

impl Listing {
    pub(crate) fn kind(&self, name: impl AsRef<OsStr>) -> Option<EntryKind> {
        let position = self
            .0
            .binary_search_by(|(entry, _)| entry.as_os_str().cmp(name.as_ref()))
            .ok()?;
        Some(self.0[position].1)
    }

    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.kind(name).is_some())
    }
}

/// Where a path leads once its links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) real: PathBuf,
    pub(crate) is_directory: bool,
}

/// The real path of a file, and what it held before.
pub(crate) type Edited = (PathBuf, Outcome<Arc<Source>>);

pub(crate) enum Change {
    None,
    /// The same files, of which some were edited.
    Contents(Vec<Edited>),
    Layout,
}

pub(crate) struct Disk {
    boundary: Option<PathBuf>,
    /// Whether a file of this name belongs in a listing.
    matters: fn(&OsStr) -> bool,
    parser: Parser,
    /// While an earlier version is read from git. None of it can change, so none is checked again.
    revision: Option<Revision>,
    overlay: Overlay,
    watcher: Option<Watcher>,
    targets: Targets,
    listings: Cache<Arc<Listing>>,
    texts: Cache<Arc<str>>,
    sources: Cache<Arc<Source>>,
}

impl Disk {
    pub(crate) fn new(boundary: Option<PathBuf>, matters: fn(&OsStr) -> bool) -> Disk {
        Disk {
            boundary,
            matters,
            parser: Parser::new(),
            revision: None,
            overlay: Overlay::default(),
            watcher: None,
            targets: Targets::default(),
            listings: Cache::new(),
            texts: Cache::new(),
            sources: Cache::new(),
        }
    }

    pub(crate) fn set_encoding(&mut self, encoding: &'static Encoding) {
        if encoding != self.parser.encoding {
            self.parser.encoding = encoding;
            self.sources = Cache::new();
        }
    }

    /// From now on `snapshot` stands in for the working tree, and a file that `current` has too is
    /// not parsed again.
    pub(crate) fn begin_earlier_version(
        &mut self,
        root: &Path,
        snapshot: Option<Snapshot>,
        current: &Index,
    ) {
        self.revision = snapshot.map(Revision::new);
        self.parser.share_with(current, root);
    }

    pub(crate) fn end_earlier_version(&mut self) -> Option<Snapshot> {
        self.parser.stop_sharing();
        self.sweep(true);
        self.revision.take().map(Revision::into_snapshot)
    }

    /// From now on `source` is what the file at `real` holds, whatever the disk has.
    pub(crate) fn assume(&mut self, real: PathBuf, source: &Arc<Source>, is_new: bool) {
        self.overlay.new_files.extend(is_new.then(|| real.clone()));
        self.overlay.sources.insert(real.into(), Arc::clone(source));
    }

    fn revision_at(&self, path: &Path) -> Option<&Revision> {
        self.revision.as_ref().filter(|it| it.covers(path))
    }

    pub(crate) fn resolve(&mut self, path: &Path) -> Outcome<Target> {
        if let Some(target) = self.overlay.target(path) {
            return Ok(target);
        }
        let path = match self
            .revision_at(path)
            .map(|it| it.snapshot().locate(path))
            .transpose()?
        {
            Some(Located::Inside(target)) => return Ok(target),
            Some(Located::Outside(path)) => path,
            None => path.to_owned(),
        };
        self.targets.get(path, self.boundary.as_deref())
    }

    pub(crate) fn boundary(&self) -> Option<&Path> {
        self.boundary.as_deref()
    }

    pub(crate) fn resolve_directory(&mut self, path: &Path) -> Outcome<PathBuf> {
        self.resolve(path)?.into_directory()
    }

    /// `real` must have come from [`Disk::resolve`], or be a directory in a listing.
    pub(crate) fn listing(&mut self, real: &Path) -> Outcome<Arc<Listing>> {
        if let Some(revision) = self.revision_at(real) {
            let mut entries = revision.snapshot().entries(real)?;
            entries.retain(|(name, kind)| *kind != EntryKind::File || (self.matters)(name));
            return Ok(Arc::new(Listing(entries)));
        }
        let on_disk = self.listings.get(real, |path, _| list(path, self.matters));
        self.overlay.listing(real, on_disk)
    }

    /// A configuration file, or `None` if there is none.
    pub(crate) fn text(&mut self, path: &Path) -> Outcome<Option<Arc<str>>> {
        match self.resolve(path) {
            Ok(Target { real, .. }) => match self.revision_at(&real) {
                Some(revision) => revision.text(&real).map(Some),
                None => self.texts.get(&real, |path, _| read_text(path)).map(Some),
            },
            Err(ReadError::Missing) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Parses files in parallel, ahead of [`Disk::source`].
    pub(crate) fn prefetch_sources<'a>(&mut self, reals: impl Iterator<Item = &'a Path>) {
        let reals = reals.filter(|real| !self.overlay.sources.contains_key(real.as_os_str()));
        let (committed, on_disk): (Vec<_>, _) =
            reals.partition(|real| self.revision_at(real).is_some());
        if let Some(revision) = &mut self.revision {
            revision.prefetch(committed, &self.parser);
        }
        self.sources.prefetch(on_disk.into_iter(), |path, stamp| {
            self.parser.parse(path, read_stamped(path, stamp)?)
        });
    }

    pub(crate) fn source(&mut self, real: &Path) -> Outcome<Arc<Source>> {
        if let Some(source) = self.overlay.sources.get(real.as_os_str()) {
            return Ok(Arc::clone(source));
        }
        match self.revision_at(real) {
            Some(revision) => revision.source(real, &self.parser),
            None => self.sources.get(real, |path, stamp| {
                self.parser.parse(path, read_stamped(path, stamp)?)
            }),
        }
    }

    /// From now on [`Disk::refresh`] checks only what file events point to, where they are exact.
    pub(crate) fn watch(&mut self) {
        self.watcher.get_or_insert_with(Watcher::start);
    }

    /// Whether [`Disk::refresh`] would have nothing to check.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.targets.is_all_watched()
            && self.listings.is_all_watched()
            && self.texts.is_all_watched()
            && self.sources.is_all_watched()
            && self.watcher.as_ref().is_some_and(Watcher::is_quiet)
    }

    /// Forgets what is no longer so.
    pub(crate) fn refresh(&mut self) -> Change {
        let idle = &mut Watcher::default();
        let watcher = self.watcher.as_mut().unwrap_or(idle);
        let suspects = &watcher.drain();
        let moved = (self.targets).forget_moved(watcher, suspects, self.boundary.as_deref());
        let listings = self
            .listings
            .forget_changed(watcher, suspects, |path, old| {
                list(path, self.matters) == *old
            });
        let texts = self
            .texts
            .forget_changed(watcher, suspects, |path, old| read_text(path) == *old);
        let sources =
            self.sources
                .forget_changed(watcher, suspects, |path, old| match (read(path), old) {
                    (Ok(bytes), Ok(old)) => {
                        let (text, garbled) = self.parser.decode(bytes);
                        text == old.syntax.source() && garbled == old.garbled
                    }
                    (Err(error), Err(old)) => error == *old,
                    _ => false,
                });
        watcher.release_unused();
        if moved || !listings.is_empty() || !texts.is_empty() {
            Change::Layout
        } else if sources.is_empty() {
            Change::None
        } else {
            Change::Contents(sources)
        }
    }

    /// Forgets the files that the latest index did not need and, if it was laid out anew, the
    /// directories too.
    pub(crate) fn sweep(&mut self, has_new_layout: bool) {
        self.sources.forget_unused();
        if has_new_layout {
            self.targets.forget_unused();
            self.listings.forget_unused();
            self.texts.forget_unused();
        }
    }
}

impl Target {
    pub(crate) fn into_directory(self) -> Outcome<PathBuf> {
        if self.is_directory {
            Ok(self.real)
        } else {
            Err(ReadError::NotDirectory)
        }
    }
}

pub(crate) fn resolve(path: &Path, boundary: Option<&Path>) -> Outcome<Target> {
    let real = fs::canonicalize(path);
    // An absent path is judged by the part of it that exists, so that a refusal does not tell
    // what is outside.
    let existing_part = || {
        path.ancestors()
            .find_map(|part| fs::canonicalize(part).ok())
    };
    if let Some(boundary) = boundary
        && !real
            .as_ref()
            .ok()
            .cloned()
            .or_else(existing_part)
            .is_some_and(|real| real.starts_with(boundary))
    {
        return Err(ReadError::Outside(boundary.to_owned()));
    }
    let real = real?;
    Ok(Target {
        is_directory: fs::metadata(&real)?.is_dir(),
        real,
    })
}

fn list(path: &Path, matters: fn(&OsStr) -> bool) -> Outcome<Arc<Listing>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let (name, file_type) = (entry.file_name(), entry.file_type()?);
        if file_type.is_dir() {
            entries.push((name, EntryKind::Directory));
        } else if file_type.is_symlink() {
            entries.push((name, EntryKind::Link));
        } else if matters(&name) {
            entries.push((name, EntryKind::File));
        }
    }
    entries.sort_unstable();
    Ok(Arc::new(Listing(entries)))
}

fn read(path: &Path) -> Outcome<Vec<u8>> {
    read_stamped(path, Stamp::of(path)?)
}

fn read_stamped(path: &Path, stamp: Stamp) -> Outcome<Vec<u8>> {
    // Checked before opening, which blocks on a named pipe.
    if !stamp.is_file {
        return Err(ReadError::NotFile);
    }
    if stamp.size > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(stamp.size as usize);
    fs::File::open(path)?
        .take(stamp.size)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Outcome<Arc<str>> {
    Ok(UTF_8.decode(&read(path)?).0.into())
}

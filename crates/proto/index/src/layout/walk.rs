//! Searches a directory tree for `.proto` files, through links and without going round in circles.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{Found, Survey, is_proto};
use crate::disk::{EntryKind, Listing, Target};
use crate::{Error, MAX_DIRECTORIES, MAX_FILES, ReadError};

pub(crate) const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// What to search and to keep in one directory.
pub(super) trait Rules: Clone {
    fn admits_directory(&self, path: &Path) -> bool;

    fn admits_file(&self, path: &Path) -> bool;

    /// The rules for the entries of a directory, given those that admitted it. `None` passes it over.
    fn inside(self, _survey: &mut Survey, _path: &Path, _listing: &Listing) -> Option<Self> {
        Some(self)
    }

    fn output_directory(&self) -> Option<&'static str> {
        None
    }
}

struct Visit<R> {
    path: PathBuf,
    real: PathBuf,
    through_link: bool,
    rules: R,
}

/// Adds the files under `base` to the layout, and says how many there were.
pub(super) fn walk<R: Rules>(survey: &mut Survey, base: &Path, rules: R) -> Result<usize, Error> {
    let real = match survey.disk.resolve_directory(base) {
        Ok(real) => real,
        Err(ReadError::Missing | ReadError::NotDirectory) => return Ok(0),
        Err(cause) => {
            survey.unreadable(base, &cause);
            return Ok(0);
        }
    };
    let files_before = survey.layout.files.len();
    let mut direct_files = 0;
    let mut followed_links = HashSet::default();
    let mut queue = VecDeque::from([Visit {
        path: base.to_owned(),
        real,
        through_link: false,
        rules,
    }]);
    while let Some(visit) = queue.pop_front() {
        survey.directories += 1;
        if survey.directories > MAX_DIRECTORIES {
            return Err(Error::TooManyDirectories);
        }
        let listing = match survey.disk.listing(&visit.real) {
            Ok(listing) => listing,
            Err(cause) => {
                survey.unreadable(&visit.path, &cause);
                continue;
            }
        };
        let Some(rules) = visit.rules.inside(survey, &visit.path, &listing) else {
            survey.layout.skipped.push(visit.path);
            continue;
        };
        for (name, kind) in &listing.0 {
            if *kind == EntryKind::File && !is_proto(name)
                || VERSION_CONTROL.iter().any(|it| name == it)
            {
                continue;
            }
            let (path, entry) = (visit.path.join(name), visit.real.join(name));
            let wanted_file =
                *kind != EntryKind::Directory && is_proto(name) && rules.admits_file(&path);
            let wanted_directory = *kind != EntryKind::File && rules.admits_directory(&path);
            if !wanted_file && !wanted_directory {
                survey
                    .layout
                    .skipped
                    .extend((*kind != EntryKind::File).then_some(path));
                continue;
            }
            let is_link = *kind == EntryKind::Link;
            let target = match is_link.then(|| survey.disk.resolve(&entry)) {
                None => Target {
                    real: entry.clone(),
                    is_directory: *kind == EntryKind::Directory,
                },
                Some(Ok(target)) => target,
                Some(Err(cause)) => {
                    if wanted_file || matches!(cause, ReadError::Outside(_)) {
                        survey.unreadable(&path, &cause);
                    }
                    continue;
                }
            };
            let through_link = visit.through_link || is_link;
            if !target.is_directory && wanted_file {
                direct_files += usize::from(!through_link);
                survey.layout.files.push(Found {
                    path,
                    real: target.real,
                    output_directory: rules.output_directory(),
                });
            } else if target.is_directory && wanted_directory {
                // Each link is followed once, since imports may go by its name, but never upwards.
                if !is_link || !visit.real.starts_with(&target.real) && followed_links.insert(entry)
                {
                    queue.push_back(Visit {
                        path,
                        real: target.real,
                        through_link,
                        rules: rules.clone(),
                    });
                }
            }
        }
        // The exact count comes later, once files with several paths are merged.
        if direct_files > MAX_FILES || survey.layout.files.len() > 10 * MAX_FILES {
            return Err(Error::TooManyFiles);
        }
    }
    Ok(survey.layout.files.len() - files_before)
}

//! What a sparse checkout leaves out of the working tree. It is left out of the earlier version
//! too, since it was not deleted, and a partial clone does not even have it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::GitError;
use super::checkout::Checkout;
use super::process::{TIME_LIMIT, run};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Omitted {
    /// The outermost files and directories that are absent, as absolute paths.
    pub(super) paths: BTreeSet<PathBuf>,
    /// The `.proto` files among them and below them.
    pub(crate) schemas: Vec<PathBuf>,
}

impl Omitted {
    /// A failure of git is passed over, since a comparison with a directory must work without it.
    pub(crate) fn around(directory: &Path, boundary: Option<&Path>) -> Omitted {
        let checkout = Checkout::around(directory, boundary);
        (checkout.and_then(|it| Omitted::of(&it).ok())).unwrap_or_default()
    }

    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.paths.contains(it))
    }

    pub(super) fn of(checkout: &Checkout) -> Result<Omitted, GitError> {
        let mut omitted = Omitted::default();
        if !checkout.has_sparse_patterns() {
            return Ok(omitted);
        }
        let (top, boundary) = (&checkout.top, checkout.boundary.as_deref());
        let listing = run(top, boundary, &["ls-files", "-t", "-z"], "", TIME_LIMIT)?;
        if !listing.is_whole {
            return Err(GitError::Failed(
                "it cannot list the files of this sparse checkout".to_owned(),
            ));
        }
        let entries = listing.text.split('\0').filter_map(|it| it.split_once(' '));
        let (skipped, present): (Vec<_>, Vec<_>) = entries.partition(|(tag, _)| *tag == "S");
        let in_use: HashSet<_> = present
            .iter()
            .flat_map(|(_, path)| Path::new(path).ancestors())
            .collect();
        for (_, path) in skipped {
            let unused: Vec<_> = Path::new(path)
                .ancestors()
                .take_while(|it| !in_use.contains(it))
                .collect();
            let is_absent =
                |it: &PathBuf| omitted.paths.contains(it) || it.symlink_metadata().is_err();
            if let Some(outermost) = unused.iter().rev().map(|it| top.join(it)).find(is_absent) {
                omitted.paths.insert(outermost);
                omitted
                    .schemas
                    .extend(path.ends_with(".proto").then(|| top.join(path)));
            }
        }
        Ok(omitted)
    }
}

//! The globs of `proto_files`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use path_clean::PathClean;

use super::walk::{Rules, walk};
use super::{Found, Survey};
use crate::Error;

/// A path with everything under it, or a glob under a fixed directory.
pub(super) struct Pattern {
    base: PathBuf,
    glob: Option<Glob>,
}

struct Glob {
    matcher: GlobMatcher,
    /// How far below the base a match can lie.
    depth: usize,
    /// It names directories, and stands for all that is in them.
    with_contents: bool,
}

impl Pattern {
    pub(super) fn path(base: PathBuf) -> Pattern {
        Pattern { base, glob: None }
    }

    pub(super) fn parse(text: &str, root: &Path) -> Result<Pattern, globset::Error> {
        let text = text.replace('\\', "/");
        // `dir/**` is all of `dir`, and in that form the search can leave it out as a whole.
        let whole_directory = text.strip_suffix("/**").or(text.strip_suffix('/'));
        let text = whole_directory.unwrap_or(&text);
        let Some(wildcard) = text.find(['*', '?', '[', '{']) else {
            return Ok(Pattern::path(root.join(text).clean()));
        };
        let (base, glob) = text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        // globset lets `**` cross directories only when it stands alone between slashes.
        let parts: Vec<String> = glob
            .split('/')
            .map(|part| match part.strip_prefix("**") {
                Some(rest) if !rest.is_empty() => format!("**/*{rest}"),
                _ => part.to_owned(),
            })
            .collect();
        let matcher = GlobBuilder::new(&parts.join("/"))
            .literal_separator(true)
            .build()?
            .compile_matcher();
        let with_contents = whole_directory.is_some();
        let depth = if with_contents || glob.contains("**") {
            usize::MAX
        } else {
            parts.len()
        };
        Ok(Pattern {
            base: root.join(base).clean(),
            glob: Some(Glob {
                matcher,
                depth,
                with_contents,
            }),
        })
    }

    fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|rest| {
            self.glob
                .as_ref()
                .is_none_or(|glob| !rest.as_os_str().is_empty() && glob.matcher.is_match(rest))
        })
    }

    /// Whether it matches `path` or a directory above it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.matches(path))
    }
}

#[derive(Clone, Copy)]
struct Selection<'a> {
    include: &'a Pattern,
    exclude: &'a [Pattern],
}

impl Selection<'_> {
    fn excludes(&self, path: &Path) -> bool {
        self.exclude.iter().any(|pattern| pattern.matches(path))
    }
}

impl Rules for Selection<'_> {
    fn admits_directory(&self, path: &Path) -> bool {
        let depth = || path.components().count() - self.include.base.components().count();
        self.include
            .glob
            .as_ref()
            .is_none_or(|glob| depth() < glob.depth)
            && !self.excludes(path)
    }

    fn admits_file(&self, path: &Path) -> bool {
        let with_contents = self
            .include
            .glob
            .as_ref()
            .is_some_and(|glob| glob.with_contents);
        let included = if with_contents {
            path.parent()
                .is_some_and(|parent| self.include.covers(parent))
        } else {
            self.include.matches(path)
        };
        included && !self.excludes(path)
    }
}

/// Adds the files that `include` matches and `exclude` does not, and says how many there were.
pub(super) fn add_matches(
    survey: &mut Survey,
    include: &Pattern,
    exclude: &[Pattern],
) -> Result<usize, Error> {
    if exclude.iter().any(|pattern| pattern.covers(&include.base)) {
        return Ok(0);
    }
    if include.glob.is_none()
        && let Ok(target) = survey.disk.resolve(&include.base)
        && !target.is_directory
    {
        survey.layout.files.push(Found {
            path: include.base.clone(),
            real: target.real,
            output_directory: None,
        });
        return Ok(1);
    }
    walk(survey, &include.base, Selection { include, exclude })
}

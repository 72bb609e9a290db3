//! A project at one moment, and the lists of what it declares.

use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::check::Checks;
use crate::git::History;
use crate::link::{FileId, Linked, is_vendored};
use crate::lookup::FilesByPart;
use crate::references::Graph;
use crate::schema::{Declaration, SchemaFile};
use crate::scope::Scopes;
use crate::source::{Declared, Source, Symbol};

pub struct Index {
    pub(crate) linked: Linked,
    pub(crate) scopes: Scopes,
    pub(crate) graph: Graph,
    pub(crate) checks: Checks,
    pub(crate) files_by_part: FilesByPart,
    /// An earlier version has none.
    pub(crate) history: Option<Arc<History>>,
    pub(crate) interruption: Option<String>,
    has_config: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Message,
    Service,
    Enum,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub services: usize,
    pub messages: usize,
    pub enums: usize,
}

impl Counts {
    pub(crate) fn of<'a>(files: impl Iterator<Item = SchemaFile<'a>>) -> Counts {
        files
            .flat_map(|file| &file.source().symbols)
            .filter_map(kind)
            .collect()
    }
}

impl FromIterator<Kind> for Counts {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Counts {
        let mut counts = Counts::default();
        for kind in kinds {
            *match kind {
                Kind::Service => &mut counts.services,
                Kind::Message => &mut counts.messages,
                Kind::Enum => &mut counts.enums,
            } += 1;
        }
        counts
    }
}

/// How well a name matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    FullName,
    FullNameInOtherCase,
    LastParts,
    LastPartsInOtherCase,
    Substring,
}

impl Index {
    pub(crate) fn new(linked: Linked, has_config: bool) -> Index {
        Index {
            scopes: Scopes::new(linked.files.len()),
            graph: Graph::new(linked.files.len()),
            checks: Checks::default(),
            files_by_part: FilesByPart::default(),
            history: None,
            interruption: None,
            linked,
            has_config,
        }
    }

    /// Whether a `.protobuf-mcp.yml` decided which files these are.
    pub fn has_config(&self) -> bool {
        self.has_config
    }

    /// A few lines on what could not be read or found.
    pub fn warnings(&self) -> &[String] {
        &self.linked.warnings
    }

    /// The one of [`Index::warnings`] that tells of an edit which did not run to its end.
    pub fn interruption(&self) -> Option<&str> {
        self.interruption.as_deref()
    }

    /// The project's own files, in order of path. Those that are only imported are not among them.
    pub fn files(&self) -> impl ExactSizeIterator<Item = SchemaFile<'_>> {
        (0..self.linked.listed as FileId).map(|id| SchemaFile { index: self, id })
    }

    /// The project's own files, then those that are only imported.
    pub fn all_files(&self) -> impl ExactSizeIterator<Item = SchemaFile<'_>> {
        (0..self.linked.files.len() as FileId).map(|id| SchemaFile { index: self, id })
    }

    /// The listed file with exactly this path.
    pub fn file_at(&self, path: &str) -> Option<SchemaFile<'_>> {
        let listed = &self.linked.files[..self.linked.listed];
        let found = listed.binary_search_by_key(&(is_vendored(path), path), |it| {
            (is_vendored(&it.path), &it.path)
        });
        let id = found.ok()? as FileId;
        Some(SchemaFile { index: self, id })
    }

    /// Searches the files in parallel, also those that are only imported. The finds are in order.
    pub(crate) fn in_every_file<'a, I>(
        &'a self,
        search: impl Fn(SchemaFile<'a>) -> I + Send + Sync,
    ) -> Vec<I::Item>
    where
        I: IntoIterator<Item: Send>,
    {
        let ids = (0..self.linked.files.len() as FileId).into_par_iter();
        ids.flat_map_iter(|id| search(SchemaFile { index: self, id }))
            .collect()
    }

    pub fn counts(&self) -> Counts {
        Counts::of(self.files())
    }

    /// The declarations whose full name contains `name`, in any case and without a leading dot.
    /// Exact matches come first; the rest are in the order of their files.
    pub fn find(&self, name: &str, only: Option<Kind>) -> Vec<Declaration<'_>> {
        let name = name.strip_prefix('.').unwrap_or(name);
        let lowercase = name.to_ascii_lowercase();
        let finder = Finder::new(&lowercase);
        let contains = |text: &str| finder.find(text.as_bytes()).is_some();

        let (mut exact, mut others) = (Vec::new(), Vec::new());
        for file in self
            .files()
            .filter(|file| contains(file.source().lowercase_names()))
        {
            let source = file.source();
            for symbol in &source.symbols {
                if only.is_some_and(|only| kind(symbol) != Some(only))
                    || !contains(source.lowercase_name(symbol))
                {
                    continue;
                }
                let Some(declaration) = file.declaration(symbol) else {
                    continue;
                };
                match rank(source, symbol, name, &lowercase) {
                    Rank::Substring => others.push(declaration),
                    rank => exact.push((rank, declaration)),
                }
            }
        }
        exact.sort_by_key(|(rank, _)| *rank);
        exact
            .into_iter()
            .map(|(_, declaration)| declaration)
            .chain(others)
            .collect()
    }
}

fn kind(symbol: &Symbol) -> Option<Kind> {
    match symbol.declared {
        Declared::Message(_) => Some(Kind::Message),
        Declared::Enum(_) => Some(Kind::Enum),
        Declared::Service(_) => Some(Kind::Service),
        Declared::Extension { .. } => None,
    }
}

fn rank(source: &Source, symbol: &Symbol, name: &str, lowercase: &str) -> Rank {
    let same_case = source.full_name(symbol).ends_with(name);
    match (
        source.lowercase_name(symbol).strip_suffix(lowercase),
        same_case,
    ) {
        (Some(""), true) => Rank::FullName,
        (Some(""), false) => Rank::FullNameInOtherCase,
        (Some(scope), true) if scope.ends_with('.') => Rank::LastParts,
        (Some(scope), false) if scope.ends_with('.') => Rank::LastPartsInOtherCase,
        _ => Rank::Substring,
    }
}

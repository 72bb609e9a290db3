//! The versions of files that were read.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::numbering::Numbering;
use crate::git::log::Log;
use crate::source::Source;

/// With more than this many in memory, all are forgotten when `HEAD` moves.
const KEPT: usize = 10_000;

pub(super) type Version = Arc<[Arc<Numbering>]>;

#[derive(Default)]
pub(super) struct Versions {
    /// By git's id for their content.
    by_id: HashMap<String, Version>,
    /// Most declarations are the same from one version to the next, and are kept once.
    numberings: HashSet<Arc<Numbering>>,
}

impl Versions {
    pub(super) fn trim(&mut self) {
        if self.by_id.len() > KEPT {
            *self = Versions::default();
        }
    }

    pub(super) fn get(&mut self, log: &mut Log, id: &str) -> Option<Version> {
        if !self.by_id.contains_key(id) {
            let version = self.parse(&log.content(id)?);
            self.by_id.insert(id.to_owned(), version);
        }
        self.by_id.get(id).cloned()
    }

    /// Names are ASCII in every encoding that a project can have.
    pub(super) fn parse(&mut self, content: &[u8]) -> Version {
        let text = encoding_rs::UTF_8.decode(content).0.into_owned();
        let Ok(source) = Source::parse(text, false) else {
            return Version::default();
        };
        let numberings = (source.symbols.iter()).filter_map(|it| Numbering::of(&source, it));
        numberings.map(|it| self.share(it)).collect()
    }

    fn share(&mut self, numbering: Numbering) -> Arc<Numbering> {
        self.numberings.get(&numbering).cloned().unwrap_or_else(|| {
            let shared = Arc::new(numbering);
            self.numberings.insert(Arc::clone(&shared));
            shared
        })
    }
}

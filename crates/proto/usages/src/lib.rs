//! Finds where an application's source uses a schema's symbols.
//!
//! No compiler runs. A walk finds the files that hold a name which generators make of the symbol.
//! Only those are outlined, and what each such name means is worked out from the imports and
//! declarations around it.

mod file;
mod git;
mod judge;
mod languages;
mod lexer;
mod meaning;
mod modules;
mod naming;
mod outline;
mod schema;
mod unsupported;
mod walk;
mod wanted;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use proto_index::{Index, Item, Project};
use rayon::prelude::*;

use languages::LANGUAGES;
use meaning::Resolver;
use modules::Modules;
use schema::Schema;
use unsupported::Unsupported;
use wanted::Wanted;

/// The largest source file that is read, in bytes.
pub const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// The most files and folders that are looked at.
pub const MAX_ENTRIES: usize = 2_000_000;

/// A search ends once it has found this many.
pub const MAX_USAGES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Handler,
    Caller,
    Use,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Role::Handler => "handler",
            Role::Caller => "caller",
            Role::Use => "use",
        }
    }
}

/// The fields are in the order that usages are sorted by.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usage {
    pub role: Role,
    pub is_test: bool,
    /// From the project's root, so it may start with `../`.
    pub file: String,
    pub line: u32,
    pub text: String,
}

pub struct Found {
    pub usages: Vec<Usage>,
    /// The folder that was searched.
    pub root: PathBuf,
    /// How many source files it has.
    pub files: usize,
    /// Each reason why there may be more usages.
    pub gaps: Vec<String>,
}

/// The usages of `items`, or of all that those of them which are files declare.
/// The search ends early, and says so, once `must_stop` holds.
pub fn search(
    project: &Project,
    index: &Index,
    items: &[Item],
    must_stop: &(dyn Fn() -> bool + Sync),
) -> Found {
    let is_stopped = AtomicBool::new(false);
    let must_stop = &|| {
        must_stop() && {
            is_stopped.store(true, Ordering::Relaxed);
            true
        }
    };
    let items = wanted::expand(items);
    let wanted: Vec<_> = LANGUAGES.iter().map(|it| Wanted::new(it, &items)).collect();
    let tree = walk::walk(project, &wanted, &Unsupported::new(&items), must_stop);
    let schemas: Vec<_> = LANGUAGES
        .iter()
        .map(|it| Schema::new(index, it, &items))
        .collect();
    let modules = Modules::new(&tree);

    // A folder's files need the same declarations, so one thread takes them together.
    let hits: Vec<_> = (0..tree.files.len())
        .filter(|id| tree.files[*id].is_hit)
        .collect();
    let folders = hits.chunk_by(|a, b| tree.files[*a].folder() == tree.files[*b].folder());
    let batches: Vec<_> = folders.flat_map(|folder| folder.chunks(256)).collect();
    let (next, count) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |_| {
        let resolver = Resolver::new(&modules, &schemas);
        let mut usages = Vec::new();
        while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
            for &id in *batch {
                if must_stop() || count.load(Ordering::Relaxed) >= MAX_USAGES {
                    return usages;
                }
                let found =
                    judge::usages(&resolver, id, &wanted[tree.files[id].language], must_stop);
                count.fetch_add(found.len(), Ordering::Relaxed);
                usages.extend(found);
            }
        }
        usages
    };
    let threads = 0..rayon::current_num_threads().min(batches.len());
    let mut usages: Vec<_> = threads.into_par_iter().flat_map_iter(work).collect();
    usages.sort_unstable();

    let mut gaps = tree.gaps();
    if usages.len() >= MAX_USAGES {
        gaps.push(format!(
            "the search of source ended at {MAX_USAGES} usages; name one symbol"
        ));
    }
    if is_stopped.load(Ordering::Relaxed) {
        gaps.push("time ran out before all source was searched; call again".to_owned());
    }
    Found {
        usages,
        root: tree.root.clone(),
        files: tree.files.len(),
        gaps,
    }
}

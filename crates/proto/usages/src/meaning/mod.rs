//! Works out what a name or an expression means, as far as declarations tell.
//!
//! A type and a value of it have one meaning, and so have a container and what it contains.

mod documented;
mod expression;
mod handler;
mod implicit;
mod literal;
mod member;
mod name;
mod shape;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use memchr::memmem;
use proto_index::Item;

use crate::file::{File, decode, is_generated, read};
use crate::languages::Form;
use crate::lexer::is_letter;
use crate::modules::Modules;
use crate::schema::Schema;

pub(crate) use expression::{callee_name, is_access};
pub(crate) use member::is_stub_factory;

/// These bound the work on one name, since declarations may refer to each other in a circle.
const MOST_STEPS: u32 = 2000;
const MOST_DEPTH: u32 = 48;

/// How much source one thread keeps for look-ups.
const KEPT_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(crate) enum Meaning<'a> {
    Generated(Item<'a>, Form),
    /// A type of the application, by the token of its name.
    Own(Rc<File>, usize),
    /// A function of the application, by its place in the outline.
    Function(Rc<File>, usize),
    /// An imported module, or something in one that is declared nowhere in sight.
    Module(String),
    /// A name that is not declared, with those after it. It may be a package in a full name.
    Undeclared(String),
    /// It is known to be none of the schema's.
    Foreign,
    Unknown,
}

impl Meaning<'_> {
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Meaning::Unknown | Meaning::Undeclared(_))
    }

    fn is_declared(&self) -> bool {
        matches!(
            self,
            Meaning::Generated(..) | Meaning::Own(..) | Meaning::Function(..)
        )
    }
}

#[derive(Default)]
struct Cache {
    bytes: usize,
    /// Empty for a file that is generated or cannot be read.
    texts: HashMap<usize, Rc<[u8]>>,
    files: HashMap<usize, Rc<File>>,
    modules: HashMap<(usize, String), Range<usize>>,
    declaring: HashMap<(Range<usize>, String), Vec<usize>>,
}

/// One thread's view of the application.
pub(crate) struct Resolver<'r, 'a> {
    pub(crate) modules: &'r Modules<'r>,
    schemas: &'r [Schema<'a>],
    cache: RefCell<Cache>,
    steps: Cell<u32>,
    depth: Cell<u32>,
    /// The variables whose later uses are being followed, by their files and tokens.
    followed: RefCell<Vec<(usize, usize)>>,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub(crate) fn new(modules: &'r Modules<'r>, schemas: &'r [Schema<'a>]) -> Resolver<'r, 'a> {
        Resolver {
            modules,
            schemas,
            cache: RefCell::default(),
            steps: Cell::new(0),
            depth: Cell::new(0),
            followed: RefCell::default(),
        }
    }

    pub(crate) fn schema(&self, file: &File) -> &'r Schema<'a> {
        &self.schemas[self.modules.tree.files[file.id].language]
    }

    /// Starts the work on another name.
    pub(crate) fn begin(&self) {
        self.steps.set(0);
        if self.cache.borrow().bytes > KEPT_BYTES {
            self.cache.take();
        }
    }

    fn step<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.steps.get() >= MOST_STEPS || self.depth.get() >= MOST_DEPTH {
            return None;
        }
        self.steps.set(self.steps.get() + 1);
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn text(&self, id: usize) -> Rc<[u8]> {
        let cache = &mut *self.cache.borrow_mut();
        let text = cache.texts.entry(id).or_insert_with(|| {
            let (tree, mut bytes) = (self.modules.tree, Vec::new());
            if read(&tree.root.join(&tree.files[id].path), &mut bytes).is_err()
                || is_generated(&bytes)
            {
                bytes.clear();
            }
            cache.bytes += bytes.len();
            bytes.into()
        });
        Rc::clone(text)
    }

    pub(crate) fn file(&self, id: usize) -> Rc<File> {
        let text = self.text(id);
        let parse = || Rc::new(File::new(id, &self.modules.tree.files[id], decode(&text)));
        Rc::clone(
            self.cache
                .borrow_mut()
                .files
                .entry(id)
                .or_insert_with(parse),
        )
    }

    fn locate(&self, from: &File, module: &str) -> Range<usize> {
        let mut cache = self.cache.borrow_mut();
        let entry = cache.modules.entry((from.id, module.to_owned()));
        entry
            .or_insert_with(|| self.modules.locate(from.id, module))
            .clone()
    }

    /// Those of `files` that may declare `name`. Each is outlined only when its turn comes.
    fn declaring(
        &self,
        from: &File,
        files: Range<usize>,
        name: &str,
    ) -> impl Iterator<Item = Rc<File>> {
        let (listed, key) = (&self.modules.tree.files, (files.clone(), name.to_owned()));
        let known = self.cache.borrow().declaring.get(&key).cloned();
        let ids = known.unwrap_or_else(|| {
            let finder = memmem::Finder::new(name);
            let may_declare = |id: &usize| {
                let text = self.text(*id);
                finder
                    .find_iter(&text)
                    .any(|at| may_be_declared(&text, at..at + name.len()))
            };
            let same = files
                .clone()
                .filter(|id| listed[*id].language == listed[from.id].language);
            // A single file may export the name without naming it.
            let ids: Vec<_> = same
                .filter(|id| files.len() == 1 || may_declare(id))
                .collect();
            self.cache.borrow_mut().declaring.insert(key, ids.clone());
            ids
        });
        ids.into_iter().map(|id| self.file(id))
    }
}

/// Rules out most mentions of a name without an outline: a declared name follows a word, a
/// method's receiver or the start of a line, and is not the value of a statement.
fn may_be_declared(text: &[u8], name: Range<usize>) -> bool {
    let (before, after) = (&text[..name.start], text.get(name.end));
    let lead = before.trim_ascii_end();
    let starts_line = lead.is_empty() || before[lead.len()..].contains(&b'\n');
    let follows = |it: &u8| is_letter(*it) || matches!(it, b')' | b'>' | b']' | b'?');
    !after.is_some_and(|it| is_letter(*it) || *it == b'.')
        && (starts_line || lead.len() < before.len() && lead.last().is_some_and(follows))
        && !lead.ends_with(b"return")
}

//! What each file can see of the others: their packages and their symbols.

use std::sync::OnceLock;

use foldhash::HashSet;
use proto_syntax::ImportKind;

use crate::Index;
use crate::hash_table::HashTable;
use crate::link::FileId;
use crate::schema::{Item, SchemaFile};
use crate::source::{Symbol, hash_name};

/// What a name is looked up for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Type,
    /// An extension, which `import option` can bring too.
    Option,
}

/// Tables that are built when a name first needs them.
pub(crate) struct Scopes {
    /// Every symbol of every file.
    symbols: OnceLock<HashTable<Entry>>,
    by_last_part: OnceLock<HashTable<Entry>>,
    /// For each file, by [`Wanted`].
    views: Vec<[OnceLock<Box<View>>; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    file: FileId,
    symbol: u32,
}

/// What one file can see: itself, its imports, and all that those import publicly.
struct View {
    /// In order.
    files: Vec<FileId>,
    /// The hashes of their packages, and of every package above those.
    packages: HashSet<u64>,
    lacks_import: bool,
}

impl Scopes {
    pub(crate) fn new(files: usize) -> Scopes {
        Scopes {
            symbols: OnceLock::new(),
            by_last_part: OnceLock::new(),
            views: (0..files).map(|_| Default::default()).collect(),
        }
    }
}

impl View {
    fn new(index: &Index, from: FileId, wanted: Wanted) -> View {
        let mut view = View {
            files: vec![from],
            packages: HashSet::default(),
            lacks_import: false,
        };
        let mut seen = HashSet::from_iter([from]);
        let mut next = 0;
        while let Some(&id) = view.files.get(next) {
            let file = &index.linked.files[id as usize];
            view.packages
                .extend(enclosing_scopes(&file.source.package).map(hash_name));
            for (import, target) in file.source.syntax.tree().imports.iter().zip(&file.imports) {
                let visible = match import.kind {
                    ImportKind::Public => true,
                    ImportKind::Plain | ImportKind::Weak => id == from,
                    ImportKind::Option => id == from && wanted == Wanted::Option,
                };
                if visible {
                    view.lacks_import |= target.is_none();
                    view.files
                        .extend(target.filter(|target| seen.insert(*target)));
                }
            }
            next += 1;
        }
        view.files.sort_unstable();
        view
    }
}

/// `a.b.c`, `a.b` and `a`, for `a.b.c`.
pub(crate) fn enclosing_scopes(scope: &str) -> impl Iterator<Item = &str> {
    let outer = scope.rmatch_indices('.').map(|(dot, _)| &scope[..dot]);
    (!scope.is_empty())
        .then_some(scope)
        .into_iter()
        .chain(outer)
}

impl<'a> SchemaFile<'a> {
    fn view(self, wanted: Wanted) -> &'a View {
        self.index.scopes.views[self.id as usize][wanted as usize]
            .get_or_init(|| Box::new(View::new(self.index, self.id, wanted)))
    }

    /// Whether an import that was not found may explain a name that does not resolve.
    pub fn lacks_import(self) -> bool {
        self.view(Wanted::Option).lacks_import
    }

    /// Itself and the files whose names it may use.
    pub(crate) fn visible_files(self, wanted: Wanted) -> impl Iterator<Item = SchemaFile<'a>> {
        (self.view(wanted).files.iter()).map(move |&id| SchemaFile { id, ..self })
    }

    pub(crate) fn sees_package(self, package: &str, wanted: Wanted) -> bool {
        self.view(wanted).packages.contains(&hash_name(package))
    }

    pub(crate) fn visible_symbol(self, full_name: &str, wanted: Wanted) -> Option<Item<'a>> {
        let (file, symbol) = self.find(self.view(wanted), full_name)?;
        Some(file.item(symbol))
    }

    fn find(self, view: &View, full_name: &str) -> Option<(SchemaFile<'a>, &'a Symbol)> {
        let table = self
            .index
            .scopes
            .symbols
            .get_or_init(|| symbol_table(self.index, |symbol| symbol.hash as u32));
        let copies = table.get(hash_name(full_name) as u32);
        let in_file = |id: FileId| {
            let file = SchemaFile { id, ..self };
            let from = &copies[copies.partition_point(|(_, entry)| entry.file < id)..];
            let own = from.iter().take_while(|(_, entry)| entry.file == id);
            own.map(|(_, entry)| &file.source().symbols[entry.symbol as usize])
                .find(|symbol| file.source().full_name(symbol) == full_name)
                .map(|symbol| (file, symbol))
        };
        // Either list can be long: a name copied into every file, or a file that imports them all.
        in_file(self.id).or_else(|| {
            if copies.len() < view.files.len() {
                copies
                    .iter()
                    .map(|(_, entry)| entry.file)
                    .filter(|id| view.files.binary_search(id).is_ok())
                    .find_map(in_file)
            } else {
                view.files.iter().copied().find_map(in_file)
            }
        })
    }
}

impl Index {
    /// In order, the symbols of all files whose full name ends in the part `name`.
    pub(crate) fn symbols_named(&self, name: &str) -> impl Iterator<Item = Item<'_>> {
        let table =
            (self.scopes.by_last_part).get_or_init(|| symbol_table(self, |it| it.short_hash));
        let entries = table.get(hash_name(name) as u32).iter();
        entries
            .map(|(_, it)| {
                SchemaFile {
                    index: self,
                    id: it.file,
                }
                .item_at(it.symbol, None)
            })
            .filter(move |item| item.name() == name)
    }
}

fn symbol_table(index: &Index, hash: impl Fn(&Symbol) -> u32 + Copy) -> HashTable<Entry> {
    let files = (0..).zip(&index.linked.files);
    let entries = files.flat_map(|(file, linked)| {
        let symbols = (0..).zip(&linked.source.symbols);
        symbols.map(move |(symbol, it)| (hash(it), Entry { file, symbol }))
    });
    entries.collect()
}

//! Which files can hold a name, so that a lookup does not search them all.

use std::sync::OnceLock;

use crate::Index;
use crate::hash_table::{HashTable, with_hash};
use crate::link::FileId;
use crate::schema::{Item, SchemaFile};
use crate::source::hash_name;

#[derive(Default)]
pub(crate) struct FilesByPart {
    /// By each part of the full names in them.
    of_names: OnceLock<HashTable<FileId>>,
    /// By the last part of their paths. It is apart, so that a file is found quickly after an edit.
    of_paths: OnceLock<HashTable<FileId>>,
}

fn hash_part(part: &str) -> u32 {
    hash_name(&part.to_ascii_lowercase()) as u32
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

impl<'a> SchemaFile<'a> {
    fn symbols_by_part(self) -> &'a [(u32, u32)] {
        self.source().symbols_by_part.get_or_init(|| {
            let entries = (0..).zip(self.symbols()).flat_map(|(position, symbol)| {
                let items = [symbol].into_iter().chain(symbol.members());
                items.map(move |item| (hash_part(&item.name()), position))
            });
            let mut entries: Vec<_> = entries.collect();
            entries.sort_unstable();
            entries.dedup();
            entries.into()
        })
    }

    /// In order, its items with this simple name in any case.
    pub(super) fn items_called(self, name: &str) -> impl Iterator<Item = Item<'a>> {
        let symbols = with_hash(self.symbols_by_part(), hash_part(name)).iter();
        symbols
            .map(move |&(_, position)| self.item_at(position, None))
            .flat_map(|symbol| [symbol].into_iter().chain(symbol.members()))
            .filter(|item| {
                item.name_length() == name.len() && item.name().eq_ignore_ascii_case(name)
            })
    }
}

impl Index {
    /// In order, every file that may have a package or an item with all the parts of `name`.
    pub(crate) fn files_with_name(&self, name: &str) -> impl Iterator<Item = SchemaFile<'_>> {
        let table = self.files_by_part.of_names.get_or_init(|| {
            let entries = self.all_files().flat_map(|file| {
                let own = file.package().split('.').map(hash_part);
                let named = file.symbols_by_part().chunk_by(|a, b| a.0 == b.0);
                (named.map(|same| same[0].0).chain(own)).map(move |part| (part, file.id))
            });
            entries.collect()
        });
        self.files_with_parts(table, name.split('.'))
    }

    /// In order, every file whose path or import name may end as `path` does.
    pub(super) fn files_with_base_name(&self, path: &str) -> impl Iterator<Item = SchemaFile<'_>> {
        let table = self.files_by_part.of_paths.get_or_init(|| {
            let entries = self.all_files().flat_map(|file| {
                [file.path(), file.name()].map(|path| (hash_part(base_name(path)), file.id))
            });
            entries.collect()
        });
        self.files_with_parts(table, [base_name(path)].into_iter())
    }

    fn files_with_parts<'a, 'p>(
        &'a self,
        table: &'a HashTable<FileId>,
        parts: impl Iterator<Item = &'p str>,
    ) -> impl Iterator<Item = SchemaFile<'a>> {
        let mut lists: Vec<_> = parts.map(|part| table.get(hash_part(part))).collect();
        lists.sort_unstable_by_key(|list| std::cmp::Reverse(list.len()));
        let shortest = lists.pop().unwrap_or_default().chunk_by(|a, b| a == b);
        let ids = shortest.map(|same| same[0].1).filter(move |id| {
            (lists.iter().rev()).all(|list| list.binary_search_by_key(id, |(_, it)| *it).is_ok())
        });
        ids.map(|id| SchemaFile { index: self, id })
    }
}

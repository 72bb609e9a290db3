//! Which files can hold a name, so that a lookup does not search them all.

use std::sync::OnceLock;

use crate::Index;
use crate::hash_table::HashTable;
use crate::link::FileId;
use crate::schema::SchemaFile;
use crate::source::hash_name;

/// The files by the last part of their paths, and by each part of the full names in them.
pub(crate) type FilesByPart = OnceLock<HashTable<FileId>>;

fn hash_part(part: &str) -> u64 {
    hash_name(&part.to_ascii_lowercase())
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

fn parts_in(file: SchemaFile<'_>) -> &[u64] {
    file.source().name_parts.get_or_init(|| {
        let names = file.items().map(|item| hash_part(&item.name()));
        let mut parts: Vec<_> = (file.package().split('.').map(hash_part))
            .chain(names)
            .collect();
        parts.sort_unstable();
        parts.dedup();
        parts.into()
    })
}

impl Index {
    /// In order, every file that may have a package or an item with all the parts of `name`.
    pub(crate) fn files_with_name(&self, name: &str) -> impl Iterator<Item = SchemaFile<'_>> {
        self.files_with_parts(name.split('.'))
    }

    /// In order, every file whose path or import name may end as `path` does.
    pub(super) fn files_with_base_name(&self, path: &str) -> impl Iterator<Item = SchemaFile<'_>> {
        self.files_with_parts([base_name(path)].into_iter())
    }

    fn files_with_parts<'p>(
        &self,
        parts: impl Iterator<Item = &'p str>,
    ) -> impl Iterator<Item = SchemaFile<'_>> {
        let table = self.files_by_part.get_or_init(|| {
            let entries = self.all_files().flat_map(|file| {
                let own = [file.path(), file.name()].map(|path| hash_part(base_name(path)));
                (parts_in(file).iter().copied().chain(own)).map(move |part| (part, file.id))
            });
            entries.collect()
        });
        let mut lists: Vec<_> = parts.map(|part| table.get(hash_part(part))).collect();
        lists.sort_unstable_by_key(|list| std::cmp::Reverse(list.len()));
        let shortest = lists.pop().unwrap_or_default().chunk_by(|a, b| a == b);
        let ids = shortest.map(|same| same[0].1).filter(move |id| {
            (lists.iter().rev()).all(|list| list.binary_search_by_key(id, |(_, it)| *it).is_ok())
        });
        ids.map(|id| SchemaFile { index: self, id })
    }
}

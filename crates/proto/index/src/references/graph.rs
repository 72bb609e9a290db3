//! Which declarations use which types. It is filled in file by file, as questions reach them.

use std::sync::OnceLock;

use foldhash::HashSet;
use proto_syntax::{DottedName, FieldType, ImportKind, TypeName};
use rayon::prelude::*;

use super::Role;
use crate::hash_table::equal_range;
use crate::link::FileId;
use crate::resolver::{Resolver, Scope};
use crate::schema::{Item, ItemId, Message, SchemaFile};
use crate::scope::Wanted;

pub(crate) struct Graph {
    /// For each file, the files that import it, and whether each does so publicly.
    importers: OnceLock<Vec<Vec<(FileId, bool)>>>,
    /// For each file, the uses in it and the uses of its types; both in order of their targets.
    outgoing: Vec<OnceLock<Vec<Edge>>>,
    incoming: Vec<OnceLock<Vec<Edge>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    target: ItemId,
    pub(super) role: Role,
    file: FileId,
    symbol: u32,
    /// `None` if the symbol itself is the user, as an extension is.
    member: Option<u32>,
}

impl Graph {
    pub(crate) fn new(files: usize) -> Graph {
        let empty = || (0..files).map(|_| OnceLock::new()).collect();
        Graph {
            importers: OnceLock::new(),
            outgoing: empty(),
            incoming: empty(),
        }
    }
}

impl Edge {
    pub(super) fn user(self, index: &crate::Index) -> Item<'_> {
        let file = SchemaFile {
            index,
            id: self.file,
        };
        file.item_at(self.symbol, self.member)
    }
}

impl<'a> SchemaFile<'a> {
    pub(crate) fn importers(self) -> &'a [(FileId, bool)] {
        let importers = self.index.graph.importers.get_or_init(|| {
            let mut importers = vec![Vec::new(); self.index.linked.files.len()];
            for file in self.index.all_files() {
                for import in file.imports() {
                    if let Some(target) = import.target {
                        importers[target.id as usize]
                            .push((file.id, import.kind == ImportKind::Public));
                    }
                }
            }
            importers
        });
        &importers[self.id as usize]
    }

    /// Itself, and every file that can name what it declares; in order.
    pub(crate) fn viewers(self) -> Vec<SchemaFile<'a>> {
        let mut viewers = vec![self.id];
        let (mut forwarders, mut seen) = (vec![self], HashSet::from_iter([self.id]));
        while let Some(file) = forwarders.pop() {
            for &(id, is_public) in file.importers() {
                viewers.push(id);
                if is_public && seen.insert(id) {
                    forwarders.push(SchemaFile { id, ..self });
                }
            }
        }
        viewers.sort_unstable();
        viewers.dedup();
        viewers
            .into_iter()
            .map(|id| SchemaFile { id, ..self })
            .collect()
    }

    fn outgoing(self) -> &'a [Edge] {
        self.index.graph.outgoing[self.id as usize].get_or_init(|| {
            let mut resolver = Resolver::new(self);
            let mut edges = Vec::new();
            for (symbol, holder) in (0..).zip(self.symbols()) {
                let members = (0..).map(Some).zip(holder.members());
                for (member, user) in [(None, holder)].into_iter().chain(members) {
                    let mut add = |role, target: Option<Item>| {
                        let edge = |target: Item| Edge {
                            target: target.id(),
                            role,
                            file: self.id,
                            symbol,
                            member,
                        };
                        edges.extend(target.map(edge));
                    };
                    for (role, name) in written_types(user).into_iter().flatten() {
                        add(
                            role,
                            resolver.resolve(Scope::around(user), name, Wanted::Type),
                        );
                    }
                    if let Item::Field(field) = user
                        && let FieldType::Group(id) = field.syntax.field_type
                    {
                        add(
                            role_of(user),
                            Some(Item::Message(Message { file: self, id })),
                        );
                    }
                }
            }
            edges.sort_by_key(|edge| edge.target);
            edges
        })
    }

    pub(super) fn incoming(self) -> &'a [Edge] {
        let slot = &self.index.graph.incoming[self.id as usize];
        if let Some(edges) = slot.get() {
            return edges;
        }
        // Gathered outside the slot's lock, which a thread of the pool could come back to.
        let mut edges: Vec<Edge> = (self.viewers().into_par_iter())
            .flat_map_iter(|viewer| {
                equal_range(viewer.outgoing(), self.id, |edge| edge.target.file)
            })
            .copied()
            .collect();
        edges.sort_by_key(|edge| edge.target);
        slot.get_or_init(|| edges)
    }
}

/// In order of the users' files.
pub(super) fn edges_to<'a>(target: Item<'a>) -> &'a [Edge] {
    equal_range(target.file().incoming(), target.id(), |edge| edge.target)
}

fn role_of(field: Item<'_>) -> Role {
    match field {
        Item::Field(field) if field.is_extension() => Role::Extension,
        _ => Role::Field,
    }
}

/// The names of types that a declaration has in it.
pub(crate) fn written_types(user: Item<'_>) -> [Option<(Role, DottedName)>; 2] {
    match user {
        Item::Method(method) => [
            Some((Role::Request, method.syntax.input.message)),
            Some((Role::Response, method.syntax.output.message)),
        ],
        Item::Field(field) => {
            let held = match field.syntax.field_type {
                FieldType::Single(TypeName::Named(name)) => Some((role_of(user), name)),
                FieldType::Map {
                    value: TypeName::Named(name),
                    ..
                } => Some((Role::MapValue, name)),
                _ => None,
            };
            [field.extendee.map(|name| (Role::Extends, name)), held]
        }
        _ => [None, None],
    }
}

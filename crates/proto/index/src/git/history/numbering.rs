//! All that is remembered of a message or an enum in one version of a file.

use std::sync::Arc;

use proto_syntax::Reserved;

use crate::source::{Declared, Source, Symbol, hash_name};

/// Names are kept as hashes, since a long history has many versions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Numbering {
    pub(super) full_name: u64,
    /// The name without the package, which tells an enum from a message too.
    pub(super) local_name: (u64, bool),
    pub(super) word: Box<str>,
    /// Each field or value has its number and its name here, in order.
    pub(super) members: Vec<(i32, u64)>,
    pub(super) reserved: Vec<i32>,
}

impl Numbering {
    pub(super) fn of(source: &Source, symbol: &Symbol) -> Option<Numbering> {
        let (file, tree) = (&source.syntax, source.syntax.tree());
        let member = |number, name| (number, hash_name(file.text(name)));
        let (name, mut members, reserved): (_, Vec<_>, _) = match symbol.declared {
            Declared::Message(id) => {
                let message = &tree.messages[id as usize];
                let fields = message.fields.iter().map(|it| member(it.number, it.name));
                (message.name, fields.collect(), &message.reserved)
            }
            Declared::Enum(id) => {
                let enumeration = &tree.enums[id as usize];
                let values = enumeration
                    .values
                    .iter()
                    .map(|it| member(it.number, it.name));
                (enumeration.name, values.collect(), &enumeration.reserved)
            }
            _ => return None,
        };
        members.sort_unstable();
        let reserved = reserved.iter().filter_map(|entry| match entry {
            Reserved::Numbers(range) => range.last.filter(|last| *last == range.first),
            _ => None,
        });
        let local_name = source.full_name(symbol)[source.package.len()..].trim_start_matches('.');
        Some(Numbering {
            full_name: symbol.hash,
            local_name: (
                hash_name(local_name),
                matches!(symbol.declared, Declared::Enum(_)),
            ),
            word: file.text(name).into(),
            members,
            reserved: reserved.collect(),
        })
    }

    pub(super) fn find_in<'v>(&self, version: &'v [Arc<Numbering>]) -> Option<&'v Numbering> {
        (version.iter().map(Arc::as_ref)).find(|it| it.local_name == self.local_name)
    }

    /// Whether `other` may be this one under another name, since they share half of their members.
    pub(super) fn resembles(&self, other: &Numbering) -> bool {
        let shared = self
            .members
            .iter()
            .filter(|it| other.members.binary_search(it).is_ok());
        self.local_name.1 == other.local_name.1
            && 2 * shared.count() >= self.members.len().max(other.members.len()).max(1)
    }
}

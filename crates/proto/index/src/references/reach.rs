//! The RPCs whose messages hold a type, however deep.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Role;
use super::graph::edges_to;
use crate::Index;
use crate::schema::{Item, ItemId, Message, Method, Type};

/// Made by [`Index::reach`].
pub struct Reach<'a> {
    /// Each type that was reached, with the position of the one that it holds.
    types: Vec<(Item<'a>, Option<usize>)>,
    /// Each once, the nearest first.
    pub methods: Vec<Reached<'a>>,
}

#[derive(Clone, Copy)]
pub struct Reached<'a> {
    pub method: Method<'a>,
    /// `Request`, `Response` or `RequestAndResponse`.
    pub role: Role,
    payload: usize,
}

impl<'a> Reach<'a> {
    /// The shortest chain of types, from the RPC's message to the target.
    pub fn via(&self, reached: Reached<'a>) -> impl Iterator<Item = Item<'a>> {
        std::iter::successors(Some(reached.payload), |&at| self.types[at].1)
            .map(|at| self.types[at].0)
    }
}

impl Index {
    /// The project's RPCs that a change to any of `targets` affects. A field or a value stands for
    /// its type, and a file for all of its types. It costs as much as what it reaches.
    pub fn reach<'a>(&'a self, targets: impl IntoIterator<Item = Item<'a>>) -> Reach<'a> {
        let mut reach = Reach {
            types: Vec::new(),
            methods: Vec::new(),
        };
        let mut positions: HashMap<ItemId, usize> = HashMap::default();
        let mut visit = |reach: &mut Reach<'a>, item: Item<'a>, held| {
            positions.entry(item.id()).or_insert_with(|| {
                reach.types.push((item, held));
                reach.types.len() - 1
            });
        };
        for target in targets {
            let symbols = matches!(target, Item::File(_)).then(|| target.file().symbols());
            for item in symbols
                .into_iter()
                .flatten()
                .chain([target])
                .filter_map(type_of)
            {
                visit(&mut reach, item, None);
            }
        }
        let mut methods: HashMap<ItemId, usize> = HashMap::default();
        let mut level = 0..reach.types.len();
        while !level.is_empty() {
            let edges: Vec<_> = reach.types[level.clone()]
                .par_iter()
                .with_min_len(64)
                .map(|(item, _)| edges_to(*item))
                .collect();
            for (at, edges) in level.clone().zip(edges) {
                for edge in edges.iter().filter(|edge| edge.role != Role::Extends) {
                    match edge.user(self) {
                        user @ Item::Method(method) if user.file().is_listed() => {
                            let position = *methods.entry(user.id()).or_insert_with(|| {
                                reach.methods.push(Reached {
                                    method,
                                    role: edge.role,
                                    payload: at,
                                });
                                reach.methods.len() - 1
                            });
                            if reach.methods[position].role != edge.role {
                                reach.methods[position].role = Role::RequestAndResponse;
                            }
                        }
                        user => type_of(user)
                            .into_iter()
                            .for_each(|holder| visit(&mut reach, holder, Some(at))),
                    }
                }
            }
            level = level.end..reach.types.len();
        }
        reach
    }
}

/// The message or enum that an item is, or is part of.
fn type_of(item: Item<'_>) -> Option<Item<'_>> {
    match item {
        Item::Message(_) | Item::Enum(_) => Some(item),
        Item::Value(value) => Some(Item::Enum(value.parent)),
        Item::Field(field) => match field.extendee() {
            Some(Type::Message(extendee)) => Some(Item::Message(extendee)),
            Some(_) => None,
            None => Some(Item::Message(Message {
                file: field.file,
                id: field.parent?,
            })),
        },
        Item::File(_) | Item::Service(_) | Item::Method(_) => None,
    }
}

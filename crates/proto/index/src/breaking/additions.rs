//! What the current version declares and the earlier one did not.

use foldhash::{HashMap, HashSet};

use super::image::Image;
use super::member::Body;
use super::outline::{Definition, Outlines};
use crate::schema::Item;

/// A new service comes with its RPCs. A new message or enum stands for its members too.
pub(super) fn find<'a>(image: &Image<'a>, outlines: &[Outlines<'a>]) -> Vec<Item<'a>> {
    let earlier: HashMap<_, _> = (outlines.iter().filter_map(|[old, _]| old.as_ref()))
        .flat_map(|old| old.definitions.iter().map(|(identity, it)| (identity, *it)))
        .collect();
    let mut additions = Vec::new();
    for [old, new] in outlines {
        // What the parser skipped in the earlier version would look new.
        let is_whole = old.as_ref().is_none_or(|old| old.damage.is_none());
        let Some(new) = new.as_ref().filter(|new| is_whole && image.owns(new.file)) else {
            continue;
        };
        for (identity, definition) in &new.definitions {
            let item = definition.item();
            if matches!(definition, Definition::Message(Body::Entry(_))) || new.damage.covers(item)
            {
                continue;
            }
            let was = (old.as_ref().and_then(|old| old.find(identity)))
                .or(earlier.get(identity).copied());
            let known: HashSet<_> = was
                .iter()
                .flat_map(|it| it.item().members())
                .map(key)
                .collect();
            additions.extend(was.is_none().then_some(item));
            if was.is_some() || matches!(item, Item::Service(_)) {
                additions.extend(
                    item.members()
                        .filter(|member| !known.contains(&key(*member))),
                );
            }
        }
    }
    additions
}

/// A field or a value is known by its number, and an RPC by its name.
fn key(member: Item) -> String {
    match member {
        Item::Field(field) => field.number().to_string(),
        Item::Value(value) => value.number().to_string(),
        other => other.name().into_owned(),
    }
}

//! What bears on a declaration and is written elsewhere, as comments above it.

use super::definition::{Definition, Detail};
use super::option_text;
use crate::Target;
use crate::references::Role;
use crate::schema::{Item, Message};

const MOST_COPIES: usize = 3;
const MOST_EXTENSIONS: usize = 30;

pub(super) fn of(item: Item<'_>, copies: &[Item<'_>]) -> String {
    let mut notes = Vec::new();
    match item {
        Item::Method(method) => {
            let service = Item::Service(method.service);
            notes.push(format!("gRPC path: /{}/{}", item.scope(), method.name()));
            let options = service
                .settings()
                .iter()
                .map(|it| option_text::setting(service, it));
            notes.extend(options.map(|option| format!("its service has: {option:.200}")));
        }
        Item::Message(message) => notes.extend(extensions(message)),
        _ => {}
    }
    notes.extend(self::copies(item, copies));
    notes.iter().map(|note| format!("// {note}\n")).collect()
}

/// How often the item is declared, and where: first the copies that differ from it.
fn copies(item: Item<'_>, copies: &[Item<'_>]) -> Vec<String> {
    if copies.is_empty() {
        return Vec::new();
    }
    let shown = whole_definition(item);
    let (same, different): (Vec<_>, Vec<_>) =
        (copies.iter()).partition(|copy| whole_definition(**copy) == shown);
    let total = copies.len() + 1;
    let head = match different.len() {
        0 => format!("declared {total} times, all alike but for comments"),
        1 => format!("declared {total} times; 1 copy differs from this one"),
        count => format!("declared {total} times; {count} copies differ from this one"),
    };
    let listed = |label: &str, copies: Vec<&Item>| {
        let places = copies.iter().take(MOST_COPIES);
        let places = places.map(|copy| format!("{}:{}", copy.file().path(), copy.line()));
        let left_out = copies.len().saturating_sub(MOST_COPIES);
        let more = (left_out > 0).then(|| format!("and {left_out} more"));
        let places: Vec<_> = places.chain(more).collect();
        (!copies.is_empty()).then(|| format!("{label} {}", places.join(", ")))
    };
    let lists = [
        listed("different at", different),
        listed("the same at", same),
    ];
    [head]
        .into_iter()
        .chain(lists.into_iter().flatten())
        .collect()
}

/// The item and all that is declared inside it, without comments.
fn whole_definition(item: Item<'_>) -> String {
    let inside = format!("{}.", item.full_name());
    let nested = (item.file().symbols()).filter(|inner| inner.full_name().starts_with(&inside));
    let parts = [item].into_iter().chain(nested);
    parts
        .map(|part| Definition::of(part, Detail::Bare, false).text)
        .collect()
}

/// Those with the highest numbers, above which the next would go.
fn extensions(message: Message<'_>) -> Option<String> {
    message.syntax().extension_ranges.first()?;
    let references = message
        .file
        .index
        .references(&Target::Item(vec![Item::Message(message)]));
    let mut numbered: Vec<_> = (references.iter())
        .filter_map(|reference| match reference.user {
            Item::Field(field) if reference.role == Role::Extends => {
                Some((field.number(), reference.user.full_name()))
            }
            _ => None,
        })
        .collect();
    numbered.sort_unstable();
    let left_out = numbered.len().saturating_sub(MOST_EXTENSIONS);
    let more = (left_out > 0).then(|| format!("{left_out} with lower numbers"));
    let names = numbered[left_out..]
        .iter()
        .map(|(number, name)| format!("{name} = {number}"));
    (!numbered.is_empty()).then(|| {
        format!(
            "extended by: {}",
            more.into_iter().chain(names).collect::<Vec<_>>().join(", ")
        )
    })
}

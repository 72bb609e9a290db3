//! What bears on a declaration and is written elsewhere, as comments above it.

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
    let places = copies.iter().take(MOST_COPIES);
    notes.extend(
        places.map(|copy| format!("also declared at {}:{}", copy.file().path(), copy.line())),
    );
    notes.iter().map(|note| format!("// {note}\n")).collect()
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

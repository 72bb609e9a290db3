//! Gives numbers to the new fields and values that have none, and vets the others against history.

use foldhash::HashMap;
use proto_index::{Edit, Item, Numbers, PastUse, SchemaFile};
use proto_syntax::Span;

use crate::error::{Result, examples, refuse};
use crate::plan::Plan;
use crate::snippet::{NO_FIELD_NUMBER, NO_VALUE_NUMBER};

/// The numbers that a file had before the edit.
#[derive(Default)]
pub(crate) struct Earlier {
    /// By the full name of the field or value.
    by_name: HashMap<String, i32>,
    /// By the full name of the message or enum.
    by_owner: HashMap<String, Vec<i32>>,
}

impl Earlier {
    pub(crate) fn of(file: SchemaFile, renamed: Renamed) -> Earlier {
        let name_now = |item: Item| name_after(item, renamed);
        let numbers = |owner: Item| owner.members().filter_map(number).collect();
        Earlier {
            by_name: (file
                .items()
                .filter_map(|it| Some((name_now(it), number(it)?))))
            .collect(),
            by_owner: file
                .symbols()
                .map(|it| (name_now(it), numbers(it)))
                .collect(),
        }
    }
}

/// The old and the new full name of a declaration that the edit gives another.
pub(crate) type Renamed<'a> = Option<(&'a str, &'a str)>;

pub(crate) fn name_after(item: Item, renamed: Renamed) -> String {
    let name = item.full_name();
    let now = renamed.and_then(|(old, new)| {
        let rest = name.strip_prefix(old)?;
        (rest.is_empty() || rest.starts_with('.')).then(|| format!("{new}{rest}"))
    });
    now.unwrap_or_else(|| name.into_owned())
}

pub(crate) fn number(item: Item) -> Option<i32> {
    match item {
        Item::Field(field) => Some(field.number()),
        Item::Value(value) => Some(value.number()),
        _ => None,
    }
}

/// `file` has the new text, with its placeholders.
pub(crate) fn plan(file: SchemaFile, earlier: &Earlier) -> Result<Plan> {
    let mut plan = Plan::default();
    for item in file.items() {
        match (placeholder(item), earlier.by_name.get(&*item.full_name())) {
            (Some(span), Some(kept)) => plan.edit(file, Edit::replace(span, kept.to_string())),
            (Some(_), None) if matches!(item, Item::Field(it) if it.is_extension()) => refuse!(
                "The extension `{}` needs a number in text, since other projects may have taken any.",
                item.name()
            ),
            _ => {}
        }
    }
    for owner in file.symbols() {
        let old = earlier.by_owner.get(&*owner.full_name());
        let old = old.map_or(&[][..], Vec::as_slice);
        let is_new = |member: &Item| match placeholder(*member) {
            Some(_) => !earlier.by_name.contains_key(&*member.full_name()),
            None => number(*member).is_some_and(|it| !old.contains(&it)),
        };
        let new: Vec<_> = owner.members().filter(is_new).collect();
        let mut numbers = match owner {
            Item::Message(message) if !new.is_empty() => message.numbers(),
            Item::Enum(enumeration) if !new.is_empty() => enumeration.numbers(),
            _ => continue,
        };
        old.iter().for_each(|it| numbers.mark_used(*it));
        number_members(&mut plan, &new, &mut numbers)?;
        if let Some(doubt) = numbers.doubt() {
            let owner = owner.full_name();
            plan.note(format!(
                "{doubt}, so {owner} may have used the new numbers before"
            ));
        }
    }
    Ok(plan)
}

fn number_members(plan: &mut Plan, members: &[Item], numbers: &mut Numbers) -> Result<()> {
    let mut given = Vec::new();
    for &member in members {
        let name = member.file().syntax().text(member.name_span());
        let Some(span) = placeholder(member) else {
            let stated = number(member).unwrap_or_default();
            match numbers.past_use(stated, name) {
                Some(PastUse::Other) => refuse!(
                    "By git's history, the number {stated} was used or reserved before, and `{name}` would misread old data. Leave the number out to get one that never was."
                ),
                Some(PastUse::SameName) => plan.note(format!(
                    "by git's history `{name}` had the number {stated} before; old data is read right only if its type and meaning are the same"
                )),
                None => {}
            }
            continue;
        };
        let Some(free) = numbers.next_free() else {
            refuse!("No number is free for `{}`.", member.full_name());
        };
        numbers.mark_used(free);
        plan.edit(member.file(), Edit::replace(span, free.to_string()));
        given.push(format!("{name} = {free}"));
    }
    if !given.is_empty() {
        plan.note(format!("numbered {}", examples(given, ", ")));
    }
    Ok(())
}

pub(crate) fn placeholder(item: Item) -> Option<Span> {
    let name_end = item.name_span().end;
    let rest = item.file().syntax().source()[name_end as usize..].strip_prefix(" = ")?;
    let mut spellings = [NO_FIELD_NUMBER, NO_VALUE_NUMBER].into_iter();
    let (start, length) = (
        name_end + 3,
        spellings.find(|it| rest.starts_with(it))?.len(),
    );
    Some(Span {
        start,
        end: start + length as u32,
    })
}

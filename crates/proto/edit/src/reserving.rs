//! Keeps the numbers and names that an edit takes out of a message or an enum from being used again.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use proto_index::{Item, Reserved, SchemaFile};
use proto_syntax::Edition;

use crate::body::Body;
use crate::error::Result;
use crate::extent::Extent;
use crate::numbering::{Renamed, name_after, number, placeholder};
use crate::plan::{Plan, Planned};
use crate::rename::is_identifier;
use crate::snippet::{Holds, Snippet};

/// The first and the last number. `i32::MAX` stands for `max`.
type Range = (i32, i32);

/// Adds to each message and enum the statements that `wanted` gives for its old and its new
/// version. `old` is the edited file as it was.
pub(crate) fn add<'p>(
    planned: Planned<'p>,
    old: SchemaFile,
    renamed: Renamed,
    wanted: fn(Item, Item) -> Vec<String>,
) -> Result<Planned<'p>> {
    let Some(file) = planned.preview.index().file_at(old.path()) else {
        return Ok(planned);
    };
    let mut plan = Plan::default();
    for (earlier, owner) in owners(old, file, renamed) {
        let statements = wanted(earlier, owner);
        if !statements.is_empty() {
            let extent = Extent::of(owner);
            let is_one_line = !file.syntax().text(extent.code).contains('\n');
            let text = statements.join(if is_one_line { " " } else { "\n" });
            let snippet = Snippet::read(&text, Holds::Other)?;
            plan.edit(file, Body::of(file, Some(extent)).insertion(&snippet));
        }
    }
    planned.then(plan)
}

/// The old and the new version of each message and enum. Namesakes are paired in their order.
fn owners<'o, 'n>(
    old: SchemaFile<'o>,
    new: SchemaFile<'n>,
    renamed: Renamed,
) -> Vec<(Item<'o>, Item<'n>)> {
    let mut current: HashMap<_, Vec<_>> = HashMap::default();
    for owner in Vec::from_iter(new.symbols()).into_iter().rev() {
        let key = (owner.kind().word(), owner.full_name().into_owned());
        current.entry(key).or_default().push(owner);
    }
    let earlier = (old.symbols()).filter(|it| matches!(it, Item::Message(_) | Item::Enum(_)));
    let pair = |it: Item<'o>| {
        let key = (it.kind().word(), name_after(it, renamed));
        Some((it, current.get_mut(&key)?.pop()?))
    };
    earlier.filter_map(pair).collect()
}

/// The members of `old` whose numbers `new` does not have.
fn dropped_members<'a>(old: Item<'a>, new: Item) -> Vec<Item<'a>> {
    let numbers: HashSet<_> = new.members().map(number).collect();
    (old.members().filter(|it| !numbers.contains(&number(*it)))).collect()
}

/// Each as `name = number`.
pub(crate) fn dropped(old: SchemaFile, new: SchemaFile, renamed: Renamed) -> Vec<String> {
    let owners = owners(old, new, renamed).into_iter();
    (owners.flat_map(|(old, new)| dropped_members(old, new)))
        .filter_map(|it| Some(format!("{} = {}", it.name(), number(it)?)))
        .collect()
}

pub(crate) fn for_dropped_members(old: Item, new: Item) -> Vec<String> {
    let kept: Vec<_> = new.members().collect();
    for_members(new, &kept, &dropped_members(old, new))
}

/// For what `old` reserved and `new` does not. A member that states both a number and a name that
/// were reserved is being restored, and frees them. So does one that was there in spite of them.
pub(crate) fn for_dropped_reservations(old: Item, new: Item) -> Vec<String> {
    let ((ranges, mut names), (mut taken, stated)) = (reserved(old), reserved(new));
    if ranges.is_empty() && names.is_empty() {
        return Vec::new();
    }
    let earlier: HashSet<_> = old.members().map(Item::name).collect();
    let earlier_numbers: HashSet<_> = old.members().filter_map(number).collect();
    for member in new.members() {
        let own = number(member).filter(|_| placeholder(member).is_none());
        let is_restored =
            own.is_some_and(|it| covers(&ranges, it)) && names.contains(&*member.name());
        if is_restored || earlier.contains(&member.name()) {
            names.remove(&*member.name());
        }
        let freed = own.filter(|it| is_restored || earlier_numbers.contains(it));
        taken.extend(freed.map(|it| (it, it)));
    }
    let mut missing = Vec::new();
    for range in ranges {
        missing.extend(taken.iter().fold(vec![range], without));
        taken.push(range);
    }
    statements(new, &missing, names.difference(&stated).cloned())
}

/// For what `gone` had, but for what one of `kept` has or `owner` reserves.
pub(crate) fn for_members(owner: Item, kept: &[Item], gone: &[Item]) -> Vec<String> {
    let (ranges, names) = reserved(owner);
    let is_free = |freed: &i32| {
        (*freed > 0 || matches!(owner, Item::Enum(_)))
            && kept.iter().all(|it| number(*it) != Some(*freed))
            && !covers(&ranges, *freed)
    };
    let numbers = gone.iter().filter_map(|it| number(*it)).filter(is_free);
    let numbers = Vec::from_iter(BTreeSet::from_iter(numbers).into_iter().map(|it| (it, it)));
    let mut seen = HashSet::default();
    let freed = (gone.iter().filter(|it| number(**it).is_some()))
        .map(|it| it.name().into_owned())
        .filter(|name| kept.iter().all(|it| it.name() != *name))
        .filter(|name| !names.contains(name) && seen.insert(name.clone()));
    statements(owner, &numbers, freed)
}

fn statements(owner: Item, ranges: &[Range], names: impl Iterator<Item = String>) -> Vec<String> {
    let numbers = ranges.iter().map(|&(first, last)| match last {
        _ if first == last => first.to_string(),
        i32::MAX => format!("{first} to max"),
        _ => format!("{first} to {last}"),
    });
    let is_quoted = owner.file().syntax().tree().edition < Edition::Edition2023;
    let names = (names.filter(|it| is_identifier(it))).map(|name| match is_quoted {
        true => format!("\"{name}\""),
        false => name,
    });
    let lists: [Vec<_>; 2] = [numbers.collect(), names.collect()];
    (lists.iter().filter(|it| !it.is_empty()))
        .map(|it| format!("reserved {};", it.join(", ")))
        .collect()
}

fn reserved(owner: Item) -> (Vec<Range>, BTreeSet<String>) {
    let all: Vec<_> = match owner {
        Item::Message(message) => message.reserved().collect(),
        Item::Enum(enumeration) => enumeration.reserved().collect(),
        _ => Vec::new(),
    };
    let (mut ranges, mut names) = (Vec::new(), BTreeSet::new());
    for part in all {
        match part {
            Reserved::Numbers { first, last } => ranges.push((first, last.unwrap_or(i32::MAX))),
            Reserved::Name(name) => _ = names.insert(name),
        }
    }
    (ranges, names)
}

fn covers(ranges: &[Range], number: i32) -> bool {
    (ranges.iter()).any(|(first, last)| (*first..=*last).contains(&number))
}

fn without(ranges: Vec<Range>, &(from, to): &Range) -> Vec<Range> {
    let parts = ranges.into_iter().flat_map(|(first, last)| {
        let below = (first < from).then(|| (first, last.min(from - 1)));
        let above = (last > to).then(|| (first.max(to + 1), last));
        [below, above]
    });
    parts.flatten().collect()
}

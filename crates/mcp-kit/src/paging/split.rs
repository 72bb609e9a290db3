//! Divides an item that is too large for a page into parts.
//!
//! Its long inner lists are read as one sequence of elements. Each part repeats the rest of the
//! item, the frame, around the next run of elements, and says what it holds in `truncated`.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::abridge;

const NOTE_KEY: &str = "truncated";
const TEXT_NOTE: &str = "long values cut";

pub(super) struct Part {
    pub(super) json: Value,
    /// The element that the next part starts with, unless this is the last.
    pub(super) next: Option<usize>,
}

/// An inner list. Its elements are parsed only if they go into the part.
struct InnerList<'a> {
    name: String,
    elements: Vec<&'a RawValue>,
}

/// The part of `item` that starts at element `start`, in at most `room` bytes, if one can be made.
/// `budget` selects the lists, since `room` varies from page to page.
pub(super) fn part(item: &RawValue, start: usize, room: usize, budget: usize) -> Option<Part> {
    let Ok(members) = serde_json::from_str(item.get()) else {
        let json = abridge_plain_item(&parse(item)?, room)?;
        return Some(Part { json, next: None });
    };
    let (frame, lists) = separate(members, budget)?;
    let elements: Vec<&RawValue> = lists
        .iter()
        .flat_map(|list| &list.elements)
        .copied()
        .collect();
    let remaining = elements.get(start..).unwrap_or_default();
    let room = room.checked_sub(longest_note(&lists))?;

    let fitted_frame = fit_frame(&frame, remaining, start == 0, room)?;
    let mut abridged = fitted_frame != frame;
    let mut free = room.checked_sub(abridge::size(&fitted_frame))?;
    let mut taken = Vec::new();
    for element in remaining {
        if let Some(left) = free.checked_sub(cost(element)) {
            taken.push(parse(element)?);
            free = left;
            continue;
        }
        if taken.is_empty() {
            taken.push(abridge::to_fit(&parse(element)?, free)?);
            abridged = true;
        }
        break;
    }
    let end = start + taken.len();
    Some(Part {
        json: assemble(fitted_frame, &lists, start..end, taken, abridged),
        next: (end < elements.len()).then_some(end),
    })
}

/// An item that is no object has no place for the note, so a row that loses cells ends in a mark.
fn abridge_plain_item(item: &Value, room: usize) -> Option<Value> {
    let mark = Value::from(abridge::MARK);
    let mut json = abridge::to_fit(item, room.checked_sub(abridge::size(&mark) + 1)?)?;
    if let (Some(kept), Some(all)) = (json.as_array_mut(), item.as_array())
        && kept.len() < all.len()
    {
        kept.push(mark);
    }
    Some(json)
}

/// Takes the longest list out of an object, and any other that would crowd a page.
fn separate(
    members: IndexMap<String, &RawValue>,
    budget: usize,
) -> Option<(Value, Vec<InnerList<'_>>)> {
    let list_size = |value: &RawValue| value.get().starts_with('[').then(|| value.get().len());
    let longest = members
        .iter()
        .filter_map(|(_, value)| list_size(value))
        .max();
    let threshold = longest.unwrap_or_default().min(budget / 16);
    let (mut frame, mut lists) = (Map::new(), Vec::new());
    for (name, value) in members {
        if list_size(value).is_some_and(|size| size >= threshold) {
            frame.insert(name.clone(), Value::Array(Vec::new()));
            let elements = serde_json::from_str(value.get()).ok()?;
            lists.push(InnerList { name, elements });
        } else {
            frame.insert(name, parse(value)?);
        }
    }
    Some((Value::Object(frame), lists))
}

/// The frame, shortened if it would leave the elements too little of `room`.
fn fit_frame(frame: &Value, remaining: &[&RawValue], is_first: bool, room: usize) -> Option<Value> {
    let size = abridge::size(frame);
    let next_cost = remaining.first().map_or(0, |element| cost(element));
    // Only the first part may spend most of a page on the frame: its text is seen whole once,
    // and later parts still carry many elements.
    if size + next_cost <= room && (is_first || size <= room / 2) {
        return Some(frame.clone());
    }
    let all_cost: usize = remaining.iter().map(|element| cost(element)).sum();
    let mut share = room.saturating_sub(all_cost).max(room / 2);
    if next_cost < room {
        share = share.min(room - next_cost);
    }
    abridge::to_fit(frame, share).or_else(|| Some(abridge::shortest(frame)))
}

fn assemble(
    mut item: Value,
    lists: &[InnerList],
    run: Range<usize>,
    taken: Vec<Value>,
    abridged: bool,
) -> Value {
    let mut taken = taken.into_iter();
    let mut notes = Vec::new();
    let mut offset = 0;
    for list in lists {
        let total = list.elements.len();
        let within = |position: usize| position.saturating_sub(offset).min(total);
        let held = within(run.start)..within(run.end);
        if held.len() < total {
            notes.push(list_note(&list.name, &held, total));
        }
        item[&list.name] = taken.by_ref().take(held.len()).collect();
        offset += total;
    }
    if abridged {
        notes.push(TEXT_NOTE.to_owned());
    }
    if !notes.is_empty() {
        item[NOTE_KEY] = notes.join("; ").into();
    }
    item
}

fn list_note(name: &str, held: &Range<usize>, total: usize) -> String {
    if held.is_empty() {
        format!("{name} 0 of {total}")
    } else {
        format!("{name} {}-{} of {total}", held.start + 1, held.end)
    }
}

/// The most bytes that the note adds to a part.
fn longest_note(lists: &[InnerList]) -> usize {
    let notes = lists.iter().map(|list| {
        let total = list.elements.len();
        list_note(&list.name, &(total.saturating_sub(1)..total), total)
    });
    let note = notes
        .chain([TEXT_NOTE.to_owned()])
        .collect::<Vec<_>>()
        .join("; ");
    abridge::size(&serde_json::json!({ NOTE_KEY: note }))
}

/// An element's bytes, with its comma.
fn cost(element: &RawValue) -> usize {
    element.get().len() + 1
}

fn parse(raw: &RawValue) -> Option<Value> {
    serde_json::from_str(raw.get()).ok()
}

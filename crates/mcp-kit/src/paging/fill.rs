//! Chooses what goes on a page, whatever the shape of the result around it.

use std::iter::Peekable;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::to_raw_value;
use tokio::time::Instant;

use super::cursor::Position;
use super::{Entry, Pager, split};
use crate::{Reply, ToolError, ToolResult};

pub(super) type KeyOf<'a, M> = Box<dyn Fn(&M) -> Value + 'a>;

type Fold<'a, M> = Box<dyn Fn(u64, &M) -> u64 + 'a>;

/// Identifies the items of a changing list that have been returned.
pub(super) struct Digest<'a, M> {
    /// The digest of the items before this page.
    pub(super) before: u64,
    pub(super) add: Fold<'a, M>,
}

/// How a page ends.
pub(super) struct Ending {
    pub(super) next_cursor: Option<String>,
    /// Time ran out before the page was full.
    pub(super) partial: bool,
}

/// Makes the reply for some entries. It is called a few times for each page.
pub(super) trait Render<M>: Fn(&[Entry<M>], Ending) -> ToolResult {}
impl<M, F: Fn(&[Entry<M>], Ending) -> ToolResult> Render<M> for F {}

pub(super) struct Page<'a, M> {
    pub(super) pager: Pager,
    pub(super) key_of: Option<KeyOf<'a, M>>,
    pub(super) digest: Option<Digest<'a, M>>,
    /// Set if the sequence stops short of the list's end, with the key that its source reached.
    pub(super) unfinished: Option<Option<Value>>,
}

/// What follows the entries that were built.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Nothing,
    Items,
    ItemsAfterDeadline,
}

impl<M> Page<'_, M> {
    /// `matches` starts with the page's first item.
    pub(super) fn fill<T: Serialize>(
        &self,
        matches: impl Iterator<Item = M>,
        build: impl FnMut(&M) -> T,
        render: impl Render<M>,
    ) -> ToolResult {
        let budget = self.pager.budget;
        let (mut entries, mut rest) = self.gather(matches.peekable(), build)?;
        // The last part of a split item has its page to itself, as the other parts had.
        let continues_item = self.pager.start.inner > 0 && !entries.is_empty();
        if !continues_item {
            loop {
                let reply = render(&entries, self.ending(&entries, rest))?;
                let mut excess = reply.size().saturating_sub(budget);
                if excess == 0 {
                    return Ok(reply);
                }
                if entries.is_empty() {
                    return Err(self.no_room(&reply));
                }
                if entries.len() == 1 {
                    break;
                }
                while excess > 0 && entries.len() > 1 {
                    excess =
                        excess.saturating_sub(entries.pop().map_or(0, |entry| entry.size() + 1));
                }
                rest = Rest::Items;
            }
        }
        self.split_only_entry(&mut entries, rest, render)
    }

    /// Builds entries until they are sure to fill the page. The result's own bytes are unknown
    /// here, so the last few may have to go again.
    fn gather<T: Serialize>(
        &self,
        mut matches: Peekable<impl Iterator<Item = M>>,
        mut build: impl FnMut(&M) -> T,
    ) -> Result<(Vec<Entry<M>>, Rest), ToolError> {
        let Pager {
            start,
            limit,
            budget,
            deadline,
            ..
        } = &self.pager;
        let limit = if start.inner > 0 {
            1
        } else {
            limit.unwrap_or(usize::MAX)
        };
        let mut entries = Vec::new();
        let mut size = 0;
        while let Some(source) = matches.next() {
            let json = to_raw_value(&build(&source))?.into();
            let entry = Entry { source, json };
            size += entry.size() + 1;
            entries.push(entry);
            if matches.peek().is_none() {
                break;
            }
            if entries.len() >= limit || size > *budget {
                return Ok((entries, Rest::Items));
            }
            // A source that itself stopped at the deadline still gets what it found onto the page.
            if self.unfinished.is_none() && Instant::now() >= *deadline {
                return Ok((entries, Rest::ItemsAfterDeadline));
            }
        }
        Ok((entries, Rest::Nothing))
    }

    fn split_only_entry(
        &self,
        entries: &mut [Entry<M>],
        rest: Rest,
        render: impl Render<M>,
    ) -> ToolResult {
        let Pager { start, budget, .. } = &self.pager;
        let after = self.mark_after(entries);
        let within_item = |inner| Ending {
            next_cursor: Some(self.pager.seal.close(&Position {
                inner,
                skip: start.skip,
                after: after.clone(),
            })),
            partial: false,
        };
        let item = std::mem::replace(&mut entries[0].json, to_raw_value(&0)?.into());
        // An item has fewer elements than bytes, so no cursor within it is longer than this one.
        let around_part = render(entries, within_item(item.get().len()))?;
        let around_last_part = render(entries, self.ending(entries, rest))?;
        let room = budget.saturating_sub(around_part.size().max(around_last_part.size()));
        let Some(part) = split::part(&item, start.inner, room, *budget) else {
            entries[0].json = item;
            return Err(self.no_room(&render(entries, self.ending(entries, rest))?));
        };
        entries[0].json = to_raw_value(&part.json)?.into();
        render(
            entries,
            part.next
                .map_or_else(|| self.ending(entries, rest), within_item),
        )
    }

    /// What a cursor that counts items holds beside the count.
    fn mark_after(&self, entries: &[Entry<M>]) -> Option<Value> {
        let Some(Digest { before, add }) = &self.digest else {
            return self.pager.start.after.clone();
        };
        Some(entries.iter().map(Entry::source).fold(*before, add).into())
    }

    /// The ending of a page that holds all, or the last part, of each of `entries`.
    fn ending(&self, entries: &[Entry<M>], rest: Rest) -> Ending {
        let start = &self.pager.start;
        let after_key = |key| Position {
            after: Some(key),
            skip: 0,
            inner: 0,
        };
        let after_entries = || match (&self.key_of, entries.last()) {
            (_, None) => start.clone(),
            (Some(key_of), Some(last)) => after_key(key_of(&last.source)),
            (None, Some(_)) => Position {
                after: self.mark_after(entries),
                skip: start.skip + entries.len(),
                inner: 0,
            },
        };
        let next = match (rest, &self.unfinished) {
            (Rest::Nothing, None) => None,
            (Rest::Nothing, Some(Some(reached))) => Some(after_key(reached.clone())),
            _ => Some(after_entries()),
        };
        Ending {
            next_cursor: next.map(|position| self.pager.seal.close(&position)),
            partial: rest == Rest::ItemsAfterDeadline || self.unfinished.is_some(),
        }
    }

    fn no_room(&self, reply: &Reply) -> ToolError {
        ToolError::too_large(
            reply.size(),
            self.pager.budget,
            "no part of it fits, so raise that limit",
        )
    }
}

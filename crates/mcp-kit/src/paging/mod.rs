//! Lists that are cut into pages by `limit` and by the size budget.
//!
//! A tool gets a [`Pager`] from its call, hands it a lazy sequence, and ends with
//! [`Listing::object`] or [`Listing::array`]. `fill` chooses what goes on the page, `split` divides
//! an item that is too large for any page, and `abridge` is the last resort.

pub(crate) mod abridge;
mod cursor;
mod fill;
mod listing;
mod split;

use std::hash::Hash;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use tokio::time::Instant;

use cursor::{Position, Seal};
pub(crate) use cursor::{hash, query_hash};
use fill::Digest;
pub use listing::Listing;

use crate::ToolError;

/// The `limit` and `cursor` arguments; add them to a tool's with `#[serde(flatten)]`.
///
/// A tool whose `limit` has a maximum or a default declares both itself, and builds this from them.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
pub struct Paging {
    /// Most items.
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// Where a page starts and how much it may hold.
#[derive(Debug)]
pub struct Pager {
    start: Position,
    limit: Option<usize>,
    seal: Seal,
    budget: usize,
    deadline: Instant,
}

impl Pager {
    pub(crate) fn new(
        paging: &Paging,
        query: impl Hash,
        budget: usize,
        deadline: Instant,
    ) -> Result<Self, ToolError> {
        // The budget decides how an oversized item is split, and so what a position in it means.
        let seal = Seal::new((query, budget));
        Ok(Self {
            start: match &paging.cursor {
                Some(cursor) => seal.open(cursor)?,
                None => Position::default(),
            },
            limit: paging.limit,
            seal,
            budget,
            deadline,
        })
    }

    /// Ends the page at this size, unless the caller gave a `limit`.
    pub fn by_default_within(mut self, bytes: usize) -> Self {
        if self.limit.is_none() {
            self.budget = self.budget.min(bytes);
        }
        self
    }

    /// How many items from the start of the list are enough to fill the page and to show that more
    /// follow, if none takes fewer bytes than `shortest`.
    pub fn reach(&self, shortest: usize) -> usize {
        let fitting = self.budget / shortest + 1;
        let on_page = self.limit.unwrap_or(fitting).min(fitting);
        self.start.skip.saturating_add(on_page + 1)
    }

    /// For a [keyed](Listing::keyed_by) list: the key that the sequence must start after, or
    /// `None` on the first page.
    pub fn after<K: DeserializeOwned>(&self) -> Result<Option<K>, ToolError> {
        let key = self.start.after.as_ref().map(K::deserialize);
        key.transpose().map_err(|_| cursor::refusal())
    }

    /// The list to take the page from, in a fixed order.
    ///
    /// `matches` should yield cheap handles, such as references or indexes. Those of earlier pages
    /// are skipped with `nth`, and only those of this page are built into items.
    pub fn of<'a, I: IntoIterator>(self, matches: I) -> Listing<'a, I::IntoIter> {
        Listing::new(self, matches.into_iter())
    }

    /// As [`Pager::of`], for a list that may change between pages and has no lasting key.
    ///
    /// A cursor holds a digest of the `identity` of each item before it. If those are no longer
    /// the same, the list starts again and an [`object`](Listing::object) says so.
    pub fn of_changing<'a, I: IntoIterator, H: Hash>(
        mut self,
        matches: I,
        identity: impl Fn(&I::Item) -> H + 'a,
    ) -> Listing<'a, impl Iterator<Item = I::Item>> {
        let digest_of = move |digest, item: &I::Item| cursor::hash((digest, identity(item)));
        let mut matches = matches.into_iter();
        // An item that was returned in part counts too.
        let begun = self
            .start
            .skip
            .saturating_add(usize::from(self.start.inner > 0));
        let earlier: Vec<_> = matches.by_ref().take(begun).collect();
        let (whole, part) = earlier.split_at(self.start.skip.min(earlier.len()));
        let before = whole.iter().fold(0, &digest_of);
        let now = part.iter().fold(before, &digest_of);
        let is_restarted = begun > 0 && self.start.after != Some(now.into());
        if is_restarted {
            self.start = Position::default();
        }
        let digest = Digest {
            before: if is_restarted { 0 } else { before },
            add: Box::new(digest_of),
        };
        Listing::new(self, earlier.into_iter().chain(matches)).with_digest(digest, is_restarted)
    }
}

/// An item on the page. It serializes as the JSON that was built for it, cut if it had to be.
#[derive(Clone, Debug)]
pub struct Entry<M> {
    source: M,
    json: Arc<RawValue>,
}

impl<M> Entry<M> {
    /// The element of the sequence that it was built from.
    pub fn source(&self) -> &M {
        &self.source
    }

    fn size(&self) -> usize {
        self.json.get().len()
    }
}

impl<M> Serialize for Entry<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

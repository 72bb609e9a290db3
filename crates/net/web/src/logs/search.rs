//! One page of a log, newest first.

use std::ops::ControlFlow;
use std::time::Duration;

use jiff::Timestamp;
use maud::Markup;
use net_model::{Event, Log, LogLine};
use net_store::{EventKey, EventQuery, LogKey, LogScan, Store, StoreError};
use tokio::time::Instant;

use super::filter::{Filter, admits};

const ROWS: usize = 50;
/// A line can be 64 KiB.
const MOST_TEXT_BYTES: usize = 256 << 10;
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub(super) struct Found {
    pub(super) rows: Vec<Markup>,
    /// The `before` of the next page.
    pub(super) older: Option<String>,
    /// The search gave up there, so older matches may or may not exist.
    pub(super) reached: Option<Timestamp>,
}

pub(super) async fn events(
    store: &Store,
    filter: Filter,
    before: Option<EventKey>,
    row: impl Fn(&Event) -> Markup,
) -> Result<Found, StoreError> {
    let Filter {
        since,
        until,
        level,
        node,
        devices,
        site: _,
        kind,
        text,
    } = filter;
    let query = EventQuery {
        since,
        until,
        node,
        devices,
        kind,
        level,
        text,
        before,
        limit: ROWS,
        ..EventQuery::default()
    };
    let page = store.events(&query).await?;
    Ok(Found {
        rows: page.events.iter().map(|(_, event)| row(event)).collect(),
        older: page.next.map(|key| key.to_string()),
        reached: page.next.filter(|_| page.out_of_budget).map(EventKey::time),
    })
}

pub(super) async fn lines(
    store: &Store,
    log: Log,
    filter: Filter,
    before: Option<LogKey>,
    row: impl Fn(&LogLine<'_>) -> Markup,
) -> Result<Found, StoreError> {
    let scan = LogScan {
        log,
        site: filter.site.as_deref(),
        since: filter.since,
        until: filter.until,
        before,
        deadline: Instant::now() + SEARCH_TIME,
    };
    let (mut rows, mut bytes, mut last, mut has_more) = (Vec::new(), 0, None, false);
    let is_from = |line: &LogLine<'_>| {
        filter.devices.sent(line)
            || match &filter.node {
                Some(node) => node.is_match(line.host) || node.is_match(&line.sender.to_string()),
                None => filter.devices.is_empty(),
            }
    };
    let visit = |key: LogKey, line: &LogLine<'_>| {
        let matches = admits(&filter.level, line.priority.level())
            && admits(&filter.kind, line.tag)
            && admits(&filter.text, line.text)
            && is_from(line);
        if !matches {
            return ControlFlow::Continue(());
        }
        if rows.len() == ROWS || bytes > MOST_TEXT_BYTES {
            has_more = true;
            return ControlFlow::Break(());
        }
        rows.push(row(line));
        (bytes, last) = (bytes + line.text.len(), Some(key));
        ControlFlow::Continue(())
    };
    let stopped_at = store.scan(scan, visit).await?;
    Ok(Found {
        rows,
        older: last
            .filter(|_| has_more)
            .or(stopped_at)
            .map(|key| key.to_string()),
        reached: stopped_at.map(LogKey::time),
    })
}

//! Keeps a wrong clock from deleting or misdating what is stored.
//!
//! The monitor tells the store the time, several times a second. `timeline` draws the conclusions,
//! and `correct` moves the rows. A store that is never told trusts each `now` that it is given.

mod correct;
mod infer;
mod timeline;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use net_model::Event;

use self::correct::{Rows, last_ids};
pub use self::timeline::Correction;
use self::timeline::{LEAST_STEP, Span, Timeline, add};
use crate::sql::{Dialect, Pools, Row, Transaction, args};
use crate::{EventSelection, Fault, Store, StoreError};

/// What a new reading of the clock has shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClockChange {
    /// `None` at the first reading, since a pause cannot be told from a step.
    pub step: Option<SignedDuration>,
    pub correction: Option<Correction>,
}

pub(crate) struct Clock {
    monitor: String,
    site: String,
    timeline: Timeline,
    noted: Option<Instant>,
    /// The place of the first span that differs from its row.
    unsaved: usize,
    endings: VecDeque<Ending>,
}

/// The work on the store that follows from the end of a span.
#[derive(Clone)]
struct Ending {
    place: usize,
    /// The start of the next span, by the clock and by the timer.
    next: (Timestamp, Instant),
    /// The correction, with the place of the first wrong span, and whether no other span has their times.
    correction: Option<(usize, Correction, bool)>,
}

impl Clock {
    fn note(&mut self, now: Timestamp, timer: Instant) -> Option<ClockChange> {
        let (spans, mut change) = (&mut self.timeline.0, ClockChange::default());
        if let (Some(noted), Some(span)) = (self.noted.replace(timer), spans.last_mut()) {
            let expected = add(span.ends, (timer - noted).try_into().unwrap_or_default());
            let step = now.duration_since(expected);
            if step.abs() < LEAST_STEP {
                span.ends = now.max(span.starts);
                return None;
            }
            (span.ends, change.step) = (expected, Some(step));
        }
        let number = spans.last().map_or(1, |span| span.number + 1);
        if let Some(place) = spans.len().checked_sub(1) {
            let found = self.timeline.find_wrong(now, change.step.is_some());
            let correction = found.map(|(first, correction)| {
                let (from, to) = (*correction.wrong.start(), *correction.wrong.end());
                let is_apart =
                    |span: &Span| span.is_origin() || span.ends < from || to < span.starts;
                let are_apart = self.timeline.0[..first].iter().all(is_apart);
                self.timeline.correct(first, correction.by);
                change.correction = Some(correction.clone());
                (first, correction, are_apart)
            });
            let first_changed = correction.as_ref().map_or(place, |(first, ..)| *first);
            self.unsaved = self.unsaved.min(first_changed);
            self.endings.push_back(Ending {
                place,
                next: (now, timer),
                correction,
            });
        }
        let span = Span {
            number,
            starts: now,
            ends: now,
            last_ids: [0; 3],
        };
        if self.timeline.0.is_empty() {
            self.timeline.0.push(Span { number: 0, ..span });
        }
        self.timeline.0.push(span);
        Some(change)
    }
}

impl Store {
    /// Loads what this monitor has seen of its clock. It only reads.
    pub async fn load_clock(&self, monitor: &str, site: &str) -> Result<(), StoreError> {
        // An SQLite store has one monitor, wherever it is moved.
        let monitor = if self.is_shared() { monitor } else { "" };
        let spans = self.read(async |it| load(it, monitor).await).await?;
        // Inferred spans have no rows yet.
        let last_noted = spans.iter().rposition(|span| span.number > 0);
        *self.writer().clock.lock() = Some(Clock {
            monitor: monitor.to_owned(),
            site: site.to_owned(),
            unsaved: last_noted.unwrap_or_default(),
            timeline: Timeline(spans),
            noted: None,
            endings: VecDeque::new(),
        });
        Ok(())
    }

    /// Takes a reading of the clock and of the timer. After a change, [`Store::save_clock`] is due at once.
    pub fn note_time(&self, now: Timestamp, timer: Instant) -> Option<ClockChange> {
        self.writer().clock.lock().as_mut()?.note(now, timer)
    }

    /// What is dated before this time has reached `age`, even if `now` is wrong.
    pub fn expired_before(&self, now: Timestamp, age: SignedDuration) -> Timestamp {
        match &*self.writer().clock.lock() {
            Some(clock) => clock.timeline.expired_before(now, age),
            None => add(now, -age),
        }
    }

    /// No time that is later can be right, even if `now` is wrong.
    pub fn latest_time(&self, now: Timestamp) -> Timestamp {
        let clock = self.writer().clock.lock();
        let spans = clock.iter().flat_map(|clock| &clock.timeline.0);
        spans.map(|span| span.ends).fold(now, Timestamp::max)
    }

    /// The newest of them, newest first. If the clock was set back into the window, the events from
    /// before that are given as the present clock would have dated them, so their order holds.
    pub async fn select_events(
        &self,
        selection: &EventSelection<'_>,
    ) -> Result<Vec<Event>, StoreError> {
        let mut events = self.select_keyed(selection).await?;
        let set_back = self.writer().clock.lock().as_ref().and_then(|clock| {
            let (span, step) = clock.timeline.set_back_within(&selection.window)?;
            Some((clock.site.clone(), span.last_ids[0], step))
        });
        if let Some((site, last, step)) = set_back {
            let is_earlier = |(id, event): &(i64, Event)| *id <= last && event.site == site;
            events.retain(|keyed| !is_earlier(keyed));
            let (since, until) = selection.window.clone().into_inner();
            let as_stored = EventSelection {
                window: add(since, -step)..=add(until, -step),
                ..selection.clone()
            };
            let earlier = self.select_keyed(&as_stored).await?.into_iter();
            events.extend(earlier.filter(is_earlier).map(|(id, mut event)| {
                event.time = add(event.time, step);
                (id, event)
            }));
            events.sort_by_key(|(id, event)| Reverse((event.time, *id)));
            events.truncate(selection.limit);
        }
        Ok(events.into_iter().map(|(_, event)| event).collect())
    }

    /// The time on the server of a shared store, if this handle watches its own clock.
    pub(crate) async fn server_time(&self) -> Result<Option<Timestamp>, Fault> {
        if !self.is_shared() || self.writer().clock.lock().is_none() {
            return Ok(None);
        }
        let sql = format!("SELECT {}", Dialect::Postgres.now());
        Ok(self.writer().pools.select(&sql, &[], Row::get).await?.pop())
    }

    /// Stores the spans, and moves the rows that a wrong clock has dated. What fails is done by the next call.
    pub async fn save_clock(&self) -> Result<(), StoreError> {
        self.commit(Vec::new()).await?;
        let outcome = Box::pin(self.save_spans()).await;
        self.writer().note_write(outcome.as_ref().err());
        outcome.map_err(|fault| self.error(fault))
    }

    async fn save_spans(&self) -> Result<(), Fault> {
        let (pools, clock) = (&self.writer().pools, &self.writer().clock);
        loop {
            let (monitor, site, ending, mut spans, unsaved) = match &*clock.lock() {
                Some(clock) => (
                    clock.monitor.clone(),
                    clock.site.clone(),
                    clock.endings.front().cloned(),
                    clock.timeline.0.clone(),
                    clock.unsaved,
                ),
                None => return Ok(()),
            };
            let rows = Rows {
                monitor: &monitor,
                site: &site,
            };
            let mut transaction = match &ending {
                Some(ending) => end_span(pools, rows, ending, &mut spans).await?,
                None => pools.write().await?,
            };
            put(&mut transaction, rows, &spans[unsaved..]).await?;
            if let Some(span) = spans.last() {
                crate::marks::pull_back(&mut transaction, &site, span.ends).await?;
            }
            transaction.commit().await?;

            let mut clock = clock.lock();
            let Some(clock) = clock.as_mut() else {
                return Ok(());
            };
            if let Some(Ending { place, .. }) = ending {
                clock.timeline.0[place].last_ids = spans[place].last_ids;
                clock.endings.pop_front();
            }
            if clock.endings.is_empty() {
                clock.unsaved = clock.timeline.0.len().saturating_sub(1);
                return Ok(());
            }
        }
    }
}

/// Leaves its last transaction open, so that the rows move together with their spans.
async fn end_span(
    pools: &Pools,
    rows: Rows<'_>,
    ending: &Ending,
    spans: &mut [Span],
) -> Result<Transaction, Fault> {
    let (starts, timer) = ending.next;
    if let Some((_, correction, true)) = &ending.correction {
        rows.move_samples(pools, correction, starts).await?;
    }
    let mut transaction = pools.write().await?;
    let ends = add(starts, timer.elapsed().try_into().unwrap_or_default());
    let last = last_ids(&mut transaction, rows.site, starts..=ends).await?;
    spans[ending.place].last_ids = last;
    if let Some((first, correction, _)) = &ending.correction {
        let ids = [spans[first - 1].last_ids, last];
        rows.move_others(&mut transaction, correction, ids, starts)
            .await?;
    }
    Ok(transaction)
}

async fn load(transaction: &mut Transaction, monitor: &str) -> Result<Vec<Span>, Fault> {
    let read = |row: &mut Row| {
        Ok(Span {
            number: row.get()?,
            starts: row.get()?,
            ends: row.get()?,
            last_ids: [row.get()?, row.get()?, row.get()?],
        })
    };
    let sql = "SELECT number, starts, ends, last_event, last_syslog, last_trap FROM clock_spans
               WHERE monitor = $1 ORDER BY number";
    let spans = transaction.query(sql, &args![monitor], read).await?;
    if spans.is_empty() {
        return infer::spans(transaction).await;
    }
    Ok(spans)
}

async fn put(transaction: &mut Transaction, rows: Rows<'_>, spans: &[Span]) -> Result<(), Fault> {
    let values = spans.iter().map(|span| {
        let ([event, syslog, trap], Rows { monitor, site }) = (span.last_ids, rows);
        let (number, starts, ends) = (span.number, span.starts, span.ends);
        args![monitor, number, site, starts, ends, event, syslog, trap]
    });
    let sql = "INSERT INTO clock_spans (monitor, number, site, starts, ends, last_event, last_syslog, last_trap)
               VALUES {rows} ON CONFLICT (monitor, number) DO UPDATE
               SET starts = excluded.starts, ends = excluded.ends, last_event = excluded.last_event,
                   last_syslog = excluded.last_syslog, last_trap = excluded.last_trap";
    transaction.execute_bulk(sql, values).await
}

/// Nothing that is kept was written in these spans.
pub(crate) async fn forget_spans(pools: &Pools, before: Timestamp) -> Result<(), Fault> {
    let sql = "DELETE FROM clock_spans WHERE ends < $1";
    pools.execute(sql, &args![before]).await.map(drop)
}

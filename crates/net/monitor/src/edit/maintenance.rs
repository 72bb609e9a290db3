use std::ops::Range;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_model::when::Plan;
use net_model::{Device, Invalid, Maintenance, Polling};
use net_store::Change;
use net_text::{Text, catalogue};

use super::Editor;
use crate::Error;

/// A device may have this many running and planned windows.
const MOST_PLANNED: usize = 50;
const MOST_PAST: usize = 1000;
const FURTHEST: SignedDuration = SignedDuration::from_hours(10 * 366 * 24);

impl Editor {
    /// Adds a window, or ends running and planned ones: all, or those that the plan's start, the
    /// `polling` and the windows' `ids` choose.
    pub async fn set_maintenance(
        &self,
        caller: &Text,
        node: &str,
        polling: Option<&str>,
        plan: Plan,
        ids: &[&str],
    ) -> Result<Arc<Device>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let node = self.inventory.device(node)?;
        let series = polling.map(|given| self.inventory.series_of(&node, given));
        // The reading of a network is no polling, and stands for all of the device.
        let polling = series.transpose()?.and_then(|it| it.polling);
        let (polling, now) = (polling.as_deref(), self.clock.now());
        let (mut windows, text) = match plan {
            Plan::Period(_) if !ids.is_empty() => {
                let problem = catalogue::window_only_ends();
                return Err(Invalid::new("window", problem).into());
            }
            Plan::Period(period) => self.with_window(&node, polling, period, now)?,
            Plan::End { start } => self.without_windows(&node, polling, start, ids, now)?,
        };
        let planned = count_planned(&windows, now);
        let mut excess = (windows.len() - planned).saturating_sub(MOST_PAST);
        windows.retain(|window| {
            let goes = excess > 0 && window.until <= now;
            excess -= usize::from(goes);
            !goes
        });
        let event = self.audit(caller, Some(&node), text);
        let change = Change::PutMaintenance(node.id, windows.clone());
        self.commit(vec![change], event).await?;
        self.inventory.lock().maintenance.insert(node.id, windows);
        Ok(node)
    }

    /// The node's windows after an addition, and its event's text.
    fn with_window(
        &self,
        node: &Device,
        polling: Option<&Polling>,
        period: Range<Timestamp>,
        now: Timestamp,
    ) -> Result<(Vec<Maintenance>, Text), Invalid> {
        let (from, until) = (period.start.max(now), period.end);
        if until <= from || until > now + FURTHEST {
            let problem = catalogue::give_later_time();
            return Err(Invalid::new("until", problem));
        }
        let window = Maintenance {
            device: node.id,
            polling: polling.map(|polling| polling.id),
            from,
            until,
        };
        let mut old = self.inventory.maintenance(node.id);
        // A script that keeps putting off the end of its work must not run into the limit.
        if count_planned(&old, now) >= MOST_PLANNED {
            old = Maintenance::ended(&old, now, |old| window.covers(old, now));
        }
        let windows = window.added_to(&old, now);
        if count_planned(&windows, now) > MOST_PLANNED {
            let problem = catalogue::too_many_windows(&node.name, MOST_PLANNED);
            return Err(Invalid::new("until", problem));
        }
        let text = catalogue::maintenance_set(describe(polling, &window));
        Ok((windows, text))
    }

    /// The node's windows after an ending, and its event's text.
    fn without_windows(
        &self,
        node: &Device,
        polling: Option<&Polling>,
        start: Option<Timestamp>,
        ids: &[&str],
        now: Timestamp,
    ) -> Result<(Vec<Maintenance>, Text), Invalid> {
        let old = self.inventory.maintenance(node.id);
        let open = || old.iter().filter(|it| it.until > now);
        let chosen = Vec::from_iter(open().filter(|it| {
            polling.is_none_or(|polling| it.polling == Some(polling.id))
                && start.is_none_or(|start| start.as_second() == it.from.as_second())
                && (ids.is_empty() || ids.contains(&it.id().as_str()))
        }));
        let series = self.inventory.series_by_rank(node);
        let describe = |window: &Maintenance| {
            let mut pollings = series.iter().filter_map(|it| it.polling.as_deref());
            describe(pollings.find(|it| Some(it.id) == window.polling), window)
        };
        let text = match (&chosen[..], start, ids) {
            (_, None, []) | ([_, _, ..], _, [_, ..]) => scope(polling),
            ([only], ..) => describe(only),
            _ => {
                let list = Vec::from_iter(
                    open().map(|it| catalogue::window_with_id(it.id(), describe(it))),
                );
                let problem = if list.is_empty() {
                    catalogue::no_open_window(&node.name)
                } else {
                    catalogue::give_open_window(Text::list(list))
                };
                return Err(Invalid::new("window", problem));
            }
        };
        let windows = Maintenance::ended(&old, now, |it| chosen.contains(&it));
        Ok((windows, catalogue::maintenance_ended(text)))
    }
}

/// The running windows count too.
fn count_planned(windows: &[Maintenance], now: Timestamp) -> usize {
    windows.iter().filter(|window| window.until > now).count()
}

fn scope(polling: Option<&Polling>) -> Text {
    polling.map_or_else(catalogue::the_node, |polling| {
        catalogue::the_polling(&polling.name)
    })
}

fn describe(polling: Option<&Polling>, Maintenance { from, until, .. }: &Maintenance) -> Text {
    catalogue::window(
        scope(polling),
        format_args!("{from:.0}"),
        format_args!("{until:.0}"),
    )
}

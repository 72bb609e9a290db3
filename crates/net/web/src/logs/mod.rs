//! The pages of the three logs: events, syslog and traps.

mod filter;
mod form;
mod rows;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use jiff::{Timestamp, Zoned};
use maud::{Markup, html};
use net_model::{Device, EventKind, Invalid, Log};
use net_query::{Error, LogPage, LogPaging};

use tokio::time::Instant;

use self::filter::{FAILURES, Form};
pub(crate) use self::rows::{event_kind, level};
use crate::Web;
use crate::components::{address, time};
use crate::frame::Section;
use crate::page::Page;

const ROWS: usize = 50;
const MOST_TEXT_BYTES: usize = 256 << 10;
const SEARCH_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tab {
    Events,
    Received(Log),
}

impl Tab {
    pub(crate) const ALL: [Tab; 3] = [
        Tab::Events,
        Tab::Received(Log::Syslog),
        Tab::Received(Log::Traps),
    ];

    fn path(self) -> &'static str {
        match self {
            Tab::Events => "/logs/events",
            Tab::Received(Log::Syslog) => "/logs/syslog",
            Tab::Received(Log::Traps) => "/logs/traps",
        }
    }

    pub(crate) fn name(self, page: &Page) -> &'static str {
        match self {
            Tab::Events => page.t("Events", "イベント"),
            Tab::Received(Log::Syslog) => "Syslog",
            Tab::Received(Log::Traps) => page.t("Traps", "トラップ"),
        }
    }

    /// The address of this log with the rows of that device alone.
    pub(crate) fn address_for(self, device: &Device) -> String {
        address(self.path(), &[("device", &device.id.to_string())])
    }

    fn levels(self) -> &'static [&'static str] {
        match self {
            Tab::Events => &[
                FAILURES, "high", "low", "warn", "repair", "normal", "unknown", "info",
            ],
            Tab::Received(Log::Syslog) => &[FAILURES, "high", "low", "warn", "info", "debug"],
            Tab::Received(Log::Traps) => &[],
        }
    }
}

pub(crate) fn routes() -> Router<Arc<Web>> {
    let start = Router::new().route("/logs", get(async || Redirect::to(Tab::Events.path())));
    Tab::ALL.into_iter().fold(start, |router, tab| {
        router.route(tab.path(), get(move |page: Page| show(page, tab)))
    })
}

async fn show(page: Page, tab: Tab) -> Response {
    let form = match Query::<Form>::try_from_uri(&page.uri) {
        Ok(Query(form)) => form,
        Err(rejection) => return page.malformed(rejection.status(), rejection.body_text()),
    };
    let (status, invalid, listing) = match find(&page, tab, &form).await {
        Ok(found) => (StatusCode::OK, None, listing(&page, tab, &form, &found)),
        Err(Error::Invalid(invalid)) => {
            let notice = refusal(&page, tab, &invalid);
            (StatusCode::BAD_REQUEST, Some(invalid.argument), notice)
        }
        Err(error) => return page.failure(&error),
    };
    let content = html! {
        h1 { (page.t("Logs", "ログ")) }
        nav.tabs {
            @for other in Tab::ALL {
                a href=(other.path()) aria-current=[(other == tab).then_some("page")] { (other.name(&page)) }
            }
        }
        (switched_off(&page, tab))
        (form::show(&page, tab, &form, invalid))
        (listing)
    };
    (status, page.frame(Section::Logs, tab.name(&page), content)).into_response()
}

/// One page of a log, newest first.
struct Found {
    rows: Vec<Markup>,
    /// The `before` of the next page.
    older: Option<String>,
    /// The search gave up there, so older matches may or may not exist.
    reached: Option<Timestamp>,
}

impl Found {
    fn of<R>(mut page: LogPage<R>, row: impl Fn(R) -> Markup) -> Found {
        let (mut older, reached) = page.stopped_at.unzip();
        if page.is_overfull {
            page.rows.pop();
            older = page.rows.last().map(|(key, _)| key.clone());
        }
        let rows = page.rows.into_iter().map(|(_, it)| row(it)).collect();
        Found {
            rows,
            older,
            reached,
        }
    }
}

async fn find(page: &Page, tab: Tab, form: &Form) -> Result<Found, Error> {
    let query = &page.web.query;
    let kinds = (tab == Tab::Events).then_some(EventKind::WORDS);
    let mut filter = form.filter(tab.levels(), kinds, &Zoned::now())?;
    filter.language = page.language;
    if !form.device.is_empty() {
        filter.device = Some(query.device(&form.device)?);
    }
    let paging = LogPaging {
        before: Some(form.before.clone()).filter(|key| !key.is_empty()),
        rows: ROWS,
        bytes: MOST_TEXT_BYTES,
        deadline: Instant::now() + SEARCH_TIME,
    };
    Ok(match tab {
        Tab::Events => Found::of(query.events(filter, &paging).await?, |it| {
            rows::event(page, &it)
        }),
        Tab::Received(log) => {
            let lines = query.lines(log, &filter, &paging, |line| rows::line(page, log, line));
            Found::of(lines.await?, |row| row)
        }
    })
}

fn refusal(page: &Page, tab: Tab, invalid: &Invalid) -> Markup {
    html! {
        p #refusal .notice.bad role="alert" {
            strong { (page.t("Nothing was searched. ", "検索していません。")) }
            (form::label(page, tab, invalid.argument)) ": " (page.phrase(&invalid.problem))
        }
    }
}

fn switched_off(page: &Page, tab: Tab) -> Markup {
    let flag = match tab {
        Tab::Received(log) if page.web.query.is_receiving(log) => None,
        Tab::Received(Log::Syslog) => Some("--syslog 0.0.0.0:514"),
        Tab::Received(Log::Traps) => Some("--trap 0.0.0.0:162"),
        Tab::Events => None,
    };
    html! {
        @if let Some(flag) = flag {
            p.notice {
                (page.t("This receiver is off. To switch it on, start the monitor with ", "受信は無効です。有効にするには、モニターを "))
                code { (flag) }
                (page.t(".", " を付けて起動してください。"))
            }
        }
    }
}

fn listing(page: &Page, tab: Tab, form: &Form, found: &Found) -> Markup {
    let is_newest = form.before.is_empty();
    // A search can take seconds, which is too much to repeat unasked.
    let live = (is_newest && !form.is_filtered()).then_some(3);
    html! {
        section #log .card.flush data-live=[live] {
            @if live.is_none() {
                header #searched .muted { small {
                    (page.t("Searched at ", "検索日時: ")) (time(Timestamp::now()))
                    (page.t(". Reload for newer rows.", "。新しいログは再読み込みで表示されます。"))
                } }
            }
            @if !found.rows.is_empty() {
                table.log {
                    thead { tr {
                        th { (page.t("Time", "日時")) }
                        @if !tab.levels().is_empty() { th { (form::label(page, tab, "level")) } }
                        @for field in ["node", "type", "text"] { th { (form::label(page, tab, field)) } }
                    } }
                    tbody { @for row in &found.rows { (row) } }
                }
            } @else if form.is_filtered() || !is_newest {
                p.empty { (page.t("Nothing matches.", "該当するログはありません。")) }
            } @else {
                p.empty { (page.t("Nothing has been logged yet.", "ログはまだありません。")) }
            }
            @if !is_newest || found.older.is_some() {
                footer.row.spread {
                    @if is_newest { span {} } @else {
                        a.button href=(form.address(tab.path(), "")) { (page.t("← Newest", "← 最新")) }
                    }
                    @if let Some(reached) = found.reached {
                        span.muted { (page.t("Searched back to ", "検索済みの最も古い日時: ")) (time(reached)) }
                    }
                    @if let Some(before) = &found.older {
                        a.button rel="next" href=(form.address(tab.path(), before)) { (page.t("Older →", "さらに古いログ →")) }
                    }
                }
            }
        }
    }
}

//! `/report`: the choice of a period and a tag, the report, and its downloads.

use std::str::FromStr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::{Markup, html};
use net_model::Invalid;
use net_query::{Error, Report, ReportRequest};
use net_text::catalogue;
use serde::Deserialize;

use super::{ReportFormat, ReportTable, Sheet, document, report_file};
use crate::Web;
use crate::components::address;
use crate::frame::Section;
use crate::page::Page;

const PATH: &str = "/report";

/// The form as it was typed. With a `format`, the answer is a file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Choice {
    since: String,
    until: String,
    tag: String,
    format: String,
    table: String,
}

fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|it| !it.is_empty())
}

fn word<T: FromStr>(field: &'static str, text: &str, words: &[&str]) -> Result<Option<T>, Invalid> {
    let unknown = |_| Invalid::new(field, catalogue::give_one_of(words.join(", ")));
    given(text).map(str::parse).transpose().map_err(unknown)
}

impl Choice {
    fn since(&self) -> &str {
        given(&self.since).unwrap_or(ReportRequest::DEFAULT_SINCE)
    }

    async fn read(
        &self,
        page: &Page,
    ) -> Result<(Report, Option<(ReportFormat, ReportTable)>), Error> {
        let format = word("format", &self.format, ReportFormat::WORDS)?;
        let table = word("table", &self.table, ReportTable::WORDS)?.unwrap_or(ReportTable::Devices);
        let request = ReportRequest {
            since: self.since().to_owned(),
            until: given(&self.until).map(str::to_owned),
            tag: given(&self.tag).map(str::to_owned),
        };
        let explained = match format {
            None | Some(ReportFormat::Html) => super::outages::MOST_ROWS,
            Some(_) => net_query::MOST_EXPLAINED,
        };
        let report = page.web.query.report(request, explained).await?;
        Ok((report, format.map(|it| (it, table))))
    }
}

pub(crate) fn routes() -> Router<Arc<Web>> {
    Router::new().route(PATH, get(show))
}

async fn show(page: Page) -> Response {
    let choice = match Query::<Choice>::try_from_uri(&page.uri) {
        Ok(Query(choice)) => choice,
        Err(rejection) => return page.malformed(rejection.status(), rejection.body_text()),
    };
    let found = match choice.read(&page).await {
        Ok(found) => Ok(found),
        Err(Error::Invalid(invalid)) => Err(invalid),
        Err(error) => return page.failure(&error),
    };
    let answer = move |page: &Page| match &found {
        Ok((report, Some((format, table)))) => download(page, report, *format, *table),
        Ok((report, None)) => {
            let mut sheet = Sheet::new(report, page.language);
            sheet.has_links = true;
            let content = html! { (controls(page, &choice, None)) (document::body(&sheet)) };
            let title = format!("{} · {}", document::title(&sheet), sheet.period());
            page.frame(Section::Report, &title, content).into_response()
        }
        Err(invalid) => {
            let content = controls(page, &choice, Some(invalid));
            let refusal = page.frame(Section::Report, page.t("Report", "レポート"), content);
            (StatusCode::BAD_REQUEST, refusal).into_response()
        }
    };
    page.compute(answer).await
}

fn download(page: &Page, report: &Report, format: ReportFormat, table: ReportTable) -> Response {
    let (kind, suffix) = match format {
        ReportFormat::Html => ("text/html", String::new()),
        ReportFormat::Csv => ("text/csv", format!("-{table}")),
        ReportFormat::Json => ("application/json", String::new()),
    };
    let day = Sheet::new(report, page.language)
        .local(report.window().start)
        .date();
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"network-report-{day}{suffix}.{format}\""),
        ),
    ];
    (headers, report_file(report, format, table, page.language)).into_response()
}

fn controls(page: &Page, choice: &Choice, invalid: Option<&Invalid>) -> Markup {
    let periods = [
        (
            ReportRequest::DEFAULT_SINCE,
            page.t("Last 30 days", "過去 30 日"),
        ),
        (page.t("last week", "先週"), page.t("Last week", "先週")),
        (page.t("this month", "今月"), page.t("This month", "今月")),
        (page.t("last month", "先月"), page.t("Last month", "先月")),
        (page.t("this year", "今年"), page.t("This year", "今年")),
    ];
    let labels = [
        ("since", page.t("Since", "開始")),
        ("until", page.t("Until", "終了")),
        ("tag", page.t("Tag", "タグ")),
    ];
    let is_invalid = |field: &str| {
        invalid
            .is_some_and(|it| it.argument == field)
            .then_some("true")
    };
    let mut tags = Vec::from_iter(
        page.web
            .query
            .inventory()
            .tags()
            .into_iter()
            .map(|it| it.0.to_string()),
    );
    if given(&choice.tag).is_some() && !tags.contains(&choice.tag) {
        tags.push(choice.tag.clone());
    }
    html! {
        section.card.report-controls {
            nav.row aria-label=(page.t("Period", "期間")) {
                @for (since, name) in periods {
                    @let is_current = since == choice.since() && choice.until.is_empty();
                    a.button.small href=(address(PATH, &[("since", since), ("tag", &choice.tag)])) aria-current=[is_current.then_some("true")] { (name) }
                }
            }
            form action=(PATH) {
                @for ((field, label), (value, example)) in labels.iter().zip([(&choice.since, "2026/12/01"), (&choice.until, "2026/12/31")]) {
                    label.field {
                        span { (label) }
                        input name=(field) value=(value) placeholder=(example) aria-invalid=[is_invalid(field)] autocapitalize="off";
                    }
                }
                label.field {
                    span { (labels[2].1) }
                    select name="tag" aria-invalid=[is_invalid("tag")] {
                        option value="" { (page.t("All devices", "すべての機器")) }
                        @for tag in &tags { option value=(tag) selected[*tag == choice.tag] { (tag) } }
                    }
                }
                button.primary { (page.t("Show", "表示")) }
            }
            @match invalid {
                Some(invalid) => p #refusal .notice.bad role="alert" {
                    @let label = labels.iter().find(|it| it.0 == invalid.argument);
                    strong { (label.map_or(invalid.argument, |it| it.1)) ": " } (page.phrase(&invalid.problem))
                },
                None => (downloads(page, choice)),
            }
        }
    }
}

fn downloads(page: &Page, choice: &Choice) -> Markup {
    let file = |format: ReportFormat, table: &str| {
        let query = [
            ("since", choice.since()),
            ("until", &choice.until),
            ("tag", &choice.tag),
            ("format", format.as_str()),
            ("table", table),
        ];
        address(PATH, &query)
    };
    let name = |table: &ReportTable| match table {
        ReportTable::Devices => page.t("Devices", "機器"),
        ReportTable::Services => page.t("Services", "サービス"),
        ReportTable::Outages => page.t("Outages", "障害"),
        ReportTable::Links => page.t("Links", "回線"),
        ReportTable::Forecast => page.t("Forecast", "見込み"),
    };
    html! {
        div #downloads .row {
            span.muted { (page.t("Download:", "ダウンロード:")) }
            a href=(file(ReportFormat::Html, "")) { "HTML" }
            a href=(file(ReportFormat::Json, "")) { "JSON" }
            span.muted { "CSV:" }
            @for table in ReportTable::ALL { a href=(file(ReportFormat::Csv, table.as_str())) { (name(table)) } }
        }
    }
}

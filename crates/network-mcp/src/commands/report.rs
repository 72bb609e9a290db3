//! `report`: from the running monitor, or else from the store.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use net_model::{Invalid, UnknownWord};
use net_monitor::Monitor;
use net_query::{Error, Lookup, Query, ReportRequest};
use net_text::Language;
use net_web::{ReportFormat, ReportTable};
use serde::{Deserialize, Serialize};

use super::status::open_stored;
use super::terminal::{plain_json, print, print_lines};
use crate::cli::StoreFlags;
use crate::relay::Link;

#[derive(Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    order: ReportOrder,
    /// Write this file, in place of any that is there [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    store: StoreFlags,
}

// These flags are also the request that is sent to a holder.
#[derive(Args, Serialize, Deserialize)]
pub(crate) struct ReportOrder {
    /// Such as "last month", 2026-11, 2026/12/01 or -7d
    #[arg(long, value_name = "TIME", default_value = ReportRequest::DEFAULT_SINCE, allow_hyphen_values = true)]
    since: String,
    /// A day is included [default: now, or the end of the week, month or year that --since names]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<String>,
    /// Only the devices with this tag or role
    #[arg(long)]
    tag: Option<String>,
    /// [default: what FILE ends in, or else html]
    #[arg(long, value_parser = word::<ReportFormat>(ReportFormat::WORDS))]
    format: Option<ReportFormat>,
    /// The table that CSV holds [default: devices]
    #[arg(long, value_parser = word::<ReportTable>(ReportTable::WORDS))]
    table: Option<ReportTable>,
    /// The language of HTML and CSV [default: ja in a Japanese locale, or else en]
    #[arg(long, value_parser = PossibleValuesParser::new(["en", "ja"]).map(|it| language_of(&it)))]
    language: Option<Language>,
}

fn word<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = UnknownWord> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}

fn language_of(locale: &str) -> Language {
    match locale.starts_with("ja") {
        true => Language::Japanese,
        false => Language::English,
    }
}

impl ReportOrder {
    pub(crate) async fn run(self, monitor: &Arc<Monitor>) -> Result<String> {
        let request = ReportRequest {
            since: self.since,
            until: self.until,
            tag: self.tag,
        };
        let query = Query::new(Arc::clone(monitor), Lookup::default());
        let report = query
            .report(request, net_query::MOST_EXPLAINED)
            .await
            .map_err(|error| match error {
                Error::Invalid(Invalid { argument, problem }) => {
                    anyhow!("--{argument}: {}", problem.render(Language::English))
                }
                other => other.into(),
            })?;
        let format = self.format.unwrap_or(ReportFormat::Html);
        let table = self.table.unwrap_or(ReportTable::Devices);
        let language = self.language.unwrap_or_default();
        let writing = move || net_web::report_file(&report, format, table, language);
        Ok(tokio::task::spawn_blocking(writing).await?)
    }
}

pub(super) async fn run(flags: Flags) -> Result<()> {
    let Flags {
        mut order,
        output,
        store,
    } = flags;
    let named = output
        .as_ref()
        .and_then(|it| it.extension()?.to_str()?.parse().ok());
    let format = order
        .format
        .or(order.table.map(|_| ReportFormat::Csv))
        .or(named);
    anyhow::ensure!(
        order.table.is_none() || format == Some(ReportFormat::Csv),
        "--table is for --format csv; the other formats hold every table"
    );
    let locales = ["LC_ALL", "LC_MESSAGES", "LANG"]
        .into_iter()
        .flat_map(std::env::var);
    let locale = locales
        .filter(|it| !it.is_empty())
        .map(|it| language_of(&it))
        .next();
    (order.format, order.language) = (format, order.language.or(locale));

    let config = store.config()?;
    let mut text = match Link::new(&config).running().await? {
        Some(holder) => holder.report(order).await?,
        None => {
            let monitor = open_stored(&config).await?;
            let text = order.run(&monitor).await;
            monitor.stop().await;
            text?
        }
    };
    if format == Some(ReportFormat::Json) {
        text = plain_json(&text);
    }
    match output {
        Some(path) => {
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
        }
        None if io::stdout().is_terminal() => print_lines(text.lines()),
        None => print(&text),
    }
}

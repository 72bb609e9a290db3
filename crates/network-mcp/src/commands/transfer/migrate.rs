//! `migrate`.

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use net_store::{Database, Store};
use serde_json::json;

use super::DatabaseFlags;
use crate::commands::terminal::{print_json, print_lines, spinner};

#[derive(Args)]
pub(crate) struct Flags {
    /// An empty database, such as postgres://USER@HOST/NAME
    // Not parsed here: clap would repeat a bad value, with its password.
    #[arg(long, value_name = "URL")]
    to: String,

    #[command(flatten)]
    store: DatabaseFlags,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(flags: Flags) -> Result<()> {
    let config = flags.store.config()?;
    let (from, to) = (
        config.database(),
        flags.to.parse::<Database>().context("--to")?,
    );
    ensure!(
        to.is_postgres(),
        "--to must be a PostgreSQL database; `backup` copies a store to a file"
    );
    ensure!(
        !from.is_postgres(),
        "the store is in PostgreSQL already, at {from}; `backup` and `restore` move that"
    );
    ensure!(
        !from.is_missing(),
        "there is no store at {from}; give --data-dir or --database"
    );
    config.directory.prepare()?;
    let lock = config.directory.monitor_lock();
    let Some(_held) = lock.try_take()? else {
        bail!(
            "{} is using the store, and what it wrote meanwhile would be left behind; stop it first",
            lock.holder()
        );
    };
    // Its monitor may have another data directory, and so another lock.
    ensure!(
        !from.is_in_use().await,
        "another process is using {from}, and what it wrote meanwhile would be left behind; stop it first"
    );

    let progress = spinner("Opening the stores");
    let (source, target) = (Store::open(&from).await?, Store::open(&to).await?);
    let counts = source
        .copy_to(&target, |table, rows| {
            progress.set_message(format!("Copying {table}: {rows} rows"))
        })
        .await;
    source.close().await;
    target.close().await;
    drop(progress);
    let counts = counts.context("nothing was copied")?;

    if flags.json {
        let rows: serde_json::Map<_, _> = counts
            .into_iter()
            .map(|(table, rows)| (table, rows.into()))
            .collect();
        let report = json!({ "from": from.to_string(), "to": to.to_string(), "rows": rows });
        return print_json(&report);
    }
    let mut lines = vec![format!("Copied {from} to {to}. Both have these rows:")];
    lines.extend(
        counts
            .iter()
            .filter(|(_, rows)| *rows > 0)
            .map(|(table, rows)| format!("  {rows:>10}  {table}")),
    );
    lines.push(format!(
        "To use it, set `database` in {}, or give --database. The SQLite file is left in place.",
        config.directory.config().display()
    ));
    print_lines(lines)
}

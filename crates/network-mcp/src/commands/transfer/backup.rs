//! `backup`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use mcp_kit::shutdown_signal;
use net_store::{BackupKind, Database};
use serde_json::json;

use super::new_file::NewFile;
use super::{DatabaseFlags, existing_database};
use crate::commands::terminal::{print_json, print_lines, spinner};

#[derive(Args)]
pub(crate) struct Flags {
    /// A new file, which gets mode 0600
    file: PathBuf,
    #[command(flatten)]
    store: DatabaseFlags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Quotes a text as one word for a shell.
fn quoted(word: impl ToString) -> String {
    let word = word.to_string();
    if word
        .chars()
        .all(|it| it.is_alphanumeric() || "/.-_:".contains(it))
    {
        return word;
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub(super) async fn run(flags: Flags) -> Result<()> {
    let config = flags.store.config()?;
    let database = existing_database(&config).await?;
    let (name, directory) = (flags.file.display(), &config.directory);
    let shutdown = shutdown_signal()?;
    let file = NewFile::begin(&flags.file, true)?;
    let progress = spinner("Copying the store");
    let kind = tokio::select! {
        kind = database.back_up(file.draft()) => kind.with_context(|| format!("cannot write {name}"))?,
        // Returning removes the draft.
        () = shutdown => bail!("interrupted, so there is no {name}"),
    };
    let bytes = file.finish()?;
    drop(progress);

    let command = format!("network-mcp restore {}", quoted(&name));
    let (format, restore) = match kind {
        BackupKind::Sqlite => {
            let mut place = format!("--data-dir {}", quoted(directory));
            if database.url() != Database::sqlite(directory.sqlite()).url() {
                place += &format!(" --database {}", quoted(format!("sqlite:{database}")));
            }
            let steps = format!("stop any `network-mcp serve`, and run `{command} {place}`");
            ("sqlite", steps)
        }
        BackupKind::Postgres => (
            "pg_dump",
            format!("make an empty database, and run `{command} --database URL`"),
        ),
    };
    if flags.json {
        let file = name.to_string();
        let report = json!({ "file": file, "bytes": bytes, "format": format, "restore": restore });
        return print_json(&report);
    }
    print_lines([
        format!("Wrote {name} ({bytes} bytes). It holds the devices' credentials."),
        format!("To restore it, {restore}."),
    ])
}

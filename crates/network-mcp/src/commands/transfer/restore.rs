//! `restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use net_store::{BackupKind, CheckedCopy, Database, FORMAT};
use serde_json::json;

use super::DatabaseFlags;
use crate::commands::serve::take_locks;
use crate::commands::terminal::{print_json, print_lines, spinner};
use crate::data_directory::DataDirectory;
use crate::relay::Link;

#[derive(Args)]
pub(crate) struct Flags {
    /// What `backup` wrote, which is left as it is
    file: PathBuf,
    #[command(flatten)]
    store: DatabaseFlags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(flags: Flags) -> Result<()> {
    let (config, name) = (flags.store.config()?, flags.file.display());
    let kind = BackupKind::of(&flags.file).with_context(|| format!("cannot read {name}"))?;
    let Some(kind) = kind else {
        bail!(
            "{name} is not a backup; give what `network-mcp backup` wrote, or `import` an export"
        );
    };
    let target = match config.wanted.database {
        Some(_) => None,
        None => Link::new(&config).database().await?,
    };
    let target = target.unwrap_or_else(|| config.database());

    let progress = spinner("Checking and restoring the backup");
    let (format, kept) = match kind {
        BackupKind::Postgres if target.is_postgres() => {
            (target.restore_archive(&flags.file).await?, None)
        }
        BackupKind::Postgres => bail!(
            "{name} is a backup of PostgreSQL, and the store at {target} is not; give --database with an empty PostgreSQL database"
        ),
        BackupKind::Sqlite => restore_sqlite(&flags.file, &target, &config.directory).await?,
    };
    drop(progress);

    let kept = kept.map(|path| path.display().to_string());
    if flags.json {
        let (file, database) = (name.to_string(), target.to_string());
        return print_json(
            &json!({ "file": file, "database": database, "from_format": format, "kept": kept }),
        );
    }
    let mut lines = vec![format!("Restored {name} to {target}.")];
    lines.extend(
        (format < FORMAT).then(|| format!("It was upgraded from format {format} to {FORMAT}.")),
    );
    lines.extend(kept.map(|kept| format!("The store that was there is kept as {kept}.")));
    print_lines(lines)
}

/// Returns the backup's format, and where the replaced store is kept.
async fn restore_sqlite(
    file: &Path,
    target: &Database,
    directory: &DataDirectory,
) -> Result<(usize, Option<PathBuf>)> {
    directory.prepare()?;
    let mut scratch = directory.path().to_owned();
    if let Some(path) = target.path() {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        ensure!(
            file.canonicalize()? != path,
            "{target} is the store itself; give a backup"
        );
        let serve = directory.serve_lock();
        ensure!(
            !serve.is_held()?,
            "`network-mcp serve` ({}) holds {directory}; stop it, restore, and start it again",
            serve.holder()
        );
        scratch = path.parent().map_or(scratch, Path::to_owned);
    }
    let copy = CheckedCopy::of(file, &scratch).await;
    let copy = copy.context("nothing was restored")?;

    // A `stdio` gives way as it does to `serve`. Its client's calls wait, and then reach the new store.
    let _locks = match target.path() {
        Some(_) => Some(take_locks(directory).await?),
        None => None,
    };
    // Its monitor may have another data directory, and so another lock.
    ensure!(
        !target.is_in_use().await,
        "another process is using {target}, and what it wrote would be lost; stop it first"
    );
    Ok((copy.format, copy.put_in_place(target).await?))
}

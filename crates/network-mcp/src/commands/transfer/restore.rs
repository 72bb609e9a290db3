//! `restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use net_model::StoredToken;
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

struct Restored {
    /// The format that the backup has.
    format: usize,
    /// Where the replaced store is kept.
    kept: Option<PathBuf>,
    keeps_tokens: bool,
}

pub(super) async fn run(flags: Flags) -> Result<()> {
    let (config, name) = (flags.store.directory.config()?, flags.file.display());
    // A default store that nobody uses may be left from before a move, and have older tokens than the backup.
    let named = (config.wanted.database.is_some()).then(|| config.database());
    let held = Link::new(&config).database().await.ok().flatten();
    let in_use = held.or(named);
    let config = config.with_database(flags.store.database)?;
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
    let in_use = in_use.unwrap_or_else(|| target.clone());

    let progress = spinner("Checking and restoring the backup");
    let restored = match kind {
        BackupKind::Postgres if target.is_postgres() => {
            let tokens = present_tokens([&target, &in_use]).await;
            let format = target.restore_archive(&flags.file).await?;
            Restored {
                format,
                kept: None,
                keeps_tokens: keep_tokens(&target, &tokens).await?,
            }
        }
        BackupKind::Postgres => bail!(
            "{name} is a backup of PostgreSQL, and the store at {target} is not; give --database with an empty PostgreSQL database"
        ),
        BackupKind::Sqlite => {
            restore_sqlite(&flags.file, [&target, &in_use], &config.directory).await?
        }
    };
    drop(progress);

    let Restored {
        format,
        kept,
        keeps_tokens,
    } = restored;
    let kept = kept.map(|path| path.display().to_string());
    if flags.json {
        let (file, database) = (name.to_string(), target.to_string());
        return print_json(
            &json!({ "file": file, "database": database, "from_format": format, "kept": kept, "kept_tokens": keeps_tokens }),
        );
    }
    let mut lines = vec![format!("Restored {name} to {target}.")];
    lines.extend(
        (format < FORMAT).then(|| format!("It was upgraded from format {format} to {FORMAT}.")),
    );
    lines.extend(kept.map(|kept| format!("The store that was there is kept as {kept}.")));
    if keeps_tokens {
        lines.push(
            "The named tokens are those from before the restore, and not the backup's.".to_owned(),
        );
    } else if target.tokens().await?.iter().any(|it| !it.is_removed) {
        lines.push("The named tokens are the backup's. Look at `network-mcp token list`, and remove any that was removed since.".to_owned());
    }
    print_lines(lines)
}

/// The tokens of the first store that can be read and has ever had one.
async fn present_tokens(stores: [&Database; 2]) -> Vec<StoredToken> {
    for store in stores {
        if let Some(tokens) = store.tokens().await.ok().filter(|it| !it.is_empty()) {
            return tokens;
        }
    }
    Vec::new()
}

/// The backup's own tokens would let in those who have been shut out since. It returns whether any were known.
async fn keep_tokens(restored: &Database, tokens: &[StoredToken]) -> Result<bool> {
    if !tokens.is_empty() {
        restored.replace_tokens(tokens).await?;
    }
    Ok(!tokens.is_empty())
}

/// The store `in_use` is another than the target if that is new.
async fn restore_sqlite(
    file: &Path,
    [target, in_use]: [&Database; 2],
    directory: &DataDirectory,
) -> Result<Restored> {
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
    let tokens = present_tokens([target, in_use]).await;
    Ok(Restored {
        format: copy.format,
        keeps_tokens: keep_tokens(&copy.database(), &tokens).await?,
        kept: copy.put_in_place(target).await?,
    })
}

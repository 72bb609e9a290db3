//! `alert test`. It reads only the config, so it is the same with or without a running monitor.

use anyhow::{Result, ensure};
use clap::Subcommand;
use futures::future::join_all;
use net_notify::Courier;
use serde_json::{Value, json};

use super::terminal::{print_json, print_lines};
use crate::cli::DirectoryFlag;

#[derive(Subcommand)]
pub(crate) enum AlertCommand {
    /// Send a test message to each channel in network-mcp.toml, and say how it went
    Test {
        /// Only this channel
        channel: Option<String>,
        #[command(flatten)]
        directory: DirectoryFlag,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub(super) async fn run(command: AlertCommand) -> Result<()> {
    let AlertCommand::Test {
        channel: only,
        directory,
        json: as_json,
    } = command;
    let config = directory.config()?;
    let mut channels = Vec::from_iter(&config.monitor.alerts.channels);
    ensure!(
        !channels.is_empty(),
        "no alert channel is configured; add an [alerts.channels.NAME] table to {}",
        config.directory.config().display()
    );
    if let Some(only) = only {
        let names: Vec<_> = channels.iter().map(|it| it.name.as_str()).collect();
        ensure!(
            names.contains(&only.as_str()),
            "there is no alert channel {only:?}; use one of {}",
            names.join(", ")
        );
        channels.retain(|it| it.name == only);
    }

    let courier = Courier::default();
    let outcomes = join_all(
        channels
            .iter()
            .map(|it| it.test(&courier, &config.monitor.site)),
    )
    .await;
    let results = channels.iter().map(|it| &it.name).zip(&outcomes);
    if as_json {
        let rows = results.map(|(name, outcome)| {
            let error = outcome.as_ref().err().map(ToString::to_string);
            json!({ "channel": name, "delivered": outcome.is_ok(), "error": error })
        });
        print_json(&json!({ "channels": rows.collect::<Value>() }))?;
    } else {
        print_lines(results.map(|(name, outcome)| match outcome {
            Ok(()) => format!("{name}: delivered"),
            Err(error) => format!("{name}: failed: {error}"),
        }))?;
    }
    let failed = outcomes.iter().filter(|it| it.is_err()).count();
    ensure!(
        failed == 0,
        "{failed} of {} channels failed",
        outcomes.len()
    );
    Ok(())
}
